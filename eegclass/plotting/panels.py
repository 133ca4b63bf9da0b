"""The AUC table as a figure, and several figures as one, in lettered panels."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase

import numpy as np

from eegclass.comparison import Cell, ResultTable
from eegclass.plotting.colours import auc_fills, ink_on
from eegclass.plotting.marks import Axis, Boxes, Figure, Line, Mark, Plot, Texts
from eegclass.plotting.roc import roc_figure
from eegclass.plotting.scalp import auc_maps

MOST_ROWS = 14  # of the table in a figure
LONGEST_NAME = 24  # characters
CELL_WIDTH, ROW_HEIGHT = 11, 3.2  # in the widths of a character


@dataclass(frozen=True, eq=False)
class Panel:
    figure: Figure
    width: float = 1  # as a share of the whole width
    height: float = 1  # the most that its plots may take, in the same unit


@dataclass(frozen=True, eq=False)
class Composite:
    rows: Sequence[Sequence[Panel]]  # lettered in reading order
    name: str
    by_hand: bool = False  # the user has arranged it, so narrow panels stay side by side


Printable = Figure | Composite


def spoken_name(name: str) -> str:
    """For menus and lists: "auc-table" is "AUC table"."""
    return name.replace("-", " ").capitalize().replace("Roc", "ROC").replace("Auc", "AUC")


def caption_of(figure: Printable) -> str:
    """Captions go out as text. Those of panels come a line each, after their letters."""
    if isinstance(figure, Figure):
        return " ".join(figure.caption.split())
    captions = [caption_of(panel.figure) for row in figure.rows for panel in row]
    lettered = zip(ascii_uppercase, captions, strict=False)
    return "\n".join(f"({letter}) {caption}" for letter, caption in lettered if caption)


def comparison_figure(
    table: ResultTable,
    curves: Figure | None = None,
    selected: Collection[str] = (),
    source: str = "",
) -> Composite:
    """These curves, or else the leading ones; the AUC table; and the scalp maps.

    `source` names the table's recordings, where the curves may come from others.
    """
    curves = curves or roc_figure(table)
    kept = [*selected, *(line.key for plot in curves.plots for line in plot.legend)]
    grid, maps = table_figure(table, kept), auc_maps(table, selected)
    if source:
        grid, maps = (replace(f, caption=f"{source}. {f.caption}".strip()) for f in (grid, maps))
    top = [Panel(curves, 0.47), Panel(grid, 0.53)]
    return Composite([top, [Panel(maps, 1, 0.45)]], "comparison")


def table_figure(table: ResultTable, selected: Collection[str] = ()) -> Figure:
    """As many rows as can be read in print: combinations, selected channels and the best others."""
    ranked, singles = table.best_first(), {row.name for row in table.rows if row.single}
    kept = sorted(ranked, key=lambda name: name in singles and name not in selected)[:MOST_ROWS]
    names = [name for name in ranked if name in kept]
    titles = [n if len(n) <= LONGEST_NAME else n[: LONGEST_NAME - 1] + "…" for n in names]
    first = max(map(len, titles))
    cells = [Cell(name, kind, table.classifiers[0]) for name in names for kind in table.features]
    row, column = np.indices((len(names), len(table.features))).reshape(2, -1)
    left = first + CELL_WIDTH * column
    aucs = [table.cells[cell].auc if cell in table.cells else 0.5 for cell in cells]
    starred = [cell in table.cells and table.significant(table.cells[cell]) for cell in cells]
    fills, right = auc_fills(aucs, starred), first + CELL_WIDTH * len(table.features)
    middles = left + CELL_WIDTH / 2
    texts = [table.text(table.cells.get(cell)) for cell in cells]
    marks: list[Mark] = [
        Boxes(left, left + CELL_WIDTH, row - 0.5, row + 0.5, fills, "paper"),
        Texts(middles, row, texts, list(map(ink_on, fills)), 0.9),
        Texts(np.zeros(len(names)), np.arange(len(names)), titles, size=0.9, align="left"),
        Texts(middles[row == 0], np.full(len(table.features), -1), table.features, size=0.9),
        Line((0, right), (-0.5, -0.5)),
    ]
    aspect = max(right, 50) / (ROW_HEIGHT * (len(names) + 1))
    plot = Plot(marks, Axis("", (0, right)), Axis("", (len(names) - 0.5, -1.5)), "", aspect, False)
    caption = table.legend()
    if len(names) < len(ranked):
        caption += f" {len(singles & set(names))} of {len(singles)} channels are shown."
    return Figure([plot], "auc-table", caption=caption)
