"""Keeps the results in step with the document. Views read them here."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import psutil
from PySide6.QtCore import QObject, Signal

from eegclass.comparison import Cache, Comparison, Pipeline, Result, ResultTable, Row
from eegclass.comparison.rows import regions
from eegclass.errors import InputError
from eegclass.gui.document import Document
from eegclass.gui.group import Group
from eegclass.gui.jobs import Lane, Stopped
from eegclass.gui.people import Headline, People
from eegclass.project.pins import pin_of, result_of
from eegclass.project.visiting import Visit, compare_visit, visit
from eegclass.project.workspace import Pin
from eegclass.questions.answer import Focus
from eegclass.settings import Request
from eegclass.settings.catalogue import CONCATENATED
from eegclass.studies import GroupResult, Study
from eegclass.studies.pairing import with_pins
from eegclass.trials import Trials
from eegclass.words import counted

CACHE_BUDGET = min(2 << 30, psutil.virtual_memory().total // 4)


class Session(QObject):
    changed = Signal()  # the visit, the table, the combination, the problem or the group
    pins_changed = Signal()
    wants_page = Signal(str)  # by its title
    said = Signal(str)  # for the status bar

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.document, self.jobs, self.selection = document, document.jobs, document.selection
        self.cache = Cache(CACHE_BUDGET)
        document.changed.connect(self.follow)  # first, so that nobody sees a stale table
        self.people = People(document, self.cache, self)
        self.group = Group(document, self)
        self.visit: Visit | None = None
        self.table: Comparison | None = None
        self.problem: InputError | None = None
        self.combined: dict[str, Result] = {}  # the selected channels together, by features
        self.pinned: dict[Pin, Result | InputError] = {}
        self.finished = False  # the table has all the statistics that it will get
        self._request: Request | None = None
        self._named_in: Sequence[Path] = ()
        self._combining: object = None
        self._narrowed: tuple[object, str, ResultTable | None] = None, "", None
        document.opened.connect(self.recompute)
        self.selection.changed.connect(self._on_selection)
        self.group.changed.connect(self._on_group)

    @property
    def answer(self) -> ResultTable | None:
        """The table on the screen, the group's or the recordings', for the chosen classifier."""
        table = self.group.study if self.selection.group else self.table
        if not table:
            return None
        chosen = self.selection.classifier or ""
        classifier = chosen if chosen in table.classifiers else table.classifiers[0]
        if self._narrowed[:2] != (table, classifier):
            self._narrowed = table, classifier, table.of_classifier(classifier)
        return self._narrowed[2]

    @property
    def features(self) -> str:
        """The chosen column."""
        settings, chosen = self.document.workspace.settings, self.selection.features or ""
        return chosen if chosen in settings.features else settings.main_features

    @property
    def coloured(self) -> list[str]:
        """The rows that stand out: the selected ones, or else the leading ones."""
        if not self.selection.group:
            return [row.name for row in focus.rows] if (focus := self.focus) else []
        if not (table := self.answer):
            return []
        chosen = [name for name in self.selection.rows if name in table.row_names]
        return chosen or table.leading(self.features)

    @property
    def trouble(self) -> InputError | None:
        """Why there is no answer."""
        return self.group.problem if self.selection.group else self.problem

    @property
    def notes(self) -> list[str]:
        """On the answer, apart from the warnings that stand under its verdict."""
        if not self.selection.group:
            design = self.table and self.table.design
            warned = {fault.note for fault in design.trials.faults} if design else set()
            return [note for note in design.notes if note not in warned] if design else []
        plan, study = self.group.plan, self.group.study
        if study and study.complete:
            return [*(f"{who}: {what}" for who, what in study.problems), *study.notes]
        return list(plan.notes) if plan else []

    @property
    def focus(self) -> Focus | None:
        """The selected rows and then their combination; or else the leading rows."""
        if not (table := self.table):
            return None
        chosen, known = self.selection, {row.name for row in table.rows}
        focus = Focus.on(
            table,
            Pipeline(table.request, self.cache),
            [name for name in chosen.rows if name in known],
            chosen.features if chosen.features in table.features else None,
            chosen.classifier if chosen.classifier in table.classifiers else None,
        )
        together = self.combination
        return (
            replace(focus, rows=(*focus.rows, together))
            if together and together not in focus.rows
            else focus
        )

    @property
    def combination(self) -> Row | None:
        """The selected channels as one row, under the name that they already have, if any."""
        rows = self.table.rows if self.table else ()
        names = tuple(row.name for row in rows if row.single and row.name in self.selection.rows)
        if len(names) < 2 or not self.table:
            return None
        known = [row for row in rows if row.combiner == CONCATENATED]
        known += [Row(*region) for region in regions(self.table.design.trials.channels).items()]
        name = "+".join(names) if len(names) <= 4 else f"{len(names)} channels"
        return next((row for row in known if set(row.channels) == set(names)), Row(name, names))

    @property
    def shown(self) -> list[Result]:
        """The results in focus, as far as they are ready."""
        if not (focus := self.focus):
            return []
        ready = focus.table.column(focus.features)
        if together := self.combined.get(focus.features):
            ready.setdefault(together.row.name, together)
        return [ready[row.name] for row in focus.rows if row.name in ready]

    def pin(self, results: list[tuple[Result, Request]]) -> None:
        pins = {pin_of(*pair): pair[0] for pair in results}
        self.pinned |= pins
        self.said.emit(f"Pinned {counted(len(pins), 'result')}.")
        every = dict.fromkeys([*self.document.workspace.pins, *pins])
        self.document.change("pinning", pins=list(every))

    def pin_shown(self) -> None:
        if self.selection.group:
            self._pin_group()
        elif self.table:
            self.pin([(result, self.table.request) for result in self.shown])

    @property
    def group_results(self) -> list[GroupResult]:
        """The group's selected rows in the chosen column, or else its headline."""
        if not isinstance(study := self.answer, Study):
            return []
        column = study.column(self.features)
        selected = [column[name] for name in self.selection.rows if name in column]
        return selected or [column[study.headline_row(self.features, study.classifiers[0]).name]]

    def _pin_group(self) -> None:
        if self.answer and self.answer.complete:
            with self.jobs.reporting():
                pins = with_pins(self.document.workspace.group_pins, self.group_results)
                self.document.change("pinning", group_pins=pins)
                self.said.emit("Pinned. See Group > Group pins.")

    def mark(self, file: Path, kind: str, value: str | float) -> None:
        what = "marking a channel" if kind == "channels" else "marking a trial"
        self.document.edit(what, self.document.workspace.with_mark_toggled(file, kind, value))
        name = value if kind == "channels" else f"the trial at {value:.2f} s"
        bad = value in getattr(self.document.workspace.marks_of(file), kind)
        self.said.emit(f"Marked {name} as bad. Ctrl+Z undoes that." if bad else f"Restored {name}.")

    def mark_trial(self, trials: Trials, number: int) -> None:
        if self.visit:
            path = self.visit.recordings[trials.file[number]].path
            self.mark(path, "trials", float(trials.onset[number]))

    def save(self, path: Path, write: Callable[[], None], step: str = "Exporting") -> None:
        def task() -> Iterator[str]:
            write()
            yield f"Saved {path}"

        self.jobs.start(path, task, self.said.emit, lane=Lane.TASK, step=step)

    def follow(self) -> None:
        """Bring the results up to date with the workspace."""
        self._follow_pins()
        self.group.follow(self._visited())
        try:
            request = self.document.workspace.request()
        except InputError as error:
            self._clear(None)
            self._on_problem(error)
            return
        named_in = self.document.workspace.named_in
        if (request, named_in) != (self._request, self._named_in):
            self._named_in = named_in
            self._clear(request)
            if request.files:
                self.jobs.start(
                    "table",
                    partial(self._analyse, request, named_in),
                    self._on_step,
                    self._on_problem,
                    step="Reading",
                )
            self.changed.emit()

    def recompute(self) -> None:
        self._request = None
        self.pinned = {}
        self.people.forget()
        self.group.forget()
        self.follow()

    def _visited(self) -> Request | None:
        """As the recordings suit it, unless the workspace has since chosen other classes."""
        same = self._request and self._request.classes == self.document.workspace.classes
        return self.visit.request if self.visit and same else None

    def _clear(self, request: Request | None) -> None:
        self._request = request
        self.visit = self.table = self.problem = None
        self.finished = False
        self.jobs.cancel("table")  # what it has finished stays in the cache
        self._combine()

    def _analyse(
        self, request: Request, named_in: Sequence[Path]
    ) -> Iterator[Visit | Comparison | Headline]:
        opened = visit(request, self.cache, named_in)
        yield opened
        for table in compare_visit(opened, self.cache):
            yield table
        yield Headline.of(table)

    def _on_step(self, step: Visit | Comparison | Headline) -> None:
        if isinstance(step, Visit):
            self.visit = step
            self.group.follow(step.request)
        elif isinstance(step, Comparison):
            self.table = step
            self._combine()
        elif self._request:
            self.finished = True
            self.people.record(self._request, step)
        self.changed.emit()

    def _on_problem(self, problem: InputError) -> None:
        self.problem = problem
        if self._request and not isinstance(problem, Stopped):
            self.people.record(self._request, Headline(str(problem)))
        self.changed.emit()

    def _on_group(self) -> None:
        if self.selection.group:
            self.changed.emit()

    def _on_selection(self) -> None:
        self._combine()
        self.changed.emit()

    def _combine(self) -> None:
        row, focus = self.combination, self.focus
        wanted = row and focus and (row, focus.table.request)
        if wanted == self._combining:
            return
        self._combining, self.combined = wanted, {}
        self.jobs.cancel("combination")
        if row and focus:
            columns = sorted(focus.table.features, key=lambda name: name != focus.features)

            def score() -> Iterator[Result]:
                for features in columns:
                    yield focus.pipeline.score([row], features, focus.classifier)[0]

            self.jobs.start("combination", score, self._on_combined, step="Combining")

    def _on_combined(self, result: Result) -> None:
        self.combined[result.features] = result
        self.changed.emit()

    def _follow_pins(self) -> None:
        pins = self.document.workspace.pins
        self.pinned = {pin: self.pinned[pin] for pin in pins if pin in self.pinned}
        missing = [pin for pin in pins if pin not in self.pinned]

        def score() -> Iterator[tuple[Pin, Result | InputError]]:
            for pin in missing:
                try:
                    yield pin, result_of(pin, self.cache)
                except InputError as error:
                    yield pin, InputError(str(error))

        self.jobs.cancel("pins")
        if missing:
            self.jobs.start("pins", score, self._on_pin, step="Computing the pins")
        self.pins_changed.emit()

    def _on_pin(self, outcome: tuple[Pin, Result | InputError]) -> None:
        self.pinned[outcome[0]] = outcome[1]
        self.pins_changed.emit()
