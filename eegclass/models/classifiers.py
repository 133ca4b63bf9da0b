"""Every classifier behind one call."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from time import perf_counter

import numpy as np
from numpy.typing import NDArray

from eegclass import work
from eegclass.errors import InputError
from eegclass.models.derived import Derived, derive, principal_components, standardised
from eegclass.models.estimators import Problem, check_classifier, log_odds, make_estimator
from eegclass.models.logistic import TOLERANCE, fit_logistic
from eegclass.settings import Settings
from eegclass.settings.catalogue import DERIVATIONS
from eegclass.statistics import Folds, inner_folds

TUNING = np.array([1, 10, 0.1, 100, 0.01, 1000])  # times the penalty; a tie goes to the earlier


@dataclass(frozen=True)
class Cost:
    """What one model on one fold takes, on average."""

    training: float  # seconds
    scoring: float = 0.0  # seconds, for the fold's test trials
    size: int = 0  # bytes; 0 if it cannot be told


@dataclass(frozen=True, eq=False)
class Fit:
    scores: NDArray[np.floating]  # (models, sets, entries): held-out log-odds
    cost: Cost


def is_fast(classifier: object, settings: Settings) -> bool:
    """Whether hundreds of label permutations are cheap enough to run unasked."""
    return classifier == "logistic" and settings.derive == "none" and not settings.tune


def fit_classifier(
    classifier: object,
    inputs: NDArray,
    targets: NDArray,
    folds: Folds,
    settings: Settings,
    tolerance: float = TOLERANCE,
) -> Fit:
    """Inputs (models, trials, features) and targets (sets, trials) → held-out scores."""
    check_classifier(classifier)
    if settings.tune and classifier == "logistic":
        return _tuned(inputs, targets, folds, settings)
    return _fit(
        classifier, inputs, targets, folds, settings, penalty_for(inputs, settings), tolerance
    )


@work.one_blas_thread()
def fit_components(
    classifier: object,
    inputs: Callable[[int], NDArray],
    targets: NDArray,
    folds: Folds,
    settings: Settings,
    counts: Sequence[int],
) -> list[Fit]:
    """One model under each number of principal components. `inputs(fold)` is (trials, features)."""
    check_classifier(classifier)
    penalty = penalty_for(inputs(0), settings.but(derive="pca"))
    tallies = [_Tally(classifier, (1, len(targets)), folds, penalty, settings.seed) for _ in counts]

    def fit_fold(fold: int) -> int:
        train = folds.train[fold]
        values = principal_components(standardised(inputs(fold), train), train, max(counts)).values
        for tally, count in zip(tallies, counts, strict=True):
            for number, labels in enumerate(targets):
                tally.add((0, number), fold, values[:, :count], labels)
        return fold + 1

    for done in work.spread(fit_fold, range(len(folds))):
        work.progress("Principal components", done / len(folds))
    return [tally.fit() for tally in tallies]


def penalty_for(inputs: NDArray, settings: Settings) -> float:
    """λ = 1 / C for inputs (…, trials, features)."""
    trials, features = inputs.shape[-2:]
    if settings.derive != "none" and not DERIVATIONS[settings.derive].rotation:
        features = min(features, settings.components)
    return settings.penalty or min(trials, features)


def tuned_penalties(inputs: NDArray, targets: NDArray, folds: Folds, settings: Settings) -> NDArray:
    """(models, sets, folds): the penalty of least log-loss within each fold's training trials."""
    candidates = TUNING * penalty_for(inputs, settings)
    loss = np.zeros((len(candidates), len(inputs), len(targets), len(folds)))
    for number, labels in enumerate(targets):
        inner = [inner_folds(folds, labels.astype(np.intp), fold) for fold in range(len(folds))]
        train = np.concatenate([each.train for each in inner])
        pooled = replace(folds, train=train, test=np.concatenate([each.test for each in inner]))
        outer = np.repeat(range(len(folds)), [each.test.sum() for each in inner])
        for candidate, penalty in enumerate(candidates if len(pooled) else ()):
            scores = _fit("logistic", inputs, labels[None], pooled, settings, penalty).scores[:, 0]
            each = np.logaddexp(0, np.where(labels[pooled.trial], -scores, scores), dtype=float)
            loss[candidate, :, number] = each @ np.eye(len(folds))[outer]
    return candidates[loss.argmin(0)]


