"""The experts' shares, and the logistic regression that turns their sum into log-odds.

Both are learned from inner scores: those of a fold's training trials, by experts that saw neither
these trials nor the fold.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eegclass import work
from eegclass.models.combiners.stacked.splits import Batch, Flags
from eegclass.models.combiners.stacked.steps import TINY, Floats, Numbers

# Our own heuristic: a share grows as exp(k · β · artanh r). More trials make r more certain, so
# β = 3 + √trials / 6. k is the part of the experts' differences that chance does not explain.
LEAST_SHARPNESS = 3
SHARPNESS_DIVISOR = 6
CAUTION = 2  # k is 0 until the experts vary this many times as much as by chance
HIGHEST_CORRELATION = 0.99
FLAT = 1e-4  # an SD within cells below this share of the scores' size is rounding

# The logistic regression's wide priors keep it finite where the classes are fully separated.
SLOPE_SD = 5
INTERCEPT_SD = 10
LONGEST_STEP = 1.5  # of Newton's method, which overshoots where a class is rare
TOLERANCE = 0.02  # of the last step; the error that is left is about its square
MOST_STEPS = 100


@dataclass(frozen=True, eq=False)
class Weighing:
    """In each column, sum = Σ weight · expert's score − centre, and log-odds = a · sum + b."""

    shares: Floats  # (relabellings, columns, experts), which sum to 1 over the experts
    scales: Floats  # (relabellings, targets, experts): 1 / SD of the inner scores
    weights: Floats  # (relabellings, targets, columns, experts)
    centres: Floats  # (relabellings, targets, columns), like the next two
    slopes: Floats
    intercepts: Floats

    def sums(self, scores: Floats) -> Floats:
        """(relabellings, targets, experts, trials) → (relabellings, targets, columns, trials)."""
        return self.weights @ scores - self.centres[..., None]

    def log_odds(self, sums: Floats) -> Floats:
        return self.slopes[..., None] * sums + self.intercepts[..., None]


def weigh_fold(
    scores: Sequence[Floats], targets: Flags, batch: Batch, place: int, members: Flags
) -> Weighing:
    """For the batch's fold at `place`, from the scores of all the batch's fits."""
    trials, cells = batch.cells[place]
    if len(trials):
        inner = np.concatenate([scores[fit][..., part] for fit, part in batch.inner[place]], -1)
    else:  # nothing can be split off, so no expert has earned a say
        trials = np.flatnonzero(batch.fits[place].train)
        inner = np.zeros((*scores[place].shape[:3], len(trials)), np.float32)
        cells = np.array([len(trials)])
    return weigh(inner, targets[..., trials], cells, members)


def weigh(inner: Floats, targets: Flags, cells: Numbers, members: Flags) -> Weighing:
    """Learn from inner scores (relabellings, targets, experts, trials).

    `cells` are the lengths of the runs of trials that one fit scored in one stratum. Like the AUC,
    the shares compare trials only within these. `members` (columns, experts) says who serves where.
    """
    count = inner.shape[-1]
    truth = targets.astype(np.float32)
    centred, contrast = _within(inner, cells), _within(truth, cells)
    squares = np.vecdot(centred, centred)
    scales = (squares > FLAT**2 * np.vecdot(inner, inner)) * np.sqrt(count / (squares + TINY))
    spread = np.sqrt(count * np.vecdot(contrast, contrast))[..., None]
    correlations = (np.vecdot(centred, contrast[:, :, None]) * scales / (spread + TINY)).mean(1)
    shares = shares_of(correlations, count, members)

    weights = shares[:, None] * scales[:, :, None]
    sums = weights @ inner
    centre = sums.mean(-1)
    sums -= centre[..., None]
    squares = np.vecdot(sums, sums)
    factor = (squares > 0) * np.sqrt(count / (squares + TINY))
    sums *= factor[..., None]
    slopes, intercepts = calibrate(sums, truth[:, :, None])
    weights *= factor[..., None]
    return Weighing(shares, scales, weights, centre * factor, slopes, intercepts)


