"""What each column of a signal table is: a channel, a clock, markers or labels."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from eegclass.recordings.channels import Stated, identify, is_standard, words_of
from eegclass.recordings.clock import Clock
from eegclass.recordings.events import make_events, name_of
from eegclass.recordings.positions import standard_name
from eegclass.recordings.recording import Channel, Events
from eegclass.recordings.source import Source
from eegclass.recordings.text_tables import as_numbers, seconds_per
from eegclass.recordings.triggers import Runs, analogue_note, is_analogue, runs_of
from eegclass.recordings.units import microvolts_per

LABEL = re.compile(r"\b(labels?|class(es)?|condition|state|stage|target|task|category)\b|^y$")
GROUPING = re.compile(r"\b(subject|participant|session|run|block|trial|epoch)\b(?! type)")
_TIME = re.compile(r"time|date|^(t|s|ms|sec|secs|seconds)\b")
_UNIT = re.compile(r"(.+?)\s*(?:[(\[]([^()\[\]]+)[)\]]|[ _/]([uµμm]V))")
_PROSE = re.compile(r"\b(?!chan|elec|left|right|mast)[a-z]{4}")
_MOST_CODES = 32
_SHORTEST_EPOCH = 4  # samples
_FEWEST_JUDGED = 20  # values; fewer do not show what a column is
_NEARLY_ALL = 0.9  # of a counter's steps are 1, as it may wrap around, and of a marker's values 0
_UNIX_TIMES = 5e8, 5e9  # seconds: the years 1985 to 2128
_LONGEST_STEP = 0.1  # seconds between two samples of any EEG
_RATE_MISS = 0.2  # the share by which a time column in the right unit may miss the rate


class Column(NamedTuple):
    number: int
    channel: Channel  # markers and labels are both of the kind "marker"
    unit: str
    is_text: bool
    is_label: bool  # names a state, for every sample


def columns_of(labels: list[str], frame: Any, decimal: str) -> list[Column]:
    used = [n for n, label in enumerate(labels) if label or frame[n].notna().any()]
    stated = [stated_of(labels[number], number) for number in used]
    named_sites = sum(is_standard(said.label) for said in stated)
    columns = []
    for number, said, channel in zip(used, stated, identify(stated), strict=True):
        cells, words = frame[number].dropna(), words_of(channel.label)
        sample = cells.iloc[:: max(1, len(cells) // 200)]
        is_text = len(cells) > 0 and np.isnan(as_numbers(sample, decimal)).mean() > 0.5
        kind = channel.kind
        if standard_name(channel.name) or (kind == "counter" and not LABEL.search(words)):
            pass
        elif LABEL.search(words) or GROUPING.search(words):
            kind = (
                "marker" if is_text or cells.nunique() <= len(cells) / 4 + _MOST_CODES else "other"
            )
        elif is_text:
            kind = "marker" if kind == "marker" or not _is_clock_text(sample) else "counter"
        elif kind == "eeg" and not microvolts_per(said.unit):
            kind = _kind_by_values(as_numbers(cells, decimal), len(frame))
            if kind == "eeg" and named_sites >= 2 and _PROSE.search(words):
                kind = "other"  # beside Cz and Pz, "MOT.AccelX" or "engagement" is no electrode
        is_label = kind == "marker" and (channel.kind != "marker" or bool(LABEL.search(words)))
        channel = replace(channel, kind=kind, label=labels[number])
        columns.append(Column(number, channel, said.unit, is_text, is_label))
    return columns


def stated_of(label: str, number: int) -> Stated:
    if (match := _UNIT.fullmatch(label)) and microvolts_per(unit := match[2] or match[3]):
        return Stated(match[1], unit)
    return Stated(label or ("Index" if number == 0 else f"Column {number + 1}"))


def _is_clock_text(cells: Any) -> bool:
    return bool(cells.astype(str).str.contains(r"\d:\d\d:\d\d").all())


def _kind_by_values(values: Any, rows: int) -> str:
    """A column whose name says nothing may still be a counter, or the classes themselves."""
    if len(values) < _FEWEST_JUDGED:
        return "eeg" if len(values) == rows else "marker"
    steps = np.diff(values)
    if ((steps >= 0).all() and (steps > 0).mean() > 0.5) or (steps == 1).mean() > _NEARLY_ALL:
        return "counter"
    codes = np.unique(values)
    if len(codes) > 1 and (values == 0).mean() > _NEARLY_ALL:
        return "marker"
    few = 1 < len(codes) <= min(_MOST_CODES, len(values) / 10) or len(values) < rows / 2
    rests = (steps == 0).mean() > 0.5 or len(codes) <= 3 or len(values) < rows / 2
    return "marker" if few and rests and not (codes % 1).any() else "eeg"


def clock_of(
    columns: list[Column], frame: Any, decimal: str, rate: float | None
) -> tuple[Clock | None, list[int]]:
    """The first column of times whose unit is certain, and the rows at which it starts again.

    `rate` can settle the unit. Where the times start again, the clock is that of their first run.
    """
    for column in columns:
        words = words_of(column.channel.label)
        if column.channel.kind != "counter" or not _TIME.search(words) or len(frame) < 2:
            continue
        cells = frame[column.number]
        stamps = _clock_seconds(cells) if column.is_text else as_numbers(cells, decimal)
        known = np.flatnonzero(np.isfinite(stamps))
        if len(known) <= len(stamps) / 2:
            continue
        stamps = np.interp(np.arange(len(stamps)), known, stamps[known])
        restarts = _restarts(stamps)
        stamps = stamps[: restarts[0]] if restarts else stamps
        unit = 1 if column.is_text else seconds_per(words) or _evident_unit(stamps, rate)
        if unit and (clock := Clock(stamps * unit)).rate:
            return clock, restarts
    return None, []


def _restarts(stamps: Any) -> list[int]:
    """Times that count from each trial's event step back only to their first value."""
    back = np.flatnonzero(np.diff(stamps) < 0) + 1
    lengths = np.diff(back, prepend=0)
    regular = (stamps[back] == stamps[0]).all() and (lengths >= _SHORTEST_EPOCH).all()
    return back.tolist() if regular else []


