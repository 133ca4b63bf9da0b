"""Maps of time × frequency: the power of each class, and how well power tells them apart."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from eegclass import work
from eegclass.comparison.pipeline import Pipeline
from eegclass.models.single import SingleFeatures
from eegclass.plotting.colours import Scale
from eegclass.plotting.marks import Figure
from eegclass.questions.answer import Answer, Focus
from eegclass.questions.arrays import Dimension, Labelled, cluster_columns, long_table
from eegclass.questions.averaging import (
    cut_again,
    group_difference,
    group_table,
    timed_to_events,
    with_difference,
)
from eegclass.questions.group import Group, method_of
from eegclass.questions.plots import channel_image, clusters_caption
from eegclass.questions.time_maps import (
    CONFOUNDED,
    TOO_FEW,
    held_out_scores,
    milliseconds,
    relabellings,
    significant_peak,
)
from eegclass.questions.wavelets import METHOD, NOTE, Wavelets, frequencies_for, half_length
from eegclass.statistics import pooled_auc
from eegclass.statistics.clusters import Clusters, find_clusters, in_sequence
from eegclass.statistics.roc import Floats
from eegclass.trials import Trials

BASELINE = 0.25  # seconds over which the longest wavelet slides before the event
POWER_GRID = 40, 100  # the most frequencies and times
AUC_GRID = 20, 40  # coarser, since the test covers every channel
MOST_ROWS = 2  # of maps of power, one for each channel
LEAST_REACH = 3.0  # dB: on a narrower scale, noise would look strong
MOST_VALUES = 1 << 22  # of relabellings × trials in one step


def power(focus: Focus) -> Iterator[Answer]:
    """Both classes lose the same baseline, so it cannot make or hide a difference."""
    pipeline, names = focus.pipeline, focus.shown_channels[:MOST_ROWS]
    frequencies = frequencies_for(pipeline.design.trials, POWER_GRID[0])
    trials, has_baseline = _unfiltered(pipeline, 2 * half_length(frequencies[0]) + BASELINE)
    wavelets = Wavelets.over(trials, frequencies, POWER_GRID[1])
    baseline = wavelets.inside
    if has_baseline:
        baseline = baseline & (wavelets.times + np.c_[[half_length(f) for f in frequencies]] <= 0)
    labels, rows = range(len(trials.classes)), [trials.names.index(name) for name in names]
    means = np.empty((len(rows), len(labels), *baseline.shape))
    for own, row in zip(means, rows, strict=True):
        work.checkpoint()
        decibels = wavelets.decibels(trials.data[row])
        level = np.mean(decibels.mean(0), 1, where=baseline, keepdims=True)
        own[:] = [decibels[trials.label == label].mean(0) - level for label in labels]

    span = "before the event" if has_baseline else "over the trial"
    notes = [f"0 dB is the mean of all classes {span}.", NOTE]
    channels = Dimension.of_channels([trials.channels[row] for row in rows])
    dimensions = channels, Dimension("class", trials.classes), *wavelets.dimensions
    found = Labelled(means, dimensions, "dB")
    maps = with_difference(found, focus.target)
    reach = max(LEAST_REACH, float(np.nanpercentile(abs(maps.values), 99.5)))
    yield Answer(
        [_power_figure(maps, range(len(rows)), reach, " ".join(notes))],
        [long_table("time-frequency", dimensions, {"power": means})],
        arrays={"power": found},
        notes=notes,
        method=f"{METHOD} Unfiltered trials were averaged in decibels, less the mean of all "
        f"classes {span}.",
    )


def power_of_group(group: Group) -> Answer:
    """The difference between the classes gets one cluster test over all channels of the array."""
    people = group.arrays["power"]
    difference = group_difference(group, people)
    clusters = group.clusters(difference)
    maps = with_difference(people.mean(), group.classes.index(group.target))
    shown, reach = group.shown_channels(maps.dimensions[0]), float(np.nanmax(abs(maps.values)))
    caption = group.caption(f"The mean of {group.title}.", group.on_test(clusters, "Outlined"))
    tables = (
        group_table("time-frequency", "power", people),
        group_table("time-frequency-difference", "difference", difference, clusters),
    )
    figure = _power_figure(maps, shown, reach, caption, clusters)
    return Answer([figure], tables, method=method_of(difference, clusters))


def _power_figure(
    maps: Labelled,
    shown: Iterable[int],
    reach: float,
    caption: str,
    clusters: Clusters | None = None,
) -> Figure:
    """A row for each channel that is `shown`. The `clusters` are those of the difference."""
    scale, titles, plots = Scale.about_zero("dB", reach), maps.dimensions[1].labels, []
    for channel in shown:
        for number, title in enumerate(titles):
            tested = clusters if title == titles[-1] else None
            plot = channel_image(maps.at(1, number), channel, scale, tested)
            plots.append(replace(plot, title=f"{plot.title}: {title}", scale=None))
    return Figure(plots, "time-frequency", len(titles), caption, scale)


def _unfiltered(pipeline: Pipeline, lead: float) -> tuple[Trials, bool]:
    """The trials, and whether they could be started `lead` seconds before their event."""
    own = pipeline.design.trials
    if timed_to_events(pipeline) and own.tmax > 0:
        tmin = min(own.tmin, -lead)
        if longer := cut_again(pipeline, filter=False, tmin=tmin, tmax=own.tmax):
            return longer, True
    return cut_again(pipeline, filter=False) or pipeline.trials, False


def auc(focus: Focus) -> Iterator[Answer]:
    """The maps of the shown channels, and then the same with their clusters."""
    pipeline, design = focus.pipeline, focus.table.design
    trials = pipeline.trials
    wavelets = Wavelets.over(trials, frequencies_for(trials, AUC_GRID[0]), AUC_GRID[1])
    rows = [trials.names.index(name) for name in focus.shown_channels]
    aucs = np.full((len(rows), *wavelets.inside.shape), np.nan)
    for own, row in zip(aucs, rows, strict=True):
        inputs = wavelets.decibels(trials.data[row])[:, wavelets.inside].T[..., None]
        scores = held_out_scores(pipeline, inputs, inputs, design.folds)
        own[wavelets.inside] = pooled_auc(scores, design.targets, design.folds).mean(1)
    channels = Dimension.of_channels([trials.channels[row] for row in rows])
    found = Labelled(aucs, (channels, *wavelets.dimensions), "AUC", chance=0.5)
    if design.folds.confounded:
        yield _auc_answer(found, None, CONFOUNDED)
        return
    yield _auc_answer(found, None, "")
    if count := pipeline.settings.shuffles:
        key = "time-frequency clusters", pipeline.key, count
        if clusters := pipeline.cache.get(key, lambda: _tested(pipeline, wavelets)):
            caption = f"{clusters_caption(clusters, 'Outlined')} It covers every channel."
            member = clusters.member.reshape(-1, *wavelets.inside.shape)
            answer = _auc_answer(found, replace(clusters, member=member[rows]), caption)
            yield replace(answer, text=answer.text or _elsewhere(clusters, member, trials))
        else:
            yield _auc_answer(found, None, TOO_FEW)


def _tested(pipeline: Pipeline, wavelets: Wavelets) -> Clusters | None:
    """Over all channels: those that are shown were picked for their AUCs, which flatters them."""
    trials, design = pipeline.trials, pipeline.design
    folds = design.folds.first_repeat
    if (labels := relabellings(pipeline, len(trials.channels) * wavelets.inside.size)) is None:
        return None
    shape = len(labels), len(trials.channels), *wavelets.inside.shape
    maps = np.full(shape, 0.5, np.float32)
    parts = work.slices(
        len(labels), MOST_VALUES / max(len(trials), len(folds) * wavelets.inside.size)
    )

    def score(signal: NDArray[np.float32]) -> Floats:
        """(relabellings, cells): the mean AUC over folds and classes."""
        features = SingleFeatures(wavelets.decibels(signal)[:, wavelets.inside].T, folds)
        aucs = []
        for part in parts:
            targets = design.targets_of(labels[part])
            by_set = features.auc(targets.reshape(-1, len(trials))).mean(2)
            aucs.append(by_set.reshape(-1, *targets.shape[:2]).mean(2).T)
        return np.concatenate(aucs)

    for row, aucs in enumerate(work.spread(score, list(trials.data))):
        work.progress("Testing clusters", (row + 1) / len(trials.channels))
        maps[:, row, wavelets.inside] = aucs
    # A row of the flattened map is one frequency of one channel.
    place = np.arange(shape[1] * shape[2]).reshape(shape[1:3])
    in_channel = place[:, in_sequence(shape[2])].reshape(-1, 2)
    on_scalp = (
        place[Dimension.of_channels(trials.channels).neighbours].swapaxes(1, 2).reshape(-1, 2)
    )
    flat = maps.reshape(len(labels), place.size, -1)
    return find_clusters(flat[0], flat[1:], np.r_[in_channel, on_scalp])


def _auc_answer(found: Labelled, clusters: Clusters | None, on_test: str) -> Answer:
    """`clusters` has the shape of the values: (channels, frequencies, times)."""
    scale, text = Scale.of_auc(found.values), ""
    plots = [
        replace(channel_image(found, row, scale, clusters), scale=None)
        for row in range(len(found.values))
    ]
    if peak := significant_peak(found, clusters):
        channel, frequency, time = found.labels_at(peak[0])
        text = (
            f"Of the channels shown, power differs most at {channel}, near {frequency:g} Hz and "
            f"{milliseconds(round(float(time), 2))} ({peak[1]})."
        )
    columns = {"auc": found.values, **cluster_columns(clusters, found.values.shape)}
    return Answer(
        [Figure(plots, "time-frequency-auc", None, f"{NOTE} {on_test}".strip(), scale)],
        [long_table("time-frequency-auc", found.dimensions, columns)],
        text,
        arrays={"auc": found},
        notes=[NOTE],
        method=f"{METHOD} Each value was cross-validated as the one feature of a logistic "
        "regression.",
    )


def _elsewhere(clusters: Clusters, member: NDArray[np.intp], trials: Trials) -> str:
    cells = replace(clusters, member=member).significant.sum((1, 2))
    if not cells.any():
        return ""
    widest = trials.names[cells.argmax()]
    return f"Power differs at channels that are not shown, most widely at {widest}."
