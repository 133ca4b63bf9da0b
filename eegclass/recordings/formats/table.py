"""Signals as text, one row for each sample: Muse, OpenBCI, BrainFlow and any CSV or TSV."""

import re
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from eegclass.errors import InputError, MissingSetting
from eegclass.recordings.clock import Clock
from eegclass.recordings.formats.columns import Column, clock_of, columns_of, events_of
from eegclass.recordings.recording import Channel
from eegclass.recordings.source import Source, check_size, in_memory
from eegclass.recordings.table_layout import Layout, glance
from eegclass.recordings.text_tables import as_numbers, load, numbers
from eegclass.recordings.units import microvolts_per
from eegclass.settings import Reading

_RATE = re.compile(
    r"(?:sampl\w*[ _]?(?:rate|freq\w*)|\bs?freq|\bsrate|\bfs)\b\W*(?:hz\W*)?"
    r"(\d+(?:,\d\d?|\.\d+)?)(?![.,]?\d)\s*(k?)",
    re.I,
)
_UNIT = re.compile(r"\bunits?\b\W*?([^\W\d_]+)", re.I)
_MUSE = {"TP9", "AF7", "AF8", "TP10"}
_BRAINFLOW_EEG = {8: 4, 15: 4, 24: 8, 32: 16}  # by width: Muse, Ganglion, Cyton, Cyton with Daisy


def read(path: Path, reading: Reading) -> Source:
    layout = glance(path)
    _check_shape(path, layout)
    labels, unit = _labels(layout)
    notes: list[str] = []
    frame = load(path, layout)
    columns = columns_of(labels, frame, layout.decimal)
    frame = _samples_only(path, frame, columns, layout, notes)
    channels = [column.channel for column in columns]
    eeg = [column for column in columns if column.channel.kind == "eeg"]
    if {column.channel.name for column in eeg} >= _MUSE and len(eeg) <= 6:
        unit = unit or "uV"
    sizes = [microvolts_per(column.unit or unit) for column in columns]
    clock = clock_of(columns, frame, layout.decimal, _stated_rate(layout) or reading.rate)
    rate = _rate(path, layout, clock, reading, notes)
    unknown = [c for c, size in zip(channels, sizes, strict=True) if c.kind == "eeg" and not size]
    _require(path, rate, unknown if not reading.unit else [])
    check_size(path, len(columns), len(frame), rate)
    signal = np.full((len(columns), len(frame)), np.nan, np.float32)
    for row, column, size in zip(signal, columns, sizes, strict=True):
        cells, channel = frame[column.number], column.channel
        if channel.kind == "eeg":
            row[:] = numbers(path, channel.label, cells, layout.decimal) * (size or 1)
        elif not column.is_text:
            row[:] = as_numbers(cells, layout.decimal) * (size or 1)
    source = Source(rate, len(frame), channels, in_memory(signal), sizes, notes=notes)
    if clock:
        source.breaks, source.started = list(clock.breaks), float(clock.stamps[0])
        if abs(clock.rate / rate - 1) < 0.01:
            source.samples_at = clock.samples_after
    source.fields = events_of(columns, frame, source)
    return source


def _check_shape(path: Path, layout: Layout) -> None:
    rows = layout.rows if layout.names else layout.rows[1:]  # a lone row may be a header
    if not any(re.search(r"\d", cell) for row in rows for cell in row):
        raise InputError(f"{path.name} holds no rows of numbers. Export the recording again.")
    if len(layout.rows) < min(layout.width, 150) and layout.width > 16:
        raise InputError(
            f"{path.name} has {layout.width:,} columns and only {len(layout.rows)} rows. "
            "Save it with a row for each sample and a column for each channel."
        )
    check_size(path, layout.width, 1, 1)


def _labels(layout: Layout) -> tuple[list[str], str]:
    """The names of the columns, and the unit if the titles or the device tell it."""
    unit = "uV" if "openbci" in layout.titles.lower() else ""
    if (stated := _UNIT.search(layout.titles)) and microvolts_per(stated[1]):
        unit = stated[1]
    if layout.names:
        return layout.names, unit
    width = len(layout.rows[0])
    if count := re.search(r"number of channels\W*(\d+)", layout.titles, re.I) if unit else None:
        eeg, last = int(count[1]), ["Timestamp"]
    elif width in _BRAINFLOW_EEG and re.fullmatch(r"[12]\d{9}[.,]\d+", layout.rows[0][-2]):
        eeg, last, unit = _BRAINFLOW_EEG[width], ["Timestamp", "Marker"], "uV"
    else:
        return [f"Ch{number + 1}" for number in range(layout.width)], unit
    others = [f"Other {number + 1}" for number in range(width - 1 - eeg - len(last))]
    return ["Sample Index", *(f"EXG Channel {n}" for n in range(eeg)), *others, *last], unit


def _samples_only(
    path: Path, frame: Any, columns: list[Column], layout: Layout, notes: list[str]
) -> Any:
    """Leave out empty rows, rows that only carry an event, and an unfinished last line."""
    filled = frame.notna()
    signals = [column.number for column in columns if column.channel.kind == "eeg"]
    has_signal = filled[signals or list(filled)].any(axis=1)
    kept = has_signal[::-1].cummax()[::-1]
    if len(signals) < len(columns) or len(signals) == 1 or _has_blank_lines(path, layout, frame):
        kept &= filled.any(axis=1)  # elsewhere a row of empty cells is a missing sample
    for column in columns:
        if column.channel.label == "Elements":  # Mind Monitor gives events rows of their own
            frame[column.number] = frame[column.number].shift()
            kept &= has_signal
    frame, filled = frame[kept], filled[kept]
    if len(frame) > 2 and (filled.iloc[:-1].all() & ~filled.iloc[-1]).iloc[-1]:
        notes.append(f"{path.name} is cut short: its last line is unfinished and was left out.")
        return frame.iloc[:-1]
    return frame


def _has_blank_lines(path: Path, layout: Layout, frame: Any) -> bool:
    """Whether the first row without values is an empty line, and not a row of empty cells."""
    empty = frame.index[frame.isna().all(axis=1)]
    if not len(empty):
        return False
    with path.open(encoding=layout.encoding) as file:
        return not next(islice(file, empty[0] - 1, None), "").strip("\n ")


def _stated_rate(layout: Layout) -> float | None:
    match = _RATE.search(layout.titles)
    return float(match[1].replace(",", ".")) * (1000 if match[2] else 1) if match else None


def _rate(
    path: Path, layout: Layout, clock: Clock | None, reading: Reading, notes: list[str]
) -> float:
    """The user's rate, else the titles', else that of the time column. 0 if there is none."""
    timed = clock.rate if clock else 0
    own = _stated_rate(layout) or timed
    if reading.rate and own and abs(reading.rate / own - 1) > 0.01:
        notes.append(
            f"{path.name} was read at the given {reading.rate:g} Hz, though it shows {own:g} Hz."
        )
    elif not reading.rate and own == timed and not float(own).is_integer():
        notes.append(f"The time column of {path.name} gives {own:g} Hz. --rate changes that.")
    return reading.rate or own


def _require(path: Path, rate: float, without_unit: list[Channel]) -> None:
    needs = {}
    if not rate:
        needs["rate"] = "its sampling rate", "--rate HZ"
    if without_unit:
        needs["unit"] = "the unit of its values", "--unit (uV, mV or V)"
    if needs:
        what, options = zip(*needs.values(), strict=True)
        raise MissingSetting(
            f"{path.name} does not state {' or '.join(what)}. Give {' and '.join(options)}.",
            tuple(needs),
        )
