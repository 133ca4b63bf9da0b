"""Several figures as one, in lettered panels."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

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
    table: Comparison, curves: Figure | None = None, selected: Collection[str] = ()
) -> Composite:
    """These curves, or else the leading ones; the AUC table; and the scalp maps."""
    curves = curves or roc_figure(table)
    kept = [*selected, *(line.key for plot in curves.plots for line in plot.legend)]
    top = [Panel(curves, 0.47), Panel(table_figure(table, kept), 0.53)]
    return Composite([top, [Panel(auc_maps(table, selected), 1, 0.45)]], "comparison")
