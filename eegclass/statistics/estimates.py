"""The uncertainty of an AUC, of its curve, and of the difference of two on the same folds."""

from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eegclass.statistics.folds import Folds
from eegclass.statistics.roc import Flags, Floats, centred, placements, pooled_labels

LEVEL = 0.05
NORMAL = NormalDist().inv_cdf(1 - LEVEL / 2)
NEAR_PERFECT = 0.02  # where AUC(1 − AUC) is this small, the spread of the trials says little
# In cross-validation every two trials meet twice, as each trains the model that tests the other.
# For a linear model that doubles the variance of an AUC at chance, and adds less above chance.
CROSS_VALIDATION = 2.0


@dataclass(frozen=True, eq=False)
class Estimate:
    """AUCs with their variance as a sum of squared terms. Terms subtract as the AUCs do."""

    auc: Floats  # (models,)
    terms: Floats  # (models, blocks × repeats)
    freedom: int
    effective_trials: float  # AUC(1 − AUC) / variance, for random scores
    effective_blocks: float  # the same, if each block counted as one trial

    def __getitem__(self, models: ArrayLike) -> "Estimate":
        index = np.asarray(models)
        return replace(self, auc=self.auc[index], terms=self.terms[index])

    @property
    def variance(self) -> Floats:
        return (self.terms**2).sum(-1)

    @property
    def critical(self) -> float:
        from scipy.special import stdtrit

        return float(stdtrit(self.freedom, 1 - LEVEL / 2))


def estimate(scores: Floats, targets: Flags, folds: Folds) -> Estimate:
    """Scores (models, targets, entries) and targets (targets, trials) → the pooled AUCs.

    The variance is that of DeLong et al. (1988), summed within blocks (Obuchowski 1997).
    Unless there is one separate test set, it is doubled. Repeats bring no new trials, so theirs is
    the mean of each repeat's own.
    """
    scores, labels = centred(scores, folds), pooled_labels(targets, folds)
    trial = folds.trial[folds.pooled]
    aucs, influence = np.zeros(len(scores)), np.zeros((len(scores), len(trial)))
    for target, positive in enumerate(labels):
        placed = placements(scores[:, target], positive)
        own = placed.mean(1)
        class_size = np.where(positive, positive.sum(), (~positive).sum())
        aucs += own / len(labels)
        influence += (placed - own[:, None]) / class_size / len(labels)
    _, first, block = np.unique(folds.block[trial], return_index=True, return_inverse=True)
    repeat = folds.fold[folds.pooled] * folds.repeats // len(folds)
    term = block * folds.repeats + repeat
    order = np.argsort(term, kind="stable")
    starts = np.unique(term[order], return_index=True)[1]
    terms = np.add.reduceat(influence[:, order], starts, 1)
    _, kind, sizes = np.unique(labels[:, first], axis=1, return_inverse=True, return_counts=True)
    unbiased = (sizes / np.maximum(sizes - 1, 1))[kind.ravel()]
    terms *= np.sqrt(folds.repeats * unbiased[block[order[starts]]])
    if len(folds) > 1:
        terms *= np.sqrt(CROSS_VALIDATION)
    freedom = max(1, min(len(first) - len(sizes), 2 * sizes.min() - 2))
    each_once = np.unique(trial, return_index=True)[1]
    counts = _effective(labels[:, each_once]), _effective(labels[:, first])
    return Estimate(aucs, terms, int(freedom), *counts)


def _effective(labels: Flags) -> float:
    """0.25 over the variance of an AUC for random scores, which is (m + n + 1) / 12mn."""
    pairs = labels.sum(1) * (~labels).sum(1)
    return float(0.25 / np.mean((labels.shape[1] + 1) / (12 * pairs)))


def interval(estimate: Estimate) -> tuple[Floats, Floats]:
    """The 95% t interval, cut to 0 to 1, and widened to Wilson's for the effective trials.

    Wilson's interval does not collapse where every trial is ranked rightly. Close to an AUC of 0
    or 1 it counts blocks rather than trials, which is our own rule.
    """
    auc, reach = estimate.auc, estimate.critical * np.sqrt(estimate.variance)
    blocks = estimate.effective_blocks * (1 + auc * (1 - auc) / NEAR_PERFECT)
    least, most = wilson(auc, NORMAL**2 / np.minimum(estimate.effective_trials, blocks))
    low, high = np.minimum(auc - reach, least), np.maximum(auc + reach, most)
    return np.maximum(low, 0), np.minimum(high, 1)


def above_chance(estimate: Estimate) -> Floats:
    """The one-sided p of a t-test against 0.5. The variance is at least that of random scores."""
    from scipy.special import stdtr

    error = np.sqrt(np.maximum(estimate.variance, 0.25 / estimate.effective_blocks))
    return stdtr(estimate.freedom, (0.5 - estimate.auc) / error)


def wilson(share: Floats, pull: Floats | float) -> tuple[Floats, Floats]:
    """Wilson's interval for a share of n trials, of z standard errors: `pull` is z² / n."""
    half = np.sqrt(np.maximum(pull * share * (1 - share), 0) + pull**2 / 4)
    return (share + pull / 2 - half) / (1 + pull), (share + pull / 2 + half) / (1 + pull)


def curve_band(fpr: Floats, tpr: Floats, negatives: float, positives: float) -> tuple[Floats, ...]:
    """The lowest and the highest true positive rate at each point of an ROC curve.

    At each threshold, sensitivity and specificity have Wilson's 95% intervals. The band is what
    those rectangles cover.
    """
    left, right = wilson(fpr, NORMAL**2 / negatives)
    bottom, top = wilson(tpr, NORMAL**2 / positives)
    first = np.searchsorted(right, fpr - 1e-12)
    last = np.searchsorted(left, fpr + 1e-12, "right") - 1
    return np.clip(bottom[first], 0, tpr), np.clip(top[last], tpr, 1)


def paired(first: Estimate, second: Estimate) -> tuple[Floats, Floats, Floats, Floats]:
    """First minus second, the ends of its 95% interval, and the two-sided p of a t-test.

    Two models may rank a few trials almost alike, so the variance has a floor, which is our own
    rule: (difference² + 1/n) / n, for n effective trials.
    """
    from scipy.special import stdtr

    difference, trials = first.auc - second.auc, first.effective_trials
    floor = (difference**2 + 1 / trials) / trials
    error = np.sqrt(np.maximum(((first.terms - second.terms) ** 2).sum(-1), floor))
    low, high = np.clip(difference + np.outer([-1, 1], first.critical * error), -1, 1)
    return difference, low, high, 2 * stdtr(first.freedom, -abs(difference) / error)


def one_sided(difference: Floats, p: Floats) -> Floats:
    """The p for a difference above 0, from the two-sided p of a symmetric test."""
    return np.where(difference > 0, p / 2, 1 - p / 2)


def holm(p: ArrayLike) -> NDArray[np.float64]:
    """P-values (tests,) corrected for their number by Holm's step-down method."""
    values = np.array(p, float)
    order = np.argsort(values)
    values[order] = np.maximum.accumulate(values[order] * np.arange(len(values), 0, -1))
    return np.minimum(values, 1)
