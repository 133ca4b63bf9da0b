"""What the cleaning did: each trial's amplitude, the signal before and after, and the ICA."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from eegclass.comparison.pipeline import Pipeline
from eegclass.errors import InputError
from eegclass.features import spectra
from eegclass.plotting.colours import SEQUENTIAL, VERMILION, Scale, series_colour
from eegclass.plotting.marks import Axis, Boxes, Figure, Image, Line, Mark, Plot, Points
from eegclass.plotting.scalp import scalp_figure
from eegclass.questions.signals import centred
from eegclass.recordings import Channel, Recording
from eegclass.settings import Request
from eegclass.table import Table, known
from eegclass.trials import Trials, cut_trials
from eegclass.trials.excerpts import fitting_filter, fitting_signal, thinning_of
from eegclass.trials.source import plan_for_traces, traces
from eegclass.trials.steps.ica import Components
from eegclass.words import counted, listed

FULL_COLOUR = 4  # times the median amplitude
MOST_TRACES = 12
MOST_POINTS = 2400  # of one trace
COURSE = 20  # seconds of a component that are drawn
MAPS_IN_A_ROW, MOST_MAPS = 10, 20


@dataclass(frozen=True, eq=False)
class Quality:
    """All trials that have a signal, kept or not, in the order of the files."""

    trials: Trials  # without their signal
    spans: NDArray[np.float32]  # (channels, trials): µV peak to peak; NaN with missing values
    dropped: list[str]  # the reason for each, or ""
    unseen: int  # trials that were dropped without being read

    def describe(self, trial: int) -> str:
        trials, why = self.trials, self.dropped[trial]
        name, file = trials.classes[trials.label[trial]], trials.files[trials.file[trial]]
        text = f"{name} at {trials.onset[trial]:.2f} s in {file}"
        return f"{text}\ndropped: {why}" if why else text


def quality(pipeline: Pipeline) -> Quality:
    """Marked trials are read too, so that the user can see them and restore them."""
    analysed, request = pipeline.trials, pipeline.request
    request = request.but(
        marks=[marks.but(trials=()) for marks in request.marks],
        settings=request.settings.but(drop_bad_spans=False),
    )
    every = cut_trials(pipeline.recordings, request, screen=False, cache=pipeline.cache)
    reasons = {(each.file, each.onset): each.reason for each in analysed.dropped}
    kept = set(zip(analysed.file.tolist(), analysed.onset.tolist(), strict=True))
    places = zip(every.file.tolist(), every.onset.tolist(), strict=True)
    dropped = ["" if place in kept else reasons[place] for place in places]
    return Quality(every.without_signal(), np.ptp(every.data, axis=2), dropped, len(every.dropped))


def quality_figure(found: Quality) -> Figure:
    """Trials are keyed by their number. The strip on top shows each one's class."""
    trials, (rows, count) = found.trials, found.spans.shape
    top = float(f"{FULL_COLOUR * np.median(np.nan_to_num(found.spans)):.2g}") or 1.0
    scale = Scale("µV, peak to peak", 0, top, SEQUENTIAL)
    at, strip = np.arange(1, count + 1), max(0.3, rows / 25)
    lost = at[[bool(why) for why in found.dropped]]
    marks: list[Mark] = [
        Image(found.spans, (0.5, count + 0.5), (-0.5, rows - 0.5), scale),
        Boxes(at - 0.5, at + 0.5, -0.5 - strip, -0.5, [series_colour(n) for n in trials.label]),
        Boxes(at - 0.5, at + 0.5, -0.5, rows - 0.5, None, keys=[str(n) for n in range(count)]),
    ]
    if len(lost):
        marks.append(Points(lost, np.full(len(lost), -0.5 - 1.5 * strip), "ink", size=7))
    for start in np.flatnonzero(np.diff(trials.file)) + 1.5:
        marks.append(Line((start, start), (-0.5 - strip, rows - 0.5), "ink"))
    for label, name in enumerate(trials.classes):
        marks.append(Line((np.nan,), (np.nan,), series_colour(label), 5, label=name))
    y = replace(Axis.named("", trials.names), limits=(rows - 0.5, -0.5 - 2 * strip))
    caption = f"● {counted(len(lost), 'trial')} dropped."
    if found.unseen:
        reasons = listed(dict.fromkeys(each.reason for each in trials.dropped))
        caption += f" Not shown: {counted(found.unseen, 'trial')} {reasons}."
    if trials.left_out:
        caption += f" Left out: {listed(f'{n} ({why})' for n, why in trials.left_out.items())}."
    plot = Plot(marks, Axis("Trial", (0.5, count + 0.5)), y, scale=scale)
    return Figure([plot], "quality", caption=caption)


def quality_table(found: Quality) -> Table:
    trials = found.trials
    rows = [
        (
            trials.files[trials.file[trial]],
            float(trials.onset[trial]),
            trials.classes[trials.label[trial]],
            why,
            *known(found.spans[:, trial]),
        )
        for trial, why in enumerate(found.dropped)
    ]
    spans = (f"{name} (µV)" for name in trials.names)
    return Table("quality", ("file", "onset", "class", "dropped", *spans), rows)


