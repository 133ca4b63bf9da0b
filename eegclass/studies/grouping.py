"""The place of every recording: guessed from its path, corrected by the user, and filtered."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from eegclass.recordings.events import tidied
from eegclass.recordings.recording import composed
from eegclass.settings.request import StudyChoices
from eegclass.studies.listing import participants_table, read_groups
from eegclass.studies.naming import Run, alike, common_folder, folders_of, guess_runs
from eegclass.words import natural

FOLDER = "folder"  # as `group_by`: the top folder of a participant's files is the class


def list_runs(files: Sequence[Path], choices: StudyChoices) -> list[Run]:
    """Every file, with the user's corrections and the verdict of the filters."""
    runs = {run.file: run for run in guess_runs(files)}
    for given in choices.assignments:
        if given.file in runs:
            changes = {name: value for name, value in given if value is not None}
            runs[given.file] = replace(runs[given.file], **changes)
    spellings: dict[str, str] = {}
    root = common_folder(files)
    return [
        replace(
            run,
            subject=spellings.setdefault(run.subject.casefold(), run.subject),
            passes=_passes(run, root, choices),
        )
        for run in runs.values()
    ]


def _passes(run: Run, root: Path, choices: StudyChoices) -> bool:
    # A folder above the study must not match "*R04*", so a glob sees one only if it spells it out.
    parts, depth = run.file.parts, len(run.file.parts) - len(root.parts)
    globs = [glob.replace("\\", "/").removeprefix("./").casefold() for glob in choices.include]
    included = any(
        fnmatchcase(composed("/".join(parts[-count:])).casefold(), composed(glob))
        for glob in globs
        for count in (1, depth, glob.count("/") + 1)
    )
    return (
        (included or not globs)
        and (not choices.tasks or token(run.task) in map(token, split(choices.tasks)))
        and (not choices.runs or token(run.run) in map(token, split(choices.runs)))
    )


def split(names: Sequence[str]) -> list[str]:
    return [part.strip() for name in names for part in name.split(",") if part.strip()]


def token(name: str) -> str:
    """R04, run-4, 4.0 and 4 are one run."""
    words = alike(tidied(name)).split()
    return " ".join(words[1:] if len(words) > 1 and words[0] in ("r", "run", "task") else words)


def run_number(run: Run) -> str:
    """As it is shown: "4" for "04" or "4.0". A run without one gives ""."""
    written = tidied(run.run)
    return str(int(written)) if written.isdecimal() else written


def run_numbers(runs: Iterable[Run]) -> list[str]:
    """Each once, and in order."""
    return sorted(set(map(run_number, runs)), key=natural)


def with_groups(runs: Sequence[Run], choices: StudyChoices) -> list[Run]:
    """The runs with their participants' classes. One that is given by hand overrides a table."""
    files = [run.file for run in runs]
    groups: dict[str, str] = {}
    if (choices.group_by or "").casefold() == FOLDER:
        root = common_folder(files)
        runs = [replace(r, group=r.group or "".join(folders_of(r.file, root)[:1])) for r in runs]
    given = {run.subject: run.group for run in runs if run.group}
    if any(run.subject not in given for run in runs):
        table = participants_table(files, choices)
        if table and (choices.participants or choices.group_by or not given):
            groups = read_groups(table, choices.group_by, {run.subject for run in runs})
    groups |= given
    spellings: dict[str, str] = {}
    names = [run.group or composed(groups.get(run.subject, "")) for run in runs]
    return [
        replace(run, group=spellings.setdefault(name.casefold(), name))
        for run, name in zip(runs, names, strict=True)
    ]
