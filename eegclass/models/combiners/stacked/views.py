"""Views: the ways of looking at a trial, each a chain of steps that is fitted without labels."""

from dataclasses import dataclass

import numpy as np

from eegclass import work
from eegclass.features.clipping import clip_limits
from eegclass.features.spectrum import EDGES, GROWTH
from eegclass.models.combiners.stacked import steps
from eegclass.models.combiners.stacked.steps import TINY, FeatureStep, Floats, Numbers, Values

WAVEFORM, SPECTRUM = "waveform", "spectrum"

MOST_COMPONENTS = 64  # whitening keeps no more, which bounds the features of a dense cap
SPECTRAL_SHRINKAGE = 0.05
SMOOTHING = 0.6  # time bins
FLAT = 1e-6  # an SD below this share of the mean is rounding

PEAK_RANGE = (4, 100)  # Hz; lower down, the slope of the background would pass for a peak
PEAK_STRETCH = 6  # Hz that share a whitening
PEAK_MARGIN = 2  # Hz on either side of a stretch that join its neighbourhood
PEAK_FILTERS = 2  # for each bin
PEAK_ITERATIONS = 4
COARSEST_PEAK = 2  # Hz between bins; wider ones are bands


@dataclass(frozen=True, eq=False)
class ExpertView:
    source: str  # it starts from the time bins (WAVEFORM) or the Fourier coefficients (SPECTRUM)
    steps: tuple[FeatureStep, ...]
    shape: tuple[int, int]  # of a trial's features: rows and columns
    method: str  # what the steps do, for the methods

    def measure(self, values: Values) -> Floats:
        """(channels, trials, bins or coefficients) → (trials, rows, columns)."""
        for step in self.steps:
            values = step(values)
        return values.swapaxes(0, 1)


class Chain:
    """A view in the making. Each step is fitted to what those before it made of the trials."""

    def __init__(self, source: str, values: Values, clip: bool) -> None:
        self.source, self.values, self.clips = source, values, clip
        self.steps: list[FeatureStep] = []
        self.words: list[str] = []

    def view(self) -> ExpertView:
        shape = len(self.values), self.values.shape[2]
        return ExpertView(self.source, tuple(self.steps), shape, ", ".join(self.words))

    def add(self, step: FeatureStep, words: str = "", result: Values | None = None) -> None:
        work.checkpoint()
        self.values = step(self.values) if result is None else result
        self.steps.append(step)
        if words:
            self.words.append(words)

    def clip(self) -> None:
        if self.clips:
            limits = clip_limits(self.values, np.arange(self.values.shape[1]))
            self.add(steps.Clip(limits), "clipped")

    def tame(self) -> None:
        """Artefacts that hid within the limits of each channel stand out after whitening."""
        if self.clips:
            typical = np.median(steps.mean_square(self.values), axis=0)
            self.add(steps.Damp(typical), "damped")
            self.clip()
            self.centre()

    def centre(self) -> None:
        """The features also get a mean variance of 1, whatever the unit of the recording."""
        centre, variance = self._moments()
        factor = _inverse_spread(centre, variance.mean(keepdims=True)).max(keepdims=True)
        self.add(steps.Rescale(centre, factor), "centred")

    def standardise(self) -> None:
        centre, variance = self._moments()
        self.add(steps.Rescale(centre, _inverse_spread(centre, variance)), "standardised")

    def whiten_channels(self, shrinkage: float, *, keep_all: bool = False) -> None:
        if len(self.values) > 1:
            step = steps.MixRows(whitening(self.values, shrinkage, keep_all=keep_all))
            self.add(step, _whitened(step.matrix, shrinkage))

    def whiten_time(self, shrinkage: float) -> None:
        step = steps.MixColumns(whitening(self.values.swapaxes(0, 2), shrinkage).T)
        self.add(step, f"whitened across time (γ = {shrinkage:g})")

    def _moments(self) -> tuple[Floats, Floats]:
        centre = self.values.mean(1, dtype=float).astype(np.float32)
        deviations = self.values - centre[:, None]
        return centre, np.einsum("rtc,rtc->rc", deviations, deviations) / deviations.shape[1]


