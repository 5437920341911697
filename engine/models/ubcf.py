"""User-based collaborative filtering (Resnick and others, 1994).

    rating = own centre + sum(weight * neighbour's centred rating) / (sum(weight) + damping)

The defaults are recommenderlab's: ratings are centred per rater, similarity is the cosine over
co-rated titles mapped to (s + 1) / 2, and the 25 nearest raters are chosen once per history. One
shared title can then give similarity 1. The hybrid avoids that by centring on a baseline,
shrinking the cosine of small overlaps and favouring raters who watch the same things.
Memory: the ratings twice, by rater and by title.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from engine.arrays import Cells, Floats, Ints, Sparse, cells, per_cell, ratio, top, with_values
from engine.dataset import Dataset, Query
from engine.models.base import Scorer


class Neighbours(NamedTuple):
    """The nearest raters, their weights and their centred ratings."""

    raters: Ints
    weights: Floats
    ratings: Cells


@dataclass(frozen=True, eq=False)
class UBCF(Scorer):
    """`by_rater` (raters, titles) and its transpose `by_title` hold centred ratings.

    A rating is centred by taking away the title's `offsets` entry and then the rater's `centres`.
    """

    by_rater: Sparse
    by_title: Sparse
    centres: Floats
    offsets: Floats
    neighbours: int = 25
    shrinkage: float = 0.0
    overlap_power: float = 0.0
    damping: float = 0.0

    @classmethod
    def fit(
        cls,
        data: Dataset,
        neighbours: int = 25,
        shrinkage: float = 0.0,
        overlap_power: float = 0.0,
        damping: float = 0.0,
        offsets: Floats | None = None,
    ) -> Self:
        """Centre the ratings. `offsets` (titles,) are the titles' biases, if they are to count."""
        if neighbours < 1:
            raise ValueError(f"neighbours must be at least 1, not {neighbours}")
        offsets = np.zeros(len(data.catalogue)) if offsets is None else offsets
        matrix = with_values(data.matrix, data.matrix.data - offsets[data.matrix.indices])
        centres = ratio(matrix.sum(axis=1), data.rater_counts)
        centred = with_values(matrix, matrix.data - per_cell(matrix, centres))
        settings = (neighbours, shrinkage, overlap_power, damping)
        return cls(centred, centred.T.tocsr(), centres, offsets, *settings)

    @cached_property
    def _counts(self) -> Floats:
        return np.maximum(np.diff(self.by_rater.indptr), 1.0)

    def centre(self, query: Query) -> float:
        """Return the history's own centre."""
        if not len(query.titles):
            return np.nan
        return float((query.ratings - self.offsets[query.titles]).mean())

    def nearest(self, query: Query) -> Neighbours:
        """Find the raters most like this one, who is never their own neighbour."""
        width = self.by_rater.shape[0]
        shared = cells(self.by_title, query.titles)
        mine = shared.spread(query.ratings - self.offsets[query.titles] - self.centre(query))
        theirs = shared.values.astype(float)
        overlap = shared.by_column(None, width)
        norms = np.sqrt(shared.by_column(mine**2, width) * shared.by_column(theirs**2, width))
        cosine = ratio(shared.by_column(mine * theirs, width), norms)
        if self.shrinkage:
            cosine *= overlap / (overlap + self.shrinkage)
        weights = (cosine + 1) / 2
        if self.overlap_power:
            weights *= (overlap / np.sqrt(self._counts * max(len(query.titles), 1))) ** (
                self.overlap_power
            )
        else:
            weights[norms == 0] = 0
        if query.rater is not None:
            weights[query.rater] = 0
        raters = top(weights, self.neighbours)
        raters = raters[weights[raters] > 0]
        return Neighbours(raters, weights[raters], cells(self.by_rater, raters))

    def stars(self, query: Query, titles: Ints) -> Floats:
        """Add the neighbours' weighted mean to the history's centre."""
        _, weights, ratings = self.nearest(query)
        weights, width = ratings.spread(weights), len(self.offsets)
        support = ratings.by_column(weights, width)[titles]
        total = ratings.by_column(weights * ratings.values, width)[titles]
        lift = ratio(total, np.where(support > 0, support + self.damping, 0), np.nan)
        return self.centre(query) + self.offsets[titles] + lift
