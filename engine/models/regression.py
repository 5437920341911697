"""Elastic-net regression on other raters, or on other titles (Coelho and Richert, 2015).

    z = (rating - mean) / sqrt(0.1 + variance), and 0 in a gap

`user-regression` standardises per title and fits one regression for each history: its samples are
the history's titles and its features the other raters. `title-regression` is the transpose.
Regressions are fitted on demand, which takes tens of milliseconds each.
Memory: the ratings twice, and the latest regressions.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np

from engine.arrays import Floats, Ints, Sparse, cells, per_cell, ratio, top, with_values
from engine.dataset import Dataset, Query
from engine.models.base import Scorer

ALPHAS = (0.0125, 0.025, 0.05, 0.125, 0.25, 0.5, 1, 2, 4)
FOLDS = 3
_MOST_SAMPLES = 1000
# A list would otherwise need a regression for every title in the catalogue.
_LISTABLE = 200


class _Line(NamedTuple):
    intercept: float
    features: Ints
    weights: Floats


class _Standardised(NamedTuple):
    """`rows` holds z, with one mean and spread a row; `columns` is its transpose."""

    rows: Sparse
    columns: Sparse
    means: Floats
    spreads: Floats

    @classmethod
    def of(cls, matrix: Sparse) -> Self:
        counts = np.diff(matrix.indptr) * 1.0
        means = ratio(matrix.sum(axis=1), counts, np.nan)
        centred = matrix.data - per_cell(matrix, means)
        spreads = _spread(ratio(with_values(matrix, centred**2).sum(axis=1), counts))
        rows = with_values(matrix, centred / per_cell(matrix, spreads))
        return cls(rows, rows.T.tocsr(), means, spreads)

    def regress(self, samples: Ints, targets: Floats, itself: int | None, most: int) -> _Line:
        """Explain the targets of some rows by the `most` columns nearest to them."""
        # Imported here because it takes half a second, which only these methods should pay.
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import ElasticNetCV

        thinned = slice(None, None, len(samples) // _MOST_SAMPLES + 1)
        rows, targets = self.rows[samples[thinned]], targets[thinned]
        nearness = np.abs(targets @ rows)
        if itself is not None:
            nearness[itself] = 0
        features = np.sort(top(nearness, most))
        features = features[nearness[features] > 0]
        if len(targets) < FOLDS or not len(features):
            return _Line(float(targets.mean()) if len(targets) else 0, features[:0], targets[:0])
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            net = ElasticNetCV(alphas=ALPHAS, cv=FOLDS, precompute=False)
            net.fit(rows[:, features].toarray().astype(float), targets)
        used = net.coef_ != 0
        return _Line(float(net.intercept_), features[used], net.coef_[used])


def _spread(variance: Floats) -> Floats:
    return np.sqrt(0.1 + variance)


def _checked(neighbours: int) -> int:
    if neighbours < 1:
        raise ValueError(f"neighbours must be at least 1, not {neighbours}")
    return neighbours


@dataclass(frozen=True, eq=False)
class UserRegression(Scorer):
    """`z` has a row for each title."""

    z: _Standardised
    neighbours: int

    @classmethod
    def fit(cls, data: Dataset, neighbours: int = 1000) -> Self:
        """Standardise per title. A regression sees at most `neighbours` other raters."""
        return cls(_Standardised.of(data.matrix.T.tocsr()), _checked(neighbours))

    @cached_property
    def _line(self) -> Callable[[tuple[int, ...], tuple[float, ...], int | None], _Line]:
        @lru_cache(maxsize=32)
        def line(titles: tuple[int, ...], ratings: tuple[float, ...], rater: int | None) -> _Line:
            rows = np.array(titles, np.intp)
            targets = (np.array(ratings) - self.z.means[rows]) / self.z.spreads[rows]
            return self.z.regress(rows, targets, rater, self.neighbours)

        return line

    def stars(self, query: Query, titles: Ints) -> Floats:
        """Apply the history's regression to the other raters' ratings of each title."""
        order = np.argsort(query.titles)
        order = order[~np.isnan(self.z.means[query.titles[order]])]
        line = self._line(tuple(query.titles[order]), tuple(query.ratings[order]), query.rater)
        theirs = cells(self.z.columns, line.features)
        sums = theirs.by_column(theirs.values * theirs.spread(line.weights), len(self.z.means))
        return self.z.means[titles] + self.z.spreads[titles] * (line.intercept + sums[titles])


@dataclass(frozen=True, eq=False)
class TitleRegression(Scorer):
    """`z` has a row for each rater, and `counts` is (titles,)."""

    z: _Standardised
    counts: Ints
    mean: float
    neighbours: int

    @classmethod
    def fit(cls, data: Dataset, neighbours: int = 300) -> Self:
        """Standardise per rater. A regression sees at most `neighbours` other titles."""
        z = _Standardised.of(data.matrix)
        return cls(z, data.title_counts, data.mean, _checked(neighbours))

    @cached_property
    def _line(self) -> Callable[[int], _Line]:
        @lru_cache(maxsize=20_000)
        def line(title: int) -> _Line:
            _, raters, targets = cells(self.z.columns, np.array([title]))
            return self.z.regress(raters, targets.astype(float), title, self.neighbours)

        return line

    def stars(self, query: Query, titles: Ints) -> Floats:
        """Apply each title's regression to the standardised history."""
        mean = query.mean(self.mean)
        spread = _spread(np.atleast_1d(query.ratings.var() if len(query.ratings) else 0.0))
        own = np.zeros(len(self.counts))
        own[query.titles] = (query.ratings - mean) / spread
        lines = (self._line(title) for title in titles.tolist())
        z = np.array([line.intercept + own[line.features] @ line.weights for line in lines])
        return np.where(self.counts[titles] > 0, mean + spread * z, np.nan)

    def rank(self, query: Query, titles: Ints, n: int) -> tuple[Ints, Floats]:
        """Rank the most rated of the titles."""
        return super().rank(query, titles[top(self.counts[titles] * 1.0, max(n, _LISTABLE))], n)
