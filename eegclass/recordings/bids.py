"""A BIDS dataset's tables, and a recording's sidecars: channel types, events and positions."""

import csv
import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from eegclass.errors import InputError
from eegclass.files import absolute
from eegclass.recordings.channels import kind_of_type
from eegclass.recordings.event_files import events_file_names
from eegclass.recordings.events import is_break, named_events, tidied
from eegclass.recordings.guard import reading_of
from eegclass.recordings.position_files import set_positions
from eegclass.recordings.recording import Events, composed
from eegclass.recordings.siblings import stem_of
from eegclass.recordings.source import Source
from eegclass.words import counted, listed
from eegclass.work import require_memory

_RECORDING = re.compile(r"sub-[^_]+(_[a-zA-Z]+-[^_]+)*_(i?eeg|meg)")
_SIDECARS = "channels.tsv", "events.tsv", "electrodes.tsv", "coordsystem.json"
_NOSE_ON_X = ("CTF", "EEGLAB", "EEGLAB-HJ", "4DBti", "KitYokogawa")
_TIMING = ("onset", "duration", "sample")
# The default field is the first of these that has values.
_CLASS_COLUMNS = (
    *("trial_type", "label", "class", "condition", "stage", "description", "event_type", "type"),
    *("event_name", "name", "event", "marker", "stimulus", "value", "event_value", "code"),
    "trigger",
)


@dataclass(frozen=True)
class BidsTable:
    """UTF-8, a header on line 1, tabs, decimal points, and "n/a" for what is missing."""

    path: Path
    columns: dict[str, list[str]]  # a missing value is ""
    lines: list[int]  # of each row in the file

    def cells(self, name: str, *, required: bool = True) -> list[str]:
        for column, cells in self.columns.items():
            if column.casefold() == name.casefold():
                return cells
        if required:
            raise InputError(
                f'{self.path.name} has no column "{name}", which BIDS requires. Its columns are '
                f"{listed(self.columns)}. Name them on the first line, with tabs between."
            )
        return [""] * len(self.lines)

    def numbers(self, name: str, *, required: bool = True) -> NDArray[np.float64]:
        values = []
        for line, cell in zip(self.lines, self.cells(name, required=required), strict=True):
            try:
                values.append(float(cell or "nan"))
            except ValueError:
                raise InputError(
                    f'Line {line} of {self.path.name} has "{cell[:40]}" under {name}. BIDS asks '
                    'for a number with a decimal point, or "n/a". Correct it.'
                ) from None
        return np.array(values, dtype=float)


def read_table(path: Path) -> BidsTable:
    with reading_of(path):
        require_memory(20 * path.stat().st_size, f"Reading {path.name}", "Remove some columns.")
        try:
            header, *body = composed(path.read_text("utf-8-sig")).split("\n")
        except UnicodeDecodeError:
            raise InputError(
                f"{path.name} is not in UTF-8, which BIDS requires. Save it in UTF-8."
            ) from None
        names = [_unquoted(name) for name in header.split("\t")]
        rows = {n: _cells(line, len(names)) for n, line in enumerate(body, 2) if line.strip()}
    for line, cells in rows.items():
        if any(cells[len(names) :]):
            raise InputError(
                f"Line {line} of {path.name} has more cells than the first line has names. "
                "Name every column there, with tabs between."
            )
    columns = {name: [row[i] for row in rows.values()] for i, name in enumerate(names) if name}
    return BidsTable(path, columns, list(rows))


def _cells(line: str, width: int) -> list[str]:
    """Quotes only protect a tab, so a lone quotation mark is text, and no cell spans two lines."""
    cells = [_unquoted(cell) for cell in line.split("\t")]
    if len(cells) > width:
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter="\t"))]
    cells += [""] * (width - len(cells))
    return ["" if cell == "n/a" else cell for cell in cells]


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    if len(cell) > 1 and cell[0] == cell[-1] == '"':
        return cell[1:-1].replace('""', '"')
    return cell


def apply_sidecars(path: Path, source: Source) -> None:
    if channels := _sidecar(path, "channels.tsv"):
        _apply_channels(read_table(channels), source)
        source.parts.append(channels)
    if electrodes := _sidecar(path, "electrodes.tsv"):
        _apply_electrodes(read_table(electrodes), source)
        source.parts.append(electrodes)


