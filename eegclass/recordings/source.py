"""What the reader of a format hands over, and the limits that all formats share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eegclass.errors import InputError
from eegclass.recordings.recording import Channel, CutShort, Events, Ica
from eegclass.work import slices

Read = Callable[[Sequence[int], int, int], NDArray[np.floating]]
MOST_CHANNELS = 4096
HIGHEST_RATE = 200_000
MOST_DAYS = 31


@dataclass
class Source:
    """A recording as its file states it, before sidecars and the user's settings apply.

    `read` gives a new array. It has multiplied each channel's stored values by `microvolts`, the
    size of its stated unit; where that is None, the values are as stored.
    """

    rate: float
    samples: int
    channels: list[Channel]
    read: Read
    microvolts: list[float | None]
    fields: dict[str, Events] = field(default_factory=dict)  # the first is the default
    triggers: dict[str, Events] = field(default_factory=dict)  # these join the default
    breaks: list[int] = field(default_factory=list)
    run_starts: list[int] = field(default_factory=list)
    bad_spans: list[tuple[int, int]] = field(default_factory=list)
    samples_at: Callable[[NDArray[np.float64]], NDArray[np.float64]] | None = None  # of seconds
    started: float | None = None  # the first sample's time on the file's clock, often Unix time
    first_sample: int = 0  # MNE's number for the first sample
    inferred_unit: str = ""  # the unit that the size of the values suggested, if it had to
    ica: Callable[[], Ica] | None = None
    epoched: bool = False
    simulated: bool = False
    parts: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def samples_of(self, seconds: NDArray[np.float64]) -> NDArray[np.float64]:
        """The samples at these times, which count from the first one."""
        return self.samples_at(seconds) if self.samples_at else seconds * self.rate


def check_header(path: Path, channels: int, signal_bytes: int) -> None:
    """`check_size`, before the rate and the length are known."""
    check_size(path, channels, samples=min(1, signal_bytes), rate=1)


def check_size(path: Path, channels: int, samples: int, rate: float) -> None:
    """Refuse a header that describes nothing, or more than any EEG recording holds."""
    if channels < 1 or samples < 1:
        raise InputError(
            f"{path.name} holds a header but no signal: it is empty or cut short. "
            "Copy or export the recording again."
        )
    if not 0 < rate <= HIGHEST_RATE:
        excess = f"a rate of {rate:g} Hz; it must lie above 0 and up to {HIGHEST_RATE:,} Hz"
    elif channels > MOST_CHANNELS:
        excess = f"{channels:,} channels; the limit is {MOST_CHANNELS:,}"
    elif samples / rate > MOST_DAYS * 86_400:
        excess = f"{samples / rate / 86_400:,.0f} days of signal; the limit is {MOST_DAYS}"
    else:
        return
    raise InputError(
        f"{path.name} claims {excess}. If the file is not damaged, export a smaller part of it."
    )


def cut_short(path: Path, present: float, promised: float) -> CutShort:
    """The note for a truncated file. Both lengths are in seconds."""
    return CutShort(
        f"{path.name} is cut short: {promised - present:,.6g} s of the {promised:,.6g} s "
        "that it should hold are missing."
    )


def ends_early(path: Path, present: float) -> CutShort:
    """The note for a truncated file that does not state its length."""
    return CutShort(
        f"{path.name} is cut short: it ends after {present:,.6g} s, "
        "and does not say how much is missing."
    )


def read_in_spans(read: Read, channels: int, values: int = 2**22) -> Read:
    """`read` for a format that loads all its channels at once: a span at a time, to save memory."""

    def joined(wanted: Sequence[int], start: int, stop: int) -> NDArray[np.floating]:
        parts = spans(stop - start, channels, values)
        return np.hstack([read(wanted, start + first, start + last) for first, last in parts])

    return joined


def read_in_pieces(read: Read, edges: Sequence[int]) -> Read:
    """`read` for a signal that cannot be read across these samples, which rise."""

    def joined(channels: Sequence[int], start: int, stop: int) -> NDArray[np.floating]:
        cuts = [start, *(edge for edge in edges if start < edge < stop), stop]
        pieces = [read(channels, first, last) for first, last in pairwise(cuts)]
        return np.hstack(pieces) if len(pieces) > 1 else pieces[0]

    return joined


def padded(values: Sequence[Any], count: int, filler: Any) -> list[Any]:
    """Just `count` values, for a header that may list too few or too many."""
    return [values[place] if place < len(values) else filler for place in range(count)]


def in_memory(signal: NDArray[np.floating]) -> Read:
    """`read` for a (channels, samples) array."""
    return lambda channels, start, stop: signal[list(channels), start:stop]


def spans(samples: int, channels: int, values: int = 2**22) -> list[tuple[int, int]]:
    """Consecutive (start, stop) that cover a signal, each with about that many values."""
    return [(part.start, part.stop) for part in slices(samples, values / max(1, channels))]


class Frames:
    """A signal on disk in frames of one size, each with a sample or a block of every channel."""

    def __init__(self, path: Path, layout: np.dtype[Any], offset: int) -> None:
        """`offset` is the number of bytes before the first frame."""
        self.path, self.layout, self.offset = path, layout, offset
        self.count = max(0, path.stat().st_size - offset) // layout.itemsize  # whole ones

    def read(self, start: int, stop: int) -> NDArray[Any]:
        offset = self.offset + start * self.layout.itemsize
        return np.fromfile(self.path, self.layout, stop - start, offset=offset)

    @property
    def ends_inside_a_frame(self) -> bool:
        return self.path.stat().st_size != self.offset + self.count * self.layout.itemsize