def shares_of(correlations: Floats, count: int, members: Flags) -> Floats:
    """Correlations (relabellings, experts) of `count` scores → (relabellings, columns, experts).

    Chance gives artanh r a variance of about 1 / count. As in the estimator of James and Stein
    (1961), the experts' differences count only as far as they exceed that.
    """
    merit = np.arctanh(correlations.clip(-HIGHEST_CORRELATION, HIGHEST_CORRELATION))[:, None]
    experts = members.sum(1, keepdims=True, dtype=np.float32)
    merit = merit - (merit * members).sum(-1, keepdims=True) / experts
    variance = (merit**2 * members).sum(-1, keepdims=True) / np.maximum(experts - 1, 1)
    beyond_chance = np.maximum(variance - CAUTION / count, 0) / (variance + TINY)
    sharpness = LEAST_SHARPNESS + count**0.5 / SHARPNESS_DIVISOR
    merit = np.where(members, beyond_chance * sharpness * merit, -np.inf)
    shares = np.exp(merit - merit.max(-1, keepdims=True))
    return shares / shares.sum(-1, keepdims=True)


def _within(values: Floats, cells: Numbers) -> Floats:
    """Less the mean of each cell."""
    means = np.add.reduceat(values, np.cumsum(cells) - cells, axis=-1) / cells.astype(np.float32)
    return values - np.repeat(means, cells, axis=-1)


def calibrate(scores: Floats, truth: Floats) -> tuple[Floats, Floats]:
    """The slope a and intercept b of a logistic regression on standardised scores (..., trials).

    It maximises log-likelihood + log a − a² / 2 SLOPE_SD² − b² / 2 INTERCEPT_SD².
    The logarithm keeps the slope positive, so that scores which point the wrong way are never
    turned round.
    """
    shape, count = scores.shape[:-1], scores.shape[-1]
    hits = np.vecdot(scores, truth).ravel().astype(float)
    positives = np.broadcast_to(truth.sum(-1, dtype=float), shape).ravel()
    scores = scores.reshape(-1, count)

    # The start solves the quadratic approximation at a = 0, which suits scores that say little.
    share = (positives + 0.5) / (count + 1)
    curvature = count * share * (1 - share) + SLOPE_SD**-2
    slope = (hits + np.sqrt(hits**2 + 4 * curvature)) / (2 * curvature)
    slope, intercept = np.minimum(slope, LONGEST_STEP), np.log(share / (1 - share))

    active = np.arange(len(scores))
    for _ in range(MOST_STEPS):
        work.checkpoint()
        a, b = slope[active], intercept[active]
        step_a, step_b = _newton_step(scores[active], hits[active], positives[active], a, b)
        length = np.maximum(np.abs(step_a), np.abs(step_b))
        shortened = np.maximum(1, np.maximum(length / LONGEST_STEP, -2 * step_a / a))
        slope[active], intercept[active] = a + step_a / shortened, b + step_b / shortened
        active = active[(length > TOLERANCE) | (np.abs(step_a) > TOLERANCE * a)]
        if not len(active):
            break
    else:
        raise FloatingPointError("The combined model's logistic regression did not converge.")
    return slope.reshape(shape).astype(np.float32), intercept.reshape(shape).astype(np.float32)


def _newton_step(
    scores: Floats, hits: np.ndarray, positives: np.ndarray, a: np.ndarray, b: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    chance = scores * (a / 2).astype(np.float32)[:, None]
    chance += (b / 2).astype(np.float32)[:, None]
    np.tanh(chance, out=chance)
    chance += 1
    chance /= 2
    variance = chance * (1 - chance)
    leverage = variance * scores
    rise_a = hits - np.vecdot(chance, scores) + 1 / a - a / SLOPE_SD**2
    rise_b = positives - chance.sum(1) - b / INTERCEPT_SD**2
    aa = np.vecdot(leverage, scores) + 1 / a**2 + SLOPE_SD**-2
    ab = leverage.sum(1).astype(float)
    bb = variance.sum(1).astype(float) + INTERCEPT_SD**-2
    determinant = aa * bb - ab**2
    return (bb * rise_a - ab * rise_b) / determinant, (aa * rise_b - ab * rise_a) / determinant
