"""Features derived from others. They are fitted to a fold's training trials alone."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eegclass.models.relevance import correlation, information
from eegclass.settings import Settings
from eegclass.settings.catalogue import DERIVATIONS, load

Mask = NDArray[np.bool_]


class Derived(NamedTuple):
    values: NDArray  # (trials, count)
    axes: NDArray | None  # (features, count), where values = standardised features @ axes


def scaling(inputs: NDArray, train: Mask) -> tuple[NDArray, NDArray]:
    """Each feature's mean and SD over the training trials. A constant's SD is infinite."""
    seen = inputs[train].astype(float)
    return seen.mean(0), np.where(np.ptp(seen, axis=0) > 0, seen.std(0), np.inf)


def standardised(inputs: NDArray, train: Mask) -> NDArray:
    mean, sd = scaling(inputs, train)
    return (inputs - mean) / sd


def principal_components(X: NDArray, train: Mask, count: int) -> Derived:
    """Up to `count` components, largest first, from the smaller of XᵀX and XXᵀ.

    They are not whitened, so all of them together give the same L2 model as the features do.
    """
    seen = X[train]
    wide = seen.shape[1] > len(seen)
    variances, vectors = np.linalg.eigh(seen @ seen.T if wide else seen.T @ seen)
    real = np.flatnonzero(variances > 1e-10 * variances[-1])[::-1][:count]
    axes = seen.T @ (vectors[:, real] / np.sqrt(variances[real])) if wide else vectors[:, real]
    return Derived(X @ axes, axes)


def components(X: NDArray, labels: Mask, train: Mask, count: int, seed: int) -> Derived:
    return principal_components(X, train, count)


def distances(X: NDArray, labels: Mask, train: Mask, count: int, seed: int) -> Derived:
    from sklearn.cluster import KMeans

    count = min(count, len({trial.tobytes() for trial in X[train]}))
    centres = KMeans(count, n_init=1, random_state=seed).fit(X[train])
    return Derived(standardised(centres.transform(X), train), None)


def _best_by(
    score: Callable[[NDArray, Mask], NDArray],
    X: NDArray,
    labels: Mask,
    train: Mask,
    count: int,
    seed: int,
) -> Derived:
    best = np.sort(np.argsort(abs(score(X[train], labels[train])), kind="stable")[-count:])
    return Derived(X[:, best], np.arange(X.shape[1])[:, None] == best)


by_correlation, by_information = partial(_best_by, correlation), partial(_best_by, information)


def derive(X: NDArray, labels: Mask, train: Mask, settings: Settings) -> Derived:
    """From standardised (trials, features), as the settings ask."""
    fit = load(DERIVATIONS[settings.derive].code)
    return fit(X, labels, train, settings.components, settings.seed)