def _whitened(matrix: Floats, shrinkage: float) -> str:
    components, channels = matrix.shape
    reduced = f", {components} leading principal components" if components < channels else ""
    return f"whitened across channels (γ = {shrinkage:g}{reduced})"


def _inverse_spread(centre: Floats, variance: Floats) -> Floats:
    """1 / SD, or 0 for what does not vary."""
    spread = np.sqrt(variance)
    return np.where(spread > FLAT * np.abs(centre), 1 / np.maximum(spread, TINY), 0)


def whitening(values: Values, shrinkage: float, *, keep_all: bool = False) -> Floats:
    """((1 − γ) S + γ I)^(−1/2), for the covariance S of the rows at a mean diagonal of 1.

    Each trial enters S at one size, so that an artefact cannot outweigh the others. Of more than
    `MOST_COMPONENTS` rows, it gives only that many principal components, unless told to `keep_all`.
    """
    size = len(values)
    parts = steps.real_pairs(values)
    rows = (parts * (steps.mean_square(parts) + TINY) ** -0.5).reshape(size, -1)
    scatter = (rows @ rows.T).astype(float)
    variances, axes = np.linalg.eigh(scatter * size / (np.trace(scatter) or 1))
    components = (axes * ((1 - shrinkage) * variances + shrinkage) ** -0.5).T
    if size > MOST_COMPONENTS and not keep_all:
        return components[-MOST_COMPONENTS:].astype(np.float32)
    return (axes @ components).astype(np.float32)


@dataclass(frozen=True)
class Frequencies:
    """The Fourier coefficients of a trial that lie in the pass band. There is at least one."""

    step: float  # Hz between them
    first: int
    stop: int

    @classmethod
    def within(cls, band: tuple[float, float], rate: float, samples: int) -> "Frequencies":
        step, last = rate / samples, samples // 2
        first = min(max(int(np.ceil(round(band[0] / step, 6))), 1), last)
        return cls(step, first, int(np.clip(round(band[1] / step, 6), first, last)) + 1)

    def columns(self, *hertz: float) -> Numbers:
        """The first of these coefficients at or above each frequency, or else their number."""
        bins = np.ceil(np.round(np.divide(hertz, self.step), 6))
        return np.clip(bins, self.first, self.stop).astype(np.intp) - self.first

    def hertz(self, column: int) -> str:
        return f"{(self.first + column) * self.step:.4g}"

    def __len__(self) -> int:
        return self.stop - self.first


def waveform(chain: Chain) -> None:
    """Time bins, whitened enough to bring out a small response beside large rhythms."""
    chain.words.append("the time bins")
    chain.clip()
    chain.centre()
    chain.whiten_channels(0.05)
    chain.whiten_time(0.3)
    chain.tame()


def smooth_waveform(chain: Chain) -> None:
    """Time bins, whitened so lightly that each row still belongs to its channel."""
    step = steps.MixColumns(steps.smoothing(chain.values.shape[2], SMOOTHING))
    chain.add(step, f"the time bins, smoothed by a Gaussian with an SD of {SMOOTHING} bins")
    chain.clip()
    chain.standardise()
    chain.whiten_channels(0.5, keep_all=True)
    chain.whiten_time(0.8)
    chain.tame()


