"""The sidebar, the heading, the tabs and the drawers, once there is something to show."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QWidget

from eegclass.gui.banner import Banner
from eegclass.gui.document import Document
from eegclass.gui.file_watch import FileWatch
from eegclass.gui.preferences import restore_splitters
from eegclass.gui.session import Session
from eegclass.gui.sidebar.classes import ClassPickers
from eegclass.gui.sidebar.participants import Participants
from eegclass.gui.sidebar.settings import SettingsForm
from eegclass.gui.tabs import Tabs
from eegclass.gui.views.pinned import PinnedView
from eegclass.gui.views.view import View
from eegclass.gui.widgets import STRETCH, across, button, card, down, holding, label, splitter
from eegclass.project.people import pool_words
from eegclass.settings.request import DESIGNS
from eegclass.words import counted

PINS = "Pins"
DRAWER_SHARE = 0.8  # of the pages' width, which the pins cover


class Workbench(QWidget):
    described = Signal(str, object)  # how what is shown was analysed, and its notes

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.session = session = Session(document, self)
        self.watch = FileWatch(session)
        self.participants = Participants(session, self.watch)
        self.tree = self.participants.tree
        self.classes, self.settings = ClassPickers(session), SettingsForm(session)
        self._above_settings = card(self.participants), card(self.classes)
        self._form = QScrollArea(widgetResizable=True)
        self._form.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._form.setWidget(holding(down(self.settings.more, STRETCH), "paper"))
        self._form.hide()
        settings = card(self.settings, self._form, grow=self._form)
        sidebar = holding(down(*self._above_settings, settings, grow=self._above_settings[0]))
        sidebar.setMinimumWidth(self.fontMetrics().horizontalAdvance("n") * 32)

        self.heading = label(role="subject", wrap=True)
        self.heading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.pins_button = button(PINS, about="Results that you have pinned, side by side.")
        self.pins_button.setCheckable(True)
        self.corner = across(self.pins_button)
        self.banner = Banner(session, self.watch)
        self.tabs = Tabs(session, self.banner)
        self._pins: PinnedView | None = None
        self._drawer = holding(down(), "drawer", 8)
        self._drawer.setParent(self.tabs)
        self._drawer.hide()
        top = across(self.heading, self.corner, grow=self.heading)
        main = holding(down(top, self.tabs, grow=self.tabs))
        main.layout().setSpacing(0)  # type: ignore[union-attr]
        whole = splitter("frame", False, {sidebar: 1, main: 1})
        whole.setSizes([sidebar.minimumWidth(), 100])
        whole.setStretchFactor(1, 1)
        self.setLayout(down(whole))
        self.setContentsMargins(8, 2, 8, 6)

        self.tabs.installEventFilter(self)
        self.tabs.turned.connect(self.close_pins)
        self.pins_button.toggled.connect(self._show_pins)
        self.settings.expanded.connect(self._show_more_settings)
        session.changed.connect(self._describe)
        session.people.changed.connect(self._describe)
        session.pins_changed.connect(self._count_pins)
        session.wants_page.connect(self.show_view)

    @property
    def view(self) -> View:
        return self._pins if self._pins and self.pins_button.isChecked() else self.tabs.view

    def show_view(self, title: str) -> View:
        """A page, a tab's last page, or the pins."""
        if title == PINS:
            self.pins_button.setChecked(True)
        else:
            self.tabs.show_page(title)
        return self.view

    def close_pins(self) -> None:
        self.pins_button.setChecked(False)

    def close_drawers(self) -> bool:
        """Whether any was open."""
        were_open = self.pins_button.isChecked() or self.settings.is_expanded
        self.close_pins()
        if self.settings.is_expanded:
            self.settings.toggle_more()
        return were_open

    def _show_more_settings(self, expanded: bool) -> None:
        """The drawer rises over the rest of the sidebar, and leaves the results in view."""
        for part in self._above_settings:
            part.setVisible(not expanded)
        self._form.setVisible(expanded)

    def _show_pins(self, shown: bool) -> None:
        if not self._pins and (layout := self._drawer.layout()):
            self._pins = PinnedView(self.session)
            layout.addWidget(self._pins)
            restore_splitters(self._pins)
        self._place_drawer()
        self._drawer.setVisible(shown)
        self._drawer.raise_()

    def _place_drawer(self) -> None:
        room = self.tabs.rect()
        left = round(room.width() * (1 - DRAWER_SHARE))
        self._drawer.setGeometry(room.adjusted(left, self.tabs.bar.height() + 2, 0, 0))

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place_drawer()
        return False

    def _count_pins(self) -> None:
        count = len(self.session.document.workspace.pins)
        self.pins_button.setText(f"{PINS} ({count})" if count else PINS)

    def _describe(self) -> None:
        session = self.session
        of_group = session.selection.group
        words = self._group_words() if of_group else self._pool_words()
        self.heading.setText("  ·  ".join(filter(None, words)))
        summary = session.table.design.summary if session.table and not of_group else ""
        self.described.emit(summary, session.notes)

    def _pool_words(self) -> Iterator[str]:
        session = self.session
        pool, visit, table = session.document.workspace.pool, session.visit, session.table
        tested = [entry.path for entry in pool if entry.held_out]
        tested = tested if len(tested) < len(pool) else []
        yield from self._named([entry.path for entry in pool if entry.path not in tested])
        if tested:
            yield f"tested on {' '.join(self._named(tested))}"
        if table:
            yield " vs ".join(table.classes)
            yield counted(len(table.design.trials), "trial")
            yield "simulated" if table.simulated and "simulated" not in pool[0].path.name else ""
        elif visit:
            yield " vs ".join(spec.partition("=")[0] for spec in visit.request.classes)

    def _named(self, files: Sequence[Path]) -> list[str]:
        return pool_words(files, self.session.people.everyone)

    def _group_words(self) -> Iterator[str]:
        plan, study = self.session.group.plan, self.session.group.study
        yield "Group"
        if plan:
            people = counted(len(plan.participants), "participant")
            partial = study and len(study.subjects) < len(plan.participants)
            yield f"{len(study.subjects)} of {people}" if study and partial else people
            if len(plan.runs) > len(plan.participants) or any(run.run for run in plan.runs):
                yield plan.which_runs
            named = (spec.partition("=")[0] for spec in plan.groups or plan.request.classes)
            yield " vs ".join(study.classes if study else named)
            yield DESIGNS[plan.design]
