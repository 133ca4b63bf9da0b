"""Events from a file of their own: a table, an MNE events or annotations file, or a hypnogram."""

import math
import re
from dataclasses import replace
from itertools import dropwhile
from pathlib import Path
from typing import Any

import numpy as np

from eegclass.errors import InputError
from eegclass.recordings.channels import words_of
from eegclass.recordings.clock import Times
from eegclass.recordings.events import make_events
from eegclass.recordings.guard import reading_of
from eegclass.recordings.mne_private import fif_has_annotations
from eegclass.recordings.readers import EDF, FIF
from eegclass.recordings.recording import Events
from eegclass.recordings.siblings import stem_of, suffix_of
from eegclass.recordings.source import Source
from eegclass.recordings.spreadsheets import is_spreadsheet, sheet_lengths
from eegclass.recordings.text_tables import (
    COMMENT,
    TableLayout,
    glance,
    load_rows,
    numbers,
    seconds_per,
    text_of,
)
from eegclass.words import counted, listed

Fields = dict[str, Events]
STAGE_SECONDS = 30
_MOSTLY_STAGES = 0.8  # of a hypnogram's lines; the others may be a scorer's own words
# In each list, an earlier pattern wins.
_ONSET = (
    r"onsets?\b",
    r"(event |stim |stimulus )?(start|begin|onset)",
    r"samples?\b|frame\b",
    r"time|(t|s|ms|sec|seconds)$",
    r"latenc",
)
_CLASS = (
    "trial type$",
    r"(class|label|condition|(sleep )?stage|hypnogram)s?$",
    r"(event )?(description|type|name)$",
    r"(event|annotation|marker|stimulus)s?$",
    r"(event )?(value|code|trigger|id)$",
)
_STAGE = re.compile(
    r"(sleep[ _-]?)?(stage[ _-]?)?(-?\d(\.0+)?|[wrmu?]|mt|a?wake|n?rem|(n|s|nrem ?)\d|sws|light"
    r"|deep|movement.*|art[ei]?(fact)?|uns.*|unknown)",
    re.I,
)
_MNE_COLUMNS = ["onset", "duration", "description"]
# The columns of EmotivPRO's intervalMarker files. Their time stamps are on another clock.
_EMOTIV = {"latency", "duration", "marker_value", "marker_id"}
_DATE = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d")

FIELD = "events file"


def events_from(path: Path, source: Source) -> Fields:
    """The fields of an events file, on the samples of `source`. The first is the default."""
    suffix = suffix_of(path)
    with reading_of(path):
        if suffix in EDF.suffixes:
            fields = _from_edf(path, source)
        elif suffix in (*FIF.suffixes, ".vmrk"):
            fields = _from_mne(path, source)
        else:
            fields = _from_text(path, source)
    source.parts.append(path)
    samples = max((events.sample for events in fields.values()), key=len, default=np.empty(0))
    if not len(samples):
        raise InputError(f"{path.name} holds no events. Choose another events file.")
    outside = int(((samples < 0) | (samples >= source.samples)).sum())
    if outside > len(samples) / 2:
        raise InputError(
            f"{outside:,} of the {counted(len(samples), 'event')} in {path.name} lie outside the "
            f"recording's {source.samples / source.rate:,.6g} s. Check that the files belong "
            'together. Times count as seconds unless their column is named "sample" or "onset_ms".'
        )
    if outside:
        source.notes.append(f"{path.name} has {counted(outside, 'event')} outside the recording.")
    return fields


def _since(source: Source, origin: float | None) -> float:
    """The seconds from the first sample to `origin`, a Unix time at which MNE starts to count."""
    if origin is None:
        return 0
    return -source.first_sample / source.rate if source.started is None else origin - source.started


def _since_for_mne(source: Source, origin: float | None) -> float:
    """As `_since`, for annotations that MNE saved. It dates an EDF+ file to the whole second."""
    is_edf = source.parts and suffix_of(source.parts[0]) in EDF.suffixes
    if is_edf and origin is not None and source.started is not None:
        return origin - math.floor(source.started)
    return _since(source, origin)


def _from_edf(path: Path, source: Source) -> Fields:
    from eegclass.recordings.formats.edf import Records

    records = Records(path)
    starts, onsets, durations, names = records.annotations()
    shift = _since(source, records.started)
    if abs(shift) > source.samples / source.rate or source.started is None:
        shift = 0  # one of the dates is anonymised
    signals = [index for index in range(len(records.signals)) if index not in records.texts]
    if len(signals) == 1 and not names:  # a hypnogram as one slow signal
        stages = np.rint(records.physical(signals[0])).tolist()
        seconds = records.seconds / records.lengths[signals[0]]
        return _hypnogram(path, source, stages, seconds, shift + (starts[0] if starts else 0))
    return {"annotations": make_events(source.samples_of(onsets + shift), durations, names)}


