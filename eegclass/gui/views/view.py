"""What every page has in common."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, QPoint, QTimer
from PySide6.QtWidgets import QWidget

from eegclass.comparison import ResultTable
from eegclass.errors import InputError
from eegclass.gui.jobs import window_first
from eegclass.gui.plots import PlotView
from eegclass.gui.session import Session
from eegclass.gui.widgets import Choice, across
from eegclass.plotting.marks import Figure
from eegclass.settings.catalogue import title_of_classifier
from eegclass.studies import Study
from eegclass.table import Table

PATIENCE = 120  # ms: results that are complete by then are drawn once, without a flicker
NO_GROUP = (
    "A group needs two or more participants. Open more recordings, or say under Design whose "
    "these are."
)


class View(QWidget):
    """It redraws when the session has changed, but only while it can be seen."""

    of_group = False  # whether it has anything to show while the group is chosen

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.selection = session, session.selection
        self.corner = QWidget(self)  # it is shown beside the pages' buttons, to save a line
        self.corner.hide()
        self.stale = True
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.catch_up)
        session.changed.connect(self.invalidate)

    def refresh(self) -> None:
        raise NotImplementedError

    def figures(self) -> list[Figure]:
        """What it shows now, for export. The main figure comes first."""
        self.catch_up()
        plots = [plot for plot in self.findChildren(PlotView) if plot.isVisible()]
        plots.sort(key=lambda plot: plot.mapTo(self, QPoint()).manhattanLength())
        return [plot.figure for plot in plots if plot.figure]

    def tables(self) -> list[Table]:
        """The numbers behind what it shows, beyond the tables of the comparison."""
        return []

    def wanted_table(self) -> ResultTable | None:
        """The session's answer. To want the group's is what starts its study."""
        if self.selection.group and self.session.people.has_group:
            self.session.group.want()
        return self.session.answer

    def wanted_study(self) -> Study | None:
        table = self.wanted_table()
        return table if isinstance(table, Study) else None

    @property
    def settled(self) -> bool:
        """Whether what is to be drawn is all there, so that waiting would gain nothing."""
        answer = self.session.answer
        return bool(self.session.trouble or (answer and answer.complete))

    @property
    def waiting(self) -> str:
        """What to say in place of a plot that is not there."""
        if self.selection.group and not self.session.people.has_group:
            return NO_GROUP
        return "" if self.session.trouble else "Computing…"

    def invalidate(self) -> None:
        self.stale = True
        if self.isVisible() and (self.settled or not self._timer.isActive()):
            self._timer.start(0 if self.settled else PATIENCE)

    def catch_up(self) -> None:
        if self.stale:
            self.stale = False
            with window_first():
                self.refresh()

    def link(self, plot: PlotView) -> PlotView:
        """Join a plot whose keys are rows to the selection and the hover."""
        plot.hovered.connect(self.selection.hover)
        plot.picked.connect(self.selection.pick)
        self.selection.hover_changed.connect(plot.highlight)
        plot.describe = self.describe
        return plot

    def describe(self, row: str, x: float, y: float) -> str:
        table = self.session.answer
        results = [table.column(name).get(row) for name in table.features] if table else []
        return "\n".join([row, *(f"{r.cell.features}: {r.headline}" for r in results if r)])

    def showEvent(self, _: QEvent) -> None:
        self.invalidate()

    def hideEvent(self, _: QEvent) -> None:
        self._timer.stop()


class FetchingView(View):
    """A page whose content is computed by a job, whenever what it asks for has changed."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__(session)
        self.plot = PlotView(name)
        self.found: Any = None
        self._asked: object = None

    def fetch(self, asked: object, compute: Callable[[], Any], step: str = "Working") -> None:
        if asked != self._asked:
            self._asked, self.found = asked, None
            self.session.jobs.start(
                self, lambda: [compute()], self._on_found, self._on_problem, step=step
            )

    def say(self, message: str) -> None:
        self.session.jobs.cancel(self)
        self._asked = None
        self._on_problem(InputError(message))

    def draw(self) -> None:
        raise NotImplementedError

    def _on_found(self, found: Any) -> None:
        self.found = found
        self.draw()

    def _on_problem(self, problem: InputError) -> None:
        self.found = None
        for plot in self.findChildren(PlotView):
            plot.show_figure(None, str(problem) if plot is self.plot else "")


class RecordingChoice(Choice):
    """Chooses one of the recordings that are shown, by its number."""

    def __init__(self, view: View) -> None:
        super().__init__(lambda _: view.invalidate(), name="Recording")
        self._session = view.session

    def refresh(self) -> None:
        if visit := self._session.visit:  # while they are opened again, the choice stays
            self.offer(dict(enumerate(recording.name for recording in visit.recordings)))
            self.setVisible(len(visit.recordings) > 1)


class ColumnChoice(QWidget):
    """Chooses the features and, where there are several, the classifier."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, select = session, session.selection.select
        self.features = Choice(lambda name: select(features=name), name="Features")
        self.classifier = Choice(lambda name: select(classifier=name), name="Classifier")
        self.setLayout(across(self.classifier, self.features))
        self.refresh()

    def refresh(self) -> None:
        session = self._session
        settings = session.document.workspace.settings
        self.features.offer(settings.features, session.features)
        titles = {name: title_of_classifier(name) for name in settings.classifier}
        self.classifier.offer(titles, session.selection.classifier)
        self.classifier.setVisible(len(titles) > 1)
