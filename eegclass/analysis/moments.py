"""The signal in short time bins, filtered so that no effect shows before its time."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from eegclass.analysis.pipeline import Pipeline
from eegclass.features import Recipe
from eegclass.features.clipping import clip, clip_limits
from eegclass.features.decorrelation import whitening
from eegclass.features.waveform import Waveform
from eegclass.trials import Trials, cut_trials

WIDTH = 0.02  # seconds
MOST_BINS = 80
EARLIEST = 0.01  # seconds before its last sample that a bin is drawn; the filter may add 0.04


@dataclass(frozen=True, eq=False)
class Moments:
    values: NDArray[np.float32]  # (channels, trials, bins), for the trials of the design
    bins: Waveform

    @property
    def drawn_edges(self) -> tuple[float, ...]:
        """A wide bin is drawn late, or an effect in its last sample would show too early."""
        edges = np.array(self.bins.edges)
        return tuple((edges + max(0, edges[1] - edges[0] - 1 / self.bins.rate - EARLIEST)).tolist())


def moments(pipeline: Pipeline, decorrelated: bool = False, fold: int = 0) -> Moments:
    """Whitened and clipped as the table's features are, with the same trials left unseen."""
    folds = pipeline.design.folds

    def compute() -> Moments:
        trials = _causal_trials(pipeline)
        samples = trials.data.shape[2]
        width = min(samples, max(int(WIDTH * trials.rate), -(-samples // MOST_BINS)))
        edges = np.arange(samples // width + 1) * width
        bins = Waveform(trials.rate, tuple((trials.tmin + edges / trials.rate).tolist()))
        seen = np.flatnonzero(folds.train[fold] | (not folds.whole_files))
        recipe = Recipe({"waveform": bins}, whitening(trials.data, seen) if decorrelated else None)
        values = recipe.apply(trials.data[..., : edges[-1]])
        if pipeline.settings.clip:
            clip(values, clip_limits(values, seen))
        return Moments(values, bins)

    key = "moments", pipeline.key, decorrelated, fold if folds.whole_files else 0
    return pipeline.cache.get(key, compute)


def _causal_trials(pipeline: Pipeline) -> Trials:
    """The design's own trials. Rejection by amplitude would pick others under this filter."""

    def compute() -> Trials:
        request = pipeline.but(reject=None).request
        cut = cut_trials(pipeline.recordings, request, causal=True, cache=pipeline.cache)
        own = pipeline.design.trials
        if len(cut) == len(own):
            return cut
        place = {where: i for i, where in enumerate(zip(cut.file, cut.onset, strict=True))}
        kept = [place[where] for where in zip(own.file, own.onset, strict=True)]
        return replace(own, data=cut.data[:, kept])

    return pipeline.cache.get(("causal trials", pipeline.key), compute)
