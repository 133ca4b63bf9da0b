"""The participants, and each one's headline, which is worked out while nothing else is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from eegclass import work
from eegclass.comparison import Cache, ResultTable
from eegclass.gui.document import Document
from eegclass.gui.jobs import Lane
from eegclass.project.people import Files, Person, people_of, requests_of, without_runs
from eegclass.project.visiting import compare_visit, visit
from eegclass.project.workspace import Workspace
from eegclass.settings import Request

Requests = dict[Files, Request | ValueError]


@dataclass(frozen=True)
class Headline:
    """The cell that is fixed beforehand, because the best cell of a table flatters it."""

    about: str
    auc: float | None = None  # None if there is no result, and then `about` says why
    beats_luck: bool | None = None  # None if that was not tested
    classes: tuple[str, ...] = ()

    @classmethod
    def of(cls, table: ResultTable) -> "Headline":
        result = table.headline()
        assert result
        evidence = table.evidence_on(result.cell)
        classes = table.classes
        about = f"{' vs '.join(classes)}: the AUC of “{result.row.name}”, {table.main_features}."
        if evidence.p_corrected is None or table.no_claim:
            return cls(f"{about}\nIt is not tested against luck.", result.auc, None, classes)
        found = table.findings_on(table.main_features)
        return cls(f"{about}\n{found.verdict}", result.auc, bool(found.told_apart), classes)


class People(QObject):
    changed = Signal()  # who there is, or a headline

    def __init__(self, document: Document, cache: Cache, parent: QObject) -> None:
        super().__init__(parent)
        self._document, self._jobs, self._cache = document, document.jobs, cache
        self.everyone: list[Person] = []
        self._requests: Requests = {}
        self._headlines: dict[Request, Headline] = {}
        self.ranked = False  # by their headlines, and not as they were opened
        self._listed: list[Person] = []
        self._basis: object = None
        self._paused = False  # the user has cancelled, and has not asked for anything since
        self._next = QTimer(self, singleShot=True)
        self._next.timeout.connect(self._score_next)
        document.changed.connect(self._follow)
        self._jobs.activity.connect(self._next.start)
        self._jobs.cancelled.connect(self._pause)

    def headline(self, files: Files) -> Headline | None:
        request = self._requests.get(files)
        if isinstance(request, ValueError):
            return Headline(str(request))
        return self._headlines.get(request) if request else None

    def record(self, request: Request, headline: Headline) -> None:
        self._headlines[request] = headline
        self.rank(self.ranked)

    def rank(self, ranked: bool) -> None:
        def auc(person: Person) -> float:
            headline = self.headline(person.files)
            return (headline and headline.auc) or 0

        self.ranked = ranked
        self.everyone = sorted(self._listed, key=auc, reverse=True) if ranked else self._listed
        self.changed.emit()

    def choose_runs(self, **choices: Sequence[str]) -> None:
        """The `runs` or the `tasks` of everyone. Whoever is shown is then shown with those."""
        workspace = self._document.workspace
        workspace = workspace.but(study=workspace.study.but(**choices))

        def on_listed(people: list[Person]) -> None:
            now = self._document.workspace
            own = [person for person in people if person.has(now.current)]
            now = now.showing(own[0].files) if own else now
            self._document.edit("choosing runs", now.but(study=workspace.study))

        self._jobs.start("choosing runs", lambda: [people_of(workspace)], on_listed)

    def leave_out(self, file: Path) -> None:
        """Of what is shown, of its participant and of the group."""
        workspace = self._document.workspace
        others = [path for path in workspace.pooled if path != file]
        changed = workspace.showing(others).but(study=without_runs(workspace.study, [file]))
        self._document.edit("leaving a run out", changed)

    def forget(self) -> None:
        """The files may have changed."""
        self._jobs.cancel("headline")
        self._headlines, self._paused = {}, False
        self.changed.emit()

    @property
    def has_group(self) -> bool:
        return len(self.everyone) > 1

    def show(self, files: Files) -> None:
        """Undo returns to a pool that the user put together, as no row does."""
        pool = self._document.workspace.pooled
        by_hand = any(
            len(p) > 1 and self._requests and p not in self._requests for p in (pool, files)
        )
        self._jobs.cancel("headline")
        self._document.show(files, "pooling" if by_hand else "")

    def step(self, by: int) -> None:
        """From person to person, with the group above the first."""
        stops, place = self._stops()
        place = -1 if self._document.selection.group else place
        if place + by < 0 and self.has_group:
            self._document.selection.choose_group(True)
        elif stops:
            self.show(stops[max(0, min(place + by, len(stops) - 1))])

    def _stops(self) -> tuple[list[Files], int]:
        """Each person or, if there is only one, also each of their runs; and which is shown."""
        stops, workspace = [person.files for person in self.everyone], self._document.workspace
        if len(stops) == 1:
            stops = list(dict.fromkeys([*stops, *((run.file,) for run in self.everyone[0].runs)]))
            return stops, stops.index(workspace.pooled) if workspace.pooled in stops else 0
        owners = (n for n, person in enumerate(self.everyone) if person.has(workspace.current))
        return stops, next(owners, 0)

    def _pause(self) -> None:
        self._paused = True

    def _follow(self) -> None:
        self._paused = False
        workspace = self._document.workspace
        entries = [(entry.path, entry.held_out, entry.reading) for entry in workspace.recordings]
        basis = entries, workspace.study, workspace.classes, workspace.settings, workspace.marks
        if basis != self._basis:
            self._basis, self._requests = basis, {}
            self._jobs.cancel("headline")
            self._jobs.start("people", partial(_listed, workspace), self._on_listed, self._on_stop)
            self.changed.emit()

    def _on_listed(self, found: tuple[list[Person], Requests]) -> None:
        self._listed, self._requests = found
        self.rank(self.ranked)

    def _on_stop(self, _: Exception) -> None:
        self._basis = None

    def _score_next(self) -> None:
        """The person below the one who is shown comes first, so that ↓ finds them ready."""
        if self._jobs.running() or self._paused:
            return
        stops, place = self._stops()
        for files in stops[place + 1 :] + stops[: place + 1]:
            request = self._requests.get(files)
            if isinstance(request, Request) and request not in self._headlines:
                score = partial(_scored, request, self._document.workspace.named_in, self._cache)
                keep, failed = partial(self.record, request), partial(self._on_problem, request)
                self._jobs.start("headline", score, keep, failed, Lane.AHEAD)
                return

    def _on_problem(self, request: Request, problem: Exception) -> None:
        self.record(request, Headline(str(problem)))


def _listed(workspace: Workspace) -> Iterator[tuple[list[Person], Requests]]:
    people = people_of(workspace)
    pools = [person.files for person in people] + [(e.path,) for e in workspace.recordings]
    yield people, requests_of(workspace, dict.fromkeys(pools))


def _scored(request: Request, named_in: Files, cache: Cache) -> Iterator[Headline]:
    with work.limited_to(max(1, work.cores() - 1)):  # one core stays free for the window
        table = work.last(compare_visit(visit(request, cache, named_in), cache))
    yield Headline.of(table)
