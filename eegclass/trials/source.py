"""The cleaned signal of trials and traces: from memory if it fits there, else from disk."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Protocol, TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from eegclass import work
from eegclass.recordings.recording import Channel, Recording
from eegclass.settings import Request
from eegclass.trials.bad_channels import PROBES
from eegclass.trials.channels import pool_channels
from eegclass.trials.cleaning import CleaningPlan, Mixing, plan_cleaning
from eegclass.trials.convolution import BackwardPass, bridge
from eegclass.trials.copies import SKETCH, sketch, sketched_channels
from eegclass.trials.dropping import Ledger
from eegclass.trials.excerpts import spread_spans
from eegclass.trials.filters import LOOK_AHEAD, Timing, choose_filter
from eegclass.trials.resampling import REACH, resample
from eegclass.trials.signal import Signal
from eegclass.trials.window import TrialWindow
from eegclass.words import counted

CACHE_SHARE = 0.25
TRIAL_BATCH = 1 << 18  # values of trials that are finished at once
LEVEL_SPAN = 0.2  # seconds before a trial whose mean can stand in for the high-pass
Value = TypeVar("Value")
Stretch = tuple[NDArray[np.float32], NDArray[np.float32]]  # filtered rows, and raw ones to sketch


class SignalCache(Protocol):
    """What this layer needs of `comparison.Cache`."""

    @property
    def budget(self) -> float: ...

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value: ...


def cleaned_signal(
    recording: Recording, request: Request, start: int, stop: int
) -> tuple[tuple[Channel, ...], NDArray[np.float32]]:
    """Channels, and their cleaned (channels, samples) from `start` to `stop`.

    Bad and flat channels are included, though not in the reference; a bad one has `bad` set.
    The span is cut to the recording, and missing samples are NaN.
    """
    plan = plan_for_traces([recording], request)
    channels = (replace(plan.pooled.channels[n], bad=n in plan.bad) for n in plan.wanted)
    return tuple(channels), traces(recording, plan, 0, plan.mixing(0, plan.wanted), start, stop)


def traces(
    recording: Recording, plan: CleaningPlan, file: int, mixing: Mixing, start: int, stop: int
) -> NDArray[np.float32]:
    """The filtered and mixed (targets, samples) of the plan's recording number `file`."""
    start, stop = np.clip([start, max(start, stop)], 0, recording.samples).tolist()
    rows = list(dict.fromkeys([*mixing.targets, *mixing.sources]))
    signal = Signal(recording, [plan.pooled.indices[file][name] for name in rows], plan.filter)
    shape = len(mixing.targets), stop - start
    work.require_memory(4.0 * shape[0] * shape[1], "So long a stretch", "Show less of it.")
    data, mixed = np.empty(shape, np.float32), mixing.for_rows(rows)
    for first, last in signal.stretches(start, stop):
        data[:, first - start : last - start] = mixed(signal.read(first, last)[0])
    return data


def plan_for_traces(recordings: Sequence[Recording], request: Request) -> CleaningPlan:
    # The settings may name channels that only other pooled recordings have.
    pooled, settings = pool_channels(recordings), request.settings
    known = {
        field: tuple(word for word in getattr(settings, field) if pooled.named(word))
        for field in ("channels", "add_channels", "bad_channels")
    }
    request = request.model_copy(update={"settings": settings.model_copy(update=known)})
    # Seconds from all over each recording, so that scrolling does not change the reference.
    spans = [spread_spans(recording, 1.0, PROBES) for recording in recordings]
    slowest = min(recordings, key=lambda recording: recording.rate)
    response = choose_filter(settings, slowest.rate, slowest.name, Timing.MIRRORED)
    return plan_cleaning(recordings, request, response, spans, strict=False)


