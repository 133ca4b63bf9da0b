"""The tree of participants and their runs. The rows that are selected are what is shown."""

from functools import partial
from pathlib import Path
from statistics import fmean

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QPoint, QPointF, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QMouseEvent, QPainter, QPixmap
from PySide6.QtWidgets import QHeaderView, QMenu, QSizePolicy, QTreeWidget, QTreeWidgetItem, QWidget

from eegclass.gui.dialogs import ask_which
from eegclass.gui.file_watch import FileWatch
from eegclass.gui.importing import ImportDialog
from eegclass.gui.people import Headline
from eegclass.gui.session import Session
from eegclass.gui.status import NotesLink
from eegclass.gui.theme import colour
from eegclass.gui.widgets import STRETCH, across, button, caption, down, in_window_words, label, tip
from eegclass.plotting.colours import STRONG
from eegclass.project.people import Files, Person
from eegclass.recordings.readers import is_array_file
from eegclass.studies.grouping import run_number, split, token
from eegclass.words import listed, natural

NAME, AUC = range(2)
POOLING = "Ctrl+click rows to pool them."
MOST_UNFOLDED = 1  # with more people, their runs are folded away


class Participants(QWidget):
    """The tree, under the one choice of runs for all."""

    def __init__(self, session: Session, watch: FileWatch) -> None:
        super().__init__()
        self._document, self._people = session.document, session.people
        self.tree = ParticipantTree(session, watch)
        self.filters = {
            name: button("", partial(self._ask, name), "field", f"Choose the {name} of everyone.")
            for name in ("tasks", "runs")
        }
        for widget in self.filters.values():
            widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            widget.hide()
        self.skipped = NotesLink("Files that were not taken for recordings", "skipped file")
        self.skipped.hide()
        self._order = button("AUC", self._sort, "link", "A red dot beats luck. Click to sort.")
        heading = across(label("Participants", "heading"), STRETCH, self._order)
        filters = across(*self.filters.values())
        self.setLayout(down(heading, filters, self.tree, self.skipped, grow=self.tree))
        self._people.changed.connect(self._name_filters)
        self._document.opened.connect(self._forget_skipped)

    def _forget_skipped(self) -> None:
        self.skipped.offer(())

    def _sort(self) -> None:
        self._people.rank(not self._people.ranked)
        self._order.setText("AUC ▾" if self._people.ranked else "AUC")

    def _offered(self, name: str) -> list[str]:
        runs = [run for person in self._people.everyone for run in person.runs]
        values = {run.task if name == "tasks" else run_number(run) for run in runs}
        return sorted(values - {""}, key=natural)

    def _chosen(self, name: str) -> list[str]:
        wanted = set(map(token, split(getattr(self._document.workspace.study, name))))
        return [value for value in self._offered(name) if token(value) in wanted]

    def _name_filters(self) -> None:
        several = any(len(person.runs) > 1 for person in self._people.everyone)
        for name, widget in self.filters.items():
            chosen = self._chosen(name)
            widget.setText(caption(f"{name.capitalize()}: {listed(chosen, 4) or 'all'}"))
            widget.setVisible(bool(chosen) or (several and len(self._offered(name)) > 1))

    def _ask(self, name: str) -> None:
        values = self._offered(name)
        titles = {value: value if name == "tasks" else f"run {value}" for value in values}

        def choose(ticked: list[str]) -> None:
            self._people.choose_runs(**{name: () if ticked == values else ticked})

        ask_which(
            self, f"Use these {name} of everyone", titles, self._chosen(name) or values, choose
        )


class _Item(QTreeWidgetItem):
    files: Files = ()  # none for the group
    every: Files = ()  # with the runs that are not chosen
    shown: object = None


