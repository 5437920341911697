"""Array types, and the few array operations that sit on every hot path."""

from collections.abc import Iterator
from functools import cache
from math import isqrt
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = sparse.csr_array

BLOCK_CELLS = 1_000_000


class Cells(NamedTuple):
    """The stored cells of some rows of a sparse matrix, row after row."""

    lengths: Ints
    columns: Ints
    values: Floats

    def spread(self, per_row: NDArray[Any]) -> NDArray[Any]:
        """Repeat one value per row for each of that row's cells."""
        return per_row.repeat(self.lengths)

    def by_column(self, per_cell: Floats | None, width: int) -> Floats:
        """Sum one value per cell (or count the cells) within each column."""
        return np.bincount(self.columns, per_cell, width).astype(float, copy=False)


def cells(matrix: Sparse, rows: Ints) -> Cells:
    """Gather rows. For one history this is several times quicker than SciPy's indexing."""
    starts = matrix.indptr[rows]
    lengths = matrix.indptr[rows + 1] - starts
    where = (starts - lengths.cumsum() + lengths).repeat(lengths)
    where += np.arange(len(where))
    return Cells(lengths, matrix.indices.take(where).astype(np.intp), matrix.data.take(where))


def with_values(matrix: Sparse, values: NDArray[Any]) -> Sparse:
    """Put other values in a matrix's cells, sharing its index arrays and keeping zeros."""
    values = values.astype(np.float32, copy=False)
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def per_cell(matrix: Sparse, per_row: NDArray[Any]) -> NDArray[Any]:
    """Repeat one value per row for each stored cell of that row."""
    return per_row.repeat(np.diff(matrix.indptr))


def blocks(matrix: Sparse, max_rows: int = 4096) -> Iterator[tuple[slice, Sparse]]:
    """Walk a matrix in runs of rows, so that temporaries stay small however large it is."""
    start, height = 0, matrix.shape[0]
    while start < height:
        full = int(np.searchsorted(matrix.indptr, int(matrix.indptr[start]) + BLOCK_CELLS))
        stop = min(max(full, start + 1), start + max_rows, height)
        pointers = matrix.indptr[start : stop + 1]
        span = slice(pointers[0], pointers[-1])
        arrays = (matrix.data[span], matrix.indices[span], pointers - pointers[0])
        yield slice(start, stop), sparse.csr_array(arrays, shape=(stop - start, matrix.shape[1]))
        start = stop


def top(scores: Floats, n: int) -> Ints:
    """Return the positions of the n highest scores, best and then earliest first; NaN is last."""
    costs = -scores
    if 0 < 4 * n < len(costs):
        # The nth best of any sample bounds the nth best of all, and values partition quickly.
        sample = costs[::4] if 100 * n < len(costs) else costs
        [best] = (costs <= np.partition(sample, n - 1)[n - 1]).nonzero()
        if len(best):
            return best[costs[best].argsort(kind="stable")[:n]]
    return costs.argsort(kind="stable")[:n]


def ratio(above: Floats, below: Floats | Ints, otherwise: float = 0.0) -> Floats:
    """Divide, giving `otherwise` where the divisor is zero."""
    return np.divide(above, below, out=np.full(np.shape(above), otherwise), where=below != 0)


def unit_rows(vectors: Floats) -> Floats:
    """Scale each row to length one, leaving rows of zeros alone."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


@cache
def packing(width: int) -> tuple[Ints, Ints, Ints]:
    """Return the upper triangle's rows and columns, and where each full cell is packed."""
    rows, columns = np.triu_indices(width)
    slots = np.empty((width, width), np.intp)
    slots[rows, columns] = slots[columns, rows] = np.arange(len(rows))
    return rows, columns, slots


def packed(matrices: Floats) -> Floats:
    """Keep only the upper triangle of each of a stack of symmetric matrices."""
    height, width, _ = matrices.shape
    rows, columns, _ = packing(width)
    return matrices.reshape(height, width * width).take(rows * width + columns, axis=1)


def unpacked(triangles: Floats) -> Floats:
    """Undo `packed`."""
    return triangles.take(packing(isqrt(2 * triangles.shape[1]))[2], axis=1)
