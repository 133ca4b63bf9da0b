"""The sortable, colour-scaled table of AUCs."""

from collections.abc import Collection
from typing import Any

from PySide6.QtCore import (
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QPointF,
    QRectF,
    QSignalBlocker,
)
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QTableWidgetItem,
    QToolTip,
)

from eegclass.comparison import ResultTable
from eegclass.gui.plots.painting import CENTRE, LEFT, pen
from eegclass.gui.plots.panel import write
from eegclass.gui.selection import Selection
from eegclass.gui.theme import colour, resolved
from eegclass.gui.views.listing import Listing
from eegclass.gui.widgets import tip
from eegclass.plotting.colours import ink_on, row_colours
from eegclass.plotting.scalp import cell_fills
from eegclass.settings.catalogue import COMBINERS
from eegclass.words import listed

PENDING = "…"


class AucTable(Listing):
    def __init__(self, selection: Selection) -> None:
        super().__init__("AUC table", padding=7)
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.setAlternatingRowColors(False)
        self.setMouseTracking(True)
        self.setItemDelegate(_Cells(self))
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.sectionPressed.disconnect()
        header.sectionClicked.connect(self._on_header)
        self.selection = selection
        self.names: list[str] = []
        self.cells: list[list[tuple[str, str | None]]] = []  # text and fill
        self.coloured: dict[str, str] = {}  # the rows that stand out, with their colours
        self.table: ResultTable | None = None
        self._features = ""
        self._sorting: tuple[str, bool] | None = None  # None: by each row's best AUC
        self._filling = False
        self._heading: object = None
        self.itemSelectionChanged.connect(self._on_selection)
        self.currentCellChanged.connect(self._on_selection)
        selection.hover_changed.connect(self._on_hover)

    def show_table(
        self, table: ResultTable | None, features: str = "", coloured: Collection[str] = ()
    ) -> None:
        """The table's first classifier. `features` is the chosen column."""
        before, self.table, self._filling = self.table, table, True
        self._features, self.coloured = features, row_colours(coloured)
        if not table:
            self.names, self.cells = [], []
            self.setRowCount(0)
        else:
            same = before and (before.in_order, before.evidence) == (table.in_order, table.evidence)
            if not same or not self.cells:
                self._fill(table)
            self._title(table)
            self._select()
        self._filling = False
        self.viewport().update()

    def _fill(self, table: ResultTable) -> None:
        columns = {features: table.column(features) for features in table.features}
        results, left_out = table.in_order, table.left_out
        fills = dict(zip(results, cell_fills(table, results), strict=True))
        rows = {row.name: row for row in table.rows}

        def cell(name: str, features: str) -> tuple[str, str | None]:
            if result := columns[features].get(name):
                return table.text(result), fills[result]
            return PENDING if rows[name].has(features, table.classifiers[0]) else "", None

        self.names = self._sorted(table)
        self.cells = [[(n, None), *(cell(n, features) for features in columns)] for n in self.names]
        self.cells += [[(n, None), *[(why, None)] * len(columns)] for n, why in left_out.items()]
        self.setColumnCount(1 + len(columns))
        self.setRowCount(len(self.cells))
        with QSignalBlocker(self.model()):
            for row, cells in enumerate(self.cells):
                for number, (text, _) in enumerate(cells):
                    if item := self.item(row, number):
                        item.setText(text)
                    else:
                        self.setItem(row, number, QTableWidgetItem(text))

    def _sorted(self, table: ResultTable) -> list[str]:
        """Combinations stay on top, whatever the order of the channels."""
        by, backwards = self._sorting or ("", False)
        names = table.row_names
        if by != "channels":
            names = table.best_first([by] if by in table.features else ())
        combined = len(table.combinations)
        return names[:combined] + names[combined:][:: -1 if backwards else 1]

    def _title(self, table: ResultTable) -> None:
        by, backwards = self._sorting or ("", False)
        heading = table.features, self._features, by, backwards, frozenset(self.names)
        if heading == self._heading:  # a new heading would have the table painted twice
            return
        self._heading = heading
        for number, title in enumerate(["channels", *table.features]):
            arrow = " ▴" if backwards else " ▾"
            item = QTableWidgetItem(title + arrow if title == by else title)
            font = self.font()
            font.setBold(title == self._features)
            item.setFont(font)
            item.setToolTip(tip("Click to sort."))
            self.setHorizontalHeaderItem(number, item)
        widest = max(map(self.fontMetrics().horizontalAdvance, self.names), default=0)
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Fixed)
        self.setColumnWidth(0, min(widest + 28, 190))

    def _select(self) -> None:
        chosen, wanted = QItemSelection(), set(self.selection.rows)
        for row, name in enumerate(self.names):
            if name in wanted:
                chosen.select(
                    self.model().index(row, 0), self.model().index(row, self.columnCount() - 1)
                )
        if wanted & set(self.names) != set(self._selected()):
            self.selectionModel().select(chosen, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _selected(self) -> list[str]:
        rows = (index.row() for index in self.selectionModel().selectedRows())
        return [self.names[row] for row in rows if row < len(self.names)]

    def _on_selection(self) -> None:
        if not self._filling and self.table:
            features = (None, *self.table.features)[max(0, self.currentColumn())]
            self.selection.select(self._selected(), features)

    def _on_header(self, number: int) -> None:
        if table := self.table:
            by = ("channels", *table.features)[number]
            self._sorting, self.table = (by, self._sorting == (by, False)), None
            self.show_table(table, self._features, self.coloured)
            self.selection.select(features=by if number else None)

    def _on_hover(self) -> None:
        self.viewport().update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        row = self.rowAt(int(event.position().y()))
        self.selection.hover(self.names[row] if 0 <= row < len(self.names) else "")
        super().mouseMoveEvent(event)

    def leaveEvent(self, _: QEvent) -> None:
        self.selection.hover("")

    def about(self, row: int, number: int) -> str:
        if not self.table or row >= len(self.names):
            return ""
        table = self.table
        if not number:
            own = next(each for each in table.rows if each.name == self.names[row])
            how = COMBINERS[own.combiner].method
            return "" if own.single else f"{listed(own.channels, 20)}, classified together {how}."
        result = table.column(table.features[number - 1]).get(self.names[row])
        return table.describe(result) if result else ""


class _Cells(QStyledItemDelegate):
    """Paints the cells, so that a selected row keeps its colours."""

    def __init__(self, table: AucTable) -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        table, row, place = self._table, index.row(), QRectF(option.rect)
        name, (text, fill) = table.cells[row][0][0], table.cells[row][index.column()]
        usable = row < len(table.names)
        painter.save()
        painter.setRenderHint(painter.RenderHint.Antialiasing)
        if name in table.selection.rows or name == table.selection.hovered:
            painter.fillRect(place, colour("tint" if name in table.selection.rows else "line"))
        painter.setPen(pen(None))
        if fill:
            painter.setBrush(colour(fill))
            painter.drawRoundedRect(place.adjusted(2, 2, -2, -2), 3, 3)
        elif not index.column() and name in table.coloured:
            painter.setBrush(colour(table.coloured[name]))
            painter.drawEllipse(QPointF(place.left() + 10, place.center().y()), 4, 4)
        painter.setPen(pen(ink_on(fill, resolved) if fill else "ink" if usable else "muted"))
        if index.column():
            shift = painter.fontMetrics().horizontalAdvance(" *") if text.endswith("*") else 0
            painter.drawText(place.adjusted(shift - 4, 0, 0, 0), CENTRE, text)
        else:
            write(painter, place.adjusted(20, 0, -2, 0), text, LEFT)
        painter.restore()

    def helpEvent(self, event: QHelpEvent, view: Any, option: Any, index: Any) -> bool:
        about = self._table.about(index.row(), index.column()) if index.isValid() else ""
        QToolTip.showText(event.globalPos(), tip(about), view)
        return True
