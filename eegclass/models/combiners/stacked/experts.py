"""The experts. Each is a view of the trials, and a rule that learns weights for its features."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from eegclass.models.combiners.stacked import views
from eegclass.models.combiners.stacked.views import SPECTRUM, WAVEFORM, Chain, Frequencies

BOTH = "both"
COLUMNS = (WAVEFORM, SPECTRUM, BOTH)
COVARIANCE_BANDS = ((1, 8), (8, 30))  # Hz: slow waves; the mu, alpha and beta rhythms


@dataclass(frozen=True)
class Expert:
    name: str
    column: str  # "waveform" or "spectrum"
    view: int  # the place of its features among the recipe's views
    rule: str  # a key of `rules.RULES`

    def serves(self, column: str) -> bool:
        return column in (self.column, BOTH)


@dataclass(frozen=True)
class ViewPlan:
    """A view to be fitted, and the experts that share it."""

    source: str
    fit: Callable[[Chain], None]
    rules: dict[str, str]  # by the expert's name


def plans(channels: int, band: tuple[float, float], frequencies: Frequencies) -> list[ViewPlan]:
    """All that these trials can support."""
    found = [
        ViewPlan(
            WAVEFORM, views.waveform, {"evoked waveform": "low rank", "whole waveform": "ridge"}
        ),
        ViewPlan(WAVEFORM, views.smooth_waveform, {"local waveform": "few channels"}),
        ViewPlan(
            SPECTRUM,
            partial(views.band_power, frequencies=frequencies, whitened=False),
            {"band power": "few features"},
        ),
    ]
    if channels > 1:
        fit = partial(views.band_power, frequencies=frequencies, whitened=True)
        found.append(ViewPlan(SPECTRUM, fit, {"decorrelated band power": "ridge"}))
        for low, high in COVARIANCE_BANDS:
            columns = frequencies.columns(low, high)
            if columns[1] - columns[0] > 1:
                name = f"{max(low, band[0]):.3g}–{min(high, band[1]):.3g} Hz covariance"
                fit = partial(views.covariance, frequencies=frequencies, columns=columns)
                found.append(ViewPlan(SPECTRUM, fit, {name: "ridge"}))
    if len(stretches := views.peak_stretches(frequencies)):
        fit = partial(views.peaks, frequencies=frequencies, stretches=stretches)
        found.append(ViewPlan(SPECTRUM, fit, {"narrow spectral peaks": "few frequencies"}))
    return found
