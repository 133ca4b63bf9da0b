"""The files of a study and the classes of its participants, from folders and tables."""

import csv
import io
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from eegclass.errors import InputError
from eegclass.files import absolute, reading
from eegclass.recordings import find_recordings
from eegclass.recordings.bids import read_table
from eegclass.recordings.text_tables import glance, text_of
from eegclass.settings.request import Assignment, StudyChoices
from eegclass.studies.naming import alike, common_folder
from eegclass.table import unguarded
from eegclass.text import decoded
from eegclass.words import listed

FILE = "file", "files", "path", "file name", "filename", "file path", "filepath", "recording"
SUBJECT = (
    *("participant id", "subject", "participant", "participantid", "subject id", "subjectid"),
    *("sub", "subj", "id"),
)
GROUP = "group", "class", "diagnosis"
TABLES = ".csv", ".tsv", ".txt"
LARGEST_TABLE = 20 << 20  # bytes
_MISSING = "", "n/a", "na", "nan"


def find_study(sources: Sequence[Path], choices: StudyChoices) -> tuple[list[Path], StudyChoices]:
    """The recordings in folders, among files, or in one table, whose grouping joins the choices."""
    sources = [absolute(source.expanduser()) for source in sources]
    for source in sources:
        if not source.exists():
            raise InputError(f"{source} does not exist. Check the path.")
    if len(sources) == 1 and sources[0].is_file() and sources[0].suffix.lower() in TABLES:
        given = read_file_table(sources[0], choices.group_by)
        return [each.file for each in given], choices.but(
            assignments=(*given, *choices.assignments)
        )
    if not (files := find_recordings(sources)):
        raise InputError(f"There is no recording in {listed(map(str, sources)) or 'the study'}.")
    return files, choices


def read_file_table(path: Path, group_by: str | None = None) -> list[Assignment]:
    """A row for each recording. Paths start at the table's folder."""
    found: dict[Path, Assignment] = {}
    for row in _rows(path, FILE):
        if not (name := _cell(row, FILE)):
            continue
        spelled = name if (path.parent / name).exists() else name.replace("\\", "/")
        values = {
            "file": spelled,
            "subject": _cell(row, SUBJECT),
            "task": _cell(row, ["task"]),
            "run": _cell(row, ["run"]),
            "group": _cell(row, [alike(group_by)] if group_by else GROUP),
        }
        each = Assignment.checked(values, path.parent)
        if found.setdefault(each.file, each) != each:
            raise InputError(f"{path.name} lists {name} twice, differently. Remove one row.")
    if not found:
        raise InputError(f"{path.name} lists no recording. Add a row for each.")
    if 0 < sum(each.subject is None for each in found.values()) < len(found):
        lacking = listed((each.file.name for each in found.values() if not each.subject), 3)
        raise InputError(f"{path.name} names no participant for {lacking}. Fill in every row.")
    return list(found.values())


def participants_table(files: Sequence[Path], choices: StudyChoices) -> Path | None:
    """The table that the user named, or else the nearest participants.tsv."""
    root = common_folder(files)
    near = (f / f"participants{suffix}" for f in [root, *root.parents[:3]] for suffix in TABLES)
    return choices.participants or next((path for path in near if path.is_file()), None)


def participant_columns(path: Path) -> list[str]:
    names = dict.fromkeys(name for row in _rows(path, SUBJECT) for name in row)
    return [name for name in names if name and name not in SUBJECT + FILE]


def _group_columns(path: Path, group_by: str | None, columns: Collection[str]) -> list[str]:
    """Those of a table's columns that can hold the participants' classes."""
    wanted = [name for name in ([alike(group_by)] if group_by else GROUP) if name in columns]
    if not wanted:
        raise InputError(
            f'{path.name} has no column "{group_by or "group"}". Choose the one with the '
            f"participants' classes (--group-by): {listed(columns) or 'it has none'}."
        )
    return wanted


