"""Scrolling traces, with events and trials."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QScrollBar

from eegclass.errors import InputError
from eegclass.gui.plots import PlotView
from eegclass.gui.session import Session
from eegclass.gui.views.sending import Sender, of_signal
from eegclass.gui.views.view import RecordingChoice, View
from eegclass.gui.widgets import STRETCH, Choice, across, card, down, label
from eegclass.questions.signals import CHANNEL, TRIAL, Traces, traces, traces_figure

TICKS = 10  # steps of the scroll bar in a second
SPACINGS = 10, 20, 50, 100, 200, 500, 1000, 5000


class TracesView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.file = RecordingChoice(self)
        self.length = Choice(lambda _: self.invalidate())
        self.length.offer({seconds: f"{seconds} s" for seconds in (2, 5, 10, 20, 30, 60)}, 10)
        self.spacing = Choice(
            lambda _: self._draw(), {0: "auto µV"} | {v: f"{v} µV" for v in SPACINGS}
        )
        self.plot = PlotView("Traces")
        self.plot.describe = self._describe
        self.plot.picked.connect(self._on_click)
        self.plot.resized.connect(self._draw)
        self.time = QScrollBar(Qt.Orientation.Horizontal)
        self.time.valueChanged.connect(self._fetch)
        self.rows = QScrollBar(Qt.Orientation.Vertical)
        self.rows.valueChanged.connect(self._draw)
        hint = label(
            "Click a trace or a trial to mark it as bad, and again to restore it.", "muted"
        )
        tools = across(
            label("Traces", "heading"), hint, STRETCH, self.file, self.length, self.spacing
        )
        body = across(self.plot, self.rows, grow=self.plot)
        self.setLayout(down(card(tools, body, self.time, grow=body)))
        self.traces: Traces | None = None
        self._drawn: dict[str, object] = {}
        Sender(self.plot, session, lambda: of_signal(session, "traces", **self._drawn))
        self._asked: object = None
        self._fetching = False
        self._auto_spacing = 0

    def refresh(self) -> None:
        visit = self.session.visit
        if not visit:
            self.session.jobs.cancel(self)
            self.traces, self._asked, self._fetching = None, None, False
            self.plot.show_figure(None, self.waiting)
            return
        self.file.refresh()
        length = self.length.value
        self.time.setPageStep(length * TICKS)
        self.time.setSingleStep(length)
        self.time.setMaximum(
            max(0, int(np.ceil((visit.recordings[self.file.value].duration - length) * TICKS)))
        )
        self._fetch()
        self._draw()

    def _fetch(self) -> None:
        """One page is read at a time, and then the newest, so that scrolling never starves."""
        visit, file, length = self.session.visit, self.file.value, self.length.value
        if not visit or file is None or file >= len(visit.recordings):
            return
        start = self.time.value() / TICKS
        asked = visit, file, start, length
        same_signal = isinstance(self._asked, tuple) and self._asked[:2] == asked[:2]
        if asked != self._asked and not (self._fetching and same_signal):
            if not same_signal:
                self._auto_spacing = 0
            self._asked, self._fetching = asked, True
            self.session.jobs.start(
                self,
                lambda: [traces(visit.recordings[file], visit.request, start, length)],
                self._on_traces,
                self._on_problem,
                step="Reading",
            )

    def _on_traces(self, page: Traces) -> None:
        self.traces, self._fetching = page, False
        if not self._auto_spacing:
            typical = 6 * np.median(np.nan_to_num(page.values).std(1)) if page.values.size else 0
            self._auto_spacing = next((v for v in SPACINGS if v >= typical), SPACINGS[-1])
        self._fetch()
        self._draw()

    def _on_problem(self, problem: InputError) -> None:
        self.traces, self._fetching = None, False
        self.plot.show_problem(problem)

    def _draw(self) -> None:
        page, table = self.traces, self.session.table
        if not page:
            return
        selected = self.selection.rows
        order = sorted(
            range(len(page.channels)), key=lambda i: page.channels[i].name not in selected
        )
        fitting = max(2, int(self.plot.height() * 0.88 - 50) // (self.fontMetrics().height() + 6))
        self.rows.setPageStep(fitting)
        self.rows.setMaximum(max(0, len(order) - fitting))
        shown = order[self.rows.value() :][:fitting]
        spacing = self.spacing.value or self._auto_spacing or 100
        trials = table.design.trials if table else None
        self._drawn = {
            "file": self.file.value,
            "stretch": (self.time.value() / TICKS, self.length.value),
            "channels": tuple(page.channels[index].name for index in shown),
            "spacing": spacing,
            "trials": trials is not None,
        }
        self.plot.show_figure(
            traces_figure(page, shown, spacing, trials, self.file.value, selected)
        )

    def _describe(self, key: str, x: float, y: float) -> str:
        if not key.startswith(TRIAL):
            return key.removeprefix(CHANNEL)
        onset, table = float(key.removeprefix(TRIAL)), self.session.table
        dropped = table.design.trials.dropped if table else ()
        why = [d.reason for d in dropped if (d.file, d.onset) == (self.file.value, onset)]
        return f"The trial at {onset:.2f} s" + "".join(f", dropped: {reason}" for reason in why[:1])

    def _on_click(self, keys: list[str]) -> None:
        if keys and self.traces:
            path, key = self.traces.recording.path, keys[0]
            if key.startswith(CHANNEL):
                self.session.mark(path, "channels", key.removeprefix(CHANNEL))
            else:
                self.session.mark(path, "trials", float(key.removeprefix(TRIAL)))

    def wheelEvent(self, event: QWheelEvent) -> None:
        """The wheel moves through time, and with Shift through the channels."""
        turn = event.angleDelta().x() + event.angleDelta().y()
        bar = self.rows if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else self.time
        bar.setValue(bar.value() - round(turn / 120 * bar.singleStep()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key
        moves = {
            key.Key_Left: (self.time, -1),
            key.Key_Right: (self.time, 1),
            key.Key_Up: (self.rows, -1),
            key.Key_Down: (self.rows, 1),
        }
        if move := moves.get(key(event.key())):
            move[0].setValue(move[0].value() + move[1] * max(1, move[0].pageStep() // 4))
        else:
            event.ignore()
