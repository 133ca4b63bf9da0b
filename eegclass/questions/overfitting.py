"""How much of a model's fit is noise: its AUC on the training trials beside the held-out one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil, floor, isclose, log10

import numpy as np
from numpy.typing import NDArray

from eegclass import work
from eegclass.comparison.pipeline import Pipeline
from eegclass.comparison.results import Cell
from eegclass.comparison.rows import Row
from eegclass.models.classifiers import penalty_for
from eegclass.plotting.colours import row_colour, row_colours
from eegclass.plotting.marks import Axis, Band, Figure, Line, Mark, Plot, Points
from eegclass.plotting.roc import MOST_BANDS, MOST_LABELS
from eegclass.questions.answer import Answer, Focus
from eegclass.questions.arrays import Dimension, Labelled
from eegclass.questions.group import Group
from eegclass.questions.plots import CURVES, POINTS, chance_line, curves_plot, points_plot, spelled
from eegclass.settings import Settings
from eegclass.statistics import Folds, estimate, fold_auc
from eegclass.statistics.dealing import class_counts
from eegclass.statistics.roc import Floats
from eegclass.table import Table

SHARES = 0.15, 0.3, 0.45, 0.6, 0.8, 1.0  # of each class's training blocks
ALL_TRIALS = (1.0,)  # as the table's models have: a curve of one step
PENALTIES = tuple(10.0**power for power in np.arange(-1, 5.5, 0.5).tolist())
FEWEST_BLOCKS = 2
TRAINING_DASH = 2
RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
MOST_ROWS = 8  # more curves could not be told apart
METHODS = {
    "training": "To gauge overfitting, each fold's model also scored its own training trials.",
    "learning-curve": "For learning curves, models were trained on growing parts of each fold.",
    "penalty": "The penalty was also varied, without choosing one by its held-out AUC.",
}


@dataclass(frozen=True, eq=False)
class Overfit:
    """One row's AUCs at each step of a curve."""

    cell: Cell
    steps: Floats  # (steps,): training trials, or the penalty λ = 1 / C
    training: Floats  # (steps,): the mean over folds
    held_out: Floats  # (steps,): as in the table
    error: Floats  # (steps,): the standard error of the held-out AUC
    used: float | None = None  # the step at which the table's model stands, if it has one

    @property
    def name(self) -> str:
        return self.cell.channels


def training(focus: Focus) -> Iterator[Answer]:
    rows = focus.plain.rows[-MOST_ROWS:]
    gaps = learning_curve(focus.pipeline, rows, focus.features, focus.classifier, ALL_TRIALS)
    yield _answer(training_gap_figure(gaps), gaps, "training_trials", ALL_TRIALS)


def learning(focus: Focus) -> Iterator[Answer]:
    rows = focus.plain.rows[-MOST_ROWS:]
    curves = learning_curve(focus.pipeline, rows, focus.features, focus.classifier)
    yield _answer(learning_figure(curves), curves, "training_trials", SHARES)


def penalty(focus: Focus) -> Iterator[Answer]:
    curves = penalty_curve(focus.pipeline, focus.plain.rows[-MOST_ROWS:], focus.features)
    yield _answer(penalty_figure(curves), curves, "penalty", PENALTIES)


def _answer(figure: Figure, curves: Sequence[Overfit], step: str, grid: Sequence[float]) -> Answer:
    """Participants differ in their steps, so the arrays hold the curves on a `grid`."""
    columns = *Cell._fields, step, "training_auc", "held_out_auc"
    rows = [
        (*curve.cell, *map(float, point))
        for curve in curves
        for point in zip(curve.steps, curve.training, curve.held_out, strict=True)
    ]
    values = np.array([_on_grid(curve, step, grid) for curve in curves]).swapaxes(0, 1)
    dimensions = (
        Dimension("channels", tuple(c.name for c in curves)),
        Dimension("step", tuple(grid)),
    )
    arrays = {
        name: Labelled(own, dimensions, "AUC", 0.5)
        for name, own in zip(columns[-3:], values, strict=True)
    }
    return Answer(
        [figure], [Table(figure.name, columns, rows)], arrays=arrays, method=METHODS[figure.name]
    )


def _on_grid(curve: Overfit, step: str, grid: Sequence[float]) -> list[Floats]:
    """The grid holds penalties, or shares of the training trials."""
    at = np.multiply(grid, 1 if step == "penalty" else curve.steps[-1])
    return [
        np.interp(at, curve.steps, own) for own in (curve.steps, curve.training, curve.held_out)
    ]


