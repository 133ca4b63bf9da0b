"""How few channels are enough? A forward search, run anew inside each fold's training trials."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from eegclass import work
from eegclass.analysis.pairs import estimates
from eegclass.analysis.pipeline import Pipeline, results_of
from eegclass.analysis.results import Result
from eegclass.analysis.rows import Row
from eegclass.errors import InputError
from eegclass.inference import interval
from eegclass.inference.selection import merit
from eegclass.models.classifiers import Fit
from eegclass.words import counted
from eegclass.work import slices

USUAL_MOST = 8
MOST_VALUES = 1 << 23  # of the candidates that are fitted together


@dataclass(frozen=True, eq=False)
class Search:
    """The search as far as it has come. Step k uses each fold's own first k channels."""

    most: int  # the number of steps when it is complete
    steps: tuple[Result, ...] = ()
    orders: tuple[tuple[str, ...], ...] = ()  # each fold's channels, as they were added

    @property
    def complete(self) -> bool:
        return len(self.steps) == self.most

    @property
    def intervals(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The lower and the upper ends for each step, unless class and time are confounded."""
        return None if self.steps[0].design.folds.confounded else interval(estimates(self.steps))

    @property
    def enough(self) -> int:
        """The fewest channels whose AUC lies within one standard error of the highest."""
        known = estimates(self.steps)
        best = known.auc.argmax()
        return int(np.argmax(known.auc >= known.auc[best] - np.sqrt(known.variance[best]))) + 1

    def counts(self, channels: int | None = None) -> dict[str, int]:
        """In how many folds each channel was among the first `channels`, most often first."""
        ranks = zip(*(order[:channels] for order in self.orders), strict=True)
        return dict(Counter(name for rank in ranks for name in rank).most_common())

    @property
    def summary(self) -> str:
        ends, step = self.intervals, self.steps[self.enough - 1]
        tried = f"up to {counted(len(self.steps), 'channel')}"
        if ends and ends[0].max() <= 0.5:
            return f"No set of {tried} does clearly better than chance."
        return (
            f"With {counted(self.enough, 'channel')} the AUC is {step.auc:.2f}, within one "
            f"standard error of the best with {tried}."
        )


def forward_search(
    pipeline: Pipeline, features: str, classifier: str | None = None, most: int = USUAL_MOST
) -> Iterator[Search]:
    """The search after each added channel. The logistic model chooses for every classifier."""
    if most < 1:
        raise InputError(f"A search needs room for 1 channel or more, not {most}.")
    design, name = pipeline.design, classifier or pipeline.settings.classifier[0]
    folds = len(design.folds)
    search = Search(min(most, len(design.trials.channels)), orders=((),) * folds)
    for size in range(1, search.most + 1):
        orders, fits = [], []
        extend = partial(_extended, pipeline, features, name)
        for order, fit in work.spread(extend, enumerate(search.orders)):
            orders.append(order)
            fits.append(fit)
            work.progress("Searching channels", (size - 1 + len(fits) / folds) / search.most)
        row = Row(f"best {counted(size, 'channel')}", tuple(dict.fromkeys(sum(orders, ()))))
        fit = replace(fits[0], scores=np.concatenate([fit.scores for fit in fits], -1))
        steps = *search.steps, *results_of(fit, [row], features, name, design)
        search = replace(search, steps=steps, orders=tuple(orders))
        yield search


def _extended(
    pipeline: Pipeline, features: str, classifier: str, state: tuple[int, tuple[str, ...]]
) -> tuple[tuple[str, ...], Fit]:
    """A fold's channels with the next one added, and their scores on its test trials."""
    design, (fold, chosen) = pipeline.design, state

    def compute() -> tuple[tuple[str, ...], Fit]:
        row, own = _best_addition(pipeline, features, fold, chosen), design.folds.only([fold])
        fit = pipeline.fit([row], features, classifier, design.targets, own, first=fold)
        return row.channels, fit

    key = "search", pipeline.key, pipeline.settings.model_key(), features, classifier, state
    return pipeline.cache.get(key, compute)


def _best_addition(pipeline: Pipeline, features: str, fold: int, chosen: tuple[str, ...]) -> Row:
    design, penalty = pipeline.design, pipeline.settings.penalty
    names = [name for name in design.trials.names if name not in chosen]
    rows = [Row("", (*chosen, name)) for name in names]
    most = MOST_VALUES / pipeline.inputs(rows[:1], features, fold).size
    parts = (pipeline.inputs(rows[part], features, fold) for part in slices(len(rows), most))
    merits = [merit(inputs, design.targets, [design.inner[fold]], penalty) for inputs in parts]
    return rows[np.concatenate(merits).argmax()]
