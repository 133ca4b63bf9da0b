"""The button on a plot that sends it to the sheet."""

from collections.abc import Callable, Sequence
from functools import partial
from string import ascii_uppercase
from typing import Any

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from eegclass.gui.plots import PlotView
from eegclass.gui.session import Session
from eegclass.gui.widgets import add_action, caption, tip
from eegclass.project.kept import HALF, WHOLE, Origin, SheetPanel
from eegclass.project.origins import of_focus, of_group, origin_of

SEND = "Send to sheet"
ON_SENDING = "Make a plot a lettered panel of the figure on the sheet."
MOST_IN_A_HALF = 4  # plots; more need the sheet's whole width
MOST_NAMES_IN_A_HALF = 32


class Sender(QPushButton):
    """It shows while the pointer is on the plot. A button at the top offers the same."""

    def __init__(
        self, plot: PlotView, session: Session, origin: Callable[[], Origin | None]
    ) -> None:
        super().__init__(SEND, plot, autoDefault=False)
        self.plot, self._session, self._origin = plot, session, origin
        self.setToolTip(tip(ON_SENDING))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.clicked.connect(self.send)
        self.hide()
        action = QAction(SEND, self)
        action.triggered.connect(self.send)
        plot.addAction(action)
        plot.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        plot.installEventFilter(self)
        plot.viewport().installEventFilter(self)
        self._sent = False  # then it stays away until the pointer has left

    def send(self) -> None:
        figure = self.plot.figure
        names = max((len(plot.x.ticks or ()) for plot in figure.plots), default=0) if figure else 0
        wide = figure and (len(figure.plots) > MOST_IN_A_HALF or names > MOST_NAMES_IN_A_HALF)
        send(self._session, self._origin() if figure else None, WHOLE if wide else HALF)
        self._sent = True
        self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseMove and self.plot.figure and not self._sent:
            self.adjustSize()
            self.move(self.plot.width() - self.width() - 2, 2)
            self.show()
        elif event.type() == QEvent.Type.Leave and watched is self.plot:
            self._sent = False
            self.hide()
        return False


def of_answer(session: Session, what: str, rows: Sequence[str], **more: Any) -> Origin | None:
    """For a plot of the table on the screen, which is the group's or the recordings'."""
    if not session.selection.group:
        return of_focus(what, session.focus, selected=rows, **more)
    classifier = session.answer.classifiers[0] if session.answer else None
    study, features = session.group.study, session.features
    return of_group(what, study, features=features, classifier=classifier, selected=rows, **more)


def of_signal(session: Session, what: str, **more: Any) -> Origin | None:
    """For a plot of the signal, which needs no table."""
    shown, rows = session.table or session.visit, session.selection.rows
    return origin_of(what, request=shown.request, selected=rows, **more) if shown else None


def send(session: Session, origin: Origin | None, width: int = HALF) -> None:
    if not origin:
        session.said.emit("There is no plot to send yet.")
        return
    with session.jobs.reporting():
        sheet = session.document.workspace.sheet.with_panel(SheetPanel(origin=origin, width=width))
        session.document.change("sending a plot to the sheet", sheet=sheet)
        letter = ascii_uppercase[len(sheet.panels) - 1]
        session.said.emit(
            f"This is now panel {letter} of the sheet. Click Sheet at the top to see it."
        )


def list_plots(menu: QMenu, view: QWidget, session: Session) -> None:
    """An entry for each plot of the view, and for the AUC table."""
    menu.clear()
    senders = view.findChildren(Sender)
    for sender in sorted(senders, key=lambda s: s.plot.mapTo(view, QPoint()).manhattanLength()):
        if sender.plot.isVisible() and sender.plot.figure:
            add_action(menu, caption(sender.plot.accessibleName()), sender.send)
    if origin := of_answer(session, "auc-table", session.selection.rows):
        add_action(menu, "AUC table", partial(send, session, origin))
    if menu.isEmpty():
        menu.addAction("This view has no plot").setEnabled(False)
