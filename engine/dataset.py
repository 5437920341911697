"""Ratings as a sparse matrix to learn from, and one history as arrays to score."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from engine.arrays import Floats, Ints, Sparse, blocks
from engine.catalogue import Catalogue
from engine.ids import Ids

Scale: TypeAlias = tuple[float, float]
History: TypeAlias = Mapping[Any, float]
Items: TypeAlias = Collection[Any]

MARKS = ("seen", "dismissed", "favourites")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Training data. `matrix` is (raters, titles) float32; a stored zero is a real rating."""

    catalogue: Catalogue
    raters: Ids
    matrix: Sparse
    scale: Scale

    @classmethod
    def from_frame(cls, ratings: pd.DataFrame, catalogue: Catalogue, scale: Scale) -> Self:
        """Read DataFrame[user, item, rating]. Of a repeated pair, the last rating counts."""
        if len(scale) != 2 or not np.isfinite(scale).all() or scale[0] >= scale[1]:
            raise ValueError(f"scale must be (lowest, highest), not {scale}")
        if missing := [name for name in ("user", "item", "rating") if name not in ratings]:
            raise ValueError(f"ratings needs the columns user, item and rating; it lacks {missing}")
        if ratings["user"].isna().any():
            raise ValueError("ratings has a row with no user id")
        values = checked(ratings["rating"], scale, np.float32)
        titles = catalogue.ids.column(ratings["item"])
        if (titles < 0).any():
            stray = ratings["item"].iloc[titles.argmin()]
            raise ValueError(f"ratings mentions item {stray}, which is not in titles")
        raters = Ids(ratings["user"].drop_duplicates().to_numpy(copy=True))
        where = (raters.column(ratings["user"]), titles)
        matrix = sparse.csr_array((values, where), shape=(len(raters), len(catalogue)))
        if matrix.nnz < len(values):
            latest = ratings.drop_duplicates(["user", "item"], keep="last")
            return cls.from_frame(latest, catalogue, scale)
        return cls(catalogue, raters, matrix, (float(scale[0]), float(scale[1])))

    def of_raters(self, rows: Ints) -> Self:
        """Keep some raters, in the order given."""
        return replace(self, raters=Ids(self.raters.values[rows]), matrix=self.matrix[rows])

    def without(self, rows: Ints) -> Self:
        """Empty some raters' rows, keeping everyone's position."""
        keep = np.ones(len(self.raters), bool)
        keep[rows] = False
        kept, pointers = self.matrix[np.flatnonzero(keep)], np.zeros_like(self.matrix.indptr)
        np.cumsum(self.rater_counts * keep, out=pointers[1:])
        matrix = sparse.csr_array((kept.data, kept.indices, pointers), shape=self.matrix.shape)
        return replace(self, matrix=matrix)

    @cached_property
    def mean(self) -> float:
        """The mean rating, or the middle of the scale when there is none."""
        values = self.matrix.data
        return float(values.mean(dtype=float)) if len(values) else sum(self.scale) / 2

    @cached_property
    def rater_counts(self) -> Ints:
        """How many titles each rater rated."""
        return np.diff(self.matrix.indptr)

    @cached_property
    def rater_means(self) -> Floats:
        """Each rater's mean rating."""
        return self.matrix.sum(axis=1) / np.maximum(self.rater_counts, 1)

    @cached_property
    def title_counts(self) -> Ints:
        """How many ratings each title has."""
        counts = np.zeros(len(self.catalogue), np.int64)
        for _, block in blocks(self.matrix):
            counts += np.bincount(block.indices, minlength=len(counts))
        return counts


def _no_titles() -> Ints:
    return np.empty(0, np.intp)


@dataclass(frozen=True, eq=False)
class Query:
    """One person's history, by title position.

    `outside` holds their ratings of titles the model does not know, and `rater` is their row
    in the training data, if they have one.
    """

    titles: Ints
    ratings: Floats
    rater: int | None = None
    outside: Floats = field(default_factory=lambda: np.empty(0))
    seen: Ints = field(default_factory=_no_titles)
    dismissed: Ints = field(default_factory=_no_titles)
    favourites: Ints = field(default_factory=_no_titles)

    @classmethod
    def from_history(
        cls, history: History, ids: Ids, scale: Scale, rater: int | None = None, **marks: Items
    ) -> Self:
        """Index a history, along with its seen, dismissed and favourite items."""
        history = history if isinstance(history, dict) else dict(history)
        titles = ids.positions(history)
        ratings = checked(list(history.values()), scale, np.float64)
        known = titles >= 0
        marked = {name: np.unique(ids.known(items)) for name, items in marks.items() if len(items)}
        return cls(titles[known], ratings[known], rater, ratings[~known], **marked)

    @property
    def spent(self) -> Ints:
        """The titles that must not be offered."""
        return np.concatenate([self.titles, self.seen, self.dismissed, self.favourites])

    def mean(self, otherwise: float) -> float:
        """Return the person's mean rating, or `otherwise` when they have none."""
        count = len(self.ratings) + len(self.outside)
        return float(self.ratings.sum() + self.outside.sum()) / count if count else otherwise


def checked(ratings: Collection[Hashable], scale: Scale, dtype: type) -> Floats:
    """Return ratings as an array, refusing any that is not a number on the scale."""
    try:
        values: Floats = np.asarray(ratings, dtype=dtype)
    except (ValueError, TypeError) as error:
        raise ValueError(f"ratings must be numbers: {error}") from None
    low, high = scale[0] - 1e-5, scale[1] + 1e-5
    if len(values) and not (values.min() >= low and values.max() <= high):
        stray = values[~((values >= low) & (values <= high))][0]
        raise ValueError(f"the rating {stray:g} is not on the scale {scale[0]:g} to {scale[1]:g}")
    return values
