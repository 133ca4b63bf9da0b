"""Which trials are dropped, and why. A trial keeps the first reason that applies to it."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from eegclass import work
from eegclass.errors import InputError
from eegclass.recordings.recording import Channel, Recording, eeg_indices
from eegclass.settings import Request
from eegclass.trials.copies import find_copies, fingerprints, first_equals
from eegclass.trials.file_names import file_names
from eegclass.trials.signal import segment_edges
from eegclass.trials.trials import Dropped
from eegclass.trials.window import Places
from eegclass.words import counted, listed

OUTSIDE = "outside the recording"
OUTSIDE_EPOCH = "outside the epoch"
COPIED = "copied from an earlier file"
REPEATED = "repeating an earlier trial"
MAD_TO_SD = 1.4826
OUTLIER_SDS = 3
LEAST_EXCESS = 1.5  # times the median span; where all trials are alike, none is an outlier


class Ledger:
    """The candidates for trials, with the reason for each that is dropped."""

    def __init__(
        self, recordings: Sequence[Recording], classes: tuple[str, ...], places: Places
    ) -> None:
        self.classes, self.places = classes, places
        self.files = file_names(recordings)
        self.onset = places.sample / np.array([r.rate for r in recordings])[places.file]
        self.kept = np.ones(len(places.file), bool)
        self.details: dict[str, str] = {}  # more about a reason, for its note
        self.remarks: list[str] = []  # notes on what could not be dropped
        self._reasons: dict[int, str] = {}
        self._artefacts: set[str] = set()  # among the reasons

    def drop(self, trials: NDArray[np.intp], reason: str, *, artefact: bool = False) -> None:
        if artefact:
            self._artefacts.add(reason)
        self._reasons.update(dict.fromkeys(trials[self.kept[trials]].tolist(), reason))
        self.kept[trials] = False

    def kept_in(self, file: int) -> NDArray[np.intp]:
        return np.flatnonzero(self.kept & (self.places.file == file))

    def require_same_class(self, originals: NDArray[np.intp], copies: NDArray[np.intp]) -> None:
        for original, copy in zip(originals, copies, strict=True):
            if self.places.label[original] != self.places.label[copy]:
                raise InputError(
                    f"The trials {self._described(original)} and {self._described(copy)} hold the "
                    "same signal, but are in different classes. Remove the copy."
                )

    def _described(self, trial: int) -> str:
        name, file = self.classes[self.places.label[trial]], self.files[self.places.file[trial]]
        return f'"{name}" at {self.onset[trial]:.6g} s in {file}'

    def dropped(self) -> tuple[Dropped, ...]:
        file, label = self.places.file, self.places.label
        return tuple(
            Dropped(
                int(file[trial]),
                float(self.onset[trial]),
                int(label[trial]),
                reason,
                reason in self._artefacts,
            )
            for trial, reason in sorted(self._reasons.items())
        )

    def notes(self) -> list[str]:
        tally: dict[str, Counter[int]] = {}
        for trial, reason in self._reasons.items():
            tally.setdefault(reason, Counter())[int(self.places.label[trial])] += 1
        return self.remarks + [
            f"Dropped {counted(counts.total(), 'trial')} {reason}{self.details.get(reason, '')}: "
            f"{listed(f'{counts[label]:,} of {self.classes[label]}' for label in sorted(counts))}."
            for reason, counts in tally.items()
        ]

    def require(self, fewest: int) -> None:
        """Refuse a class of fewer trials than this, and say where its trials went."""
        counts = np.bincount(self.places.label[self.kept], minlength=len(self.classes))
        label = int(counts.argmin())
        if counts[label] >= fewest:
            return
        lost = Counter(why for t, why in self._reasons.items() if self.places.label[t] == label)
        files = listed(self.files, 3)
        if not counts[label] and lost and set(lost) <= {OUTSIDE, OUTSIDE_EPOCH}:
            window = self.places.window
            start, stop = (edge / window.rate for edge in window.extent(window.rate))
            what, options = "window", "--tmin and --tmax"
            if window.extent(window.rate) != (window.start, window.stop):
                what, options = "window with its baseline", "--tmin, --tmax and --baseline"
            raise InputError(
                f"The trial {what}, from {start:.5g} to {stop:.5g} s, lies {next(iter(lost))} for "
                f'every "{self.classes[label]}" in {files}. Check {options}.'
            )
        causes = listed(f"{n:,} {why}{self.details.get(why, '')}" for why, n in lost.items())
        remedy = "Add recordings or merge events"
        raise InputError(
            f'Class "{self.classes[label]}" has {counted(int(counts[label]), "trial")} in {files}, '
            f"and needs at least {fewest}. "
            + (f"Dropped: {causes}. {remedy}, or drop fewer." if lost else f"{remedy}.")
        )


def drop_misplaced(ledger: Ledger, recordings: Sequence[Recording], request: Request) -> None:
    """Drop what can be told without reading the signal."""
    places = ledger.places
    ledger.drop(np.flatnonzero(places.short), "in too short an event")
    for file, recording in enumerate(recordings):
        trials = ledger.kept_in(file)
        onset = places.sample[trials]
        _drop_simultaneous(ledger, trials)
        start, stop = (onset + edge for edge in places.window.extent(recording.rate))
        outside = (start < 0) | (stop > recording.samples)
        edges = segment_edges(recording)
        # The onset counts too: beyond a break, nobody knows how long ago it was.
        first, last = np.minimum(start, onset), np.maximum(stop - 1, onset)
        broken = np.searchsorted(edges[1:-1], first, "right") != np.searchsorted(
            edges[1:-1], last, "right"
        )
        if recording.epoched:
            ledger.drop(trials[outside | broken], OUTSIDE_EPOCH)
        ledger.drop(trials[outside], OUTSIDE)
        ledger.drop(trials[broken], "across a break")
        _drop_marked(ledger, file, recording, request.marks_of(recording.path).trials)
        if request.settings.drop_bad_spans and recording.bad_spans:
            ledger.drop(
                trials[_touch(start, stop, recording.bad_spans)], "in a BAD span", artefact=True
            )


def drop_by_signal(
    ledger: Ledger,
    trials: NDArray[np.intp],
    data: NDArray[np.float32],
    channels: Sequence[Channel],
    limit: float | Literal["auto"] | None,
) -> None:
    """Drop copies, trials with missing values, and those whose EEG spans more than `limit`."""
    measure = np.sum if limit is None else np.ptp  # either passes a NaN on, and a sum is quicker
    spans = np.empty(data.shape[:2], np.float32)
    for row, signal in enumerate(data):
        work.checkpoint()
        spans[row] = measure(signal, axis=1)
    faults = {"with missing values": np.isnan(spans)}
    if limit is not None:
        eeg = np.array([channel.kind == "eeg" for channel in channels])
        judged = eeg if eeg.any() else ~eeg
        if limit == "auto":
            limit = automatic_limit(spans[judged].max(axis=0))
        faults[f"over {limit:g} µV"] = (spans > limit) & judged[:, None]
    for reason, found in faults.items():
        counts = found.sum(axis=1)
        worst = np.flatnonzero(counts > counts.max() / 2).tolist()
        if 0 < len(worst) <= min(3, len(counts) - 1):
            ledger.details[reason] = f" (most in {listed(channels[row].name for row in worst)})"
        ledger.drop(trials[found.any(axis=0)], reason, artefact=True)
    _drop_copies(ledger, trials, data, channels)


def drop_by_sketch(ledger: Ledger, trials: NDArray[np.intp], sketches: NDArray[np.float32]) -> None:
    """Drop silent trials and all but the first of equal ones. Refuse equal ones of two classes."""
    rows = sketches.reshape(len(trials), -1)
    ledger.drop(trials[~rows.any(axis=1)], "with a flat signal")
    usable = ledger.kept[trials] & np.isfinite(rows).all(axis=1)
    trials = trials[usable]
    originals = trials[first_equals(rows[usable])]
    ledger.require_same_class(originals, trials)
    copies, file = trials[trials != originals], ledger.places.file
    files = listed((ledger.files[index] for index in np.unique(file[copies])), 3)
    ledger.details[REPEATED] = f" (in {files})"
    ledger.drop(copies, REPEATED)


def automatic_limit(spans: NDArray[np.float32]) -> float:
    """From each trial's largest peak-to-peak span, to three digits. It is our own heuristic.

    Spans are skewed, so outliers are sought among their logarithms.
    """
    logs = np.log(spans[spans > 0], dtype=float)
    if not len(logs):
        return np.inf
    centre = np.median(logs)
    sd = MAD_TO_SD * np.median(abs(logs - centre))
    return float(f"{np.exp(centre + max(OUTLIER_SDS * sd, np.log(LEAST_EXCESS))):.3g}")


def _drop_copies(
    ledger: Ledger, trials: NDArray[np.intp], data: NDArray[np.float32], channels: Sequence[Channel]
) -> None:
    """Only EEG is judged: a channel that records the stimulus may well be the same in two runs."""
    file, label = ledger.places.file[trials], ledger.places.label[trials]
    eeg = eeg_indices(channels)
    if not eeg or file[0] == file[-1]:
        return
    recordings = [np.flatnonzero(ledger.kept[trials] & (file == each)) for each in np.unique(file)]
    sources: dict[str, str] = {}
    prints = fingerprints(data, ledger.places.window.rate, eeg)
    for copies, originals, sure in find_copies(prints, recordings):
        ledger.require_same_class(trials[originals[sure]], trials[copies[sure]])
        ledger.drop(trials[copies[label[copies] == label[originals]]], COPIED)
        sources.setdefault(ledger.files[file[copies[0]]], ledger.files[file[originals[0]]])
    pairs = (f"{copy} repeats {original}" for copy, original in sources.items())
    ledger.details[COPIED] = f" ({listed(pairs, 3)})"


def _drop_marked(ledger: Ledger, file: int, recording: Recording, marks: Sequence[float]) -> None:
    trials = np.flatnonzero(ledger.places.file == file)
    onset, marked = ledger.places.sample[trials], np.rint(np.array(marks) * recording.rate)
    ledger.drop(trials[np.isin(onset, marked)], "marked as bad", artefact=True)
    known = np.isin(marked, np.r_[onset, recording.events.sample])
    if stray := [f"{mark:g} s" for mark, found in zip(marks, known, strict=True) if not found]:
        ledger.remarks.append(
            f"No event or trial of {ledger.files[file]} starts at {listed(stray, 3)}, so marking "
            "it as bad drops nothing. Mark the trial again."
        )


def _drop_simultaneous(ledger: Ledger, trials: NDArray[np.intp]) -> None:
    """`trials` are of one file, ordered by onset and then by class."""
    onset, label = ledger.places.sample[trials], ledger.places.label[trials]
    together = onset[1:] == onset[:-1]
    clashes = onset[1:][together & (label[1:] != label[:-1])]
    ledger.drop(trials[np.isin(onset, clashes)], "at the same moment as another class")
    ledger.drop(trials[1:][together], "marked twice")


def _touch(
    start: NDArray[np.int64], stop: NDArray[np.int64], spans: Sequence[tuple[int, int]]
) -> NDArray[np.bool_]:
    """More spans begin before a trial's end than are over by its start."""
    begins, ends = np.array(spans).T
    ends = np.maximum(ends, begins + 1)
    return np.searchsorted(np.sort(begins), stop) > np.searchsorted(np.sort(ends), start, "right")