def _clock_seconds(cells: Any) -> Any:
    text = cells.astype(str).str.strip().str.replace(",", ".")
    if re.fullmatch(r"\d+:\d\d:\d\d(\.\d+)?", str(text.iloc[0])):
        return pd.to_timedelta(text, errors="coerce").dt.total_seconds().to_numpy()
    dates = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
    return (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy()


def _evident_unit(stamps: Any, rate: float | None) -> float | None:
    """Unix time shows its unit by its size. Steps of 4 may be milliseconds or sample numbers."""
    step = np.diff(stamps).clip(0).mean()
    for unit in (1, 1e-3, 1e-6, 1e-9):
        is_unix = _UNIX_TIMES[0] < stamps[0] * unit < _UNIX_TIMES[1] and step * unit < _LONGEST_STEP
        if is_unix or (rate and abs(step * unit * rate - 1) < _RATE_MISS):
            return unit
    return 1 if step < _LONGEST_STEP else None


def marker_columns(columns: list[Column], frame: Any) -> list[Column]:
    """The marker and label columns, the default first. Those that only group the rows come last."""

    def rank(column: Column) -> tuple[bool, bool, bool]:
        words, constant = words_of(column.channel.label), frame[column.number].nunique(False) < 2
        return constant, bool(GROUPING.search(words)), column.is_label and not LABEL.search(words)

    return sorted((column for column in columns if column.channel.kind == "marker"), key=rank)


def events_of(column: Column, cells: Any, source: Source) -> Events:
    is_numeric = not column.is_label and cells.dtype.kind in "fiu"
    if is_numeric and is_analogue(runs_of([cells.fillna(0).to_numpy()])):
        source.notes.append(analogue_note(column.channel.name))
        return make_events([], [], [])
    codes, values = pd.factorize(cells)
    names = np.array([*map(name_of, values), ""], dtype=object)  # the code of a missing cell is -1
    runs = runs_of([codes])
    runs = runs.as_values(names[runs.value])
    blank, zero = runs.value == "", runs.value == "0"
    zero_is_a_code = runs.length[blank].sum() > runs.length[zero].sum()
    active = ~blank & (~zero | zero_is_a_code)
    pulses = active.any() and np.median(runs.length[active]) < max(2, 0.1 * source.rate)
    if pulses or not column.is_label:
        return make_events(runs.start[active], 0, runs.value[active])
    starts = np.union1d(runs.start, np.array(source.breaks, dtype=int))
    runs = Runs(starts, names[codes[starts]], runs.samples)
    return make_events(runs.start, runs.length / source.rate, runs.value)
