"""Where to start among recordings that have just been opened, and which files were passed over."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from eegclass.comparison import Cache
from eegclass.errors import InputError
from eegclass.project.people import Files, Person, people_of, without_runs
from eegclass.project.visiting import visit
from eegclass.project.workspace import Workspace
from eegclass.recordings.readers import main_file
from eegclass.recordings.siblings import stem_of
from eegclass.settings.request import Assignment, StudyChoices
from eegclass.studies.grouping import token
from eegclass.studies.naming import common_folder, homes
from eegclass.trials.trials import FEWEST_TRIALS
from eegclass.words import natural
from eegclass.work import checkpoint

MOST_TRIED = 12  # recordings that are opened in search of classes
MOST_SKIPPED = 500  # that are listed
_SIDECARS = ".json", ".tsv"  # of a BIDS dataset


def start_among(
    workspace: Workspace, new: Sequence[Path], cache: Cache, search: bool
) -> tuple[Files, dict[str, Any]]:
    """The files to show first, and changes to the workspace. A `search` looks for classes.

    Runs and classes are chosen only at a first opening. After that they are the user's to choose.
    """
    first = len(new) == len(workspace.recordings) and workspace.study == StudyChoices()
    if first:
        workspace = workspace.but(study=_with_namesakes_apart(workspace))
    start = _first_with_classes(workspace, new, cache) if search else new[0]
    if first:
        workspace = workspace.but(study=_with_runs_like(start, workspace))
    people = people_of(workspace)
    owner = next(person for person in people if person.has(start))
    files = tuple(file for file in owner.chosen if file in new) or (start,)
    changes: dict[str, Any] = {"study": workspace.study} if first else {}
    if first and len(people) > 1 and not workspace.classes:
        with suppress(InputError):  # or else each person might be scored on another pair
            classes = visit(workspace.showing(files).request(), cache).request.classes
            changes |= {"classes": classes, "named_in": files}
    return files, changes


def _first_with_classes(workspace: Workspace, new: Sequence[Path], cache: Cache) -> Path:
    for path in new[:MOST_TRIED]:
        with suppress(InputError):
            opened = visit(workspace.showing([path]).request(), cache)
            frequent = [count for count in opened.choices.values() if count >= FEWEST_TRIALS]
            by_rules = not set(opened.request.classes) <= opened.choices.keys()
            if opened.request.classes and (by_rules or len(frequent) > 1):
                return path
    return new[0]


def _with_namesakes_apart(workspace: Workspace) -> StudyChoices:
    """oddball/sub-01 and flicker/sub-01 may be two people, so they are not pooled unasked."""
    people = people_of(workspace)
    root = common_folder([entry.path for entry in workspace.recordings])

    def has_namesakes(person: Person) -> bool:
        places = {(run.task, run.run) for run in person.runs}
        return len(homes(person.runs, root)) > 1 and len(places) < len(person.runs)

    apart = [
        Assignment(file=run.file, subject="/".join([*homes([run], root), run.subject]))
        for person in (people if any(map(has_namesakes, people)) else ())
        for run in person.runs
    ]
    return StudyChoices(assignments=tuple(apart))


def _with_runs_like(start: Path, workspace: Workspace) -> StudyChoices:
    """One task, as an event may mean something else in another; and the runs that most have."""
    people, choices = people_of(workspace), workspace.study
    task = next(run.task for person in people for run in person.runs if run.file == start)
    mixed = [person for person in people if len(_tasks(person)) > 1]
    if mixed and task and _most([task in _tasks(person) for person in people]):
        choices = choices.but(tasks=[task])
    elif mixed:
        others = []
        for person in mixed:
            kept = task if task in _tasks(person) else person.runs[0].task
            others += [run.file for run in person.runs if run.task != kept]
        choices = without_runs(choices, others)
    people = people_of(workspace.but(study=choices))
    numbers = [{token(r.run) for r in person.runs if r.file in person.chosen} for person in people]
    counts = Counter(number for own in numbers for number in own)
    usual = [number for number, count in counts.items() if 2 * count > len(people)]
    if usual and len(usual) < len(counts) and "" not in counts:
        choices = choices.but(runs=sorted(usual, key=natural))
    return choices


def _tasks(person: Person) -> set[str]:
    """A date or a number in a file's name is no task."""
    return {run.task if any(map(str.isalpha, run.task)) else "" for run in person.runs}


def _most(answers: Sequence[bool]) -> bool:
    return 2 * sum(answers) > len(answers)


def skipped_files(folders: Sequence[Path], found: Sequence[Path]) -> list[str]:
    """The files in these folders that are neither recordings nor parts of one."""
    recordings, stems = set(found), {(path.parent, stem_of(path)) for path in found}
    bids = any(path.name.startswith("sub-") for path in found)
    skipped: list[str] = []
    for top in set(folders) - recordings:
        for folder, inner, names in os.walk(top):
            inner[:] = [n for n in inner if n[0] != "." and Path(folder, n) not in recordings]
            for path in (Path(folder, name) for name in names if name[0] != "."):
                checkpoint()
                if (path.parent, stem_of(path)) in stems or (bids and path.suffix in _SIDECARS):
                    continue
                with suppress(OSError, InputError):
                    if main_file(path) in recordings:
                        continue
                if len(skipped) == MOST_SKIPPED:
                    return skipped
                skipped.append(path.relative_to(top).as_posix())
    return sorted(skipped, key=natural)
