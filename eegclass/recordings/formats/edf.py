"""EDF, BDF and their + forms (Kemp and Olivan 2003).

edfio parses the header. The data records are mapped here, a few at a time, because edfio loads a
BDF file whole and refuses annotations that are not UTF-8.
"""

import calendar
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, starmap
from pathlib import Path
from typing import Any

import edfio
import numpy as np
from numpy.typing import NDArray

from eegclass.errors import InputError
from eegclass.recordings.channels import Stated, identify
from eegclass.recordings.clock import NOWHERE, Times
from eegclass.recordings.events import make_events
from eegclass.recordings.source import Source, check_size, cut_short, spans
from eegclass.recordings.triggers import Runs, channel_events, runs_of, with_emotiv_markers
from eegclass.recordings.units import microvolts_per
from eegclass.settings import Reading
from eegclass.text import decoded
from eegclass.words import listed
from eegclass.work import checkpoint

_ANNOTATION = re.compile(rb"([+-]\d+\.?\d*)(?:\x15(\d*\.?\d*))?\x14([^\0]*)")
_RECORD_COUNT = slice(236, 244)
_RECORD_SECONDS = slice(244, 252)
_START = slice(168, 184)
_DATE_AND_TIME = re.compile(rb"(\d\d\D\d\d\D\d\d){2}")


class Records:
    """The header of a file, and its data records as bytes."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            header = bytearray(file.read(256))
            # Emotiv's programs write their own version where the format's belongs.
            known = header.startswith((b"0", b"\xffBIOSEMI"))
            if not (known or _DATE_AND_TIME.fullmatch(header[_START])) or len(header) < 256:
                raise ValueError("it does not start with an EDF or BDF header")
            self.offset = 256 * (1 + max(0, int(header[252:])))
            header = (header + file.read(self.offset - 256)).replace(b"\0", b" ")
        if len(header) < self.offset:
            raise ValueError("it ends inside its header")
        self.path, self.width = path, 3 if header[0] == 0xFF else 2
        self.promised = int(header[_RECORD_COUNT])
        header[_RECORD_COUNT] = b"0".ljust(8)
        _mend_numbers(header)
        parse: Any = edfio.read_bdf if self.width == 3 else edfio.read_edf
        parsed = parse(bytes(header), header_encoding="latin-1")
        self.seconds: float = parsed.data_record_duration
        self.started = _started(header[_START])
        self.continuous = not parsed.reserved.startswith(("EDF+D", "BDF+D"))
        # The public list leaves out annotations, so it lacks the layout.
        self.signals = parsed._signals
        self.labels = [
            decoded(bytes(header[256 + 16 * i : 272 + 16 * i])).rstrip()
            for i in range(len(self.signals))
        ]
        self.lengths: list[int] = [signal.samples_per_data_record for signal in self.signals]
        if min(self.lengths) < 1:
            raise ValueError("a channel has no samples")
        self.edges = (np.cumsum([0, *self.lengths]) * self.width).tolist()
        self.count = (path.stat().st_size - self.offset) // self.edges[-1]
        self.texts = [i for i, label in enumerate(self.labels) if label.endswith("DF Annotations")]

    def mapped(self, first: int, last: int) -> NDArray[np.uint8]:
        """(records, 1 + bytes) as a view: each row starts a byte early, for `digital`."""
        size = self.edges[-1]
        flat = np.memmap(
            self.path, np.uint8, "r", self.offset + first * size - 1, (last - first) * size + 1
        )
        return np.ndarray((last - first, size + 1), np.uint8, flat, strides=(size, 1))

    def digital(self, block: NDArray[np.uint8], first: int, count: int = 1) -> NDArray[np.integer]:
        """(signals, records, samples), of `count` equally long signals from the `first` on.

        A 24-bit value is the top of the 32 bits that end with it.
        """
        length = self.lengths[first]
        shape = count, len(block), length
        strides = length * self.width, self.edges[-1], self.width
        flat: Any = block.base
        if self.width == 2:
            return np.ndarray(shape, "<i2", flat, self.edges[first] + 1, strides)
        return np.ndarray(shape, "<i4", flat, self.edges[first], strides) >> 8

    def neighbours(self, signals: Sequence[int]) -> Iterator[slice]:
        """Runs of these signals that are equally long, and follow each other in a record."""
        apart = (np.diff(signals) != 1) | (np.diff(np.take(self.lengths, signals)) != 0)
        return starmap(slice, pairwise([0, *np.flatnonzero(apart) + 1, len(signals)]))

    def physical(self, signal: int) -> NDArray[np.float64]:
        gain, offset = _line(self.signals[signal], 1)
        return self.digital(self.mapped(0, self.count), signal).ravel() * gain + offset

    def blocks(self) -> Iterator[NDArray[np.uint8]]:
        for first, last in spans(self.count, self.edges[-1], 2**24):
            checkpoint()
            yield self.mapped(first, last)

    def annotations(self) -> tuple[list[float], Times, list[float], list[str]]:
        """When each record starts, and the annotations' onsets, durations and texts."""
        starts: list[float] = []
        found: list[tuple[float, float, bytes]] = []
        for block in self.blocks() if self.texts else ():
            columns = [block[:, self.edges[i] + 1 : self.edges[i + 1] + 1] for i in self.texts]
            for record in np.hstack(columns):
                lists = _ANNOTATION.findall(record.tobytes())
                starts.append(float(lists[0][0]) if lists else np.nan)
                found += [
                    (float(onset), float(duration or 0), text)
                    for onset, duration, texts in lists
                    for text in texts.split(b"\x14")
                    if text
                ]
        # The standard says UTF-8, but older programs write Latin-1.
        names = {text: decoded(text) for text in {text for _, _, text in found}}
        onsets, durations = np.array([a[0] for a in found]), [a[1] for a in found]
        return starts, onsets, durations, [names[text] for _, _, text in found]


