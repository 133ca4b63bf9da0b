"""When, and at which frequency, the classes differ: maps of cross-validated AUCs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eegclass import work
from eegclass.comparison.pipeline import Pipeline, results_of
from eegclass.comparison.results import Design, Result
from eegclass.comparison.rows import Row
from eegclass.errors import InputError
from eegclass.models import fit_logistic
from eegclass.models.classifiers import Cost, Fit
from eegclass.models.single import SingleFeatures
from eegclass.plotting.colours import Scale, row_colour
from eegclass.plotting.marks import Axis, Band, Figure, Line, Mark, Plot, Points
from eegclass.plotting.roc import lone_curve
from eegclass.questions.answer import Answer, Focus
from eegclass.questions.arrays import Dimension, Index, Labelled, cluster_columns, long_table
from eegclass.questions.averaging import timed_to_events
from eegclass.questions.plots import cell_text, chance_line, clusters_caption, image_plot, shading
from eegclass.questions.time_bins import time_bins
from eegclass.settings.catalogue import CONCATENATED
from eegclass.statistics import LEVEL, Folds, fold_auc, pooled_auc, relabel
from eegclass.statistics.clusters import Clusters, find_clusters
from eegclass.statistics.permutations import smallest_p
from eegclass.statistics.roc import Floats
from eegclass.words import p_text, with_minus
from eegclass.work import slices

MAPS = "channel-time", "channel-band", "course", "generalisation"  # pins are saved with these
MOST_VALUES = 1 << 22  # in one step, which bounds the memory and the wait for a cancellation
CONFOUNDED = "Class and time are confounded, so there is no cluster test."
TOO_FEW = f"There is no cluster test: with so few permutations p cannot reach {LEVEL}."

Scorer = Callable[[NDArray[np.bool_]], Floats]  # (sets, trials) → (rows, columns, sets, folds)


def _answers(kind: str, focus: Focus) -> Iterator[Answer]:
    return (_answer(focus, found) for found in auc_map(focus.pipeline, kind, focus.plain.row))


channel_time, channel_band, course, generalisation = (partial(_answers, kind) for kind in MAPS)


def _answer(focus: Focus, found: "AucMap") -> Answer:
    def at(x: float, y: float) -> Answer:
        cell = found.auc.cell_at(x, y)
        result = cell_result(focus.pipeline, found, cell)
        figures = map_figure(found, cell), Figure([lone_curve(result, found.name(cell))], "cell")
        return replace(whole, figures=figures, results=[(result, focus.table.request)])

    def describe(_: str, x: float, y: float) -> str:
        cell = found.auc.cell_at(x, y)
        return cell_text(found.name(cell), found.auc, found.clusters, cell)

    columns = {
        "auc": found.auc.values,
        "sd": found.sd,
        **cluster_columns(found.clusters, found.sd.shape),
    }
    table = long_table(found.stem, found.auc.dimensions, columns)
    whole = Answer(
        [map_figure(found)],
        [table],
        describe=describe,
        at=at,
        arrays={"auc": found.auc},
        row=found.row.name if found.row else "",
        notes=found.notes,
        method=_method(found),
    )
    return whole


def _method(found: "AucMap") -> str:
    row = f'the channels of "{found.row.name}"' if found.row else "each channel"
    if found.kind == "channel-band":
        text = "Logistic regression was cross-validated on each channel's log power in each band."
    else:
        width = 1000 * np.diff(found.auc.dimensions[1].edges)[0]
        bins = f"each time bin of {width:.3g} ms"
        text = f"{found.cleaning} Logistic regression was cross-validated on {row} in {bins}."
    if found.kind == "generalisation":
        text += " The model of each bin was also tested in every other bin."
    if found.clusters:
        text += (
            " Neighbouring cells above the 95th percentile of all maps formed clusters, whose sums "
            f"of AUC − 0.5 were compared with the largest in each of {found.clusters.permutations} "
            "permutations of the labels (Maris and Oostenveld, 2007)."
        )
    return text


@dataclass(frozen=True, eq=False)
class AucMap:
    """Logistic regression in every cell. Columns are times or bands.

    Rows are channels, the one row of a course, or the times of training.
    """

    kind: str  # one of MAPS
    design: Design
    row: Row | None  # whose channels a course or a generalisation combines
    auc: Labelled  # (rows, columns)
    sd: Floats  # over folds
    notes: tuple[str, ...]
    cleaning: str  # for the methods, where it differs from the table's
    clusters: Clusters | None = None  # they come later in the stream

    @property
    def stem(self) -> str:
        """Of its files: the name of the question that it answers."""
        return "time-course" if self.kind == "course" else self.kind

    def name(self, cell: Index) -> str:
        row, column = self.auc.labels_at(cell)
        if self.row and self.kind == "generalisation":
            return f"{self.row.name}, trained {row}, tested {column}"
        return f"{row}, {column}"


class _Part(NamedTuple):
    """Folds that share their cleaning."""

    values: NDArray[np.float32]  # (channels, trials, columns)
    folds: Folds


def auc_map(pipeline: Pipeline, kind: str, row: Row | None = None) -> Iterator[AucMap]:
    """The map, and then the map with its clusters or with the reason that it has none.

    A course and a generalisation combine the channels of `row`: by default the table's first.
    """
    row = None if kind.startswith("channel") else row or next(r for r in pipeline.rows if r.plain)
    key = "map", pipeline.key, pipeline.settings.C, kind, row
    found = pipeline.cache.get(key, lambda: _observed(pipeline, kind, row))
    yield found
    if (count := pipeline.settings.shuffles) and not pipeline.design.folds.confounded:
        yield pipeline.cache.get((*key, count), lambda: _tested(pipeline, found))


def _observed(pipeline: Pipeline, kind: str, row: Row | None) -> AucMap:
    design = pipeline.design
    parts, aucs, by_fold = _parts(pipeline, kind, row, design.folds), [], []
    for each in zip(*(_rows_of_scores(pipeline, kind, row, part) for part in parts), strict=True):
        scores = np.concatenate(each, -1)
        aucs.append(pooled_auc(scores, design.targets, design.folds).mean(1))
        by_fold.append(fold_auc(scores, design.targets, design.folds).mean(1))
    notes: tuple[str, ...] = ()
    cleaning = ""
    if kind == "channel-band":
        columns = Dimension.of_features(pipeline.features(fold=0).recipe, "spectrum", "band")
    else:
        _, columns, notes, cleaning = time_bins(pipeline, row.combiner if row else CONCATENATED)
    if kind == "generalisation":
        rows = replace(columns, name="trained", title="Trained at (s)")
        columns = replace(columns, name="tested", title="Tested at (s)")
    elif row:
        rows = Dimension("channels", (row.name,))
    else:
        rows = Dimension.of_channels(design.trials.channels, "channels")
    sd = np.std(by_fold, -1, ddof=min(1, len(design.folds) - 1))
    auc = Labelled(np.array(aucs), (rows, columns), "AUC", chance=0.5)
    return AucMap(kind, design, row, auc, sd, notes, cleaning)


def _parts(pipeline: Pipeline, kind: str, row: Row | None, folds: Folds) -> list[_Part]:
    names = pipeline.design.trials.names

    def values(fold: int) -> NDArray[np.float32]:
        if kind == "channel-band":
            return pipeline.features(fold=fold).select("spectrum")
        found = time_bins(pipeline, row.combiner if row else CONCATENATED, fold).values
        return found[[names.index(name) for name in row.channels]] if row else found

    if pipeline.design.cleans_each_fold:
        return [_Part(values(fold), folds.only([fold])) for fold in range(len(folds))]
    return [_Part(values(0), folds)]


def _rows_of_scores(
    pipeline: Pipeline, kind: str, row: Row | None, part: _Part
) -> Iterator[Floats]:
    """For each row of the map, its held-out scores (columns, targets, entries)."""
    if not row:
        for channel in part.values:
            yield held_out_scores(pipeline, channel.T[..., None], channel.T[..., None], part.folds)
        return
    inputs = np.ascontiguousarray(part.values.T)  # (times, trials, channels)
    for trained in inputs[:, None] if kind == "generalisation" else [inputs]:
        yield held_out_scores(pipeline, trained, inputs, part.folds)


def held_out_scores(pipeline: Pipeline, trained: NDArray, tested: NDArray, folds: Folds) -> Floats:
    """Models of `trained` (models or 1, trials, features) score `tested`: (…, targets, entries)."""
    weights, intercept = _fitted(pipeline, trained, pipeline.design.targets, folds)
    return np.concatenate(
        [
            weights[:, :, fold] @ tested[:, test].swapaxes(1, 2) + intercept[:, :, fold, None]
            for fold, test in enumerate(folds.test)
        ],
        -1,
    )


def _fitted(
    pipeline: Pipeline, inputs: NDArray, targets: NDArray, folds: Folds
) -> tuple[Floats, Floats]:
    fit = fit_logistic(inputs, targets, folds.train, pipeline.settings.penalty, weights=True)
    assert fit.weights is not None and fit.intercept is not None
    return fit.weights, fit.intercept


def relabellings(pipeline: Pipeline, cells: int) -> NDArray[np.integer] | None:
    """The true labels and then permuted ones, (sets, trials), for a cluster test of so many cells.

    None if they are too few for p to reach the level.
    """
    label, folds = pipeline.design.trials.label, pipeline.design.folds.first_repeat
    others = relabel(label, folds, pipeline.settings.shuffles, pipeline.settings.seed)
    if max(smallest_p(label, folds), 1 / (1 + len(others))) > LEVEL:
        return None
    work.require_memory(12.0 * (1 + len(others)) * cells, "The permutations", "Ask for fewer.")
    return np.vstack([label, others])


def _tested(pipeline: Pipeline, found: AucMap) -> AucMap:
    """Clusters are of the mean AUC over folds, which single features give without any fitting."""
    trials, folds = found.design.trials, found.design.folds.first_repeat
    aucs = found.auc.values
    if (labels := relabellings(pipeline, aucs.size)) is None:
        return replace(found, notes=(*found.notes, TOO_FEW))
    score = _scorer(pipeline, found.kind, found.row, folds)
    size = len(folds) * (aucs.shape[1] * len(trials) if found.row else aucs.size)
    if found.kind == "generalisation":
        size = max(size, aucs.size * int(folds.test.sum(1).max()) * 4)
    parts = slices(len(labels), MOST_VALUES / (size * len(found.design.targets)))
    maps = np.empty((len(labels), *aucs.shape), np.float32)
    scored = work.spread(lambda part: score(labels[part]).mean(-1), parts)
    for part, own in zip(parts, scored, strict=True):
        work.progress("Testing clusters", part.stop / len(labels))
        maps[part] = np.moveaxis(own, -1, 0)
    if found.kind == "generalisation":
        # A model of noise may point at a later wave by luck, so both times must decode themselves.
        own = np.diagonal(maps, axis1=1, axis2=2)
        maps = np.minimum(maps, np.minimum(own[:, :, None], own[:, None, :]))
    neighbours = found.auc.dimensions[0].neighbours
    return replace(found, clusters=find_clusters(maps[0], maps[1:], neighbours))


def _scorer(
    pipeline: Pipeline, kind: str, row: Row | None, folds: Folds
) -> Callable[[NDArray], Floats]:
    """From labels (relabellings, trials) to AUCs (rows, columns, relabellings, folds)."""
    scorers = [
        _combined(pipeline, part, kind == "generalisation") if row else _each_alone(part)
        for part in _parts(pipeline, kind, row, folds)
    ]

    def score(labels: NDArray) -> Floats:
        targets = pipeline.design.targets_of(labels)
        aucs = np.concatenate([each(targets.reshape(-1, labels.shape[1])) for each in scorers], -1)
        return aucs.reshape(*aucs.shape[:2], *targets.shape[:2], -1).mean(3)

    return score


def _each_alone(part: _Part) -> Scorer:
    channels, trials, columns = part.values.shape
    features = SingleFeatures(part.values.swapaxes(1, 2).reshape(-1, trials), part.folds)
    return lambda targets: features.auc(targets).reshape(channels, columns, len(targets), -1)


def _combined(pipeline: Pipeline, part: _Part, across: bool) -> Scorer:
    """A model of all channels at each time, tested at that time or `across` all times."""
    inputs, folds = np.ascontiguousarray(part.values.T), part.folds  # (times, trials, channels)
    alone = [folds.only([fold]) for fold in range(len(folds))]

    def score(targets: NDArray[np.bool_]) -> Floats:
        weights = _fitted(pipeline, inputs, targets, folds)[0].astype(np.float32)
        aucs = np.empty((len(inputs) if across else 1, len(inputs), len(targets), len(folds)))
        for fold, test in enumerate(folds.test):
            work.checkpoint()
            slopes = weights[:, None, :, fold] if across else weights[None, :, :, fold]
            scores = slopes @ inputs[:, test].swapaxes(1, 2)  # an intercept changes no rank
            aucs[..., fold] = fold_auc(scores, targets, alone[fold])[..., 0]
        return aucs

    return score


def cell_result(pipeline: Pipeline, found: AucMap, cell: Index) -> Result:
    """A cell's cross-validated model. Its row is named for the cell, its features for the map."""
    (row, column), name = cell, found.name(cell)
    trained = [row] if found.kind == "generalisation" else [column]
    scores = []
    for values, folds in _parts(pipeline, found.kind, found.row, found.design.folds):
        inputs = (values if found.row else values[[row]]).T
        scores.append(held_out_scores(pipeline, inputs[trained], inputs[[column]], folds))
    own = found.row or Row(name, (found.design.trials.names[row],))
    fit = Fit(np.concatenate(scores, -1), Cost(0))
    return results_of(fit, [replace(own, name=name)], found.kind, "logistic", found.design)[0]


