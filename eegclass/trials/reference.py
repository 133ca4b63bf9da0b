"""What each EEG channel is measured against."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from eegclass.errors import InputError
from eegclass.settings.fields import REFERENCE_METHODS
from eegclass.trials.channels import Pool, left_out_phrases
from eegclass.words import listed

NEIGHBOURS = 4
TIE = 1.01  # a channel this little further than the last neighbour is one too


@dataclass(frozen=True, eq=False)
class Reference:
    """Each EEG channel loses a weighted mean of good channels. Other kinds stay as they are."""

    sources: tuple[str, ...] = ()
    weights: Mapping[str, NDArray[np.float32]] = field(default_factory=dict)  # of the sources
    unplaced: tuple[str, ...] = ()  # channels that need a position and lack one
    notes: tuple[str, ...] = ()

    def flattens(self, name: str) -> bool:
        return self.sources == (name,) and name in self.weights

    def between(self, rows: Sequence[str], targets: Sequence[str]) -> "Derivation":
        weights = np.zeros((len(targets), len(self.sources)), np.float32)
        for target, name in enumerate(targets):
            weights[target] = self.weights.get(name, 0)
        moved = np.flatnonzero(weights.any(axis=1))
        alike = (weights[moved] == weights[moved[:1]]).all()
        place = {name: row for row, name in enumerate(rows)}
        return Derivation(
            _selector([place[name] for name in targets]),
            _selector([place[name] for name in self.sources]),
            _selector(moved.tolist()),
            weights[moved[:1] if alike else moved],
        )


@dataclass(frozen=True, eq=False)
class Derivation:
    """A reference, ready for the rows of an array."""

    targets: slice | list[int]
    sources: slice | list[int]
    moved: slice | list[int]  # among the targets
    weights: NDArray[np.float32]  # (moved, sources), or one row that all of them share

    def apply(self, rows: NDArray[np.float32]) -> NDArray[np.float32]:
        """(rows, samples) → (targets, samples). The result may be a view of `rows`."""
        if not self.weights.size:
            return rows[self.targets]
        derived = np.array(rows[self.targets])
        derived[self.moved] -= self.weights @ rows[self.sources]
        return derived


def named_sources(pool: Pool, typed: tuple[str, ...]) -> list[str]:
    """The channels that the reference names, if it is not a method."""
    return [] if typed in REFERENCE_METHODS else pool.find(typed)


def choose_reference(
    pool: Pool, typed: tuple[str, ...], targets: Sequence[str], unusable: Mapping[str, str]
) -> Reference:
    eeg = [name for name in targets if pool.channels[name].kind == "eeg"]
    if not typed or not eeg:
        return Reference()
    good = [name for name in pool.eeg() if name not in unusable]
    if typed == ("laplacian",):
        return _laplacian(pool, eeg, good)
    if typed == ("average",):
        if len(good) < 2:
            raise InputError(
                f"An average reference needs two good EEG channels, and there are fewer in "
                f"{pool.files}. Choose another --reference."
            )
        return _mean_of(good, eeg)
    named = pool.find(typed)
    lost = {name: unusable[name] for name in named if name in unusable}
    phrases = listed(left_out_phrases(lost))
    if len(lost) == len(named):
        raise InputError(f"The reference cannot be {phrases}. Choose another --reference.")
    notes = (f"The reference leaves out {phrases}.",) if lost else ()
    return _mean_of([name for name in named if name not in lost], eeg, notes)


def _mean_of(sources: list[str], targets: list[str], notes: tuple[str, ...] = ()) -> Reference:
    weights = np.full(len(sources), 1 / len(sources), np.float32)
    return Reference(tuple(sources), dict.fromkeys(targets, weights), notes=notes)


def _laplacian(pool: Pool, targets: list[str], good: list[str]) -> Reference:
    """Hjorth's Laplacian: the nearest good channels, weighted by 1 / distance."""
    placed = [name for name in good if pool.channels[name].position]
    if len(placed) < 3:
        raise InputError(
            f"A Laplacian needs the positions of three or more good EEG channels in {pool.files}. "
            "Give them with --positions, or choose another --reference."
        )
    positions = np.array([pool.channels[name].position for name in placed])
    weights = {}
    for name in targets:
        if position := pool.channels[name].position:
            distances = np.maximum(np.linalg.norm(positions - position, axis=1), 1e-6)
            distances[[other == name for other in placed]] = np.inf
            furthest = np.sort(distances)[min(NEIGHBOURS, len(placed) - 1) - 1]
            nearness = (distances <= TIE * furthest) / distances
            weights[name] = (nearness / nearness.sum()).astype(np.float32)
    used = np.flatnonzero(sum(weights.values(), np.zeros(len(placed))))
    return Reference(
        tuple(placed[source] for source in used),
        {name: row[used] for name, row in weights.items()},
        tuple(name for name in targets if name not in weights),
    )


def _selector(rows: list[int]) -> slice | list[int]:
    """A slice where one will do, because it copies nothing."""
    if rows and rows == list(range(rows[0], rows[0] + len(rows))):
        return slice(rows[0], rows[0] + len(rows))
    return rows