def penalty_curve(pipeline: Pipeline, rows: Sequence[Row], features: str) -> list[Overfit]:
    """The logistic model under each penalty. Reading off the best would flatter it: see `tune`."""
    train, settings = pipeline.design.folds.train, pipeline.settings

    def curve(row: Row) -> Overfit:
        used = penalty_for(pipeline.inputs([row], features, 0), settings)
        penalties = np.union1d(PENALTIES, [used])
        steps = [(train, settings.but(C=1 / each, tune=False)) for each in penalties.tolist()]
        aucs = _aucs(pipeline, row, features, "logistic", steps)
        return Overfit(Cell(row.name, features), penalties, *aucs, None if settings.tune else used)

    return _each(pipeline, rows, ("penalty", features), curve)


def learning_curve(
    pipeline: Pipeline,
    rows: Sequence[Row],
    features: str,
    classifier: str,
    shares: tuple[float, ...] = SHARES,
) -> list[Overfit]:
    """The same test trials, with models trained on ever more whole blocks of each class."""
    design = pipeline.design
    masks = _growing(design.folds, design.trials.label, shares, pipeline.settings.seed)
    sizes = np.array([mask.sum(1).mean() for mask in masks])
    steps = [(mask, pipeline.settings) for mask in masks]

    def curve(row: Row) -> Overfit:
        aucs = _aucs(pipeline, row, features, classifier, steps)
        return Overfit(Cell(row.name, features, classifier), sizes, *aucs, float(sizes[-1]))

    return _each(pipeline, rows, ("sizes", shares, features, classifier), curve)


def _each(
    pipeline: Pipeline, rows: Sequence[Row], what: tuple, curve: Callable[[Row], Overfit]
) -> list[Overfit]:
    key, curves = ("overfit", pipeline.key, pipeline.settings.model_key(), what), []
    for each in work.spread(lambda row: pipeline.cache.get((key, row), lambda: curve(row)), rows):
        curves.append(each)
        work.progress("Measuring overfitting", len(curves) / len(rows))
    return curves


def _growing(
    folds: Folds, label: NDArray[np.intp], shares: Sequence[float], seed: int
) -> list[NDArray[np.bool_]]:
    """Different training masks (folds, trials), each holding the one before."""
    random = np.random.default_rng(seed)
    joins = np.full(folds.train.shape, np.inf)  # a trial trains at any share above this
    for fold, train in enumerate(folds.train):
        for each in np.unique(label):
            members = train & (label == each)
            blocks, block = np.unique(folds.block[members], return_inverse=True)
            turn = random.permutation(len(blocks))[block]
            joins[fold, members] = np.where(turn < FEWEST_BLOCKS, 0, turn / len(blocks))
    return list({int((joins < share).sum()): joins < share for share in shares}.values())


def _aucs(
    pipeline: Pipeline,
    row: Row,
    features: str,
    classifier: str,
    steps: Sequence[tuple[NDArray[np.bool_], Settings]],
) -> tuple[Floats, Floats, Floats]:
    """The `training`, `held_out` and `error` of an `Overfit`."""
    design = pipeline.design
    training = np.empty(len(steps))
    scores = np.empty((len(steps), len(design.targets), len(design.folds.trial)))
    for step, (train, settings) in enumerate(steps):
        both = replace(design.folds, train=train, test=train | design.folds.test)
        fit = pipeline.fit([row], features, classifier, design.targets, both, settings=settings)
        trained = train[both.fold, both.trial]
        seen = _rankable(replace(both, test=train), design.trials.label)
        training[step] = fold_auc(fit.scores[0][:, trained], design.targets, seen).mean()
        scores[step] = fit.scores[0][:, ~trained]
    held_out = estimate(scores, design.targets, design.folds)
    return training, held_out.auc, np.sqrt(held_out.variance)


def _rankable(folds: Folds, label: NDArray[np.intp]) -> Folds:
    """Trials are ranked within their files, unless no file of a fold holds every class."""
    counts = (class_counts(label[t], folds.stratum[t], label.max() + 1) for t in folds.test)
    if all(each.all(1).any() for each in counts):
        return folds
    return replace(folds, stratum=np.zeros_like(label))


def training_gap_figure(gaps: Sequence[Overfit]) -> Figure:
    """A line for each row, from its held-out AUC to its AUC on the training trials."""
    down = Axis.named("", [gap.name for gap in gaps], downwards=True)
    marks: list[Mark] = [Line((0.5, 0.5), down.limits, "faint", dash=1)]
    colours = row_colours(gap.name for gap in gaps)
    for y, gap in enumerate(gaps):
        colour, name = colours[gap.name], gap.name
        held_out, training = gap.held_out[0], gap.training[0]
        marks += [
            Line((held_out, training), (y, y), colour, 2, alpha=0.5, key=name),
            Points([training], [y], "paper", colour, 10, 1.5, [name]),
            Points([held_out], [y], colour, size=9, keys=[name]),
        ]
    plot = Plot(marks, _auc_axis(gaps), down, "Held out (filled) and on the training trials (open)")
    return Figure([plot], "training")


