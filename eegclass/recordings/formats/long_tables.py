"""Long tables, which have one value a row and name its channel in a column of its own."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from eegclass.errors import InputError
from eegclass.recordings.channels import is_standard, kind_by_name, words_of
from eegclass.recordings.events import name_of
from eegclass.recordings.formats.columns import GROUPING, LABEL, stated_of
from eegclass.recordings.source import MOST_CHANNELS
from eegclass.recordings.text_tables import as_numbers, numbers
from eegclass.recordings.units import microvolts_per

_CHANNEL = re.compile(r"(eeg )?(ch|chan|channel|electrode|sensor)s?( (name|label|position|id))?")
_VALUE = re.compile(r"((sensor|eeg) )?(values?|amplitude|amp|voltage|potential|signal|eeg|[uµμm]v)")
_ORDER = re.compile(r"time|^(t|ms|sec|seconds|sample|frame)\b")
_TRIAL = re.compile(r"\b(trial|epoch)\b(?! type)")
_FEWEST_ROWS = 4  # of a channel; a column with more variety does not name channels


class Wide(NamedTuple):
    labels: list[str]
    frame: Any  # a row for each sample, with numbered columns
    restarts: list[int]  # the rows at which another trial starts


def widened(path: Path, labels: list[str], frame: Any, decimal: str) -> Wide | None:
    """The table with a column for each channel, or None if it is not a long table."""
    channel = _channel_column(labels, frame)
    if channel is None:
        _refuse_unnamed_channels(path, labels, frame)
        return None
    frame = frame[frame[channel].notna()].copy()
    for number, label in enumerate(labels):
        if number == channel or (LABEL.search(words_of(label)) and _is_text(frame[number])):
            names = {cell: name_of(cell) for cell in frame[number].unique()}
            frame[number] = frame[number].map(names)  # so that equal names are equal keys
    value = _value_column(path, labels, frame, channel, decimal)
    keys = [n for n in range(len(labels)) if n not in (channel, value)]
    keys = [n for n in keys if _describes_sample(labels[n], frame[n], frame[channel])]
    codes, names = pd.factorize(frame[channel])
    # Rows that no key tells apart are consecutive samples, or the same sample of another trial.
    repeat = frame.groupby([channel, *keys], dropna=False, sort=False).cumcount()
    samples = frame[keys].assign(repeat=repeat)
    row = _group_numbers(samples)
    samples = samples[~samples.duplicated()]
    if len(samples) * len(names) > 2 * len(frame):
        raise InputError(
            f'{path.name} is a long table, but the channels under "{labels[channel]}" do not '
            "share their times. Save it with a row for each sample and a column for each channel."
        )
    _check_times(path, labels, samples, keys, decimal)
    _check_whole(path, labels, frame, channel, keys, np.bincount(row)[row] < len(names))
    signal = np.full((len(samples), len(names)), np.nan)
    signal[row, codes] = numbers(path, labels[value], frame[value], decimal)
    order, restarts = _in_time_order(labels, samples, keys, decimal)
    columns = [*(samples[key].iloc[order].to_numpy() for key in keys), *signal[order].T]
    unit = labels[value] if microvolts_per(labels[value]) else stated_of(labels[value], value).unit
    channels = [f"Ch{name}" if name.isdecimal() else name for name in names]
    channels = [f"{n} ({unit})" if unit and kind_by_name(n) != "marker" else n for n in channels]
    wide = pd.DataFrame(dict(enumerate(columns)))
    return Wide([*(labels[key] for key in keys), *channels], wide, restarts)


def _channel_column(labels: list[str], frame: Any) -> int | None:
    """By its name or by the electrodes in it. Names come before numbers."""
    if sum(map(is_standard, labels)) >= 2:
        return None
    found = []
    for number, label in enumerate(labels):
        words, cells = words_of(label), frame[number]
        is_text = _is_text(cells)
        named = bool(_CHANNEL.fullmatch(words))
        if not named and (not is_text or LABEL.search(words) or kind_by_name(label) == "marker"):
            continue
        names = [name_of(name) for name in cells.dropna().unique()[: MOST_CHANNELS + 1]]
        if not 2 <= len(names) <= min(MOST_CHANNELS, len(frame) / _FEWEST_ROWS):
            continue
        if not is_text and not all(name.isdecimal() for name in names):
            continue
        sites = sum(map(is_standard, names)) > len(names) / 2
        has_value = any(map(_is_value, labels))
        if (named and is_text) or (has_value and (named or (sites and not GROUPING.search(words)))):
            found.append((not is_text, not named, number))
    return min(found)[2] if found else None


def _refuse_unnamed_channels(path: Path, labels: list[str], frame: Any) -> None:
    """Without their names, the channels' values would be read as one faster channel."""
    words = dict(enumerate(map(words_of, labels)))
    empty = [n for n in words if _CHANNEL.fullmatch(words[n]) and frame[n].isna().all()]
    timing = [n for n in words if _ORDER.search(words[n]) or GROUPING.search(words[n])]
    if empty and timing and any(map(_is_value, labels)) and frame.duplicated(timing).mean() >= 0.5:
        raise InputError(
            f'{path.name} names no channel under "{labels[empty[0]]}", though it has several '
            "values for each time. Fill in that column."
        )


