"""Several figures as one, in lettered panels."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from eegclass.analysis import Comparison
from eegclass.figures.auc_table import table_figure
from eegclass.figures.marks import Figure
from eegclass.figures.roc import roc_figure
from eegclass.figures.scalp import auc_maps


@dataclass(frozen=True, eq=False)
class Panel:
    figure: Figure
    width: float = 1  # as a share of the whole width
    height: float = 1  # the most that its plots may take, in the same unit


@dataclass(frozen=True, eq=False)
class Composite:
    rows: Sequence[Sequence[Panel]]  # lettered in reading order
    name: str


def comparison_figure(
    table: Comparison,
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
