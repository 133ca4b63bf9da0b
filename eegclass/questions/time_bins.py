"""The signal in short time bins, filtered so that no effect shows before its time, or echoes."""

from dataclasses import replace
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eegclass.comparison.pipeline import Pipeline, recut
from eegclass.features import Recipe
from eegclass.features.clipping import clip, clip_limits
from eegclass.features.covariance import covariance
from eegclass.features.waveform import Waveform
from eegclass.models.combiners import mixing_of
from eegclass.questions.arrays import Dimension
from eegclass.settings.catalogue import CONCATENATED
from eegclass.trials import Trials
from eegclass.trials.filters import Timing
from eegclass.trials.signal import segment_edges
from eegclass.trials.source import LEVEL_SPAN

WIDTH = 0.02  # seconds
MOST_BINS = 80
EARLIEST = 0.01  # seconds before its last sample that a bin is drawn; the filter may add 0.04
NOTICEABLE = 0.01  # seconds by which bins are drawn late
DRIFTING = 4  # times the variance that epochs have once their first bin is subtracted


class TimeBins(NamedTuple):
    values: NDArray[np.float32]  # (channels, trials, bins), for the trials of the design
    times: Dimension  # with the edges at which the bins are drawn
    notes: tuple[str, ...]  # what a reader should know about their timing
    method: str  # how the trials were cleaned for it


def time_bins(pipeline: Pipeline, combiner: str = CONCATENATED, fold: int = 0) -> TimeBins:
    """Whitened and clipped as the table's features are, with the same trials left unseen."""
    folds = pipeline.design.folds

    def compute() -> TimeBins:
        trials = recut(pipeline, Timing.CAUSAL)
        samples = trials.data.shape[2]
        width = min(samples, max(int(WIDTH * trials.rate), ceil(samples / MOST_BINS)))
        edges = np.arange(samples // width + 1) * width
        bins = Waveform(trials.rate, tuple((trials.tmin + edges / trials.rate).tolist()))
        seen = np.flatnonzero(folds.train[fold]) if folds.whole_files else np.arange(len(trials))
        drifting = _epochs_drift(pipeline, trials, width)
        if drifting:
            trials = replace(trials, data=trials.data - trials.data[..., :width].mean(2)[..., None])
        mixing = mixing_of(combiner)
        recipe = Recipe(
            {"waveform": bins}, mixing(covariance(trials.data, seen)) if mixing else None
        )
        values = recipe.apply(trials.data[..., : edges[-1]])
        if pipeline.settings.clip:
            clip(values, clip_limits(values, seen))
        times, note = _drawn(bins)
        notes = _on_cleaning(pipeline, trials, drifting)
        method = "For maps over time, the trials were cut again.", trials.filter.method(), *notes
        return TimeBins(values, times, (note, *notes), " ".join(method))

    key = "time bins", pipeline.key, combiner, fold if folds.whole_files else 0
    return pipeline.cache.get(key, compute)


def _drawn(bins: Waveform) -> tuple[Dimension, str]:
    """A wide bin is drawn late, or an effect in its last sample would show too early."""
    width = bins.edges[1] - bins.edges[0]
    delay = max(0, width - 1 / bins.rate - EARLIEST)
    late = f", drawn {1000 * delay:.0f} ms late" if delay >= NOTICEABLE else ""
    times = Dimension("time", bins.names(), bins.axis, tuple(edge + delay for edge in bins.edges))
    return times, f"Bins of {1000 * width:.3g} ms{late}."


def _epochs_drift(pipeline: Pipeline, trials: Trials, width: int) -> bool:
    """Whether epochs, which may hold nothing before their event, still differ much in level."""
    if not trials.filter.levels_trials or pipeline.settings.baseline:
        return False
    if not any(recording.epoched for recording in pipeline.recordings):
        return False
    drifting = [
        rows.var(0).mean() > DRIFTING * (rows - rows[:, :width].mean(1)[:, None]).var(0).mean()
        for rows in trials.data
    ]
    return bool(np.mean(drifting) >= 0.5)


def _start_at_events(pipeline: Pipeline, trials: Trials) -> bool:
    """Whether the trials are all epochs that hold nothing before their event."""
    for file, recording in enumerate(pipeline.recordings):
        onsets = np.rint(trials.onset[trials.file == file] * recording.rate)
        if not (recording.epoched and np.isin(onsets, segment_edges(recording)).all()):
            return False
    return True


def _on_cleaning(pipeline: Pipeline, trials: Trials, drifting: bool) -> tuple[str, ...]:
    notes, baseline = [], pipeline.settings.baseline
    if trials.filter.levels_trials:
        level = f"loses its mean over up to {LEVEL_SPAN:g} s before the trial and its event"
        if baseline:
            level = "loses its baseline"
        elif drifting:
            level = "loses its first bin, so an effect there shows at all other times"
        elif _start_at_events(pipeline, trials):
            level = "has no baseline, as it holds nothing before its event"
        notes.append(f"There is no high-pass, which would echo. Each trial {level}.")
    elif trials.filter.low:
        notes.append(
            "The high-pass is causal: it smears no effect backwards, but may echo one later."
        )
    if baseline and baseline[1] > 0:
        notes.append("The baseline reaches past the event, so it can move an effect to any time.")
    return tuple(notes)