class ParticipantTree(QTreeWidget):
    def __init__(self, session: Session, watch: FileWatch) -> None:
        super().__init__(columnCount=2)
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setIndentation(14)
        self.setAccessibleName("Participants")
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self.header().resizeSection(AUC, self.fontMetrics().horizontalAdvance("changed") + 8)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setMinimumHeight(70)
        self._session, self._document, self._watch = session, session.document, watch
        self._people, self._selection = session.people, session.selection
        self.group: _Item | None = None
        self.people: dict[str, _Item] = {}  # by participant
        self.items: dict[Path, _Item] = {}  # by recording
        self._built: list[Person] = []
        for source in self._document, self._people, session.group, self._selection, watch:
            source.changed.connect(self.refresh)
        self.itemExpanded.connect(self.refresh)
        self.itemSelectionChanged.connect(self._on_selection)
        self.customContextMenuRequested.connect(self._menu)

    def refresh(self) -> None:
        with QSignalBlocker(self):
            if self._built != self._people.everyone:
                scrolled = self.verticalScrollBar().value()
                self._build(self._people.everyone)
                self._select()
                self.verticalScrollBar().setValue(scrolled)
            self._select()
            held_out = {e.path for e in self._document.workspace.recordings if e.held_out}
            unfolded = [top for top in self.people.values() if top.isExpanded()]
            runs = [self.items[file] for top in unfolded for file in top.every]
            for item in *self.people.values(), *runs:
                trouble = next(filter(None, map(self._watch.trouble.get, item.files)), "")
                if trouble:
                    _label(item, trouble, f"A file is {trouble} since it was last analysed.")
                elif len(item.files) == 1 and item.files[0] in held_out:
                    _label(
                        item, "test", "Held out: it tests the models that the pooled others train."
                    )
                else:
                    _show_headline(item, self._people.headline(item.files))
            if self.group:
                _show_headline(self.group, self._group_headline())

    def _build(self, everyone: list[Person]) -> None:
        unfolded = {subject for subject, item in self.people.items() if item.isExpanded()}
        self.clear()
        self._built, self.group, self.people, self.items = everyone, None, {}, {}
        self.setRootIsDecorated(any(len(person.runs) > 1 for person in everyone))
        if self._people.has_group:
            self.group = _Item(self, [f"Group ({sum(bool(p.chosen) for p in everyone)})"])
            font = self.font()
            font.setBold(True)
            self.group.setFont(NAME, font)
        for person in everyone:
            top = self.people[person.subject] = _Item(self, [person.name])
            top.files, top.every = person.files, tuple(run.file for run in person.runs)
            top.setToolTip(NAME, tip(f"{listed((f.name for f in top.files), 6)}\n{POOLING}"))
            for run in person.runs:
                item = top if len(person.runs) == 1 else _Item(top, [person.name_of(run)])
                item.files = item.every = (run.file,)
                item.setToolTip(NAME, tip(f"{run.file}\n{POOLING}"))
                self.items[run.file] = item
                if run.file not in person.chosen:
                    _set_aside(item)
            if not person.chosen:
                _set_aside(top)
            top.setExpanded(person.subject in unfolded or len(everyone) <= MOST_UNFOLDED)

    def _group_headline(self) -> Headline | None:
        if (study := self._session.group.study) and study.complete:
            return Headline.of(study)
        own = [self._people.headline(p.files) for p in self._people.everyone if p.chosen]
        aucs = [headline.auc for headline in own if headline and headline.auc is not None]
        contrasts = {headline.classes for headline in own if headline and headline.classes}
        if all(own) and len(contrasts) == 1 and self._document.workspace.study.design == "within":
            return Headline("The participants' mean. Click to test it.", fmean(aucs))
        return None

    def _select(self) -> None:
        wanted = self._shown_items()
        if set(map(id, wanted)) != set(map(id, self.selectedItems())):
            rows, flag = QItemSelection(), QItemSelectionModel.SelectionFlag
            for item in wanted:
                rows.select(self.indexFromItem(item, NAME), self.indexFromItem(item, AUC))
                self.scrollToItem(item)  # which unfolds its participant
            if wanted:
                self.setCurrentItem(wanted[0], NAME, flag.NoUpdate)
            self.selectionModel().select(rows, flag.ClearAndSelect)

    def _shown_items(self) -> list[_Item]:
        """A participant stands for their runs if all the chosen ones are pooled, and no other."""
        if self._selection.group:
            return [self.group] if self.group else []
        pool = set(self._document.workspace.pooled)
        if pool == {file for item in self._selected() for file in item.files}:
            return [item for item in self._selected() if item.files]
        shown = []
        for top in self.people.values():
            own = [file for file in top.every if file in pool]
            shown += [top] if tuple(own) == top.files else [self.items[file] for file in own]
        return shown

    def _selected(self) -> list[_Item]:
        return [item for item in self.selectedItems() if isinstance(item, _Item)]

    def _on_selection(self) -> None:
        selected = self._selected()
        files = {file for item in selected for file in item.files}
        if selected and self.currentItem() is self.group:
            self._selection.choose_group(True)
        elif files:
            self._people.show(tuple(file for file in self.items if file in files))
        self.refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The window steps from person to person, unless a run of one of several is chosen."""
        stepping = event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and not event.modifiers()
        among_runs = self._people.has_group and any(item.parent() for item in self._selected())
        if event.key() == Qt.Key.Key_Escape or (stepping and not among_runs):
            event.ignore()
        else:
            super().keyPressEvent(event)

    def _menu(self, where: QPoint) -> None:
        item = self.itemAt(where)
        workspace, edit = self._document.workspace, self._document.edit
        if not (
            isinstance(item, _Item) and item.files and (entry := workspace.entry(item.files[0]))
        ):
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Pool everyone", partial(self._people.show, self._everyones_files()))
        text = "Use for training" if entry.held_out else "Hold out for testing"
        menu.addAction(text, partial(self.hold_out, item.files, not entry.held_out))
        menu.addSeparator()
        if is_array_file(entry.path):
            menu.addAction("Import…", lambda: ImportDialog(self, self._document, entry))
        menu.addAction("Locate…", lambda: self._watch.locate(self, entry.path))
        without = workspace.without_recordings(item.every)
        menu.addAction("Remove from the list", lambda: edit("removing", without))
        menu.popup(self.viewport().mapToGlobal(where))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A right click opens the menu, and leaves what is shown as it is."""
        if event.button() != Qt.MouseButton.RightButton:
            super().mousePressEvent(event)

    def _everyones_files(self) -> Files:
        return tuple(file for person in self._people.everyone for file in person.chosen)

    def hold_out(self, files: Files, held_out: bool) -> None:
        """They join what is shown or, if they are all of that, their participant's other runs."""
        workspace = self._document.workspace
        pool = {*workspace.pooled, *files}
        if pool == set(files):
            pool.update(*(top.files for top in self.people.values() if files[0] in top.every))
        changed = workspace.with_entries(files, held_out=held_out)
        self._document.edit("holding out", changed.showing([f for f in self.items if f in pool]))


