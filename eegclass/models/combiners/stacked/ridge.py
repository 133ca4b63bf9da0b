"""Ridge regression for many sets of training trials, from one factorisation.

Let X be the centred features of all trials that any fit trains on, L Lᵀ = Xᵀ X + λ I, and
U = [X L⁻ᵀ, 1/√n]. A fit that leaves out the trials h scores a trial u as

    u (I − U_hᵀ U_h)⁻¹ · Σ (y − ȳ) U,    with the sum over its training trials.

The first factor needs no label, and no label of a trial in h enters the second. Every matrix is
as small as the fewer of trials and features allow.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular

from eegclass import work
from eegclass.models.combiners.stacked.rules import RIDGE_PENALTY
from eegclass.models.combiners.stacked.splits import Batch, Split
from eegclass.models.combiners.stacked.steps import Floats

MOST_VALUES = 1 << 21  # in one product
JITTER = 1e-3  # of the mean diagonal: lifts the trials' singular Gram matrix above its rounding


class Ridge:
    def __init__(self, features: Floats, batch: Batch) -> None:
        self._features = features.reshape(len(features), -1)
        self._training = training = batch.training
        self._centre = self._features[training].mean(0)
        values = self._features - self._centre
        variance = float(np.vecdot(values, values)[training].mean()) or 1.0

        self._trial_root = None
        if len(training) < values.shape[1]:  # the same inner products, in fewer columns
            products = values @ values[training].T
            self._trial_root = _root(products[training], JITTER * variance)
            values = _divided(products, self._trial_root)
        self._root = _root(_gram(values[training]), RIDGE_PENALTY * variance)
        intercept = np.full((len(values), 1), len(training) ** -0.5, np.float32)
        self.basis = np.hstack([_divided(values, self._root), intercept])
        self._readouts = [self._readout(fit) for fit in batch.fits]

    def scores(self, fit: int, difference: Floats) -> Floats:
        """The class differences of `basis` (sets, columns) → (sets, the fit's scored trials)."""
        return difference @ self._readouts[fit].T

    def weights(self, difference: Floats) -> Floats:
        """(sets, features), for a fit to all of the batch's training trials."""
        weights = solve_triangular(self._root, difference[:, :-1].T, lower=True, trans="T")
        if self._trial_root is None:
            return weights.T
        dual = solve_triangular(self._trial_root, weights, lower=True, trans="T")
        return dual.T @ (self._features[self._training] - self._centre)

    def _readout(self, fit: Split) -> Floats:
        """u (I − U_hᵀ U_h)⁻¹ for each scored trial."""
        left_out = self._training[~fit.train[self._training]]
        if not len(left_out) or not len(fit.scored):
            return self.basis[fit.scored]
        held = self.basis[left_out]
        if len(left_out) >= held.shape[1]:
            return _downdated(_gram(held), self.basis[fit.scored].T).T
        # Woodbury's identity, which is shorter if all the scored trials are among those left out.
        chosen = np.equal.outer(left_out, fit.scored)
        if chosen.any(0).all():
            return _downdated(_gram(held.T), chosen.astype(np.float32)).T @ held
        scored = self.basis[fit.scored]
        return scored + _downdated(_gram(held.T), held @ scored.T).T @ held


def _parts(values: Floats) -> Iterator[Floats]:
    """Runs of rows, between which the work can be cancelled."""
    for rows in work.slices(len(values), MOST_VALUES / values.shape[1]):
        work.checkpoint()
        yield values[rows]


def _gram(values: Floats) -> Floats:
    gram = np.zeros((values.shape[1], values.shape[1]), np.float32)
    for part in _parts(values):
        gram += part.T @ part
    return gram


def _root(gram: Floats, added: float) -> Floats:
    """The lower Cholesky factor of gram + added · I."""
    work.checkpoint()
    matrix = gram.astype(float)
    matrix[np.diag_indices(len(matrix))] += added
    return cholesky(matrix, lower=True, overwrite_a=True, check_finite=False).astype(np.float32)


def _divided(values: Floats, root: Floats) -> Floats:
    """values · root⁻ᵀ, in place of the values."""
    for part in _parts(values):
        part[:] = solve_triangular(root, part.T, lower=True, check_finite=False).T
    return values


def _downdated(gram: Floats, right: Floats) -> Floats:
    """(I − gram)⁻¹ right."""
    work.checkpoint()
    factor = cho_factor(np.eye(len(gram), dtype=np.float32) - gram, check_finite=False)
    return cho_solve(factor, right, check_finite=False)
