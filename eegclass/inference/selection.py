"""How well candidates do inside a fold's training trials, so that one can be chosen fairly."""

from collections.abc import Sequence

import numpy as np

from eegclass.models import fit_logistic
from eegclass.scoring import Folds, fold_auc
from eegclass.scoring.roc import Flags, Floats
from eegclass.work import slices

MOST_MARGINS = 1 << 22  # in one call of the solver
TIE_BREAK = 1e-7


def merit(inputs: Floats, targets: Flags, inner: Sequence[Folds], penalty: float | None) -> Floats:
    """Inputs (candidates, trials, features) → (candidates, outer folds): higher is better.

    It is the logistic model's mean AUC over each outer fold's inner folds. Small folds often tie,
    and then the lower log-loss wins. Where there are no inner folds, all candidates get 0.
    """
    merits = np.zeros((len(inputs), len(inner)))
    train = np.concatenate([folds.train for folds in inner])
    if not len(train):
        return merits
    edges = np.cumsum([0, *map(len, inner)])
    for part in slices(len(inputs), MOST_MARGINS / (train.size * len(targets))):
        margins = fit_logistic(inputs[part], targets, train, penalty).margins
        for outer, folds in enumerate(inner):
            if len(folds):
                scores = folds.held_out(margins[:, :, edges[outer] : edges[outer + 1]])
                loss = np.logaddexp(0, np.where(targets[:, folds.trial], -scores, scores))
                aucs = fold_auc(scores, targets, folds).mean((1, 2))
                merits[part, outer] = aucs - TIE_BREAK * loss.mean((1, 2), dtype=float)
    return merits
