"""Preconditioned nonlinear conjugate gradients, on a block of fits at once.

Arrays are (models, folds, sets, trials or coordinates). They hold half margins h, half the
log-odds, because with labels s = ±1 the loss then has slope tanh(h) − s and curvature
1 − tanh²(h), and tanh is the fastest sigmoid in numpy. In these units the penalty is 4λ.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from eegclass import work

# Takes a gradient to an approximate Newton step, and to that step's change of the pull.
Preconditioner = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
Direction = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]

MOST_STEPS = 120
REVIEWS = (2, 5, 10, 18, 30, 50, 80)  # the steps at which the preconditioner may be renewed
# A step's rate is its size over that of the step before. These limits affect only the speed.
PLAIN_RATE = 0.35  # plain steps serve up to here
SLOW_RATE = 0.25  # beyond this, a new preconditioner may pay
STALE = 0.3  # and it is built if the curvature has moved by this share


class Space(Protocol):
    """The coordinates in which a block of models is fitted."""

    curvature: np.ndarray  # (models or 1, folds or 1, 1, trials), assumed by `precondition`
    precondition: Preconditioner
    stiffness: float  # features / λ, which grows as the fit gets harder

    def to_gradient(self, slopes: np.ndarray) -> np.ndarray: ...

    def to_margins(self, step: np.ndarray) -> np.ndarray: ...

    def preconditioner(self, curvature: np.ndarray) -> Preconditioner: ...


@dataclass
class Fits:
    """A block of fits under way. `descend` moves them in place."""

    signs: np.ndarray  # labels, ±1
    train: np.ndarray  # 1 for a training trial, else 0
    margins: np.ndarray
    pull: np.ndarray  # the gradient of the penalty, which is linear in the weights
    curvature: np.ndarray
    precondition: Preconditioner

    @classmethod
    def start(
        cls, space: Space, y: np.ndarray, train: np.ndarray, shape: tuple[int, int]
    ) -> "Fits":
        """Begin at the best intercept. `shape` is the number of models and of coordinates."""
        dtype, rows = space.curvature.dtype, (len(train), len(y))
        # Stored in full, because numpy is slow to broadcast along short rows.
        signs, mask = np.empty((2, *rows, y.shape[1]), dtype)
        signs[:], mask[:] = 2 * y.astype(dtype) - 1, train[:, None].astype(dtype)
        margins = np.empty((shape[0], *signs.shape), dtype)
        margins[:] = np.arctanh(mask[:, 0] @ signs[0].T / mask[:, :1].sum(-1))[..., None]
        pull = np.zeros((shape[0], *rows, shape[1]), dtype)
        return cls(signs, mask, margins, pull, space.curvature, space.precondition)


def descend(space: Space, fits: Fits, tolerance: float) -> np.ndarray:
    """Minimise the penalised loss. Returns which (model, fold, set) converged.

    Plain steps, of length 1, cost half as much as conjugate ones, and serve while they shrink fast.
    """
    goal = tolerance / 2 / max(1, space.stiffness) ** 0.5
    plain, previous = space.stiffness <= 2, None
    size, rate = np.inf, 0.0  # the largest change of a margin, and its ratio to the one before
    for count in range(MOST_STEPS):
        work.checkpoint()
        slopes = np.tanh(fits.margins)
        plain = plain and rate < PLAIN_RATE
        if not plain:
            curvature = np.square(slopes)
            np.subtract(1, curvature, out=curvature)
            curvature *= fits.train
            if count in REVIEWS and rate > SLOW_RATE and _renew(space, fits, curvature):
                previous = None
        slopes -= fits.signs
        slopes *= fits.train
        gradient = space.to_gradient(slopes)
        gradient += fits.pull
        step, pull = fits.precondition(gradient)
        if plain:
            change, intended = space.to_margins(step), 0.0
        else:
            previous = _conjugate(gradient, step, pull, previous)
            change = space.to_margins(step)
            curvature *= change  # the line search is one Newton step
            bend = np.vecdot(curvature, change) + np.vecdot(step, pull)
            length = _ratio(np.vecdot(gradient, step), bend, 100)
            intended = _largest(change)  # a line search that stalls must not pass for convergence
            change, pull = length * change, length * pull

        last_size, last_rate, size = size, rate, max(_move(fits, change, pull), intended)
        rate = size / max(last_size, 1e-30)
        # The steps to come add up to more, the slower the descent. One short step may be luck.
        slowness = max(1, count / 5) * (min(1, 3 * max(rate, last_rate)) if count > 1 else 1)
        if count and max(size, last_size * last_rate / 2) * slowness < goal:
            return np.ones(change.shape[:-1], bool)
    return abs(space.to_margins(step)).max(-1) * MOST_STEPS**2 < goal


def _conjugate(
    gradient: np.ndarray, step: np.ndarray, pull: np.ndarray, previous: Direction | None
) -> Direction:
    """Add Polak and Ribière's share of the previous direction to `step` and `pull`."""
    progress = np.vecdot(gradient, step)
    if previous is not None:
        old_gradient, old_progress, old_step, old_pull = previous
        share = _ratio(progress - np.vecdot(old_gradient, step), old_progress, 2)
        step += share * old_step
        pull += share * old_pull
    return gradient, progress, step, pull


def _move(fits: Fits, change: np.ndarray, pull: np.ndarray) -> float:
    """Take a step, shortened if it leaps beyond the reach of the curvature. Returns its size."""
    size = _largest(change)
    if size > 2:
        reach = 2 + abs(fits.margins).max(-1, keepdims=True) / 2
        damping = 1 / np.maximum(1, abs(change).max(-1, keepdims=True) / reach)
        change, pull = damping * change, damping * pull
    fits.margins -= change
    fits.pull -= pull
    return size


def _largest(change: np.ndarray) -> float:
    return float(max(change.max(), -change.min()))


def _ratio(above: np.ndarray, below: np.ndarray, most: float) -> np.ndarray:
    """Kept from 0 to `most`, since for a fit that has converged both are only rounding errors."""
    return np.minimum(np.maximum(above, 0) / np.maximum(below, 1e-30), most)[..., None]


def _renew(space: Space, fits: Fits, curvature: np.ndarray) -> bool:
    """Rebuild the preconditioner if the curvature has left the one that it assumes."""
    mean = curvature.mean(2 if fits.curvature.shape[1] > 1 else (1, 2), keepdims=True)
    if not abs(mean - fits.curvature).sum() > STALE * mean.sum():
        return False
    fits.curvature, fits.precondition = mean, space.preconditioner(mean)
    return True
