"""Filtering by FFT in single precision, and what a filter sees beyond the ends of a signal.

A signal is mirrored, because turning it about one noisy sample would tilt all that the filter
reaches. For a filter that runs forwards, a mirror would put later samples before the start. There
it sees the mean of the samples so far.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from eegclass import work
from eegclass.trials.filters import Filter, Kernel, Timing, convolved

BATCH = 1 << 16  # values transformed at once, to stay in the processor's cache
FEW_SAMPLES = 768  # up to here, one matrix product is quicker than an FFT
STRIP = 128  # columns of the matrix in one product
FADE = 50  # time constants in a cycle of the high-pass's edge: 20 ms at 1 Hz
LARGEST = 1e12  # µV; beyond this a value is garbage, and its square would overflow

Rows = NDArray[np.float32]


class Convolution:
    def __init__(self, kernel: Kernel, response: Filter, epoched: bool) -> None:
        self._kernel, self._response = kernel, response
        self._mirrored = response.timing is Timing.MIRRORED or (
            epoched and not response.runs_forwards
        )
        self._step = max(8 * len(kernel.taps), 4096)  # samples out of each transform, at most

    def apply(self, raw: Rows, start: int, stop: int) -> Rows:
        """Filter (channels, samples) from `start` to `stop`.

        `raw` must reach as far beyond them as the filter does, or to the end of the signal.
        """
        kernel = self._kernel
        whole = start < kernel.behind and raw.shape[1] - stop < kernel.ahead
        filtered = np.empty((len(raw), stop - start), np.float32)
        batch = max(4, BATCH // min(raw.shape[1], self._step) // 4 * 4)  # FFTs go four at a time

        def fill(row: int) -> None:
            rows, target = raw[row : row + batch], filtered[row : row + batch]
            # Rounding errors grow with the values, so the offset stays out of the transform.
            offset = rows[:, :: max(1, rows.shape[1] // 16)].mean(axis=1, keepdims=True)
            if self._mirrored and whole:
                cosines = fft.dct(rows - offset) * _cosine_gains(kernel, raw.shape[1])
                target[:] = fft.idct(cosines)[:, start:stop]
            else:
                self._overlap_save(rows - offset, start, target)
            if not self._response.low or self._response.levels_trials:
                target += offset

        list(work.spread(fill, range(0, len(raw), batch)))
        return filtered

    def _overlap_save(self, rows: Rows, start: int, target: Rows) -> None:
        length = target.shape[1]
        behind, ahead = self._kernel.behind, self._kernel.ahead
        if self._response.runs_forwards:  # the taps that only ever see the padding can act as one
            behind = min(behind, start + length)
        overlap = behind + ahead
        padded = self._padded(rows, behind - start, start + length + ahead - rows.shape[1])
        steps = -(-length // self._step)
        size = _quick_size(-(-length // steps) + overlap)
        for first in range(0, length, size - overlap):
            spectrum = fft.rfft(padded[:, first : first + size], size)
            spectrum *= _gains(self._kernel, size, overlap)
            part = target[:, first : first + size - overlap]
            part[:] = fft.irfft(spectrum, size)[:, overlap : overlap + part.shape[1]]
        if self._response.runs_forwards and start < self._kernel.behind:
            self._add_level_before_start(rows, start, target)

    def _add_level_before_start(self, rows: Rows, start: int, target: Rows) -> None:
        """The taps that reach before the signal have seen zeros. Give them the mean so far."""
        kernel = self._kernel
        stop = min(start + target.shape[1], kernel.behind)
        means = np.cumsum(rows[:, :stop], axis=1, dtype=np.float64) / np.arange(1, stop + 1)
        outside = np.cumsum(kernel.taps[::-1])[::-1][kernel.ahead + 1 :]
        target[:, : stop - start] += means[:, start:] * outside[start:stop]

    def _padded(self, rows: Rows, before: int, after: int) -> Rows:
        if not (before or after):
            return rows
        widths = (0, 0), (before, after)
        if self._response.runs_forwards:
            return np.pad(np.pad(rows, ((0, 0), (0, after)), "edge"), ((0, 0), (before, 0)))
        if self._mirrored:
            return np.pad(rows, widths, "symmetric")
        return np.pad(rows, widths, "reflect", reflect_type="odd")


@lru_cache(maxsize=16)
def _gains(kernel: Kernel, size: int, last: int) -> NDArray[np.complex64]:
    """The transform of the taps, with all from `last` on added into one."""
    taps = np.append(kernel.taps[:last], kernel.taps[last:].sum())
    return fft.rfft(taps, size).astype(np.complex64)


@lru_cache(maxsize=4)
def _cosine_gains(kernel: Kernel, samples: int) -> Rows:
    """A mirrored epoch repeats, so a filter of any length only scales its cosines."""
    lags = (np.arange(len(kernel.taps)) - kernel.ahead) % (2 * samples)
    return fft.rfft(np.bincount(lags, kernel.taps, 2 * samples)).real[:samples].astype(np.float32)


def _quick_size(least: int) -> int:
    """A transform size with many factors of 2. There are few, so their gains are reused."""
    unit = 1 << max(0, least.bit_length() - 5)
    return unit * fft.next_fast_len(-(-least // unit), real=True)


class BackwardPass:
    """The filter's second pass: backwards over one trial, which undoes the delay of the first.

    With the taps g and the forward pass z, y[t] = Σ g[k] · z[t + k]. Beyond the trial, z is not
    read but guessed: its last value fades away or, without a high-pass, is held. That guess and
    the rate of fading are our own heuristic.
    """

    def __init__(self, taps: NDArray[np.float64], low: float, samples: int) -> None:
        """For up to `samples` samples. `low` is the high-pass's edge, in cycles a sample."""
        fading = np.exp(-FADE * low * np.arange(len(taps)))
        # What a last value of 1 gives if it is held before the end, and fades after it.
        guess = np.r_[np.ones(samples - 1), fading]
        self._of_last = convolved(guess, taps[::-1])[len(taps) - 1 :][:samples].astype(np.float32)
        within = taps[:samples].astype(np.float32)
        self._size = _quick_size(samples + len(within))
        self._gains = fft.rfft(within, self._size).conj()
        self._matrix = None
        if samples <= FEW_SAMPLES:
            lags = np.subtract.outer(np.arange(samples), np.arange(samples))
            self._matrix = np.tril(np.pad(within, (0, samples - len(within)))[lags])

    def apply(self, rows: Rows) -> Rows:
        """Filter (channels, samples). A missing sample stays missing, and spoils no other."""
        missing = np.isnan(rows)
        if not missing.any():
            return self._filtered(rows)
        rows = rows.copy()
        for row in np.flatnonzero(missing.any(axis=1)):
            bridge(rows[row], rows.shape[1])
        return np.where(missing, np.nan, self._filtered(rows))

    def _filtered(self, rows: Rows) -> Rows:
        samples, last = rows.shape[1], rows[:, -1:]
        if self._matrix is not None:
            centred, filtered = rows - last, np.empty(rows.shape, np.float32)
            for part in work.slices(samples, STRIP):  # the matrix is a triangle: skip its zeros
                later = slice(part.start, samples)
                np.matmul(centred[:, later], self._matrix[later, part], out=filtered[:, part])
        else:
            spectrum = fft.rfft(rows - last, self._size)
            spectrum *= self._gains
            filtered = fft.irfft(spectrum, self._size, overwrite_x=True)[:, :samples]
        filtered += last * self._of_last[-samples:]
        return filtered


def bridge(values: NDArray[np.float32], longest: int, held: int = 0) -> None:
    """Draw a straight line over each gap, or a level beside the ends of one over `longest`.

    The first `held` samples of a gap keep the level before it.
    """
    usable = np.abs(values) < LARGEST
    known, gaps = np.flatnonzero(usable), np.flatnonzero(~usable)
    if not len(known):
        values[:] = 0
        return
    after = np.searchsorted(known, gaps)
    left, right = known[np.maximum(after - 1, 0)], known[np.minimum(after, len(known) - 1)]
    share = (gaps - left) / np.maximum(right - left, 1)
    share = np.where(right - left > longest, share.round(), share)
    share[gaps - left <= held] = 0
    values[gaps] = values[left] + share * (values[right] - values[left])
