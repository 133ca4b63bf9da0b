"""Exporting and copying tables."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QApplication

from eegclass.errors import InputError
from eegclass.gui.exporting.exporter import ExportDialog, Exporter, Finished
from eegclass.gui.jobs import Lane
from eegclass.gui.views.auc_table import AucTable
from eegclass.gui.views.listing import Listing
from eegclass.gui.widgets import STRETCH, Choice, across, card
from eegclass.output.tables import TABLES, Offer, grid_table
from eegclass.table import Table, table_bytes
from eegclass.words import counted

FORMATS = {"csv": "CSV", "xlsx": "Excel", "tex": "LaTeX"}
PREVIEW_ROWS, PREVIEW_COLUMNS = 40, 20
MOST_COPIED = 1_000_000  # cells

Source = tuple[str, Callable[[], Table]]  # a name, and how a job gets the table


def ask_table(exporter: Exporter) -> None:
    sources: dict[Source, str] = {
        (table.name, partial(_given, table)): f"This view: {table.name.replace('-', ' ')}"
        for table in exporter.workbench.view.tables()
    }
    if exporter.of_study and not sources:
        raise exporter.nothing_yet
    if not exporter.of_study and (exporter.session.table or not sources):
        analysis = exporter.analysis()
        sources |= {
            (n, partial(_made, offer, analysis)): offer.title for n, offer in TABLES.items()
        }
    TableDialog(exporter, sources).open()


def _given(table: Table) -> Table:
    return table


def _made(offer: Offer, analysis: Callable[[], Finished]) -> Table:
    return offer.make(*analysis())


def copy_auc_table(exporter: Exporter, selected: bool = False) -> None:
    """In the order on the screen. A click selects one row, so only several count as a choice."""
    exporter.refuse_study()
    shown, focus = exporter.workbench.findChild(AucTable), exporter.session.focus
    if not shown or not focus:
        raise exporter.nothing_yet
    shown.show_table(focus.table, focus.features, [row.name for row in focus.rows])
    chosen = [name for name in shown.names if name in exporter.session.selection.rows]
    table = grid_table(focus.table, chosen if selected and len(chosen) > 1 else shown.names)
    copy_table(exporter, lambda: table)


def copy_table(exporter: Exporter, make: Callable[[], Table]) -> None:
    decimal = QLocale.system().decimalPoint()

    def work() -> Iterator[tuple[str, int]]:
        table = make()
        if len(table.rows) * len(table.columns) > MOST_COPIED:
            raise InputError(
                f"The table has more than {MOST_COPIED:,} cells, which is too many to paste. "
                "Save it as a file."
            )
        yield table.pasted(decimal), len(table.rows)

    def put(copied: tuple[str, int]) -> None:
        QApplication.clipboard().setText(copied[0])
        exporter.session.said.emit(f"Copied {counted(copied[1], 'row')}.")

    exporter.session.jobs.start("clipboard", work, put, lane=Lane.TASK, step="Copying")


class TableDialog(ExportDialog):
    def __init__(self, exporter: Exporter, sources: dict[Source, str]) -> None:
        super().__init__(exporter, "Export a table", FORMATS)
        self.table = Choice(self.changed, sources, "Table")
        self.preview = Listing("The first rows")
        self.arrange(across(self.table, STRETCH), card(self.preview))

    def previewer(self) -> Callable[[], Any]:
        _, make = self.table.value
        self.about.setText("Computing…")

        def first_rows() -> tuple[Table, list[list[str]]]:
            table = make()
            return table, Table("", table.columns, list(islice(table.rows, PREVIEW_ROWS))).printed()

        return first_rows

    def show_preview(self, preview: tuple[Table, list[list[str]]]) -> None:
        table, rows = preview
        columns = list(table.columns[:PREVIEW_COLUMNS])
        self.preview.fill(columns, [texts[:PREVIEW_COLUMNS] for texts in rows])
        self.preview.resizeColumnsToContents()
        size = f"{counted(len(table.rows), 'row')}, {counted(len(table.columns), 'column')}."
        part = len(rows) < len(table.rows) or len(columns) < len(table.columns)
        self.about.setText(f"{size} The preview shows the first." if part else size)

    def copy(self) -> None:
        copy_table(self.exporter, self.table.value[1])
        self.accept()

    def save(self) -> None:
        (name, make), title = self.table.value, self.windowTitle()
        if path := self.exporter.ask_file(self, title, name, FORMATS, self.format.value):
            self.exporter.save(path, lambda: table_bytes(make(), path.suffix[1:].lower()))
            self.accept()
