"""The `svd` method: a truncated SVD of the mean-filled ratings (Sarwar and others, 2000).

    rating = own mean + (history, centred and filled with title means) V V'

V holds the first k right singular vectors of the rater-centred matrix with its gaps filled by
title means. That matrix is a sparse one plus a row repeated, so it is never built. As in
recommenderlab, a title that nobody rated is filled with the lowest centred rating.
Memory: k numbers a title.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse.linalg import aslinearoperator

from engine.arrays import Floats, Ints, per_cell, with_values
from engine.dataset import Dataset, Query
from engine.models.base import Scorer
from engine.models.popular import Popular
from engine.models.svd import truncated_svd

_LARGEST_K = 1000


@dataclass(frozen=True, eq=False)
class FilledSVD(Scorer):
    """`fill` is (titles,), `vectors` is (titles, k), and `origin` (k,) is the fill projected."""

    mean: float
    fill: Floats
    vectors: Floats
    origin: Floats

    @classmethod
    def fit(cls, data: Dataset, k: int = 10, seed: int = 0) -> Self:
        """Find the singular vectors."""
        if not 1 <= k <= _LARGEST_K:
            raise ValueError(f"k must be at least 1 and at most {_LARGEST_K}, not {k}")
        matrix = data.matrix
        centred = matrix.data - per_cell(matrix, data.rater_means)
        fill = np.nan_to_num(Popular.fit(data).means, nan=centred.min(initial=0))
        gaps = with_values(matrix, centred - fill[matrix.indices]).astype(float)
        ones = aslinearoperator(np.ones((matrix.shape[0], 1)))
        filled = aslinearoperator(gaps) + ones @ aslinearoperator(fill[None, :])
        _, vectors = truncated_svd(filled, min(k, len(fill)), seed, iterations=12)
        return cls(data.mean, fill, vectors, fill @ vectors)

    def stars(self, query: Query, titles: Ints) -> Floats:
        """Project the filled history and add its mean back."""
        mean = query.mean(self.mean)
        surprise = query.ratings - mean - self.fill[query.titles]
        return mean + (self.vectors @ (self.origin + surprise @ self.vectors[query.titles]))[titles]