def _mend_numbers(header: bytearray) -> None:
    """Some programs write decimal commas, and digital limits such as 32767.0."""
    signals = len(header) // 256 - 1
    physical, digital, end = (256 + offset * signals for offset in (104, 120, 136))
    for numbers in _RECORD_SECONDS, slice(physical, end):
        header[numbers] = header[numbers].replace(b",", b".")
    for at in range(digital, end, 8):
        header[at : at + 8] = re.sub(rb"\.0* *$", b"", header[at : at + 8]).ljust(8)


def _started(date_and_time: bytearray) -> float | None:
    """As Unix time, taking the local time for UTC as MNE does."""
    try:
        day, month, year, *time = map(int, re.findall(rb"\d\d", date_and_time))
        return calendar.timegm((year + (1900 if year >= 85 else 2000), month, day, *time))
    except ValueError:
        return None


def read(path: Path, reading: Reading) -> Source:
    records = Records(path)
    kept = [index for index in range(len(records.signals)) if index not in records.texts]
    if not kept:
        raise InputError(
            f"{path.name} holds only annotations. Open the recording, and give this as --events."
        )
    stated = [Stated(records.labels[i], records.signals[i].physical_dimension) for i in kept]
    channels = identify(stated)
    eeg = [index for index, channel in zip(kept, channels, strict=True) if channel.kind == "eeg"]
    usage = Counter(records.lengths[index] for index in eeg or kept)
    length = max(usage, key=lambda n: (usage[n], n))
    rate = round(length / records.seconds, 9)
    check_size(path, len(kept), records.count * length, rate)
    sizes = [microvolts_per(channel.unit) for channel in stated]
    lines = [_line(records.signals[i], size or 1) for i, size in zip(kept, sizes, strict=True)]
    gains, offsets = np.array(lines, np.float32).T

    def samples(wanted: Sequence[int], start: int, stop: int) -> NDArray[np.float32]:
        first, last = start // length, -(-stop // length)
        block = records.mapped(first, last)
        signal = np.empty((len(wanted), last - first, length), np.float32)
        indices = [kept[channel] for channel in wanted]
        for rows in records.neighbours(indices):
            signal[rows] = _stretched(
                records.digital(block, indices[rows][0], len(indices[rows])), length
            )
        signal *= gains[wanted, None, None]
        signal += offsets[wanted, None, None]
        return signal.reshape(len(wanted), -1)[:, start - first * length : stop - first * length]

    source = Source(rate, records.count * length, channels, samples, sizes)
    _add_timeline(records, source, length)
    triggers = {
        channel.name: channel_events(
            source, channel.name, _codes(records, index), length / records.lengths[index]
        )
        for index, channel in zip(kept, channels, strict=True)
        if channel.kind == "marker"
    }
    source.triggers = with_emotiv_markers(source, triggers)
    if records.promised > records.count:
        present, promised = records.count * records.seconds, records.promised * records.seconds
        source.notes.append(cut_short(path, present, promised))
    if odd := [records.labels[index] for index in eeg if records.lengths[index] != length]:
        source.notes.append(f"{listed(odd)} in {path.name}: resampled to the EEG's {rate:g} Hz.")
    return source


