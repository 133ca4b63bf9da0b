"""Paired comparisons as plain rows."""

from collections.abc import Sequence
from itertools import combinations

from eegclass.analysis.families import Contrast
from eegclass.analysis.pairs import compare_pairs, usual_pairs
from eegclass.analysis.results import Cell, Comparison, Result
from eegclass.export.table import Table

COLUMNS = (
    *(f"{name}_{side}" for side in "ab" for name in Cell._fields),
    *("auc_a", "auc_b", "difference", "ci_low", "ci_high", "p", "p_holm"),
)


def pairs_table(table: Comparison) -> Table:
    """pairs.csv, for a table that has its statistics. The difference is a minus b."""
    return Table(
        "pairs", (*COLUMNS, "family"), [(*pair_row(p), p.family) for p in usual_pairs(table)]
    )


def chosen_pairs_table(results: Sequence[Result], names: Sequence[str] | None = None) -> Table:
    """Every pair of these results. `names` tell apart those that only their settings differ in."""
    pairs = [pair.contrast() for pair in compare_pairs(results)]
    if names is None:
        return Table("pairs", COLUMNS, [pair_row(pair) for pair in pairs])
    rows = [
        (*pair_row(pair), *both) for pair, both in zip(pairs, combinations(names, 2), strict=True)
    ]
    return Table("pairs", (*COLUMNS, "name_a", "name_b"), rows)


def pair_row(pair: Contrast) -> tuple[object, ...]:
    tested = pair.ci_low, pair.ci_high, pair.p, pair.p_holm
    return *pair.first, *pair.second, pair.auc_first, pair.auc_second, pair.difference, *tested
