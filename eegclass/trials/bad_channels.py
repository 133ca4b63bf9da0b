"""Finding bad channels and mains hum in a few seconds of unfiltered signal.

Every recording is checked, so this reads little. A channel is judged by its median over the
seconds, and one that fails only now and then is left to the rejection of trials. The criteria
follow those of the PREP pipeline in kind, but the thresholds are our own heuristic.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from eegclass.recordings.recording import Recording, eeg_indices
from eegclass.trials.channels import FLAT
from eegclass.trials.convolution import LARGEST
from eegclass.trials.excerpts import once_per_recording, spread_spans
from eegclass.trials.filters import DEFAULT_BAND

RAILED, NOISY, UNCORRELATED = "railed", "noisy", "uncorrelated"
PROBES = 5  # seconds
FEWEST_SAMPLES = 32  # in a probe
DEAD_RANGE, DEAD_SHARE = 1.0, 0.1  # an interquartile range in µV, and as a share of live channels'
AT_LIMIT = 0.25  # of a probe's samples sit at its highest or lowest value, if the amplifier rails
NOISY_TIMES = 6  # the median channel's amplitude
NOISY_FROM = 6.0  # Hz; below this, blinks make good frontal channels as large
UNCORRELATED_BELOW = 0.4  # with every other channel
DENSE_CAP = 0.8  # the median channel's best correlation; sparser caps cannot be judged
FEWEST_TO_CORRELATE = 16
MAINS = 50, 60  # Hz
MAINS_WIDTH = 1.5  # Hz to each side
MAINS_PEAK = 10  # times the power of the frequencies around it


class Checked(NamedTuple):
    bad: Mapping[int, str]  # by the channel's index in the recording
    mains: int  # Hz
    hum: Mapping[int, float]  # each channel's amplitude at `mains`, over that of its EEG


@once_per_recording
def check_channels(recording: Recording) -> Checked:
    eeg = np.array(eeg_indices(recording.channels))
    spans = spread_spans(recording, 1.0, PROBES).tolist()
    if not len(eeg) or spans[0][1] - spans[0][0] < FEWEST_SAMPLES:
        return Checked({}, MAINS[0], {})
    probes = np.stack([recording.read(eeg.tolist(), *span) for span in spans])
    probes[~(abs(probes) < LARGEST).all(axis=2)] = 0  # (probes, channels, samples)
    probes = probes[np.ptp(probes, axis=2).any(axis=1)]  # a gap in all channels blames none
    if not len(probes):
        return Checked({}, MAINS[0], {})
    found = _dead_or_railed(probes)
    live = ~(found[FLAT] | found[RAILED])
    spectra, hertz = _spectra(probes, recording.rate)
    power = np.median(abs(spectra) ** 2, axis=0)
    band = (hertz >= DEFAULT_BAND[0]) & (hertz <= DEFAULT_BAND[1])
    if live.any():
        amplitude = np.sqrt(power[:, band & (hertz >= NOISY_FROM)].sum(axis=1))
        found[NOISY] = amplitude > NOISY_TIMES * np.median(amplitude[live])
    if live.sum() >= FEWEST_TO_CORRELATE:
        best = _best_correlation(spectra[:, :, band])
        found[UNCORRELATED] = (best < UNCORRELATED_BELOW) & (np.median(best[live]) > DENSE_CAP)
    bad: dict[int, str] = {}
    for reason, channels in found.items():
        bad = dict.fromkeys(eeg[channels].tolist(), reason) | bad
    hums = {mains: _hum(power, hertz, band, mains) for mains in MAINS}
    mains = max(MAINS, key=lambda each: hums[each].sum())
    return Checked(bad, mains, dict(zip(eeg.tolist(), hums[mains].tolist(), strict=True)))


def _dead_or_railed(probes: NDArray[np.float32]) -> dict[str, NDArray[np.bool_]]:
    ordered, samples = np.sort(probes, axis=2), probes.shape[2]
    ranges = np.median(ordered[..., 3 * samples // 4] - ordered[..., samples // 4], axis=0)
    usual = np.sort(ranges)[3 * len(ranges) // 4]  # of a live channel, even if half are dead
    dead = ranges < min(DEAD_RANGE, DEAD_SHARE * usual)
    at_limit = np.mean((ordered == ordered[..., :1]) | (ordered == ordered[..., -1:]), axis=2)
    return {FLAT: dead, RAILED: np.median(at_limit, axis=0) > AT_LIMIT}


def _spectra(
    probes: NDArray[np.float32], rate: float
) -> tuple[NDArray[np.complex64], NDArray[np.floating]]:
    samples = probes.shape[2]
    centred = probes - probes.mean(axis=2, keepdims=True)
    tapered = centred * np.hanning(samples).astype(np.float32)
    return fft.rfft(tapered), fft.rfftfreq(samples, 1 / rate)


def _best_correlation(spectra: NDArray[np.complex64]) -> NDArray[np.floating]:
    """Of each channel with any other, from (probes, channels, frequencies)."""
    rows = np.concatenate([spectra.real, spectra.imag], axis=2)
    lengths = np.linalg.norm(rows, axis=2, keepdims=True)
    rows /= np.where(lengths > 0, lengths, 1)
    others = 1 - np.eye(rows.shape[1], dtype=np.float32)
    return np.median([(abs(probe @ probe.T) * others).max(axis=1) for probe in rows], axis=0)


def _hum(
    power: NDArray[np.floating], hertz: NDArray[np.floating], band: NDArray[np.bool_], mains: int
) -> NDArray[np.floating]:
    """Zero for a channel with no peak at `mains`."""
    apart = abs(hertz - mains) / MAINS_WIDTH
    at, around = apart <= 1, (apart > 2) & (apart <= 5)
    if not at.any() or not around.any():
        return np.zeros(len(power))
    peaked = power[:, at].max(axis=1) > MAINS_PEAK * power[:, around].mean(axis=1)
    eeg = power[:, band].sum(axis=1)
    return peaked * np.sqrt(power[:, at].sum(axis=1) / np.where(eeg > 0, eeg, np.inf))
