"""The best row, chosen anew from each fold's training trials, so that its AUC flatters nothing."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from eegclass import work
from eegclass.analysis.comparison import batches
from eegclass.analysis.pipeline import Pipeline, results_of
from eegclass.analysis.results import Cell, Comparison, Result
from eegclass.analysis.rows import BEST_CHANNEL, BEST_ROW, Row
from eegclass.inference.selection import merit
from eegclass.models.classifiers import Fit

Merits = Mapping[Row, NDArray[np.floating]]  # each (folds,)


def training_merits(
    pipeline: Pipeline, singles: Sequence[str], combined: Sequence[str]
) -> dict[str, Merits]:
    """By column, how well the single and the combined rows do inside each fold's training trials.

    The logistic model speaks for every classifier, as this takes five times the table's fits.
    """
    jobs = [
        (rows, features)
        for rows in batches(pipeline, "logistic")
        for features in (singles if rows[0].single else combined)
    ]
    merits: dict[str, dict[Row, NDArray[np.floating]]] = {}
    for done, part in enumerate(work.spread(lambda job: _merits(pipeline, *job), jobs)):
        rows, features = jobs[done]
        merits.setdefault(features, {}).update(zip(rows, part, strict=True))
        work.progress("Choosing inside the training folds", (done + 1) / len(jobs))
    return dict(merits)


def best_of(
    table: Comparison, merits: Merits, features: str, classifier: str, *, singles: bool
) -> Result:
    """The held-out scores of each fold's best channel, or of its best row of any kind."""
    rows = [row for row in merits if row.single or not singles]
    chosen = [rows[index] for index in np.argmax([merits[row] for row in rows], 0)]
    results = [table.cells[Cell(row.name, features, classifier)] for row in chosen]
    fold = table.design.folds.fold
    scores = np.concatenate([r.scores[:, fold == k] for k, r in enumerate(results)], 1)
    channels = dict.fromkeys(name for row in chosen for name in row.channels)
    row = Row(BEST_CHANNEL if singles else BEST_ROW, tuple(channels))
    fit = Fit(scores[None], results[0].cost)
    return results_of(fit, [row], features, classifier, table.design)[0]


def _merits(pipeline: Pipeline, rows: Sequence[Row], features: str) -> NDArray[np.floating]:
    """(rows, folds)."""
    design, penalty = pipeline.design, pipeline.settings.penalty

    def compute() -> NDArray[np.floating]:
        if not design.cleans_each_fold:
            return merit(pipeline.inputs(rows, features), design.targets, design.inner, penalty)
        return np.hstack(
            [
                merit(pipeline.inputs(rows, features, fold), design.targets, [inner], penalty)
                for fold, inner in enumerate(design.inner)
            ]
        )

    return pipeline.cache.get(("merit", pipeline.key, penalty, tuple(rows), features), compute)