def _set_aside(item: _Item) -> None:
    item.setForeground(NAME, colour("aside"))
    item.setToolTip(NAME, item.toolTip(NAME) + tip("It is not among the chosen runs."))


def _show_headline(item: _Item, headline: Headline | None) -> None:
    if not headline:
        _label(item, "", "")
    elif headline.auc is None:
        _label(item, "–", in_window_words(headline.about))
    else:
        _label(item, f"{headline.auc:.2f}", headline.about, headline.beats_luck)


def _label(item: _Item, text: str, about: str, beats_luck: bool | None = None) -> None:
    if item.shown != (text, about, beats_luck):
        item.shown = text, about, beats_luck
        item.setText(AUC, text)
        item.setToolTip(AUC, tip(about))
        item.setIcon(AUC, _dot(beats_luck) if not text.isalpha() else QIcon())


def _dot(beats_luck: bool | None) -> QIcon:
    """Large and red, small and grey, or blank if there was no test."""
    picture = QPixmap(32, 32)
    picture.setDevicePixelRatio(2)
    picture.fill(Qt.GlobalColor.transparent)
    if beats_luck is not None:
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(STRONG) if beats_luck else colour("aside"))
            radius = 4.5 if beats_luck else 1.8
            painter.drawEllipse(QPointF(8, 8), radius, radius)
    icon = QIcon(picture)
    icon.addPixmap(picture, QIcon.Mode.Selected)
    return icon
