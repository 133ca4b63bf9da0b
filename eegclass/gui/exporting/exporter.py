"""What the export actions share: asking where, saving in the background, and a dialog's frame."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QWidget

from eegclass import work
from eegclass.comparison import Comparison, Pipeline
from eegclass.comparison.as_read import AsRead
from eegclass.errors import InputError
from eegclass.files import demo_folder, require_writable
from eegclass.gui.dialogs import ask_save_path
from eegclass.gui.preferences import preferences
from eegclass.gui.views.compare import CompareView
from eegclass.gui.widgets import Choice, Part, across, button, down, label
from eegclass.gui.workbench import Workbench
from eegclass.output.folder import write_folder
from eegclass.output.on_screen import USUAL, OnScreen
from eegclass.output.report import report_html
from eegclass.output.saving import inputs_of, save_file
from eegclass.plotting.roc import pinned_figure
from eegclass.project.people import first_of
from eegclass.project.pins import shown_pins
from eegclass.project.visiting import Visit, compare_visit
from eegclass.settings import Request
from eegclass.studies import Study

Finished = tuple[Comparison, Pipeline]


def free_folder(parent: Path, name: str) -> Path:
    """A new folder, so that an export neither replaces nor joins an earlier one."""
    names = (name if number == 1 else f"{name} {number}" for number in count(1))
    return next(parent / each for each in names if not (parent / each).exists())


class Exporter(QObject):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.workbench, self.session = workbench, workbench.session
        self._visit: Visit | None = None
        self._as_read = AsRead([])
        self.session.changed.connect(self._follow_visit)

    def _follow_visit(self) -> None:
        if self.session.visit is not self._visit:
            self._visit = self.session.visit
            self._as_read = AsRead(self._visit.recordings if self._visit else [])

    def attempt(self, act: Callable[["Exporter"], Any]) -> None:
        with self.session.jobs.reporting():
            act(self)

    @property
    def of_study(self) -> bool:
        """While the group is shown, every export is of the group."""
        return self.session.selection.group

    def _result(self) -> Callable[[], tuple[Comparison | Study, Pipeline | None]]:
        """For a job to call: the study, or else the analysis."""
        if not self.of_study:
            return self.analysis()
        study = self.session.group.study
        if not (study and study.complete):
            raise self.nothing_yet
        return lambda: (study, None)

    def refuse_study(self) -> None:
        if self.of_study:
            raise InputError(
                "That is for one analysis, as in Compare. To keep or repeat a study, choose "
                "Export > All results and settings. Its settings.toml begins with the command."
            )

    def analysis(self) -> Callable[[], Finished]:
        """For a job to call. It keeps to the analysis that is on the screen now."""
        opened, cache = self.session.visit, self.session.cache
        if self.session.problem or not opened:
            raise self.nothing_yet
        computing = self.session.jobs.is_running("table")
        shown, as_read = None if computing else self.session.table, self._as_read

        def make() -> Finished:
            table = shown or work.last(compare_visit(opened, cache))
            return table, as_read.pipeline(table.request, cache)

        return make

    def on_screen(self) -> OnScreen:
        session, focus = self.session, self.session.focus
        if not focus or self.of_study:
            chosen = session.selection
            classifier = session.answer.classifiers[0] if session.answer else None
            return OnScreen(session.features, classifier, chosen.rows)
        view = self.workbench.findChild(CompareView)
        mode = view.mode.value if view else USUAL.mode
        pins = session.document.workspace.pins
        pinned, shared = shown_pins(pins, session.pinned, focus.table.request)
        return OnScreen(
            features=focus.features,
            classifier=focus.classifier,
            selected=session.selection.rows,
            curves=session.shown if focus.table.complete else None,
            mode=mode,
            pins=pinned_figure(pinned, shared, mode=mode) if pinned else None,
        )

    @property
    def nothing_yet(self) -> InputError:
        why = self.session.problem or "Wait for the result to appear."
        why = "Wait for the study to end." if self.of_study else why
        return InputError(f"There is nothing to export yet. {why}")

    def name(self, what: str) -> str:
        if self.of_study:
            return f"study {what}"
        pool = self.session.document.workspace.pooled
        return f"{first_of(pool)} {what}" if pool else what

    def ask_file(
        self, parent: QWidget, title: str, name: str, formats: Mapping[str, str], format: str
    ) -> Path | None:
        """`formats` maps suffixes to titles. The answer ends in one of them."""
        start = self._folder / f"{self.name(name)}.{format}"
        path = ask_save_path(parent, title, start, formats[format], [f".{f}" for f in formats])
        return path and self._accepted(path)

    def ask_folder(self, title: str, name: str) -> Path | None:
        typed = QFileDialog.getExistingDirectory(self.workbench, title, str(self._folder))
        return self._accepted(free_folder(Path(typed), name)) if typed else None

    def save(self, path: Path, content: Callable[[], bytes]) -> None:
        inputs = self.inputs()
        self.session.save(path, lambda: save_file(path, content(), inputs))

    def inputs(self) -> list[Path]:
        """The files of every recording in the list and of every pin."""
        workspace, opened = self.session.document.workspace, self.session.visit
        paths = [path for e in workspace.recordings for path in (e.path, *e.reading.events)]
        paths += [path for pin in workspace.pins for path in inputs_of(pin.request)]
        return paths + (inputs_of(opened.request, opened.recordings) if opened else [])

    def save_report(self) -> None:
        result, screen, formats = self._result(), self.on_screen(), {"html": "Web page"}
        if path := self.ask_file(self.workbench, "Export a report", "report", formats, "html"):
            self.save(path, lambda: report_html(*result(), screen))

    def save_results(self) -> None:
        result, screen = self._result(), self.on_screen()

        def write(folder: Path) -> None:
            table, pipeline = result()
            write_folder(table, folder, pipeline, report=True, screen=screen)

        if folder := self.ask_folder("Where should the results' folder go?", self.name("results")):
            self.session.save(folder, partial(write, folder))

    def copy_request(self, as_text: Callable[[Request], str]) -> None:
        self.refuse_study()
        if not self.session.table:
            raise self.nothing_yet
        QApplication.clipboard().setText(as_text(self.session.table.request))
        self.session.said.emit("Copied the analysis.")

    @property
    def _folder(self) -> Path:
        current = self.session.document.workspace.current
        # The demo lies in the cache, where nobody would look for their figures.
        usual = current.parent if current and current.parent != demo_folder() else Path.home()
        return Path(str(preferences().value("export/folder", usual)))

    def _accepted(self, path: Path) -> Path:
        require_writable(path.parent)
        preferences().setValue("export/folder", str(path.parent))
        return path


class ExportDialog(QDialog):
    """Choices, a live preview, Copy and Save."""

    def __init__(self, exporter: Exporter, title: str, formats: Mapping[str, str]) -> None:
        super().__init__(exporter.workbench)
        self.exporter, self.jobs = exporter, exporter.session.jobs
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.about = label(role="muted", wrap=True)
        self.format = Choice(self.changed, formats, "Format")
        self.copy_button = button("Copy", lambda: exporter.attempt(lambda _: self.copy()))
        self.save_button = button("Save…", lambda: exporter.attempt(lambda _: self.save()))
        self._timer = QTimer(self, singleShot=True, interval=80)
        self._timer.timeout.connect(self._start_preview)

    def arrange(self, choices: Part, body: Part) -> None:
        buttons = self.format, self.save_button, self.copy_button, button("Close", self.reject)
        self.setLayout(
            down(choices, body, across(self.about, *buttons, grow=self.about), grow=body)
        )
        self.setContentsMargins(10, 10, 10, 10)
        self.save_button.setDefault(True)
        self.resize(self.exporter.workbench.window().size() * 0.92)
        self.changed()

    def changed(self, *_: Any) -> None:
        self._timer.start()

    def previewer(self) -> Callable[[], Any]:
        """What a job should compute for `show_preview`."""
        raise NotImplementedError

    def show_preview(self, preview: Any) -> None:
        raise NotImplementedError

    def copy(self) -> None:
        raise NotImplementedError

    def save(self) -> None:
        raise NotImplementedError

    def done(self, result: int) -> None:
        self._timer.stop()
        self.jobs.cancel(self)
        super().done(result)

    def _start_preview(self) -> None:
        make = self.previewer()
        self.jobs.start(
            self, lambda: [make()], self.show_preview, self._on_problem, step="Previewing"
        )

    def _on_problem(self, problem: InputError) -> None:
        self.about.setText(str(problem))
