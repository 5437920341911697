"""Content-based filtering: the similarity-weighted mean of a rater's own ratings.

    rating = sum(cosine(title, rated) * rating) / sum(cosine(title, rated))

The cosine is a dot product of unit feature vectors, so both sums go through one profile vector
and no titles-by-titles matrix is built. Memory: the titles' features.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.arrays import Floats, Ints, Sparse, cells, per_cell, ratio, top, with_values
from engine.catalogue import FACETS, Catalogue
from engine.dataset import Dataset, Query
from engine.diversity import mmr
from engine.models.base import Scorer

_MMR_POOL = 500


@dataclass(frozen=True, eq=False)
class CBF(Scorer):
    """`vectors` is (titles, features) with unit rows. With `diversity`, lists go through MMR."""

    vectors: Sparse
    diversity: float = 0.0

    @classmethod
    def fit(cls, data: Dataset, diversity: float = 0.0) -> Self:
        """Describe titles by their genres alone."""
        return cls(content_vectors(data.catalogue, {"genre": 1.0}), diversity)

    def profile(self, titles: Ints, weights: Floats) -> Floats:
        """Sum the titles' vectors with weights, giving (features,)."""
        rated = cells(self.vectors, titles)
        return rated.by_column(rated.values * rated.spread(weights), self.vectors.shape[1])

    def similarity(self, titles: Ints, others: Ints | None = None) -> Floats:
        """Return the (titles, others) cosines; `others` defaults to the titles themselves."""
        both = titles if others is None else np.concatenate([titles, others])
        found = cells(self.vectors, both)
        # Only features that both sides have matter, and they are few enough for dense arrays.
        cut = found.lengths[: len(titles)].sum()
        used = np.zeros((2, self.vectors.shape[1]), bool)
        used[0, found.columns[:cut]] = used[1, found.columns[cut:]] = True
        shared = np.flatnonzero(used[0] if others is None else used[0] & used[1])
        slots = np.zeros(used.shape[1], np.intp)
        slots[shared] = np.arange(1, len(shared) + 1)
        dense = np.zeros((len(both), len(shared) + 1), np.float32)
        dense[found.spread(np.arange(len(both))), slots.take(found.columns)] = found.values
        own = dense[: len(titles), 1:]
        return own @ (own if others is None else dense[len(titles) :, 1:]).T

    def stars(self, query: Query, titles: Ints) -> Floats:
        """Average the history's ratings by likeness to each title."""
        total = self.vectors @ self.profile(query.titles, query.ratings)
        support = self.vectors @ self.profile(query.titles, np.ones(len(query.titles)))
        return ratio(total[titles], support[titles], np.nan)

    def rank(self, query: Query, titles: Ints, n: int) -> tuple[Ints, Floats]:
        """Rank by predicted rating, then diversify if asked to."""
        if not self.diversity:
            return super().rank(query, titles, n)
        stars = self.stars(query, titles)
        pool = top(stars, max(n, _MMR_POOL))
        relevance = np.nan_to_num(stars[pool], nan=-1e6)
        similarity = self.similarity(titles[pool])
        chosen = pool[mmr(relevance, similarity, n, self.diversity)]
        return titles[chosen], stars[chosen]


def content_vectors(
    catalogue: Catalogue, weights: Mapping[str, float], rarity: float = 0.0
) -> Sparse:
    """Weigh features by facet and by inverse frequency to the power `rarity`; make unit rows."""
    features = catalogue.features
    scale = np.array([weights.get(facet, 0.0) for facet in FACETS])[catalogue.facets]
    scale *= np.log1p(len(catalogue) / np.maximum(features.sum(axis=0), 1)) ** rarity
    values = scale[features.indices]
    lengths = np.sqrt(with_values(features, values**2).sum(axis=1))
    vectors = with_values(features, ratio(values, per_cell(features, lengths))).copy()
    vectors.eliminate_zeros()
    return vectors