def _from_mne(path: Path, source: Source) -> Fields:
    import mne

    if suffix_of(path) in FIF.suffixes and not fif_has_annotations(path):
        rows = mne.read_events(path)
        return {"events": make_events(rows[:, 0] - source.first_sample, 0, rows[:, 2].tolist())}
    marks = mne.read_annotations(path, source.rate)
    dated = marks.orig_time and path.suffix != ".vmrk"
    onsets = marks.onset + _since_for_mne(source, marks.orig_time.timestamp() if dated else None)
    return {
        "annotations": make_events(source.samples_of(onsets), marks.duration, marks.description)
    }


def _from_text(path: Path, source: Source) -> Fields:
    if is_spreadsheet(path) and len(sheets := sheet_lengths(path)) > 1:
        raise InputError(
            f"{path.name} has several sheets: {listed(sheets)}. Save the one with the events as a "
            "file of its own."
        )
    layout = glance(path)
    if set(layout.names) >= _EMOTIV:
        layout = replace(layout, names=["onset" if n == "latency" else n for n in layout.names])
    if not layout.names and _first(layout.rows[0], _ONSET[:1]) is not None:
        if len(layout.rows) == 1:
            return {}
        layout = layout.with_header()
    onset = _first(layout.names, _ONSET)
    if onset is not None:
        return _from_table(path, source, layout, onset)
    if stages := _stage_lines(path, layout):
        return _hypnogram(path, source, stages)
    stage = _first(layout.names, (r"(sleep )?stages?$|hypnogram$",))
    if stage is not None:
        stages = load_rows(path, layout, as_text=True).dropna(how="all")[stage].tolist()
        return _hypnogram(path, source, stages)
    if not layout.names and layout.width in (3, 4):
        frame = load_rows(path, layout, as_text=True).dropna(how="all")
        if layout.delimiter in " \t" and frame[0].str.fullmatch(r"\d+").all():
            samples, *_, before, codes = (numbers(path, "the events", frame[n], ".") for n in frame)
            if ((before == 0) | (before == np.roll(codes, 1)))[1:].all():  # MNE's events file
                kept = codes != 0
                return {"events": make_events(samples[kept] - source.first_sample, 0, codes[kept])}
    found = f"Its columns are {listed(layout.names)}." if layout.names else "It has no header."
    raise InputError(
        f'{path.name} has no column of event times. {found} Name that column "onset" if it is in '
        'seconds, or "sample".'
    )


def _stage_lines(path: Path, layout: TableLayout) -> list[str]:
    """The lines below any titles, if they are sleep stages. Other lists carry no times."""
    if layout.width > 3:
        return []
    lines = (line.strip(' \t",;') for line in text_of(path, layout).splitlines())
    filled = (line for line in lines if line and not COMMENT.match(line))
    stages = list(dropwhile(lambda line: not _STAGE.fullmatch(line), filled))
    known = sum(bool(_STAGE.fullmatch(line)) for line in stages)
    return stages if known > _MOSTLY_STAGES * len(stages) else []


def _first(names: list[str], patterns: tuple[str, ...]) -> int | None:
    words = [words_of(name) for name in names]
    return next((i for p in patterns for i, name in enumerate(words) if re.match(p, name)), None)


def _hypnogram(
    path: Path, source: Source, stages: list[Any], seconds: float = STAGE_SECONDS, start: float = 0
) -> Fields:
    scored, recorded = len(stages) * seconds, source.samples / source.rate
    if abs(scored - recorded) > seconds:
        source.notes.append(
            f"{path.name} was read as one stage for every {seconds:g} s. That covers "
            f"{scored:,.6g} s, and the recording lasts {recorded:,.6g} s."
        )
    onsets = start + np.arange(len(stages), dtype=float) * seconds
    return {"stage": make_events(source.samples_of(onsets), seconds, stages)}


