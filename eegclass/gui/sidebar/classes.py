"""The class pickers."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from eegclass.gui.dialogs import ask_which
from eegclass.gui.session import Session
from eegclass.gui.widgets import STRETCH, Choice, across, button, down, label, tip
from eegclass.trials import parse_class

MOST_CHOICES = 500  # a field with more values than this is no field of classes
_MERGE = object()


class ClassPickers(QWidget):
    grown = Signal()  # or shrunk, by a class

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
        self.setLayout(down(heading, self._form))
        self._shown: object = None
        self._pickers_for(2)
        session.changed.connect(self.refresh)

    @property
    def _classes(self) -> list[str]:
        return list(self._session.visit.request.classes) if self._session.visit else []

    @property
    def _choices(self) -> dict[str, int]:
        return self._session.visit.choices if self._session.visit else {}

    def refresh(self) -> None:
        visit, problem = self._session.visit, self._session.problem
        if (not visit and not problem) or (visit, problem) == self._shown:
            return
        self._shown = visit, problem
        fields = list(dict.fromkeys(f for r in visit.recordings for f in r.fields)) if visit else []
        sources = {None: "events"} | {field: field for field in fields[1:]}
        if len(self._document.workspace.pool) > 1:
            sources["file"] = "each file"
        self.source.offer(sources, visit and visit.request.settings.class_from)

        classes, choices = self._classes, self._choices
        titles: dict[object, str] = {n: f"{n} ({choices[n]})" for n in list(choices)[:MOST_CHOICES]}
        for spec in classes:
            name, events = parse_class(spec, choices)
            # A name carries over to other recordings, where its events may mean something else.
            meaning = "" if name == (members := "+".join(events)) else f" = {members}"
            titles[spec] = f"{name}{meaning} ({sum(choices[event] for event in events)})"
        titles[_MERGE] = "Name or merge…"
        self._pickers_for(max(2, len(classes)))
        for number, picker in enumerate(self.pickers):
            picker.offer(titles if classes else {}, classes[number] if classes else None)
        self._add.setEnabled(bool(classes and self._unused()))
        self._remove.setVisible(len(classes) > 2)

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
            self.grown.emit()

    def _unused(self) -> list[str]:
        used = {event for spec in self._classes for event in parse_class(spec, self._choices)[1]}
        return [name for name in self._choices if name not in used]

    def _set(self, classes: list[str]) -> None:
        if len(classes) > 1:
            self._document.edit("choosing classes", self._document.workspace.but(classes=classes))

    def _on_source(self, field: str | None) -> None:
        workspace = self._document.workspace.with_settings(class_from=field)
        self._document.edit("choosing classes", workspace.but(classes=()))

    def _on_pick(self, number: int, spec: object) -> None:
        classes = self._classes
        if number >= len(classes):
            return
        if spec is _MERGE:
            self._shown = None
            self.refresh()
            self._ask_merge(number)
            return
        if spec in classes:  # choosing the other class swaps the two
            classes[classes.index(str(spec))] = classes[number]
        classes[number] = str(spec)
        self._set(classes)

    def _ask_merge(self, number: int) -> None:
        classes, choices = self._classes, self._choices
        name, events = parse_class(classes[number], choices)
        typed = QLineEdit(name if len(events) > 1 else "", placeholderText="such as left")

        def merge(chosen: list[str]) -> None:
            if chosen:
                title = typed.text().replace("=", " ").strip() or "+".join(chosen)
                classes[number] = chosen[0] if chosen == [title] else f"{title}={','.join(chosen)}"
                self._set(classes)

        free = [event for event in choices if event in {*events, *self._unused()}][:MOST_CHOICES]
        titles = {event: f"{event} ({choices[event]})" for event in free}
        ask_which(self, "Name a class, or merge events", titles, events, merge, typed)

    def _on_add(self) -> None:
        """The likeliest further condition comes about as often as the others."""
        choices, classes = self._choices, self._classes
        if classes and (unused := self._unused()):
            usual = choices[parse_class(classes[-1], choices)[1][0]]
            self._set([*classes, min(unused, key=lambda name: abs(choices[name] - usual))])

    def _on_remove(self) -> None:
        self._set(self._classes[:-1])
