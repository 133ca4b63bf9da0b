"""A recording, whatever its format."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


def composed(name: str) -> str:
    """The one Unicode form (NFC) of names from files: macOS stores "é" as "e" and an accent."""
    return unicodedata.normalize("NFC", name)


class CutShort(str):
    """A note which says that part of the file is missing. Refusals repeat it."""

    __slots__ = ()


@dataclass(frozen=True)
class Channel:
    name: str  # cleaned, and unique in its recording
    kind: str = "eeg"  # or eog, ecg, emg, marker, motion, counter, spare, other
    position: tuple[float, float, float] | None = None  # metres: right, front, up from the centre
    bad: bool = False  # the file says so
    label: str = ""  # as the file spells it, so that users may type that too

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", composed(self.name))
        object.__setattr__(self, "label", composed(self.label))


def eeg_indices(channels: Sequence[Channel]) -> list[int]:
    return [index for index, channel in enumerate(channels) if channel.kind == "eeg"]


@dataclass(frozen=True, eq=False)
class Events:
    """Events in time order. The name is the class that each stands for; it is never empty."""

    sample: NDArray[np.int64]  # index into the signal; may lie outside it
    duration: NDArray[np.float64]  # seconds
    name: tuple[str, ...]

    def counts(self) -> dict[str, int]:
        return dict(sorted(Counter(self.name).items()))


class Ica(NamedTuple):
    """Independent components: their courses are unmixing @ signal, in µV again by `maps`."""

    origin: str  # the name of the file that holds it; empty if it was fitted here
    channels: tuple[str, ...]
    unmixing: NDArray[np.float64]  # (components, channels)
    maps: NDArray[np.float64]  # (channels, components)
    marked: tuple[int, ...] = ()  # the components that the file marks for removal


@dataclass(frozen=True, eq=False)
class Recording:
    """The description of a signal, which stays on disk until `read` asks for part of it.

    `read(channels, start, stop)` gives a new (channels, samples) float32 array in µV, for channel
    indices in any order. It may hold NaN. Threads may call it at the same time.
    """

    path: Path  # for data in memory, just a name
    rate: float
    samples: int
    channels: tuple[Channel, ...]
    events: Events  # named by the field that `Reading.class_from` chose
    read: Callable[[Sequence[int], int, int], NDArray[np.float32]]
    field_events: Mapping[str, Events] = field(default_factory=dict)  # as each field names them
    breaks: tuple[int, ...] = ()  # samples, rising, that do not continue the one before
    run_starts: tuple[int, ...] = ()  # samples, rising, at which a later run of the file starts
    bad_spans: tuple[tuple[int, int], ...] = ()  # start and stop samples
    epoched: bool = False  # epochs end to end, with breaks between; events last to their end
    simulated: bool = False
    parts: tuple[Path, ...] = ()  # every file that was read: siblings, events, positions
    notes: tuple[str, ...] = ()
    inferred_unit: str = ""  # the unit that the size of the values suggested, if it had to
    ica: Callable[[], Ica] | None = None  # reads the ICA that came with the file

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def duration(self) -> float:
        return self.samples / self.rate

    @cached_property
    def fields(self) -> dict[str, dict[str, int]]:
        """The choices for `class_from`, with the number of events of each name."""
        return {name: events.counts() for name, events in self.field_events.items()}

    def held(self) -> "Recording":
        """The same recording, which reads from a copy of its whole signal in memory."""
        signal = self.read(range(len(self.channels)), 0, self.samples)
        return replace(self, read=lambda channels, start, stop: signal[list(channels), start:stop])
