"""An editor for each shape of setting."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit, QSizePolicy, QWidget

from eegclass.gui.dialogs import ask_which
from eegclass.gui.widgets import Choice, TextBox, across, button, caption, label, typed_number


class Editor(QWidget):
    edited = Signal(object)

    def show_value(self, value: Any) -> None:
        raise NotImplementedError


class Switch(Editor):
    def __init__(self) -> None:
        super().__init__()
        self.box = QCheckBox()
        self.box.clicked.connect(lambda: self.edited.emit(self.box.isChecked()))
        self.setLayout(across(self.box))

    def show_value(self, value: bool) -> None:
        self.box.setChecked(value)


class OneOf(Editor):
    def __init__(self, titles: dict[Any, str]) -> None:
        super().__init__()
        self.choice = Choice(self.edited.emit, titles).shrinkable()
        self.setLayout(across(self.choice))

    def show_value(self, value: Any) -> None:
        self.choice.choose(value)


class Name(Editor):
    """Empty means the default."""

    def __init__(self) -> None:
        super().__init__()
        self.field = TextBox(self._commit, hint="auto")
        self.setLayout(across(self.field))

    def show_value(self, value: str | None) -> None:
        self.field.setText(value or "")

    def _commit(self) -> None:
        self.edited.emit(self.field.text().strip() or None)


class NumberField(QLineEdit):
    """Empty means the default, which shows in grey. The up and down keys step the number."""

    def __init__(self, step: float) -> None:
        super().__init__()
        self._step = step
        self.setMinimumWidth(36)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        direction = (event.key() == Qt.Key.Key_Up) - (event.key() == Qt.Key.Key_Down)
        if not direction:
            super().keyPressEvent(event)
            return
        try:
            now = float(typed_number(self) or self.placeholderText())
        except ValueError:
            return
        self.setText(f"{round(now + direction * self._step, 6) + 0:g}")
        self.editingFinished.emit()


class Numbers(Editor):
    """One number, a pair, or any number of them in one field. Typing counts after a pause."""

    def __init__(self, length: int | None, unit: str, empty: str, step: float = 1) -> None:
        super().__init__()
        self._length = length
        self.fields = [NumberField(step) for _ in range(length or 1)]
        self._pause = QTimer(self, singleShot=True, interval=700)
        self._pause.timeout.connect(self._commit)
        self._shown: list[str] = []
        row = across()
        for number, field in enumerate(self.fields):
            if number:
                row.addWidget(label("to", "muted"))
            row.addWidget(field, 1)
            field.setPlaceholderText(empty)
            field.textEdited.connect(self._pause.start)
            field.editingFinished.connect(self._commit)
        if unit:
            row.addWidget(suffix := label(unit, "muted"))
            suffix.setMinimumWidth(suffix.fontMetrics().horizontalAdvance("Hz"))
        self.setLayout(row)

    def suggest(self, *defaults: float) -> None:
        for field, default in zip(self.fields, defaults, strict=True):
            field.setPlaceholderText(f"{round(default, 2):g}")

    def show_value(self, value: Any) -> None:
        values = value if isinstance(value, tuple) else (value,) * len(self.fields)
        texts = list(map(_typed, values))
        texts = texts if self._length else [" ".join(texts)]
        for field, text in zip(self.fields, texts, strict=True):
            if not (field.hasFocus() and _same_numbers(typed_number(field), text)):
                field.setText(text)
        self._shown = [typed_number(field) for field in self.fields]

    def _commit(self) -> None:
        self._pause.stop()
        typed = [typed_number(field) for field in self.fields]
        if typed != self._shown:
            self._shown = typed
            if self._length is None:
                self.edited.emit(self.fields[0].text().replace(",", " ").split())
            else:
                values = [text or None for text in typed]
                self.edited.emit(values if self._length > 1 else values[0])


def _typed(value: float | str | None) -> str:
    """Some settings take a word, such as "auto", in place of their number."""
    return f"{value:.10g}" if isinstance(value, int | float) else value or ""


def _same_numbers(typed: str, text: str) -> bool:
    """So that "0." is not rewritten to "0" under the user's fingers."""
    try:
        return [float(word) for word in typed.split()] == [float(word) for word in text.split()]
    except ValueError:
        return False


class _Summary(Editor):
    """A button that sums its value up and opens a dialog."""

    def __init__(self, empty: str) -> None:
        super().__init__()
        self._empty = empty
        self._value: tuple[Any, ...] = ()
        self.button = button(empty, self.ask, "field")
        self.button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setLayout(across(self.button, grow=self.button))

    def ask(self) -> None:
        raise NotImplementedError

    def show_value(self, value: Any) -> None:
        if not isinstance(value, tuple):
            value = (value,) if value else ()
        self._value = value
        names = [str(getattr(part, "name", part)) for part in self._value]
        text = ", ".join(names) if len(names) < 3 else f"{len(names)} chosen"
        self.button.setText(caption(text or self._empty))


class SomeOf(_Summary):
    def __init__(self, title: str, empty: str, titles: Callable[[], dict[str, str]]) -> None:
        super().__init__(empty)
        self._title, self._titles = title, titles

    def ask(self) -> None:
        titles = self._titles()
        titles |= {name: name for name in self._value if name not in titles}
        ask_which(self, self._title, titles, self._value, self.edited.emit)


class FileChoice(_Summary):
    def __init__(self, title: str, folder: Callable[[], Path | None]) -> None:
        super().__init__("choose…")
        self._title, self._folder = title, folder
        self._clear = button("×", lambda: self.edited.emit(None), "link", "Use no file.")
        self.layout().addWidget(self._clear)  # type: ignore[union-attr]

    def ask(self) -> None:
        path, _ = QFileDialog.getOpenFileName(self, self._title, str(self._folder() or ""))
        if path:
            self.edited.emit(path)

    def show_value(self, value: Any) -> None:
        super().show_value(value)
        self._clear.setVisible(bool(value))
