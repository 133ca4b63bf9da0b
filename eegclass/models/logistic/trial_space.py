"""Fits whose coordinates are the margins: for models with many features or few trials."""

from collections.abc import Callable

import numpy as np

from eegclass import work
from eegclass.models.logistic.descent import Fits, Preconditioner, descend
from eegclass.models.logistic.matrices import diagonal, gram, inverse, parts_of_sum, times
from eegclass.models.logistic.standardising import centre_of, fold_variances

MOST_CORRECTIONS = 12
FLOAT32_STIFFNESS = 8  # features / λ, up to which float32 is exact enough
TINY_PENALTY = 1 / 16  # × trials


class TrialSpace:
    """With Z = X − centre and R = 4λ · diag(variances), margins are ZR⁻¹Zᵀ · pull + intercept.

    If `curvature` has a row for each fold, so has the Gram matrix K = ZR⁻¹Zᵀ. Otherwise folds share
    an approximate one, and passes over the features correct the margins. X is never copied whole.
    """

    def __init__(
        self,
        X: np.ndarray,
        train: np.ndarray,
        penalty: np.ndarray,
        curvature: np.ndarray,
        sets: int,
    ) -> None:
        models, trials, features = X.shape
        self.X, self.train, self.stiffness = X, train, features / penalty.min()
        self.shared = curvature.shape[1] < len(train)
        # Corrections make up for a rounded Gram matrix, unless the penalty is tiny. With few label
        # sets they cost less than float64 does.
        thrifty = self.stiffness > FLOAT32_STIFFNESS and sets < trials / 4
        rounded = (self.shared or thrifty) and penalty.min() > TINY_PENALTY * trials
        self.corrected = self.shared or rounded
        dtype = np.float32 if rounded else curvature.dtype
        self.chunks = parts_of_sum(features, trials, models * curvature.shape[1])
        self.centre = np.empty((models, 1, features), X.dtype)
        self.scale = np.empty((models, len(train), 1, features), dtype)  # R⁻¹
        self.sound = np.ones((models, len(train)), bool)

        def part(chunk: slice) -> np.ndarray:
            centre = self.centre[..., chunk] = centre_of(X[..., chunk])
            centred = self._centred(chunk)
            variance, sound = fold_variances(X[..., chunk], centre, centred[:, 0], train)
            self.sound[~sound] = False
            scale = self.scale[..., chunk]
            scale[:, :, 0] = (0.25 / penalty[:, None]).astype(dtype) / variance
            scaled = centred * np.sqrt(scale.mean(1, keepdims=True) if self.shared else scale)
            return gram(scaled)

        self.gram = self._summed(part, curvature.dtype)
        self.flat = ~self.gram.any((1, 2, 3))
        self.curvature, self.precondition = curvature, self.preconditioner(curvature)

    def to_gradient(self, slopes: np.ndarray) -> np.ndarray:
        return slopes

    def to_margins(self, step: np.ndarray) -> np.ndarray:
        return step

    def preconditioner(self, curvature: np.ndarray) -> Preconditioner:
        """The Newton step z = Ka + b solves a + Wz = gradient, with Σa = 0."""
        used = self.train.any(0) if self.shared else self.train[:, None]
        curvature = np.maximum(curvature, 0.01 * curvature.mean(-1, keepdims=True)) * used
        root = np.sqrt(curvature)
        outer = root * root.mT
        system = self.gram * outer
        diagonal(system)[:] += 1
        solved = inverse(system) * outer  # (K + W⁻¹)⁻¹
        hat, level = times(solved, self.gram), solved.sum(-1, keepdims=True)
        hat += level / level.sum(-2, keepdims=True) * (1 - hat.sum(-2, keepdims=True))
        hat /= np.where(used, curvature, np.inf).mT

        def precondition(gradient: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            step = times(gradient, hat)
            pull = curvature * step
            return step, np.subtract(gradient, pull, out=pull)

        return precondition

    def fit(self, y: np.ndarray, tolerance: float) -> tuple[Fits, np.ndarray]:
        fits = Fits.start(self, y, self.train, self.X.shape[:2])
        for _ in range(MOST_CORRECTIONS):
            converged = descend(self, fits, tolerance)
            # This also catches rounding errors, which a badly conditioned Gram matrix magnifies.
            drift = self._exact_margins(fits.pull)
            drift -= fits.margins
            drift -= drift[..., :1].copy()  # the intercept is free
            fits.margins += drift
            fits.margins[self.flat] = fits.margins[self.flat, ..., :1]  # exact ties: AUC 0.5
            settled = max(drift.max(), -drift.min()) < tolerance / 4
            if settled or not converged.all():
                break
        if not settled:
            converged &= abs(drift).max(-1) < tolerance / 4
        # The intercept is right only if the pull sums to 0, and rounding can spoil that.
        leak = np.einsum("...i->...", fits.pull) / fits.curvature.sum(-1)
        return fits, converged & (abs(leak) < tolerance / 4)

    def weights(self, fits: Fits) -> np.ndarray:
        def part(chunk: slice) -> np.ndarray:
            return self._weights(fits.pull, self._centred(chunk), chunk)

        return np.concatenate(list(work.spread(part, self.chunks)), -1)

    def _exact_margins(self, pull: np.ndarray) -> np.ndarray:
        def part(chunk: slice) -> np.ndarray:
            centred = self._centred(chunk)
            return times(self._weights(pull, centred, chunk), centred.mT)

        return self._summed(part, pull.dtype) if self.corrected else times(pull, self.gram)

    def _weights(self, pull: np.ndarray, centred: np.ndarray, chunk: slice) -> np.ndarray:
        return times(pull.astype(centred.dtype), centred) * self.scale[..., chunk]

    def _centred(self, chunk: slice) -> np.ndarray:
        X = self.X[..., chunk]
        centred = np.empty(X.shape, self.scale.dtype)
        return np.subtract(X, self.centre[..., chunk], out=centred)[:, None]

    def _summed(self, part: Callable[[slice], np.ndarray], dtype: np.dtype) -> np.ndarray:
        parts = work.spread(part, self.chunks)
        return sum(parts, next(parts).astype(dtype, copy=False))
