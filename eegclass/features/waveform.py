"""The waveform: the mean of the signal in each of a few equal time bins."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from eegclass.settings import Extraction
from eegclass.trials import Trials
from eegclass.words import counted

MOST_BINS = 32


@dataclass(frozen=True)
class Waveform:
    rate: float
    edges: tuple[float, ...]  # seconds after the onset; each lies on a sample
    unit: ClassVar[str] = "µV"
    axis: ClassVar[str] = "Time (s)"

    @classmethod
    def plan(cls, trials: Trials, extraction: Extraction) -> Self:
        samples = trials.data.shape[2]
        bins = min(MOST_BINS, samples)
        edges = trials.tmin + np.arange(bins + 1) * samples // bins / trials.rate
        return cls(trials.rate, tuple(edges.tolist()))

    def names(self) -> tuple[str, ...]:
        digits = max(3, int(np.ceil(-np.log10(np.diff(self.edges).min()))))
        times = [f"{round(edge, digits) + 0:g}" for edge in self.edges]
        return tuple(f"{start} to {end} s" for start, end in pairwise(times))

    def measure(self, data: NDArray[np.float32]) -> NDArray[np.float32]:
        """(channels, trials, samples) → (channels, trials, bins)."""
        return bin_means(data, self._averages)

    def method(self, extraction: Extraction) -> str:
        bins = counted(len(self.edges) - 1, "equal time bin")
        return f"Waveform features were the mean amplitudes in {bins}."

    @cached_property
    def _averages(self) -> NDArray[np.float32]:
        return averaging(np.rint(np.diff(self.edges) * self.rate).astype(int))


def averaging(widths: NDArray[np.integer]) -> NDArray[np.float32]:
    """(samples, bins): each column takes the mean of as many samples as its bin is wide."""
    return np.repeat(np.diag(1 / widths), widths, axis=0).astype(np.float32)


def bin_means(data: NDArray[np.float32], averages: NDArray[np.float32]) -> NDArray[np.float32]:
    """One product for all channels, as one for each is slow where a block has few trials."""
    return (data.reshape(-1, data.shape[2]) @ averages).reshape(*data.shape[:2], -1)
