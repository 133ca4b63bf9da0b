"""From a path, an MNE object or arrays to a `Recording`: the steps that all formats share."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eegclass.errors import InputError
from eegclass.recordings.arrays.conventions import contents_of, read_contents
from eegclass.recordings.arrays.variables import Contents
from eegclass.recordings.bids import apply_sidecars, sidecar_events
from eegclass.recordings.event_files import events_beside, events_from
from eegclass.recordings.events import all_fields, chosen, set_apart
from eegclass.recordings.finding import find_recordings
from eegclass.recordings.formats.arrays import from_contents
from eegclass.recordings.formats.mne_objects import from_epochs, from_raw
from eegclass.recordings.guard import quiet, reading_of, saying_if_cut_short
from eegclass.recordings.position_files import apply_positions
from eegclass.recordings.positions import place
from eegclass.recordings.readers import IN_MEMORY, is_array_file, reader_of
from eegclass.recordings.recording import Channel, Events, Recording
from eegclass.recordings.source import Source, check_size
from eegclass.recordings.stored_ica import add_ica_beside
from eegclass.recordings.units import corrections
from eegclass.settings import Reading
from eegclass.settings.catalogue import load
from eegclass.words import listed
from eegclass.work import require_memory

_DEFAULTS = Reading.model_construct()


def open_recording(path: Path, reading: Reading = _DEFAULTS) -> Recording:
    """Read the header and the events. Where the format allows, the signal stays on disk."""
    with reading_of(Path(path)), quiet():
        path = _main_of(Path(path))
        source = load(f"recordings.formats.{reader_of(path).function}")(path, reading)
        source.parts.insert(0, path)
        apply_sidecars(path, source)
        add_ica_beside(path, source)
        return _finished(path, source, reading)


def _main_of(path: Path) -> Path:
    if not path.exists():
        cause = "is a link to a file that is not here" if path.is_symlink() else "does not exist"
        raise InputError(f"{path} {cause}. Check the path.")
    found = find_recordings([path])
    if not found:
        raise InputError(f"The folder {path} holds no recording. Choose another, or name a file.")
    if len(found) > 1:
        names = listed((each.name for each in found), 3)
        raise InputError(
            f"The folder {path} holds {len(found):,} recordings: {names}. Name the files instead."
        )
    if not found[0].is_dir() and not found[0].stat().st_size:
        raise InputError(f"{found[0].name} is empty. Copy or export the recording again.")
    return found[0]


def from_mne(data: Any, reading: Reading = _DEFAULTS) -> Recording:
    """A recording that reads from a Raw or an Epochs object, which it never modifies."""
    import mne

    if not isinstance(data, mne.io.BaseRaw | mne.BaseEpochs):
        raise InputError(
            f"A {type(data).__name__} is not a recording. Give a path, a Raw or an Epochs."
        )
    continuous = isinstance(data, mne.io.BaseRaw)
    path = Path("Raw" if continuous else "Epochs")
    with reading_of(path), quiet():
        return _finished(path, (from_raw if continuous else from_epochs)(path, data), reading)


def open_contents(contents: Contents, reading: Reading) -> Recording:
    with reading_of(contents.path), quiet():
        return _finished(contents.path, from_contents(contents, reading), reading)


def from_arrays(source: Any, labels: Any, reading: Reading) -> Recording:
    """`source` is an array, a mapping like an .npz file's, or a file. It is never modified."""
    if isinstance(source, Path):
        if not is_array_file(source):
            raise InputError(
                f"{source.name} takes no list of labels. Give an events file (events=)."
            )
        contents = read_contents(source)
    else:
        contents = contents_of(
            Path(IN_MEMORY), source if isinstance(source, Mapping) else {"X": source}
        )
        if not isinstance(source, Mapping) and np.ndim(source) == 3:
            contents.axes["X"] = "trial,channel,time"
    if labels is not None:
        contents.add("labels", np.asarray(labels))
        reading = reading.but(labels="labels")
    return open_contents(contents, reading)


def _fields(path: Path, source: Source, reading: Reading) -> dict[str, Events]:
    """An events file replaces the recording's events, but not its breaks and BAD spans."""
    set_apart(source)
    own = all_fields(source)
    if len(reading.events) > 1:
        raise InputError(f"{path.name} takes one events file, not {len(reading.events)}.")
    if reading.events and source.epoched:
        raise InputError(f"{path.name} is already cut into epochs. Leave out --events.")
    if reading.events:
        source.fields, own = events_from(reading.events[0], source), {}
    else:
        source.fields = sidecar_events(path, source)
    source.triggers = {}
    set_apart(source)
    fields = all_fields(source)
    fields |= {name: events for name, events in own.items() if name not in fields}
    if not reading.events and path in source.parts:  # data in memory have nothing beside them
        fields |= events_beside(path, source, next(iter(fields.values()), None))
    return fields


def _placed(path: Path, source: Source, positions: Path | None) -> tuple[Channel, ...]:
    if positions and not apply_positions(positions, source):
        names = listed((channel.name for channel in source.channels), 4)
        raise InputError(
            f"{positions.name} has no position for any channel of {path.name} ({names}). "
            "Choose a positions file with the same channel names."
        )
    channels, trusted = place(source.channels)
    if not trusted:
        source.notes.append(
            f"The positions in {(positions or path).name} do not fit the channels' names, "
            "so standard ones are used."
        )
    return tuple(channels)


def _finished(path: Path, source: Source, reading: Reading) -> Recording:
    check_size(path, len(source.channels), source.samples, source.rate)
    with saying_if_cut_short(source.notes):
        fields = _fields(path, source, reading)
        events = chosen(path, fields, reading.class_from)
    channels = _placed(path, source, reading.positions)
    factors = corrections(path, source, reading.unit)
    samples, stored = source.samples, source.read

    def read(channels: Sequence[int], start: int, stop: int) -> NDArray[np.float32]:
        wanted, stop = list(channels), min(stop, samples)
        if start < 0:
            raise IndexError(f"sample {start} lies before the signal")
        if not wanted or start >= stop:
            return np.empty((len(wanted), max(0, stop - start)), np.float32)
        if (size := 12 * len(wanted) * (stop - start)) > 2**28:
            require_memory(size, f"Reading {path.name}", "Choose fewer channels.")
        with reading_of(path), np.errstate(all="ignore"):
            signal = stored(wanted, start, stop).astype(np.float32, copy=False)
            if signal.shape != (len(wanted), stop - start):
                raise ValueError("the signal ends early")
            if (factors[wanted] != 1).any():
                signal *= factors[wanted, None]
        return signal

    spans = {(max(0, start), min(stop, samples)) for start, stop in source.bad_spans}
    return Recording(
        path=path,
        rate=source.rate,
        samples=samples,
        channels=channels,
        events=events,
        read=read,
        field_events=fields,
        breaks=tuple(sorted({int(at) for at in source.breaks if 0 < at < samples})),
        run_starts=tuple(source.run_starts),
        bad_spans=tuple(sorted((start, stop) for start, stop in spans if start < stop)),
        epoched=source.epoched,
        simulated=source.simulated,
        parts=tuple(dict.fromkeys(source.parts)),
        notes=tuple(source.notes),
        inferred_unit=source.inferred_unit,
        ica=source.ica,
    )
