"""Which variable is the signal, which are its labels, and which axis is which.

Each is taken from the user, from a convention, or from the one reading that fits the shapes.
Where several fit, the user is asked.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

import numpy as np

from eegclass.errors import UncertainLayout
from eegclass.recordings.arrays import labels as labelling
from eegclass.recordings.arrays.variables import Array, Contents, key_of, title_of
from eegclass.settings import Reading
from eegclass.words import listed

SHORTEST_TIME_AXIS = 16
LONGEST_CHANNEL_AXIS = 350
SMALL_SHARE = 0.02  # of the largest array; smaller ones describe the signal
CHANNEL_NAMES = r"(ch|chan|channel|electrode)s?(names?|labels?|list)?|clab|labels?"
TIMES = r"t|times?"
_SIGNALS = r"x|data|eeg|eegdata|signals?|cnt|trials?|epochs"
_NO_SIGNALS = r"eog|emg|ecg|times?|events|sampleinfo|trialinfo|labels?|(chan|elec)?pos"
_POSITIONS = r"pos|trial|(event|onset|marker)samples?"


@dataclass(frozen=True, eq=False)
class Layout:
    data: str
    axes: tuple[str, ...]
    labels: dict[str, Array]  # all that fit, by name; the first gives the classes
    positions: dict[str, Array]  # the sample of each label, for those that label events


def find_layout(contents: Contents, reading: Reading) -> Layout:
    data = _signal(contents, reading.data)
    given = _given_labels(contents, data, reading)
    likely = given or _likely_labels(contents, data)
    axes = _axes(contents, data, reading.axes, likely)
    sizes = dict(zip(axes, contents.variables[data].shape, strict=True))
    fitting = _fitting(contents, data, sizes, likely)
    if given and not fitting:
        ((name, values),) = given.items()
        unit = "trial" if "trial" in sizes else "time"
        raise doubt(
            contents,
            f"{name} has {len(values):,} labels, but {data} has {sizes[unit]:,} "
            f"{'trials' if unit == 'trial' else 'samples'}. Check --labels and --axes.",
            "labels",
        )
    others = _fitting(contents, data, sizes, labelling.vectors(contents, data))
    candidates = fitting or {name: values for name, values in others.items() if name != "run"}
    in_doubt = _disagree(list(fitting.values())) if fitting else bool(candidates)
    if in_doubt and not reading.class_from and not reading.events:
        choices = list(candidates)
        text = f"Say with --labels which variable holds the classes: {' or '.join(choices)}."
        raise doubt(contents, text, "labels", choices)
    labels = candidates | others if candidates else {}
    found = {name: _positions(contents, data, len(values)) for name, values in labels.items()}
    positions = {name: samples for name, samples in found.items() if samples is not None}
    return Layout(data, axes, labels, positions)


def doubt(
    contents: Contents, text: str, setting: str, choices: Sequence[str] = ()
) -> UncertainLayout:
    holds = f"{contents.path.name} holds {contents.described() or 'no numbers'}."
    message = " ".join([holds, *contents.notes, text])
    return UncertainLayout(message, (setting,), contents.path, text, tuple(choices))


def signal_choices(contents: Contents) -> list[str]:
    """The variables that could be a signal, the largest first."""
    arrays = {
        name: array
        for name, array in contents.variables.items()
        if array.dtype.kind in "fiu" and 1 <= array.ndim <= 3 and array.size >= SHORTEST_TIME_AXIS
        if array.squeeze().ndim > 1 or not re.fullmatch(labelling.LABELS, key_of(name))
    }
    return sorted(arrays, key=lambda name: -arrays[name].size)


def axes_choices(dimensions: int) -> list[tuple[str, ...]]:
    if dimensions == 3:
        return list(permutations(("trial", "channel", "time")))
    if dimensions == 2:
        return [*permutations(("channel", "time")), *permutations(("trial", "time"))]
    return [("time",)]


def _variable(contents: Contents, typed: str, setting: str) -> str:
    """`fs` may stand for `nfo.fs`, in any letter case, if no other variable is named so."""
    if typed in contents.variables:
        return typed
    alike = [n for n in contents.variables if f".{n}".lower().endswith(f".{typed}".lower())]
    if len(alike) != 1:
        raise doubt(contents, f'"{typed}" is not one of them. Check --{setting}.', setting)
    return alike[0]


def _signal(contents: Contents, typed: str | None) -> str:
    arrays, choices = contents.variables, signal_choices(contents)
    if typed and typed not in arrays and f"{typed}.trial" in contents.axes:
        typed = f"{typed}.trial"  # a FieldTrip structure
    names = [_variable(contents, typed, "data")] if typed else choices
    largest = max((array.size for array in arrays.values()), default=0)
    if not set(names) & set(choices) or (
        not typed and arrays[names[0]].size < SMALL_SHARE * largest
    ):
        raise doubt(
            contents,
            "A signal is an array of numbers with up to three axes: trials, channels and time. "
            "Save one, or name it with --data.",
            "data",
        )
    names = [name for name in names if arrays[name].size >= SMALL_SHARE * arrays[names[0]].size]
    for preferred in (
        lambda name: arrays[name].squeeze().ndim > 1,
        lambda name: labelling.as_vector(arrays[name]) is None,
        lambda name: not re.fullmatch(_NO_SIGNALS, key_of(name)),
        lambda name: re.fullmatch(_SIGNALS, key_of(name)),
        lambda name: labelling.vectors(contents, name, labelling.LABELS),
    ):
        names = list(filter(preferred, names)) or names
    if len(names) > 1:
        raise doubt(
            contents, f"Say with --data which of {listed(names)} is the EEG.", "data", names
        )
    return names[0]


def _given_labels(contents: Contents, data: str, reading: Reading) -> dict[str, Array]:
    if not reading.labels:
        return {}
    given = reading.labels[0]
    if isinstance(given, Path):
        return {given.name: labelling.from_file(given)}
    name = _variable(contents, given, "labels")
    if (values := labelling.as_vector(contents.variables[name])) is None:
        raise doubt(contents, f"{name} is no list of labels. Check --labels.", "labels")
    return {name: values}


def _likely_labels(contents: Contents, data: str) -> dict[str, Array]:
    found = labelling.vectors(contents, data, labelling.LABELS)
    # The first column of FieldTrip's trialinfo is the trigger code.
    return {n: v for n, v in found.items() if not re.search(r"trialinfo\.(?!1$)\d+$", n)}


def _disagree(labels: list[Array]) -> bool:
    """Names and codes agree if they group the trials alike."""
    first = labels[0].astype(str).tolist()
    for other in (each.astype(str).tolist() for each in labels[1:]):
        pairs = set(zip(first, other, strict=False))
        if len(other) != len(first) or not len(pairs) == len(set(first)) == len(set(other)):
            return True
    return False


def _positions(contents: Contents, data: str, count: int) -> Array | None:
    first = 1 if contents.path.suffix.lower() == ".mat" else 0  # MATLAB counts samples from 1
    for _, array in contents.named(_POSITIONS, data):
        if array.dtype.kind in "fiu" and array.squeeze().ndim == 1 and array.size == count:
            return array.ravel().astype(float) - first
    return None


def _fitting(
    contents: Contents, data: str, sizes: dict[str, int], labels: dict[str, Array]
) -> dict[str, Array]:
    """Those with a label for each trial, for each sample, or for each of the events' positions."""

    def fits(values: Array) -> bool:
        if "trial" in sizes:
            return len(values) == sizes["trial"]
        if len(values) == sizes["time"]:  # a sample's label mostly is that of the sample before
            changes = (values[1:] != values[:-1]) & (values[1:] == values[1:])
            return bool(changes.sum() < len(values) / 4)
        return _positions(contents, data, len(values)) is not None

    return {name: values for name, values in labels.items() if fits(values)}


