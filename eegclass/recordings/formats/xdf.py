"""XDF, as LabRecorder writes it: one EEG stream, and marker streams on clocks of their own."""

import gzip
import re
from pathlib import Path
from typing import Any

import numpy as np
import pyxdf

from eegclass.errors import InputError
from eegclass.recordings.channels import Stated, identify, kind_of_type
from eegclass.recordings.clock import Clock, Times
from eegclass.recordings.events import make_events, merged, name_of
from eegclass.recordings.positions import as_position
from eegclass.recordings.recording import CutShort, Events
from eegclass.recordings.source import Source, check_size, padded
from eegclass.recordings.triggers import add_triggers, runs_of, trigger_events
from eegclass.recordings.units import microvolts_per
from eegclass.settings import Reading
from eegclass.words import listed
from eegclass.work import checkpoint, require_memory

Stream = dict[str, Any]
_MARKERS = re.compile("marker|event|trigger|stim", re.I)
_WRONG_RATE = 0.1  # a nominal rate this far from that of the time stamps is no clock's error
_DOUBTFUL_RATE = 0.01
_FASTEST_MARKERS = 50  # Hz; a stream of codes that is denser is sampled


def read(path: Path, reading: Reading) -> Source:
    streams = [stream for stream in _load(path) if len(stream["time_stamps"])]
    signals = [stream for stream in streams if _is_signal(stream)]
    if not signals:
        raise InputError(
            f"{path.name} has no stream with a signal. If it is cut short, copy it again. "
            "Otherwise record again with the EEG stream selected."
        )
    eeg = [stream for stream in signals if _is_eeg(stream)]
    main = max(eeg or signals, key=lambda stream: stream["time_series"].size)
    values, stated = main["time_series"], _channels(main, "eeg" if eeg else _type(main))
    clock = Clock(_stamps(main))
    rate, notes = _true_rate(path, _rate(main), clock)
    check_size(path, len(stated), len(values), rate)
    sizes = [microvolts_per(channel.unit) for channel in stated]
    factors = np.array([size or 1 for size in sizes])[:, None]
    source = Source(
        rate,
        len(values),
        identify(stated),
        lambda wanted, start, stop: np.multiply(
            values[start:stop, list(wanted)].T, factors[list(wanted)], order="C"
        ),
        sizes,
        breaks=list(clock.breaks),
        samples_at=clock.samples_after,
        started=float(clock.stamps[0]),
        notes=notes,
    )
    add_triggers(source)
    source.fields = _fields([stream for stream in streams if stream is not main], clock)
    if others := [_text(stream["info"], "name") for stream in eeg if stream is not main]:
        source.notes.append(
            f"{path.name} has several EEG streams. The largest, {_text(main['info'], 'name')}, "
            f"was read, and not {listed(others)}."
        )
    if "footer" not in main:
        source.notes.append(
            CutShort(
                f"{path.name} is cut short or was not closed: its EEG ends after "
                f"{len(values) / rate:,.6g} s, and the file does not say how much is missing."
            )
        )
    return source


def _true_rate(path: Path, nominal: float, clock: Clock) -> tuple[float, list[str]]:
    """The nominal rate, unless the time stamps rule it out, and the notes on it."""
    if not clock.rate or abs(clock.rate - nominal) <= _DOUBTFUL_RATE * nominal:
        return nominal, []
    rate = clock.rate if abs(clock.rate - nominal) > _WRONG_RATE * nominal else nominal
    stated = f"a rate of {nominal:g} Hz" if nominal else "no rate"
    return rate, [
        f"{path.name} states {stated}, and its time stamps show {clock.rate:g} Hz. "
        f"It was read at {rate:g} Hz."
    ]


def _load(path: Path) -> list[Stream]:
    def interruptible(values: Any, stamps: Any, header: Any, _: int) -> tuple[Any, Any, Any]:
        checkpoint()
        return values, stamps, header

    with path.open("rb") as file:
        packed = file.read(2) == b"\x1f\x8b"
    size = path.stat().st_size * (8 if packed else 2.5)
    require_memory(size, f"Reading {path.name}", "Convert it to EDF on a larger computer.")
    with gzip.open(path) if packed else path.open("rb") as stream:
        # pyxdf's own smoothing would spread a gap of under a second over the whole recording.
        return pyxdf.load_xdf(stream, dejitter_timestamps=False, on_chunk=interruptible)[0]


def _children(element: Any, *names: str) -> list[Any]:
    found = [element]
    for name in names:
        found = (found[0].get(name) or []) if found and isinstance(found[0], dict) else []
    return found


def _text(element: Any, *names: str) -> str:
    return str(next(iter(_children(element, *names)), "") or "")


def _rate(stream: Stream) -> float:
    return float(_text(stream["info"], "nominal_srate") or 0)


def _stamps(stream: Stream) -> Times:
    """When things happened: a device may declare by how much its stamps are late."""
    lag = float(_text(stream["info"], "desc", "synchronization", "offset_mean").strip() or 0)
    return stream["time_stamps"] - (lag if np.isfinite(lag) else 0)


def _is_eeg(stream: Stream) -> bool:
    return bool(re.search("e[ex]g", _text(stream["info"], "type"), re.I))


def _is_signal(stream: Stream) -> bool:
    return not _is_text(stream) and (_rate(stream) > 0 or (_is_eeg(stream) and _is_sampled(stream)))


def _is_sampled(stream: Stream) -> bool:
    """A value for every tick of a clock. Programs that push markers often declare a rate too."""
    rate, nominal = Clock(stream["time_stamps"]).rate, _rate(stream)
    return rate > _FASTEST_MARKERS or abs(rate - nominal) < _WRONG_RATE * nominal


def _type(stream: Stream) -> str:
    return kind_of_type(_text(stream["info"], "type"))


def _is_text(stream: Stream) -> bool:
    return _text(stream["info"], "channel_format") == "string"


def _channels(stream: Stream, kind: str) -> list[Stated]:
    count = stream["time_series"].shape[1]
    described = _children(stream["info"], "desc", "channels", "channel")
    return [
        Stated(
            _text(channel, "label") or _text(channel, "name") or f"Ch{number}",
            _text(channel, "unit"),
            kind_of_type(_text(channel, "type")) if _text(channel, "type") else kind,
            as_position(_text(channel, "location", axis) or 0 for axis in "XYZ"),
        )
        for number, channel in enumerate(padded(described, count, None), 1)
    ]


def _fields(streams: list[Stream], clock: Clock) -> dict[str, Events]:
    """A field for each stream of events. Those that call themselves markers are the default."""
    marked: dict[str, Events] = {}
    others: dict[str, Events] = {}
    for stream in streams:
        name, values = _text(stream["info"], "name"), stream["time_series"]
        times, is_marker = _stamps(stream), _MARKERS.search(_text(stream["info"], "type"))
        if _is_text(stream) or (is_marker and not _is_sampled(stream)):
            names = ["/".join(filter(None, map(name_of, row))) for row in values]
        elif is_marker:
            codes = trigger_events(runs_of([np.nan_to_num(values[:, 0])]))
            times, names = times[codes.sample], list(codes.name)
        else:
            continue
        if name in marked or name in others:
            name = f"{name} ({stream['info']['stream_id']})"
        (marked if is_marker else others)[name] = make_events(clock.samples_at(times), 0, names)
    together = {"all markers": merged(list(marked.values()))} if len(marked) > 1 else {}
    return together | marked | others