def before_and_after(
    recordings: Sequence[Recording], request: Request, file: int, start: float, seconds: float
) -> Figure:
    """The channels that the cleaning changes most. Both traces are filtered and referenced."""
    plan, recording = plan_for_traces(recordings, request), recordings[file]
    names = [name for name in plan.wanted if name in plan.pooled.indices[file]]
    first = round(start * recording.rate)
    last = first + round(seconds * recording.rate)
    before, after = (
        centred(traces(recording, plan, file, plan.mixing(file, names, only), first, last))
        for only in ("reference", None)
    )
    change = np.nan_to_num(before - after).std(axis=1)
    shown = np.sort(np.argsort(-change, kind="stable")[:MOST_TRACES])
    spacing = float(f"{8 * np.median(np.nan_to_num(after[shown]).std(axis=1)):.1g}") or 1.0
    every = max(1, before.shape[1] // MOST_POINTS)
    times = (first + np.arange(before.shape[1]))[::every] / recording.rate
    marks: list[Mark] = []
    for signal, colour, name in (before, VERMILION, "before"), (after, "ink", "after"):
        for row, values in enumerate(signal[shown, ::every]):
            heights = row - np.clip(values / spacing, -3, 3)
            marks.append(Line(times, heights, colour, label="" if row else name))
    x = Axis(f"Time (s), with traces {spacing:g} µV apart", (start, start + seconds))
    y = replace(Axis.named("", [names[row] for row in shown]), limits=(len(shown), -1.5))
    said = [step.method for step in plan.steps[file].values()]
    if not change.any():
        said = ["Nothing is removed beyond the filter and the reference.", *plan.notes]
    return Figure([Plot(marks, x, y)], "before-and-after", caption=" ".join(said))


@dataclass(frozen=True, eq=False)
class Decomposition:
    components: Components
    channels: list[Channel]
    courses: NDArray[np.float32]  # (components, samples), in µV at each one's largest channel
    rate: float
    frequencies: NDArray[np.floating]
    power: NDArray[np.floating]  # (components, frequencies), in dB

    def verdict(self, component: int) -> str:
        fate = "removed" if component in self.components.removed else "kept"
        eyes = self.components.correlation[component]
        return f"Component {component + 1} is {fate}. Its correlation with the eyes is {eyes:.2f}."


def decomposition(recordings: Sequence[Recording], request: Request, file: int) -> Decomposition:
    plan, recording = plan_for_traces(recordings, request), recordings[file]
    step = plan.steps[file].get("ica")
    if not step or not isinstance(found := step.details, Components):
        raise InputError(step.method if step else f"{recording.name} has no ICA to show.")
    signal = fitting_signal(recording, [plan.pooled.indices[file][n] for n in found.channels])
    if not signal.size:
        raise InputError(f"{recording.name} has no stretch that is free of gaps and BAD spans.")
    courses = (abs(found.ica.maps).max(axis=0)[:, None] * found.ica.unmixing) @ signal
    courses, rate = courses.astype(np.float32), recording.rate / thinning_of(recording)
    frequencies, power = spectra(courses, rate)
    passed = (frequencies > 0) & (frequencies <= fitting_filter(recording).high)
    return Decomposition(
        found,
        [plan.pooled.channels[name] for name in found.channels],
        courses[:, : round(COURSE * rate)].copy(),
        rate,
        frequencies[passed],
        10 * np.log10(np.maximum(power[:, passed], np.finfo(np.float32).tiny)),
    )


def component_maps(found: Decomposition, chosen: int) -> Figure:
    """The maps around the `chosen` component, each keyed by its index."""
    maps, plots = found.components.ica.maps, []
    first = chosen // MOST_MAPS * MOST_MAPS
    for component in range(first, min(first + MOST_MAPS, maps.shape[1])):
        values = maps[:, component] / abs(maps[:, component]).max()
        by_channel = dict(zip(found.components.channels, values.tolist(), strict=True))
        plot = scalp_figure(found.channels, {"": by_channel}, Scale.about_zero("", 1)).plots[0]
        removed = component in found.components.removed
        marks = [replace(m, keys=()) if isinstance(m, Points | Boxes) else m for m in plot.marks]
        edge = VERMILION if removed else None
        marks.append(Boxes(*plot.x.limits, *plot.y.limits, edge, edge, 0.18, [str(component)]))
        title = f"{component + 1} removed" if removed else str(component + 1)
        plots.append(replace(plot, marks=marks, title=title, axes=False))
    return Figure(plots, "components", min(MAPS_IN_A_ROW, len(plots)))


def component_figure(found: Decomposition, component: int) -> Figure:
    course, power = found.courses[component], found.power[component]
    times = np.arange(len(course)) / found.rate
    colour = VERMILION if component in found.components.removed else "ink"
    plots = [
        Plot(
            [Line(x, y, colour)],
            Axis.around(across, x, margin=0),
            Axis.around(up, y),
            f"Component {component + 1}: {title}",
        )
        for x, y, across, up, title in (
            (times, course, "Seconds of the fitted excerpts", "µV", "course"),
            (found.frequencies, power, "Frequency (Hz)", "Power (dB)", "spectrum"),
        )
    ]
    return Figure(plots, "component", 2)
