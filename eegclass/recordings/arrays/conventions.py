"""The structures that toolboxes and public data sets save, turned into plain variables."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from eegclass.recordings.arrays.variables import Contents, load_variables
from eegclass.recordings.guard import quiet, reading_of
from eegclass.words import listed

BERLIN_MICROVOLTS = 0.1  # of one step of the 16-bit `cnt`, in the BCI Competitions III and IV


def read_contents(path: Path) -> Contents:
    with reading_of(path), quiet():
        return contents_of(path, load_variables(path))


def contents_of(path: Path, loaded: Mapping[str, Any]) -> Contents:
    contents = Contents(path)
    if pickled := [name for name, value in loaded.items() if value is None]:
        contents.notes.append(
            f"{path.name} holds objects in {listed(pickled)}, which are not read. "
            "Save them as arrays of numbers or text."
        )
    contents.add("", _unpacked(contents, "", dict(loaded)))
    return contents


def _unpacked(contents: Contents, prefix: str, value: Any) -> Any:
    if isinstance(value, list) and value and all(isinstance(cell, dict) for cell in value):
        value = {key: [cell.get(key) for cell in value] for key in value[0]}
    if not isinstance(value, dict):
        return value
    for convention in _fieldtrip, _bnci, _berlin, _speller:
        value = convention(contents, prefix, value)
    return {key: _unpacked(contents, f"{prefix}{key}.", part) for key, part in value.items()}


def _fieldtrip(contents: Contents, prefix: str, struct: dict[str, Any]) -> dict[str, Any]:
    """`trial` and `time` have a cell for each trial. The trials keep the span that all share."""
    if not {"trial", "time", "label"} <= struct.keys():
        return struct
    names = np.ravel(struct["label"])
    cells = isinstance(struct["time"], list)
    times = [np.ravel(time) for time in (struct["time"] if cells else [struct["time"]])]
    rate = float(struct.get("fsample") or 1 / np.diff(times[0]).mean())
    plain = {"ch_names": names, "fsample": round(rate, 6)}
    if len(times) > 1:
        start = max(time[0] for time in times)
        skipped = [round((start - time[0]) * rate) for time in times]
        length = min(len(time) - skip for time, skip in zip(times, skipped, strict=True))
        if length < 2:  # consecutive pieces of a recording, each with its own times
            start, skipped, length = 0, [0] * len(times), min(map(len, times))
        if any(len(time) != length for time in times):
            contents.notes.append(
                f"The trials of {contents.path.name} differ in their times, and are cut to the "
                f"{length / rate:g} s that all share."
            )
        trials = (np.reshape(trial, (len(names), -1)) for trial in struct["trial"])
        signal = np.stack([t[:, at : at + length] for t, at in zip(trials, skipped, strict=True)])
    else:
        start, signal = times[0][0], np.reshape(struct["trial"], (-1, len(names), len(times[0])))
    if len(signal) == 1:
        contents.axes[f"{prefix}trial"] = "channel,time"
        return plain | {"trial": signal[0]}
    contents.axes[f"{prefix}trial"] = "trial,channel,time"
    info = np.asarray(struct.get("trialinfo", ()))
    columns = dict(enumerate(info.T, 1)) if info.ndim == 2 else info
    return plain | {"trial": signal, "tmin": start, "trialinfo": columns}


def _bnci(contents: Contents, prefix: str, struct: dict[str, Any]) -> dict[str, Any]:
    """BNCI Horizon: each run has a signal `X`, the samples where trials start, and classes `y`."""
    if not {"X", "y", "trial"} <= struct.keys():
        return struct
    if not isinstance(struct["X"], list):
        if np.ndim(struct["X"]) == 2:
            contents.axes[f"{prefix}X"] = "time,channel"
        return struct
    signals = struct["X"]
    starts = np.cumsum([0, *map(len, signals)])[:-1]
    contents.axes[f"{prefix}X"], contents.breaks[f"{prefix}X"] = "time,channel", starts.tolist()
    joined = {
        "X": np.concatenate(signals),
        "y": np.concatenate([np.ravel(y) for y in struct["y"]]),
        "trial": np.concatenate(
            [
                np.ravel(at).astype(np.int64) + start
                for at, start in zip(struct["trial"], starts, strict=True)
            ]
        ),
    }
    # Calibration runs come first and may name no classes, so the last run speaks for all.
    shared = {key: struct[key][-1] for key in ("classes", "channels") if key in struct}
    return joined | shared | {"fs": struct.get("fs", ())}


def _berlin(contents: Contents, prefix: str, struct: dict[str, Any]) -> dict[str, Any]:
    """The BCI Competitions' `cnt`, with its markers in `mrk` and its description in `nfo`."""
    if isinstance(struct.get("cnt"), np.ndarray) and isinstance(struct.get("nfo"), dict):
        contents.axes[f"{prefix}cnt"] = "time,channel"
        if struct["cnt"].dtype.kind == "i":
            contents.microvolts[f"{prefix}cnt"] = BERLIN_MICROVOLTS
    return struct


def _speller(contents: Contents, prefix: str, struct: dict[str, Any]) -> dict[str, Any]:
    """The BCI Competitions' P300 speller: BCI2000's states for each sample, letter by letter."""
    name = next((key for key in ("Signal", "signal") if key in struct), None)
    if not name or "Flashing" not in struct:
        return struct
    signal, flashing = np.asarray(struct[name]), np.ravel(struct["Flashing"])
    contents.axes[prefix + name] = "time,channel"
    if signal.ndim == 3:
        contents.breaks[prefix + name] = list(range(0, len(flashing), signal.shape[1]))
    onsets = np.flatnonzero(np.diff(flashing.astype(int), prepend=0) > 0)
    plain = {name: signal.reshape(len(flashing), -1), "pos": onsets + 1}
    if "StimulusCode" in struct:
        plain["StimulusCode"] = np.ravel(struct["StimulusCode"])[onsets]
    if "StimulusType" in struct:
        plain["y"] = np.where(np.ravel(struct["StimulusType"])[onsets], "target", "nontarget")
    return plain
