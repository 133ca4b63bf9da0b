"""What each feature of each channel says about the class, by itself."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from eegclass.analysis.pipeline import Pipeline
from eegclass.features import Recipe
from eegclass.models.relevance import correlation, information
from eegclass.work import progress


@dataclass(frozen=True, eq=False)
class Relevance:
    """It describes all trials, with none held out."""

    channels: tuple[str, ...]
    features: str
    recipe: Recipe
    target: str  # the class that a positive correlation points to
    correlation: NDArray[np.floating]  # (channels, features)
    information: NDArray[np.floating]  # (channels, features), in bits, with all the classes


def relevance_maps(pipeline: Pipeline, features: str, target: int = -1) -> Relevance:
    """For every channel. `target` indexes the classes."""

    def compute() -> Relevance:
        trials, stratum = pipeline.design.trials, pipeline.design.folds.stratum
        found = pipeline.features()
        positive = trials.label == range(len(trials.classes))[target]
        maps = []
        for done, values in enumerate(found.select(features)):
            progress("Rating features", done / len(trials.channels))
            values = _levelled(values, stratum)
            maps.append((correlation(values, positive), information(values, trials.label)))
        names = trials.names
        r, bits = np.swapaxes(maps, 0, 1)
        return Relevance(names, features, found.recipe, trials.classes[target], r, bits)

    key = "relevance", pipeline.key, features, target
    return pipeline.cache.get(key, compute)


def _levelled(values: NDArray, stratum: NDArray[np.intp]) -> NDArray[np.float64]:
    """Without each file's mean, so that telling files apart counts for as little as in an AUC."""
    values = values.astype(float)
    for file in np.unique(stratum):
        values[stratum == file] -= values[stratum == file].mean(0)
    return values
