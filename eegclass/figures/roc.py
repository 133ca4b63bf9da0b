"""ROC plots."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from eegclass.analysis import Comparison, Design, Result
from eegclass.errors import one_of
from eegclass.figures.colours import dashes, row_colour
from eegclass.figures.marks import Axis, Band, Figure, Line, Mark, Plot, Texts
from eegclass.scoring import fold_curves, staircase

MODES = {"average": "Fold average", "folds": "Each fold", "staircase": "Trial counts"}
MOST_BANDS = 3  # more would hide each other, so then only the first curve has one
MOST_LABELS = 10


@dataclass(frozen=True)
class Shown:
    """A result that stands out, with its name in the legend."""

    result: Result
    name: str
    colour: str
    key: str

    @classmethod
    def as_row(cls, result: Result) -> "Shown":
        return cls(result, result.row.name, row_colour(result.row.name), result.row.name)


def roc_figure(
    table: Comparison,
    features: str | None = None,
    shown: Sequence[Result] | None = None,
    mode: str = "average",
) -> Figure:
    """One column of the table: the shown results in colour over all the others."""
    features = features or table.main_features
    column = table.column(features)
    if shown is None:
        shown = [column[name] for name in table.leading(features) if name in column]
    behind = [result for result in column.values() if result not in shown]
    plot = roc_plot([Shown.as_row(result) for result in shown], behind, mode)
    return Figure([replace(plot, title=title_of(table.design, features))], "roc")


def title_of(design: Design, features: str) -> str:
    kind = "waveform and spectrum" if features == "both" else features
    simulated = " (simulated)" if any("simulated" in f for f in design.trials.files) else ""
    return f"{' vs '.join(design.trials.classes)}, {kind}{simulated}"


def roc_plot(shown: Sequence[Shown], behind: Sequence[Result] = (), mode: str = "average") -> Plot:
    mode = one_of(MODES, mode, "mode")
    everything = [*behind, *(item.result for item in shown)]
    x, y = _axes(everything, mode)
    corner = x.limits[1] / 1.01, y.limits[1] / 1.01
    marks: list[Mark] = [Line((0, corner[0]), (0, corner[1]), "muted", dash=1)]
    alpha = float(np.clip(4 / np.sqrt(len(behind) + 1), 0.25, 0.9))
    marks += [Line(*_points(r, mode), "faint", alpha=alpha, key=r.row.name) for r in behind]
    if len(shown) > MOST_LABELS:  # combinations are what so many channels were selected for
        shown = sorted(shown, key=lambda item: (item.result.row.single, -item.result.auc))
    for item in shown if len(shown) <= MOST_BANDS else shown[:1]:
        marks += _spread(item, mode)
    named, others = shown[:MOST_LABELS], shown[MOST_LABELS:]
    marks += [Line(*_points(item.result, mode), item.colour, key=item.key) for item in others]
    for item, dash in zip(named, dashes(item.colour for item in named), strict=True):
        label = f"{item.name}  {item.result.headline}"
        points = _points(item.result, mode)
        marks.append(Line(*points, item.colour, 2, dash, label=label, key=item.key))
    if others:
        marks.append(Line((0, 0), (0, 0), "paper", label=f"and {len(others)} more, drawn thin"))
    return Plot(marks, x, y, aspect=1)


def _axes(results: Sequence[Result], mode: str) -> tuple[Axis, Axis]:
    labels, ends = ("False positive rate", "True positive rate"), np.ones(2)
    if mode == "staircase" and results:
        labels = "False positives (trials)", "True positives (trials)"
        ends = np.max([[(~hit).sum(), hit.sum()] for hit in map(_positive, results)], 0)
    x, y = (Axis(label, (-0.01 * end, 1.01 * end)) for label, end in zip(labels, ends, strict=True))
    return x, y


def _positive(result: Result) -> np.ndarray:
    return result.design.targets[:, result.design.folds.trial].ravel()


def _points(result: Result, mode: str) -> tuple[np.ndarray, np.ndarray]:
    if mode == "staircase":
        return staircase(result.scores.ravel(), _positive(result))[:2]
    return result.curve.fpr, result.curve.tpr


def _spread(item: Shown, mode: str) -> list[Mark]:
    """How the folds differ: as a band of ± 1 SD, or each by itself."""
    result, curve = item.result, item.result.curve
    if mode == "average":
        low, high = np.clip([curve.tpr - curve.sd, curve.tpr + curve.sd], 0, 1)
        return [Band(curve.fpr, low, high, item.colour, alpha=0.1)]
    if mode == "folds":
        fpr, tpr = fold_curves(result.scores[None], result.design.targets, result.design.folds)
        return [Line(fpr, fold, item.colour, alpha=0.45) for fold in tpr[0]]
    return []


def operating_point(result: Result, x: float, y: float, mode: str = "average") -> str:
    """The threshold that comes nearest to a point of the plot, over all held-out trials."""
    false, true, thresholds = staircase(result.scores.ravel(), _positive(result))
    negatives, positives = false[-1], true[-1]
    if mode == "staircase":
        x, y = x / negatives, y / positives
    at = int(np.argmin(np.hypot(false / negatives - x, true / positives - y)))
    probability = (1 + np.tanh(thresholds[at] / 2)) / 2
    return (
        f"Threshold p ≥ {probability:.2f}, all folds together\n"
        f"Sensitivity {true[at] / positives:.0%}, specificity {1 - false[at] / negatives:.0%}\n"
        f"{true[at]} hits, {positives - true[at]} misses\n"
        f"{false[at]} false alarms, {negatives - false[at]} correct rejections"
    )


def every_channel_figure(
    table: Comparison, features: str, selected: Sequence[str] = (), shape: float = 2
) -> Figure:
    """A small ROC plot for each channel, tiled to fill a room of this width over height."""
    results = [result for result in table.column(features).values() if result.row.single]
    wide, high = 1.14, 1.38  # a tile with its title
    count = max(1, len(results))
    columns = max(
        range(1, count + 1), key=lambda n: min(shape / n / wide, 1 / -(-count // n) / high)
    )
    rows = -(-count // columns)
    left, bottom = (
        np.arange(len(results)) % columns * wide,
        np.arange(len(results)) // columns * -high,
    )
    frame = np.array([[0, 1, 1, 0, 0, 1, np.nan], [0, 0, 1, 1, 0, 1, np.nan]])
    marks: list[Mark] = [
        Line(
            (left[:, None] + frame[0]).ravel(),
            (bottom[:, None] + frame[1]).ravel(),
            "faint",
            alpha=0.6,
        )
    ]
    for result, x, y in zip(results, left, bottom, strict=True):
        name, curve = result.row.name, result.curve
        colour = row_colour(name) if name in selected else "muted"
        if name in selected:
            marks.append(
                Band(x + curve.fpr, np.full(len(curve.fpr), y), y + curve.tpr, colour, 0.25)
            )
        marks.append(Line(x + curve.fpr, y + curve.tpr, colour, 1 + (name in selected), key=name))
    size = float(np.clip(12 / columns, 0.55, 1))
    marks += [
        Texts(left, bottom + 1.16, [r.row.name for r in results], size=size, align="left"),
        Texts(
            left + 0.95, bottom + 0.17, [f"{r.auc:.2f}" for r in results], size=size, align="right"
        ),
    ]
    x_axis, y_axis = Axis("", (-0.07, columns * wide)), Axis("", (-(rows - 1) * high - 0.05, 1.33))
    aspect = (columns * wide + 0.07) / (rows * high)
    plot = Plot(marks, x_axis, y_axis, title_of(table.design, features), aspect, axes=False)
    return Figure([plot], "every-channel")
