"""What each control classifies: a few features of every trial that hold no answer of the brain."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from eegclass.errors import InputError
from eegclass.features import spectra
from eegclass.features.clipping import clip, clip_limits
from eegclass.recordings import Channel, Recording
from eegclass.trials import Trials
from eegclass.trials.signal import segment_edges
from eegclass.trials.steps.eyes import eye_derivations, weights_of

Values = NDArray[np.float32]
Cut = Callable[..., Trials]  # the same events' trials, under the settings that it is given

UNCORRECTED = {"eyes": "keep", "reject": None, "add_channels": ()}
EYE_BINS = 16
EYE_BANDS = 0.5, 2.5, 4.5, 7.0  # Hz; blinks and saccades have little power above these
MUSCLE_BAND = 30.0, 100.0  # Hz
USABLE = 0.45  # of the sampling rate; amplifiers filter out what lies above
RIM = np.radians(20)  # the rim reaches this far up from the lowest electrodes
FILTERED_OUT = 0.01  # of the power at 20 to 30 Hz: a bin with less was filtered before saving
LINE = 2.0  # times the power of its neighbours: a bin with more holds mains or a flicker
NEIGHBOURS = 4  # bins on each side
BEFORE_END = -0.05  # seconds; a trial's filter looks up to 0.045 s past its end
BEFORE_SPAN = 0.1, 1.0  # seconds, at least and at most
BEFORE_BINS = 8
BEFORE_BANDS = 1.0, 4.0, 8.0, 13.0, 30.0  # Hz
EARLIER_TRIALS = 3
MOST_MISSING = 0.25  # of the trials


class NotRun(Exception):
    """Why the data cannot support a control."""


def eyes(recordings: Sequence[Recording], trials: Trials, cut: Cut) -> Values:
    """The waveform and the slow power of the EOG channels, or of derivations near the eyes."""
    shared = set.intersection(*({c.name for c in each.channels} for each in recordings))
    usable = shared - set(trials.left_out)
    signals = eye_derivations([c for c in recordings[0].channels if c.name in usable])
    if isinstance(signals, str):
        raise NotRun(signals)
    sources = tuple(dict.fromkeys(name for each in signals for name in each.weights))
    again = cut(**UNCORRECTED, channels=sources, reference=())
    weights = weights_of(signals, again.names).astype(np.float32)
    if not weights.any():
        raise NotRun("the channels next to the eyes are unusable")
    signal = np.tensordot(weights, again.data, 1)
    # A filter that removes all these bands leaves the fast part of blinks in its lowest octave.
    low = again.band[0]
    bands = EYE_BANDS if low < EYE_BANDS[-1] else (low, 2 * low)
    return _of_trials(trials, again, _shape_and_power(signal, again, EYE_BINS, bands))


def muscle(recordings: Sequence[Recording], trials: Trials, cut: Cut) -> Values:
    """The unfiltered, broadband power above 30 Hz of each channel at the rim of the cap."""
    low, high = MUSCLE_BAND[0], min(MUSCLE_BAND[1], USABLE * trials.rate)
    rim = _rim([channel for channel in trials.channels if channel.kind == "eeg"])
    if not rim:
        raise NotRun("no EEG channel is classified")
    if high <= low:
        raise NotRun(f"a rate of {trials.rate:g} Hz holds nothing above {low:g} Hz")
    again = cut(**UNCORRECTED, channels=rim, filter=False, band=None, notch=None, baseline=None)
    step = max(1, 1 / again.duration)  # Hz between the bins
    frequencies, power = spectra(again.data, again.rate, high + (NEIGHBOURS + 1) * step)
    median = np.nanmedian if np.isnan(power).any() else np.median  # the first is far slower
    usual = median(power, axis=1, keepdims=True)
    wanted = (frequencies >= low) & (frequencies <= high)
    wanted &= _broadband(frequencies, usual.mean((0, 1)))
    if not wanted.any():
        raise NotRun(f"the trials hold nothing above {low:g} Hz")
    return _of_trials(trials, again, _log((power / usual)[:, :, wanted].mean(2, keepdims=True)))


def before(recordings: Sequence[Recording], trials: Trials, cut: Cut) -> Values:
    """The waveform and the band power of every channel, in up to a second before the event."""
    if trials.in_pieces:
        raise NotRun("the trials are pieces of long events or files")
    if trials.tmax <= 0:
        raise NotRun("the trials themselves lie before the event")
    start = max(BEFORE_END - min(trials.duration, BEFORE_SPAN[1]), _earliest(recordings, trials))
    if BEFORE_END - start < BEFORE_SPAN[0] - 1e-9:
        raise NotRun("the trials have no signal before the event")
    again = cut(tmin=start, tmax=BEFORE_END, baseline=None, reject=None)
    return _of_trials(trials, again, _shape_and_power(again.data, again, BEFORE_BINS, BEFORE_BANDS))


def time(recordings: Sequence[Recording], trials: Trials, cut: Cut) -> Values:
    """When a trial began, and the classes of the trials before it, dropped ones included."""
    file = np.r_[trials.file, [each.file for each in trials.dropped]]
    onset = np.r_[trials.onset, [each.onset for each in trials.dropped]]
    label = np.r_[trials.label, [each.label for each in trials.dropped]]
    order = np.lexsort((onset, file))
    file, label, place = file[order], label[order], np.argsort(order)[: len(trials)]
    columns = [trials.onset, place]
    for back in () if trials.in_pieces else range(1, EARLIER_TRIALS + 1):
        earlier = np.maximum(place - back, 0)
        known = (place >= back) & (file[earlier] == trials.file)
        columns += [known & (label[earlier] == each) for each in range(len(trials.classes))]
    return np.array(columns, np.float32).T[None]


MEASURES = {"eyes": eyes, "muscle": muscle, "before": before, "time": time}


def control_features(
    recordings: Sequence[Recording], trials: Trials, cut: Cut
) -> dict[str, Values | str]:
    """For each control (channels, trials, features), or else why it cannot be run."""
    found: dict[str, Values | str] = {}
    for name, measure in MEASURES.items():
        try:
            found[name] = measure(recordings, trials, cut)
        except NotRun as reason:
            found[name] = str(reason)
        except InputError:
            found[name] = "its signal cannot be cut from these recordings"
    return found


def _rim(channels: Sequence[Channel]) -> list[str]:
    """The channels furthest down from the vertex. Without positions, all of them."""
    placed = {c.name: c.position for c in channels if c.position is not None}
    if not placed:
        return [channel.name for channel in channels]
    right, front, up = np.transpose(list(placed.values()))
    down = np.arctan2(np.hypot(right, front), up)
    lowest = np.quantile(down, 0.9)  # so that one electrode on a mastoid is not the whole rim
    return [name for name, angle in zip(placed, down, strict=True) if angle >= lowest - RIM]


def _broadband(frequencies: NDArray[np.float64], power: Values) -> NDArray[np.bool_]:
    """The bins of a spectrum that are neither filtered out nor part of a narrow peak."""
    beta = power[np.abs(frequencies - 25).argmin()]
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(power, NEIGHBOURS, "reflect"), 2 * NEIGHBOURS + 1
    )
    return (power > FILTERED_OUT * beta) & (power < LINE * np.median(windows, axis=1))


def _earliest(recordings: Sequence[Recording], trials: Trials) -> float:
    """The time before the event at which most trials' unbroken signal begins."""
    begins = []
    for file, recording in enumerate(recordings):
        onsets, edges = trials.onset[trials.file == file], segment_edges(recording)
        segment = np.searchsorted(edges, np.rint(onsets * recording.rate), "right") - 1
        begins.append(edges[segment] / recording.rate - onsets)
    return float(np.quantile(np.concatenate(begins), 1 - MOST_MISSING / 2, method="lower"))


