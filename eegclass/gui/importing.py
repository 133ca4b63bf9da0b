"""The dialog that asks how a file of arrays is laid out, with a preview of the traces."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import (
    QCheckBox,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QWidget,
)

from eegclass.errors import InputError
from eegclass.gui.dialogs import dialog
from eegclass.gui.document import Document
from eegclass.gui.plots.view import PlotView
from eegclass.gui.widgets import (
    STRETCH,
    Choice,
    across,
    card,
    down,
    holding,
    in_window_words,
    label,
    typed_number,
)
from eegclass.project.importing import ANSWERED, STAND_IN_RATE, Preview, answer_of, preview, sharing
from eegclass.project.workspace import Entry
from eegclass.questions.signals import traces_figure
from eegclass.recordings.arrays.conventions import read_contents
from eegclass.recordings.arrays.labels import vectors
from eegclass.recordings.arrays.layout import axes_choices, signal_choices
from eegclass.recordings.arrays.variables import Contents, title_of
from eegclass.settings import Reading
from eegclass.settings.fields import MICROVOLTS
from eegclass.words import counted

SHOWN_CHANNELS = 12
_FROM_FILE = object()
Titles = dict[str, dict[Any, str]]  # of the choices in each list, by setting


class ImportDialog(QObject):
    def __init__(self, parent: QWidget, document: Document, entry: Entry) -> None:
        super().__init__()
        self._document, self._entry, self._reading = document, entry, entry.reading
        self._contents: Contents | None = None
        self._similar: list[Path] = []
        self.data = Choice(self._on_data).shrinkable()
        self.axes = Choice(lambda axes: self._change(axes=axes)).shrinkable()
        self.labels = Choice(self._on_labels).shrinkable()
        self.unit = Choice(lambda unit: self._change(unit=unit)).shrinkable()
        units = {name: name.replace("u", "µ") for name in MICROVOLTS}
        self.unit.offer({None: "auto", **units}, entry.reading.unit)
        self.rate = QLineEdit(f"{entry.reading.rate:.10g}" if entry.reading.rate else "")
        self.rate.textEdited.connect(lambda: self._change())
        self.reuse = QCheckBox()
        self.reuse.setChecked(True)
        self.reuse.hide()
        self.text, self.request = label(wrap=True), label(role="problem", wrap=True)
        self.plot = PlotView("Preview of the traces")
        self.plot.show_figure(None, "Reading…")
        form = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for title, widget in [
            ("Signal", self.data),
            ("Axes", self.axes),
            ("Labels", self.labels),
            ("Rate (Hz)", self.rate),
            ("Unit", self.unit),
        ]:
            widget.setAccessibleName(title)
            form.addRow(title, widget)
        hint = label("With the right axes, the traces look like EEG.", "muted", wrap=True)
        side = holding(down(form, self.reuse, self.request, STRETCH, hint))
        side.setFixedWidth(side.fontMetrics().horizontalAdvance("n") * 48)
        picture = card(self.text, self.plot, grow=self.plot)
        title = f"Import {entry.path.name}"
        self.window = dialog(parent, title, across(side, picture, grow=picture), "Import")
        self.setParent(self.window)
        self.accept = self.window.findChildren(QDialogButtonBox)[0].buttons()[0]
        self.accept.setEnabled(False)
        self.window.accepted.connect(self._keep)
        self.window.finished.connect(self._stop)
        self.window.resize(980, 520)
        self.window.open()
        entries = document.workspace.recordings

        def read() -> Iterator[tuple[Contents, list[Path]]]:
            yield read_contents(entry.path), sharing(entry, entries)

        document.jobs.start(self, read, self._on_read, self.plot.show_problem, step="Reading")

    def _stop(self) -> None:
        self._document.jobs.cancel(self)

    def _on_read(self, found: tuple[Contents, list[Path]]) -> None:
        self._contents, self._similar = found
        self.reuse.setText(f"Read {counted(len(self._similar), 'similar file')} like this too")
        self.reuse.setVisible(bool(self._similar))
        self._change()

    def _on_data(self, name: str) -> None:
        self._change(data=name, axes=None, labels=self._reading.own_labels)

    def _on_labels(self, choice: Any) -> None:
        if choice is _FROM_FILE:
            folder = str(self._entry.path.parent)
            name, _ = QFileDialog.getOpenFileName(self.window, "Labels", folder)
            choice = Path(name) if name else self._reading.labels
        self._change(labels=choice or ())

    def _change(self, **settings: Any) -> None:
        self.accept.setEnabled(False)
        self._reading = self._reading.but(**settings)
        try:
            self._reading = self._reading.but(rate=typed_number(self.rate) or None)
        except InputError:
            self._stop()
            self.request.setText("The rate is a number above 0, such as 250.")
            return
        if self._contents:
            work = partial(_look, self._contents, self._reading)
            self._document.jobs.start(
                self, work, self._show, self.plot.show_problem, step="Reading"
            )

    def _show(self, outcome: tuple[Preview, Titles, str | None]) -> None:
        found, titles, data = outcome
        self._reading = reading = found.reading
        self.data.offer(titles["data"], data)
        self.axes.offer(
            titles["axes"], ",".join(found.layout.axes) if found.layout else reading.axes
        )
        self.labels.offer(titles["labels"], next(iter(reading.labels), None))
        requests = []
        if found.proposed:
            flags = " and ".join(f"--{name}" for name in found.proposed)
            requests.append(in_window_words(f"The file leaves {flags} open. Check the proposal."))
        if found.needs_rate:
            requests.append(f"Type in the sampling rate. Until then, {STAND_IN_RATE} Hz is drawn.")
        self.request.setText("\n\n".join(requests))
        self.text.setText(found.text if found.traces else "")
        self.accept.setEnabled(bool(found.traces) and not found.needs_rate)
        if page := found.traces:
            self.rate.setPlaceholderText(
                "needed" if found.needs_rate else f"{page.recording.rate:g}"
            )
            shown = range(min(SHOWN_CHANNELS, len(page.channels)))
            spacing = float(f"{6 * np.median(page.values[shown].std(axis=1)):.1g}") or 1
            self.plot.show_figure(traces_figure(page, shown, spacing, None, 0))
        else:
            self.plot.show_figure(None, found.text)

    def _keep(self) -> None:
        own = {name: getattr(self._reading, name) for name in ANSWERED}
        workspace = self._document.workspace.with_reading([self._entry.path], **own)
        if self.reuse.isChecked():
            earlier = {name: getattr(Reading(), name) for name in answer_of(self._entry.reading)}
            workspace = workspace.with_reading(self._similar, **earlier | answer_of(self._reading))
        self._document.edit("importing arrays", workspace)


def _look(contents: Contents, reading: Reading) -> Iterator[tuple[Preview, Titles, str | None]]:
    """The preview, the titles of each list's choices, and the signal that they are for."""
    found, signals = preview(contents, reading), signal_choices(contents)
    data = found.layout.data if found.layout else found.reading.data
    data = data if data in signals else next(iter(signals), None)
    shape = contents.variables[data].shape if data else ()
    axes = {
        ",".join(order): " × ".join(
            map(counted, shape, (a.replace("time", "sample") for a in order))
        )
        for order in axes_choices(len(shape))
    }
    labels: dict[Any, str] = {None: "auto"}
    labels |= {name: title_of(name, v.shape) for name, v in vectors(contents, data or "").items()}
    labels |= {given: Path(given).name for given in reading.labels if given not in labels}
    titles: Titles = {
        "data": {name: title_of(name, contents.variables[name].shape) for name in signals},
        "axes": axes,
        "labels": labels | {_FROM_FILE: "from a file…"},
    }
    yield found, titles, data
