"""Events from a channel or a column that holds one code for each sample."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eegclass.recordings.events import make_events
from eegclass.recordings.recording import Events
from eegclass.recordings.source import Source, spans
from eegclass.work import checkpoint

_BIOSEMI_CODES = 0xFFFF  # the bits above report on the amplifier
# An analogue signal is told from codes by how closely its values follow one another. Codes do so
# only where the lines of a port switch a sample apart, and then rarely and with few values.
_CLOSE = 3  # samples
_FEWEST_ONSETS = 50
_LEAST_IDLE = 0.25  # codes that change all the time still rest at 0 for this share of it
_NOISE_DENSITY, _NOISE_CLOSE = 0.02, 0.2  # noise: onsets per sample, and the share that are close
_RAMP_VALUES, _RAMP_CLOSE = 32, 0.75  # pulses with slopes: their values, and the share as above


class Runs(NamedTuple):
    """A signal as stretches of one value."""

    start: NDArray[np.int64]
    value: NDArray[Any]
    samples: int

    @property
    def length(self) -> NDArray[np.int64]:
        return np.diff(self.start, append=self.samples)

    def as_values(self, value: NDArray[Any]) -> "Runs":
        """The same stretches with other values; equal neighbours join."""
        kept = _changes(value)
        return Runs(self.start[kept], value[kept], self.samples)


def runs_of(chunks: Iterable[NDArray[Any]]) -> Runs:
    """The runs of a signal that comes in consecutive chunks."""
    pieces = []
    for chunk in chunks:
        checkpoint()
        start = _changes(chunk)
        pieces.append(Runs(start, chunk[start], len(chunk)))
    return _joined(pieces)


def _changes(values: NDArray[Any]) -> NDArray[np.int64]:
    return np.flatnonzero(np.append(True, values[1:] != values[:-1]))


def _joined(pieces: Sequence[Runs]) -> Runs:
    offsets = np.cumsum([0, *(piece.samples for piece in pieces)])
    start = np.concatenate([piece.start + at for piece, at in zip(pieces, offsets, strict=False)])
    value = np.concatenate([piece.value for piece in pieces])
    return Runs(start, value, int(offsets[-1])).as_values(value)


def is_analogue(runs: Runs) -> bool:
    """Whether a numeric signal is a measurement, whose changes are no events."""
    active = runs.value != 0
    idle = runs.length[~active].sum() / runs.samples
    if idle < _LEAST_IDLE and len(runs.start) > max(runs.samples / 4, 8):
        return True  # it never rests
    onsets = runs.start[active]
    if len(onsets) < _FEWEST_ONSETS:
        return False
    close = (np.diff(onsets) <= _CLOSE).mean()
    if len(onsets) > _NOISE_DENSITY * runs.samples and close > _NOISE_CLOSE:
        return True
    return bool(close > _RAMP_CLOSE and len(np.unique(runs.value)) > _RAMP_VALUES)


def analogue_note(name: str) -> str:
    return (
        f'"{name}" holds an analogue signal and not codes, so it gives no events. '
        "If it marks the trials, give their times with --events."
    )


def channel_events(source: Source, name: str, runs: Runs, stretch: float = 1) -> Events:
    """The events of a source's marker channel, with a note if it holds no codes."""
    status = name.lower() == "status"
    if status:
        runs = runs.as_values(runs.value & _BIOSEMI_CODES)
    if is_analogue(runs):
        source.notes.append(analogue_note(name))
    return trigger_events(runs, stretch, status=status)


def trigger_events(runs: Runs, stretch: float = 1, *, status: bool = False) -> Events:
    """An instant at every change to a code other than 0, however long the code is held.

    `stretch` is the number of EEG samples to one sample of the trigger. `status` is for BioSemi's
    channel of that name.
    """
    if is_analogue(runs):
        return make_events([], [], [])
    idle = runs.length[runs.value == 0].sum() / runs.samples
    is_event = runs.value != 0
    # The first value may be the port's level from before the recording, or a start-up flag in the
    # upper byte of Status. Neither comes back.
    first = runs.value[0]
    pulse = idle > 0.5 or (len(runs.value) > 1 and runs.value[1] == 0)
    is_event[0] &= first in runs.value[1:] or (pulse and not (status and first > 0xFF))
    return make_events(runs.start[is_event] * stretch, 0, runs.value[is_event].tolist())


def add_triggers(source: Source) -> None:
    """Decode the marker channels of a source, in one pass over its signal."""
    markers = {c.name: index for index, c in enumerate(source.channels) if c.kind == "marker"}
    # Neuromag systems store each line of the trigger port, and their sum.
    if total := next((name for name in ("STI101", "STI 014") if name in markers), None):
        markers = {n: i for n, i in markers.items() if n == total or not n.startswith("STI")}
    if not markers:
        return
    parts: list[list[Runs]] = []
    for start, stop in spans(source.samples, len(source.channels)):
        codes = np.nan_to_num(source.read(list(markers.values()), start, stop), posinf=0, neginf=0)
        parts.append([runs_of([np.rint(row)]) for row in codes])
    for name, pieces in zip(markers, zip(*parts, strict=True), strict=True):
        runs = _joined(pieces)
        values = runs.value.astype(np.int64)
        if not (values % 1_000_000).any():
            values //= 1_000_000  # whole codes in a channel that was typed as volts
        source.triggers[name] = channel_events(source, name, runs.as_values(values))


def with_emotiv_markers(source: Source, fields: dict[str, Events]) -> dict[str, Events]:
    """`fields`, which has one for each marker channel, with EmotivPRO's three made into one."""
    markers = "MarkerIndex", "MarkerType", "MarkerValueInt"
    numbers = {channel.name: number for number, channel in enumerate(source.channels)}
    if not set(markers) <= set(numbers):
        return fields
    index, value = numbers["MarkerIndex"], numbers["MarkerValueInt"]
    runs = runs_of(
        np.rint(np.nan_to_num(source.read([index], start, stop)[0]))
        for start, stop in spans(source.samples, len(source.channels))
    )
    ends = dict(zip(-runs.value[runs.value < 0], runs.start[runs.value < 0], strict=True))
    starts, durations, codes = runs.start[runs.value > 0].tolist(), [], []
    for start, marker in zip(starts, runs.value[runs.value > 0], strict=True):
        durations.append((ends.get(marker, start) - start) / source.rate)
        codes.append(np.rint(source.read([value], start, start + 1)[0, 0]))
    others = {name: events for name, events in fields.items() if name not in markers}
    return {"MarkerValueInt": make_events(starts, durations, codes)} | others
