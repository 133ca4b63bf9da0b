"""Notices recordings that have moved or changed since they were last analysed."""

from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from eegclass.comparison.pipeline import open_cached
from eegclass.errors import InputError
from eegclass.files import checksum, stamps
from eegclass.gui.jobs import Lane
from eegclass.gui.session import Session
from eegclass.project.workspace import Entry
from eegclass.recordings.readers import is_array_file
from eegclass.settings import Reading
from eegclass.work import checkpoint


class FileWatch(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.trouble: dict[Path, str] = {}  # "missing" or "changed"
        self._session, self._document = session, session.document
        self._checked: set[Path] = set()
        self._document.changed.connect(self._check)
        self._document.opened.connect(self._restart)

    def locate(self, parent: QWidget, old: Path) -> None:
        start = next(folder for folder in old.parents if folder.exists() or folder == folder.parent)
        new, _ = QFileDialog.getOpenFileName(parent, f"Locate {old.name}", str(start))
        if new:
            with self._session.jobs.reporting():
                self._document.locate(old, Path(new))

    def _restart(self) -> None:
        self.trouble, self._checked = {}, set()
        self._check()

    def _check(self) -> None:
        workspace, known = self._document.workspace, self._document.checksums
        todo = workspace.pool + [
            entry
            for entry in workspace.recordings
            if entry.path in known and entry.path not in self._checked
        ]
        self._session.jobs.start(
            "checksums", lambda: self._checksums(todo), self._on_checksum, lane=Lane.AHEAD
        )

    def _checksums(self, entries: list[Entry]) -> Iterator[tuple[Path, str | None]]:
        for path in dict.fromkeys(entry.path for entry in entries):
            if not path.exists():
                yield path, None
                continue
            try:
                yield path, self._checksum(path, next(e.reading for e in entries if e.path == path))
            except (InputError, OSError):  # the analysis says what is wrong with it
                yield path, self._document.checksums.get(path, "")

    def _checksum(self, path: Path, reading: Reading) -> str:
        """Of the recording with its siblings, whatever events or labels file goes with it."""
        cache, own = self._session.cache, reading.but(events=())
        parts = cache.get(("parts", stamps([path])), lambda: open_cached(path, own, cache)[0].parts)
        files = [path] if is_array_file(path) else list(dict.fromkeys([path, *parts]))
        return cache.get(
            ("checksum", stamps(files)), lambda: " ".join(checksum(f, checkpoint) for f in files)
        )

    def _on_checksum(self, outcome: tuple[Path, str | None]) -> None:
        path, now = outcome
        before = dict(self.trouble)
        self._checked.add(path)
        if now is None:
            self.trouble[path] = "missing"
        elif self._document.checksums.get(path, now) != now:
            self.trouble[path] = "changed"
            self._session.recompute()
        elif self.trouble.get(path) == "missing":
            del self.trouble[path]
        if now:
            self._document.checksums[path] = now
        if self.trouble != before:
            self.changed.emit()
