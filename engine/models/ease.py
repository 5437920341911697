"""EASE: each title regressed on all the others, in closed form (Steck, 2019).

    P = inverse(X'X + penalty * I)      weight from title j to title i = -P[j, i] / P[i, i]

Prolific raters are weighed down by 1 / sqrt(count + 10). Only the most rated titles, the core,
take part. Memory: two bytes for each pair of them. Time: core cubed, plus the Gram matrix.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.arrays import Floats, Ints, Sparse, blocks


@dataclass(frozen=True, eq=False)
class Ease:
    """`weights` (core, core) has a zero diagonal; row j holds what title j says of the others.

    They are whole numbers of `step`, which halves the memory that serving holds and reads.
    """

    weights: Ints
    step: float

    @classmethod
    def fit(cls, gram: Floats, penalty: float) -> Self:
        """Invert a Gram matrix from `gram_matrix`, overwriting it."""
        from scipy.linalg import lapack  # Serving never needs it, and it is slow to import.

        if not len(gram):
            return cls(gram.astype(np.int16), 1.0)
        gram[np.diag_indices_from(gram)] += penalty
        factor, _ = lapack.spotrf(gram.T, lower=False, overwrite_a=True)
        inverse = lapack.spotri(factor, lower=False, overwrite_c=True)[0].T
        diagonal = inverse.diagonal().copy()
        _mirror(inverse)
        inverse /= -diagonal
        np.fill_diagonal(inverse, 0)
        step = max(float(inverse.max()), -float(inverse.min()), 1e-9) / np.iinfo(np.int16).max
        inverse /= step
        return cls(np.rint(inverse, out=inverse).astype(np.int16), step)

    def scores(self, slots: Ints, inputs: Floats) -> Floats:
        """Turn (signals, history) inputs on some core slots into (signals, core) scores."""
        scores = np.zeros((len(inputs), len(self.weights)), np.float32)
        inputs = (self.step * inputs).astype(np.float32)
        # A few rows at a time stay in the processor's cache between the copy and the product.
        for start in range(0, len(slots), 64):
            span = slice(start, start + 64)
            scores += inputs[:, span] @ self.weights.take(slots[span], axis=0).astype(np.float32)
        return scores


def gram_matrix(matrix: Sparse) -> Floats:
    """Return X'X, of which only the lower triangle is sure to be filled.

    Short rows are quicker as a sparse product and long ones as a dense one.
    """
    from scipy.linalg import blas

    width = matrix.shape[1]
    long = np.diff(matrix.indptr) > width / 40
    short = matrix[np.flatnonzero(~long)]
    gram = np.zeros((width, width), np.float32)
    for rows, block in blocks(short.T.tocsr(), max_rows=512):
        gram[rows] = (block @ short).toarray()
    for _, block in blocks(matrix[np.flatnonzero(long)], max_rows=2048):
        blas.ssyrk(1.0, block.toarray().T, beta=1.0, c=gram.T, lower=False, overwrite_c=True)
    return gram


def _mirror(lower: Floats, step: int = 256) -> None:
    """Copy the lower triangle onto the upper, without a second matrix."""
    for start in range(0, len(lower), step):
        span, rest = slice(start, start + step), slice(start + step, None)
        lower[span, span] = np.tril(lower[span, span]) + np.tril(lower[span, span], -1).T
        lower[span, rest] = lower[rest, span].T
