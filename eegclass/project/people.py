"""The recordings of a workspace by participant, and words for whichever are shown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from eegclass.project.workspace import Workspace
from eegclass.recordings.siblings import stem_of
from eegclass.settings import Request
from eegclass.settings.request import Assignment, StudyChoices
from eegclass.studies.grouping import list_runs, run_number
from eegclass.studies.naming import Run
from eegclass.words import counted, listed

Files = tuple[Path, ...]
MOST_RUNS_NAMED = 12


@dataclass(frozen=True)
class Person:
    subject: str
    runs: tuple[Run, ...]

    @property
    def chosen(self) -> Files:
        return tuple(run.file for run in self.runs if run.used and run.passes)

    @property
    def files(self) -> Files:
        """What a click shows: the chosen runs or, if they have none of those, their first."""
        return self.chosen or (self.runs[0].file,)

    @property
    def name(self) -> str:
        """Someone with one recording goes by its name, unless that only adds a run's number."""
        first = self.runs[0]
        if len(self.runs) > 1 or first.run or "/" in self.subject:
            return self.subject
        stem = name_of(first.file)
        return stem if self.subject in stem and not stem.startswith("sub-") else self.subject

    def has(self, file: Path | None) -> bool:
        return any(run.file == file for run in self.runs)

    def name_of(self, run: Run) -> str:
        """Such as "run 4", or the file's name where that would not tell the runs apart."""
        names = [self._short_name(each) for each in self.runs]
        own = self._short_name(run)
        return own if own and names.count(own) == 1 else name_of(run.file)

    def _short_name(self, run: Run) -> str:
        task = run.task if len({each.task for each in self.runs}) > 1 else ""
        return " ".join(filter(None, [task, run.run and f"run {run_number(run)}"]))


def name_of(file: Path) -> str:
    return stem_of(file).removesuffix("_raw")


def first_of(files: Sequence[Path]) -> str:
    """Such as "S007R04 and 2 more"."""
    return f"{stem_of(files[0])} and {len(files) - 1} more" if files[1:] else stem_of(files[0])


def people_of(workspace: Workspace) -> list[Person]:
    runs: dict[str, list[Run]] = {}
    for run in list_runs([entry.path for entry in workspace.recordings], workspace.study):
        runs.setdefault(run.subject, []).append(run)
    return [Person(subject, tuple(own)) for subject, own in runs.items()]


def without_runs(choices: StudyChoices, files: Iterable[Path]) -> StudyChoices:
    given = {each.file: each for each in choices.assignments}
    for file in files:
        given[file] = given.get(file, Assignment(file=file)).but(used=False)
    return choices.but(assignments=list(given.values()))


def requests_of(workspace: Workspace, pools: Iterable[Files]) -> dict[Files, Request | ValueError]:
    """The request that showing each pool would make, or why it would make none."""
    entries = {entry.path: entry for entry in workspace.recordings}
    requests: dict[Files, Request | ValueError] = {}
    for files in pools:
        own = workspace.but(recordings=[entries[file] for file in files])
        try:
            requests[files] = own.showing(files).request()
        except ValueError as error:
            requests[files] = error
    return requests


def pool_words(files: Sequence[Path], people: Sequence[Person]) -> list[str]:
    """Such as "S007" and "runs 4, 8 and 12"."""
    pooled = set(files)
    owners = [person for person in people if any(run.file in pooled for run in person.runs)]
    if len(owners) != 1:
        return [listed(map(name_of, files), 3)]
    (person,) = owners
    runs = [run for run in person.runs if run.file in pooled]
    numbers = [run_number(run) for run in runs if run.run]
    tasks = {run.task for run in runs}
    if len(person.runs) == 1:
        file = name_of(runs[0].file)
        if person.name in file:
            return [person.name, *(f"run {number}" for number in numbers)]
        return [person.name, file]
    if len(runs) == 1:
        return [person.name, person.name_of(runs[0])]
    task = list(tasks) if len(tasks) == 1 and any(r.task not in tasks for r in person.runs) else []
    if len(set(numbers)) == len(runs):
        return [person.name, *filter(None, task), f"runs {_run_list(numbers)}"]
    if len(runs) == len(person.runs):
        return [person.name, f"all {len(runs)} recordings"]
    return [person.name, f"{len(runs)} of {counted(len(person.runs), 'recording')}"]


def _run_list(numbers: Sequence[str]) -> str:
    """Such as "4, 8 and 12", or "1 to 6"."""
    first = int(numbers[0]) if numbers[0].isdecimal() else 0
    if len(numbers) > 3 and list(numbers) == [str(first + n) for n in range(len(numbers))]:
        return f"{numbers[0]} to {numbers[-1]}"
    return listed(numbers, MOST_RUNS_NAMED)