def _from_table(path: Path, source: Source, layout: TableLayout, onset: int) -> Fields:
    names = layout.names
    frame = load_rows(path, layout, as_text=True).dropna(how="all")
    frame = frame[frame[onset].str.strip() != names[onset]]  # the header again, in joined tables
    samples, unit = _onsets(path, source, layout, frame[onset], names[onset])
    seconds: Any = 0
    length, end = _first(names, ("dur|length$",)), _first(names, (r"(end|stop|offset)\b",))
    if length is not None:
        seconds = numbers(path, names[length], frame[length], layout.decimal)
        seconds = seconds * _duration_unit(path, source, words_of(names[length]), unit, seconds)
    elif end is not None:
        ends = _onsets(path, source, layout, frame[end], f"{names[end]} {names[onset]}")[0]
        seconds = (ends - samples) / source.rate
    if untimed := int((~np.isfinite(samples)).sum()):
        source.notes.append(f"{path.name} has {counted(untimed, 'row')} without a time.")
    timing = {onset, length, end, _first(names, (r"sample$",))}
    others = [number for number, name in enumerate(names) if number not in timing and name]
    preferred = [n for pattern in _CLASS for n in others if re.match(pattern, words_of(names[n]))]
    fields = {
        names[number]: make_events(samples, seconds, frame[number].tolist())
        for number in dict.fromkeys(
            preferred + sorted(others, key=lambda n: frame[n].nunique() > len(frame) / 2)
        )
    }
    if any(events.name for events in fields.values()):
        return fields
    return {"events": make_events(samples, seconds, ["event"] * len(frame))}


def _duration_unit(
    path: Path, source: Source, words: str, onset_unit: float, values: Times
) -> float:
    if stated := 1 / source.rate if "sample" in words else seconds_per(words):
        return stated
    if onset_unit == 1 or (values % 1 > 0).any() or not (values > 0).any():
        return 1
    if np.nanmax(values) <= STAGE_SECONDS:
        source.notes.append(f"The durations in {path.name} were taken as seconds.")
        return 1
    source.notes.append(f"The durations in {path.name} were taken in the unit of its onsets.")
    return onset_unit


def _onsets(
    path: Path, source: Source, layout: TableLayout, cells: Any, name: str
) -> tuple[Times, float]:
    """The samples of a column of times, and the column's unit in seconds."""
    import pandas as pd

    words = words_of(name)
    if cells.dropna().str.match(_DATE).any():
        dates = pd.to_datetime(cells, format="ISO8601", utc=True) - pd.Timestamp(0, tz="UTC")
        times = dates.dt.total_seconds().to_numpy()
        undated = np.nanmin(times) < 86_400 * 31  # MNE then counts from 1970
        if not undated and source.started is None:
            raise InputError(
                f"{path.name} gives dates, but the recording has none. Give onsets in seconds."
            )
        since = _since_for_mne if layout.names[:3] == _MNE_COLUMNS else _since
        return source.samples_of(times + since(source, None if undated else 0)), 1
    times = numbers(path, name, cells, layout.decimal)
    if re.search(r"\b(samples?|frame)\b", words):
        if (times % 1 > 0).any() and "latenc" not in words:
            raise InputError(
                f'{path.name} has {times[times % 1 > 0][0]:g} under "{name}", which is no sample '
                'number. Name the column "onset" if it is in seconds.'
            )
        return times, 1 / source.rate
    if "latenc" in words and not seconds_per(words):
        raise InputError(
            f'"{name}" in {path.name} could be in samples, seconds or milliseconds. '
            'Name the column "sample", "onset" or "onset_ms".'
        )
    unit = seconds_per(words) or 1
    times = times * unit
    if stamp := re.search(r"orig_time : (\S+ [\d:.]+)", layout.titles):
        times += _since_for_mne(source, pd.Timestamp(stamp[1], tz="UTC").timestamp())
    elif source.started and np.nanmedian(times) >= source.started > source.samples / source.rate:
        times -= source.started  # on the clock of the recording's own time stamps
    return source.samples_of(times), unit


def events_file_names(recording: Path) -> list[str]:
    """The closest name comes first."""
    stem = stem_of(recording)
    stems = dict.fromkeys([stem, re.sub(r"[-_](raw|eeg)$", "", stem)])
    return [f"{stem}{joint}eve.fif" for stem in stems for joint in "-_"]


def events_beside(path: Path, source: Source, own: Events | None) -> dict[str, Events]:
    """The field of that file, if there is one. `own` are the events that stay the default."""
    files = (path.with_name(name) for name in events_file_names(path))
    file = next((file for file in files if file.is_file()), None)
    if not file or source.epoched:
        return {}
    try:
        events = next(iter(events_from(file, source).values()))
    except InputError as error:  # nobody asked for this file, so it must not block the recording
        source.notes.append(f"{file.name} was not used. {error}")
        return {}
    if not own:
        source.notes.append(f"The events of {path.name} were taken from {file.name}.")
    elif (own.name, own.sample.tolist()) != (events.name, events.sample.tolist()):
        source.notes.append(
            f"{file.name} has other events than {path.name} itself. To use them, "
            f'choose the field "{FIELD}" (--class-from).'
        )
    return {FIELD: events}