def channel_names(contents: Contents, data: str, pattern: str = CHANNEL_NAMES) -> list[list[str]]:
    """The lists of names, each without repeats."""
    texts = (a.ravel().tolist() for _, a in contents.named(pattern, data) if a.dtype.kind == "U")
    return [names for names in texts if len(set(names)) == len(names)]


def _roughness(array: Array, axis: int) -> float:
    """The typical step between neighbours. EEG is smoothest along time, which is offered first."""
    corner = np.nan_to_num(array[(slice(40),) * array.ndim].astype(float))
    steps = np.abs(np.diff(corner, axis=axis))
    return float(np.median(steps)) if steps.size else np.inf


def _axes(
    contents: Contents, data: str, typed: str | None, labels: dict[str, Array]
) -> tuple[str, ...]:
    shape = contents.variables[data].shape
    if stated := typed or contents.axes.get(data):
        if len(axes := tuple(stated.split(","))) != len(shape):
            text = f"{title_of(data, shape)} does not have the axes {stated}. Check --axes."
            raise doubt(contents, text, "axes")
        return axes
    named = {len(names) for names in channel_names(contents, data)}
    timed = {array.size for _, array in contents.named(TIMES, data)}
    triggered = any(re.fullmatch(labelling.TRIGGERS, key_of(name)) for name in labels)
    readings = [dict(zip(axes, shape, strict=True)) for axes in axes_choices(len(shape))]
    if len(shape) == 2:  # trials of a single channel are rare, and taken only on evidence
        readings = [
            sizes
            for sizes in readings
            if "channel" in sizes or (_fitting(contents, data, sizes, labels) and not triggered)
        ]
    for evidence in (
        lambda sizes: sizes.get("channel", 1) in named,
        lambda sizes: sizes["time"] in timed,
        lambda sizes: _fitting(contents, data, sizes, labels),
    ):
        readings = list(filter(evidence, readings)) or readings
    plausible = [
        sizes
        for sizes in readings
        if sizes["time"] >= SHORTEST_TIME_AXIS
        and (sizes.get("channel", 1) <= LONGEST_CHANNEL_AXIS or sizes["channel"] in named)
    ]
    if len(plausible) == 1:
        return tuple(plausible[0])
    orders = [tuple(sizes) for sizes in plausible or readings]
    orders.sort(key=lambda axes: _roughness(contents.variables[data], axes.index("time")))
    choices = [",".join(axes) for axes in orders]
    text = f"Say with --axes which axis of {data} is which: {' or '.join(choices)}."
    raise doubt(contents, text, "axes", choices)