def _shape_and_power(signal: Values, trials: Trials, bins: int, edges: Sequence[float]) -> Values:
    """The means in equal time bins, then the log power in the bands that the filter passes."""
    parts = np.array_split(signal, min(bins, signal.shape[2]), axis=2)
    columns = [part.mean(2) for part in parts]
    frequencies, power = spectra(signal, trials.rate, edges[-1])
    passed = (frequencies >= trials.band[0]) & (frequencies <= trials.band[1])
    band = np.where(passed, np.digitize(frequencies, edges), 0)
    for number in range(1, len(edges)):
        if (band == number).any():
            columns.append(_log(power[:, :, band == number].mean(2)))
    return np.stack(columns, 2)


def _log(power: Values) -> Values:
    return np.log10(np.maximum(power, np.finfo(np.float32).tiny))


def _of_trials(trials: Trials, again: Trials, values: Values) -> Values:
    """The values of `again`, for each of `trials`. One that is missing there gets the medians."""
    whole = np.flatnonzero(np.isfinite(values).all((0, 2)))
    place = {(again.file[at], again.onset[at]): at for at in whole.tolist()}
    picks = np.array([place.get(key, -1) for key in zip(trials.file, trials.onset, strict=True)])
    if (picks < 0).mean() > MOST_MISSING:
        raise NotRun("its signal is missing for many trials")
    own = values[:, picks]
    own[:, picks < 0] = np.median(own[:, picks >= 0], axis=1, keepdims=True)
    return clip(own, clip_limits(own, np.arange(len(trials))))
