"""Trials that repeat others. One in training and its copy in the test would fake a result.

A sketch of a few of a trial's EEG channels, unfiltered, is the same in a copy that was renamed,
cropped, reordered or saved in another format.

A fingerprint also finds a copy that was filtered, re-referenced or cleaned. It is the phase at each
frequency in differences between channels, which a gain, a zero-phase filter and a new reference
leave alone. An evoked response or a flicker makes a trial resemble many others; a copy resembles
just one, and its neighbour resembles the next. The method and its thresholds are our own heuristic,
tried on filtered and cleaned copies.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eegclass import work

# Sketches
SKETCHED_CHANNELS = 6
SKETCH = 12  # numbers that stand for one channel
MOST_SAMPLES = 1024
TOLERANCE = 2e-3  # between sketches of length 1: above rounding, below any amplifier's noise

# Fingerprints
EDGES = 3, 8, 14, 30  # Hz. Each band is also tried alone, as a copy may have lost the others.
MOST_CHANNELS = 9
LONGEST = 2.0  # seconds of each trial
PROBES = 12  # trials of each recording that are looked for in all others
FEWEST_PHASES = 10  # with fewer, chance makes trials alike, and only equal ones count
FEWEST_FOR_ANY = 4  # phases; with fewer, even equal trials may be chance
# Likeness is the mean cosine of the phase differences. A match must also lie some SDs above the
# likeness of unrelated trials.
EQUAL, EQUAL_SDS = 0.999, 2
ALIKE, ALIKE_SDS = 0.5, 3
MARGIN = 0.25  # by which a match that is only alike must lead the next best
FEWEST_PROBES_FOUND = 2
# A heavily cleaned trial is a copy if it has this share of the sure copies' likeness with the
# trial that its place suggests, or else with its nearest. Close to a sure copy, its place will do.
SHARE_IN_PLACE, SHARE_ELSEWHERE = 0.3, 0.8
CLOSE = 3  # trials
FEWEST_MATCHES = 5
BYTE = 2 * np.pi / 256  # in text, a phase takes one byte
BLOCK = 1 << 20  # likenesses at once

Floats = NDArray[np.float32]
Numbers = NDArray[np.intp]


class Fingerprints(NamedTuple):
    phases: Floats  # (trials, differences, frequencies), in radians
    frequencies: NDArray[np.floating]


class Copy(NamedTuple):
    """Trials of a later recording, and those of an earlier one that they repeat."""

    trials: Numbers
    originals: Numbers
    sure: NDArray[np.bool_]  # the pair stands out by itself, and not just in such company


class _Nearest(NamedTuple):
    trial: Numbers
    likeness: Floats
    clear: NDArray[np.bool_]  # no other trial comes close


def fingerprints(data: Floats, rate: float, rows: Sequence[int] | None = None) -> Fingerprints:
    """Of (channels, trials, samples), or of these `rows` of it."""
    rows = range(len(data)) if rows is None else rows
    rows = rows[:: math.ceil(len(rows) / MOST_CHANNELS)]
    length = min(data.shape[2], max(1, round(LONGEST * rate)))
    frequencies = np.fft.rfftfreq(length, 1 / rate)
    frequencies = frequencies[(frequencies >= EDGES[0]) & (frequencies < min(EDGES[-1], rate / 2))]
    turns = 2 * np.pi * np.arange(length)[:, None] * frequencies / rate
    taper = np.sin(np.pi * (np.arange(length)[:, None] + 0.5) / length)
    waves = taper * np.hstack([np.cos(turns), np.sin(turns)])
    waves = (waves - waves.mean(0)).astype(np.float32)  # blind to an offset
    spectra = np.stack([data[row, :, :length] @ waves for row in rows], 1)
    real, imaginary = np.split(np.diff(spectra, axis=1) if len(rows) > 1 else spectra, 2, axis=2)
    return Fingerprints(np.arctan2(imaginary, real), frequencies)


def find_copies(prints: Fingerprints, recordings: Sequence[Numbers]) -> Iterator[Copy]:
    """For each two recordings that share trials. Each is given as its trials, in time order."""
    recordings = [trials for trials in recordings if len(trials) >= FEWEST_MATCHES]
    if len(recordings) < 2 or not (bands := _bands(prints)):
        return
    for earlier, later in _suspects(bands, recordings):
        if copy := _compared(bands, recordings[earlier], recordings[later]):
            yield copy


def as_text(phases: Floats) -> list[str]:
    """Hexadecimal digits for each trial, by which a saved model remembers it."""
    return [trial.tobytes().hex() for trial in (np.rint(phases / BYTE) % 256).astype(np.uint8)]


def holds_any(prints: Fingerprints, texts: Sequence[str]) -> bool:
    """Whether one recording's trials repeat some of those that `texts` stand for."""
    if not _stretches(texts).isdisjoint(_stretches(as_text(prints.phases))):
        return True  # even where phases say little
    known = BYTE * np.frombuffer(bytes.fromhex("".join(texts)), np.uint8)
    known = known.astype(np.float32).reshape(len(texts), *prints.phases.shape[1:])
    both = prints._replace(phases=np.concatenate([known, prints.phases]))
    return any(find_copies(both, np.split(np.arange(len(both.phases)), [len(known)])))


