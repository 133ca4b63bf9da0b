"""The first screen."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QWidget

from eegclass.files import resource
from eegclass.gui.document import drafts, title_of_draft
from eegclass.gui.preferences import recent
from eegclass.gui.widgets import STRETCH, across, button, down, holding, label


def recent_work(most_drafts: int) -> dict[Path, str]:
    unsaved = {path: title_of_draft(path) for path in drafts()[:most_drafts]}
    return unsaved | {path: f"{path.name}  in {path.parent.name}" for path in recent()}


class Welcome(QWidget):
    def __init__(
        self,
        open_files: Callable[[], None],
        open_folder: Callable[[], None],
        open_demo: Callable[[], None],
        open_paths: Callable[[list[Path]], None],
    ) -> None:
        super().__init__()
        self._open_paths = open_paths
        icon = label()
        icon.setPixmap(QIcon(str(resource("icon.svg"))).pixmap(56))
        self.demo = button(
            "Try the demo", open_demo, "large", "Simulated recordings with known effects."
        )
        self._recent = holding(down())
        self._column = down(
            STRETCH,
            across(icon, label(" eegclass", "title"), STRETCH),
            label("Which channels tell two conditions apart, and does combining them help?"),
            across(
                button("Open recordings…", open_files, "primary"),
                button("Open a folder…", open_folder, "large"),
                self.demo,
            ),
            label("Or drop recordings, folders, BIDS datasets or a project here.", "muted"),
            self._recent,
            STRETCH,
        )
        self._column.setSpacing(16)
        self.setLayout(across(STRETCH, self._column, STRETCH))

    def showEvent(self, _: QEvent) -> None:
        links = []
        for path, title in recent_work(1).items():
            short = self.fontMetrics().elidedText(title, Qt.TextElideMode.ElideMiddle, 420)
            links.append(button(short, partial(self._open_paths, [path]), "link", str(path)))
        fresh = holding(down(label("Recent", "heading"), *links) if links else down())
        self._column.replaceWidget(self._recent, fresh)
        self._recent.deleteLater()
        self._recent = fresh
