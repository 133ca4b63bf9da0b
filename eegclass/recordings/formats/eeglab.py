"""EEGLAB sets, continuous or epoched. MNE's readers drop all event fields but `type`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pymatreader import read_mat

from eegclass.errors import InputError
from eegclass.recordings.channels import Stated, identify, kind_of_type
from eegclass.recordings.events import as_durations, lay_out_epochs, make_events, name_of
from eegclass.recordings.positions import as_position
from eegclass.recordings.recording import Channel
from eegclass.recordings.siblings import sibling
from eegclass.recordings.source import Frames, Source, check_size, cut_short, in_memory, padded
from eegclass.recordings.stored_ica import ica_from_eeglab
from eegclass.recordings.triggers import add_triggers
from eegclass.settings import Reading
from eegclass.work import require_memory

Columns = dict[str, list[Any]]
_BOOKKEEPING = ("latency", "duration", "urevent", "epoch")
_OF_ICA = "icaweights", "icasphere", "icawinv", "icachansind", "reject"
_NUMERIC_BOUNDARY = "-99"  # where event types are numbers, as in ERPLAB


def read(path: Path, reading: Reading) -> Source:
    require_memory(3 * path.stat().st_size, f"Reading {path.name}", "Save it as .set and .fdt.")
    content = read_mat(path)
    eeg = content.get("EEG", content)
    if "pnts" not in eeg:
        raise ValueError("it holds no EEGLAB dataset")
    count, length, epochs = int(eeg["nbchan"]), int(eeg["pnts"]), int(eeg["trials"])
    rate = float(eeg["srate"])
    check_size(path, count, length * epochs, rate)
    channels = identify(_channels(eeg, count))
    if isinstance(eeg["data"], str):
        source = _on_disk(path, eeg["data"], channels, rate, length, epochs)
    else:
        signal = np.asarray(eeg["data"], np.float32).reshape(count, length * epochs, order="F")
        source = Source(rate, length * epochs, channels, in_memory(signal), [1.0] * count)
    if np.size(eeg.get("icaweights", ())):
        parts = {name: eeg[name] for name in _OF_ICA if name in eeg}
        source.ica = partial(ica_from_eeglab, path, parts, [channel.name for channel in channels])
    events = _columns(eeg.get("event"))
    if epochs > 1:
        tmin = float(eeg["xmin"])
        lay_out_epochs(path, source, length, tmin, _time_locking(events, source, length, tmin))
    else:
        samples = _numbers(events.get("latency", [])) - 1
        seconds = _numbers(events.get("duration", [0] * len(samples))) / rate
        if "type" in events:
            events["type"] = [
                "boundary" if name_of(kind) == _NUMERIC_BOUNDARY else kind
                for kind in events["type"]
            ]
        source.fields = {
            name: make_events(samples, as_durations(seconds, rate), values)
            for name, values in _classes(events).items()
        }
        add_triggers(source)
    return source


def _on_disk(
    path: Path, named: str, channels: list[Channel], rate: float, length: int, epochs: int
) -> Source:
    """An .fdt file is float32, sample after sample. A short one keeps its whole epochs."""
    file = sibling(path, ".fdt") or path.parent / Path(named).name
    if not file.is_file() or file.suffix.lower() != ".fdt":
        raise InputError(
            f"{path.name} needs its signal file, {path.stem}.fdt, which is missing. "
            "Put it in the same folder."
        )
    frames = Frames(file, np.dtype(("<f4", (len(channels),))), 0)
    if frames.count > length * epochs:
        raise InputError(
            f"{file.name} holds more samples than {path.name} describes, so they do not belong "
            "together. Save the dataset again."
        )
    present = frames.count // length * length if epochs > 1 else frames.count
    check_size(path, len(channels), present, rate)

    def samples(wanted: Sequence[int], start: int, stop: int) -> NDArray[np.float32]:
        return np.ascontiguousarray(frames.read(start, stop).T[list(wanted)])

    source = Source(rate, present, channels, samples, [1.0] * len(channels), parts=[file])
    if present < length * epochs:
        source.notes.append(cut_short(path, present / rate, length * epochs / rate))
    return source


def _columns(structs: Any) -> Columns:
    """A MATLAB struct array by field. Cells that are empty or not single values become None."""
    if isinstance(structs, list) and structs:
        structs = {name: [struct[name] for struct in structs] for name in structs[0]}
    if not isinstance(structs, dict):
        return {}
    several = all(isinstance(values, list) for values in structs.values())
    return {
        name: [_single(value) for value in (values if several else [values])]
        for name, values in structs.items()
    }


def _single(value: Any) -> Any:
    if isinstance(value, np.ndarray | list):
        return _single(np.ravel(value)[0]) if len(np.ravel(np.array(value, object))) == 1 else None
    return None if isinstance(value, dict) else value


def _numbers(values: list[Any]) -> NDArray[np.float64]:
    return np.array([None if isinstance(value, str) else value for value in values], dtype=float)


def _classes(events: Columns) -> Columns:
    names = sorted((name for name in events if name not in _BOOKKEEPING), key=lambda n: n != "type")
    return {name: events[name] for name in names}


def _channels(eeg: dict[str, Any], count: int) -> list[Stated]:
    columns = _columns(eeg.get("chanlocs"))
    labels, types, front, left, up = (
        padded(columns.get(name, []), count, None) for name in ("labels", "type", "X", "Y", "Z")
    )
    places = np.column_stack([-_numbers(left), _numbers(front), _numbers(up)])
    return [
        Stated(name_of(label) or f"Ch{i + 1}", "uV", kind_of_type(name_of(kind)), as_position(at))
        for i, (label, kind, at) in enumerate(zip(labels, types, places, strict=True))
    ]


def _time_locking(events: Columns, source: Source, length: int, tmin: float) -> Columns:
    """For each epoch, the fields of its event nearest to time zero."""
    samples = _numbers(events.get("latency", [])) - 1
    owners = _numbers(events["epoch"]) - 1 if "epoch" in events else samples // length
    distances = np.abs(samples - owners * length + tmin * source.rate)
    nearest = {owners[row]: row for row in np.argsort(distances, kind="stable")[::-1]}
    rows = [nearest.get(epoch) for epoch in range(source.samples // length)]
    return {
        name: [None if row is None else values[row] for row in rows]
        for name, values in _classes(events).items()
    }