def _stretches(texts: Sequence[str]) -> set[tuple[str, ...]]:
    """Runs of consecutive trials that all differ."""
    runs = zip(*(texts[start:] for start in range(FEWEST_MATCHES)), strict=False)
    return {run for run in runs if len(set(run)) == FEWEST_MATCHES}


def _bands(prints: Fingerprints) -> list[Floats]:
    """Rows (trials, 2 × phases) whose dot product is the likeness: all bands, then each alone."""
    phases, frequencies = prints
    points = np.stack([np.cos(phases), np.sin(phases)], 1)
    parts = [points[..., (frequencies >= a) & (frequencies < b)] for a, b in pairwise(EDGES)]
    parts = [points, *(part for part in parts if part[0, 0].size >= FEWEST_PHASES)]
    if phases[0].size < FEWEST_FOR_ANY:
        return []
    return [part.reshape(len(part), -1) / part[0, 0].size ** 0.5 for part in parts]


def _suspects(bands: list[Floats], recordings: list[Numbers]) -> list[list[int]]:
    """Pairs of recordings, one of which holds several of the other's probes."""
    probes = [t[np.linspace(0, len(t) - 1, min(len(t), PROBES)).astype(int)] for t in recordings]
    owner = np.repeat(np.arange(len(probes)), list(map(len, probes)))
    found = np.zeros((len(probes), len(probes)), bool)
    for band in bands:
        sought = band[np.concatenate(probes)]
        for number, trials in enumerate(recordings):
            clear = _nearest(sought, band[trials]).clear
            found[number] |= np.bincount(owner[clear], minlength=len(probes)) >= FEWEST_PROBES_FOUND
    return np.argwhere(np.triu(found | found.T, 1)).tolist()


def _compared(bands: list[Floats], earlier: Numbers, later: Numbers) -> Copy | None:
    each = [_nearest(band[later], band[earlier]) for band in bands]
    best = int(np.argmax([nearest.clear.sum() for nearest in each]))
    trial, likeness, clear = each[best]
    in_step = clear[1:] & clear[:-1] & np.isin(np.diff(trial), (1, 2))
    sure = clear & (np.r_[in_step, False] | np.r_[False, in_step])
    if bands[0].shape[1] >= 2 * FEWEST_PHASES:  # then equal trials count in any order
        sure |= each[0].clear & (each[0].likeness > EQUAL) & (each[0].trial == trial)
    if sure.sum() < FEWEST_MATCHES:
        return None
    # Cleaning changes some trials more than others. Those are known by their place among the rest.
    anchors = np.flatnonzero(sure)
    places = np.arange(len(later))
    anchor = anchors[np.searchsorted((anchors[1:] + anchors[:-1]) / 2, places)]
    expected = np.where(clear, trial, trial[anchor] + places - anchor)
    free = np.isin(expected, np.setdiff1d(np.arange(len(earlier)), trial[clear]))
    originals = earlier[np.where(clear | free, expected, trial)]
    found = np.einsum("ij,ij->i", bands[best][later], bands[best][originals])
    needed = np.where(free, SHARE_IN_PLACE, SHARE_ELSEWHERE) * np.median(likeness[sure])
    copied = clear | (found > needed) | (free & (abs(places - anchor) <= CLOSE))
    return Copy(later[copied], originals[copied], sure[copied])


