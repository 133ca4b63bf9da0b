"""The spectrum: log Welch power in frequency bands.

Segments overlap by half, lose their mean and are tapered by a periodic Hann window w. The density
is P(f) = 2 · mean over segments of |DFT(w · x)(f)|² / (rate · Σw²), without the 2 at 0 Hz and at
half the rate (Welch 1967).
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from eegclass import work
from eegclass.errors import InputError
from eegclass.settings import Extraction
from eegclass.trials import Trials
from eegclass.words import counted
from eegclass.work import blocks

EDGES = (1, 2, 4, 6, 8, 10, 12, 14, 17, 20, 24, 28, 33, 40)
GROWTH = 1.2  # of the edges above those
FEW_BINS = 96  # up to here, one matrix product is quicker than an FFT
LEAST_POWER = 1e-20  # µV²/Hz: keeps the logarithm of a silent trial finite
SLACK = 1e-6  # of a bin: one that lies on an edge must not change sides by rounding


@dataclass(frozen=True)
class Spectrum:
    rate: float
    segment: int  # samples
    edges: tuple[float, ...]  # Hz; a band holds its lower edge, and the last its upper edge too
    unit: ClassVar[str] = "log₁₀ µV²/Hz"
    axis: ClassVar[str] = "Frequency (Hz)"

    @classmethod
    def plan(cls, trials: Trials, extraction: Extraction) -> Self:
        rate, samples = trials.rate, trials.data.shape[2]
        segment = samples if extraction.every_bin else _segment(samples, rate)
        step = rate / segment
        edges = extraction.band_edges or _default_edges(*trials.band)
        if edges[-1] > rate / 2:
            raise InputError(
                f"The band edge at {edges[-1]:g} Hz lies above {rate / 2:g} Hz, half the sampling "
                "rate. Choose lower --band-edges."
            )
        bins = _first_bins(edges, rate, segment)
        if bins[0] == bins[-1]:
            if extraction.band_edges:
                raise InputError(
                    f"The spectrum has a bin every {step:.3g} Hz, and none from {edges[0]:g} to "
                    f"{edges[-1]:g} Hz. Choose wider --band-edges or longer trials."
                )
            nearest = np.clip(round((edges[0] + edges[-1]) / 2 / step), 1, segment // 2)
            edges = ((nearest - 0.5) * step, (nearest + 0.5) * step)
        elif extraction.every_bin:
            edges = tuple((np.arange(bins[0], bins[-1] + 1) - 0.5) * step)
        else:  # a band without a bin joins the next, or at the top the one before
            filled = np.flatnonzero(np.diff(bins))
            edges = (edges[0], *(edges[band + 1] for band in filled[:-1]), edges[-1])
        return cls(rate, segment, tuple(map(float, edges)))

    def names(self) -> tuple[str, ...]:
        step = self.rate / self.segment
        if np.allclose(self.edges, (self._bins - 0.5) * step) and (np.diff(self._bins) == 1).all():
            return tuple(f"{round(number * step, 3):g} Hz" for number in self._bins[:-1])
        edges = [f"{round(edge, 3):g}" for edge in self.edges]
        return tuple(f"{low}–{high} Hz" for low, high in pairwise(edges))

    def measure(self, data: NDArray[np.float32]) -> NDArray[np.float32]:
        """(channels, trials, samples) → (channels, trials, bands)."""
        bins = self._bins
        power = self._welch.power(data)
        sums = np.add.reduceat(power, bins[:-1] - bins[0], axis=-1)
        return np.log10(np.maximum(sums / np.diff(bins).astype(np.float32), LEAST_POWER))

    def method(self, extraction: Extraction) -> str:
        edges = self.edges
        bands = counted(len(edges) - 1, "frequency bin" if extraction.every_bin else "band")
        how = (
            "the Hann-windowed periodogram of the whole trial"
            if extraction.every_bin
            else "Hann-windowed segments of up to 1 s that overlapped by half (Welch, 1967)"
        )
        return (
            f"Spectral features were the log power in {bands} from {edges[0]:.3g} to "
            f"{edges[-1]:.3g} Hz, from {how}."
        )

    @cached_property
    def _bins(self) -> NDArray[np.intp]:
        return _first_bins(self.edges, self.rate, self.segment)

    @cached_property
    def _welch(self) -> "_Welch":
        return _Welch(self.rate, self.segment, slice(self._bins[0], self._bins[-1]))


def spectra(
    data: NDArray[np.float32], rate: float, highest: float = np.inf
) -> tuple[NDArray[np.float64], NDArray[np.float32]]:
    """The frequencies up to `highest`, and Welch power in µV²/Hz as (…, frequencies)."""
    segment = _segment(data.shape[-1], rate)
    frequencies = fft.rfftfreq(segment, 1 / rate)
    frequencies = frequencies[frequencies <= highest]
    welch = _Welch(rate, segment, slice(0, len(frequencies)))
    rows = data.reshape(-1, data.shape[-1])
    power = np.empty((len(rows), len(frequencies)), np.float32)
    parts = blocks(*rows.shape)
    for part, found in zip(parts, work.spread(lambda p: welch.power(rows[p]), parts), strict=True):
        power[part] = found
    return frequencies, power.reshape(*data.shape[:-1], len(frequencies))


class _Welch:
    """The power in a run of frequency bins."""

    def __init__(self, rate: float, segment: int, bins: slice) -> None:
        self.segment, self.bins = segment, bins
        phase = 2 * np.pi * np.arange(segment) / segment
        taper = 0.5 - 0.5 * np.cos(phase)
        numbers = np.arange(bins.start, bins.stop)
        sides = np.where((numbers == 0) | (2 * numbers == segment), 1, 2)
        self.scale = (sides / (rate * (taper @ taper))).astype(np.float32)
        self.taper = taper.astype(np.float32)
        self.waves = None
        if len(numbers) <= FEW_BINS:
            waves = taper[:, None] * np.exp(-1j * np.outer(phase, numbers))
            self.waves = (waves - waves.mean(axis=0)).astype(np.complex64).view(np.float32)

    def power(self, data: NDArray[np.float32]) -> NDArray[np.float32]:
        """(…, samples) → (…, bins)."""
        # An offset would cost precision in the sums, and subtracting a sample of it is exact.
        rows = (data - data[..., :1]).astype(np.float32, copy=False).reshape(-1, data.shape[-1])
        hop = self.segment - self.segment // 2
        segments = sliding_window_view(rows, self.segment, axis=1)[:, ::hop].swapaxes(0, 1)
        if self.waves is not None:
            parts = segments @ self.waves  # (segments, rows, real and imaginary of each bin)
        else:
            tapered = (segments - segments.mean(axis=2, keepdims=True)) * self.taper
            parts = np.ascontiguousarray(fft.rfft(tapered)[..., self.bins]).view(np.float32)
        squares = np.einsum("srb,srb->rb", parts, parts)
        power = (squares[:, ::2] + squares[:, 1::2]) * (self.scale / len(segments))
        return power.reshape(*data.shape[:-1], len(self.scale))


def _segment(samples: int, rate: float) -> int:
    return min(samples, max(round(rate), 2))


def _default_edges(low: float, high: float) -> tuple[float, ...]:
    edges = list(EDGES)
    while edges[-1] * GROWTH**1.5 < high:
        edges.append(round(edges[-1] * GROWTH))
    return (low, *(edge for edge in edges if low < edge < high), high)


def _first_bins(edges: tuple[float, ...], rate: float, segment: int) -> NDArray[np.intp]:
    """The first bin of each band, and the one after the last band. 0 Hz is in no band."""
    places = np.array(edges) * segment / rate
    places[-1] += 2 * SLACK
    return np.clip(np.ceil(places - SLACK), 1, segment // 2 + 1).astype(np.intp)
