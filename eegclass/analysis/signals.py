"""The signal itself, for judging whether an effect is real: traces, averages and spectra."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from eegclass.analysis.pipeline import Pipeline
from eegclass.errors import InputError
from eegclass.features import spectra
from eegclass.recordings import Channel, Recording
from eegclass.settings import Request
from eegclass.trials import Trials, cleaned_signal

MOST_POINTS = 1200  # of one trace: about a screen's width
MOST_IMAGE_ROWS = 4000


@dataclass(frozen=True, eq=False)
class Traces:
    recording: Recording
    channels: tuple[Channel, ...]
    span: tuple[float, float]  # seconds
    times: NDArray[np.floating]
    values: NDArray[np.floating]  # (channels, points), µV about each channel's mean


def traces(recording: Recording, request: Request, start: float, length: float) -> Traces:
    """A long stretch keeps the lowest and highest value of each bin, so that no spike is lost."""
    first = round(start * recording.rate)
    channels, values = cleaned_signal(
        recording, request, first, first + round(length * recording.rate)
    )
    times = (first + np.arange(values.shape[1])) / recording.rate
    if values.shape[1] > MOST_POINTS:
        edges = np.linspace(0, values.shape[1], MOST_POINTS // 2, endpoint=False).astype(int)
        ends = [extreme.reduceat(values, edges, 1) for extreme in (np.minimum, np.maximum)]
        times, values = np.repeat(times[edges], 2), np.stack(ends, -1).reshape(len(values), -1)
    known = np.isfinite(values)
    mean = np.where(known, values, 0).sum(1) / np.maximum(known.sum(1), 1)
    return Traces(recording, channels, (start, start + length), times, values - mean[:, None])


@dataclass(frozen=True, eq=False)
class ClassMeans:
    x: NDArray[np.floating]
    mean: NDArray[np.floating]  # (classes, points)
    reach: NDArray[np.floating]  # (classes, points): half the 95% interval of the mean


@dataclass(frozen=True, eq=False)
class ChannelSignal:
    name: str
    average: ClassMeans  # µV over seconds
    spectrum: ClassMeans  # dB re 1 µV²/Hz over Hz
    image: NDArray[np.floating]  # (trials, samples), in the order of `Signals.order`


@dataclass(frozen=True, eq=False)
class Signals:
    trials: Trials  # as analysed
    order: NDArray[np.intp]  # trials by class, then by time
    channels: list[ChannelSignal]


def signals(pipeline: Pipeline, names: Sequence[str]) -> Signals:
    """Averages reach beyond the trial and spectra beyond the band, so that both can be widened."""
    trials = pipeline.trials
    end, margin = trials.tmax, max(0.2, trials.duration / 4)
    wide = trials
    if not trials.in_pieces:  # pieces of long events have no time around them
        wide = _like(pipeline, names, tmin=min(0, trials.tmin) - margin, tmax=end + margin)
    unfiltered = _like(pipeline, names, filter=False)
    order = np.argsort(trials.label, kind="stable")
    order = order[:: -(-len(order) // MOST_IMAGE_ROWS)]
    channels = []
    for name in names:
        frequencies, power = spectra(_of(unfiltered, name), trials.rate)
        shown = (frequencies > 0) & (frequencies <= max(60, 1.5 * trials.band[1]))
        decibels = 10 * np.log10(np.maximum(power[:, shown], 1e-12))
        channels.append(
            ChannelSignal(
                name,
                _class_means(wide.times, _of(wide, name), wide),
                _class_means(frequencies[shown], decibels, unfiltered),
                _of(trials, name)[order],
            )
        )
    return Signals(pipeline.design.trials, order, channels)


def _like(pipeline: Pipeline, names: Sequence[str], **changes: object) -> Trials:
    """The analysed trials cut another way or, if the recording does not allow that, as they are."""
    trials = pipeline.trials
    kept = {"tmin": pipeline.settings.tmin, "tmax": pipeline.settings.tmax}
    try:
        other = pipeline.but(channels=names, add_channels=(), reject=None, **kept | changes).trials
    except InputError:
        return trials
    analysed = set(zip(trials.file.tolist(), trials.onset.tolist(), strict=True))
    keep = np.array(
        [t in analysed for t in zip(other.file.tolist(), other.onset.tolist(), strict=True)]
    )
    sizes = np.bincount(other.label[keep], minlength=len(trials.classes))
    if sizes.min() < 2 or len(other.channels) < len(names):
        return trials
    return replace(other, data=other.data[:, keep], label=other.label[keep])


def _of(trials: Trials, name: str) -> NDArray[np.float32]:
    return trials.data[trials.names.index(name)]


def _class_means(x: NDArray, values: NDArray, trials: Trials) -> ClassMeans:
    from scipy.special import stdtrit

    groups = [values[trials.label == label] for label in range(len(trials.classes))]
    reach = [stdtrit(len(g) - 1, 0.975) * g.std(0, ddof=1) / np.sqrt(len(g)) for g in groups]
    return ClassMeans(x, np.array([group.mean(0) for group in groups]), np.array(reach))