def _nearest(sought: Floats, among: Floats) -> _Nearest:
    parts, total, squares = [], 0.0, 0.0
    for block in np.array_split(sought, 1 + len(sought) * len(among) // BLOCK):
        work.checkpoint()
        likeness = block @ among.T
        places = np.arange(len(block)), likeness.argmax(1)
        best = likeness[places]
        likeness[places] = 0
        total += float(likeness.sum())
        squares += float(np.vdot(likeness, likeness))
        parts.append((places[1], best, likeness.max(1)))
    trial, best, second = map(np.concatenate, zip(*parts, strict=True))
    # A narrow band, a steady rhythm or channels that move together leave chance more room.
    others = len(sought) * (len(among) - 1)
    mean = total / others
    sd = max(squares / others - mean**2, 0) ** 0.5
    clear = (best > max(EQUAL, mean + EQUAL_SDS * sd)) & (second < EQUAL)
    if sought.shape[1] >= 2 * FEWEST_PHASES:
        clear |= (best > max(ALIKE, mean + ALIKE_SDS * sd)) & (best - second > MARGIN)
    return _Nearest(trial, best, clear)


def sketched_channels(names: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted(names, key=str.casefold)[:: math.ceil(len(names) / SKETCHED_CHANNELS) or 1])


def sketch(raw: NDArray[np.float32], starts: NDArray[np.int64], length: int) -> NDArray[np.float32]:
    """Random projections of each trial's steps: (channels, samples) → (trials, channels, 12).

    Each has length 1, or else one railing channel would make all trials alike. A constant one
    gives zeros, and a trial too short to be told from others gives NaN.
    """
    offsets = np.arange(0, length, math.ceil(length / MOST_SAMPLES))
    if len(offsets) <= SKETCH:
        return np.full((len(starts), len(raw), SKETCH), np.nan, np.float32)
    steps = np.diff(raw.take(starts[:, None] + offsets, axis=1))
    steps[np.isnan(steps)] = 0
    sketches = steps @ _projection()[: len(offsets) - 1]
    lengths = np.linalg.norm(sketches, axis=2, keepdims=True)
    return (sketches / np.where(lengths > 0, lengths, 1)).swapaxes(0, 1)


def first_equals(rows: NDArray[np.float32]) -> NDArray[np.intp]:
    """The first row that equals each row. Only rows that are close along one axis are compared."""
    along = rows.sum(axis=1) / np.sqrt(rows.shape[1])
    order = np.argsort(along)
    following = np.arange(len(rows))  # the place of the next equal row, or its own
    near = np.arange(len(rows))  # places in `order` that may still have an equal further on
    for distance in range(1, len(rows)):
        work.checkpoint()
        near = near[near + distance < len(rows)]
        near = near[along[order[near + distance]] - along[order[near]] <= TOLERANCE]
        if not len(near):
            break
        apart = np.linalg.norm(rows[order[near]] - rows[order[near + distance]], axis=1)
        following[near[apart <= TOLERANCE]] += distance
        near = near[apart > TOLERANCE]
    while (following != following[following]).any():  # until each points at the last of its equals
        following = following[following]
    first = order.copy()
    np.minimum.at(first, following, order)
    return first[following][np.argsort(order)]


@cache
def _projection() -> NDArray[np.float32]:
    return np.random.default_rng(0).standard_normal((MOST_SAMPLES, SKETCH), np.float32)
