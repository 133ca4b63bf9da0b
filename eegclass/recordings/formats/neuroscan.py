"""Neuroscan CNT. Its header does not say whether samples have 16 bits or 32."""

import struct
from dataclasses import replace
from pathlib import Path

import mne
import numpy as np
from numpy.typing import NDArray

from eegclass.errors import InputError
from eegclass.recordings.events import make_events
from eegclass.recordings.formats.mne_objects import from_raw, stored_units
from eegclass.recordings.mne_private import neuroscan_block, set_neuroscan_block
from eegclass.recordings.source import Source, check_size
from eegclass.settings import Reading

_HEADER_BYTES, _CHANNEL_BYTES = 900, 75
_UNLIKE = 10  # leftovers step at least this many times more, or less, than the signal before them
_LIVELY = 0.2  # of the lower halves must move from sample to sample, or the signal shows nothing
_STILL, _ALIKE = 0.05, 0.5  # how often the upper halves move, as a share of the lower ones
_COMPARED = 256  # samples on each side of the stated end


def read(path: Path, reading: Reading) -> Source:
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES)
        if len(header) < _HEADER_BYTES:
            raise ValueError("it ends inside its header")
        channels, rate, samples, end = struct.unpack_from("<370xH4xH486xi18xI", header)
        start, size = _HEADER_BYTES + _CHANNEL_BYTES * channels, path.stat().st_size
        if not start <= end <= size:
            raise InputError(
                f"{path.name} is cut short or is no CNT file: its event table is missing. "
                "Copy or export it again."
            )
        check_size(path, channels, (end - start) // max(1, 4 * channels), rate)
        file.seek(start)
        glimpse = file.read(min(end - start, 4 * channels * 4096))
        file.seek(end)
        table = file.read(9)  # its type, its length and an offset
    if end + 9 + int.from_bytes(table[1:5], "little") > size:
        raise InputError(f"{path.name} is cut short inside its table of events. Copy it again.")
    stated = (end - start) / channels / max(samples, 1)
    width = int(stated) if stated in (2, 4) else None
    width = _evident_width(glimpse, channels) or width
    if not width:
        raise InputError(
            f"Neither the header nor the signal of {path.name} shows whether its samples have "
            "16 or 32 bits. Export it as EDF."
        )
    room = (end - start) // (channels * width)
    clipped = 0 < samples < room and _signal_ends(path, start, channels, width, samples, room)
    raw = mne.io.read_raw_cnt(
        path, data_format=f"int{8 * width}", recompute_n_samples=size < 2e9 and not clipped
    )
    if (block := neuroscan_block(raw)) > 1:  # some files declare blocks that they do not use
        values = np.frombuffer(glimpse, f"<i{width}", len(glimpse) // width)
        set_neuroscan_block(raw, min((block, 1), key=lambda n: _roughness(values, channels, n)))
    source = from_raw(path, raw, threadsafe=True)
    source.microvolts = stored_units(raw)
    # The stored positions are those of boxes on the acquisition screen.
    source.channels = [replace(channel, position=None) for channel in source.channels]
    events = source.fields["annotations"]
    names = (None if name == "0" else name for name in events.name)  # 0 is "no stimulus"
    source.fields["annotations"] = make_events(events.sample, events.duration, names)
    return source


def _signal_ends(path: Path, start: int, channels: int, width: int, stated: int, room: int) -> bool:
    """Whether the header's count of samples holds, though there is room for more.

    Clipping a file leaves zeros or an old event table after the signal. In other files the count
    is simply wrong, and the signal goes on.
    """
    first, last = max(0, stated - _COMPARED), min(room, stated + _COMPARED)
    offset = start + first * channels * width
    values = np.fromfile(path, f"<i{width}", (last - first) * channels, offset=offset)
    steps = np.abs(np.diff(values.reshape(-1, channels).astype(float), axis=0)).mean(axis=1)
    before, after = steps[: stated - first - 1], steps[stated - first - 1 :]
    if not len(before):
        return False
    usual = np.median(before)
    return bool(after.mean() > _UNLIKE * usual or np.median(after) < usual / _UNLIKE)


def _evident_width(glimpse: bytes, channels: int) -> int | None:
    """The upper halves of 32-bit samples hardly move. In a 16-bit file they are channels too."""
    frames = len(glimpse) // (4 * channels)
    if frames < 16:
        return None
    halves = np.frombuffer(glimpse, "<i2", 2 * channels * frames).reshape(frames, channels, 2)
    lower, upper = (np.abs(np.diff(halves.astype(int), axis=0)) > 1).mean(axis=(0, 1))
    if lower < _LIVELY:
        return None
    if upper < _STILL * lower:
        return 4
    return 2 if upper > _ALIKE * lower else None


def _roughness(values: NDArray[np.integer], channels: int, block: int) -> float:
    """The mean step from sample to sample, if each channel comes in blocks of this length."""
    whole = values[: len(values) // (channels * block) * channels * block]
    signal = whole.reshape(-1, channels, block).transpose(1, 0, 2).reshape(channels, -1)
    return float(np.abs(np.diff(signal.astype(float))).mean())
