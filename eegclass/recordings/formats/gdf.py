"""GDF 1 and 2. MNE's reader ignores the event table's own rate, and refuses tagged headers."""

import struct
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eegclass.errors import InputError
from eegclass.recordings.channels import Stated, identify
from eegclass.recordings.events import make_events
from eegclass.recordings.source import Frames, Source, check_header, check_size, read_in_spans
from eegclass.recordings.triggers import add_triggers
from eegclass.recordings.units import microvolts_per
from eegclass.settings import Reading
from eegclass.text import decoded
from eegclass.words import listed

_INTEGERS = {1: "i1", 2: "u1", 3: "<i2", 4: "<u2", 5: "<i4", 6: "<u4", 7: "<i8", 8: "<u8"}
_TYPES = _INTEGERS | {16: "<f4", 17: "<f8"}
_VOLTAGES = {4256: "V", 4274: "mV", 4275: "uV", 4276: "nV"}  # the codes of ISO 11073
_NEW_SEGMENT = 0x7FFE  # the event that follows a break
_UNIX_DAY = 719_529  # 1 January 1970, in GDF's count of days


class Header(NamedTuple):
    version: float
    length: int  # bytes
    records: int  # -1 if the recording was not closed
    seconds: float  # of a record
    started: float | None
    signals: Any  # a value for each channel under each name of `_signal_layout`


