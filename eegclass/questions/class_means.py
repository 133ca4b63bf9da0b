"""The mean of each class: evoked responses, the butterfly plot with its scalp maps, and spectra.

In a group, the difference between the classes gets one cluster test over all channels.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from eegclass.comparison.pipeline import Pipeline
from eegclass.errors import InputError
from eegclass.plotting.colours import Scale, row_colours, series_colour
from eegclass.plotting.marks import Axis, Boxes, Figure, Line, Mark, Plot
from eegclass.plotting.scalp import scalp_figure
from eegclass.questions.answer import Answer, Focus
from eegclass.questions.arrays import Dimension, Labelled, long_table
from eegclass.questions.averaging import (
    Means,
    contrast_name,
    evoked_means,
    group_difference,
    group_table,
    on_one_scale,
    spectrum_means,
    timed_to_events,
    with_difference,
)
from eegclass.questions.group import AVERAGED, Group, method_of
from eegclass.questions.plots import CURVES, curve_marks, curves_plot, value_axis
from eegclass.questions.time_maps import best_moment, milliseconds
from eegclass.words import counted, listed

OUTSIZED = 10  # times the median participant's amplitude; such a one can rule a grand average
METHOD = "The cleaned trials were averaged within each class."
SPECTRA_METHOD = (
    "The power spectrum of each unfiltered trial was estimated by Welch's method with Hann "
    "windows, converted to decibels and averaged within each class."
)
POINTWISE = "Each moment has its own 95% interval, which is not corrected for the others."
IN_PIECES = "These trials are pieces of long events, so their averages hold no evoked response."
DECIBELS = "0 dB is 1 µV²/Hz."

AtMoment = Callable[[float, float], Answer]  # as `Answer.at`: the first number is in seconds


def class_averages(pipeline: Pipeline, channel: str) -> Figure:
    """One small plot of a channel: its evoked responses or, for pieces, its spectra."""
    if not timed_to_events(pipeline):
        return Figure([spectrum_means(pipeline).classes_plot(channel)], "class-spectra")
    plot = evoked_means(pipeline).classes_plot(channel)
    return Figure(_with_moments([plot]), "class-averages")


def _with_moments(plots: Sequence[Plot], moment: float | None = None) -> list[Plot]:
    """On one scale, with lines at the event and at a moment."""
    plots = on_one_scale(plots)
    lines = [Line((0, 0), plots[0].y.limits, "faint")]
    if moment is not None:
        lines.append(Line((moment, moment), plots[0].y.limits, "muted", dash=2))
    return [replace(plot, marks=[*lines, *plot.marks]) for plot in plots]


def _notes(pipeline: Pipeline) -> list[str]:
    return [] if timed_to_events(pipeline) else [IN_PIECES]


def _on_missing(pipeline: Pipeline, means: Means) -> list[str]:
    missing = len(pipeline.design.trials) - int(means.counts.sum())
    text = f"They leave out {counted(missing, 'trial')} with no usable signal before the event."
    return [text] if missing else []


def evoked(focus: Focus) -> Iterator[Answer]:
    """The figures come at once, and the sentence when its test is done."""
    pipeline, names = focus.pipeline, focus.shown_channels
    means, notes = evoked_means(pipeline), _notes(pipeline)
    averages = [means.classes_plot(name, legend=name == names[-1]) for name in names]
    differences = [means.difference_plot(name, focus.target, "µV") for name in names]
    missing = _on_missing(pipeline, means)
    caption = " ".join(["Class averages with 95% intervals.", *missing, *notes])
    figures = (
        Figure(_with_moments(averages), "evoked", caption=caption),
        Figure(_with_moments(differences), "difference-waves", caption=POINTWISE),
    )
    tables = (
        means.table("evoked", "amplitude"),
        means.difference_table("difference-waves", focus.target),
    )
    arrays = {"amplitude": means.labelled}
    answer = Answer(figures, tables, arrays=arrays, notes=notes, method=METHOD)
    yield answer
    if focus.table.results and (best := best_moment(pipeline)):  # a group has a test of its own
        yield replace(answer, text=best.sentence, method=f"{METHOD} {best.method}")


def spectra(focus: Focus) -> Iterator[Answer]:
    means, names = spectrum_means(focus.pipeline), focus.shown_channels
    plots = on_one_scale([means.classes_plot(name, legend=name == names[-1]) for name in names])
    low, high = np.clip(focus.table.design.trials.band, *means.axis.limits)
    band = Boxes(low, high, *plots[0].y.limits, "faint", alpha=0.15)
    plots = [replace(plot, marks=[band, *plot.marks]) for plot in plots]
    differences = on_one_scale([means.difference_plot(name, focus.target, "dB") for name in names])
    caption = f"Class means with 95% intervals. The shaded band is classified. {DECIBELS}"
    figures = (
        Figure(plots, "spectra", caption=caption),
        Figure(differences, "spectra-difference", None, "Each frequency has its own 95% interval."),
    )
    tables = (
        means.table("spectra", "power"),
        means.difference_table("spectra-difference", focus.target),
    )
    arrays = {"power": means.labelled}
    yield Answer(figures, tables, arrays=arrays, notes=[DECIBELS], method=SPECTRA_METHOD)


def butterfly(focus: Focus) -> Iterator[Answer]:
    """Unless a moment is chosen, the maps show the best one, or else the largest difference."""
    pipeline, trials = focus.pipeline, focus.table.design.trials
    means, notes = evoked_means(pipeline), _notes(pipeline)
    waves = with_difference(means.labelled, focus.target)
    # An EOG or a marker channel would set the scale for all.
    if eeg := [row for row, channel in enumerate(trials.channels) if channel.kind == "eeg"]:
        channels = Dimension.of_channels([trials.channels[row] for row in eeg])
        waves = Labelled(waves.values[eeg], (channels, *waves.dimensions[1:]))
    caption = " ".join(["One line for each channel.", *notes])
    table, arrays = means.table("butterfly", "amplitude"), {"amplitude": means.labelled}
    numbers = Answer([], [table], arrays=arrays, notes=notes, method=METHOD)
    at = _butterfly(numbers, waves, focus.shown_channels, caption)
    if (chosen := focus.moment) is not None:
        edges = means.dimensions[2].edges
        if not edges[0] <= chosen <= edges[-1]:
            raise InputError(
                f"The averages run from {means.x[0]:.3g} to {means.x[-1]:.3g} s, and {chosen:g} s "
                "lies outside them. Give --moment in seconds."
            )
        yield at(chosen, 0)
    elif focus.table.results and (best := best_moment(pipeline)):
        yield replace(at(best.seconds, 0), text=best.sentence, method=f"{METHOD} {best.method}")
    else:
        yield _at_largest_difference(at, waves, trials.tmin)


def _butterfly(
    numbers: Answer, waves: Labelled, selected: Sequence[str], caption: str, remark: str = ""
) -> AtMoment:
    """From a moment to the answer with its figures.

    `waves` is (channels, classes, times). The `remark` follows the time of the scalp maps.
    """
    channels, classes, times = waves.dimensions
    titles, names = list(map(str, classes.labels)), list(map(str, channels.labels))
    plots = [_all_channels(waves.at(1, n), selected, title) for n, title in enumerate(titles)]

    def at(seconds: float, _: float) -> Answer:
        sample = times.index_at(seconds)
        moment, values = float(times.labels[sample]), waves.values[..., sample].T
        scale = Scale.about_zero("µV", float(abs(values).max()))
        by_title = {
            t: dict(zip(names, own, strict=True)) for t, own in zip(titles, values, strict=True)
        }
        maps = scalp_figure(channels.channels, by_title, scale)
        maps = replace(maps, name="scalp-moment", caption=f"At {milliseconds(moment)}{remark}.")
        if len(maps.plots) == len(titles):  # there is no row of bar charts to keep in line
            maps = replace(maps, columns=None)
        table = long_table(maps.name, (classes, channels), {"amplitude": values}, {"time": moment})
        return replace(
            numbers,
            figures=[Figure(_with_moments(plots, moment), "butterfly", 1, caption), maps],
            tables=[*numbers.tables, table],
            text=f"The maps show {milliseconds(moment)}.",
            describe=lambda key, x, _: f"{key}\n{milliseconds(x)}".strip(),
            at=at,
        )

    return at


def _all_channels(waves: Labelled, selected: Sequence[str], title: str) -> Plot:
    """`waves` is (channels, times). The selected channels lie on top, in their colours."""
    channels, times = waves.dimensions
    x, colours = np.array(times.labels, float), row_colours(selected)
    others: list[Mark] = []
    chosen: list[Mark] = []
    for name, wave in zip(map(str, channels.labels), waves.values, strict=True):
        if name in selected:
            chosen.append(Line(x, wave, colours[name], 1.6, label=name, key=name))
        else:
            others.append(Line(x, wave, "muted", alpha=0.4, key=name))
    across = Axis.around(times.title, x, margin=0)
    return Plot(others + chosen, across, Axis.around("µV", waves.values), title)


def _at_largest_difference(at: AtMoment, waves: Labelled, earliest: float = -np.inf) -> Answer:
    times = np.array(waves.dimensions[2].labels, float)
    size = np.where(times >= earliest, (waves.values[:, -1] ** 2).sum(0), -1)
    largest = float(times[np.argmax(size)])
    text = f"The maps show the largest difference, at {milliseconds(largest)}."
    return replace(at(largest, 0), text=f"{text} No test supports it.")


def butterfly_of_group(group: Group) -> Answer:
    group = _with_outsized(group)
    people = group.arrays["amplitude"]
    waves = with_difference(people.mean(), group.classes.index(group.target))
    numbers = Answer([], [group_table("butterfly", "amplitude", people)], method=AVERAGED)
    caption = group.caption(f"{group.title}. One line for each channel's grand average.")
    at = _butterfly(numbers, waves, group.selected, caption, ", untested")
    return _at_largest_difference(at, waves)


def evoked_of_group(group: Group) -> Answer:
    return _curves(_with_outsized(group), "amplitude", "difference-waves")


def spectra_of_group(group: Group) -> Answer:
    return _curves(group, "power", "spectra-difference")


def _curves(group: Group, column: str, difference_name: str) -> Answer:
    people = group.arrays[column]
    _, channels, classes, along = people.dimensions
    difference = group_difference(group, people)
    name = contrast_name(group.classes, group.classes.index(group.target))
    clusters, averages, differences = group.clusters(difference), [], []
    shown = group.shown_channels(channels)
    for channel in shown:
        own, title = people.at(1, channel), str(channels.labels[channel])
        marks = []
        for number, label in enumerate(classes.labels):
            legend = str(label) if channel == shown[-1] else ""
            marks += curve_marks(own.at(1, number), series_colour(number), legend)
        averages.append(Plot(marks, along.axis(), value_axis(own), title))
        significant = clusters.significant[channel] if clusters else None
        differences.append(
            curves_plot(difference.at(1, channel), f"{title}: {name}", "ink", significant)
        )
    caption, test = group.caption(f"{group.title}.", CURVES), group.on_test(clusters, "Shaded")
    figures = (
        Figure(on_one_scale(averages), group.question, caption=caption),
        Figure(differences, difference_name, caption=f"{CURVES} {test}"),
    )
    tables = (
        group_table(group.question, column, people),
        group_table(difference_name, "difference", difference, clusters),
    )
    return Answer(figures, tables, method=method_of(difference, clusters))


def _with_outsized(group: Group) -> Group:
    sizes = np.nanstd(group.arrays["amplitude"].values, (1, 2, 3))
    outsized = list(compress(group.subjects, sizes > OUTSIZED * np.median(sizes)))
    if not outsized:
        return group
    note = (
        f"The averages of {listed(outsized)} are over {OUTSIZED} times as large as the median "
        "participant's, and can rule the mean. Check the unit, or reject trials with artefacts."
    )
    return replace(group, notes=(note, *group.notes))
