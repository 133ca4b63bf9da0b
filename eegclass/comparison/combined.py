"""The row `combined`: the stacked model, cross-validated on the table's folds."""

from collections.abc import Sequence
from dataclasses import replace
from time import perf_counter

import numpy as np
from numpy.typing import NDArray

from eegclass.comparison.pipeline import Pipeline, results_of
from eegclass.comparison.results import Result
from eegclass.comparison.rows import Row
from eegclass.errors import InputError
from eegclass.models.classifiers import Cost, Fit
from eegclass.models.combiners.stacked import (
    COLUMNS,
    StackedScores,
    cross_validate_stack,
    stack_methods,
)
from eegclass.settings.catalogue import COMBINERS, STACKED, USUAL_CLASSIFIER
from eegclass.statistics import Folds, pooled_auc
from eegclass.words import listed


def result(pipeline: Pipeline, row: Row, features: str, classifier: str) -> Result:
    stacked, seconds = validated(pipeline)
    design = pipeline.design
    fit = Fit(stacked.scores[features], Cost(seconds / len(design.folds) / len(COLUMNS)))
    (found,) = results_of(fit, [row], features, classifier, design)
    return replace(found, calibrated=stacked.log_odds[features][0])


def require_column(features: str) -> None:
    if features not in COLUMNS:
        raise InputError(
            f'The combined model has no column "{features}". Its columns are {listed(COLUMNS)}.'
        )


def validated(pipeline: Pipeline) -> tuple[StackedScores, float]:
    """For the true labels, with the seconds that it took. All columns share the experts' fits."""

    def compute() -> tuple[StackedScores, float]:
        start, design = perf_counter(), pipeline.design
        stacked = _stacked(pipeline, design.trials.label[None], design.folds)
        return stacked, perf_counter() - start

    return pipeline.kept(("stacked", pipeline.key), compute)


def auc(pipeline: Pipeline) -> float | None:
    """Of the table's main column, if the combined model has it."""
    column = pipeline.settings.main_features
    row = Row(COMBINERS[STACKED].row, pipeline.design.trials.names, STACKED)
    return result(pipeline, row, column, USUAL_CLASSIFIER).auc if column in COLUMNS else None


def auc_of_channel(pipeline: Pipeline, channel: str, column: str) -> float:
    """Of the same model on one channel of the table's trials."""
    design = pipeline.design
    place, labels = design.trials.names.index(channel), design.trials.label[None]
    parts = []
    for first, folds in pipeline.parts_of(design.folds):
        own = pipeline.measure_experts(pipeline.cleaning_trials(first), slice(place, place + 1))
        parts.append(cross_validate_stack(own, labels, folds, [column]))
    scores = StackedScores.joined(parts).scores[column]
    return float(pooled_auc(scores, design.targets, design.folds).mean())


def method(pipeline: Pipeline) -> tuple[str, ...]:
    """Its sentences in the methods."""
    classes = len(pipeline.design.trials.classes)
    return stack_methods(pipeline.expert_features(0).recipe, pipeline.settings.features, classes)


def permuted(pipeline: Pipeline, results: Sequence[Result], labels: NDArray[np.integer]) -> NDArray:
    """Labels (sets, trials) → AUCs (results, sets), with every weight fitted anew."""
    design, folds = pipeline.design, pipeline.design.folds.first_repeat
    stacked = _stacked(pipeline, np.vstack([design.trials.label, labels]), folds)
    scores = np.array([stacked.scores[result.features][1:] for result in results])
    return pooled_auc(scores, design.targets_of(labels), folds).mean(2)


def _stacked(pipeline: Pipeline, labels: NDArray[np.intp], folds: Folds) -> StackedScores:
    parts = [
        cross_validate_stack(pipeline.expert_features(first), labels, own)
        for first, own in pipeline.parts_of(folds)
    ]
    return StackedScores.joined(parts)
