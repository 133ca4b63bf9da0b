"""The tables that any comparison can export, by name."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from eegclass.analysis import Comparison, Pipeline
from eegclass.errors import one_of
from eegclass.export import tables
from eegclass.export.pair_tables import pairs_table
from eegclass.export.sheets import table_bytes
from eegclass.export.table import Table


class Offer(NamedTuple):
    title: str
    make: Callable[[Comparison, Pipeline], Table]


TABLES = {
    "auc": Offer("AUCs, intervals and p-values", lambda table, _: tables.auc_table(table)),
    "summary": Offer("AUC ± SD, for a paper", lambda table, _: tables.headline_table(table)),
    "pairs": Offer("Paired comparisons", lambda table, _: pairs_table(table)),
    "folds": Offer("AUC of each fold", lambda table, _: tables.folds_table(table)),
    "curves": Offer("Points of the ROC curves", lambda table, _: tables.curves_table(table)),
    "scores": Offer("Score of each trial", lambda table, _: tables.scores_table(table)),
    "features": Offer("Features of each trial", lambda _, steps: tables.features_table(steps)),
    "trials": Offer("Trials kept and dropped", lambda table, _: tables.counts_table(table)),
    "dropped": Offer("Each dropped trial", lambda table, _: tables.dropped_table(table)),
}


def offered(name: str) -> Offer:
    return TABLES[one_of(TABLES, name, "table")]


def table_files(names: Iterable[str], table: Comparison, pipeline: Pipeline) -> dict[str, bytes]:
    """Names such as "folds" or "summary.tex" → files. Without an ending, a table is CSV."""
    files = {}
    for typed in names:
        name, _, format = typed.lower().partition(".")
        format = format or "csv"
        files[f"{name}.{format}"] = table_bytes(offered(name).make(table, pipeline), format)
    return files
