"""What the numbers and the marks of a table mean, wherever it is shown."""

from eegclass.analysis import Comparison
from eegclass.analysis.study.results import Study
from eegclass.inference.estimates import LEVEL

STAR = f"* Above chance, with p ≤ {LEVEL} corrected for the whole table."


def table_legend(table: Comparison) -> str:
    """What the cells of the table say."""
    return f"{table.design.measure}." + f" {STAR}" * (table.luck is not None)


def luck_text(table: Comparison) -> str:
    if table.luck is None:
        return ""
    needed = (
        f"; p ≤ {LEVEL} takes over {table.needed:.2f}" if table.needed and table.needed < 1 else ""
    )
    return f"By luck alone the best channel reaches {table.luck:.2f}{needed}."


def study_legend(study: Study) -> str:
    return f"{study.measure}." + f" {STAR}" * study.tested
