"""Linear algebra on stacks of matrices, shaped (models, folds or 1, rows, columns)."""

import numpy as np

from eegclass import work
from eegclass.work import slices

SMALL_PRODUCT = 900_000  # multiplications, up to which OpenBLAS need not copy its operands
LARGE_PRODUCT = 2**31  # multiplications, which take some tens of milliseconds
SMALL_GRAM = 5000  # values, under which a general product beats the symmetric one


def parts_of_sum(length: int, size: int, copies: int) -> list[slice]:
    """Cut the long axis of `copies` matrices (size, length), whose Gram matrices are to be summed.

    Parts fit the cache, unless adding up their matrices would then cost more than making them.
    """
    worthwhile = min(2 * size, 2 * LARGE_PRODUCT / size**2 / copies)
    return slices(length, max(256, 2**18 / size / copies, worthwhile))


def times(rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """`rows @ matrix`, as one product per model when its folds share the matrix."""
    if matrix.shape[1] > 1:
        return product(rows, matrix)
    stacked = rows.reshape(len(rows), 1, -1, rows.shape[-1])
    return product(stacked, matrix).reshape(len(matrix), *rows.shape[1:-1], -1)


def product(rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """`rows @ matrix`. A huge one goes in parts that can be cancelled and spread over threads."""
    (count, length), width = rows.shape[-2:], matrix.shape[-1]
    if (steps := rows.size * width / LARGE_PRODUCT) > 1:
        parts = slices(count, max(128, count / steps))
        return np.concatenate(
            list(work.spread(lambda part: rows[..., part, :] @ matrix, parts)), -2
        )
    most = SMALL_PRODUCT / count / width
    if count > 16 or not 256 < most < length:
        return rows @ matrix
    first, *rest = (rows[..., part] @ matrix[..., part, :] for part in slices(length, most))
    return sum(rest, first)


def gram(rows: np.ndarray) -> np.ndarray:
    """`rows @ rows.mT`. BLAS's symmetric routine halves the work, but is slow to start."""
    if rows[0, 0].size < SMALL_GRAM:
        return rows @ rows.mT.copy()
    whole = rows.size * rows.shape[-2] <= 2 * LARGE_PRODUCT
    return rows @ rows.mT if whole else product(rows, rows.mT)


def diagonal(matrices: np.ndarray) -> np.ndarray:
    """A writable view of the diagonals."""
    return np.einsum("...ii->...i", matrices)


def inverse(matrices: np.ndarray) -> np.ndarray:
    """Invert positive definite matrices, several times as fast as `numpy.linalg.inv` if large."""
    factor = np.zeros_like(matrices)
    _inverse_factor(matrices, factor)
    return gram(factor.mT)


def _inverse_factor(matrices: np.ndarray, factor: np.ndarray) -> None:
    """Fill in L⁻¹, where LLᵀ is the matrix. Going by halves turns the work into products."""
    size = matrices.shape[-1]
    if size <= (12 if matrices[..., 0, 0].size >= 8 else 32):
        factor[:] = np.linalg.inv(np.linalg.cholesky(matrices))
        return
    work.checkpoint()
    top, bottom = slice(size // 2), slice(size // 2, None)
    _inverse_factor(matrices[..., top, top], factor[..., top, top])
    corner = product(matrices[..., bottom, top], factor[..., top, top].mT)
    _inverse_factor(matrices[..., bottom, bottom] - gram(corner), factor[..., bottom, bottom])
    corner = product(corner, factor[..., top, top])
    factor[..., bottom, top] = -product(factor[..., bottom, bottom], corner)
