"""Classifiers side by side, on one row's features and the same folds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from eegclass.analysis.pairs import Pair, compare_family
from eegclass.analysis.pipeline import Pipeline
from eegclass.analysis.results import Result
from eegclass.analysis.rows import Row
from eegclass.settings.catalogue import CLASSIFIERS, USUAL_CLASSIFIER
from eegclass.work import progress


@dataclass(frozen=True, eq=False)
class Lineup:
    """The classifiers, as far as they have been fitted."""

    names: tuple[str, ...]  # logistic regression first
    results: tuple[Result, ...] = ()
    pairs: tuple[Pair, ...] = ()  # each later result minus the first, corrected for their number

    @property
    def complete(self) -> bool:
        return len(self.results) == len(self.names)


def compare_classifiers(
    pipeline: Pipeline, row: Row, features: str, classifiers: Sequence[str] | None = None
) -> Iterator[Lineup]:
    """The line-up after each classifier. One runs at a time, so that their times compare."""
    wanted = [*CLASSIFIERS, *pipeline.estimators] if classifiers is None else classifiers
    names = pipeline.settings.but(classifier=[USUAL_CLASSIFIER, *wanted]).classifier
    results: list[Result] = []
    for done, name in enumerate(names):
        progress("Comparing classifiers", done / len(names))
        results += pipeline.score([row], features, name)
        pairs = compare_family((result, results[0]) for result in results[1:])
        yield Lineup(names, tuple(results), tuple(pairs))