def band_power(chain: Chain, frequencies: Frequencies, *, whitened: bool) -> None:
    hertz = list(EDGES)
    while hertz[-1] * GROWTH**1.5 < frequencies.stop * frequencies.step:
        hertz.append(round(hertz[-1] * GROWTH))
    edges = np.unique([0, *frequencies.columns(*hertz[:-1]), len(frequencies)])
    chain.words.append("the Fourier coefficients")
    if whitened:
        chain.whiten_channels(SPECTRAL_SHRINKAGE)
    else:
        chain.add(steps.Hann(), "convolved with (−1, 2, −1) as by a Hann window")
    starts = ", ".join(map(frequencies.hertz, edges[:-1]))
    chain.add(
        steps.LogPower(edges), f"reduced to the log mean power in bands that start at {starts} Hz"
    )
    chain.clip()
    chain.standardise()


def covariance(chain: Chain, frequencies: Frequencies, columns: Numbers) -> None:
    low, high = frequencies.hertz(columns[0]), frequencies.hertz(columns[1] - 1)
    chain.add(steps.Select(columns), f"the Fourier coefficients from {low} to {high} Hz")
    chain.whiten_channels(SPECTRAL_SHRINKAGE)
    chain.add(
        steps.InverseCovariance(),
        f"reduced to the entries of (C + {steps.PRECISION_FLOOR:g} I)⁻¹, where C is the real part "
        "of the trial's covariance, scaled to a mean diagonal of 1",
    )
    chain.centre()


def peak_stretches(frequencies: Frequencies) -> Numbers:
    """Those of `PeakPower`. There are none if the bins are too coarse or too few to show a peak."""
    lowest, highest = PEAK_RANGE
    lows = range(lowest, highest, PEAK_STRETCH) if frequencies.step <= COARSEST_PEAK else ()
    offsets = np.array([-PEAK_MARGIN, 0, PEAK_STRETCH, PEAK_STRETCH + PEAK_MARGIN])
    found = np.array([frequencies.columns(*(low + offsets)) for low in lows], np.intp)
    before, start, stop, after = found.reshape(-1, 4).T
    return found[(start < stop) & (after - before > 1)]


def peaks(chain: Chain, frequencies: Frequencies, stretches: Numbers) -> None:
    """A flicker response stands out from the bins around it in any class, so it needs no label."""
    matrices, bins, filters = [], [], []
    for stretch in stretches:
        work.checkpoint()
        matrices.append(whitening(chain.values[..., stretch[0] : stretch[3]], SPECTRAL_SHRINKAGE))
        bins.append(steps.against_neighbours(chain.values, stretch, matrices[-1]))
        filters.append(_strongest_directions(steps.real_pairs(bins[-1])))
    step = steps.PeakPower(stretches, np.stack(matrices), np.concatenate(filters))
    low, high = frequencies.hertz(stretches[0, 1]), frequencies.hertz(stretches[-1, 2] - 1)
    words = (
        f"the Fourier coefficients from {low} to {high} Hz, in stretches of {PEAK_STRETCH} Hz "
        f"counted from {PEAK_RANGE[0]} Hz, {_whitened(matrices[0], SPECTRAL_SHRINKAGE)} "
        f"and scaled in each trial to a mean power of 1, both over the stretch and {PEAK_MARGIN} "
        "Hz on either side, reduced to log(1 + power) of each frequency's own leading principal "
        f"components (up to {PEAK_FILTERS})"
    )
    chain.add(step, words, step.filtered(np.concatenate(bins)))
    chain.centre()


def _strongest_directions(bins: Floats) -> Floats:
    """(bins, components, observations) → leading principal axes, as (bins, filters, components).

    Orthogonal iteration finds a clear peak at once. Where there is none, any axis will do.
    """
    scatter = bins @ bins.mT
    power = np.diagonal(scatter, axis1=1, axis2=2)
    loudest = np.argsort(-power, axis=1)[:, None, :PEAK_FILTERS]
    scatter = scatter / (power.sum(1)[:, None, None] + TINY)
    axes = np.take_along_axis(scatter, loudest, axis=2)
    squared = scatter @ scatter
    for _ in range(PEAK_ITERATIONS):
        axes = np.linalg.qr(squared @ (squared @ axes)).Q
    return axes.mT