def read(path: Path, reading: Reading) -> Source:
    header = _header(path)
    signals, lengths = header.signals, header.signals["length"].astype(int)
    if unknown := set(signals["type"].tolist()) - set(_TYPES):
        raise InputError(
            f"{path.name} stores its samples as GDF type {min(unknown)}, which eegclass does not "
            "read. Export it as BDF."
        )
    layout = [(str(i), _TYPES[kind], (lengths[i],)) for i, kind in enumerate(signals["type"])]
    frames = Frames(path, np.dtype(layout), header.length)
    if frames.count < header.records:
        raise InputError(
            f"{path.name} is cut short: it ends after {frames.count * header.seconds:,.6g} s of "
            f"{header.records * header.seconds:,.6g} s, and its events were at the end. "
            "Copy it again."
        )
    kept = np.flatnonzero(lengths)  # a channel with no samples keeps its values among the events
    labels, units = _texts(signals["label"]), _units(signals)
    channels = identify([Stated(labels[i], units[i]) for i in kept])
    eeg = [i for i, channel in zip(kept, channels, strict=True) if channel.kind == "eeg"]
    length = int(lengths[eeg or kept].max())
    rate = length / header.seconds
    records = header.records if header.records >= 0 else frames.count
    check_size(path, len(kept), records * length, rate)
    sizes = [
        None if channel.kind == "marker" else microvolts_per(units[i])
        for i, channel in zip(kept, channels, strict=True)
    ]
    gains, offsets = _calibration(signals)

    def samples(wanted: Sequence[int], start: int, stop: int) -> NDArray[np.float64]:
        stored = frames.read(start // length, -(-stop // length))
        at = np.arange(stop - start) + start % length
        signal = np.empty((len(wanted), stop - start))
        for row, channel in enumerate(wanted):
            i = kept[channel]
            values = stored[str(i)].ravel()[at * lengths[i] // length].astype(float)
            signal[row] = (values * gains[i] + offsets[i]) * (sizes[channel] or 1)
        return signal

    source = Source(rate, records * length, channels, read_in_spans(samples, len(kept)), sizes)
    source.started = header.started
    if header.records >= 0:
        _add_events(path, source, header.length + records * frames.layout.itemsize, header.version)
    add_triggers(source)
    if slower := [labels[i] for i in eeg if lengths[i] != length]:
        source.notes.append(f"{listed(slower)} in {path.name}: held to the EEG's {rate:g} Hz.")
    return source


def _header(path: Path) -> Header:
    with path.open("rb") as file:
        fixed = file.read(256)
        version = float(fixed[4:8])
        old = version < 1.9
        records, numerator, denominator, count = struct.unpack_from("<q2IH", fixed, 236)
        check_header(path, count, path.stat().st_size - 256 * (count + 1))
        signals = np.frombuffer(file.read(256 * count), _signal_layout(count, old=old))[0]
    length = int.from_bytes(fixed[184:192], "little")
    if not old:
        length = 256 * int.from_bytes(fixed[184:186], "little")
    if version >= 2.21:
        (seconds,) = struct.unpack_from("<d", fixed, 244)
    else:
        seconds = (numerator or 1) / denominator
    return Header(version, length, records, seconds, _started(fixed, old=old), signals)


def _signal_layout(count: int, *, old: bool) -> np.dtype[Any]:
    unit = [("unit", "S8")] if old else [("unit", "S6"), ("unit code", "<u2")]
    digital = "<i8" if old else "<f8"
    fields = [
        *[("label", "S16"), ("sensor", "V80"), *unit],
        *[("lowest", "<f8"), ("highest", "<f8"), ("lowest step", digital)],
        *[("highest step", digital), ("filters", "V80"), ("length", "<u4"), ("type", "<u4")],
        ("position", "V32"),
    ]
    return np.dtype([(name, kind, (count,)) for name, kind in fields])


def _started(fixed: bytes, *, old: bool) -> float | None:
    if not old:
        days = int.from_bytes(fixed[168:176], "little") / 2**32
        return (days - _UNIX_DAY) * 86_400 if days else None
    with suppress(ValueError):  # anonymised files leave the date blank
        date = datetime.strptime(fixed[168:182].decode("ascii"), "%Y%m%d%H%M%S")
        return date.replace(tzinfo=UTC).timestamp()
    return None


def _texts(cells: NDArray[np.bytes_]) -> list[str]:
    lines = (cell.partition(b"\0")[0].replace(b"\n", b" ") for cell in cells.tolist())
    return [text.strip() for text in decoded(b"\n".join(lines)).split("\n")]


def _units(signals: Any) -> list[str]:
    texts = _texts(signals["unit"])
    if "unit code" not in signals.dtype.names:
        return texts
    codes = signals["unit code"].tolist()
    return [_VOLTAGES.get(code, text) for code, text in zip(codes, texts, strict=True)]


def _calibration(signals: Any) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """physical = gain × stored + offset. An empty range leaves the values as they are."""
    lowest_step = signals["lowest step"].astype(float)
    physical, steps = signals["highest"] - signals["lowest"], signals["highest step"] - lowest_step
    usable = (physical != 0) & (steps != 0) & np.isfinite(physical) & np.isfinite(steps)
    gains = np.divide(physical, steps, out=np.ones(len(steps)), where=usable)
    return gains, np.where(usable, signals["lowest"] - gains * lowest_step, 0)


def _add_events(path: Path, source: Source, offset: int, version: float) -> None:
    """The table counts from 1, at a rate of its own. A rate of 0 stands for the signal's."""
    with path.open("rb") as file:
        file.seek(offset)
        table = file.read()
    if not table:
        return
    if version < 1.94:
        rate, count = (int.from_bytes(cell, "little") for cell in (table[1:4], table[4:8]))
    else:
        count = int.from_bytes(table[1:4], "little")
        (rate,) = struct.unpack("<f", table[4:8].ljust(4, b"\0"))
    has_durations = table[0] & 2
    if len(table) < 8 + count * (12 if has_durations else 6):
        raise InputError(f"{path.name} is cut short inside its table of events. Copy it again.")
    table_rate = rate or source.rate
    onsets = (np.frombuffer(table, "<u4", count, 8) - 1.0) * source.rate / table_rate
    codes = np.frombuffer(table, "<u2", count, 8 + 4 * count)
    lengths = (
        np.frombuffer(table, "<u4", count, 8 + 8 * count) if has_durations else np.zeros(count)
    )
    seconds = np.where(lengths > 1, lengths / table_rate, 0)  # one sample is an instant
    source.fields["annotations"] = make_events(onsets, seconds, codes.tolist())
    source.breaks += np.rint(onsets[codes == _NEW_SEGMENT]).astype(int).tolist()
