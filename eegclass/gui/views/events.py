"""The events of the open recordings, and classes built from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem

from eegclass.errors import InputError
from eegclass.gui.plots import PlotView
from eegclass.gui.session import Session
from eegclass.gui.sidebar.classes import choose_classes
from eegclass.gui.views.rule_editor import RuleEditor
from eegclass.gui.views.sending import Sender, of_signal
from eegclass.gui.views.view import View
from eegclass.gui.widgets import (
    STRETCH,
    Choice,
    across,
    button,
    card,
    down,
    label,
    splitter,
    swatch,
)
from eegclass.plotting.colours import series_colour
from eegclass.project.building import ClassPreview, events_table, preview, split
from eegclass.project.kept import Origin
from eegclass.recordings import Recording
from eegclass.settings.fields import by_file
from eegclass.table import Table
from eegclass.trials.picking import fields_of, names_in, pick
from eegclass.trials.rules import Rule, as_list, class_texts

MOST_LISTED = 1000  # kinds of event; a pattern reaches the others
TICKED, UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


@dataclass(frozen=True)
class _Draft:
    rule: Rule
    name: str = ""  # as typed; without one, the class is named for its rule


def _list(*titles: str) -> QTreeWidget:
    widget = QTreeWidget()
    widget.setRootIsDecorated(False)
    widget.setUniformRowHeights(True)
    widget.setHeaderLabels(titles)
    widget.header().setStretchLastSection(False)
    widget.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    widget.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    return widget


def _items(listing: QTreeWidget) -> list[QTreeWidgetItem]:
    return listing.findItems("", Qt.MatchFlag.MatchContains)


def _seconds(value: float | None) -> str:
    return f"{value:.3g} s" if value and value < 1000 else f"{value:,.0f} s" if value else ""


class EventsView(View):
    """Edits stay drafts, with a preview, until the user puts them to use."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._recordings: Sequence[Recording] = ()
        self._kinds: Table | None = None
        self._drafts: list[_Draft] = []
        self._preview: ClassPreview | None = None
        self._shown: object = None

        self.timeline = PlotView("Timeline of events")
        Sender(self.timeline, session, self._origin)
        self.classes = _list("Class", "Events")
        self.classes.currentItemChanged.connect(self._show_draft)
        self.name = QLineEdit(placeholderText="Name of the class")
        self.name.textEdited.connect(self._on_edit)
        self.add = button("Add", self._on_add, "link")
        self.remove = button("Remove", self._on_remove, "link")
        heading = across(label("1. Choose a class", "heading"), STRETCH, self.remove, self.add)
        first = card(heading, self.classes, self.name, grow=self.classes)

        self.events = _list("Event", "Count", "Lasts", "Next in")
        self.events.setSelectionMode(self.events.SelectionMode.NoSelection)
        self.events.itemChanged.connect(self._on_tick)
        self.pattern = QLineEdit(placeholderText="Or type a pattern, such as S1*")
        self.pattern.textEdited.connect(self._on_pattern)
        heading = across(label("2. Tick its events", "heading"), STRETCH)
        second = card(heading, self.events, self.pattern, grow=self.events)

        self.editor = RuleEditor()
        self.editor.edited.connect(self._on_edit)
        self.splitting = Choice(self._on_split).shrinkable()
        splitting = across(label("One class for each"), self.splitting, grow=self.splitting)
        third = card(
            label("3. Narrow them, or split them", "heading"), self.editor, splitting, STRETCH
        )

        self.status = label(wrap=True)
        self.use = button("Use these classes", self._on_use)
        builder = splitter("event-builder", False, {first: 24, second: 36, third: 40})
        self.body = splitter("events", True, {card(self.timeline): 42, builder: 58})
        self.setLayout(
            down(self.body, across(self.status, self.use, grow=self.status), grow=self.body)
        )

    def tables(self) -> list[Table]:
        self.catch_up()
        return [self._kinds] if self._kinds else []

    def refresh(self) -> None:
        """The drafts outlast changes of other settings."""
        visit = self.session.visit
        if not visit and not self.session.problem:
            return
        shown = visit and (visit.recordings, visit.request.classes)
        if shown == self._shown and visit:
            return
        self._shown, self._recordings = shown, visit.recordings if visit else ()
        self._kinds = events_table(self._recordings)
        self.events.clear()
        for name, count, duration, gap in self._kinds.rows[:MOST_LISTED]:
            self.events.addTopLevelItem(
                QTreeWidgetItem([name, f"{count:,}", _seconds(duration), _seconds(gap)])
            )
        fields = fields_of(self._recordings)
        ways = {"": "…", "after": "event before", "followed by": "event after"}
        self.splitting.offer(ways | {name: f"value of {name}" for name in fields}, "")
        of_events = visit and not by_file(visit.request.settings.class_from)
        self._set_drafts(self._drafts_of(visit.request.classes if visit and of_events else ()))

    def _drafts_of(self, specs: Sequence[str]) -> list[_Draft]:
        picked = [pick(self._recordings, spec) for spec in specs]
        unnamed = class_texts([each.rule for each in picked])
        drafts = [
            _Draft(each.rule, "" if each.name == pick(self._recordings, text).name else each.name)
            for each, text in zip(picked, unnamed, strict=True)
        ]
        return drafts or [_Draft(Rule(""))] * 2

    def _set_drafts(self, drafts: list[_Draft], current: int = 0) -> None:
        self._drafts = drafts
        self.classes.clear()
        for number in range(len(drafts)):
            QTreeWidgetItem(self.classes).setIcon(0, swatch(QColor(series_colour(number))))
        self.classes.setCurrentItem(_items(self.classes)[current])
        self.remove.setVisible(len(drafts) > 2)
        self._start_preview()

    @property
    def _current(self) -> int:
        return self.classes.currentIndex().row()

    def _show_draft(self, item: QTreeWidgetItem | None) -> None:
        if item:
            draft = self._drafts[self.classes.indexOfTopLevelItem(item)]
            self.name.setText(draft.name)
            by_ticks = as_list(self._show_ticks(draft.rule.events))
            self.pattern.setText("" if by_ticks == draft.rule.events else draft.rule.events)
            self.editor.show_rule(self._recordings, draft.rule)

    def _show_ticks(self, events: str) -> list[str]:
        known = [row[0] for row in self._kinds.rows] if self._kinds else []
        try:
            names = set(names_in(events, known)) if events else set()
        except InputError:  # the preview says which names it fits
            names = set()
        with QSignalBlocker(self.events):
            for item in _items(self.events):
                item.setCheckState(0, TICKED if item.text(0) in names else UNTICKED)
        return [name for name in known if name in names]

    def _on_tick(self) -> None:
        self.pattern.clear()
        self._edit(
            as_list(item.text(0) for item in _items(self.events) if item.checkState(0) == TICKED)
        )

    def _on_pattern(self, text: str) -> None:
        self._show_ticks(text.strip())
        self._edit(text.strip())

    def _on_edit(self) -> None:
        self._edit(self._drafts[self._current].rule.events)

    def _edit(self, events: str) -> None:
        self._drafts[self._current] = _Draft(self.editor.rule(events), self.name.text())
        self._start_preview()

    def _on_add(self) -> None:
        """The new class starts with the clauses of the chosen one."""
        rule = replace(self._drafts[self._current].rule, events="")
        self._set_drafts([*self._drafts, _Draft(rule)], len(self._drafts))

    def _on_remove(self) -> None:
        self._set_drafts([d for number, d in enumerate(self._drafts) if number != self._current])

    def _on_split(self, way: str) -> None:
        """The chosen class gives way to its parts, and so do the others."""
        self.splitting.setCurrentIndex(0)
        if not way:
            return
        rule = self._drafts[self._current].rule
        rule = Rule(
            rule.events or "*",
            tuple(each for each in rule.conditions if each.field != way),
            tuple(each for each in rule.neighbours if each.relation != way),
            rule.until,
        )
        try:
            self._set_drafts([_Draft(each) for each in split(self._recordings, rule, way)])
        except InputError as error:
            self.status.setText(str(error))

    def _start_preview(self) -> None:
        self._preview, recordings = None, self._recordings
        self.use.setEnabled(False)
        self.body.setEnabled(bool(_items(self.events)))
        if not _items(self.events):
            self.session.jobs.cancel(self)
            self.status.clear()
            self.timeline.show_figure(None, "There are no events." if recordings else "")
            return
        texts = class_texts([d.rule for d in self._drafts], [d.name for d in self._drafts])
        specs = [text if d.rule.events else "" for d, text in zip(self._drafts, texts, strict=True)]
        self.session.jobs.start(
            self, lambda: [preview(recordings, specs)], self._on_preview, step="Counting events"
        )

    def _origin(self) -> Origin | None:
        specs = self._preview.specs if self._preview else ()
        return of_signal(self.session, "timeline", specs=specs)

    def _on_preview(self, found: ClassPreview) -> None:
        self._preview, visit = found, self.session.visit
        self.timeline.show_figure(found.timeline)
        for item, name, count in zip(_items(self.classes), found.names, found.counts, strict=True):
            item.setText(0, name)
            item.setText(1, f"{count:,}")
        in_use = visit and found.specs == visit.request.classes
        self.status.setText(found.problem or "   ·   ".join(found.specs))
        self.use.setEnabled(not found.problem and not in_use)

    def _on_use(self) -> None:
        if self._preview:
            choose_classes(self.session, self._preview.specs, of_events=True)