def pinned_cell(pipeline: Pipeline, row: Row, kind: str) -> Result:
    """A cell's result again, from its `row` and its `features`."""
    name = row.name.rpartition(", trained " if kind == "generalisation" else ", ")[0]
    found = next(auc_map(pipeline, kind, replace(row, name=name)))
    for cell in product(*map(range, found.sd.shape)):
        if found.name(cell) == row.name:
            return cell_result(pipeline, found, cell)
    raise InputError(f'The map no longer has the cell "{row.name}".')


def map_figure(found: AucMap, marked: Index | None = None) -> Figure:
    contrast = " vs ".join(found.design.trials.classes)
    title = f"{found.row.name}: {contrast}" if found.row else contrast
    caption = list(found.notes)
    if found.kind == "course":
        plot, shown_as = _course(found, title, marked), "Shaded"
        caption.append("The band about the line is ± 1 SD over folds.")
    else:
        scale = Scale.of_auc(found.auc.values)
        plot, shown_as = image_plot(found.auc, scale, title, found.clusters, marked), "Outlined"
    if found.design.folds.confounded:
        caption.append(CONFOUNDED)
    elif found.clusters:
        caption.append(clusters_caption(found.clusters, shown_as))
    return Figure([plot], found.stem, caption=" ".join(caption))


