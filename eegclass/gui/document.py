"""The open project: its workspace, its undo history, its file, and drafts of unsaved work."""

import os
import time
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import platformdirs
from PySide6.QtCore import QObject, QTimer, Signal

from eegclass.errors import InputError
from eegclass.gui.jobs import Jobs, Lane
from eegclass.gui.selection import Selection
from eegclass.project.kept import KeptStudy, with_study
from eegclass.project.storage import SUFFIX, Project, Seen, load_project, relocated, save_project
from eegclass.project.workspace import History, Workspace

DRAFTS_KEPT = 30


class Document(QObject):
    changed = Signal()
    opened = Signal()
    stored = Signal()  # the file, or whether it is up to date, has changed

    def __init__(self, jobs: Jobs, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = jobs
        self.selection = Selection(self)
        self.workspace = self._saved = Workspace()
        self.history = History()
        self.path: Path | None = None
        self.checksums: dict[Path, str] = {}  # of the recordings as last analysed
        self.studies: tuple[KeptStudy, ...] = ()
        self._saved_studies: tuple[KeptStudy, ...] = ()
        self._draft: Path | None = None
        self._draft_timer = QTimer(self, singleShot=True, interval=400)
        self._draft_timer.timeout.connect(self._draft_in_background)

    @property
    def modified(self) -> bool:
        if self.path and self.studies != self._saved_studies:  # a mere look needs no saving
            return True
        return self.workspace.but(current=self._saved.current) != self._saved

    @property
    def project(self) -> Project:
        return Project(
            workspace=self.workspace,
            selected=self.selection.rows,
            features=self.selection.features,
            studies=self.studies,
            seen=tuple(Seen(path=path, checksum=sum) for path, sum in self.checksums.items()),
        )

    def edit(self, what: str, workspace: Workspace) -> None:
        """Make a change that Undo names as `what`."""
        if workspace != self.workspace:
            self.history.record(what, self.workspace)
            self._set(workspace)

    def change(self, what: str, **parts: Any) -> None:
        """An edit that replaces these parts of the workspace."""
        self.edit(what, self.workspace.but(**parts))

    def change_settings(self, what: str = "changing a setting", /, **settings: Any) -> None:
        self.edit(what, self.workspace.with_settings(**settings))

    def show(self, files: Sequence[Path], edit: str = "") -> None:
        """Pool exactly these recordings. Unless the `edit` has a name, it is only a look."""
        workspace = self.workspace.showing(files)
        if edit:
            self.edit(edit, workspace)
        else:
            self._saved = self._saved if self.modified else workspace
            self._set(workspace)
        self.selection.choose_group(False)

    def keep_study(self, study: KeptStudy) -> None:
        self.studies = with_study(self.studies, study)
        self._draft_timer.start()
        self.stored.emit()

    def undo(self) -> None:
        self._set(self.history.undo(self.workspace))

    def redo(self) -> None:
        self._set(self.history.redo(self.workspace))

    def locate(self, old: Path, new: Path) -> None:
        project = relocated(self.project, old, new)
        self.checksums = {seen.path: seen.checksum for seen in project.seen}
        self.edit("locating a recording", project.workspace)

    def open(self, path: Path | None) -> None:
        """Open a project, or with None start afresh. Unsaved work stays behind as a draft."""
        project = load_project(path) if path else Project()
        self.keep_draft()
        recovered = path is not None and path.parent == drafts_folder()
        self.path, self._draft = (project.draft_of, path) if recovered else (path, None)
        self._saved = Workspace() if recovered else project.workspace
        self.studies = self._saved_studies = project.studies
        self.history = History()
        self.checksums = {seen.path: seen.checksum for seen in project.seen}
        self.selection.select(project.selected, project.features)
        self._set(project.workspace)
        self.selection.choose_group(False)
        self.opened.emit()
        self.stored.emit()

    def save(self, path: Path) -> None:
        save_project(self.project, path)
        self.path, self._saved = path, self.workspace
        self.discard_draft()
        self.stored.emit()

    def keep_draft(self) -> bool:
        """Write what the timer has not yet. If that fails, tell the user and give False."""
        self._draft_timer.stop()
        if self.modified and self.workspace.recordings:
            try:
                write_draft(self.project.but(draft_of=self.path), self._draft_path())
            except Exception as error:  # of any kind, as the crash reporter relies on this
                self.jobs.failed.emit(InputError(f"Your changes could not be kept. {error}"))
                return False
        return True

    def discard_draft(self) -> None:
        self._draft_timer.stop()
        self.jobs.cancel("draft")
        self._saved, self._saved_studies = self.workspace, self.studies
        if self._draft:
            self._draft.unlink(missing_ok=True)
            self._draft = None

    def _set(self, workspace: Workspace) -> None:
        if workspace != self.workspace:
            self.workspace = workspace
            if not self._draft_timer.isActive():
                self._draft_timer.start()
            self.changed.emit()
            self.stored.emit()

    def _draft_path(self) -> Path:
        self._draft = self._draft or new_draft(self.path)
        return self._draft

    def _draft_in_background(self) -> None:
        if self.modified and self.workspace.recordings:
            project, path = self.project.but(draft_of=self.path), self._draft_path()
            self.jobs.start("draft", lambda: write_draft(project, path), lane=Lane.AHEAD)


def drafts_folder() -> Path:
    return platformdirs.user_state_path("eegclass") / "unsaved"


def drafts() -> list[Path]:
    """Work that was never saved, whether the window closed or crashed. Newest first."""
    return sorted(drafts_folder().glob(f"*{SUFFIX}"), reverse=True)


def newer_draft(project: Path) -> Path | None:
    """Changes to a project that were neither saved nor discarded."""
    own = (draft for draft in drafts() if draft.stem.endswith(_tag(project)) and project.exists())
    return next((d for d in own if d.stat().st_mtime >= project.stat().st_mtime), None)


def _tag(project: Path | None) -> str:
    return f"{zlib.crc32(os.fsencode(project or os.urandom(8).hex())):08x}"


def new_draft(project: Path | None) -> Path:
    return drafts_folder() / f"{time.strftime('%Y-%m-%d %H.%M.%S')} {_tag(project)}{SUFFIX}"


def title_of_draft(draft: Path) -> str:
    return f"Unsaved work of {draft.stem[:16].replace('.', ':')}"


def write_draft(project: Project, path: Path) -> tuple[()]:
    save_project(project, path)
    for old in drafts()[DRAFTS_KEPT:]:
        if old != path:
            old.unlink(missing_ok=True)
    return ()
