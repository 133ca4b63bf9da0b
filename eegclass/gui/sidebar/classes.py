"""The class pickers."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from eegclass.gui.dialogs import ask_which
from eegclass.gui.session import Session
from eegclass.gui.widgets import STRETCH, Choice, across, button, down, label, tip
from eegclass.project.building import ClassOffer, offers
from eegclass.project.visiting import withheld_names
from eegclass.settings.fields import by_file
from eegclass.words import listed

_MERGE, _RULES = object(), object()


def choose_classes(session: Session, classes: Sequence[str], of_events: bool = False) -> None:
    """Their names hold for the recordings that are shown, and for others of that experiment."""
    workspace = session.document.workspace
    if of_events and by_file(workspace.settings.class_from):
        workspace = workspace.with_settings(class_from=None)
    session.document.edit(
        "choosing classes", workspace.but(classes=classes, named_in=workspace.pooled)
    )


class ClassPickers(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._document = session, session.document
        self.source = Choice(self._on_source).shrinkable()
        self.source.setToolTip(tip("The events, field or column that the classes come from."))
        self.pickers: list[Choice] = []
        self._form = QFormLayout(verticalSpacing=4)
        self._form.addRow("From", self.source)
        self._add = button(
            "Add", self._on_add, "link", "Add a class: each is set against the rest."
        )
        self._remove = button("Remove", self._on_remove, "link", "Remove the last class.")
        heading = across(label("Classes", "heading"), STRETCH, self._remove, self._add)
        self.names = button("Use your names here too", self._on_names, "link")
        self.names.hide()
        self.setLayout(down(heading, self._form, self.names))
        self._offers: dict[str, ClassOffer] = {}
        self._shown: object = None
        self._pickers_for(2)
        session.changed.connect(self.refresh)

    @property
    def _classes(self) -> list[str]:
        return list(self._session.visit.request.classes) if self._session.visit else []

    def refresh(self) -> None:
        visit, problem = self._session.visit, self._session.problem
        of_group = self._session.selection.group
        if (not visit and not problem) or (visit, problem, of_group) == self._shown:
            return
        self._shown = visit, problem, of_group
        fields = list(dict.fromkeys(f for r in visit.recordings for f in r.fields)) if visit else []
        sources = {None: "events"} | {field: field for field in fields[1:]}
        if len(self._document.workspace.pool) > 1:
            sources["file"] = "each file"
        self.source.offer(sources, visit and visit.request.settings.class_from)

        classes, recordings = self._classes, visit.recordings if visit else []
        self._offers = offers(
            recordings, classes, visit.request.settings.class_from if visit else None
        )
        titles: dict[object, str] = {  # the counts in a title are one participant's
            spec: offer.uncounted if of_group else offer.title
            for spec, offer in self._offers.items()
        }
        titles |= {_MERGE: "Name or merge…", _RULES: "By a rule…"}
        self._pickers_for(max(2, len(classes)))
        for number, picker in enumerate(self.pickers):
            picker.offer(titles if classes else {}, classes[number] if classes else None)
        self._add.setEnabled(bool(classes and self._unused()))
        self._remove.setVisible(len(classes) > 2)
        names = withheld_names(self._document.workspace.classes, tuple(classes), recordings)
        self.names.setToolTip(
            tip(f"You named these events {listed(names)} in what may be another experiment.")
        )
        self.names.setVisible(bool(names))

    def _pickers_for(self, count: int) -> None:
        if count != len(self.pickers):
            while self.pickers:
                taken = self._form.takeRow(self.pickers.pop())
                for item in taken.labelItem, taken.fieldItem:
                    if widget := item.widget():
                        widget.hide()
                        widget.deleteLater()
            titles = (
                ["Negative", "Positive"] if count == 2 else [f"Class {n + 1}" for n in range(count)]
            )
            for number, title in enumerate(titles):
                self.pickers.append(Choice(partial(self._on_pick, number)).shrinkable())
                self._form.addRow(title, self.pickers[-1])

    def _unused(self) -> list[str]:
        """The offers of the same sort as the last class, events or rules, that are still free."""
        classes = self._classes
        used = {member for spec in classes for member in self._offers[spec].members}
        plain = bool(self._offers[classes[-1]].members)
        return [
            spec
            for spec, offer in self._offers.items()
            if spec not in classes
            and used.isdisjoint(offer.members)
            and bool(offer.members) == plain
        ]

    def _set(self, classes: list[str]) -> None:
        if len(classes) > 1:
            choose_classes(self._session, classes)

    def _on_names(self) -> None:
        workspace = self._document.workspace
        self._document.change("naming classes", named_in=[*workspace.named_in, *workspace.pooled])

    def _on_source(self, field: str | None) -> None:
        workspace = self._document.workspace.with_settings(class_from=field)
        self._document.edit("choosing classes", workspace.but(classes=()))

    def _on_pick(self, number: int, spec: object) -> None:
        classes = self._classes
        if number >= len(classes):
            return
        if spec in (_MERGE, _RULES):
            self._shown = None
            self.refresh()
            if spec is _MERGE and self._offers[classes[number]].members:
                self._ask_merge(number)
            else:
                self._session.wants_page.emit("Events")
            return
        if spec in classes:  # choosing the other class swaps the two
            classes[classes.index(str(spec))] = classes[number]
        classes[number] = str(spec)
        self._set(classes)

    def _ask_merge(self, number: int) -> None:
        classes = self._classes
        name, events = self._offers[classes[number]].name, self._offers[classes[number]].members
        typed = QLineEdit(name if len(events) > 1 else "", placeholderText="such as left")

        def merge(chosen: list[str]) -> None:
            if chosen:
                title = typed.text().replace("=", " ").strip() or "+".join(chosen)
                classes[number] = chosen[0] if chosen == [title] else f"{title}={','.join(chosen)}"
                self._set(classes)

        free = {*events, *self._unused()}
        titles = {spec: o.title for spec, o in self._offers.items() if spec in free and o.members}
        ask_which(self, "Name a class, or merge events", titles, events, merge, typed)

    def _on_add(self) -> None:
        """The likeliest further condition comes about as often as the others."""
        classes = self._classes
        if classes and (unused := self._unused()):
            last = self._offers[classes[-1]]
            usual = last.count / max(1, len(last.members))
            self._set([*classes, min(unused, key=lambda s: abs(self._offers[s].count - usual))])

    def _on_remove(self) -> None:
        self._set(self._classes[:-1])
