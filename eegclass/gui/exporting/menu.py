"""The Export menu, and its button."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QWidget

from eegclass.gui.exporting.exporter import Exporter
from eegclass.gui.exporting.figures import ask_figure, copy_figure, export_every_recording
from eegclass.gui.exporting.sheet import open_sheet
from eegclass.gui.exporting.tables import ask_table, copy_auc_table
from eegclass.gui.views.auc_table import AucTable
from eegclass.gui.views.sending import ON_SENDING, SEND, list_plots
from eegclass.gui.widgets import across, add_action, button
from eegclass.gui.workbench import Workbench
from eegclass.output.repeating import command_text, script_text

Entry = tuple[str, Callable[[Exporter], None], str]  # text, action, shortcut
SAVING: list[Entry] = [
    ("&Figure…", ask_figure, "Ctrl+E"),
    ("&Table…", ask_table, "Ctrl+T"),
    ("&Report…", Exporter.save_report, "Ctrl+R"),
    ("&All results and settings…", Exporter.save_results, ""),
    ("A figure of &every recording…", export_every_recording, ""),
]
COPYING: list[Entry] = [
    ("Copy the f&igure", copy_figure, "Ctrl+Shift+C"),
    ("Copy the A&UC table", copy_auc_table, ""),
    ("Copy as a &command", partial(Exporter.copy_request, as_text=command_text), ""),
    ("Copy as a &Python script", partial(Exporter.copy_request, as_text=script_text), ""),
]


class ExportControls(QWidget):
    """The buttons Send to sheet and Export, and the way to the sheet once that has panels."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.exporter = exporter = Exporter(workbench)
        self.menu = QMenu("&Export", self)
        self._add(SAVING)
        plots = self.menu.addMenu("Se&nd to sheet")
        plots.aboutToShow.connect(lambda: list_plots(plots, workbench.view, workbench.session))
        self._add([("Open the &sheet", open_sheet, "Ctrl+L")])
        self._add(COPYING)
        export = button("Export", role="menu")
        export.setMenu(self.menu)
        self.sheet = button("", partial(open_sheet, exporter), about="The figure you compose.")
        self.sending = button(SEND, role="menu", about=ON_SENDING)
        self.sending.setMenu(plots)
        self.setLayout(across(self.sheet, self.sending, export))
        self.sheet.hide()
        exporter.session.document.changed.connect(self._count_panels)
        for table in workbench.findChildren(AucTable):
            copy = partial(exporter.attempt, partial(copy_auc_table, selected=True))
            context = Qt.ShortcutContext.WidgetShortcut
            QShortcut(QKeySequence.StandardKey.Copy, table, copy, context=context)
        self._count_panels()

    def _add(self, entries: list[Entry]) -> None:
        for text, act, keys in entries:
            add_action(self.menu, text, partial(self.exporter.attempt, act), keys)
        self.menu.addSeparator()

    def _count_panels(self) -> None:
        panels = self.exporter.session.document.workspace.sheet.panels
        self.sheet.setText(f"Sheet ({len(panels)})")
        self.sheet.setVisible(bool(panels))
