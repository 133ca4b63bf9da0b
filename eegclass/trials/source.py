"""The cleaned signal of the trials: from memory if it fits there, else from disk."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from eegclass import work
from eegclass.recordings.recording import Recording
from eegclass.trials.channels import Pool
from eegclass.trials.dropping import Ledger
from eegclass.trials.duplicates import SKETCH, sketch
from eegclass.trials.filters import Filter
from eegclass.trials.reference import Reference
from eegclass.trials.resampling import REACH, resample
from eegclass.trials.signal import Signal
from eegclass.trials.window import Window
from eegclass.words import counted

CACHE_SHARE = 0.25
Value = TypeVar("Value")
Stretch = tuple[NDArray[np.float32], NDArray[np.float32]]  # filtered rows, and raw witnesses


class Cache(Protocol):
    @property
    def budget(self) -> float: ...

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value: ...


@dataclass(frozen=True, eq=False)
class Plan:
    """What is done to every recording. Channels go by their names in the pool."""

    window: Window
    response: Filter
    reference: Reference
    targets: Sequence[str]  # the channels of the trials
    witnesses: Sequence[str]


def gather(
    recordings: Sequence[Recording],
    pool: Pool,
    shared: list[str],
    plan: Plan,
    ledger: Ledger,
    cache: Cache | None,
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The signal of the trials that are still kept, and their sketches."""
    file, onsets = ledger.places.file[ledger.kept], ledger.places.sample[ledger.kept]
    used = np.unique(file).tolist()
    # The cache holds bad and unchosen channels too, so that a new choice filters nothing again.
    size = sum(
        4 * (len(shared) + len(plan.witnesses)) * recordings[index].samples for index in used
    )
    cache = cache if cache is not None and size <= CACHE_SHARE * cache.budget else None
    needed = {*plan.targets, *plan.reference.sources, *plan.witnesses}
    rows = [name for name in shared if cache is not None or name in needed]
    sources = {index: _Source(recordings[index], pool.indices[index], rows, plan) for index in used}
    shape = len(plan.targets), len(onsets), plan.window.samples
    work.require_memory(
        4 * np.prod(shape, dtype=float)
        + work.cores() * max(source.working_memory for source in sources.values()),
        f"{counted(shape[1], 'trial')} of {shape[2] / plan.window.rate:g} s in "
        f"{counted(shape[0], 'channel')}",
        "Choose fewer channels or recordings, or shorter trials.",
    )
    jobs = []
    for index, source in sources.items():
        if cache is not None:
            source.keep_in(cache)
        first = int(np.searchsorted(file, index))
        groups = source.groups(onsets[file == index])
        jobs += [(source, slice(first + group.start, first + group.stop)) for group in groups]
    data = np.empty(shape, np.float32)
    sketches = np.empty((len(onsets), len(plan.witnesses), SKETCH), np.float32)

    def cut(job: tuple[_Source, slice]) -> int:
        source, trials = job
        sketches[trials] = source.cut(onsets[trials], data[:, trials])
        return trials.stop

    for done in work.spread(cut, jobs):
        work.progress("Cutting trials", done / len(onsets))
    return data, sketches


class _Source:
    def __init__(
        self, recording: Recording, indices: Mapping[str, int], rows: Sequence[str], plan: Plan
    ) -> None:
        """`rows` are the channels to filter: at least those that the plan names."""
        self._plan = plan
        self._signal = Signal(recording, [indices[name] for name in rows], plan.response)
        self._derivation = plan.reference.between(rows, plan.targets)
        self._witnesses = [rows.index(name) for name in plan.witnesses]
        self._ratio = recording.rate / plan.window.rate
        self._extent = plan.window.extent(recording.rate)
        self._whole: Stretch | None = None

    @property
    def working_memory(self) -> int:
        """Bytes that one thread needs, at most."""
        signal = self._signal
        samples = max(signal.longest, self._extent[1] - self._extent[0]) + len(signal.kernel.taps)
        return 16 * len(signal.channels) * min(samples, signal.recording.samples)

    def keep_in(self, cache: Cache) -> None:
        rows = tuple(self._signal.channels), tuple(self._witnesses)
        key = "filtered", self._signal.recording, self._plan.response, rows
        self._whole = cache.get(key, self._filter_all)

    def groups(self, onsets: NDArray[np.int64]) -> Iterator[slice]:
        """Runs of trials that are cheaper to filter together than apart."""
        signal, length = self._signal, self._extent[1] - self._extent[0]
        segments = np.searchsorted(signal.edges, onsets + self._extent[0], "right").tolist()
        starts = onsets.tolist()
        near = length + max(len(signal.kernel.taps), signal.longest // 16)
        first = 0
        for trial in range(1, len(starts) + 1):
            if (
                trial == len(starts)
                or segments[trial] != segments[first]
                or starts[trial] - starts[trial - 1] > near
                or starts[trial] - starts[first] + length > signal.longest
            ):
                yield slice(first, trial)
                first = trial

    def cut(self, onsets: NDArray[np.int64], data: NDArray[np.float32]) -> NDArray[np.float32]:
        """Fill (targets, trials, samples) with one group's trials, and give their sketches."""
        window, (begin, end) = self._plan.window, self._extent
        margin = 0 if self._ratio == 1 else REACH + 1
        start, stop = int(onsets[0]) + begin, int(onsets[-1]) + end
        start, stop = self._signal.within_segment(start, start - margin, stop + margin)
        filtered, witnesses = self._read(start, stop)
        derived = self._derivation.apply(filtered)
        for trial, onset in enumerate((onsets - start).tolist()):
            data[:, trial] = self._part(derived, onset, window.start, window.stop)
            if window.baseline:
                level = self._part(derived, onset, *window.baseline)
                data[:, trial] -= level.mean(axis=1, keepdims=True, dtype=np.float64)
        first, last = (round(edge * self._ratio) for edge in (window.start, window.stop - 1))
        return sketch(witnesses, onsets - start + first, last + 1 - first)

    def _part(
        self, rows: NDArray[np.float32], onset: int, start: int, stop: int
    ) -> NDArray[np.float32]:
        if self._ratio == 1:
            return rows[:, onset + start : onset + stop]
        return resample(rows, onset, start, stop, self._ratio)

    def _read(self, start: int, stop: int) -> Stretch:
        if self._whole:
            return self._whole[0][:, start:stop], self._whole[1][:, start:stop]
        filtered, raw = self._signal.read(start, stop)
        return filtered, raw[self._witnesses]

    def _filter_all(self) -> Stretch:
        signal, samples = self._signal, self._signal.recording.samples
        filtered = np.empty((len(signal.channels), samples), np.float32)
        witnesses = np.empty((len(self._witnesses), samples), np.float32)

        def fill(span: tuple[int, int]) -> int:
            start, stop = span
            filtered[:, start:stop], witnesses[:, start:stop] = self._read(start, stop)
            return stop

        for done in work.spread(fill, signal.stretches(0, samples)):
            work.progress("Filtering", done / samples)
        return filtered, witnesses
