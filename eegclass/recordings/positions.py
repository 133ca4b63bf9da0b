"""Scalp positions: the right ones or none."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eegclass.recordings.recording import Channel

Position = tuple[float, float, float]
HEAD_RADIUS = 0.095
_FEWEST_FOR_SPHERE = 12  # electrodes
_PATCH_THICKNESS = 0.2  # the SD along the electrodes' thinnest axis, as a share of the radius
_FURTHEST_MISS = 0.6 * HEAD_RADIUS  # on average, of stated positions from the usual ones
_OLD_NAMES = {"T3": "T7", "T4": "T8", "T5": "P7", "T6": "P8"}
_EARS = {
    "A1": (-0.97, 0.0, -0.24),
    "A2": (0.97, 0.0, -0.24),
    "M1": (-0.92, -0.3, -0.24),
    "M2": (0.92, -0.3, -0.24),
}
_BIOSEMI_BANKS = {"biosemi128": "ABCD", "biosemi160": "ABCDE", "biosemi256": "ABCDEFGH"}


@cache
def _ten_five() -> dict[str, tuple[str, Position]]:
    """MNE's spherical 10-05 system by lower-case name. Its file loads without importing MNE."""
    package = find_spec("mne")
    assert package and package.origin
    file = Path(package.origin).parent / "channels/data/montages/spherical_1005.tsv"
    rows = (line.split() for line in file.read_text("utf-8").splitlines()[1:])
    places = {name: (float(x), float(y), float(z)) for name, x, y, z in rows}
    places |= {old: places[new] for old, new in _OLD_NAMES.items()} | _EARS
    return {
        name.lower(): (name, (x * HEAD_RADIUS, y * HEAD_RADIUS, z * HEAD_RADIUS))
        for name, (x, y, z) in places.items()
        if name not in ("LPA", "RPA", "NAS")
    }


def standard_name(name: str) -> str | None:
    """The 10-05 system's spelling of an electrode, if it has one of that name."""
    known = _ten_five().get(name.lower())
    return known[0] if known else None


@lru_cache(4096)
def standard_position(name: str) -> Position | None:
    """A bipolar channel lies between its electrodes, unless the second is a reference."""
    first, _, second = name.lower().partition("-")
    places = _ten_five()
    if first not in places:
        return None
    if second not in places or second.upper() in _EARS:
        return places[first][1]
    middle = np.add(places[first][1], places[second][1])
    length = np.linalg.norm(middle)
    return as_position(middle * HEAD_RADIUS / length) if length > HEAD_RADIUS / 2 else None


def as_position(values: Any) -> Position | None:
    """Files mark an unknown position with zeros or NaN."""
    x, y, z = map(float, values)
    return (x, y, z) if 0 < abs(x) + abs(y) + abs(z) < np.inf else None


def place(channels: Sequence[Channel]) -> tuple[list[Channel], bool]:
    """Put the EEG on a head of standard size: by the stated positions, or else by name.

    The flag is False if stated positions had to be set aside.
    """
    eeg = [channel for channel in channels if channel.kind == "eeg"]
    stated = {channel.name: channel.position for channel in eeg if channel.position}
    names = [channel.name for channel in eeg]
    if any(re.fullmatch(r"A[3-9]|[BDGH]\d+", name) for name in names):
        # On a cap numbered in banks, A1 is no ear and C3 is not over the motor cortex.
        numbered = {name for name in names if re.fullmatch(r"[A-Z]\d+", name)}
        standard = {} if stated else _biosemi(frozenset(numbered))
    else:
        standard = {name: at for name in names if (at := standard_position(name))}
    fitted = _on_head(stated, standard)
    places = standard | fitted
    placed = [replace(channel, position=places.get(channel.name)) for channel in channels]
    return placed, bool(fitted) or len(set(stated.values())) < 2


@cache
def _biosemi(names: frozenset[str]) -> dict[str, Position]:
    for cap, banks in _BIOSEMI_BANKS.items():
        if names - {"M1", "M2"} == {f"{bank}{n}" for bank in banks for n in range(1, 33)}:
            from mne.channels import make_standard_montage

            places = make_standard_montage(cap, head_size=HEAD_RADIUS).get_positions()["ch_pos"]
            return {name: at for name in places if (at := as_position(places[name]))}
    return {}


def _on_head(
    stated: Mapping[str, Position], standard: Mapping[str, Position]
) -> dict[str, Position]:
    """Centre and scale the stated positions, whatever their unit, and turn the nose forwards.

    Programs disagree on which axis points at the nose, so electrodes with standard names settle
    it. If no quarter turn brings those near their usual places, the positions are not used.
    """
    if not stated or (len(stated) > 1 and len(set(stated.values())) == 1):
        return {}
    points = np.array(list(stated.values()))
    points -= _centre(points)
    points *= HEAD_RADIUS / np.median(np.linalg.norm(points, axis=1))
    known = [row for row, name in enumerate(stated) if name in standard]
    if len(known) >= 4:
        usual = np.array([standard[name] for name in stated if name in standard])
        quarter = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]])
        turned = [points @ np.linalg.matrix_power(quarter, turns) for turns in range(4)]
        misses = [np.linalg.norm(each[known] - usual, axis=1).mean() for each in turned]
        if min(misses) > _FURTHEST_MISS:
            return {}
        points = turned[int(np.argmin(misses))]
    return {name: at for name, row in zip(stated, points, strict=True) if (at := as_position(row))}


def _centre(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """The centre c of the best sphere, from |p|² = 2 p·c + k. A patch of scalp cannot tell it."""
    if len(points) < _FEWEST_FOR_SPHERE:
        return np.zeros(3)
    size = np.median(np.linalg.norm(points, axis=1))
    thickness = np.linalg.svd(points - points.mean(0))[1][-1] / len(points) ** 0.5
    if thickness < _PATCH_THICKNESS * size:
        return np.zeros(3)
    design = np.column_stack([2 * points, np.ones(len(points))])
    return np.linalg.lstsq(design, (points**2).sum(axis=1))[0][:3]
