"""The same list for everybody, as recommenderlab's POPULAR makes it (Hahsler, 2022).

    score  = sum of the title's rater-centred ratings
    rating = own mean + the mean of those ratings

Memory: two numbers a title.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.arrays import Floats, Ints, blocks, per_cell, ratio
from engine.dataset import Dataset, Query
from engine.models.base import Scorer, Term


@dataclass(frozen=True, eq=False)
class Popular(Scorer):
    """`sums` and `means` are (titles,), and NaN for a title that nobody rated."""

    mean: float
    sums: Floats
    means: Floats

    @classmethod
    def fit(cls, data: Dataset) -> Self:
        """Sum each title's centred ratings."""
        sums = np.zeros(len(data.catalogue))
        for rows, block in blocks(data.matrix):
            centred = block.data - per_cell(block, data.rater_means[rows])
            sums += np.bincount(block.indices, centred, len(sums))
        sums[data.title_counts == 0] = np.nan
        return cls(data.mean, sums, ratio(sums, data.title_counts * 1.0, np.nan))

    def stars(self, query: Query, titles: Ints) -> Floats:
        """Add the titles' mean centred ratings to the history's mean."""
        return query.mean(self.mean) + self.means[titles]

    def scores(self, query: Query, titles: Ints) -> Floats:
        """Favour titles that many raters put above their own mean."""
        return self.sums[titles]

    def terms(self, query: Query, title: int) -> list[Term]:
        """Name the addends as the baseline does."""
        return [
            Term("average", self.mean),
            Term("level", query.mean(self.mean) - self.mean),
            Term("reputation", float(self.means[title])),
        ]
