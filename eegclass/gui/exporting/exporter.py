"""What the export actions share: asking where, and saving in the background."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from eegclass import work
from eegclass.analysis import Cache, Comparison, Pipeline
from eegclass.analysis.full import full_comparison
from eegclass.errors import InputError
from eegclass.export.folder import write_folder
from eegclass.export.report import comparison_report
from eegclass.export.saving import inputs_of, save_file
from eegclass.files import require_writable
from eegclass.gui.jobs import Lane
from eegclass.gui.preferences import preferences
from eegclass.gui.workbench import Workbench
from eegclass.project.visiting import Visit, pipeline_for
from eegclass.recordings.siblings import stem_of
from eegclass.settings import Request

Finished = tuple[Comparison, Pipeline]


def finished(opened: Visit, cache: Cache) -> Finished:
    """The table with its statistics. What the window has computed comes from the cache."""
    pipeline, notes = pipeline_for(opened, cache)
    table = work.last(full_comparison(pipeline))
    return replace(table, cautions=table.cautions + notes), pipeline


def free_folder(parent: Path, name: str) -> Path:
    """A new folder, so that an export neither replaces nor joins an earlier one."""
    names = (name if number == 1 else f"{name} {number}" for number in count(1))
    return next(parent / each for each in names if not (parent / each).exists())


class Exporter(QObject):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.workbench, self.session = workbench, workbench.session

    def attempt(self, act: Callable[["Exporter"], Any]) -> None:
        try:
            act(self)
        except InputError as error:
            self.session.jobs.failed.emit(error)

    def analysis(self) -> Callable[[], Finished]:
        """For a job to call. It keeps to the analysis that is on the screen now."""
        opened, cache = self.session.visit, self.session.cache
        if self.session.problem or not opened:
            raise self.nothing_yet
        return lambda: finished(opened, cache)

    @property
    def nothing_yet(self) -> InputError:
        why = self.session.problem or "Wait for the result to appear."
        return InputError(f"There is nothing to export yet. {why}")

    def name(self, what: str) -> str:
        pool = self.session.document.workspace.pool
        more = f" and {len(pool) - 1} more" * (len(pool) > 1)
        return f"{stem_of(pool[0].path)}{more} {what}" if pool else what

    def ask_file(
        self, parent: QWidget, title: str, name: str, formats: Mapping[str, str], format: str
    ) -> Path | None:
        """`formats` maps suffixes to titles. The answer ends in one of them."""
        start, kinds = (
            self._folder / f"{self.name(name)}.{format}",
            f"{formats[format]} (*.{format})",
        )
        typed, _ = QFileDialog.getSaveFileName(parent, title, str(start), kinds)
        if not typed:
            return None
        path = Path(typed)
        if format_of(path) not in formats:
            path = Path(f"{typed}.{format}")
            if path.exists():  # the dialog has not asked about this one
                raise InputError(f"{path.name} exists. Choose it by its full name to replace it.")
        return self._accepted(path)

    def ask_folder(self, title: str, name: str) -> Path | None:
        typed = QFileDialog.getExistingDirectory(self.workbench, title, str(self._folder))
        return self._accepted(free_folder(Path(typed), name)) if typed else None

    def save(self, path: Path, content: Callable[[], bytes]) -> None:
        inputs = self.inputs()
        self.task(path, lambda: save_file(path, content(), inputs))

    def task(self, path: Path, write: Callable[[], None]) -> None:
        def work() -> Iterator[str]:
            write()
            yield f"Saved {path}"

        self.session.jobs.start(
            path, work, self.session.said.emit, lane=Lane.TASK, step="Exporting"
        )

    def inputs(self) -> list[Path]:
        """The files of every recording in the list and of every pin."""
        workspace, opened = self.session.document.workspace, self.session.visit
        paths = [path for e in workspace.recordings for path in (e.path, *e.reading.events)]
        paths += [path for pin in workspace.pins for path in inputs_of(pin.request)]
        return paths + (inputs_of(opened.request, opened.recordings) if opened else [])

    def save_report(self) -> None:
        analysis, formats = self.analysis(), {"html": "Web page"}
        if path := self.ask_file(self.workbench, "Export a report", "report", formats, "html"):
            self.save(path, lambda: comparison_report(*analysis()))

    def save_results(self) -> None:
        analysis = self.analysis()
        if folder := self.ask_folder(
            "Where should the folder of results go?", self.name("results")
        ):

            def write() -> None:
                table, pipeline = analysis()
                write_folder(table, folder, pipeline, report=True)

            self.task(folder, write)

    def copy_request(self, as_text: Callable[[Request], str]) -> None:
        if not self.session.table:
            raise self.nothing_yet
        QApplication.clipboard().setText(as_text(self.session.table.request))
        self.session.said.emit("Copied the analysis.")

    @property
    def _folder(self) -> Path:
        current = self.session.document.workspace.current
        return Path(str(preferences().value("export/folder", current.parent if current else "")))

    def _accepted(self, path: Path) -> Path:
        require_writable(path.parent)
        preferences().setValue("export/folder", str(path.parent))
        return path


def format_of(path: Path) -> str:
    return path.suffix[1:].lower()