def _line(signal: Any, microvolts: float) -> tuple[float, float]:
    """physical = gain × digital + offset. An empty range leaves the values as they are."""
    digital = signal.digital_max - signal.digital_min
    physical = signal.physical_max - signal.physical_min
    if not digital or not physical:
        return microvolts, 0.0
    gain = physical / digital
    return gain * microvolts, (signal.physical_min - gain * signal.digital_min) * microvolts


def _stretched(values: NDArray[Any], length: int) -> NDArray[Any]:
    """(…, n) → (…, length): slower channels are held, faster ones averaged."""
    own = values.shape[-1]
    if own == length:
        return values
    starts = np.arange(length) * own // length
    if own < length:
        return values[..., starts]
    return np.add.reduceat(values, starts, axis=-1, dtype=float) / np.diff(starts, append=own)


def _add_timeline(records: Records, source: Source, length: int) -> None:
    """Put annotations on their samples, and breaks between records that do not adjoin."""
    stamps, onsets, durations, names = records.annotations()
    starts, rate = np.array(stamps or [0.0]), source.rate
    if records.continuous:
        starts = np.nan_to_num(starts[:1])
    elif np.isnan(starts).any() or (np.diff(starts) <= 0).any():
        raise ValueError("its records are not stamped with rising times")
    resumed = np.flatnonzero(np.abs(np.diff(starts) - records.seconds) * rate > 0.5) + 1

    def samples_at(seconds: Times) -> Times:
        times = seconds + starts[0]
        part = np.searchsorted(starts[resumed], times + 0.5 / rate, side="right")
        first = np.append(0, resumed)[part]
        samples = first * length + (times - starts[first]) * rate
        return np.where(
            samples + 0.5 >= np.append(resumed * length, np.inf)[part], NOWHERE, samples
        )

    source.fields["annotations"] = make_events(samples_at(onsets - starts[0]), durations, names)
    source.breaks, source.samples_at = (resumed * length).tolist(), samples_at
    source.started = None if records.started is None else records.started + starts[0]


def _codes(records: Records, index: int) -> Runs:
    runs = runs_of(records.digital(block, index).ravel() for block in records.blocks())
    gain, offset = _line(records.signals[index], 1)
    physical = runs.value * gain + offset
    codes = np.rint(physical).astype(np.int64)
    # Some programs scale the codes like a signal; others state a range that does not apply to them.
    whole = np.abs(physical - codes).max() <= max(abs(gain), 1e-3)
    status = records.labels[index].lower() == "status"
    if status and not (whole and len(np.unique(codes)) == len(np.unique(runs.value))):
        codes = runs.value.astype(np.int64)
    return runs.as_values(codes)
