"""Arrays from .mat, .npy and .npz files or from Python, continuous or already in trials."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from eegclass.recordings.arrays import labels as labelling
from eegclass.recordings.arrays.conventions import read_contents
from eegclass.recordings.arrays.layout import (
    CHANNEL_NAMES,
    TIMES,
    Layout,
    channel_names,
    doubt,
    find_layout,
    signal_choices,
)
from eegclass.recordings.arrays.variables import Array, Contents, key_of
from eegclass.recordings.channels import Stated, identify
from eegclass.recordings.events import lay_out_epochs, make_events
from eegclass.recordings.recording import Events
from eegclass.recordings.source import Source, check_size, in_memory
from eegclass.recordings.triggers import add_triggers, runs_of, trigger_events
from eegclass.settings import Reading
from eegclass.words import listed
from eegclass.work import require_memory

_RATES = r"fs|sfreq|srate|sr|fsample|rate|samp(le|ling)?(rate|freq|frequency)(hz)?"
LONGEST_PULSE = 0.2  # seconds; labels that last longer mark spans, and then 0 is a class too


def read(path: Path, reading: Reading) -> Source:
    return from_contents(read_contents(path), reading)


def from_contents(contents: Contents, reading: Reading) -> Source:
    path = contents.path
    if not reading.data and {"EEG.pnts", "EEG.nbchan"} <= contents.variables.keys():
        from eegclass.recordings.formats import eeglab

        return eeglab.read(path, reading)
    notes = list(contents.notes)
    alone = list(contents.variables) == ["array"] and not reading.labels
    if alone and (beside := labelling.file_beside(path)):
        reading = reading.but(labels=beside)
        notes.append(f"The labels of {path.name} are taken from {beside.name}.")
    layout = find_layout(contents, reading)
    rate = _rate(contents, layout.data, reading.rate, notes)
    blocks, stated = _channels(contents, layout, notes)
    _, trials, length = blocks[0].shape
    check_size(path, len(stated), trials * length, rate)
    require_memory(4 * len(stated) * trials * length, f"Reading {path.name}", "Save a part of it.")
    signal = np.empty((len(stated), trials, length), np.float32)
    np.concatenate(blocks, out=signal)
    if step := contents.microvolts.get(layout.data):
        signal *= step
    stored = in_memory(signal.reshape(len(stated), -1))
    source = Source(rate, trials * length, identify(stated), stored, [step] * len(stated))
    source.notes = notes + _left_out(contents, layout, reading)
    source.parts = [file for file in reading.labels if isinstance(file, Path)]
    if "trial" in layout.axes:
        columns = {name: values.tolist() for name, values in layout.labels.items()}
        lay_out_epochs(path, source, length, _start(contents, layout.data, length, rate), columns)
        runs = np.array(columns.get("run", [0]))
        source.run_starts = (length * (1 + np.flatnonzero(runs[1:] != runs[:-1]))).tolist()
    else:
        source.breaks = list(contents.breaks.get(layout.data, ()))
        source.run_starts = list(source.breaks)
        source.fields = {name: _events(name, layout, source) for name in layout.labels}
        add_triggers(source)
    if layout.labels and not source.parts:
        _name_classes(contents, layout, source)
    return source


def _rate(contents: Contents, data: str, given: float | None, notes: list[str]) -> float:
    arrays = (array for _, array in contents.named(_RATES, data) if array.dtype.kind in "fiu")
    stated = {float(rate) for array in arrays for rate in np.unique(array)}
    if given is None and len(stated) != 1:
        cause = "several sampling rates" if stated else "no sampling rate"
        raise doubt(contents, f"It states {cause}. Give the rate with --rate.", "rate")
    if given and len(stated) == 1 and given not in stated:
        notes.append(
            f"{contents.path.name} states {min(stated):g} Hz, but is read at {given:g} Hz."
        )
    return given or stated.pop()


def _arranged(array: Array, axes: tuple[str, ...]) -> Array:
    """As (channels, trials, samples)."""
    order = "channel", "trial", "time"
    every = [*axes, *(axis for axis in order if axis not in axes)]
    return array.reshape(*array.shape, *[1] * (3 - array.ndim)).transpose(*map(every.index, order))


def _channels(
    contents: Contents, layout: Layout, notes: list[str]
) -> tuple[list[Array], list[Stated]]:
    """The signal, and any EOG that is stored beside it in the same way."""

    def names(count: int, pattern: str = CHANNEL_NAMES) -> list[str]:
        lists = channel_names(contents, layout.data, pattern)
        return next((each for each in lists if len(each) == count), [])

    signal = _arranged(contents.variables[layout.data], layout.axes)
    if not (own := names(len(signal))):
        own = [f"Ch{number + 1}" for number in range(len(signal))]
        notes.append("The array's channels have no names, so all are taken as EEG, and numbered.")
    blocks, stated = [signal], [Stated(name) for name in own]
    for _, array in contents.named("eog", layout.data):
        if array.dtype.kind in "fiu" and array.ndim == len(layout.axes):
            eog = _arranged(array, layout.axes)
            if eog.shape[1:] == signal.shape[1:]:
                numbered = [f"EOG{number + 1}" for number in range(len(eog))]
                blocks.append(eog)
                stated += [Stated(n, kind="eog") for n in names(len(eog), "eognames") or numbered]
    return blocks, stated


def _left_out(contents: Contents, layout: Layout, reading: Reading) -> list[str]:
    dimensions = contents.variables[layout.data].ndim
    others = [
        other
        for other in signal_choices(contents)
        if other != layout.data and key_of(other) != "eog"
        if contents.variables[other].squeeze().ndim >= max(2, dimensions)
        if other not in layout.labels
    ]
    if reading.data or not others:
        return []
    name = contents.path.name
    return [f"{name} is read from {layout.data}, not {listed(others, 3)}. --data changes that."]


def _start(contents: Contents, data: str, length: int, rate: float) -> float:
    """The time of a trial's first sample, in seconds."""
    for _, array in contents.named("tmin", data):
        if array.size == 1:
            return float(array.item())
    for _, array in contents.named(TIMES, data):
        if array.size == length > 1 and array.dtype.kind in "fiu":
            times = array.ravel().astype(float)
            step = (times[-1] - times[0]) / (length - 1)  # one sample, in whatever unit
            if times[0] < 0 < step:
                return float(times[0] / step / rate)
    return 0.0


def _events(name: str, layout: Layout, source: Source) -> Events:
    values = layout.labels[name]
    if len(values) != source.samples:
        return make_events(layout.positions[name], 0, values.tolist())
    codes = values if values.dtype.kind == "U" else np.nan_to_num(values.astype(float))
    runs = runs_of([codes])
    if values.dtype.kind != "U":
        held = runs.length[runs.value != 0]
        pulses = not len(held) or np.median(held) < LONGEST_PULSE * source.rate
        if pulses or re.fullmatch(labelling.TRIGGERS, key_of(name)):
            return trigger_events(runs)
    return make_events(runs.start, runs.length / source.rate, values[runs.start].tolist())


def _name_classes(contents: Contents, layout: Layout, source: Source) -> None:
    """The named classes become the default field. The codes stay as another."""
    events = source.fields[next(iter(layout.labels))]
    if found := labelling.class_names(contents, layout.data, set(events.name)):
        variable, names = found
        named = replace(events, name=tuple(names[code].strip() or code for code in events.name))
        source.fields = {variable: named} | source.fields
