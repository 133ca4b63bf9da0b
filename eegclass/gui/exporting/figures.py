"""Exporting and copying figures."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from eegclass.gui.dialogs import message_box
from eegclass.gui.exporting.exporter import ExportDialog, Exporter
from eegclass.gui.exporting.proof import Printed, Proof, StyleBar
from eegclass.gui.jobs import Lane
from eegclass.gui.preferences import preferences
from eegclass.gui.widgets import STRETCH, Choice, across
from eegclass.output.saving import save_figure
from eegclass.plotting.panels import Composite, Printable, comparison_figure, spoken_name
from eegclass.plotting.printing.style import Style
from eegclass.project.every_recording import save_every_figure
from eegclass.project.pins import source_beside
from eegclass.words import counted

FORMATS = {"pdf": "PDF", "svg": "SVG", "png": "PNG"}
MOST_REMARKS = 12  # in a message; the folder lists all

Source = Callable[[], Printable]  # for a job to call


def last_used() -> tuple[Style, str]:
    """The style and the format that were used last."""
    style, format = Style(), str(preferences().value("export/format", ""))
    with suppress(ValueError):
        style = Style.model_validate_json(str(preferences().value("export/style", "{}")))
    return style, format if format in FORMATS else "pdf"


def ask_figure(exporter: Exporter) -> None:
    figures: list[Printable] = [*exporter.workbench.view.figures(), *_comparisons(exporter)]
    if not figures:
        raise exporter.nothing_yet
    FigureDialog(exporter, figures).open()


def _comparisons(exporter: Exporter) -> list[Composite]:
    """With the coloured curves and, if there are any, with the pinned ones."""
    focus, screen = exporter.session.focus, exporter.on_screen()
    if exporter.of_study or not focus or not focus.table.complete:
        return []
    figures = [screen.comparison(focus.table)]
    if screen.pins:
        source = source_beside(focus.table.request, exporter.session.document.workspace.pins)
        pinned = comparison_figure(focus.table, screen.pins, screen.selected, source)
        figures.append(replace(pinned, name="comparison-with-pins"))
    return figures


def copy_figure(exporter: Exporter) -> None:
    if not (figures := exporter.workbench.view.figures()):
        raise exporter.nothing_yet
    _copy(exporter, lambda: figures[0], last_used()[0])


def _copy(exporter: Exporter, source: Source, style: Style) -> None:
    def work() -> Iterator[tuple[bytes, QImage]]:
        from eegclass.plotting.printing.drawing import figure_bytes

        png = figure_bytes(source(), "png", style)
        yield png, QImage.fromData(png)

    def put(picture: tuple[bytes, QImage]) -> None:
        data = QMimeData()
        data.setData("image/png", picture[0])
        data.setImageData(picture[1])
        QApplication.clipboard().setMimeData(data)
        exporter.session.said.emit("Copied the figure.")

    exporter.session.jobs.start("clipboard", work, put, lane=Lane.TASK, step="Copying")


def export_every_recording(exporter: Exporter) -> None:
    session, workspace = exporter.session, exporter.session.document.workspace
    folder = exporter.ask_folder("Where should the folder of figures go?", "comparison figures")
    if not folder:
        return
    if session.table:  # so that the other recordings try the classes on the screen
        request = session.table.request
        workspace = workspace.but(classes=request.classes, named_in=request.files)
    (style, format), screen, inputs = last_used(), exporter.on_screen(), exporter.inputs()

    def export() -> Iterator[tuple[int, list[str]]]:
        yield save_every_figure(workspace, screen, session.cache, folder, format, style, inputs)

    def tell(outcome: tuple[int, list[str]]) -> None:
        saved, remarks = outcome
        text = f"Saved {counted(saved, 'figure')} to {folder}" if saved else "Nothing was saved."
        session.said.emit(text)
        if len(remarks) > MOST_REMARKS:
            remarks = [*remarks[:MOST_REMARKS], f"And {len(remarks) - MOST_REMARKS} more."]
        if remarks:
            message_box(exporter.workbench, "\n\n".join([text, *remarks])).open()

    session.jobs.start(folder, export, tell, lane=Lane.TASK, step="Exporting")


class PrintDialog(ExportDialog):
    """What one figure and the sheet share: the style, the proof, copying and saving."""

    def __init__(self, exporter: Exporter, title: str, style: Style) -> None:
        super().__init__(exporter, title, FORMATS)
        self.format.choose(last_used()[1])
        self.styling, self.proof = StyleBar(style), Proof()
        self.styling.changed.connect(self.changed)
        self.proof.resized.connect(self.changed)

    def show_preview(self, printed: Printed) -> None:
        self.proof.show_printed(printed)
        self.styling.show_width(printed.size[0])
        self.about.setText(printed.measures(self.format.value))

    def copy_from(self, source: Source) -> None:
        _copy(self.exporter, source, self.styling.chosen)

    def save_from(self, source: Source, name: str) -> bool:
        exporter, style, inputs = self.exporter, self.styling.chosen, self.exporter.inputs()
        path = exporter.ask_file(self, "Export a figure", name, FORMATS, self.format.value)
        if path:
            preferences().setValue("export/format", self.format.value)
            exporter.session.save(path, lambda: save_figure(source(), path, style, inputs))
        return bool(path)


class FigureDialog(PrintDialog):
    def __init__(self, exporter: Exporter, figures: Sequence[Printable]) -> None:
        super().__init__(exporter, "Export a figure", last_used()[0])
        titles = {f: spoken_name(f.name) for f in figures}
        if self.jobs.running(Lane.INTERACTIVE):
            self.setWindowTitle("Export a figure (results were still arriving: reopen for all)")
        self.figure = Choice(self.changed, titles, "Figure")
        self.arrange(across(self.figure, STRETCH, self.styling), self.proof)

    def previewer(self) -> Callable[[], Any]:
        return partial(Printed.of, self.figure.value, self.styling.chosen, *self.proof.room)

    def copy(self) -> None:
        figure = self.figure.value
        self.copy_from(lambda: figure)
        self.accept()

    def save(self) -> None:
        figure = self.figure.value
        if self.save_from(lambda: figure, figure.name):
            self.accept()

    def done(self, result: int) -> None:
        preferences().setValue("export/style", self.styling.chosen.model_dump_json())
        super().done(result)
