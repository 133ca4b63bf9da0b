"""Finding the recordings among files and folders, by names and a glance at headers."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from eegclass.recordings.arrays.variables import may_hold_signal
from eegclass.recordings.channels import is_standard, words_of
from eegclass.recordings.formats.headsets import is_openvibe
from eegclass.recordings.positions import standard_name
from eegclass.recordings.readers import (
    EDF,
    FIF,
    FOLDERS,
    READERS,
    TABLE,
    by_name,
    is_array_file,
    is_text_table,
    main_file,
    recognised,
)
from eegclass.recordings.siblings import sibling, stem_of, suffix_of
from eegclass.recordings.text_tables import glance
from eegclass.settings import Request
from eegclass.settings.fields import by_file
from eegclass.settings.file import make_request
from eegclass.settings.request import MARK_OPTIONS
from eegclass.words import natural
from eegclass.work import checkpoint

_SUFFIXES = {suffix for reader in READERS for suffix in reader.suffixes}
_OTHER_TEXT = re.compile(r"\.(asc|dat|tab|\d{3})")  # suffixes that often hold a text table
_NOT_RAW_BIDS = {"derivatives", "sourcedata", "code", "stimuli", "phenotype"}
_OTHER_FIF = re.compile(
    r"[-_](eve|ave|cov|ica|annot|trans|fwd|inv|proj|src|bem|sol|head|dig|fiducials|info|morph)$"
    r"|_split-(?!0*1_)\d+_"
)
_SIDECAR = re.compile(r"(^|[-_ ])(channels|electrodes|scans|sessions|participants|eve|annot)$")
# Columns of events tables, behavioural logs and eegclass's own results
_NOT_A_SIGNAL = re.compile(r"\b(auc|probability|onset|duration|classifier|features|rt|p)$")
_FEWEST_ROWS = 100
_MOST_SITES = 8  # a column that names more electrodes lists them, as a table of positions does
_MOST_CODES = 12  # a column with no more values than these holds codes
_ROWS_PER_FALL = 50  # a signal falls more often than once in so many rows, and a counter does not


def find_recordings(paths: Iterable[Path]) -> list[Path]:
    """One path for each recording: files in the order given, folders in natural order."""
    found: list[Path] = []
    for path in map(Path, paths):
        if os.path.isdir(path) and suffix_of(path) not in FOLDERS:  # noqa: PTH112 (never raises)
            inside = _without_side_arrays(list(_search(path)))
            found += sorted(inside, key=lambda found: list(map(natural, found.parts)))
        else:
            found.append(_main_or_same(path))
    return list(dict.fromkeys(found))


def _without_side_arrays(paths: list[Path]) -> list[Path]:
    """Beside recordings in a format made for EEG, arrays are behavioural logs or results."""
    others = [path for path in paths if not is_array_file(path)]
    return others if any(by_name(path) not in (TABLE, None) for path in others) else paths


def _main_or_same(path: Path) -> Path:
    try:
        return main_file(path)
    except OSError:
        return path


def _search(root: Path) -> Iterator[Path]:
    visited = set()
    for folder, folders, files in os.walk(root, followlinks=True):
        real = os.path.realpath(folder)
        if real in visited:  # a link that leads back
            folders.clear()
            continue
        visited.add(real)
        skipped = _NOT_RAW_BIDS if "dataset_description.json" in files else set()
        inner = [Path(folder, name) for name in sorted(folders) if name not in skipped]
        yield from (path for path in inner if suffix_of(path) in FOLDERS and path.name[0] != ".")
        folders[:] = [p.name for p in inner if suffix_of(p) not in FOLDERS and p.name[0] != "."]
        for path in (Path(folder, name) for name in files if name[0] != "."):
            checkpoint()
            suffix = suffix_of(path)
            if (suffix in _SUFFIXES or _OTHER_TEXT.fullmatch(suffix)) and _is_recording(path):
                yield path


def _is_recording(path: Path) -> bool:
    """A damaged file with a telling suffix counts, so that the user hears what is wrong with it."""
    suffix, stem = suffix_of(path), stem_of(path)
    try:
        if (path.exists() and not path.is_file()) or main_file(path) != path:
            return False
        unclaimed = _OTHER_TEXT.fullmatch(suffix) and not (by_name(path) or recognised(path))
        if suffix in TABLE.suffixes or (unclaimed and is_text_table(path)):
            return not _SIDECAR.search(stem.lower()) and _holds_signal(path)
        if is_array_file(path):
            return may_hold_signal(path)
        if suffix in FIF.suffixes:
            first_part = re.sub(r"-\d+$", "", stem)
            later_part = first_part != stem and path.with_name(first_part + suffix).exists()
            return not later_part and not _OTHER_FIF.search(stem.lower())
        if suffix in EDF.suffixes:
            return not _is_hypnogram(path) and not stem.endswith(".md")  # Emotiv's motion
        if suffix == ".raw":
            with path.open("rb") as file:
                return 2 <= int.from_bytes(file.read(4)) <= 7  # EGI's version numbers
        if suffix == ".data":
            return bool(sibling(path, ".head"))
        return bool(by_name(path) or recognised(path))
    except Exception:
        return suffix in _SUFFIXES and suffix not in (*TABLE.suffixes, ".dat", ".data", ".raw")


def _is_hypnogram(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.read(272)
    alone = header[252:256].strip() == b"1"
    return alone and bool(re.search(rb"annotations|hypno|stage", header[256:], re.I))


def _holds_signal(path: Path) -> bool:
    layout = glance(path)
    names = [words_of(name) for name in layout.names]
    if is_openvibe(layout.names):
        return True
    if any(map(_NOT_A_SIGNAL.search, names)) or len(layout.rows) < 2:
        return False
    rows = [row for row in layout.rows if len(row) > layout.width / 2]
    columns = list(zip(*rows, strict=False))
    if any(sum(map(bool, map(standard_name, set(column)))) > _MOST_SITES for column in columns):
        return False
    if sum(map(is_standard, layout.names)) >= 2:
        return True
    measured = sum(map(_is_measured, columns))
    worded = sum(any(re.search("[a-df-z]{4}", cell, re.I) for cell in each) for each in columns)
    return len(rows) >= _FEWEST_ROWS and measured >= max(1, worded)


def _is_measured(cells: tuple[str, ...]) -> bool:
    """Numbers that go up and down through many values, unlike times and codes."""
    numbers = (cell for cell in cells if re.fullmatch(r"-?\d+([.,]\d+)?([eE][-+]?\d+)?", cell))
    values = [float(cell.replace(",", ".")) for cell in numbers]
    falls = sum(later < earlier for earlier, later in pairwise(values))
    return len(set(values)) > _MOST_CODES and falls > len(values) / _ROWS_PER_FALL


def request_for(
    files: Sequence[Any],
    test_files: Sequence[Any] | None = None,
    **options: Any,
) -> Request:
    """Marks go by a recording's main file, for which a sibling or a folder may stand."""
    for name in MARK_OPTIONS:
        if isinstance(options.get(name), Mapping):
            options[name] = {_main(file): values for file, values in options[name].items()}
    open_folders = by_file(options.get("class_from"))
    tested = _mains(test_files, open_folders) if test_files else None
    return make_request(files=_mains(files, open_folders), test_files=tested, **options)


def _mains(names: Sequence[Any], open_folders: bool) -> list[Path]:
    """With `open_folders`, a folder stands for all its recordings."""
    if not open_folders:
        return [_main(name) for name in names]
    return [path for name in names for path in find_recordings([name]) or [Path(name)]]


def _main(name: Any) -> Path:
    found = find_recordings([name])
    return found[0] if len(found) == 1 else Path(name)
