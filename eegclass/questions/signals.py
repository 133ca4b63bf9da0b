"""The signal itself, for judging whether an effect is real: traces, averages and spectra."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from math import ceil

import numpy as np
from numpy.typing import NDArray

from eegclass.comparison.pipeline import Pipeline
from eegclass.plotting.colours import Scale, row_colours, series_colour
from eegclass.plotting.marks import Axis, Boxes, Figure, Image, Line, Mark, Plot, Span, Texts
from eegclass.questions.arrays import Dimension
from eegclass.questions.averaging import Means, cut_again, spectrum_means, timed_to_events
from eegclass.recordings import Channel, Recording
from eegclass.settings import Request
from eegclass.trials import Trials, cleaned_signal

MOST_POINTS = 1200  # of one trace: about a screen's width
MOST_IMAGE_ROWS = 4000

MOST_NAMES = 30  # of events on one page; more would overprint each other
CHANNEL, TRIAL = "channel:", "trial:"  # how keys begin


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
    return Traces(recording, channels, (start, start + length), times, centred(values))


def centred(signal: NDArray[np.floating]) -> NDArray[np.floating]:
    """Each channel less its mean, which leaves out missing values."""
    counts = np.maximum(np.isfinite(signal).sum(axis=1, keepdims=True), 1)
    return signal - np.nansum(signal, axis=1, keepdims=True) / counts


@dataclass(frozen=True, eq=False)
class Signals:
    trials: Trials  # as analysed
    order: NDArray[np.intp]  # trials by class, then by time
    averages: Means
    spectra: Means
    images: dict[str, NDArray[np.floating]]  # of each channel: (trials in `order`, samples)


def signals(pipeline: Pipeline, names: Sequence[str]) -> Signals:
    """Averages reach beyond the trial and spectra beyond the band, so that both can be widened."""
    trials = wide = pipeline.trials
    if timed_to_events(pipeline):
        margin = max(0.2, trials.duration / 4)
        window = {"tmin": min(0, trials.tmin) - margin, "tmax": trials.tmax + margin}
        wide = cut_again(pipeline, **window) or trials
    times = Dimension.of_samples("time", wide.times, "Time (s)")
    order = np.argsort(trials.label, kind="stable")
    order = order[:: ceil(len(order) / MOST_IMAGE_ROWS)]
    images = {name: trials.data[trials.names.index(name)][order] for name in names}
    averages = Means.of(wide.data, wide, times, "µV")
    return Signals(pipeline.design.trials, order, averages, spectrum_means(pipeline), images)


def traces_figure(
    traces: Traces,
    shown: Sequence[int],
    spacing: float,
    trials: Trials | None,
    file: int,
    selected: Collection[str] = (),
) -> Figure:
    """These channels, `spacing` µV apart, under a strip with the events and this file's trials."""
    top, bottom = -0.8 - max(1.2, len(shown) * 0.11), len(shown) - 0.2
    marks = _trial_marks(trials, file, traces.span, top, bottom) if trials else []
    events = traces.recording.events
    onsets = events.sample / traces.recording.rate
    inside = np.flatnonzero((onsets >= traces.span[0]) & (onsets < traces.span[1]))
    lines = np.tile([top, bottom, np.nan], len(inside))
    marks.append(Line(np.repeat(onsets[inside], 3), lines, "faint", dash=2))
    if len(inside) <= MOST_NAMES:
        names = [" " + events.name[i][:20] for i in inside]
        heights = np.full(len(inside), top + (-0.8 - top) / 4)
        marks.append(Texts(onsets[inside], heights, names, "muted", 0.85, "left"))
    ticks, colours = [], row_colours(selected)
    for row, index in enumerate(shown):
        channel = traces.channels[index]
        why = "bad" if channel.bad else trials.left_out.get(channel.name) if trials else None
        colour = "faint" if why else colours.get(channel.name, "ink")
        heights = row - np.clip(traces.values[index] / spacing, -3, 3)
        marks.append(Line(traces.times, heights, colour, alpha=0.85, key=CHANNEL + channel.name))
        ticks.append((row, f"{channel.name} ({why})" if why else channel.name))
    x = Axis(f"Time (s), with traces {spacing:g} µV apart", traces.span)
    return Figure([Plot(marks, x, Axis("", (bottom, top), tuple(ticks)))], "traces")


def _trial_marks(
    trials: Trials, file: int, span: tuple[float, float], top: float, bottom: float
) -> list[Mark]:
    own = trials.file == file
    kept = zip(trials.onset[own].tolist(), trials.label[own].tolist(), strict=True)
    found = [(onset, label, "") for onset, label in kept]
    found += [(d.onset, d.label, d.reason) for d in trials.dropped if d.file == file]
    found = [each for each in found if span[0] - trials.duration < each[0] + trials.tmin < span[1]]
    left = np.array([onset for onset, _, _ in found]) + trials.tmin
    right, middle = left + trials.duration, (top - 0.8) / 2
    fills = ["muted" if why else series_colour(label) for _, label, why in found]
    keys = [f"{TRIAL}{onset!r}" for onset, _, _ in found]
    marks: list[Mark] = [
        Boxes(left, right, middle, bottom, fills, alpha=0.07),
        Boxes(left, right, middle, -0.8, fills, "paper", alpha=0.45, keys=keys),
    ]
    if trials.duration > (span[1] - span[0]) / 15:
        texts = [
            f" dropped: {why}" if why else f" {trials.classes[label]}" for _, label, why in found
        ]
        heights = np.full(len(found), (middle - 0.8) / 2)
        marks.append(Texts(np.maximum(left, span[0]), heights, texts, size=0.85, align="left"))
    return marks


def signals_figure(signals: Signals) -> Figure:
    """For each channel: the class averages, the class spectra, and every trial as a row."""
    trials = signals.trials
    window = trials.tmin, trials.tmax
    ends = np.cumsum(np.bincount(trials.label[signals.order]))
    starts = np.r_[0, ends[:-1]]
    ticks = tuple(zip(((starts + ends) / 2).tolist(), trials.classes, strict=True))
    plots = []
    for name, values in signals.images.items():
        last = name == list(signals.images)[-1]
        scale = Scale.about_zero("µV", float(np.percentile(abs(values), 98)))
        image: list[Mark] = [Image(values, window, (0, ends[-1]), scale)]
        image += [Line(window, (end, end), "ink") for end in ends[:-1]]
        spans = Span(*window, "trial"), Span(*trials.band, "band")
        spectrum = signals.spectra.classes_plot(name, spans[1:], False, f"{name}: spectrum")
        across = Axis.around(spectrum.x.label, spectrum.x.limits, trials.band[0], margin=0)
        plots += [
            signals.averages.classes_plot(name, spans[:1], last, f"{name}: average"),
            replace(spectrum, x=across),
            Plot(
                image,
                Axis("Time (s)", window),
                Axis("", (ends[-1], 0), ticks),
                f"{name}: trials",
                scale=scale,
            ),
        ]
    return Figure(
        plots,
        "signals",
        3,
        "Class means with 95% intervals. The shaded spans are classified. 0 dB is 1 µV²/Hz.",
    )
