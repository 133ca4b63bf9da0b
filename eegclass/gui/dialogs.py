"""Dialogs that several parts of the window open."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMessageBox,
    QWidget,
)

from eegclass.errors import InputError
from eegclass.gui.widgets import across, card, down, in_window_words, label


def dialog(parent: QWidget, title: str, body: QLayout, accept: str = "OK") -> QDialog:
    """It does not block: connect to `accepted`, then call `open`."""
    window = QDialog(parent)
    window.setWindowTitle(title)
    window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    buttons = QDialogButtonBox()
    buttons.addButton(accept, buttons.ButtonRole.AcceptRole).setDefault(True)
    if accept != "Close":
        buttons.addButton("Cancel", buttons.ButtonRole.RejectRole)
    buttons.accepted.connect(window.accept)
    buttons.rejected.connect(window.reject)
    layout = down(body, buttons, grow=body)
    layout.setContentsMargins(14, 14, 14, 14)
    layout.setSpacing(12)
    window.setLayout(layout)
    return window


def ask_which(
    parent: QWidget,
    title: str,
    titles: Mapping[str, str],
    ticked: Collection[str],
    then: Callable[[list[str]], Any],
    name: QLineEdit | None = None,
) -> None:
    """Let the user tick some of the values."""
    listing = QListWidget()
    items = {value: QListWidgetItem(text, listing) for value, text in titles.items()}
    for value, item in items.items():
        item.setCheckState(Qt.CheckState.Checked if value in ticked else Qt.CheckState.Unchecked)
    body = down(card(listing), *([across(label("Name"), name)] if name else []))
    window = dialog(parent, title, body)
    window.accepted.connect(
        lambda: then([v for v, item in items.items() if item.checkState() == Qt.CheckState.Checked])
    )
    listing.ensurePolished()  # or the rows would take their padding only at the first click
    listing.doItemsLayout()
    window.resize(340, 380)
    window.open()
    if name:
        name.setFocus()


def message_box(parent: QWidget | None, text: str, icon: str = "Warning") -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon[icon], "eegclass", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(in_window_words(text))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def ask_save_path(
    parent: QWidget, title: str, start: Path, kind: str, others: Collection[str] = ()
) -> Path | None:
    """The answer has the suffix of `start`, or one of the `others` that the user typed."""
    typed, _ = QFileDialog.getSaveFileName(parent, title, str(start), f"{kind} (*{start.suffix})")
    if not typed:
        return None
    if Path(typed).suffix.lower() in (start.suffix.lower(), *others):
        return Path(typed)
    if (path := Path(typed + start.suffix)).exists():  # the dialog has not asked about this one
        raise InputError(f"{path.name} exists. Choose it by its full name to replace it.")
    return path
