"""Checks a batch of logistic regressions, cuts it into blocks and chooses how to fit them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from eegclass import work
from eegclass.errors import InputError
from eegclass.models.logistic.feature_space import FeatureSpace
from eegclass.models.logistic.newton import fit_exactly
from eegclass.models.logistic.trial_space import FLOAT32_STIFFNESS, TrialSpace
from eegclass.work import slices

TOLERANCE = 1e-3  # in the log-odds
BLOCK = 2**17  # margins fitted at once, so that a step's arrays stay in the cache
FEW_SETS = 50  # a block takes more models rather than more label sets than this at once
MOST_FOLDS = 16  # in one block
HUGE_PENALTY = 1e3  # × trials: beyond it, float32 would round the trials' margins into ties
FITTED_CURVATURE = 0.85  # fitted margins take the loss's curvature below its 1 at the start


@dataclass(frozen=True)
class LogisticFit:
    """Fitted models: margins = X · weights + intercept, in the features' own units."""

    margins: np.ndarray  # (models, sets, folds, trials) log-odds, training and held out
    weights: np.ndarray | None = None  # (models, sets, folds, features)
    intercept: np.ndarray | None = None  # (models, sets, folds)


@work.one_blas_thread()
def fit_logistic(
    X: np.ndarray,
    y: np.ndarray,
    train: np.ndarray,
    penalty: ArrayLike | None = None,
    *,
    weights: bool = False,
    tolerance: float = TOLERANCE,
) -> LogisticFit:
    """Fit every model to every set of labels on every fold.

    Each fit standardises the features on its training trials, then minimises
    Σ log(1 + exp(∓margin)) + λ/2 · |weights|² over them, with a free intercept.

    X is (models, trials, features). y is (sets, trials) and train is (folds, trials), both bool.
    `penalty` is λ = 1/C: one number, or one per fold. None means min(trials, features).
    `tolerance` is the error allowed in the log-odds.
    """
    X, y, train = np.asarray(X), np.asarray(y, bool), np.asarray(train, bool)
    _check(X, y, train)
    if X.dtype not in (np.float32, np.float64):
        X = X.astype(float)
    batch = _Batch(X, y, train, _penalties(penalty, X, train), weights, tolerance)
    blocks = list(batch.blocks())
    with np.errstate(all="ignore"):
        list(work.spread(batch.fit_quickly, blocks))
        list(work.spread(batch.fit_surely, np.argwhere(~batch.converged.all(-1))))
    return batch.result()


