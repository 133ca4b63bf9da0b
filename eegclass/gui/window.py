"""The main window. It only arranges its parts, and opens and saves."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMessageBox, QStackedWidget

from eegclass.errors import InputError
from eegclass.files import absolute, demo_folder
from eegclass.gui import preferences
from eegclass.gui.dialogs import ask_save_path, message_box
from eegclass.gui.document import Document, drafts_folder, newer_draft
from eegclass.gui.jobs import Jobs, Lane, window_first
from eegclass.gui.menus import Menus
from eegclass.gui.status import Status
from eegclass.gui.welcome import Welcome
from eegclass.gui.widgets import Keys, add_action
from eegclass.project.storage import SUFFIX
from eegclass.project.workspace import Workspace
from eegclass.words import listed

if TYPE_CHECKING:
    from eegclass.gui.workbench import Workbench

OPENING, SIMULATING = "Opening", "Simulating"
Answers = dict[Path, dict[str, Any]]  # how to read files of arrays, from similar ones
Start = tuple[tuple[Path, ...], dict[str, Any], list[str]]  # what to show, choices, skipped files


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.jobs = Jobs(self)
        self.document = Document(self.jobs, self)
        self.workbench: Workbench | None = None
        self.status = Status(self.jobs)
        self.welcome = Welcome(self.ask_files, self.ask_folder, self.open_demo, self.open_paths)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self.setCentralWidget(self._pages)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.menus = Menus(self.document)
        self.setMenuBar(self.menus)
        self._add_file_menu()
        self.jobs.failed.connect(self.complain)
        self.document.stored.connect(self._follow_document)
        self._follow_document()
        preferences.restore_geometry(self)

    def warm_up(self) -> None:
        """Load the scientific libraries while the user looks at the first screen."""
        self.jobs.start("libraries", _load_libraries, lane=Lane.AHEAD)

    def open_paths(self, paths: list[Path]) -> None:
        """Recordings and folders join the list. A project replaces it."""
        paths = [absolute(path) for path in paths]
        projects = [path for path in paths if path.suffix.lower() == SUFFIX]
        preferences.add_recent(
            [path for path in projects or paths if path.exists() and path.parent != drafts_folder()]
        )

        entries = self.document.workspace.recordings

        def find() -> Iterator[tuple[list[Path], Answers]]:
            _load_libraries()
            from eegclass.project.importing import inherited
            from eegclass.recordings import find_recordings

            if not (found := projects or find_recordings(paths)):
                raise InputError(f"There is no recording in {listed(map(str, paths))}.")
            yield found, inherited(entries, found)

        def on_found(outcome: tuple[list[Path], Answers]) -> None:
            if projects:
                self._open_project(projects)
            else:
                self._add(*outcome, [path for path in paths if path.is_dir()])

        self.jobs.start(tuple(paths), find, on_found, lane=Lane.TASK, step=OPENING)

    def open_demo(self) -> None:
        def simulate() -> Iterator[list[Path]]:
            _load_libraries()
            from eegclass.recordings import demo_recordings

            yield demo_recordings(demo_folder())

        self.jobs.start("demo", simulate, self._add, lane=Lane.TASK, step=SIMULATING)

    def ask_files(self) -> None:
        names, _ = QFileDialog.getOpenFileNames(self, "Open recordings or a project", self.folder)
        if names:
            self.open_paths(list(map(Path, names)))

    def ask_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Open a folder", self.folder):
            self.open_paths([Path(name)])

    @property
    def folder(self) -> str:
        """Where file dialogs start."""
        return next((str(path.parent) for path in preferences.recent()), "")

    def save(self, anew: bool = False) -> bool:
        path = self.document.path
        with self.jobs.reporting():
            if anew or not path:
                start = path or Path(self.folder) / f"analysis{SUFFIX}"
                path = ask_save_path(self, "Save the project", start, "Projects")
            if path:
                self.document.save(path)
                preferences.add_recent([path])
                self.status.say(f"Saved {path}")
                return True
        return False

    def close_project(self) -> None:
        if self._may_leave():
            self.document.open(None)

    def step(self, by: int) -> None:
        if self.workbench:
            self.workbench.session.people.step(by)

    def complain(self, error: InputError) -> None:
        message_box(self, str(error)).open()

    def _add(
        self, found: list[Path], answers: Answers | None = None, folders: Sequence[Path] = ()
    ) -> None:
        from eegclass.project.opening import skipped_files, start_among

        workbench = self._make_workbench()

        def with_found(workspace: Workspace) -> Workspace:
            workspace = workspace.with_recordings(found)
            for path, answer in (answers or {}).items():
                workspace = workspace.with_reading([path], **answer)
            return workspace

        before, cache = self.document.workspace, workbench.session.cache

        def look() -> Iterator[Start]:
            start = start_among(with_found(before), found, cache, search=bool(folders))
            yield *start, skipped_files(folders, found)

        def show(outcome: Start) -> None:
            files, changes, skipped = outcome
            workspace = with_found(self.document.workspace).showing(files)
            if not self.document.workspace.recordings:
                workspace = workspace.but(**changes)
            self.document.edit("opening recordings", workspace)
            self.document.selection.choose_group(False)
            workbench.participants.skipped.offer(skipped)

        self.jobs.start((OPENING, *found), look, show, lane=Lane.TASK, step=OPENING)

    def _open_project(self, paths: list[Path]) -> None:
        self._make_workbench()
        with self.jobs.reporting():
            if self._may_leave():
                draft = newer_draft(paths[0])
                text = f"{paths[0].name} has changes that were never saved. Restore them?"
                self.document.open(draft if draft and self._agreed(text) else paths[0])

    def _make_workbench(self) -> "Workbench":
        if not self.workbench:
            from eegclass.gui.workbench import Workbench

            self.workbench = Workbench(self.document)
            self.workbench.described.connect(self.status.show_result)
            self.workbench.session.said.connect(self.status.say)
            self._pages.addWidget(self.workbench)
            preferences.restore_splitters(self.workbench)
            self._add_workbench_menus(self.workbench)
        return self.workbench

    def _add_file_menu(self) -> None:
        file = self.menus.file
        add_action(file, "&Open…", self.ask_files, Keys.Open)
        add_action(file, "Open a &folder…", self.ask_folder, "Ctrl+Shift+O")
        self.menus.add_recent(self.open_paths)
        add_action(file, "Open the &demo", self.open_demo)
        file.addSeparator()
        self.menus.of_work += [
            add_action(file, "&Save the project", self.save, Keys.Save),
            add_action(file, "Save the project &as…", partial(self.save, True), "Ctrl+Shift+S"),
            add_action(file, "&Close the project", self.close_project, "Ctrl+W"),
        ]
        file.addSeparator()
        self._quit = add_action(file, "&Quit", self.close, "Ctrl+Q")
        self.menus.follow_document()

    def _add_workbench_menus(self, workbench: "Workbench") -> None:
        from eegclass.gui.exporting.menu import ExportControls
        from eegclass.gui.views import TABS
        from eegclass.gui.workbench import PINS

        menus, edit, view = self.menus, self.menus.edit, self.menus.view
        self.exports = ExportControls(workbench)
        workbench.corner.addWidget(self.exports)
        menus.of_work += [menus.file.insertMenu(self._quit, self.exports.menu)]
        menus.of_work += self.exports.menu.actions()
        menus.file.insertSeparator(self._quit)
        menus.of_work += [
            add_action(edit, "&Pin the coloured curves", workbench.session.pin_shown, "Ctrl+P"),
            add_action(edit, "Read the files &again", workbench.session.recompute, "F5"),
            add_action(view, "&Previous participant", partial(self.step, -1), "Alt+Up"),
            add_action(view, "&Next participant", partial(self.step, 1), "Alt+Down"),
        ]
        view.addSeparator()
        for number, title in enumerate([*TABS, PINS], 1):
            show = partial(workbench.show_view, title)
            menus.of_work.append(add_action(view, title, show, f"Ctrl+{number}"))

    def _follow_document(self) -> None:
        document = self.document
        self.setWindowTitle(
            f"{document.path.stem}[*] – eegclass" if document.path else "eegclass[*]"
        )
        self.setWindowModified(bool(document.path and document.modified))
        page = self.workbench if document.workspace.recordings and self.workbench else self.welcome
        if page is not self._pages.currentWidget():
            self._pages.setCurrentWidget(page)
            if page is self.workbench and self.workbench:
                self.workbench.tree.setFocus()

    def _may_interrupt(self) -> bool:
        tasks = [
            job.step
            for job in self.jobs.running(Lane.TASK)
            if job.step not in (OPENING, SIMULATING)
        ]
        return not tasks or self._agreed(f"This is still under way: {tasks[0]}. Quit anyway?")

    def _agreed(self, question: str) -> bool:
        answers = QMessageBox.StandardButton
        box = message_box(self, question, "Question")
        box.setStandardButtons(answers.Yes | answers.No)
        return box.exec() == answers.Yes

    def _may_leave(self) -> bool:
        """Work without a project file needs no question: it is kept, and offered next time."""
        if not (self.document.path and self.document.modified):
            return self.document.keep_draft() or self._agreed(
                "Your work is not saved. Leave anyway?"
            )
        answers = QMessageBox.StandardButton
        box = message_box(self, f"Save the changes to {self.document.path.name}?", "Question")
        box.setStandardButtons(answers.Save | answers.Discard | answers.Cancel)
        answer = box.exec()
        if answer == answers.Discard:
            self.document.discard_draft()
        return answer == answers.Discard or (answer == answers.Save and self.save())

    def event(self, event: QEvent) -> bool:
        painting = event.type() == QEvent.Type.UpdateRequest
        with window_first() if painting else nullcontext():
            return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Arrow keys that no widget has used go from person to person."""
        back, on = (Qt.Key.Key_Up, Qt.Key.Key_Left), (Qt.Key.Key_Down, Qt.Key.Key_Right)
        if event.key() in (*back, *on):
            self.step(1 if event.key() in on else -1)
        elif event.key() == Qt.Key.Key_Escape:
            if self.workbench and self.workbench.close_drawers():
                return
            if self.status.cancel.isVisible():
                self.jobs.cancel_by_user()
            else:
                self.document.selection.select(())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_paths(
            [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        )

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (self._may_interrupt() and self._may_leave()):
            event.ignore()
            return
        preferences.save_layout(self)
        self.hide()
        self.jobs.close()
        self.document.keep_draft()


def _load_libraries() -> tuple[()]:
    """Runs as a job: on the window's thread these imports would stall it for half a second."""
    import eegclass.project.opening  # noqa: F401

    return ()
