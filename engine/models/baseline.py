"""The damped baseline: mean + title's bias + rater's bias (Koren, 2008).

    bias = sum of (rating - mean) / (count + damping)

With damping 0 a bias is exactly the title's or rater's mean less the global mean. With
`adjusted`, a rater's bias is measured against the titles they rated instead of the global mean,
so that someone who only watches classics is not taken for generous. Memory: one number a title.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.arrays import Floats, Ints, ratio
from engine.dataset import Dataset, Query
from engine.models.base import Scorer, Term


@dataclass(frozen=True, eq=False)
class Baseline(Scorer):
    """`totals` and `counts` are (titles,): the sum of rating - mean, and how many were summed."""

    mean: float
    totals: Floats
    counts: Floats
    damping: float
    adjusted: bool

    @classmethod
    def fit(cls, data: Dataset, damping: float = 5.0, adjusted: bool = False) -> Self:
        """Sum each title's ratings."""
        if damping < 0:
            raise ValueError(f"damping must not be negative, but is {damping}")
        counts = data.title_counts.astype(float)
        totals = data.matrix.sum(axis=0) - data.mean * counts
        return cls(data.mean, totals, counts, damping, adjusted)

    def reputation(self, titles: Ints | slice) -> Floats:
        """Return the titles' biases."""
        return ratio(self.totals[titles], self.counts[titles] + self.damping)

    def level(self, query: Query) -> float:
        """Return the rater's bias."""
        count = len(query.ratings) + len(query.outside)
        total = count * (query.mean(self.mean) - self.mean)
        if self.adjusted:
            total -= self.reputation(query.titles).sum()
        return total / (count + self.damping) if count else 0.0

    def stars(self, query: Query, titles: Ints) -> Floats:
        """Add the two biases to the mean."""
        return self.mean + self.level(query) + self.reputation(titles)

    def terms(self, query: Query, title: int) -> list[Term]:
        """Name the three addends."""
        return [
            Term("average", self.mean),
            Term("level", self.level(query)),
            Term("reputation", float(self.reputation(np.array([title]))[0])),
        ]