def _is_text(cells: Any) -> bool:
    return cells.dtype.kind not in "fiub"


def _is_value(label: str) -> bool:
    return bool(_VALUE.fullmatch(words_of(stated_of(label, 1).label)))


def _value_column(path: Path, labels: list[str], frame: Any, channel: int, decimal: str) -> int:
    """The column that is named as the values, or else the only one that could hold them."""
    found = [number for number, label in enumerate(labels) if _is_value(label)] or [
        number
        for number, label in enumerate(labels)
        if label
        and number != channel
        and not _is_key(label)
        and np.isfinite(as_numbers(frame[number].iloc[:1000], decimal)).any()
    ]
    if len(found) != 1:
        raise InputError(
            f'{path.name} names a channel in each row, under "{labels[channel]}", but has no '
            'single column of values. Save it with one value a row, under "value", or with a row '
            "for each sample and a column for each channel."
        )
    return found[0]


def _is_key(label: str) -> bool:
    words = words_of(label)
    named = _ORDER.search(words) or GROUPING.search(words) or LABEL.search(words)
    return bool(named) or kind_by_name(label) == "marker"


def _describes_sample(label: str, cells: Any, channels: Any) -> bool:
    """A time, a trial or a class, unlike a row's number or a property of the channel."""
    if _is_key(label):
        return bool(cells.nunique() < len(cells))
    return (
        _is_text(cells)
        and 1 < cells.groupby(channels).nunique().max() <= len(cells) / _FEWEST_ROWS / 2
    )


def _check_times(
    path: Path, labels: list[str], samples: Any, keys: list[int], decimal: str
) -> None:
    """A value without a time has no place among those of the other channels."""
    for key in (key for key in keys if _ORDER.search(words_of(labels[key]))):
        timed = np.isfinite(as_numbers(samples[key], decimal))
        if not timed.any():  # dates
            timed = samples[key].notna().to_numpy()
        if timed.any() and not timed.all():
            raise InputError(
                f"Line {samples.index[~timed][0]} of {path.name} has no number under "
                f'"{labels[key]}". Correct that cell.'
            )


def _check_whole(
    path: Path, labels: list[str], frame: Any, channel: int, keys: list[int], incomplete: Any
) -> None:
    """Refuse a sample whose rows differ in their class or marker, as it would become two.

    `incomplete` marks the rows of samples that lack a channel.
    """
    words = {key: words_of(labels[key]) for key in keys}
    if not any(map(_ORDER.search, words.values())) or not incomplete.any():
        return
    timing = [key for key in keys if _ORDER.search(words[key]) or GROUPING.search(words[key])]
    rows = frame[incomplete]
    moment, sample = _group_numbers(rows[timing]), _group_numbers(rows[keys])
    by_moment = pd.DataFrame({"sample": sample, "channel": rows[channel]}).groupby(moment)
    several = by_moment["sample"].transform("nunique") > 1
    channels = by_moment["channel"]
    fit_together = channels.transform("nunique") == channels.transform("size")
    if (split := several & fit_together).any():
        raise InputError(
            f"Line {split.idxmax()} of {path.name} and the other channels' rows for that time "
            "differ in their class or marker. Give all rows of a sample the same."
        )


def _group_numbers(table: Any) -> Any:
    """Equal rows share a number. Numbers follow the order of first appearance."""
    return table.groupby(list(table), dropna=False, sort=False).ngroup().to_numpy()


def _in_time_order(
    labels: list[str], samples: Any, keys: list[int], decimal: str
) -> tuple[Any, list[int]]:
    """The order of the samples, by trial and then by time, and where later trials start in it."""
    words = {key: words_of(labels[key]) for key in keys}
    clocks = [key for key in keys if _ORDER.search(words[key])]
    if not clocks:
        times = np.arange(len(samples), dtype=float)
        trials = samples[[key for key in keys if _TRIAL.search(words[key])]]
    else:
        times = as_numbers(samples[clocks[0]], decimal)
        if np.isnan(times).any():  # dates, which are taken in the order of the rows
            return np.arange(len(samples)), []
        # Times that come back belong to trials. Markers change within a trial, but classes do not.
        steady = [k for k in keys if kind_by_name(labels[k]) != "marker" or LABEL.search(words[k])]
        trials = samples[[*(key for key in steady if key not in clocks), "repeat"]]
        if len(np.unique(times)) > len(times) / 2:
            trials = samples[[]]
    trial = _group_numbers(trials) if trials.shape[1] else np.zeros(len(samples))
    order = np.lexsort((times, trial))
    if clocks:
        return order, (np.flatnonzero(np.diff(times[order]) < 0) + 1).tolist()
    return order, (np.flatnonzero(np.diff(trial[order])) + 1).tolist()
