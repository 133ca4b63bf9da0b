"""The row `best channel`. It is chosen anew from each fold's training trials, to flatter none."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from eegclass import work
from eegclass.comparison.final_model import final_training
from eegclass.comparison.pipeline import Pipeline, batches, results_of
from eegclass.comparison.results import Result
from eegclass.comparison.rows import Row
from eegclass.models import fit_logistic
from eegclass.models.classifiers import Fit
from eegclass.statistics import Folds, fold_auc, inner_folds
from eegclass.statistics.roc import Flags, Floats
from eegclass.work import slices

MOST_MARGINS = 1 << 22  # in one call of the solver
TIE_BREAK = 1e-7


def result(pipeline: Pipeline, row: Row, features: str, classifier: str) -> Result:
    """In each fold, the held-out scores of the channel that was chosen for it."""
    singles = [
        each
        for rows in batches(pipeline, classifier)
        if rows[0].single
        for each in pipeline.score(rows, features, classifier)
    ]
    fold = pipeline.design.folds.fold
    scores = [
        singles[best].scores[:, fold == k] for k, best in enumerate(chosen(pipeline, features))
    ]
    fit = Fit(np.concatenate(scores, 1)[None], singles[0].cost)
    return results_of(fit, [row], features, classifier, pipeline.design)[0]


def chosen(pipeline: Pipeline, features: str) -> list[int]:
    """The number of each fold's channel.

    The logistic model chooses for every classifier, as this takes five times the table's fits.
    """
    groups = [rows for rows in batches(pipeline, "logistic") if rows[0].single]

    def compute() -> list[int]:
        merits = work.spread(lambda rows: _merits(pipeline, rows, features), groups)
        return np.vstack(list(merits)).argmax(0).tolist()

    return pipeline.kept(("chosen", pipeline.key, pipeline.settings.penalty, features), compute)


def final_choice(pipeline: Pipeline, features: str) -> Row:
    """The channel that the folds' rule chooses from all training trials."""
    design, penalty = pipeline.design, pipeline.settings.penalty
    train = final_training(design)[None]
    whole = replace(design.folds, train=train, test=~train, repeats=1)
    inner = [inner_folds(whole, design.trials.label, 0)]
    groups = [rows for rows in batches(pipeline, "logistic") if rows[0].single]
    merits = work.spread(
        lambda rows: merit(pipeline.inputs(rows, features), design.targets, inner, penalty), groups
    )
    singles = [row for rows in groups for row in rows]
    return singles[np.vstack(list(merits)).argmax()]


def _merits(pipeline: Pipeline, rows: Sequence[Row], features: str) -> Floats:
    """(rows, folds). Held-out files that share their cleaning share the choice too."""
    design, penalty = pipeline.design, pipeline.settings.penalty
    if not design.cleans_each_fold:
        return merit(pipeline.inputs(rows, features), design.targets, design.inner, penalty)
    merits = []
    for first, folds in pipeline.parts_of(design.folds):
        blind = replace(folds, train=np.logical_and.reduce(folds.train, keepdims=True))
        inner = [inner_folds(blind, design.trials.label, 0)]
        found = merit(pipeline.inputs(rows, features, first), design.targets, inner, penalty)
        merits.append(np.repeat(found, len(folds), 1))
    return np.hstack(merits)


def merit(inputs: Floats, targets: Flags, inner: Sequence[Folds], penalty: float | None) -> Floats:
    """Inputs (candidates, trials, features) → (candidates, outer folds): higher is better.

    It is the logistic model's mean AUC over each outer fold's inner folds. Small folds often tie,
    and then the lower log-loss wins. Where there are no inner folds, all candidates get 0.
    """
    merits = np.zeros((len(inputs), len(inner)))
    usable = [outer for outer, folds in enumerate(inner) if len(folds)]
    # Inner folds with the same strata are fitted and ranked as one batch.
    for _, alike in groupby(usable, lambda outer: inner[outer].stratum.tobytes()):
        outers = list(alike)
        own = [inner[outer] for outer in outers]
        train, test = np.vstack([f.train for f in own]), np.vstack([f.test for f in own])
        folds = replace(own[0], train=train, test=test)
        owner = np.repeat(outers, [len(each) for each in own])  # of each inner fold
        for part in slices(len(inputs), MOST_MARGINS / (train.size * len(targets))):
            scores = folds.held_out(fit_logistic(inputs[part], targets, train, penalty).margins)
            aucs = fold_auc(scores, targets, folds).mean(1)
            wrong_way = np.where(targets[:, folds.trial], -scores, scores)
            losses = np.logaddexp(0, wrong_way).mean(1, dtype=float)
            for outer in outers:
                loss = losses[:, owner[folds.fold] == outer].mean(1)
                merits[part, outer] = aucs[:, owner == outer].mean(1) - TIE_BREAK * loss
    return merits
