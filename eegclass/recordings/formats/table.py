"""Signals as a table, in text or in a spreadsheet."""

import re
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from eegclass.errors import InputError, MissingSetting, one_of
from eegclass.recordings.clock import Clock
from eegclass.recordings.events import lay_out_epochs, make_events
from eegclass.recordings.formats.columns import (
    Column,
    clock_of,
    columns_of,
    events_of,
    marker_columns,
)
from eegclass.recordings.formats.headsets import (
    description_of,
    is_openvibe,
    openvibe_columns,
    openvibe_epochs,
    openvibe_events,
)
from eegclass.recordings.formats.long_tables import widened
from eegclass.recordings.recording import CutShort, Events
from eegclass.recordings.source import Source, check_header, check_size, in_memory
from eegclass.recordings.spreadsheets import SIGNAL_ROWS, is_spreadsheet, sheet_lengths
from eegclass.recordings.text_tables import (
    TableLayout,
    as_numbers,
    glance,
    lines_of,
    load_rows,
    numbers,
)
from eegclass.recordings.triggers import with_emotiv_markers
from eegclass.recordings.units import VOLTAGES, microvolts_per
from eegclass.settings import Reading
from eegclass.words import listed

_LONGEST_EPOCH = 10  # seconds; longer stretches are blocks, which are cut into trials
_SAME_RATE = 0.01  # rates that differ by a smaller share are one rate, rounded
_ELEMENTS = "Elements"  # Mind Monitor's events, each on a row of its own
_SNAPSHOT_RATE = 50  # Hz; Mind Monitor writes either 220 or 256 rows a second, or two at most


def read(path: Path, reading: Reading) -> Source:
    layout = glance(path, _sheet(path, reading))
    _check_shape(path, layout)
    described = description_of(path, layout)
    labels, frame, restarts = described.labels, load_rows(path, layout), list[int]()
    if wide := widened(path, labels, frame, layout.decimal):
        labels, frame, restarts = wide
    openvibe = is_openvibe(layout.names)
    skipped = openvibe_columns(labels) if openvibe else []
    columns = [c for c in columns_of(labels, frame, layout.decimal) if c.number not in skipped]
    notes: list[str] = []
    rows = frame if wide else _samples_only(path, frame, columns, layout, notes)
    clock, time_restarts = clock_of(columns, rows, layout.decimal, described.rate or reading.rate)
    rate = _rate(path, described.rate, clock, reading, notes)
    source = _signal(path, columns, rows, layout.decimal, described.unit, rate)
    source.notes, source.parts = notes, list(described.parts)
    if openvibe:
        restarts = openvibe_epochs(rows, layout.decimal, rate)
    restarts = source.breaks = restarts or time_restarts
    if clock and not restarts:
        _follow_clock(source, clock)
    markers = marker_columns(columns, rows)
    fields = {c.channel.name: events_of(c, rows[c.number], source) for c in markers}
    source.fields = with_emotiv_markers(source, fields)
    if _holds_epochs(source, restarts, markers, rows):
        tmin = float(clock.stamps[0]) if clock and time_restarts else 0
        classes = {c.channel.name: rows[c.number].iloc[[0, *restarts]].tolist() for c in markers}
        lay_out_epochs(path, source, restarts[0], tmin, classes)
    if openvibe:
        stimulations = openvibe_events(path, labels, rows, layout.decimal, source)
        source.fields = {"Event Id": stimulations} | source.fields
    elif _ELEMENTS in labels:
        source.fields[_ELEMENTS] = _elements(frame[labels.index(_ELEMENTS)], rows)
        if rate < _SNAPSHOT_RATE:
            notes.append(_snapshot_note(path, rate))
    return source


def _sheet(path: Path, reading: Reading) -> str | None:
    """The sheet that the user names, or else a workbook's one sheet that is long enough."""
    if not is_spreadsheet(path):
        return None
    lengths = sheet_lengths(path)
    if reading.data:
        return one_of(lengths, reading.data, f"sheet in {path.name} named")
    sheets = [name for name, rows in lengths.items() if rows >= SIGNAL_ROWS] or list(lengths)
    if len(sheets) > 1:
        raise InputError(
            f"{path.name} has several sheets that could be the signal: {listed(sheets)}. "
            "Name one with --data SHEET, or save each as a file of its own."
        )
    return sheets[0]


def _check_shape(path: Path, layout: TableLayout) -> None:
    rows = layout.rows if layout.names else layout.rows[1:]  # a lone row may be a header
    if not any(re.search(r"\d", cell) for row in rows for cell in row):
        raise InputError(f"{path.name} holds no rows of numbers. Export the recording again.")
    if len(layout.rows) < min(layout.width, 150) and layout.width > 16:
        raise InputError(
            f"{path.name} has {layout.width:,} columns and only {len(layout.rows)} rows. "
            "Save it with a row for each sample and a column for each channel."
        )
    check_header(path, layout.width, path.stat().st_size)