def _course(found: AucMap, title: str, marked: Index | None) -> Plot:
    (row, times), auc, sd = found.auc.dimensions, found.auc.values[0], found.sd[0]
    at, colour = times.centres, row_colour(str(row.labels[0]))
    x, y = times.axis(), Axis("AUC", (max(0, min(0.3, float((auc - sd).min()))), 1.01))
    marks: list[Mark] = [shading(found.clusters.significant[0], times, y)] if found.clusters else []
    marks += [chance_line(x), Band.about(at, auc, sd, colour), Line(at, auc, colour, 2)]
    if marked:
        marks.append(Points([at[marked[1]]], [auc[marked[1]]], "paper", colour, 8, 2))
    return Plot(marks, x, y, title)


class Moment(NamedTuple):
    seconds: float
    sentence: str
    method: str


def best_moment(pipeline: Pipeline) -> Moment | None:
    """When the classes differ most in the map of channel × time, if its test says that they do."""
    if not timed_to_events(pipeline) or pipeline.design.folds.confounded:
        return None
    found = work.last(auc_map(pipeline, "channel-time"))
    if not (peak := significant_peak(found.auc, found.clusters)):
        return None
    (row, column), numbers = peak
    channels, times = found.auc.dimensions
    seconds = float(times.centres[column])
    where = f"at about {milliseconds(round(seconds, 2))}, at {channels.labels[row]}"
    return Moment(seconds, f"The classes differ most {where} ({numbers}).", _method(found))


def when_sentence(pipeline: Pipeline) -> str:
    """For the verdict. It is empty unless a cluster test supports a moment."""
    moment = best_moment(pipeline)
    return moment.sentence if moment else ""


def significant_peak(auc: Labelled, clusters: Clusters | None) -> tuple[Index, str] | None:
    """The highest cell among those of significant clusters, and its numbers in words."""
    if not clusters or not clusters.significant.any():
        return None
    aucs = np.where(clusters.significant, auc.values, -np.inf)
    cell = tuple(map(int, np.unravel_index(np.argmax(aucs), aucs.shape)))
    return cell, f"AUC {aucs[cell]:.2f}, cluster {p_text(clusters.p[clusters.member[cell]])}"


def milliseconds(seconds: float) -> str:
    return with_minus(f"{round(1000 * seconds):,} ms")
