"""The uncertainty of an AUC, and of the difference between two on the same folds."""

from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eegclass.scoring import Folds, fold_auc
from eegclass.scoring.dealing import firsts
from eegclass.scoring.roc import Flags, Floats, placements

LEVEL = 0.05
NORMAL = NormalDist().inv_cdf(1 - LEVEL / 2)
NEAR_PERFECT = 0.02  # where AUC(1 − AUC) is this small, the spread of the folds says little


@dataclass(frozen=True, eq=False)
class Estimate:
    """AUCs with their variance as a sum of squared terms. Terms subtract as the AUCs do."""

    auc: Floats  # (models,)
    terms: Floats  # (models, terms)
    freedom: int
    trials: float  # the design's worth in coin tosses: AUC(1 − AUC) / variance at chance
    blocks: float  # the same, if each block counted as one trial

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
    """Scores (models, targets, entries) and targets (targets, trials) → the mean AUCs.

    Over K folds the variance is (1/K + test size / training size) × the folds' variance (Nadeau
    and Bengio 2003). Repeats bring no new trials and do not count towards K. A single fold is a
    separate test set, and gets DeLong's variance.
    """
    aucs = fold_auc(scores, targets, folds).mean(1)
    mean, once = aucs.mean(1), folds.first_repeat
    if len(folds) == 1:
        terms, freedom = _delong(scores, targets, folds)
    else:
        share = 1 / len(once) + folds.test.sum() / (~folds.test).sum()
        terms, freedom = (aucs - mean[:, None]) * np.sqrt(share / (len(folds) - 1)), len(once) - 1
    starts = np.diff(folds.block, prepend=-1) != 0
    worth = _worth(targets, once, np.ones_like(starts)), _worth(targets, once, starts)
    return Estimate(mean, terms, freedom, *worth)


def _worth(targets: Flags, folds: Folds, counted: Flags) -> float:
    """0.25 / the variance of the mean AUC for random scores: mn(m + n + 1) / 12 for each U."""
    variance, pairs = np.zeros((2, len(folds), len(targets)))
    for fold, entries in folds.cells:
        trials = folds.trial[entries]
        labels = targets[:, trials[counted[trials]]]
        products = labels.sum(1) * (~labels).sum(1)
        pairs[fold] += products
        variance[fold] += products * (labels.shape[1] + 1) / 12
    return float(0.25 * len(folds) / (variance / pairs**2).mean())


def _delong(scores: Floats, targets: Flags, folds: Folds) -> tuple[Floats, int]:
    """A term for each block: how far its trials' placements lie from their stratum's AUC.

    With blocks of one trial and one stratum this is DeLong et al. (1988). Summing within blocks
    follows Obuchowski (1997).
    """
    labels = targets[:, folds.trial]
    influence, pairs = np.zeros(scores.shape), np.zeros((len(targets), 1))
    for _, entries in folds.cells:
        for target, positive in enumerate(labels[:, entries]):
            if count := positive.sum() * (~positive).sum():
                placed = placements(scores[:, target, entries], positive)
                own = np.where(positive, positive.sum(), (~positive).sum())
                influence[:, target, entries] = (
                    (placed - placed.mean(1, keepdims=True)) * count / own
                )
                pairs[target] += count
    starts = firsts(folds.block[folds.trial])
    kinds = np.vstack([labels, folds.stratum[folds.trial]])[:, starts]
    _, kind, sizes = np.unique(kinds, axis=1, return_inverse=True, return_counts=True)
    unbiased = np.sqrt(sizes / np.maximum(sizes - 1, 1))[kind.ravel()]
    terms = np.add.reduceat((influence / pairs).mean(1), starts, axis=1) * unbiased
    rarest = min(labels[:, starts].sum(1).min(), (~labels[:, starts]).sum(1).min())
    return terms, int(max(1, min(len(starts) - len(sizes), 2 * rarest - 2)))


def interval(estimate: Estimate) -> tuple[Floats, Floats]:
    """The 95% t interval, cut to 0 to 1, and widened to Wilson's for the design's worth.

    Few small folds often agree by chance, or all score 1. Wilson's interval does not depend on
    their spread. Close to an AUC of 0 or 1 it counts blocks, not trials.
    """
    auc, reach = estimate.auc, estimate.critical * np.sqrt(estimate.variance)
    binomial = auc * (1 - auc)
    pull = NORMAL**2 / np.minimum(estimate.trials, estimate.blocks * (1 + binomial / NEAR_PERFECT))
    least, most = wilson(auc, pull)
    low, high = np.minimum(auc - reach, least), np.maximum(auc + reach, most)
    return np.maximum(low, 0), np.minimum(high, 1)


def wilson(share: Floats, pull: Floats) -> tuple[Floats, Floats]:
    """Wilson's interval for a share of n trials, of z standard errors: `pull` is z² / n."""
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return (share + pull / 2 - half) / (1 + pull), (share + pull / 2 + half) / (1 + pull)


def paired(first: Estimate, second: Estimate) -> tuple[Floats, Floats, Floats, Floats]:
    """First minus second, the ends of its 95% interval, and the two-sided p of a t-test.

    Small folds often differ by exactly the same amount, so the variance has a floor: that of a
    difference which each coin toss could have reversed, plus one toss.
    """
    from scipy.special import stdtr

    difference = first.auc - second.auc
    floor = (difference**2 + 1 / first.trials) / first.trials
    error = np.sqrt(np.maximum(((first.terms - second.terms) ** 2).sum(-1), floor))
    low, high = np.clip(difference + np.outer([-1, 1], first.critical * error), -1, 1)
    return difference, low, high, 2 * stdtr(first.freedom, -abs(difference) / error)


def holm(p: ArrayLike) -> NDArray[np.float64]:
    """P-values (tests,) corrected for their number by Holm's step-down method."""
    values = np.array(p, float)
    order = np.argsort(values)
    values[order] = np.maximum.accumulate(values[order] * np.arange(len(values), 0, -1))
    return np.minimum(values, 1)
