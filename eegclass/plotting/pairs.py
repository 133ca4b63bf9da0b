"""Paired comparisons: fold by fold, and as a matrix."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from eegclass.comparison import Pair
from eegclass.comparison.pairs import compare_pairs
from eegclass.plotting.colours import Scale, dashes, ink_on
from eegclass.plotting.marks import Axis, Boxes, Figure, Line, Mark, Plot, Points, Texts
from eegclass.plotting.roc import Shown
from eegclass.statistics.estimates import LEVEL
from eegclass.words import p_text, with_minus

AUC_LIMITS = -0.03, 1.03
MOST_WITH_P = 6  # results in a matrix whose cells have room for a p-value
MOST_WITH_TEXT = 12
UNTESTED = "Class and time are confounded, so there is no test."


def paired_test_figure(shown: Sequence[Shown]) -> Figure:
    return fold_by_fold_figure(shown) if len(shown) == 2 else matrix_figure(shown)


def fold_by_fold_figure(shown: Sequence[Shown]) -> Figure:
    """Each result's AUC in every fold. For two, the title gives their paired difference."""
    pairs = compare_pairs([item.result for item in shown])
    aucs = np.array([item.result.fold_auc for item in shown])
    folds = np.arange(aucs.shape[1])
    x = folds + np.linspace(-0.14, 0.14, len(shown))[:, None]  # apart, so that ties both show
    lifted = np.full(len(folds), np.nan)
    across = Axis.named("Fold", [str(fold + 1) for fold in folds])
    marks: list[Mark] = [
        Line(across.limits, (0.5, 0.5), "faint", dash=1),
        Line(np.vstack([x, lifted]).T.ravel(), np.vstack([aucs, lifted]).T.ravel(), "faint", 1.5),
    ]
    patterns = dashes(item.colour for item in shown)
    for item, dash, places, values in zip(shown, patterns, x, aucs, strict=True):
        mean, label = [item.result.auc] * 2, f"{item.name}  {item.result.auc:.2f}"
        marks += [
            Line(across.limits, mean, item.colour, 1.5, dash, label=label, key=item.key),
            Points(places, values, "paper" if dash else item.colour, item.colour, 7, 1.5),
        ]
    title = f"{shown[0].name} − {shown[1].name}\n{pairs[0].summary}" if len(pairs) == 1 else ""
    plot = Plot(marks, across, Axis("AUC", AUC_LIMITS), title, legend_title="AUC")
    return Figure([plot], "fold-by-fold", caption=UNTESTED if pairs[0].p is None else "")


def matrix_figure(shown: Sequence[Shown]) -> Figure:
    """Row minus column for every pair. Those that survive Holm's correction are framed."""
    pairs = compare_pairs([item.result for item in shown])
    column, row = np.transpose(list(combinations(range(len(shown)), 2)))
    row -= 1  # the first result has no row, and the last no column
    differences = np.array([-pair.difference for pair in pairs])
    reach = max(0.3, np.ceil(abs(differences).max() * 10) / 10)
    scale = Scale.about_zero("AUC of row − column", reach)
    fills = scale.fills(differences)
    clear = np.array([pair.significant for pair in pairs])
    marks: list[Mark] = [
        Boxes(column - 0.5, column + 0.5, row - 0.5, row + 0.5, fills, "paper"),
        *(_frame(x, y) for x, y in zip(column[clear], row[clear], strict=True)),
    ]
    if len(shown) <= MOST_WITH_TEXT:
        texts = [_cell(pair, len(shown) <= MOST_WITH_P) for pair in pairs]
        size = 0.9 if len(shown) <= 8 else 0.65
        marks.append(Texts(column, row, texts, [ink_on(fill) for fill in fills], size))
    names = [f"{item.name}  ({number})" for number, item in enumerate(shown, 1)]
    across = Axis.named(
        f"(1) is {shown[0].name}", [f"({number})" for number in range(1, len(shown))]
    )
    plot = Plot(marks, across, Axis.named("", names[1:], downwards=True), aspect=1.15, scale=scale)
    tested = f"Framed: p ≤ {LEVEL}. The p-values have Holm's correction."
    return Figure([plot], "pairs", caption=UNTESTED if pairs[0].p is None else tested)


def _frame(x: float, y: float) -> Line:
    corners = 0.46 * np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]])
    return Line(x + corners[0], y + corners[1], "ink", 1.5)


def _cell(pair: Pair, with_p: bool) -> str:
    text = with_minus(f"{round(-pair.difference, 2) + 0:+.2f}")
    return f"{text}\n{p_text(pair.p_holm)}" if with_p and pair.p_holm is not None else text
