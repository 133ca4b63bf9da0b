"""The sidebar and the views, once there is something to show."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QScrollArea, QTabWidget, QWidget

from eegclass.gui.banner import Banner
from eegclass.gui.document import Document
from eegclass.gui.file_watch import FileWatch
from eegclass.gui.preferences import restore_splitters
from eegclass.gui.session import Session
from eegclass.gui.sidebar.classes import ClassPickers
from eegclass.gui.sidebar.recordings import RecordingList
from eegclass.gui.sidebar.settings import SettingsForm
from eegclass.gui.views import VIEWS
from eegclass.gui.views.study import StudyView
from eegclass.gui.views.view import View
from eegclass.gui.widgets import STRETCH, across, card, down, holding, label, splitter


class Workbench(QWidget):
    described = Signal(str, object)  # a summary of what the view is about, and its notes

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.session = session = Session(document, self)
        self.watch = FileWatch(session)
        self.recordings = RecordingList(session, self.watch)
        self.classes, self.settings = ClassPickers(session), SettingsForm(session)
        self.banner = Banner(session, self.watch)
        self._pooled = label(role="muted")
        heading = across(label("Recordings", "heading"), STRETCH, self._pooled)
        choices = QScrollArea(widgetResizable=True)
        choices.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        choices.setWidget(
            holding(
                down(card(self.classes), settings := card(self.settings, STRETCH), grow=settings)
            )
        )
        self._sidebar = sidebar = splitter(
            "sidebar", True, {card(heading, self.recordings): 1, choices: 1}
        )
        sidebar.setStretchFactor(0, 1)
        self.settings.expanded.connect(self._make_room)
        self.classes.grown.connect(self._fit_classes, Qt.ConnectionType.QueuedConnection)
        sidebar.setMinimumWidth(self.fontMetrics().horizontalAdvance("n") * 34)

        self.tabs = QTabWidget()
        self.views: dict[str, View] = {}
        for title in VIEWS:
            self.tabs.addTab(holding(down()), title)
        self.tabs.currentChanged.connect(self._make_view)
        self._make_view()
        main = holding(down(self.banner, self.tabs, grow=self.tabs))
        whole = splitter("workbench", False, {sidebar: 1, main: 1})
        whole.setSizes([sidebar.minimumWidth(), 100])
        whole.setStretchFactor(1, 1)
        self.setLayout(down(whole))
        self.setContentsMargins(8, 4, 8, 6)
        document.changed.connect(self._count_pool)
        session.changed.connect(self._describe)
        self.tabs.currentChanged.connect(self._describe)
        session.wants_compare.connect(self._show_compare)

    @property
    def view(self) -> View:
        return self.views[self.tabs.tabText(self.tabs.currentIndex())]

    def show_view(self, title: str) -> View:
        self.tabs.setCurrentIndex(list(VIEWS).index(title))
        return self.view

    def pin_shown(self) -> None:
        if isinstance(self.view, StudyView):
            self.session.said.emit(
                "A group's curves cannot be pinned. Click a participant for theirs."
            )
        else:
            self.session.pin_shown()

    def _fit_classes(self) -> None:
        self._make_room(self.settings.is_expanded)

    def _make_room(self, expanded: bool) -> None:
        """The list of recordings takes the height that the classes and the settings leave."""
        total = self.height() - 16
        wanted = self.classes.sizeHint().height() + self.settings.sizeHint().height() + 40
        wanted = min(total * 4 // 5 if expanded else wanted, total - 90)
        self._sidebar.setSizes([total - wanted, wanted])

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._fit_classes()

    def _show_compare(self) -> None:
        self.show_view("Compare")

    def _make_view(self) -> None:
        """A view is made when its tab is first opened."""
        title = self.tabs.tabText(self.tabs.currentIndex())
        if title not in self.views and (layout := self.tabs.currentWidget().layout()):
            self.views[title] = view = VIEWS[title](self.session)
            layout.addWidget(view)
            restore_splitters(view)
            view.show()

    def _describe(self) -> None:
        """A study has its own summary and notes."""
        table = None if isinstance(self.view, StudyView) else self.session.table
        self.described.emit(table.design.summary if table else "", table.notes if table else ())

    def _count_pool(self) -> None:
        pooled = len(self.session.document.workspace.pool)
        self._pooled.setText(f"{pooled} pooled" if pooled > 1 else "")
