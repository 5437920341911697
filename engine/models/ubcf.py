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

from engine.arrays import Floats, Ints, Sparse, cells, per_cell, ratio, top, with_values
from engine.dataset import Dataset, Query
from engine.models.base import Scorer

# With `overlap_power`, a search reads this many ratings at most: those of the rarest titles.
_SEARCH_BUDGET = 40_000
_FEW_RATERS = 2000


class Neighbours(NamedTuple):
    """The nearest raters and their weights."""

    raters: Ints
    weights: Floats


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

    @classmethod
    def fit(
        cls,
        data: Dataset,
        neighbours: int = 25,
        shrinkage: float = 0.0,
        overlap_power: float = 0.0,
        offsets: Floats | None = None,
    ) -> Self:
        """Centre the ratings. `offsets` (titles,) are the titles' biases, if they are to count."""
        if neighbours < 1:
            raise ValueError(f"neighbours must be at least 1, not {neighbours}")
        offsets = np.zeros(len(data.catalogue)) if offsets is None else offsets
        matrix = with_values(data.matrix, data.matrix.data - offsets[data.matrix.indices])
        centres = ratio(matrix.sum(axis=1), data.rater_counts)
        centred = with_values(matrix, matrix.data - per_cell(matrix, centres))
        settings = (neighbours, shrinkage, overlap_power)
        return cls(centred, centred.T.tocsr(), centres, offsets, *settings)

    @cached_property
    def _reach(self) -> Floats:
        return (np.diff(self.by_rater.indptr) + 10.0) ** -0.5

    def centre(self, query: Query) -> float:
        """Return the history's own centre."""
        count = len(query.titles)
        return (
            float((query.ratings - self.offsets[query.titles]).sum()) / count if count else np.nan
        )

    def nearest(self, query: Query) -> Neighbours:
        """Find the raters most like this one, who is never their own neighbour."""
        width, titles = len(self.centres), query.titles
        centred = query.ratings - self.offsets[titles] - self.centre(query)
        counts = self.by_title.indptr[titles + 1] - self.by_title.indptr[titles]
        if self.overlap_power and counts.sum() > _SEARCH_BUDGET:
            rarest = counts.argsort(kind="stable")
            rarest = rarest[: max(counts[rarest].cumsum().searchsorted(_SEARCH_BUDGET), 8)]
            titles, centred, counts = titles[rarest], centred[rarest], counts[rarest]
        shared = cells(self.by_title, titles)
        raters, mine, theirs = shared.columns, shared.spread(centred), shared.values
        among: Ints = np.arange(width)
        closeness = np.ones(width)
        if self.shrinkage or self.overlap_power:
            overlap = shared.by_column(shared.spread(np.log1p(width / (counts + 1))), width)
            closeness = overlap * self._reach
        if query.rater is not None:
            closeness[query.rater] = 0
        if self.overlap_power and width > _FEW_RATERS:
            # Overlap weighs far more than agreement, so only those with the most are compared.
            among, places = top(closeness, 4 * self.neighbours), np.full(width, -1)
            places[among] = np.arange(len(among))
            [kept] = (places.take(raters) >= 0).nonzero()
            raters, mine, theirs = places[raters[kept]], mine[kept], theirs[kept]
            overlap, closeness = overlap[among], closeness[among]
        own, other, both = (
            np.bincount(raters, products, len(among)).astype(float, copy=False)
            for products in (mine * mine, np.square(theirs, dtype=float), mine * theirs)
        )
        norms = np.sqrt(own * other)
        cosine = ratio(both, norms)
        if self.shrinkage:
            cosine *= overlap / (overlap + self.shrinkage)
        weights = (cosine + 1) / 2
        if self.overlap_power:
            weights *= closeness**self.overlap_power
        else:  # hundreds tie at 1, and the earliest should win, whatever the rounding errors
            weights = weights.round(6) * (norms * closeness > 0)
        best = top(weights, self.neighbours)
        best = best[weights[best] > 0]
        return Neighbours(among[best], weights[best])

    def tally(self, neighbours: Neighbours) -> tuple[Floats, Floats]:
        """Return, for every title, the neighbours' share of weight and their weighted ratings."""
        rated, width = cells(self.by_rater, neighbours.raters), len(self.offsets)
        shares = rated.spread(neighbours.weights / neighbours.weights.sum())
        return rated.by_column(shares, width), rated.by_column(shares * rated.values, width)

    def scores(self, query: Query, titles: Ints) -> Floats:
        """Rank by predicted rating, with ties going to the earlier title."""
        return self.stars(query, titles).round(5)

    def stars(self, query: Query, titles: Ints) -> Floats:
        """Add the neighbours' weighted mean to the history's centre."""
        support, total = self.tally(self.nearest(query))
        return (
            self.centre(query)
            + self.offsets[titles]
            + ratio(total[titles], support[titles], np.nan)
        )
