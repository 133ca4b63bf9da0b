"""What each feature of each channel says about the class by itself, with no trial held out."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eegclass.comparison.pipeline import Pipeline
from eegclass.models.relevance import correlation, information
from eegclass.plotting.colours import SEQUENTIAL, Scale
from eegclass.plotting.marks import Figure
from eegclass.questions.answer import Answer, Focus
from eegclass.questions.arrays import Dimension, Labelled, by_kind, long_table
from eegclass.questions.group import Group
from eegclass.questions.plots import image_plot, strongest_channels
from eegclass.table import Table
from eegclass.work import progress

LEAST_R, LEAST_BITS = 0.4, 0.2  # the colour scales reach this far, so that noise looks weak
METHOD = (
    "Each feature's correlation and mutual information with the class were computed over all "
    "trials, as a description and without a test."
)


class Relevance(NamedTuple):
    """The arrays are (channels, features), by the kind of feature."""

    target: str  # the class that a positive correlation points to
    correlation: dict[str, Labelled]
    bits: dict[str, Labelled]  # the mutual information with all the classes


def relevance(focus: Focus) -> Iterator[Answer]:
    found = relevance_maps(focus.pipeline, focus.features, focus.target)
    arrays = {f"r {kind}": array for kind, array in found.correlation.items()}
    arrays |= {f"bits {kind}": array for kind, array in found.bits.items()}
    yield Answer([relevance_figure(found)], [relevance_table(found)], arrays=arrays, method=METHOD)


def relevance_maps(pipeline: Pipeline, features: str, target: int = -1) -> Relevance:
    """For every channel. `target` indexes the classes."""

    def compute() -> Relevance:
        trials, found = pipeline.design.trials, pipeline.features()
        positive = trials.label == range(len(trials.classes))[target]
        maps = []
        for done, values in enumerate(found.select(features)):
            progress("Rating features", done / len(trials.channels))
            values = _levelled(values, pipeline.design.folds.stratum)
            maps.append((correlation(values, positive), information(values, trials.label)))
        r, bits = (
            by_kind(m, trials.channels, found.recipe, features) for m in np.swapaxes(maps, 0, 1)
        )
        return Relevance(trials.classes[target], r, bits)

    return pipeline.cache.get(("relevance", pipeline.key, features, target), compute)


def _levelled(values: NDArray, stratum: NDArray[np.intp]) -> NDArray[np.float64]:
    """Without each file's mean, so that telling files apart counts for as little as in an AUC."""
    values = values.astype(float)
    for file in np.unique(stratum):
        values[stratum == file] -= values[stratum == file].mean(0)
    return values


def relevance_figure(found: Relevance) -> Figure:
    r, bits = (float(np.nanmax(abs(_joined(kinds)))) for kinds in (found.correlation, found.bits))
    scores = [
        (
            f"Correlation with {found.target}",
            found.correlation,
            Scale.about_zero("r", max(LEAST_R, r)),
        ),
        (
            "Mutual information",
            found.bits,
            Scale("bits", 0, max(LEAST_BITS, np.ceil(bits * 10) / 10), SEQUENTIAL),
        ),
    ]
    plots = []
    for title, kinds, scale in scores:
        own = [replace(image_plot(array, scale), scale=None) for array in kinds.values()]
        own[0] = replace(own[0], title=title)
        plots += [*own[:-1], replace(own[-1], scale=scale)]
    caption = "Each feature by itself, over all trials. Nothing is held out."
    return Figure(plots, "relevance", columns=2, caption=caption)


def relevance_table(found: Relevance) -> Table:
    arrays = list(found.correlation.values())
    names = tuple(name for array in arrays for name in array.dimensions[1].labels)
    columns = {"correlation": _joined(found.correlation), "information_bits": _joined(found.bits)}
    return long_table("relevance", (arrays[0].dimensions[0], Dimension("feature", names)), columns)


def _joined(kinds: dict[str, Labelled]) -> NDArray[np.floating]:
    return np.hstack([array.values for array in kinds.values()])


def of_group(group: Group) -> Answer:
    r, bits = (
        {kind: people.mean() for kind, people in group.by_kind(score).items()}
        for score in ("r", "bits")
    )
    found = Relevance(group.target, r, bits)
    figure = relevance_figure(found)
    caption = group.caption(f"The mean of {group.title}.", figure.caption)
    everyone = (replace(people, title="r", chance=0) for people in group.by_kind("r").values())
    each = strongest_channels(everyone, "relevance")
    return Answer([replace(figure, caption=caption), each], [relevance_table(found)])
