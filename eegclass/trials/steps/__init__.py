"""The cleaning steps that mix channels. A new step is one file here and one line in `STEPS`.

A step is a function from a `StepInput` to a `Step`, or to None if the settings do not ask for it.
It sees one recording and no labels.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from eegclass.recordings.recording import Recording
from eegclass.settings import Request
from eegclass.trials.channels import PooledChannels

# In the order in which they apply. The reference stays last, since a saved model fixes its weights.
STEPS = {
    "bad channels": "trials.steps.repair:find",
    "regression": "trials.steps.eyes:regress",
    "ica": "trials.steps.ica:fit",
    "interpolation": "trials.steps.repair:interpolate",
    "reference": "trials.steps.reference:fit",
}
Matrix = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class StepInput:
    recording: Recording
    file: int  # its place among the pooled recordings
    request: Request
    pooled: PooledChannels
    wanted: Sequence[str]  # the channels that the user asks for
    unusable: Mapping[str, str]  # channel → why no other channel may be made of it

    @property
    def good(self) -> list[str]:
        """The usable EEG channels."""
        return [name for name in self.pooled.eeg() if name not in self.unusable]

    def indices(self, names: Sequence[str]) -> tuple[int, ...]:
        """Of these channels, for `recording.read`."""
        return tuple(self.pooled.indices[self.file][name] for name in names)

    def subtracting(
        self, targets: Sequence[str], sources: Sequence[str], weights: NDArray[np.floating]
    ) -> Matrix:
        """The matrix by which targets lose sums of sources, with (targets, sources) weights."""
        matrix = np.eye(len(self.pooled.channels))
        matrix[np.ix_(self.pooled.rows(targets), self.pooled.rows(sources))] -= weights
        return matrix


@dataclass(frozen=True, eq=False)
class Step:
    """What a step does to one recording."""

    matrix: Matrix | None  # cleaned = matrix @ signal, over all pooled channels; None for no change
    method: str  # its sentence in the methods
    notes: tuple[str, ...] = ()
    lost: Mapping[str, str] = field(default_factory=dict)  # channel → why it is now left out
    restored: Sequence[str] = ()  # channels that were unusable, and no longer are
    details: object = None  # for a view of the step
