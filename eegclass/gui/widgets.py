"""Small widgets. They show the user's text as it is, never as markup."""

import html
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QColor, QKeySequence, QPixmap
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from eegclass.settings import Settings

Keys = QKeySequence.StandardKey
STRETCH = None
Titles = Mapping[Any, str] | Sequence[str]  # values with their titles, or names that are their own
Part = QWidget | QLayout | None


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    widget = QLabel(textFormat=Qt.TextFormat.PlainText, text=text, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


def show_text(widget: QLabel | QPushButton, text: str) -> None:
    """Without a text, the widget takes no room."""
    widget.setText(text)
    widget.setVisible(bool(text))


def swatch(colour: QColor) -> QPixmap:
    square = QPixmap(10, 10)
    square.fill(colour)
    return square


def tip(text: str) -> str:
    """Qt would guess whether a tooltip is markup."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


_TITLES = {
    **{name.replace("_", "-"): field.title for name, field in Settings.model_fields.items()},
    "classes": "Classes",
    "tmin": "Trial",
    "tmax": "Trial",
    "group-by": "Classes from",
    "hold-fixed": "Hold fixed",
    "participants": "Table of participants",
    "groups": "Choose two classes",
}


def in_window_words(message: str) -> str:
    """Messages name a setting by its flag. Here it goes by its title in the form."""
    message = message.replace("--tmin and --tmax", "--tmin")  # they share a row
    return re.sub(
        r"--([a-z-]+)", lambda m: f"“{_TITLES[m[1]]}”" if m[1] in _TITLES else m[0], message
    )


def caption(text: str) -> str:
    """On buttons and in menus, a lone & would turn into a shortcut."""
    return text.replace("&", "&&")


def button(
    text: str, act: Callable[[], Any] | None = None, role: str = "", about: str = ""
) -> QPushButton:
    widget = QPushButton(caption(text), autoDefault=False)
    widget.setToolTip(tip(about))
    widget.setProperty("role", role)
    if act:
        widget.clicked.connect(lambda: act())
    return widget


def add_action(menu: QMenu, text: str, act: Callable[[], Any], keys: str | Keys = "") -> QAction:
    action = menu.addAction(text)
    action.setShortcuts(
        QKeySequence.keyBindings(keys) if isinstance(keys, Keys) else [QKeySequence(keys)]
    )
    action.triggered.connect(lambda: act())
    return action


def _box(layout: QBoxLayout, parts: Iterable[Part], grow: QWidget | QLayout | None) -> Any:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(6)
    for part in parts:
        if part is STRETCH:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, part is grow)
        else:
            layout.addWidget(part, part is grow)
    return layout


def across(*parts: Part, grow: Part = None) -> QHBoxLayout:
    return _box(QHBoxLayout(), parts, grow)


def down(*parts: Part, grow: Part = None) -> QVBoxLayout:
    return _box(QVBoxLayout(), parts, grow)


def holding(layout: QLayout, role: str = "", margin: int = 0) -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    layout.setContentsMargins(margin, margin, margin, margin)
    return frame


def card(*parts: Part, grow: Part = None, margin: int = 7) -> QFrame:
    return holding(down(*parts, grow=grow), "card", margin)


def splitter(name: str, vertical: bool, parts: Mapping[Any, int]) -> QSplitter:
    """Parts with their shares of the room. The window remembers a splitter by its name."""
    way = Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal
    widget = QSplitter(way, childrenCollapsible=False, handleWidth=6)
    widget.setObjectName(name)
    for part in parts:
        widget.addWidget(part)
    widget.setSizes([share * 100 for share in parts.values()])
    return widget


class TextBox(QLineEdit):
    """It reports what was typed on Enter or on leaving, and only if that differs."""

    def __init__(self, typed: Callable[[], Any], name: str = "", hint: str = "") -> None:
        super().__init__(placeholderText=hint)
        self._typed = typed
        self.setAccessibleName(name)
        self.editingFinished.connect(self.commit)

    def commit(self) -> None:
        if self.isModified():
            self.setModified(False)
            self._typed()

    def offer(self, text: str) -> None:
        """What the user is typing stays."""
        if not self.isModified() and text != self.text():
            self.setText(text)
            self.setCursorPosition(0)


def typed_number(field: QLineEdit) -> str:
    """As Python reads numbers, with a decimal point and a plain minus."""
    return field.text().strip().replace(",", ".").replace("−", "-")


class Choice(QComboBox):
    """A drop-down list of values with titles. The wheel scrolls the page, not the choice."""

    def __init__(self, chosen: Callable[[Any], Any], titles: Titles = (), name: str = "") -> None:
        super().__init__(maxVisibleItems=20)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._titles: dict[Any, str] = {}
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToContents)
        self.setMaximumWidth(self.fontMetrics().horizontalAdvance("n") * 34)
        self.offer(titles)
        self.activated.connect(lambda _: chosen(self.value))

    def shrinkable(self) -> "Choice":
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(5)
        self.setMaximumWidth(10_000)
        return self

    def offer(self, titles: Titles, value: Any = None) -> None:
        titles = titles if isinstance(titles, Mapping) else {name: name for name in titles}
        if list(titles.items()) != list(self._titles.items()):
            self._titles = dict(titles)
            self.clear()
            self.addItems(list(titles.values()))
            self.view().setMinimumWidth(min(500, self.view().sizeHintForColumn(0) + 30))
        self.choose(value)

    def choose(self, value: Any) -> None:
        if value in self._titles:
            self.setCurrentIndex(list(self._titles).index(value))

    @property
    def value(self) -> Any:
        return list(self._titles)[self.currentIndex()] if self._titles else None

    def wheelEvent(self, event: Any) -> None:
        event.ignore()
