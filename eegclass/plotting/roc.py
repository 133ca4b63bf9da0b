"""ROC plots."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eegclass.comparison import Design, Result, ResultTable, Scored
from eegclass.errors import one_of
from eegclass.plotting.colours import dashes, row_colours
from eegclass.plotting.marks import DASHES, Axis, Band, Figure, Line, Mark, Plot, Texts
from eegclass.settings.catalogue import USUAL_CLASSIFIER, column_words
from eegclass.statistics import staircase
from eegclass.statistics.roc import centred, pooled_labels

MODES = {
    "pooled": "All trials",
    "average": "Fold average",
    "folds": "Each fold",
    "staircase": "Counts of trials",
}
USUAL_MODE = "pooled"
OF_FOLDS = "average", "folds"
MOST_BANDS = 2  # more would hide each other, so then only the first curve has one
MOST_LABELS = 10


@dataclass(frozen=True)
class Shown:
    """A result that stands out, with its name in the legend."""

    result: Any  # a `Scored`; the modes other than the usual one need a recording's `Result`
    name: str
    colour: str
    key: str


def roc_figure(
    table: ResultTable,
    features: str | None = None,
    shown: Sequence[Scored] | None = None,
    mode: str = USUAL_MODE,
) -> Figure:
    """One column: the shown results in colour over all the others. A group has only one mode."""
    features = features or table.main_features
    column = table.column(features)
    if shown is None:
        shown = [column[name] for name in table.leading(features) if name in column]
    behind = [result for result in column.values() if result not in shown]
    if not all(isinstance(result, Result) for result in column.values()):
        mode = USUAL_MODE
    colours = row_colours(result.row.name for result in shown)
    named = [Shown(r, r.row.name, colours[r.row.name], r.row.name) for r in shown]
    plot = roc_plot(named, behind, mode)
    return Figure([replace(plot, title=column_title(table, features))], "roc")


def column_title(table: ResultTable, features: str) -> str:
    return _title(table.classes, column_words(features, table.classifiers[0]), table.simulated)


def title_of(design: Design, features: str, classifier: str = USUAL_CLASSIFIER) -> str:
    trials = design.trials
    return _title(trials.classes, column_words(features, classifier), trials.simulated)


def _title(classes: Sequence[str], column: str, simulated: bool) -> str:
    title = f"{' vs '.join(classes)}, {column}"
    return f"{title} (simulated)" if simulated else title


def roc_plot(shown: Sequence[Shown], behind: Sequence[Any] = (), mode: str = USUAL_MODE) -> Plot:
    mode = one_of(MODES, mode, "mode")
    everything = [*behind, *(item.result for item in shown)]
    x, y = _axes(everything, mode)
    corner = x.limits[1] / 1.01, y.limits[1] / 1.01
    marks: list[Mark] = [Line((0, corner[0]), (0, corner[1]), "muted", dash=1)]
    alpha = float(np.clip(2.5 / np.sqrt(len(behind) + 1), 0.2, 0.9))
    marks += [Line(*_points(r, mode), "faint", alpha=alpha, key=r.row.name) for r in behind]
    if len(shown) > MOST_LABELS:  # combinations are what so many channels were selected for
        shown = sorted(shown, key=lambda item: (item.result.row.single, -item.result.auc))
    for item in shown if len(shown) <= MOST_BANDS else shown[:1]:
        marks += _spread(item, mode)
    named, others = shown[:MOST_LABELS], shown[MOST_LABELS:]
    marks += [Line(*_points(item.result, mode), item.colour, key=item.key) for item in others]
    drawn: list[tuple[np.ndarray, np.ndarray]] = []
    for item, dash in zip(named, dashes(item.colour for item in named), strict=True):
        label, points = f"{item.name}  {number_of(item.result, mode)}", _points(item.result, mode)
        covered = sum(all(map(np.array_equal, points, other)) for other in drawn)
        if covered and not dash:  # so that an equal curve beneath shows through
            dash = 1 + (covered - 1) % (len(DASHES) - 1)
        marks.append(Line(*points, item.colour, 2, dash, label=label, key=item.key))
        drawn.append(points)
    if others:
        marks.append(Line((0, 0), (0, 0), "paper", label=f"and {len(others)} more, drawn thin"))
    title = _legend_title(shown, mode)
    return Plot(marks, x, y, aspect=1, legend_title=title, legend_inside=True)


def number_of(result: Result, mode: str) -> str:
    """The area under the curve that this mode draws."""
    return result.over_folds if mode in OF_FOLDS else result.headline


def _legend_title(shown: Sequence[Shown], mode: str) -> str:
    if mode in OF_FOLDS and any(item.result.spread is not None for item in shown):
        return "Mean AUC ± SD over folds"
    measures = {item.result.measure for item in shown}
    return measures.pop() if len(measures) == 1 else "AUC"


def _axes(results: Sequence[Result], mode: str) -> tuple[Axis, Axis]:
    labels, ends = ("False positive rate", "True positive rate"), np.ones(2)
    if mode == "staircase" and results:
        labels = "False positives (trials)", "True positives (trials)"
        ends = np.max([_sides(result) for result in results], 0)
    x, y = (Axis(label, (-0.01 * end, 1.01 * end)) for label, end in zip(labels, ends, strict=True))
    return x, y


def _sides(result: Result) -> tuple[int, int]:
    """The negatives and the positives that earn the AUC."""
    positive = pooled_labels(result.design.targets, result.design.folds)
    return int((~positive).sum()), int(positive.sum())


def _points(result: Result, mode: str) -> tuple[np.ndarray, np.ndarray]:
    if mode in OF_FOLDS:
        fpr, tpr = result.fold_curves
        return fpr, tpr.mean(0)
    negatives, positives = _sides(result) if mode == "staircase" else (1, 1)
    return result.points[0] * negatives, result.points[1] * positives


def _spread(item: Shown, mode: str) -> list[Mark]:
    """The 95% band; or how the folds differ, as a band of ± 1 SD or each by itself."""
    if mode == "folds":
        fpr, tpr = item.result.fold_curves
        return [Line(fpr, fold, item.colour, alpha=0.45) for fold in tpr]
    if mode == "staircase":
        return []
    curve = item.result.fold_average if mode == "average" else item.result.curve
    return [Band(curve.fpr, curve.low, curve.high, item.colour, 0.12)]


def operating_point(result: Result, x: float, y: float, mode: str = USUAL_MODE) -> str:
    """The threshold that comes nearest to a point of the plot, over all held-out trials."""
    targets, folds = result.design.targets, result.design.folds
    scores, positive = centred(result.scores, folds), pooled_labels(targets, folds)
    false, true, thresholds = staircase(scores.ravel(), positive.ravel())
    negatives, positives = false[-1], true[-1]
    if mode == "staircase":
        x, y = x / negatives, y / positives
    at = int(np.argmin(np.hypot(false / negatives - x, true / positives - y)))
    return (
        f"Threshold: log-odds {thresholds[max(at, 1)]:+.2f} from the mean of the fold\n"
        f"Sensitivity {true[at] / positives:.0%}, specificity {1 - false[at] / negatives:.0%}\n"
        f"{true[at]} hits, {positives - true[at]} misses\n"
        f"{false[at]} false alarms, {negatives - false[at]} correct rejections"
    )


def lone_curve(result: Result, title: str) -> Plot:
    return replace(roc_plot([Shown(result, "AUC", "ink", "")]), title=title, legend_title="")


def pinned_figure(
    shown: Sequence[Shown], shared: str, panels: bool = False, mode: str = USUAL_MODE
) -> Figure:
    """Overlaid, or a panel each. `shared` says what all of them have in common."""
    if not panels:
        return Figure([replace(roc_plot(shown, mode=mode), title=shared)], "pinned")
    plots = []
    for item in shown:
        plot = roc_plot([item], mode=mode)
        marks = [replace(mark, label="") if isinstance(mark, Line) else mark for mark in plot.marks]
        corner = [0.96 * plot.x.limits[1]], [0.08 * plot.y.limits[1]]
        marks.append(Texts(*corner, [number_of(item.result, mode)], align="right"))
        plots.append(replace(plot, marks=marks, title=item.name))
    return Figure(plots, "pinned", caption=shared)
