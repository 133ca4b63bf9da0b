"""The slow, sure way: Newton's method in float64, on one fold's own standardised features."""

import numpy as np

from eegclass import work
from eegclass.errors import InputError
from eegclass.models.logistic.matrices import diagonal
from eegclass.work import slices

MOST_STEPS = 200


def fit_exactly(
    X: np.ndarray, y: np.ndarray, train: np.ndarray, penalty: float, tolerance: float, weights: bool
) -> tuple[np.ndarray, np.ndarray | None]:
    """Margins (sets, trials) and weights (sets, features) for X (trials, features) and one mask."""
    trials, features = X.shape
    wide = features > trials
    chunks = slices(features, max(256, 2**18 / trials) if wide else features)
    if wide:  # The weights lie in the span of the training trials: use an orthonormal basis of it.
        gram = np.zeros((trials, trials))
        for part in work.spread(lambda chunk: _gram(X[:, chunk], train), chunks):
            gram += part
        values, vectors = np.linalg.eigh(gram[train][:, train])
        kept = values > 1e-14 * values[-1]
        basis = vectors[:, kept] / np.sqrt(values[kept])
        design = gram[:, train] @ basis
    else:
        design, scale = _standardised(X, train)
    design = np.column_stack([design, np.ones(trials)])
    training = design[train]
    solution = np.concatenate(
        [
            _newton(training, y[sets][:, train], penalty, tolerance)
            for sets in slices(len(y), 2**19 / training.size)
        ]
    )
    margins = solution @ design.T
    if not weights:
        return margins, None
    if not wide:
        return margins, solution[:, :-1] * scale
    dual = solution[:, :-1] @ basis.T
    parts = (_standardised(X[:, chunk], train) for chunk in chunks)
    return margins, np.hstack([dual @ standard[train] * scale for standard, scale in parts])


def _gram(X: np.ndarray, train: np.ndarray) -> np.ndarray:
    standard, _ = _standardised(X, train)
    return standard @ standard.T


def _standardised(X: np.ndarray, train: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The features, and 1 / SD. That is 0 for one that scikit-learn's rule calls constant."""
    work.checkpoint()
    if not np.isfinite(X).all():
        raise InputError(
            "The features hold NaN or infinite values. Leave out those trials or channels."
        )
    unit = abs(X[train]).max(0).astype(float)  # keeps the squares in range
    unit[unit == 0] = 1
    scaled = X / unit
    mean, sd = scaled[train].mean(0), scaled[train].std(0)
    sd[sd <= train.sum() * np.finfo(float).eps * abs(mean)] = np.inf
    return (scaled - mean) / sd, 1 / sd / unit


def _newton(design: np.ndarray, y: np.ndarray, penalty: float, tolerance: float) -> np.ndarray:
    """Minimise Σ log(1 + exp(−s · Aw)) + λ/2 · |w|², sparing the last weight, for each set."""
    signs = np.where(y, 1.0, -1.0)
    ridge = np.append(np.full(design.shape[1] - 1, penalty), 0)
    solution = np.zeros((len(y), len(ridge)))
    left = np.arange(len(y))

    def losses(w: np.ndarray) -> np.ndarray:
        return np.logaddexp(0, -signs[left] * (w @ design.T))

    for _ in range(MOST_STEPS):
        work.checkpoint()
        w = solution[left]
        loss = losses(w)
        miss = -np.expm1(-loss)  # the probability of the wrong class
        gradient = ridge * w - (signs[left] * miss) @ design
        weighted = design * np.sqrt(miss * np.exp(-loss))[..., None]
        hessian = weighted.mT @ weighted
        diagonal(hessian)[:] += ridge
        try:
            step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
        except np.linalg.LinAlgError:
            break
        done = abs(step @ design.T).max(1) < tolerance / 10
        before = loss.sum(1) + w**2 @ ridge / 2
        for _ in range(50):
            worse = losses(w - step).sum(1) + (w - step) ** 2 @ ridge / 2 > before * (1 + 1e-12)
            if not worse.any():
                break
            step[worse] /= 2
        solution[left] -= step
        left = left[~done]
        if not left.size:
            return solution
    raise InputError(
        f"Logistic regression did not converge with the penalty {penalty:g} (C = {1 / penalty:g}). "
        "Use a larger penalty, that is, a smaller C."
    )
