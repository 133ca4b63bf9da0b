"""The classes of trials, samples or events: from a variable, or from a file of their own."""

import re
from itertools import zip_longest
from pathlib import Path

import numpy as np

from eegclass.errors import InputError
from eegclass.recordings.arrays.conventions import read_contents
from eegclass.recordings.arrays.variables import Array, Contents, key_of
from eegclass.recordings.guard import reading_of
from eegclass.recordings.readers import is_array_file
from eegclass.recordings.text_tables import cells_of
from eegclass.text import decoded

TRIGGERS = r"trig|triggers?|markers?|stim|stimuli"
LABELS = (
    rf"{TRIGGERS}|y|true(y|labels?)|ytrue|(class|trial)?labels?|targets?|class(es)?|conditions?"
    "|trialinfo"
)
_CLASS_NAMES = r"classes|(class|target|label|condition)names?"
_SIGNAL_WORD = re.compile(r"(?<![a-z])(x|data|eeg|epochs|trials|signals?)(?![a-z])", re.I)


def as_vector(array: Array) -> Array | None:
    """One label after another. One-hot rows become the number of their column, from 0."""
    array = array.squeeze()
    if array.ndim == 2 and array.dtype.kind != "U":
        rows = array if len(array) >= array.shape[1] else array.T
        if np.isin(rows[0], (0, 1)).all() and np.isin(rows, (0, 1)).all():
            return rows.argmax(axis=1) if (rows.sum(axis=1) == 1).all() else None
    return array if array.ndim == 1 else None


def vectors(contents: Contents, signal: str, pattern: str = ".*") -> dict[str, Array]:
    """The variables that could be labels: some of their values repeat."""
    found = {name: as_vector(array) for name, array in contents.named(pattern, signal)}
    return {n: v for n, v in found.items() if v is not None and len(np.unique(v)) < len(v)}


def file_beside(path: Path) -> Path | None:
    """S1_y.npy or S1_labels.npy for S1_X.npy, and S1_labels.npy for S1.npy."""
    words = "y", "Y", "labels", "label"
    stems = [_SIGNAL_WORD.sub(word, path.stem) for word in words]
    stems += [f"{path.stem}_{word}" for word in words]
    beside = (path.with_stem(stem) for stem in stems if stem != path.stem)
    return next((file for file in beside if file.is_file()), None)


def from_file(file: Path) -> Array:
    if not is_array_file(file):
        with reading_of(file):
            return _from_text(file)
    contents = read_contents(file)
    found = vectors(contents, "", LABELS) or vectors(contents, "")
    if len(found) != 1:
        raise InputError(
            f"{file.name} should hold one list of labels, and holds {contents.described()}. "
            "Save the labels alone."
        )
    return next(iter(found.values()))


def _from_text(file: Path) -> Array:
    """One label a line, perhaps under a heading, or all of them in one line."""
    lines = decoded(file.read_bytes()).strip().splitlines()
    if len(lines) == 1:
        lines = re.split(r"[\s,;]+", lines[0])
    if any(re.search(r"[,;\t]", line) for line in lines):
        lines = _label_column(file, lines)
    cells = [line.strip().strip('"') for line in lines]
    if cells and re.fullmatch(LABELS, key_of(cells[0])) and cells[0] not in cells[1:]:
        cells = cells[1:]
    try:
        return np.array([cell or "nan" for cell in cells], dtype=float)
    except ValueError:
        return np.array(cells)


def _label_column(file: Path, lines: list[str]) -> list[str]:
    """The only column that holds anything, or the only one with a heading such as "label"."""
    unquoted = re.sub(r'"[^"]*"', "", "\n".join(lines))
    delimiter = next((mark for mark in "\t;" if mark in unquoted), ",")
    rows = [cells_of(line, delimiter) for line in lines]
    columns = list(zip_longest(*rows, fillvalue=""))
    found = [column for column in columns if any(column)]
    if len(found) > 1 and len(rows[0]) == len(columns):
        headed = (column for column in found if column[0] not in column[1:])
        found = [column for column in headed if re.fullmatch(LABELS, key_of(column[0]))]
    if len(found) != 1:
        raise InputError(
            f'{file.name} has several columns. Name just one of them "label", or save the labels '
            "alone, one a line."
        )
    return list(found[0])


def class_names(
    contents: Contents, signal: str, codes: set[str]
) -> tuple[str, dict[str, str]] | None:
    """A variable that names the codes, and each code's name, where the match is beyond doubt."""
    for variable, array in contents.named(_CLASS_NAMES, signal):
        if array.dtype.kind != "U":
            continue
        names = array.ravel().tolist()
        orders = [range(len(names)), range(1, len(names) + 1), (-1, 1)]
        tables = [
            dict(zip(map(str, o), names, strict=True)) for o in orders if len(o) == len(names)
        ]
        fitting = [table for table in tables if codes <= table.keys()]
        if len(fitting) == 1:
            return variable, fitting[0]
    return None