def learning_figure(curves: Sequence[Overfit]) -> Figure:
    across = Axis("Training trials", (0, 1.04 * max(curve.steps[-1] for curve in curves)))
    marks = _curves(curves, [curve.steps for curve in curves], across)
    return Figure([Plot(marks, across, _auc_axis(curves), "Learning curve")], "learning-curve")


def penalty_figure(curves: Sequence[Overfit]) -> Figure:
    powers = np.log10(np.concatenate([PENALTIES, *(curve.steps for curve in curves)]))
    low, high = powers.min(), powers.max()
    whole = range(ceil(low), floor(high) + 1)
    ticks = tuple((power, _power_of_ten(power)) for power in whole)
    across = Axis("Penalty λ = 1 / C", (low - 0.2, high + 0.2), ticks)
    marks = _curves(curves, [np.log10(curve.steps) for curve in curves], across)
    fixed = [(curve, log10(curve.used)) for curve in curves if curve.used]
    colours = row_colours(curve.name for curve in curves)
    for curve, x in fixed:
        y = np.interp(x, np.log10(curve.steps), curve.held_out)
        marks.append(Points([x], [y], colours[curve.name], "paper", 9))
    plot = Plot(marks, across, _auc_axis(curves), "AUC against the penalty")
    return Figure([plot], "penalty", caption="A dot marks the table's penalty." if fixed else "")


def _power_of_ten(power: float) -> str:
    """Such as "10⁻¹". A half power gets no tick."""
    return "10" + str(round(power)).translate(RAISED) if isclose(power, round(power)) else ""


def _auc_axis(curves: Sequence[Overfit]) -> Axis:
    lowest = min([0.4, *(curve.held_out.min() - 0.05 for curve in curves)])
    return Axis("AUC", (lowest, 1.03))


def _curves(curves: Sequence[Overfit], places: Sequence[np.ndarray], across: Axis) -> list[Mark]:
    """Held out in full lines with ± 1 standard error, and training in dotted ones."""
    marks: list[Mark] = [chance_line(across)]
    colours = row_colours(curve.name for curve in curves)
    for number, (curve, x) in enumerate(zip(curves, places, strict=True)):
        name, colour, mean = curve.name, colours[curve.name], curve.held_out
        if len(curves) <= MOST_BANDS:
            marks.append(Band.about(x, mean, curve.error, colour))
        label = name if number < MOST_LABELS else ""
        marks += [
            Line(x, curve.training, colour, 1.5, TRAINING_DASH, key=name),
            Line(x, mean, colour, 2, label=label, key=name),
        ]
        if len(x) == 1:
            marks.append(Points(x, mean, colour))
    return [*marks, Line([np.nan], [np.nan], "muted", 1.5, TRAINING_DASH, label="training trials")]


def of_group(group: Group) -> Answer:
    means = {name: people.mean().values for name, people in group.arrays.items()}
    held_out, training = group.arrays["held_out_auc"], means["training_auc"]
    _, names, steps = held_out.dimensions
    if len(steps) == 1:
        plot = points_plot(held_out.at(2, 0), group.title)
        rings = Points(training[:, 0], names.centres, "paper", "ink", 10, 1.5)
        plots = [
            replace(plot, marks=[*plot.marks, rings], x=Axis.around("AUC", plot.x.limits, training))
        ]
        caption = group.caption(f"Held out. {POINTS} A ring is the mean on the training trials.")
    else:
        plots = [
            _group_curve(held_out, training, row, "penalty" in means) for row in range(len(names))
        ]
        caption = group.caption(f"{group.title}. Held out. {CURVES} Dotted: the training trials.")
    columns = {name: values.tolist() for name, values in means.items()}
    rows = [
        (name, group.features, "logistic" if "penalty" in means else group.classifier, *point)
        for row, name in enumerate(names.labels)
        for point in zip(*(column[row] for column in columns.values()), strict=True)
    ]
    tables = Table(group.question, (*Cell._fields, *means), rows), group.each_table(*means)
    return Answer([Figure(plots, group.question, caption=caption)], tables)


def _group_curve(held_out: Labelled, training: Floats, row: int, of_penalty: bool) -> Plot:
    name, steps = str(held_out.dimensions[1].labels[row]), held_out.dimensions[2]
    ticks = [
        _power_of_ten(log10(float(step))) if of_penalty else f"{step:.0%}" for step in steps.labels
    ]
    plot = curves_plot(spelled(held_out.at(1, row), ticks), name, row_colour(name))
    x = replace(plot.x, label="Penalty λ = 1 / C" if of_penalty else "Share of the training trials")
    dotted = Line(steps.centres, training[row], row_colour(name), 1.5, TRAINING_DASH)
    return replace(
        plot, marks=[*plot.marks, dotted], x=x, y=Axis.around("AUC", held_out.values, training)
    )
