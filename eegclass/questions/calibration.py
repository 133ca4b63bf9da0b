"""Whether held-out trials that are given a probability p are of the class that often."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from eegclass.comparison.final_model import Floats
from eegclass.comparison.results import Result
from eegclass.plotting.colours import row_colour
from eegclass.plotting.marks import Axis, Figure, Line, Mark, Plot, Points
from eegclass.questions.answer import Answer, Focus
from eegclass.questions.arrays import Dimension, Labelled
from eegclass.questions.group import Group
from eegclass.questions.plots import CURVES, curves_plot
from eegclass.statistics.estimates import wilson

TRIALS_PER_BIN = 15
FEWEST_BINS, MOST_BINS = 3, 10


def calibration(focus: Focus) -> Iterator[Answer]:
    result = focus.result(focus.row)
    probability, hit = _held_out(result, focus.target)
    edges = np.linspace(0, 1, MOST_BINS + 1)
    hits, trials = np.histogram(probability[hit], edges)[0], np.histogram(probability, edges)[0]
    name = result.design.trials.classes[focus.target]
    bins = Dimension.of_samples(
        "probability", (edges[1:] - edges[1] / 2).round(2), f"Probability of {name}"
    )
    observed = Labelled(hits / np.where(trials, trials, np.nan), (bins,), f"Share that is {name}")
    yield Answer(
        [calibration_figure(result, focus.target)],
        arrays={"observed": observed},
        row=result.row.name,
    )


def _held_out(result: Result, target: int) -> tuple[Floats, NDArray[np.bool_]]:
    """Each trial's probability, and whether it is of the class."""
    hit = result.design.targets[target, result.design.folds.trial]
    return expit(result.log_odds[target].astype(float)), hit


class Calibration(NamedTuple):
    """Held-out trials in bins of equal count, by rising probability."""

    predicted: Floats  # the mean probability
    observed: Floats  # the share that is of the class
    trials: NDArray[np.intp]
    brier: float  # the mean squared error of the probabilities


def reliability(result: Result, target: int = -1) -> Calibration:
    probability, hit = _held_out(result, target)
    count = int(np.clip(len(hit) // TRIALS_PER_BIN, FEWEST_BINS, MOST_BINS))
    # Edges, not ranks: tied probabilities must share a bin.
    place = np.searchsorted(np.quantile(probability, np.arange(1, count) / count), probability)
    place = np.unique(place, return_inverse=True)[1]
    sizes = np.bincount(place)
    predicted, observed = (np.bincount(place, values) / sizes for values in (probability, hit))
    return Calibration(predicted, observed, sizes, float(np.mean((probability - hit) ** 2)))


def calibration_figure(result: Result, target: int = -1) -> Figure:
    found, colour = reliability(result, target), row_colour(result.row.name)
    name = result.design.trials.classes[-len(result.scores) :][target]
    marks: list[Mark] = [Line((0, 1), (0, 1), "muted", dash=1)]
    for x, low, high in zip(
        found.predicted, *wilson(found.observed, 1 / found.trials), strict=True
    ):
        marks.append(Line((x, x), (low, high), colour, alpha=0.5))
    marks += [
        Line(found.predicted, found.observed, colour, 2),
        Points(found.predicted, found.observed, colour, size=7),
    ]
    x, y = (
        Axis(text, (-0.02, 1.02)) for text in (f"Probability of {name}", f"Share that is {name}")
    )
    plot = Plot(marks, x, y, f"Calibration (Brier score {found.brier:.3f})", aspect=1)
    caption = "Held-out trials, in bins of equal count, ± 1 standard error."
    return Figure([plot], "calibration", caption=caption)


def of_group(group: Group) -> Answer:
    """The bins are equally wide, since bins of equal count would differ between participants."""
    plot = curves_plot(group.arrays["observed"], group.title, row_colour(group.row))
    marks = Line((0, 1), (0, 1), "muted", dash=1), *plot.marks
    square = replace(plot, marks=marks, y=Axis(plot.y.label, (-0.02, 1.02)), aspect=1)
    figure = Figure([square], "calibration", caption=group.caption(CURVES))
    return Answer([figure], [group.each_table("observed")])
