"""Keeps the plan of the group's study in step with the document, and runs it when it is wanted."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from eegclass.errors import InputError
from eegclass.files import stamps
from eegclass.gui.document import Document
from eegclass.gui.jobs import Lane, Stopped, StoppedByUser
from eegclass.output.folder import study_inputs
from eegclass.project.kept import KeptStudy
from eegclass.project.studies import kept_or_run
from eegclass.settings import Reading, Request
from eegclass.settings.request import StudyChoices
from eegclass.studies import Plan, Study, plan_study, usual_store, workers_for
from eegclass.studies.grouping import list_runs, with_groups
from eegclass.studies.listing import participant_columns, participants_table
from eegclass.studies.naming import Run

SLOT = "study"
STOPPED = "The study was stopped. Those who were finished are kept, so it can resume."


@dataclass(frozen=True)
class Planning:
    plan: Plan | None = None
    problem: InputError | None = None
    runs: tuple[Run, ...] = ()
    columns: tuple[str, ...] = ()  # of the table of participants
    version: object = None  # all that results depend on, the state of the files included


class Group(QObject):
    changed = Signal()

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document, self._jobs = document, document.jobs
        self.layout = Planning()
        self._planning = False
        self._basis: object = None
        self._classes: tuple[tuple[str, ...], str | None] = ((), None)
        self._started: object = None  # the version of the study that was started last
        self._study: Study | None = None
        self._failure: InputError | None = None

    @property
    def plan(self) -> Plan | None:
        return self.layout.plan

    @property
    def _up_to_date(self) -> bool:
        return not self._planning and bool(self.plan) and self._started == self.layout.version

    @property
    def study(self) -> Study | None:
        """As far as it has come. Results of other recordings or settings are never given."""
        return self._study if self._up_to_date and self._study and self._study.outcomes else None

    @property
    def problem(self) -> InputError | None:
        return self.layout.problem or (self._failure if self._up_to_date else None)

    def follow(self, shown: Request | None) -> None:
        """The classes are those of the request that is shown. They stay while another is read."""
        workspace = self._document.workspace
        if shown and shown.classes:
            self._classes = shown.classes, shown.settings.class_from
        elif workspace.classes:
            self._classes = workspace.classes, workspace.settings.class_from
        readings = {entry.path: entry.reading for entry in workspace.recordings}
        basis = readings, workspace.settings, workspace.marks, workspace.study, self._classes
        if basis != self._basis and readings:
            self._basis, self._planning = basis, True
            classes, class_from = self._classes
            settings = workspace.settings.but(class_from=class_from)
            request = Request(classes=classes, marks=workspace.marks, settings=settings)
            work = partial(_lay_out, request, workspace.study, readings)
            self._jobs.start(self, work, self._on_layout, self._on_unplanned, step="Planning")
            self.changed.emit()

    def forget(self) -> None:
        """The files may have changed. What is stored of those that have not will serve again."""
        self._jobs.cancel(SLOT)
        self._basis = self._started = self._study = self._failure = None
        self.layout, self._classes = Planning(), ((), None)

    def want(self) -> None:
        """Start the study, unless this one has been started. It goes on when nobody looks."""
        plan = self.plan
        if plan and not self._planning and not self._up_to_date:
            self._started, self._study, self._failure = self.layout.version, None, None
            kept = self._document.studies

            def compute() -> Iterator[Study | KeptStudy]:
                yield from kept_or_run(plan, kept, workers_for(), usual_store())

            self._jobs.start(SLOT, compute, self._on_step, self._on_failure, Lane.TASK, "Starting")
            self.changed.emit()

    def resume(self) -> None:
        self._started = None
        self.want()

    def _on_layout(self, layout: Planning) -> None:
        self.layout, self._planning = layout, False
        self.changed.emit()

    def _on_unplanned(self, problem: InputError) -> None:
        self._basis = None
        self._on_layout(Planning(problem=problem))

    def _on_step(self, step: Study | KeptStudy) -> None:
        if isinstance(step, KeptStudy):
            self._document.keep_study(step)
        else:
            self._study = step
        self.changed.emit()

    def _on_failure(self, error: InputError) -> None:
        self._failure = Stopped(STOPPED) if isinstance(error, StoppedByUser) else error
        self.changed.emit()


def _lay_out(
    shared: Request, choices: StudyChoices, readings: Mapping[Path, Reading]
) -> Iterator[Planning]:
    request = shared.but(files=list(readings))
    runs, columns = list_runs(request.files, choices), []
    if choices.design == "between":
        with suppress(InputError):  # the plan meets the same problem
            table = participants_table(request.files, choices)
            columns = participant_columns(table) if table else []
            runs = with_groups(runs, choices)
    layout = Planning(runs=tuple(runs), columns=tuple(columns))
    try:
        plan = plan_study(request, choices, readings)
    except InputError as error:
        yield replace(layout, problem=InputError(str(error)))
        return
    unordered = replace(plan, request=plan.request.but(marks=()))  # the order of marks is no matter
    yield replace(layout, plan=plan, version=(unordered, stamps(study_inputs(plan))))