class _Batch:
    """The fits of one call. Results are stored as (models, folds, sets, …)."""

    def __init__(
        self,
        X: np.ndarray,
        y: np.ndarray,
        train: np.ndarray,
        penalty: np.ndarray,
        weights: bool,
        tolerance: float,
    ) -> None:
        self.X, self.y, self.train, self.penalty, self.tolerance = X, y, train, penalty, tolerance
        models, trials, features = X.shape
        shape = models, len(train), len(y)
        faint = penalty.max(initial=0) > HUGE_PENALTY * trials
        self.margins = np.empty((*shape, trials), np.float64 if faint else np.float32)
        self.weights = np.empty((*shape, features)) if weights else None
        self.converged = np.zeros(shape, bool)

    def blocks(self) -> Iterator[tuple[slice, np.ndarray]]:
        """Models and folds that are fitted together. Folds must be alike to share a Hessian."""
        if not self.converged.size:
            return
        models, trials, features = self.X.shape
        sizes = np.column_stack([self.penalty, self.train.sum(1)])
        kinds = np.log2(sizes.max(0) / sizes).astype(int) @ [64, 1]
        for kind in sorted(set(kinds)):
            alike = np.flatnonzero(kinds == kind)
            for part in slices(len(alike), MOST_FOLDS):
                folds = alike[part]
                load = trials * max(len(folds) * min(len(self.y), FEW_SETS), features / 6)
                yield from ((some, folds) for some in slices(models, BLOCK / load))

    def fit_quickly(self, block: tuple[slice, np.ndarray]) -> None:
        """Fits that fail here stay unconverged, which hands them to `fit_surely`."""
        models, folds = block
        try:
            space = self._space(models, folds)
        except np.linalg.LinAlgError:
            return

        def fit(sets: slice) -> None:
            try:
                fits, converged = space.fit(self.y[sets], self.tolerance)
            except np.linalg.LinAlgError:
                return
            self.converged[models, folds, sets] = converged & space.sound[..., None]
            self.margins[models, folds, sets] = 2 * fits.margins
            if self.weights is not None:
                self.weights[models, folds, sets] = 2 * space.weights(fits)

        load = space.sound.size * self.X.shape[1]
        list(work.spread(fit, slices(len(self.y), max(12, 1.5 * BLOCK / load))))

    def _space(self, models: slice, folds: np.ndarray) -> FeatureSpace | TrialSpace:
        """Every choice gives the same fit, so these ratios affect only the speed."""
        X, train, penalty = self.X[models], self.train[folds], self.penalty[folds]
        (trials, features), sets = X.shape[1:], len(self.y)
        many = sets >= min(trials, features) / 4
        by_trials = features > (trials / 2.5 if many else trials * 1.25)
        per_fold = many or (by_trials and trials <= 64 * sets)

        share = self.y.mean(1)  # of positives
        curvature = train * min(FITTED_CURVATURE, (4 * share * (1 - share)).mean())
        if not per_fold:
            curvature = curvature.mean(0, keepdims=True)
        stiff = features > FLOAT32_STIFFNESS * penalty.min()
        dtype = np.float64 if stiff else self.margins.dtype
        problem = X, train, penalty, curvature[None, :, None].astype(dtype)
        return TrialSpace(*problem, sets) if by_trials else FeatureSpace(*problem)

    def fit_surely(self, place: np.ndarray) -> None:
        model, fold = place
        sets = ~self.converged[model, fold]
        problem = self.X[model], self.y[sets], self.train[fold], self.penalty[fold]
        margins, weights = fit_exactly(*problem, self.tolerance, self.weights is not None)
        self.margins[model, fold, sets] = margins
        if self.weights is not None:
            self.weights[model, fold, sets] = weights

    def result(self) -> LogisticFit:
        margins = self.margins.swapaxes(1, 2)
        if self.weights is None:
            return LogisticFit(margins)
        # Read off a training trial, so that the weights' rounding cancels even at a large offset.
        trial = self.train.argmax(1)
        intercept = margins[:, :, np.arange(len(trial)), trial].astype(float)
        for fold, first in enumerate(trial):
            intercept[..., fold] -= np.vecdot(self.weights[:, fold], self.X[:, first, None])
        return LogisticFit(margins, self.weights.swapaxes(1, 2), intercept)


def _check(X: np.ndarray, y: np.ndarray, train: np.ndarray) -> None:
    if X.ndim != 3 or 0 in X.shape[1:] or not y.shape[1:] == train.shape[1:] == X.shape[1:2]:
        raise InputError(
            "The shapes must be (models, trials, features), (sets, trials) and (folds, trials), "
            f"but they are {X.shape}, {y.shape} and {train.shape}."
        )
    positives = y.astype(np.float32) @ train.T.astype(np.float32)
    if ((positives == 0) | (positives == train.sum(1))).any():
        raise InputError(
            "The training trials of a fold lack a class. Use more trials of the smaller class."
        )


def _penalties(penalty: ArrayLike | None, X: np.ndarray, train: np.ndarray) -> np.ndarray:
    values = np.asarray(min(X.shape[1:]) if penalty is None else penalty, float)
    if values.shape not in ((), (len(train),)) or not ((values > 0) & (values < np.inf)).all():
        raise InputError(
            f"The penalty must be a finite number above 0, or one for each fold, not {values}."
        )
    return np.broadcast_to(values, len(train))
