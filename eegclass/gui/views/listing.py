"""A table to read, on screen."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableView, QTableWidget, QTableWidgetItem

from eegclass.settings.catalogue import title_of_classifier
from eegclass.table import Table, printed
from eegclass.words import with_minus

MOST_ROWS = 100  # the export has them all
GUTTER = 20  # pixels between columns of words
OF_AUCS = "auc", "sd", "difference", "ci_low", "ci_high", "p", "p_holm", "probability", "share"
TITLES = {"auc": "AUC", "sd": "SD", "ci_low": "95% from", "ci_high": "to", "p_holm": "corrected p"}


def as_plain_rows(table: QTableView, name: str, padding: int) -> None:
    """The look of every table: single lines, with `padding` pixels, and no grid or row numbers."""
    table.setAccessibleName(name)
    table.setSelectionBehavior(table.SelectionBehavior.SelectRows)
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.horizontalHeader().setHighlightSections(False)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + padding)


class Listing(QTableWidget):
    def __init__(self, name: str, padding: int = 5) -> None:
        super().__init__(0, 0)
        as_plain_rows(self, name, padding)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.setAlternatingRowColors(True)

    def fill(self, titles: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self.setColumnCount(len(titles))
        self.setRowCount(len(rows))
        self.setHorizontalHeaderLabels(titles)
        for place, row in enumerate(rows):
            for column, text in enumerate(row):
                item = QTableWidgetItem(text)
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                self.setItem(place, column, item)

    def show_rows(self, table: Table) -> None:
        """Columns of text that only repeat the choices above the plot are left out."""
        rows = list(table.rows[:MOST_ROWS])
        repeating = ["channels", "features", "class"]
        if len(rows) > 1:  # a line-up of classifiers begins with one row
            repeating.append("classifier")
        kept = [
            number
            for number, name in enumerate(table.columns)
            if name not in repeating or len({row[number] for row in rows}) > 1
        ]
        names = [table.columns[number] for number in kept]
        self.fill(
            [TITLES.get(name, name.replace("_", " ")) for name in names],
            [[_text(row[number], table.columns[number]) for number in kept] for row in rows],
        )
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        for column, number in enumerate(kept):  # words get the room they need, numbers the rest
            if any(isinstance(row[number], str) for row in rows):
                header.setSectionResizeMode(column, QHeaderView.ResizeMode.Fixed)
                self.resizeColumnToContents(column)
                self.setColumnWidth(column, self.columnWidth(column) + GUTTER)
        height = self.verticalHeader().defaultSectionSize() * min(len(rows), 8)
        self.setFixedHeight(height + header.sizeHint().height() + 2)


def _text(value: Any, column: str) -> str:
    if column == "classifier":
        return title_of_classifier(value)
    if isinstance(value, float) and column in OF_AUCS:
        return printed(value, column)
    if isinstance(value, float):
        return with_minus(f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}")
    return "" if value is None else str(value)
