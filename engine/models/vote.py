"""The `neighbour-vote` method: the nearest raters vote titles up or down. It only ranks.

    score = neighbours who rated the title well - neighbours who rated it badly

Nearness is the cosine between rating vectors with gaps as zero. Good is the top three tenths of
the scale and bad the bottom four: 4 up and 2 down on five stars, 8 up and 4 down out of ten.
Memory: the ratings twice, by rater and by title.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.arrays import Floats, Ints, Sparse, cells, ratio, top, with_values
from engine.dataset import Dataset, Query
from engine.models.base import Scorer


@dataclass(frozen=True, eq=False)
class NeighbourVote(Scorer):
    """`points` is (raters, titles), `by_title` the transposed ratings, `norms` (raters,)."""

    points: Sparse
    by_title: Sparse
    norms: Floats
    neighbours: int

    @classmethod
    def fit(cls, data: Dataset, neighbours: int = 100) -> Self:
        """Turn each rating into 1, 0 or -1 points."""
        if neighbours < 1:
            raise ValueError(f"neighbours must be at least 1, not {neighbours}")
        matrix, (low, high) = data.matrix, data.scale
        place = (matrix.data - low) / (high - low)
        points = with_values(matrix, (place > 0.701) * 1.0 - (place < 0.401))
        norms = np.sqrt(with_values(matrix, matrix.data**2).sum(axis=1))
        return cls(points, matrix.T.tocsr(), norms, neighbours)

    def scores(self, query: Query, titles: Ints) -> Floats:
        """Add up the neighbours' points."""
        shared = cells(self.by_title, query.titles)
        products = shared.by_column(shared.values * shared.spread(query.ratings), len(self.norms))
        nearness = ratio(products, self.norms)
        if query.rater is not None:
            nearness[query.rater] = 0
        raters = top(nearness, self.neighbours)
        votes = cells(self.points, raters[nearness[raters] > 0])
        return votes.by_column(votes.values, self.points.shape[1])[titles]
