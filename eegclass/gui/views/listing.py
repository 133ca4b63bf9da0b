"""A table of an answer, on screen."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from eegclass.export.table import Table
from eegclass.words import with_minus

MOST_ROWS = 100  # the export has them all


class Listing(QTableWidget):
    def __init__(self) -> None:
        super().__init__(0, 0)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)

    def show_table(self, table: Table) -> None:
        """Columns of text that only repeat the choices above the plot are left out."""
        rows = list(table.rows[:MOST_ROWS])
        kept = [
            number
            for number, name in enumerate(table.columns)
            if name not in ("channels", "features", "class")
            or len({row[number] for row in rows}) > 1
        ]
        self.setColumnCount(len(kept))
        self.setRowCount(len(rows))
        self.setHorizontalHeaderLabels([table.columns[number].replace("_", " ") for number in kept])
        for place, row in enumerate(rows):
            for column, number in enumerate(kept):
                item = QTableWidgetItem(_text(row[number]))
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                self.setItem(place, column, item)
        height = self.verticalHeader().defaultSectionSize() * min(len(rows), 8)
        self.setFixedHeight(height + self.horizontalHeader().sizeHint().height() + 2)


def _text(value: Any) -> str:
    if isinstance(value, float):
        return with_minus(f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}")
    return "" if value is None else str(value)
