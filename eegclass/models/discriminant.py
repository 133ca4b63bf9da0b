"""Linear discriminant analysis with shrinkage, also for thousands of features."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from eegclass.models.estimators import Problem


class ShrinkageLDA:
    """scikit-learn's LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto"), for two classes.

    The pooled covariance is a diagonal D plus UᵀU, with one row of U per trial. Where features
    outnumber trials, Woodbury's identity solves it in trials × trials, which scikit-learn does not.
    """

    def fit(self, X: NDArray, labels: NDArray) -> Self:
        y = labels == 1
        diagonal, rows, means = np.zeros(X.shape[1]), [], []
        for members in X[~y], X[y]:
            centred = members - members.mean(0)
            sd = np.where(np.ptp(members, axis=0) > 0, centred.std(0), 1)
            standard = centred / sd
            shrinkage = _ledoit_wolf(standard)
            diagonal += len(members) / len(X) * shrinkage * np.mean(standard**2) * sd**2
            rows.append(centred * np.sqrt((1 - shrinkage) / len(X)))
            means.append(members.mean(0))
        # A class of two trials gets no shrinkage, and the floor keeps its covariance invertible.
        self.weights = _solve(np.maximum(diagonal, 1e-9), np.vstack(rows), means[1] - means[0])
        self.intercept = np.log(y.sum() / (~y).sum()) - self.weights @ (means[0] + means[1]) / 2
        return self

    def decision_function(self, X: NDArray) -> NDArray:
        return X @ self.weights + self.intercept


def shrinkage_lda(problem: Problem) -> ShrinkageLDA:
    return ShrinkageLDA()


def _ledoit_wolf(centred: NDArray) -> float:
    """The share of the covariance to replace by a multiple of I (Ledoit and Wolf 2004)."""
    trials, features = centred.shape
    gram = centred @ centred.T if features > trials else centred.T @ centred
    squares, lengths = np.sum(gram**2) / trials**2, np.sum(centred**2, axis=1)
    noise = (np.mean(lengths**2) - squares) / trials
    distance = squares - lengths.mean() ** 2 / features
    return float(np.clip(noise / distance, 0, 1)) if features > 1 and distance > 0 else 0.0


def _solve(diagonal: NDArray, rows: NDArray, right: NDArray) -> NDArray:
    """(D + UᵀU)⁻¹ b."""
    if rows.shape[1] <= len(rows):
        return np.linalg.solve(np.diag(diagonal) + rows.T @ rows, right)
    scaled = rows / diagonal
    inner = np.eye(len(rows)) + scaled @ rows.T
    return right / diagonal - np.linalg.solve(inner, scaled @ right) @ scaled
