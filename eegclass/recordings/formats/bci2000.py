"""BCI2000: a text header, then each sample with its states. MNE's reader drops names and gains."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

import numpy as np
from numpy.typing import NDArray

from eegclass.recordings.channels import Stated, identify
from eegclass.recordings.events import make_events
from eegclass.recordings.recording import Events
from eegclass.recordings.source import (
    Frames,
    Source,
    check_header,
    check_size,
    ends_early,
    padded,
    read_in_spans,
    spans,
)
from eegclass.recordings.triggers import Runs, add_triggers, runs_of, trigger_events
from eegclass.recordings.units import microvolts_per
from eegclass.settings import Reading
from eegclass.text import decoded

_TYPES = {"int16": "<i2", "int32": "<i4", "float32": "<f4"}
_STATE = re.compile(r"^(\w+) +(\d+) +\d+ +(\d+) +(\d+)\s*$", re.M)
_PARAMETER = re.compile(r"^\S+ +\w+ +(\w+)= *(.*)", re.M)
_QUANTITY = re.compile(r"([-+]?[\d.]+(?:e[-+]?\d+)?)(.*)", re.I)
_CLASS_STATES = ("StimulusCode", "TargetCode")  # the default field, in this order
_BOOKKEEPING = re.compile(r"Running|Recording|\w*Time|__\w*")
_MOST_CODES = 256  # a state with more values is a measurement, such as the cursor's place


class State(NamedTuple):
    first_bit: int
    bits: int


def read(path: Path, reading: Reading) -> Source:
    with path.open("rb") as file:
        sizes = dict(re.findall(r"(\w+)= *(\S+)", decoded(file.readline(1000))))
        header_length, count = int(sizes["HeaderLen"]), int(sizes["SourceCh"])
        check_header(path, count, path.stat().st_size - header_length)
        header = decoded(file.read(header_length - file.tell()))
    parameters = dict(_PARAMETER.findall(header))
    state_bytes = int(sizes.get("StatevectorLen") or sizes["StateVectorLength"])
    stored = _TYPES[sizes.get("DataFormat", "int16")]
    layout = np.dtype([("signal", stored, (count,)), ("states", "u1", (state_bytes,))])
    frames = Frames(path, layout, header_length)
    rate, unit = _quantity(parameters["SamplingRate"].split()[0])
    if unit == "kHz":
        rate *= 1000
    check_size(path, count, frames.count, rate)

    names = [decoded(unquote_to_bytes(n)) for n in _list(parameters, "ChannelNames", count)]
    offsets = np.array([float(n or 0) for n in _list(parameters, "SourceChOffset", count)])
    gains = [_gain(text) for text in _list(parameters, "SourceChGain", count)]
    factors = np.array([gain or 1 for gain in gains])

    def samples(wanted: Sequence[int], start: int, stop: int) -> NDArray[np.float64]:
        rows = list(wanted)
        stored = frames.read(start, stop)["signal"].T[rows]
        return (stored - offsets[rows, None]) * factors[rows, None]

    channels = identify([Stated(name or f"Ch{n}") for n, name in enumerate(names, 1)])
    microvolts = [1.0 if gain else None for gain in gains]
    source = Source(rate, frames.count, channels, read_in_spans(samples, count), microvolts)
    states = {
        name: State(8 * int(byte) + int(bit), int(bits))
        for name, bits, byte, bit in _STATE.findall(header)
        if not _BOOKKEEPING.fullmatch(name)
    }
    source.fields = _fields(_state_runs(frames, states))
    add_triggers(source)
    if frames.ends_inside_a_frame:
        source.notes.append(ends_early(path, frames.count / rate))
    return source


def _quantity(text: str) -> tuple[float, str]:
    """The number and the unit of "256Hz"."""
    if not (match := _QUANTITY.fullmatch(text)):
        raise ValueError(f'"{text}" is no number')
    return float(match[1]), match[2]


def _gain(text: str) -> float | None:
    """µV for each stored step. A gain with no unit is in µV."""
    if text in ("", "auto"):
        return None
    number, unit = _quantity(text)
    size = microvolts_per(unit.replace("mu", "u") or "uV")
    return number * size if size else None


def _list(parameters: dict[str, str], name: str, count: int) -> list[str]:
    """A value for each channel, or "". A list starts with its length, or with labels in braces."""
    text = parameters.get(name, "").partition("//")[0].strip() or "0"
    if labelled := re.match(r"[{\[](.*?)[}\]](.*)", text):
        values = labelled[2].split()[: len(labelled[1].split())]
    else:
        length, *rest = text.split()
        values = rest[: int(length)]
    values = ["" if value in ("%", "auto") else value for value in values]
    return padded(values, count, "")


def _state_runs(frames: Frames, states: dict[str, State]) -> dict[str, Runs]:
    parts = spans(frames.count, frames.layout.itemsize)
    vectors = np.concatenate([frames.read(*part)["states"].copy() for part in parts])
    found = {}
    for name, state in states.items():
        first, shift = divmod(state.first_bit, 8)
        values = np.zeros(frames.count, np.int64)
        for place, column in enumerate(vectors.T[first : -(-(state.first_bit + state.bits) // 8)]):
            values |= column.astype(np.int64) << 8 * place
        runs = runs_of([(values >> shift) & (2 ** min(state.bits, 62) - 1)])
        if len(np.unique(runs.value)) <= _MOST_CODES:
            found[name] = runs
    return found


def _fields(states: dict[str, Runs]) -> dict[str, Events]:
    """A field for each state. StimulusType tells targets (1) from the other stimuli (0)."""
    names = dict.fromkeys([*(name for name in _CLASS_STATES if name in states), *states])
    fields = {name: trigger_events(states[name]) for name in names}
    if "StimulusCode" in fields and "StimulusType" in fields:
        onsets, kind = fields["StimulusCode"].sample, states["StimulusType"]
        values = kind.value[np.searchsorted(kind.start, onsets, "right") - 1]
        fields["StimulusType"] = make_events(onsets, 0, values.tolist())
    return fields
