"""The experts' features of a set of trials, and the recipe that gives the same for new trials."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Self, get_type_hints

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from eegclass import work
from eegclass.features.waveform import MOST_BINS, averaging, bin_means
from eegclass.models.combiners.stacked.experts import Expert, ViewPlan, plans
from eegclass.models.combiners.stacked.rules import RULES
from eegclass.models.combiners.stacked.steps import (
    STEPS,
    Clip,
    FeatureStep,
    Floats,
    Numbers,
    Values,
)
from eegclass.models.combiners.stacked.views import (
    SPECTRUM,
    WAVEFORM,
    Chain,
    ExpertView,
    Frequencies,
)
from eegclass.work import blocks

TAPERED = 0.25  # the share of a trial, half at either end, that fades before the Fourier transform

# Steps are fitted on a sample of the trials if there are more than these, to bound the memory.
MOST_FITTED = 2000
MOST_FITTED_VALUES = 1 << 23  # time bins and Fourier coefficients
FEWEST_SAMPLED = 100

BYTES_A_SAMPLE = 16.0  # at the peak of `sources`, for each channel and each time bin


@dataclass(frozen=True, eq=False)
class ExpertRecipe:
    channels: int
    samples: int
    bins: int  # equal time bins
    frequencies: Frequencies
    clip: bool
    fitted_on: int  # trials
    sampled: bool  # they were drawn from more
    views: tuple[ExpertView, ...] = ()
    experts: tuple[Expert, ...] = ()

    def experts_of(self, *columns: str) -> tuple[Expert, ...]:
        """Those that serve any of these columns."""
        return tuple(expert for expert in self.experts if any(map(expert.serves, columns)))

    def apply(self, data: Floats) -> "ExpertFeatures":
        """Measure trials (channels, trials, samples) of the same channels, rate and length."""
        channels, trials, samples = data.shape
        if (channels, samples) != (self.channels, self.samples):
            raise ValueError(
                f"The recipe is for {self.channels} channels of {self.samples} samples, and these "
                f"trials have {channels} of {samples}."
            )
        size = sum(rows * columns for rows, columns in (view.shape for view in self.views))
        work.require_memory(4.0 * trials * size, "The combined model", "Choose fewer channels.")
        values = tuple(np.empty((trials, *view.shape), np.float32) for view in self.views)

        def measure(part: slice) -> None:
            sources = self.sources(data[:, part])
            for view, features in zip(self.views, values, strict=True):
                work.checkpoint()
                features[part] = view.measure(sources[view.source])

        list(work.spread(measure, blocks(trials, channels * samples)))
        return ExpertFeatures(values, self)

    def clipped(self, data: Floats, column: str) -> float:
        """The share of features beyond their view's first limits, as a mean over the views."""
        sources = self.sources(data[:, _sample(np.arange(data.shape[1]), data[:, 0].size)])
        shares = []
        for view in {self.views[expert.view] for expert in self.experts_of(column)}:
            values = sources[view.source]
            if any(isinstance(step, Clip) for step in view.steps):
                for step in view.steps:
                    if isinstance(step, Clip):
                        shares.append(np.mean(step(values) != values))
                        break
                    values = step(values)
        return float(np.mean(shares)) if shares else 0.0

    def sources(self, data: Floats) -> dict[str, Values]:
        """The time bins and the Fourier coefficients, each (channels, trials, ·)."""
        widths = np.diff(np.arange(self.bins + 1) * self.samples // self.bins)
        data = data.astype(np.float32, copy=False)
        centred = data - data[..., :1]  # exact, so that an offset costs no precision
        centred -= centred.mean(2, keepdims=True)
        centred *= _tukey(self.samples)
        kept = slice(self.frequencies.first, self.frequencies.stop)
        return {
            WAVEFORM: bin_means(data, averaging(widths)),
            SPECTRUM: np.ascontiguousarray(fft.rfft(centred, norm="forward")[..., kept]),
        }

    def plain(self) -> dict[str, Any]:
        """As JSON values. All that has an order is a list."""
        return {
            **vars(self),
            "frequencies": asdict(self.frequencies),
            "views": [
                {**vars(view), "shape": list(view.shape), "steps": [*map(_plain_step, view.steps)]}
                for view in self.views
            ],
            "experts": [asdict(expert) for expert in self.experts],
        }

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> Self:
        """The reverse of `plain`. Parts that do not fit together raise ValueError."""
        try:
            parts = {
                "frequencies": Frequencies(**plain["frequencies"]),
                "views": tuple(map(_view_from, plain["views"])),
                "experts": tuple(Expert(**expert) for expert in plain["experts"]),
            }
            recipe = cls(**{**plain, **parts})
            recipe._check()
        except (ArithmeticError, LookupError, MemoryError, TypeError, ValueError) as error:
            raise ValueError(f"its recipe is wrong ({error})") from error
        return recipe

    def _check(self) -> None:
        """Sizes come first, so that a wrong number is refused before it can fill the memory."""
        first, stop = self.frequencies.first, self.frequencies.stop
        if not (1 <= self.bins <= MOST_BINS and 0 < first < stop <= self.samples // 2 + 1):
            raise ValueError("its time bins or frequencies do not fit the trial")
        work.require_memory(
            BYTES_A_SAMPLE * (self.channels + self.bins) * self.samples,
            "The combined model",
            "Its trials are too long.",
        )
        sources = self.sources(np.zeros((self.channels, 1, self.samples), np.float32))
        for view in self.views:
            _check_view(view, sources[view.source])
        for expert in self.experts:
            if expert.rule not in RULES or expert.column != self.views[expert.view].source:
                raise ValueError("an expert has an unknown rule or column")


def _check_view(view: ExpertView, values: Values) -> None:
    channels, _, columns = values.shape
    for step in view.steps:
        places = [array for array in vars(step).values() if array.dtype == np.intp]
        if any(array.min() < 0 or array.max() > columns for array in places):
            raise ValueError("a step reads beyond the trial")
        with np.errstate(all="ignore"):
            values = step(values)
        if values.ndim != 3 or len(values) > channels or values.shape[1] != 1:
            raise ValueError("a step does not fit the one before it")
    if values[:, 0].shape != view.shape or np.iscomplexobj(values):
        raise ValueError("an expert's features have another shape")


@dataclass(frozen=True, eq=False)
class ExpertFeatures:
    values: tuple[Floats, ...]  # for each view, (trials, rows, columns)
    recipe: ExpertRecipe

    def of(self, expert: Expert) -> Floats:
        return self.values[expert.view]

    def __len__(self) -> int:
        return len(self.values[0])


@work.one_blas_thread()
def measure_experts(
    data: Floats,
    rate: float,
    band: tuple[float, float],
    *,
    fit_on: NDArray[np.bool_] | None = None,
    clip: bool = True,
) -> ExpertFeatures:
    """Measure all trials (channels, trials, samples), which were filtered to `band`.

    Whitening, clipping and scaling are fitted on those in the mask `fit_on`.
    """
    channels, trials, samples = data.shape
    bins, frequencies = min(MOST_BINS, samples), Frequencies.within(band, rate, samples)
    allowed = np.arange(trials) if fit_on is None else np.flatnonzero(fit_on)
    fitted = _sample(allowed, channels * (bins + len(frequencies)))
    sampled = len(fitted) < len(allowed)
    recipe = ExpertRecipe(channels, samples, bins, frequencies, clip, len(fitted), sampled)

    parts = blocks(len(fitted), channels * samples)
    found = list(work.spread(lambda part: recipe.sources(data.take(fitted[part], axis=1)), parts))
    sources = {name: np.concatenate([each.pop(name) for each in found], 1) for name in [*found[0]]}

    def fit(plan: ViewPlan) -> Chain:
        chain = Chain(plan.source, sources[plan.source], clip)
        plan.fit(chain)
        return chain

    planned = plans(channels, band, frequencies)
    chains = list(work.spread(fit, planned))
    experts = [
        Expert(name, plan.source, view, rule)
        for view, plan in enumerate(planned)
        for name, rule in plan.rules.items()
    ]
    recipe = replace(recipe, views=tuple(chain.view() for chain in chains), experts=tuple(experts))
    if len(fitted) < trials:
        return recipe.apply(data)
    values = (np.ascontiguousarray(chain.values.swapaxes(0, 1)) for chain in chains)
    return ExpertFeatures(tuple(values), recipe)


def _sample(trials: Numbers, values_each: int) -> Numbers:
    """Drawn by a fixed seed, as even steps could meet only one of two alternating classes."""
    most = np.clip(MOST_FITTED_VALUES // values_each, FEWEST_SAMPLED, MOST_FITTED)
    return np.sort(np.random.default_rng(0).permutation(trials)[:most])


def _tukey(samples: int) -> Floats:
    place = np.linspace(0, 1, samples)
    rise = np.minimum(np.minimum(place, 1 - place) / (TAPERED / 2), 1)
    return (0.5 - 0.5 * np.cos(np.pi * rise)).astype(np.float32)


def _plain_step(step: FeatureStep) -> dict[str, Any]:
    name = next(name for name, kind in STEPS.items() if type(step) is kind)
    return {"step": name, **{field: array.tolist() for field, array in vars(step).items()}}


def _view_from(plain: Mapping[str, Any]) -> ExpertView:
    rows, columns = plain["shape"]
    found = tuple(map(_step_from, plain["steps"]))
    return ExpertView(plain["source"], found, (int(rows), int(columns)), plain["method"])


def _step_from(plain: Mapping[str, Any]) -> FeatureStep:
    kind = STEPS[plain["step"]]
    arrays = {
        field: finite_array(plain[field], np.intp if held == Numbers else np.float32)
        for field, held in get_type_hints(kind).items()
    }
    return kind(**arrays)


def finite_array(numbers: Any, dtype: type) -> NDArray[Any]:
    """From a saved file, which may hold anything."""
    values = np.array(numbers, float)
    if not (np.abs(values) <= np.finfo(np.float32).max).all():
        raise ValueError("a number is missing or too large")
    return values.astype(dtype)
