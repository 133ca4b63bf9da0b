"""The one plan by which recordings are cleaned, whether for trials, traces or a saved model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from eegclass.errors import InputError
from eegclass.recordings.recording import Recording
from eegclass.settings import Request
from eegclass.settings.catalogue import load
from eegclass.trials import channels
from eegclass.trials.channels import PooledChannels
from eegclass.trials.filters import Filter
from eegclass.trials.steps import STEPS, Step, StepInput
from eegclass.trials.steps.reference import FixedReference, named_sources
from eegclass.words import merged_notes


@dataclass(frozen=True, eq=False)
class CleaningPlan:
    """Each recording is filtered, and its channels are then mixed by each of its steps."""

    pooled: PooledChannels
    filter: Filter
    wanted: Sequence[str]  # the channels that the user asks for
    unusable: Mapping[str, str]  # channel → why it cannot be classified
    bad: set[str]  # as marked, before any step
    flat: set[str]
    steps: Sequence[Mapping[str, Step]]  # of each recording, by their names in `STEPS`

    @property
    def method(self) -> tuple[str, ...]:
        """The steps' sentences, each once."""
        said = (steps[name].method for name in STEPS for steps in self.steps if name in steps)
        return tuple(dict.fromkeys(said))

    @property
    def notes(self) -> list[str]:
        notes = [[note for step in own.values() for note in step.notes] for own in self.steps]
        return merged_notes(dict(zip(self.pooled.file_names, notes, strict=True)))

    def mixing(self, file: int, targets: Sequence[str], only: str | None = None) -> "Mixing":
        """What all steps, or `only` one, make of a recording's `targets`."""
        names = list(self.pooled.channels)
        steps = [step for name, step in self.steps[file].items() if only in (None, name)]
        own = np.eye(len(names))[self.pooled.rows(targets)]
        matrices = [step.matrix for step in reversed(steps) if step.matrix is not None]
        matrix = reduce(np.matmul, matrices, own)
        own[:, ~matrix.any(axis=0)] = 0
        losses = own - matrix
        used = np.flatnonzero(losses.any(axis=0))
        weights = losses[:, used].astype(np.float32)
        return Mixing(targets, [names[i] for i in used], weights, own.sum(axis=1) == 0)


@dataclass(frozen=True, eq=False)
class Mixing:
    """Each target loses a weighted sum of the sources."""

    targets: Sequence[str]
    sources: Sequence[str]
    weights: NDArray[np.float32]  # (targets, sources)
    replaced: NDArray[np.bool_]  # targets that start from zero, as their own signal may be missing

    def for_rows(self, rows: Sequence[str]) -> Callable[[NDArray[np.float32]], NDArray[np.float32]]:
        """A function from (rows, samples) to (targets, samples), which may be a view of them."""
        targets = _selector([rows.index(name) for name in self.targets])
        sources = _selector([rows.index(name) for name in self.sources])
        changed = _selector(np.flatnonzero(self.weights.any(axis=1)).tolist())
        weights = self.weights[changed]
        if (weights == weights[:1]).all():  # a common reference is summed once
            weights = weights[:1]

        def mixed(signal: NDArray[np.float32]) -> NDArray[np.float32]:
            if not weights.size and not self.replaced.any():
                return signal[targets]
            result = np.array(signal[targets])
            result[self.replaced] = 0
            result[changed] -= weights @ signal[sources]
            return result

        return mixed


def plan_cleaning(
    recordings: Sequence[Recording],
    request: Request,
    response: Filter,
    spans: Sequence[NDArray[np.int64]],
    *,
    reference: FixedReference | None = None,
    strict: bool = True,
) -> CleaningPlan:
    """Channels are judged in each recording's (start, stop) `spans`.

    Unless `strict`, a step that cannot be done is skipped: the user needs traces to undo a mark.
    """
    pooled = channels.pool_channels(recordings)
    wanted = channels.wanted_channels(pooled, request)
    named = reference.sources if reference else request.settings.reference
    eog = [name for name, channel in pooled.channels.items() if channel.kind == "eog"]
    judged = {*pooled.eeg(), *wanted, *named_sources(pooled, tuple(named))}
    shared = [name for name in pooled.channels if name in judged and pooled.shared(name)]
    flat: set[str] = set()
    for file, recording in enumerate(recordings):
        indices = {name: pooled.indices[file][name] for name in shared}
        found = channels.flat_channels(recording, indices, spans[file])
        if strict and shared and len(found) == len(shared):
            raise InputError(
                f"{pooled.file_names[file]} is flat or has no values in every channel during its "
                "trials. Leave this recording out.",
                file=recording.path,
            )
        flat |= found
        if request.settings.eyes != "keep":
            indices = {name: pooled.indices[file][name] for name in eog if pooled.shared(name)}
            flat |= channels.flat_channels(recording, indices, spans[file])
    bad = channels.bad_channels(pooled, recordings, request)
    unusable = channels.unusable_channels(pooled, bad, flat)
    steps: list[dict[str, Step]] = [{} for _ in recordings]
    for name, code in STEPS.items():
        fit = reference.fit if reference and name == "reference" else load(code)
        lost: dict[str, str] = {}
        restored: set[str] = set()
        for file, recording in enumerate(recordings):
            try:
                step = fit(StepInput(recording, file, request, pooled, wanted, unusable))
            except InputError:
                if strict:
                    raise
                continue
            if step:
                steps[file][name] = step
                lost |= step.lost
                restored.update(step.restored)
        unusable = {name: why for name, why in (lost | unusable).items() if name not in restored}
    return CleaningPlan(pooled, response, wanted, unusable, bad, flat, steps)


def _selector(rows: list[int]) -> slice | list[int]:
    """A slice where one will do, because it copies nothing."""
    if rows and rows == list(range(rows[0], rows[0] + len(rows))):
        return slice(rows[0], rows[0] + len(rows))
    return rows