def sidecar_events(path: Path, source: Source) -> dict[str, Events]:
    """A field for each column of the recording's events.tsv, the default first."""
    file = None if source.epoched else _sidecar(path, "events.tsv")
    if not file:
        return {}
    source.parts.append(file)
    table = read_table(file)
    if not table.lines:
        return {}
    onsets, seconds = table.numbers("onset"), table.numbers("duration", required=False)
    samples = source.samples_of(onsets)
    if untimed := int(np.isnan(onsets).sum()):
        source.notes.append(f"{file.name} has {counted(untimed, 'row')} without a time.")
    if outside := int(((samples < -0.5) | (samples >= source.samples)).sum()):
        source.notes.append(f"{file.name} has {counted(outside, 'event')} outside the recording.")
    # EEGLAB exports its boundaries under "value", whatever "trial_type" says.
    values = table.cells("value", required=False)
    boundaries = [value if is_break(value) else "" for value in values]
    source.breaks += named_events(samples, 0, boundaries).sample.tolist()
    samples = np.where([bool(name) for name in boundaries], np.nan, samples)
    fields = {
        name: named_events(samples, seconds, [tidied(cell) for cell in table.columns[name]])
        for name in _class_columns(table)
    }
    if any(events.name for events in fields.values()):
        return fields
    return {"events": named_events(samples, seconds, ["event"] * len(samples))}


def _class_columns(table: BidsTable) -> list[str]:
    """The usual names first, and last the columns that differ in most rows, such as times."""

    def rank(name: str) -> tuple[int, bool]:
        if name.lower() in _CLASS_COLUMNS:
            return _CLASS_COLUMNS.index(name.lower()), False
        return len(_CLASS_COLUMNS), len(set(table.columns[name])) > len(table.lines) / 2

    return sorted((name for name in table.columns if name.lower() not in _TIMING), key=rank)


def may_be_sidecar(name: str, recording: Path) -> bool:
    if name in events_file_names(recording):
        return True
    return any(_applies(name, ending, recording) for ending in _SIDECARS)


def _applies(name: str, ending: str, recording: Path) -> bool:
    *entities, last = name.split("_")
    return last == ending and all(
        part in stem_of(recording).split("_") or part.startswith("space-") for part in entities
    )


def _sidecar(path: Path, ending: str) -> Path | None:
    """By BIDS inheritance: the nearest, most specific file whose entities the recording shares."""
    if not _RECORDING.fullmatch(stem_of(path)):
        return None
    folders = list(absolute(path).parents[:4])
    depth = next((i for i, f in enumerate(folders) if (f / "dataset_description.json").exists()), 0)
    for folder in folders[: depth + 1]:
        fitting = [f for f in sorted(folder.glob(f"*{ending}")) if _applies(f.name, ending, path)]
        if fitting:
            return max(fitting, key=lambda file: file.name.count("_"))
    return None


def _apply_channels(table: BidsTable, source: Source) -> None:
    types, statuses = (table.cells(name, required=False) for name in ("type", "status"))
    rows = {name: row for row, name in enumerate(table.cells("name"))}
    for index, channel in enumerate(source.channels):
        row = rows.get(channel.label.strip(), rows.get(channel.name))
        if row is None:
            continue
        kind = kind_of_type(types[row])
        if kind == "eeg" or (kind == "other" and channel.kind != "eeg"):
            kind = channel.kind  # converters write EEG or MISC for what they do not know
        elif types[row].upper() in ("MISC", "REF"):
            kind = "spare"  # often a mastoid, which must keep the EEG's unit
        bad = channel.bad or statuses[row].lower() == "bad"
        source.channels[index] = replace(channel, kind=kind, bad=bad)


def _apply_electrodes(table: BidsTable, source: Source) -> None:
    system = table.path.with_name(table.path.name.replace("electrodes.tsv", "coordsystem.json"))
    with reading_of(system):
        frame = json.loads(system.read_bytes()) if system.exists() else {}
    x, y, z = (table.numbers(axis, required=False) for axis in "xyz")
    axes = (-y, x, z) if frame.get("EEGCoordinateSystem") in _NOSE_ON_X else (x, y, z)
    set_positions(dict(zip(table.cells("name"), np.column_stack(axes), strict=True)), source)