def _samples_only(
    path: Path, frame: Any, columns: list[Column], layout: TableLayout, notes: list[str]
) -> Any:
    """Leave out empty rows, rows that only carry an event, and an unfinished last line."""
    filled = frame.notna()
    signals = [column.number for column in columns if column.channel.kind == "eeg"]
    has_signal = filled[signals or list(filled)].any(axis=1)
    kept = has_signal[::-1].cummax()[::-1]
    if len(signals) < len(columns) or len(signals) == 1 or _has_blank_lines(path, layout, frame):
        kept &= filled.any(axis=1)  # elsewhere a row of empty cells is a missing sample
    if _ELEMENTS in layout.names:
        kept &= has_signal
    frame, filled = frame[kept], filled[kept]
    if len(frame) > 2 and (filled.iloc[:-1].all() & ~filled.iloc[-1]).iloc[-1]:
        notes.append(
            CutShort(f"{path.name} is cut short: its last line is unfinished and was left out.")
        )
        return frame.iloc[:-1]
    return frame


def _has_blank_lines(path: Path, layout: TableLayout, frame: Any) -> bool:
    """Whether the first row without values is an empty line, and not a row of empty cells."""
    empty = frame.index[frame.isna().all(axis=1)]
    if layout.sheet or not len(empty):
        return False
    with lines_of(path, layout) as file:
        return not next(islice(file, empty[0] - 1, None), "").strip("\n ")


def _rate(
    path: Path, stated: float | None, clock: Clock | None, reading: Reading, notes: list[str]
) -> float:
    """The user's rate, else the stated one, else that of the time column."""
    own = stated or (clock.rate if clock else 0)
    if not reading.rate and not own:
        raise MissingSetting(
            f"{path.name} does not state its sampling rate. Give --rate HZ.", ("rate",)
        )
    if reading.rate and own and abs(reading.rate / own - 1) > _SAME_RATE:
        notes.append(
            f"{path.name} was read at the given {reading.rate:g} Hz, though it shows {own:g} Hz."
        )
    elif not reading.rate and not stated and not float(own).is_integer():
        notes.append(f"The time column of {path.name} gives {own:g} Hz. --rate changes that.")
    return reading.rate or own


def _signal(
    path: Path, columns: list[Column], rows: Any, decimal: str, unit: str, rate: float
) -> Source:
    """`unit` is that of the columns which measure a voltage and state none of their own."""
    check_size(path, len(columns), len(rows), rate)
    sizes = [
        microvolts_per(column.unit or (unit if column.channel.kind in VOLTAGES else ""))
        for column in columns
    ]
    signal = np.full((len(columns), len(rows)), np.nan, np.float32)
    for row, column, size in zip(signal, columns, sizes, strict=True):
        cells, channel = rows[column.number], column.channel
        if channel.kind == "eeg":
            row[:] = numbers(path, channel.label, cells, decimal) * (size or 1)
        elif not column.is_text:
            row[:] = as_numbers(cells, decimal) * (size or 1)
    channels = [column.channel for column in columns]
    return Source(rate, len(rows), channels, in_memory(signal), sizes)


def _follow_clock(source: Source, clock: Clock) -> None:
    source.breaks, source.started = list(clock.breaks), float(clock.stamps[0])
    if abs(clock.rate / source.rate - 1) < _SAME_RATE:
        source.samples_at = clock.samples_after


def _elements(cells: Any, rows: Any) -> Events:
    """Each event falls on the next row that is a sample."""
    cells = cells.dropna()
    return make_events(rows.index.searchsorted(cells.index), 0, cells.tolist())


def _snapshot_note(path: Path, rate: float) -> str:
    return (
        f"The rows of {path.name} are one snapshot every {1 / rate:.3g} s, which is too few to "
        "classify. In Mind Monitor's settings, set Recording Interval to Constant and record again."
    )


def _holds_epochs(source: Source, restarts: list[int], markers: list[Column], rows: Any) -> bool:
    """Whether the rows are short trials of one length, within which no marker column changes."""
    if not restarts or restarts[0] > _LONGEST_EPOCH * source.rate:
        return False
    if len(set(np.diff([0, *restarts, source.samples]))) > 1:
        return False
    trial = np.arange(source.samples) // restarts[0]
    return all(rows[c.number].groupby(trial).nunique(dropna=False).max() == 1 for c in markers)
