"""The label-free steps of which every expert's features are made.

A step holds only arrays, and maps (rows, trials, columns) to the same layout. Rows start as
channels, and columns as time bins or Fourier coefficients. No step changes its input.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Numbers = NDArray[np.intp]
Values = NDArray[Any]  # float32, or complex64 for Fourier coefficients

TINY = 1e-20  # keeps the quotients and logarithms of a silent trial finite
PRECISION_FLOOR = 1.5  # added to eigenvalues whose mean is 1, so that small ones cannot dominate


def real_pairs(values: Values) -> Floats:
    """Complex columns as real and imaginary ones, side by side. Real columns stay as they are."""
    return np.ascontiguousarray(values).view(np.float32)


def mean_square(values: Values) -> Floats:
    """Of each trial, as (trials, 1)."""
    parts = real_pairs(values)
    return np.einsum("rtc,rtc->t", parts, parts)[:, None] / (len(values) * values.shape[2])


def mix(matrix: Floats, values: Values) -> Values:
    """Replace the rows by the weighted sums in `matrix` (new rows, rows)."""
    mixed = matrix @ real_pairs(values).reshape(len(values), -1)
    return mixed.view(values.dtype).reshape(len(matrix), *values.shape[1:])


@cache
def smoothing(bins: int, width: float) -> Floats:
    """(bins, bins): each column is a Gaussian of this SD that sums to 1."""
    distance = np.subtract.outer(np.arange(bins), np.arange(bins))
    kernel = np.exp(-0.5 * (distance / width) ** 2)
    kernel[kernel < np.finfo(np.float32).eps] = 0  # numbers near underflow are slow
    return (kernel / kernel.sum(0)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Select:
    columns: Numbers  # the first, and the one after the last

    def __call__(self, values: Values) -> Values:
        return values[..., self.columns[0] : self.columns[1]]


@dataclass(frozen=True, eq=False)
class Clip:
    limits: Floats  # (2, rows, columns): lower and upper

    def __call__(self, values: Floats) -> Floats:
        return np.minimum(np.maximum(values, self.limits[0, :, None]), self.limits[1, :, None])


@dataclass(frozen=True, eq=False)
class Rescale:
    centre: Floats  # (rows, columns)
    factor: Floats  # (rows, columns), or (1, 1) for all

    def __call__(self, values: Floats) -> Floats:
        return (values - self.centre[:, None]) * self.factor[:, None]


@dataclass(frozen=True, eq=False)
class MixRows:
    matrix: Floats  # (new rows, rows)

    def __call__(self, values: Values) -> Values:
        return mix(self.matrix, values)


@dataclass(frozen=True, eq=False)
class MixColumns:
    matrix: Floats  # (columns, new columns)

    def __call__(self, values: Floats) -> Floats:
        return values @ self.matrix


@dataclass(frozen=True, eq=False)
class Damp:
    """x / (x's mean square + the typical one): a noisy trial counts for less."""

    typical: Floats  # (1,)

    def __call__(self, values: Floats) -> Floats:
        return np.divide(values, mean_square(values) + self.typical + TINY)


@dataclass(frozen=True, eq=False)
class Hann:
    """A Hann window, applied to Fourier coefficients: each loses half of either neighbour."""

    def __call__(self, values: Values) -> Values:
        tapered = 2 * values
        tapered[..., 1:] -= values[..., :-1]
        tapered[..., :-1] -= values[..., 1:]
        return tapered


@dataclass(frozen=True, eq=False)
class LogPower:
    """The logarithm of the mean power in each band of Fourier coefficients."""

    edges: Numbers  # the first column of each band, and the one after the last band

    def __call__(self, values: Values) -> Floats:
        bands = np.repeat(np.diag(1 / np.diff(self.edges)), 2 * np.diff(self.edges), axis=0)
        squares = np.square(real_pairs(values[..., self.edges[0] : self.edges[-1]]))
        return np.log(squares @ bands.astype(np.float32) + TINY)


@dataclass(frozen=True, eq=False)
class InverseCovariance:
    """The upper triangle of (C + 1.5 I)⁻¹, for each trial's covariance C at a mean diagonal of 1.

    Up to sign and scale this is close to log C, the tangent space of Barachant et al. (2012), and
    needs no eigenvalues. Entries off the diagonal occur twice, so they are multiplied by √2.
    """

    def __call__(self, values: Values) -> Floats:
        trials = real_pairs(values).swapaxes(0, 1)
        size = len(values)
        covariances = trials @ trials.mT
        covariances *= size / (np.trace(covariances, axis1=1, axis2=2)[:, None, None] + TINY)
        covariances += PRECISION_FLOOR * np.eye(size, dtype=np.float32)
        rows, columns = np.triu_indices(size)
        upper = np.linalg.inv(covariances).reshape(len(trials), -1).take(rows * size + columns, 1)
        return upper[None] * np.where(rows == columns, 1, np.sqrt(2)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class PeakPower:
    """log(1 + power) behind each frequency bin's own spatial filters, against the bins around it.

    The bins come in stretches, each with a wider neighbourhood and that neighbourhood's whitening.
    """

    stretches: Numbers  # (stretches, 4): neighbourhood start, start, stop, neighbourhood stop
    whitening: Floats  # (stretches, components, channels)
    filters: Floats  # (bins of all stretches, filters, components)

    def __call__(self, values: Values) -> Floats:
        parts = zip(self.stretches, self.whitening, strict=True)
        return self.filtered(np.concatenate([against_neighbours(values, *part) for part in parts]))

    def filtered(self, bins: Values) -> Floats:
        """From the result of `against_neighbours`, for all stretches."""
        squares = np.square(self.filters @ real_pairs(bins))
        return np.log1p(squares[..., ::2] + squares[..., 1::2]).transpose(1, 2, 0)


def against_neighbours(values: Values, stretch: Numbers, whitening: Floats) -> Values:
    """A stretch as (bins, components, trials), where its neighbourhood is white and of power 1."""
    before, start, stop, after = stretch
    white = mix(whitening, values[..., before:after])
    own = white[..., start - before : stop - before] * (mean_square(white) + TINY) ** -0.5
    return np.ascontiguousarray(own.transpose(2, 0, 1))


class FeatureStep(Protocol):
    def __call__(self, values: Values) -> Values: ...


# The names under which steps are saved.
STEPS: dict[str, type[FeatureStep]] = {
    "select": Select,
    "clip": Clip,
    "rescale": Rescale,
    "mix rows": MixRows,
    "mix columns": MixColumns,
    "damp": Damp,
    "hann": Hann,
    "log power": LogPower,
    "inverse covariance": InverseCovariance,
    "peak power": PeakPower,
}