def read_groups(path: Path, group_by: str | None, subjects: Collection[str]) -> dict[str, str]:
    """The class of each participant that has one.

    In a hand-made table, "7", "S7" and "sub-007" may name the same participant. In a BIDS table
    only participant_id says who a row is, by the exact label, and only "n/a" is no class.
    """
    named: Iterable[tuple[str, str | None]]
    if _is_bids(path, subjects):
        table = read_table(path)
        columns = {alike(name): name for name in table.columns if name != "participant_id"}
        column = columns[_group_columns(path, group_by, columns)[0]]
        named = zip(table.cells("participant_id"), table.columns[column], strict=True)
    else:
        wanted = _group_columns(path, group_by, participant_columns(path))
        named = ((subject, _cell(row, wanted)) for subject, row in _rows_of(path, subjects))
    groups: dict[str, str] = {}
    for subject, group in named:
        if not group or subject not in subjects:
            continue
        if groups.setdefault(subject, group).casefold() != group.casefold():
            raise InputError(f"{path.name} gives {subject} two classes. Keep one.")
    return groups


def _is_bids(table: Path, subjects: Collection[str]) -> bool:
    """A participants.tsv that names participants as BIDS does. Other tables are hand-made."""
    if table.name != "participants.tsv" or not all(s.startswith("sub-") for s in subjects):
        return False
    with reading(table), table.open("rb") as file:
        lines = decoded(file.read(LARGEST_TABLE)).replace('"', "").splitlines()
    header, *rows = [line.strip().split("\t") for line in lines if line.strip()] or [[]]
    if "participant_id" not in header:
        return False
    key = header.index("participant_id")
    return all(len(row) > key and row[key].startswith("sub-") for row in rows)


def read_traits(path: Path, subjects: Collection[str]) -> dict[str, dict[str, str]]:
    """Each participant's values by column. Where their rows differ, the value lists them all."""
    found: dict[str, dict[str, set[str]]] = {subject: {} for subject in subjects}
    for subject, row in _rows_of(path, subjects):
        for column in row:
            if column and column not in SUBJECT + FILE and (value := _cell(row, [column])):
                found[subject].setdefault(column, set()).add(value)
    return {
        subject: {column: listed(sorted(values)) for column, values in own.items()}
        for subject, own in found.items()
    }


def _rows_of(path: Path, subjects: Collection[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """The rows that name one of these participants."""
    owners: dict[str, set[str]] = {}
    for subject in subjects:
        for spelling in _spellings(subject):
            owners.setdefault(spelling, set()).add(subject)
    for row in _rows(path, SUBJECT):
        name = _cell(row, SUBJECT) or ""
        fits = next((owners[s] for s in _spellings(name)[:3] if s in owners), set())
        if len(fits) > 1:
            raise InputError(
                f'"{name}" in {path.name} fits {listed(sorted(fits))}. Give the whole name.'
            )
        for subject in fits:
            yield subject, row


def _spellings(subject: str) -> list[str]:
    """From the exact name to its bare number."""
    words = alike(subject).split()
    bare = words[1:] if words[:1] == ["sub"] else words
    return [subject, " ".join(words), " ".join(bare), *filter(str.isdigit, words[-1:])]


def _rows(path: Path, keys: Sequence[str]) -> list[dict[str, str]]:
    """The rows under the first line that names one of the `keys` columns."""
    try:
        with reading(path):
            if path.stat().st_size > LARGEST_TABLE:
                raise InputError(f"{path.name} is over 20 MB, so it is no table of a study.")
            layout = glance(path)
            text = text_of(path, layout)
        for delimiter in dict.fromkeys([layout.delimiter.replace(" ", "\t"), *",;\t "]):
            reader = csv.reader(io.StringIO(text, None), delimiter=delimiter, skipinitialspace=True)
            for line in reader:
                if not set(keys).isdisjoint(header := [alike(cell.strip()) for cell in line]):
                    return [dict(zip(header, map(str.strip, row), strict=False)) for row in reader]
    except csv.Error:
        raise InputError(f"{path.name} is not a text table. Save it as CSV in UTF-8.") from None
    name = "subject" if keys is SUBJECT else keys[0]
    raise InputError(f'{path.name} has no column named "{name}". Add a header that names it.')


def _cell(row: dict[str, str], names: Iterable[str]) -> str | None:
    value = unguarded(next((row[name] for name in names if name in row), ""))
    return None if value.lower() in _MISSING else value
