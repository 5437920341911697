"""Truncated singular value decomposition, by randomised subspace iteration.

The method is from Halko, Martinsson and Tropp (2011). It touches the matrix only through
products, so the matrix may be sparse or a SciPy LinearOperator. Memory: (rows + columns) * rank.
"""

from typing import Any

import numpy as np

from engine.arrays import Floats


def truncated_svd(
    matrix: Any, rank: int, seed: int = 0, iterations: int = 3
) -> tuple[Floats, Floats]:
    """Return singular values (rank,) and right vectors (columns, rank), zero past the true rank."""
    values = np.zeros(rank, matrix.dtype)
    vectors = np.zeros((matrix.shape[1], rank), matrix.dtype)
    width = min(rank + 8, *matrix.shape)
    if width == 0:
        return values, vectors
    rng = np.random.default_rng(seed)
    left = rng.standard_normal((matrix.shape[0], width)).astype(matrix.dtype)
    for _ in range(iterations):
        left = _singular(matrix @ _singular(matrix.T @ left)[1])[1]
    found, right = _singular(matrix.T @ left)
    kept = min(rank, len(found))
    values[:kept], vectors[:, :kept] = found[:kept], right[:, :kept]
    return values, vectors


def _singular(tall: Floats) -> tuple[Floats, Floats]:
    """Return a tall matrix's singular values and left vectors, from its small Gram matrix."""
    squares, rotation = np.linalg.eigh((tall.T @ tall).astype(float))
    real = np.flatnonzero(squares > 1e-6 * squares.max(initial=0))[::-1]
    values = np.sqrt(squares[real])
    return values, tall @ (rotation[:, real] / values).astype(tall.dtype)
