"""Power over time and frequency, by Morlet wavelets that lie wholly inside the signal."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray

from eegclass.errors import InputError
from eegclass.questions.arrays import Dimension
from eegclass.statistics.roc import Floats
from eegclass.trials import Trials
from eegclass.trials.filters import USABLE

LOWEST, HIGHEST = 4.0, 100.0  # Hz
FEWEST_CYCLES, MOST_CYCLES = 3, 7  # between these, half the frequency: a wavelet of 0.48 s
REACH = 3  # standard deviations on each side, at which a wavelet is cut off
FINEST_STEP = 0.02  # seconds
LEAST_POWER = 1e-12  # µV²; keeps the logarithm finite
METHOD = (
    f"Power was measured with Morlet wavelets of {FEWEST_CYCLES} to {MOST_CYCLES} cycles, cut "
    f"off at {REACH} standard deviations. No value was given where a wavelet would reach outside "
    "the trial."
)
NOTE = "Blank: the wavelet would reach outside the trial."


def cycles(frequency: float) -> float:
    return float(np.clip(frequency / 2, FEWEST_CYCLES, MOST_CYCLES))


def half_length(frequency: float) -> float:
    """The seconds that a wavelet sees on each side."""
    return REACH * cycles(frequency) / (2 * np.pi * frequency)


def morlet(frequency: float, rate: float) -> NDArray[np.complex128]:
    """It ignores an offset, and gives a sine of amplitude a the power a² / 2."""
    reach = int(half_length(frequency) * rate)
    time = np.arange(-reach, reach + 1) / rate
    taper = np.exp(-0.5 * (2 * np.pi * frequency * time / cycles(frequency)) ** 2)
    wave = np.exp(2j * np.pi * frequency * time)
    return taper * (wave - np.average(wave, weights=taper)) * np.sqrt(2) / taper.sum()


def frequencies_for(trials: Trials, most: int) -> Floats:
    """Evenly spaced in the trials' band, from the lowest whose wavelet fits into a trial."""
    high = min(trials.band[1], HIGHEST, USABLE * trials.rate)
    low = max(trials.band[0], min(LOWEST, high / 2))
    step = max(0.5, np.ceil((high - low) / most)) if high - low > most / 2 else 0.5
    found = np.arange(np.ceil(low / step) * step, high + 1e-9, step)
    found = found[[2 * half_length(f) + 2 * FINEST_STEP < trials.duration for f in found]]
    if len(found) < 2:
        raise InputError(
            f"No wavelets of {low:g} to {high:g} Hz fit into a trial of {trials.duration:.3g} s. "
            "Make it longer with --tmin and --tmax, or widen the --band."
        )
    return found


@dataclass(frozen=True, eq=False)
class Wavelets:
    """A grid of frequencies and times over some trials."""

    frequencies: Floats
    times: Floats  # seconds
    samples: NDArray[np.intp]  # of those times
    waves: tuple[NDArray[np.float32], ...]  # each (samples, 2): real and imaginary
    inside: NDArray[np.bool_]  # (frequencies, times): the wavelet lies wholly in the trial

    @classmethod
    def over(cls, trials: Trials, frequencies: Floats, most_times: int) -> "Wavelets":
        length = trials.data.shape[2]
        waves = [morlet(frequency, trials.rate) for frequency in frequencies]
        reach = np.array([len(wave) // 2 for wave in waves])[:, None]
        step = max(1, round(FINEST_STEP * trials.rate), ceil(length / most_times))
        samples = np.arange(step // 2, length, step)
        inside = (samples >= reach) & (samples + reach < length)
        pairs = tuple(np.c_[wave.real, wave.imag].astype(np.float32) for wave in waves)
        return cls(frequencies, trials.times[samples], samples, pairs, inside)

    @property
    def dimensions(self) -> tuple[Dimension, Dimension]:
        return (
            Dimension.of_samples("frequency", self.frequencies, "Frequency (Hz)"),
            Dimension.of_samples("time", self.times, "Time (s)"),
        )

    def decibels(self, signal: NDArray[np.float32]) -> NDArray[np.float32]:
        """(trials, samples) → (trials, frequencies, times), re 1 µV². NaN where not `inside`."""
        level = signal - signal[:, :1]  # a large offset would cost single precision its digits
        power = np.full((len(signal), *self.inside.shape), np.nan, np.float32)
        for row, column in zip(*np.nonzero(self.inside), strict=True):
            wave = self.waves[row]
            start = self.samples[column] - len(wave) // 2
            power[:, row, column] = np.square(level[:, start : start + len(wave)] @ wave).sum(1)
        return 10 * np.log10(np.maximum(power, LEAST_POWER))