def _tuned(inputs: NDArray, targets: NDArray, folds: Folds, settings: Settings) -> Fit:
    start = perf_counter()
    chosen = tuned_penalties(inputs, targets, folds, settings)
    scores = np.zeros((len(inputs), len(targets), len(folds.fold)))
    for penalty in np.unique(chosen):
        fit = _fit("logistic", inputs, targets, folds, settings, penalty)
        np.copyto(scores, fit.scores, where=chosen[..., folds.fold] == penalty)
    return Fit(scores, replace(fit.cost, training=(perf_counter() - start) / chosen.size))


def _fit(
    classifier: object,
    inputs: NDArray,
    targets: NDArray,
    folds: Folds,
    settings: Settings,
    penalty: float,
    tolerance: float = TOLERANCE,
) -> Fit:
    if classifier == "logistic" and settings.derive == "none":
        return _batched(inputs, targets, folds, penalty, tolerance)
    tally = _Tally(classifier, (len(inputs), len(targets)), folds, penalty, settings.seed)
    derivation = DERIVATIONS.get(settings.derive)
    for model, (fold, train) in product(range(len(inputs)), enumerate(folds.train)):
        X = standardised(inputs[model], train)
        derived = Derived(X, None)
        for number, labels in enumerate(targets):
            if derivation and (derivation.supervised or not number):
                work.checkpoint()
                start = perf_counter()
                derived = derive(X, labels, train, settings)
                tally.training += perf_counter() - start
            tally.add((model, number), fold, derived.values, labels)
    return tally.fit()


def _batched(
    inputs: NDArray, targets: NDArray, folds: Folds, penalty: float, tolerance: float
) -> Fit:
    start = perf_counter()
    margins = fit_logistic(inputs, targets, folds.train, penalty, tolerance=tolerance).margins
    training = (perf_counter() - start) / margins[..., 0].size
    # The solver scores as it trains, so the product that scoring consists of is timed by itself.
    tested, weights = inputs[0, folds.test[0]].astype(float), np.ones(inputs.shape[2])
    start = perf_counter()
    np.add(tested @ weights, 1.0)
    return Fit(folds.held_out(margins), Cost(training, perf_counter() - start, weights.nbytes + 8))


class _Tally:
    """Trains an estimator for each fold, and gathers the scores and what they cost."""

    def __init__(
        self, classifier: object, shape: tuple[int, int], folds: Folds, penalty: float, seed: int
    ) -> None:
        self.classifier, self.folds, self.penalty, self.seed = classifier, folds, penalty, seed
        self.scores = np.zeros((*shape, len(folds.fold)))
        self.training = self.scoring = 0.0
        self.estimator: object = None

    def add(self, place: tuple[int, int], fold: int, X: NDArray, labels: NDArray) -> None:
        work.checkpoint()
        if not X.any():  # nothing varies, so all trials tie
            return
        train, test = self.folds.train[fold], self.folds.test[fold]
        problem = Problem(int(train.sum()), 1 / self.penalty)
        self.estimator = estimator = make_estimator(self.classifier, problem, self.seed)
        try:
            start = perf_counter()
            estimator.fit(X[train], labels[train].astype(int))
            trained = perf_counter()
            self.scores[place][self.folds.fold == fold] = log_odds(estimator, X[test])
        except (ValueError, TypeError, AttributeError) as error:
            raise InputError(f"The classifier {self.classifier} failed: {error}") from error
        self.training += trained - start
        self.scoring += perf_counter() - trained

    def fit(self) -> Fit:
        if not np.isfinite(self.scores).all():
            raise InputError(f"The classifier {self.classifier} gave scores that are not finite.")
        try:
            size = len(pickle.dumps(self.estimator))
        except (pickle.PicklingError, AttributeError, TypeError):  # such as one with a lambda
            size = 0
        fits = self.scores[..., 0].size * len(self.folds)
        return Fit(self.scores, Cost(self.training / fits, self.scoring / fits, size))
