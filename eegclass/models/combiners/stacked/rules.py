"""How an expert turns the difference between the classes into weights for its features.

The class difference is M = Σ (y − ȳ) x over the training trials, as (rows, columns). With few
trials it is mostly noise. Each rule keeps the part of it that one kind of effect would leave.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eegclass.models.combiners.stacked.steps import TINY, Floats, smoothing

RIDGE_PENALTY = 2  # times the sum of the features' variances
ENVELOPE_WIDTH = 1.5  # time bins: the SD of a Gaussian


def unit_length(matrices: Floats) -> Floats:
    """Each of (sets, rows, columns) at a sum of squares of 1, or else 0."""
    flat = matrices.reshape(len(matrices), -1)
    return matrices * ((np.vecdot(flat, flat) + TINY) ** -0.5)[:, None, None]


def low_rank(difference: Floats) -> Floats:
    """An evoked response has few sources and lasts a while: M Mᵀ M, after an envelope in time."""
    energy = np.einsum("src,src->sc", difference, difference)
    envelope = np.sqrt(energy @ smoothing(difference.shape[2], ENVELOPE_WIDTH))
    return _cubed(difference * envelope[:, None])


def few_channels(difference: Floats) -> Floats:
    """M Mᵀ M, with each row weighed by its part in the class difference."""
    weights = _cubed(difference)
    weights *= np.einsum("src,src->sr", weights, difference)[..., None]
    return weights


def few_features(difference: Floats) -> Floats:
    return difference * np.abs(difference)


def few_frequencies(difference: Floats) -> Floats:
    return difference * np.einsum("src,src->sc", difference, difference)[:, None]


def _cubed(matrices: Floats) -> Floats:
    """M Mᵀ M has the singular values of M cubed. The smaller of its two squares is the quicker."""
    transposed = np.ascontiguousarray(matrices.mT)
    if matrices.shape[1] < matrices.shape[2]:
        return (matrices @ transposed) @ matrices
    return matrices @ (transposed @ matrices)


@dataclass(frozen=True)
class WeightRule:
    sharpen: Callable[[Floats], Floats] | None  # None for ridge regression, which has its own file
    method: str


RULES = {
    "ridge": WeightRule(
        None,
        f"ridge regression on the class, with a penalty of {RIDGE_PENALTY} times the sum of the "
        "features' variances",
    ),
    "low rank": WeightRule(
        low_rank,
        "the weights N Nᵀ N, where N is M with each time bin multiplied by the root of its sum of "
        f"squares, that sum smoothed over time by a Gaussian with an SD of {ENVELOPE_WIDTH} bins",
    ),
    "few channels": WeightRule(
        few_channels,
        "the weights M Mᵀ M, with each channel's row multiplied by its dot product with that of M",
    ),
    "few features": WeightRule(few_features, "the weights M |M|, entry by entry"),
    "few frequencies": WeightRule(
        few_frequencies, "the weights M, with each frequency multiplied by its sum of squares"
    ),
}
