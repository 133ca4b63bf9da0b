"""What a table leaves unsaid, from its titles or from the headset or program that wrote it."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from eegclass.errors import InputError
from eegclass.recordings.channels import clean_name, words_of
from eegclass.recordings.events import make_events
from eegclass.recordings.positions import standard_name
from eegclass.recordings.recording import Events
from eegclass.recordings.siblings import sibling, suffix_of
from eegclass.recordings.source import Source
from eegclass.recordings.text_tables import TableLayout, as_numbers
from eegclass.recordings.units import microvolts_per
from eegclass.text import decoded

_RATE = re.compile(
    r"(?:sampl\w*[ _]?(?:rate|freq\w*)|\bsampling(?=:)|\bs?freq|\bsrate|\bfs)\b\W*(?:hz\W*|eeg_)?"
    r"(\d+(?:,\d\d?|\.\d+)?)(?![.,]?\d)\s*(k?)",
    re.I,
)
_UNIT = re.compile(r"\bunits?\b\W*?([^\W\d_]+)", re.I)
_MUSE = {"TP9", "AF7", "AF8", "TP10"}
_BRAINFLOW_EEG = {8: 4, 15: 4, 24: 8, 32: 16}  # by width: Muse, Ganglion, Cyton, Cyton with Daisy
_NEUROELECTRICS_EEG = 8, 20, 32
_ACCELEROMETER = [f"Accelerometer {axis}" for axis in "XYZ"]
# The columns between the EEG and the marker, by their number
_NEUROELECTRICS_EXTRAS = {0: [], 1: ["Aux"], 3: _ACCELEROMETER, 4: [*_ACCELEROMETER, "Aux"]}
_UNICORN_RATE = 250
_UNICORN = [
    *(f"EEG {number}" for number in range(1, 9)),
    *_ACCELEROMETER,
    *(f"Gyroscope {axis}" for axis in "XYZ"),
    *("Battery Level", "Counter", "Validation Indicator", "Trigger"),
]
_OPENVIBE_EVENTS = ["Event Id", "Event Date", "Event Duration"]


class Description(NamedTuple):
    labels: list[str]  # of the columns
    unit: str = ""
    rate: float | None = None
    parts: tuple[Path, ...] = ()  # other files that were read


def description_of(path: Path, layout: TableLayout) -> Description:
    """The titles come before what is known of a headset."""
    found = (
        _neuroelectrics(path, layout)
        or _emotiv(layout)
        or _openvibe(layout)
        or _unicorn(layout)
        or _openbci(layout)
        or _brainflow(layout)
        or _muse(layout)
        or Description(layout.names or _numbered(layout.width))
    )
    if (unit := _UNIT.search(layout.titles)) and microvolts_per(unit[1]):
        found = found._replace(unit=unit[1])
    if rate := _RATE.search(layout.titles):
        found = found._replace(rate=float(rate[1].replace(",", ".")) * (1000 if rate[2] else 1))
    return found


def _numbered(count: int) -> list[str]:
    return [f"Ch{number + 1}" for number in range(count)]


def _neuroelectrics(path: Path, layout: TableLayout) -> Description | None:
    """EEG in nV, perhaps other sensors, a marker and Unix time. An .info file names the EEG."""
    if suffix_of(path) != ".easy" or layout.names:
        return None
    info = sibling(path, ".info")
    text = decoded(info.read_bytes()) if info else ""
    stated = [int(count) for count in re.findall(r"Total number of channels: *(\d+)", text)]
    signals = len(layout.rows[0]) - 2
    fitting = [n for n in (*stated, *_NEUROELECTRICS_EEG) if signals - n in _NEUROELECTRICS_EXTRAS]
    if not fitting:
        raise InputError(
            f"The {signals + 2} columns of {path.name} fit no Neuroelectrics device of 8, 20 or 32 "
            "channels. Put its .info file in the same folder."
        )
    names = dict(re.findall(r"Channel (\d+):(?:\s*Position:)?[ \t]*(\S+)", text))
    eeg = [names.get(str(number), name) for number, name in enumerate(_numbered(fitting[0]), 1)]
    labels = [*eeg, *_NEUROELECTRICS_EXTRAS[signals - len(eeg)], "Marker", "Timestamp"]
    return Description(labels, "nV", parts=(info,) if info else ())


def _emotiv(layout: TableLayout) -> Description | None:
    """EmotivPRO has a header. TestBench lists its columns in the title instead."""
    labels = re.search(r"\blabels:([^,]+)", layout.titles)
    if labels and not layout.names:
        return Description(labels[1].split()[: layout.width], "uV")
    return Description(layout.names, "uV") if "EEG.Counter" in layout.names else None


def _openvibe(layout: TableLayout) -> Description | None:
    time = re.fullmatch(r"Time:(\d+(?:\.\d+)?)Hz", layout.names[0]) if layout.names else None
    return Description(["Time (s)", *layout.names[1:]], rate=float(time[1])) if time else None


def _unicorn(layout: TableLayout) -> Description | None:
    """Without a header, it shows by a counter that a column of ones follows."""
    if layout.names:
        words = set(map(words_of, layout.names))
        eight_channels = "eeg 8" in words and "eeg 9" not in words
        fits = eight_channels and {"valid", "validation indicator"} & words
        return Description(layout.names, "uV", _UNICORN_RATE) if fits else None
    counter = _UNICORN.index("Counter")
    if layout.width not in (len(_UNICORN) - 1, len(_UNICORN)):
        return None
    cells = [row[counter : counter + 2] for row in layout.rows[:10]]
    count_and_one = re.compile(r"\d+(\.0*)? 1(\.0*)?")
    if not all(len(pair) == 2 and count_and_one.fullmatch(" ".join(pair)) for pair in cells):
        return None
    counts = (np.diff([float(count) for count, _ in cells]) == 1).all()
    return Description(_UNICORN[: layout.width], "uV", _UNICORN_RATE) if counts else None


def _openbci(layout: TableLayout) -> Description | None:
    count = re.search(r"number of channels\W*(\d+)", layout.titles, re.I)
    if "openbci" not in layout.titles.lower():
        return None
    if layout.names or not count:
        return Description(layout.names or _numbered(layout.width), "uV")
    return _board(layout, int(count[1]), ["Timestamp"])


def _brainflow(layout: TableLayout) -> Description | None:
    first = layout.rows[0]
    if layout.names or len(first) not in _BRAINFLOW_EEG:
        return None
    if not re.fullmatch(r"[12]\d{9}[.,]\d+", first[-2]):  # Unix time
        return None
    return _board(layout, _BRAINFLOW_EEG[len(first)], ["Timestamp", "Marker"])


def _board(layout: TableLayout, eeg: int, last: list[str]) -> Description:
    others = [f"Other {number + 1}" for number in range(len(layout.rows[0]) - 1 - eeg - len(last))]
    labels = ["Sample Index", *(f"EXG Channel {n}" for n in range(eeg)), *others, *last]
    return Description(labels, "uV")


def _muse(layout: TableLayout) -> Description | None:
    """A cap may have these four electrodes too, but beside many others."""
    electrodes = set(filter(standard_name, map(clean_name, layout.names)))
    return Description(layout.names, "uV") if electrodes >= _MUSE and len(electrodes) <= 6 else None


def is_openvibe(names: list[str]) -> bool:
    return names[1:2] == ["Epoch"] and names[0].startswith("Time:")


def openvibe_columns(names: list[str]) -> list[int]:
    """Those that are no channels. `Epoch` mostly numbers the buffers of one signal."""
    return [number for number, name in enumerate(names) if name in ("Epoch", *_OPENVIBE_EVENTS)]


def openvibe_epochs(frame: Any, decimal: str, rate: float) -> list[int]:
    """The rows at which another epoch starts: none if most buffers follow on without a jump."""
    starts = np.flatnonzero(np.diff(as_numbers(frame[1], decimal))) + 1
    steps = np.diff(as_numbers(frame[0], decimal))[starts - 1]
    jumps = np.abs(steps * rate - 1) > 0.5
    return starts.tolist() if jumps.sum() > len(jumps) / 2 else []


def openvibe_events(
    path: Path, names: list[str], frame: Any, decimal: str, source: Source
) -> Events:
    """A row lists the codes, dates and durations of its stimulations, with colons between them.

    The row is any of the buffer's, so the date says how far from it the stimulation lies. In
    epochs, a stimulation stands for the whole of the epoch that lists it.
    """
    if not set(_OPENVIBE_EVENTS) <= set(names):
        return make_events([], [], [])
    cells = frame[[names.index(name) for name in _OPENVIBE_EVENTS]]
    times = as_numbers(frame[0], decimal)
    samples: list[float] = []
    durations, codes = [], []
    for row in np.flatnonzero(cells.iloc[:, 0].notna()).tolist():
        lists = [str(cell).replace(",", ".").split(":") for cell in cells.iloc[row]]
        if len(set(map(len, lists))) > 1:
            raise InputError(
                f"Line {frame.index[row]} of {path.name} does not give a date and a duration for "
                "each of its events. Correct it."
            )
        for code, date, duration in zip(*lists, strict=True):
            if source.epoched:
                length = source.breaks[0]
                samples.append(row - row % length)
                durations.append(length / source.rate)
            else:
                samples.append(row + (float(date) - times[row]) * source.rate)
                durations.append(float(duration))
            codes.append(code)
    return make_events(samples, durations, codes)