def gather(
    recordings: Sequence[Recording],
    plan: CleaningPlan,
    targets: Sequence[str],
    ledger: Ledger,
    cache: SignalCache | None,
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The `targets` (channels) of the trials that are still kept, and their sketches."""
    file, onsets = ledger.places.file[ledger.kept], ledger.places.sample[ledger.kept]
    used, window, pooled = np.unique(file).tolist(), ledger.places.window, plan.pooled
    eeg = [name for name in pooled.eeg() if pooled.shared(name)]
    sketched = sketched_channels([name for name in eeg if name not in plan.flat])
    mixings = {index: plan.mixing(index, targets) for index in used}
    needed = {*targets, *sketched, *(name for each in mixings.values() for name in each.sources)}
    # The cache holds bad and unchosen channels too, so that a new choice filters nothing again.
    size = 4 * (len(needed | set(eeg)) + len(sketched)) * sum(recordings[i].samples for i in used)
    cache = cache if cache is not None and size <= CACHE_SHARE * cache.budget else None
    needed.update(eeg if cache is not None else ())
    rows = [name for name in pooled.channels if name in needed]
    sources = {
        index: _Source(
            Signal(recordings[index], [pooled.indices[index][name] for name in rows], plan.filter),
            plan.filter.timing,
            window,
            mixings[index].for_rows(rows),
            [rows.index(name) for name in sketched],
        )
        for index in used
    }
    shape = len(targets), len(onsets), window.samples
    work.require_memory(
        4 * np.prod(shape, dtype=float)
        + work.cores() * max(source.working_memory for source in sources.values()),
        f"{counted(shape[1], 'trial')} of {shape[2] / window.rate:g} s in "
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
    sketches = np.empty((len(onsets), len(sketched), SKETCH), np.float32)

    def cut(job: tuple[_Source, slice]) -> int:
        source, trials = job
        sketches[trials] = source.cut(onsets[trials], data[:, trials])
        return trials.stop

    for done in work.spread(cut, jobs):
        work.progress("Cutting trials", done / len(onsets))
    return data, sketches


class _Source:
    """One recording's trials."""

    def __init__(
        self,
        signal: Signal,
        timing: Timing,
        window: TrialWindow,
        mixed: Callable[[NDArray[np.float32]], NDArray[np.float32]],
        sketched: list[int],
    ) -> None:
        self._signal, self._timing, self._window = signal, timing, window
        self._mixed, self._sketched = mixed, sketched
        recording, response, taps = signal.recording, signal.response, signal.kernel.taps
        self._ratio = recording.rate / window.rate
        self._extent = window.extent(recording.rate)
        self._whole: Stretch | None = None
        self._reach = 0 if timing is Timing.CAUSAL else REACH
        self._levelled = response.levels_trials and not window.baseline
        self._cut_off = timing is Timing.FORWARD_BACKWARD and recording.epoched
        self._seen = self._samples_seen()
        self._backward = None
        if response.timing is Timing.FORWARD_BACKWARD and len(taps) > 1:
            low, samples = response.low / recording.rate, self._seen[1] - self._seen[0]
            self._backward = BackwardPass(taps, low, samples)

    def _samples_seen(self) -> tuple[int, int]:
        """The span of the filtered recording that a trial is made of, counted from its onset."""
        rate, (begin, end) = self._signal.recording.rate, self._extent
        before = after = 0 if self._ratio == 1 else self._reach + 1
        if self._timing is Timing.FORWARD_BACKWARD:
            after = int(LOOK_AHEAD * rate)
        if self._levelled:
            return min(begin, 0) - math.ceil(LEVEL_SPAN * rate), end + after
        return begin - before, end + after

    @property
    def working_memory(self) -> int:
        """Bytes that one thread needs, at most."""
        signal = self._signal
        samples = max(signal.longest, self._seen[1] - self._seen[0]) + len(signal.kernel.taps)
        return 16 * len(signal.channels) * min(samples, signal.recording.samples)

    def keep_in(self, cache: SignalCache) -> None:
        if self._cut_off:  # what is filtered depends on where each trial ends
            return
        rows = tuple(self._signal.channels), tuple(self._sketched)
        key = "filtered", self._signal.recording, self._signal.response, rows
        self._whole = cache.get(key, self._filter_all)

    def groups(self, onsets: NDArray[np.int64]) -> Iterator[slice]:
        """Runs of trials that are cheaper to filter together than apart."""
        signal, length = self._signal, self._seen[1] - self._seen[0]
        segments = np.searchsorted(signal.edges, onsets + self._extent[0], "right").tolist()
        starts = onsets.tolist()
        near = length + max(len(signal.kernel.taps), signal.longest // 16)
        first = 0
        for trial in range(1, len(starts) + 1):
            if (
                trial == len(starts)
                or self._cut_off
                or segments[trial] != segments[first]
                or starts[trial] - starts[trial - 1] > near
                or starts[trial] - starts[first] + length > signal.longest
            ):
                yield slice(first, trial)
                first = trial

    def cut(self, onsets: NDArray[np.int64], data: NDArray[np.float32]) -> NDArray[np.float32]:
        """Fill (targets, trials, samples) with one group's trials, and give their sketches."""
        window, (begin, end) = self._window, self._seen
        start, stop = self._signal.within_segment(
            int(onsets[0]) + self._extent[0], int(onsets[0]) + begin, int(onsets[-1]) + end
        )
        filtered, unfiltered = self._read(start, stop)
        derived = self._mixed(filtered)
        for trials, before, after in self._batches(onsets - start, *derived.shape):
            spans = sliding_window_view(derived, before + after, axis=1)
            rows = spans[:, onsets[trials] - start - before].reshape(-1, before + after)
            data[:, trials] = self._trials(rows, before).reshape(len(data), -1, window.samples)
        first, last = (round(edge * self._ratio) for edge in (window.start, window.stop - 1))
        return sketch(unfiltered, onsets - start + first, last + 1 - first)

    def _batches(
        self, onsets: NDArray[np.int64], channels: int, samples: int
    ) -> Iterator[tuple[slice, int, int]]:
        """Runs of trials that see equally many samples before, and from, their onsets."""
        begin, end = self._seen
        most = TRIAL_BATCH / (channels * (end - begin))
        reaches = [(min(-begin, onset), min(end, samples - onset)) for onset in onsets.tolist()]
        first = 0
        for (before, after), run in groupby(reaches):
            count = len(list(run))
            for part in work.slices(count, most):
                yield slice(first + part.start, first + part.stop), before, after
            first += count

    def _trials(self, rows: NDArray[np.float32], onset: int) -> NDArray[np.float32]:
        """Each row is one channel of one trial, with all the samples that it may see."""
        window = self._window
        if self._backward:
            rows = self._backward.apply(rows)
        trial = self._part(rows, onset, window.start, window.stop)
        if window.baseline:
            level = self._part(rows, onset, *window.baseline)
            return trial - level.mean(axis=1, keepdims=True, dtype=np.float64)
        return trial - self._level(rows, onset) if self._levelled else trial

    def _level(self, rows: NDArray[np.float32], onset: int) -> NDArray[np.float32]:
        """The mean before the event or, if the signal starts there, of its first moment.

        Epochs that start at their event are left as they are: they may have no drift.
        """
        recording = self._signal.recording
        before = min(onset, math.ceil(LEVEL_SPAN * recording.rate))
        if before <= 0 and recording.epoched:
            return np.zeros((len(rows), 1), np.float32)
        span = rows[:, :before] if before > 0 else rows[:, :1]
        if len(holed := np.flatnonzero(np.isnan(span).any(axis=1))):
            span = span.copy()
            for row in holed:
                values = rows[row].copy()
                bridge(values, len(values), held=len(values))
                span[row] = values[: span.shape[1]]
        return span.mean(axis=1, keepdims=True)

    def _part(
        self, rows: NDArray[np.float32], onset: int, start: int, stop: int
    ) -> NDArray[np.float32]:
        if self._ratio == 1:
            return rows[:, onset + start : onset + stop]
        return resample(rows, onset, start, stop, self._ratio, self._reach)

    def _read(self, start: int, stop: int) -> Stretch:
        if self._whole:
            return self._whole[0][:, start:stop], self._whole[1][:, start:stop]
        filtered, raw = self._signal.read(start, stop, cut_off=self._cut_off)
        return filtered, raw[self._sketched]

    def _filter_all(self) -> Stretch:
        signal, samples = self._signal, self._signal.recording.samples
        filtered = np.empty((len(signal.channels), samples), np.float32)
        unfiltered = np.empty((len(self._sketched), samples), np.float32)

        def fill(span: tuple[int, int]) -> int:
            start, stop = span
            filtered[:, start:stop], unfiltered[:, start:stop] = self._read(start, stop)
            return stop

        for done in work.spread(fill, signal.stretches(0, samples)):
            work.progress("Filtering", done / samples)
        return filtered, unfiltered
