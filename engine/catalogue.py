"""What the engine knows about titles apart from their ratings."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from engine.arrays import Floats, Ints, Mask, Sparse
from engine.ids import Ids

FACETS = ("genre", "kind", "decade", "director", "cast", "name")
# A name shared by more titles than this is a common word, not a franchise.
_LARGEST_FRANCHISE = 60


@dataclass(frozen=True, eq=False)
class Catalogue:
    """Titles in array order. Unknown numbers are NaN.

    `features` (titles, features) holds a 1 for each genre, kind, decade, director, cast member
    and opening of a name that a title has. Column j is `labels[j]`, of facet `FACETS[facets[j]]`.
    """

    ids: Ids
    year: Floats
    runtime: Floats
    episodes: Floats
    adult: Mask
    features: Sparse
    labels: list[str]
    facets: Ints

    @classmethod
    def from_frame(cls, titles: pd.DataFrame) -> Self:
        """Read DataFrame[item, title, year, genres, ...]; only `item` is required."""
        if "item" not in titles:
            raise ValueError("titles needs the column 'item'")
        if titles["item"].isna().any():
            raise ValueError("titles has a row with no item id")
        if (repeated := titles["item"].duplicated()).any():
            raise ValueError(f"titles lists item {titles['item'][repeated].iloc[0]} twice")
        titles = titles.reset_index(drop=True)
        year = _numbers(titles, "year")
        decades = pd.Series(year // 10 * 10).dropna().astype(int).astype(str) + "s"
        facets = [
            _facet(_split(titles, "genres"), len(titles)),
            _facet(_split(titles, "kind"), len(titles)),
            _facet(decades, len(titles)),
            _facet(_split(titles, "directors"), len(titles), fewest=2),
            _facet(_split(titles, "cast"), len(titles), fewest=2),
            _facet(_openings(titles), len(titles), fewest=2, most=_LARGEST_FRANCHISE),
        ]
        return cls(
            ids=Ids(titles["item"].to_numpy(copy=True)),
            year=year,
            runtime=_numbers(titles, "runtime"),
            episodes=_numbers(titles, "episodes"),
            adult=_numbers(titles, "adult") > 0,
            features=sparse.hstack([matrix for matrix, _ in facets], format="csr"),
            labels=[label for _, labels in facets for label in labels],
            facets=np.arange(len(FACETS), dtype=np.int8).repeat([len(f[1]) for f in facets]),
        )

    def __len__(self) -> int:
        return len(self.ids)

    def columns(self, *facets: str) -> Ints:
        """Return the feature columns that belong to the named facets."""
        return np.flatnonzero(np.isin(self.facets, [FACETS.index(facet) for facet in facets]))

    def having(self, facet: str, *labels: str) -> Mask:
        """Mark the titles that have any of these genres or kinds, in any letter case."""
        mask = np.zeros(len(self), bool)
        for label in labels:
            mask[self._holders.get((facet, label.casefold()), [])] = True
        return mask

    @cached_property
    def anime(self) -> Mask:
        """Mark the titles whose kind says they are anime."""
        return self.having("kind", "anime film", "anime series")

    @cached_property
    def _holders(self) -> dict[tuple[str, str], Ints]:
        columns = self.columns("genre", "kind")
        holders: dict[tuple[str, str], Ints] = {}
        by_feature = self.features[:, columns].T.tolil().rows
        for column, titles in zip(columns, by_feature, strict=True):
            key = (FACETS[self.facets[column]], self.labels[column].casefold())
            holders[key] = np.array([*holders.get(key, []), *titles], np.intp)
        return holders


def _numbers(titles: pd.DataFrame, column: str) -> Floats:
    if column not in titles:
        return np.full(len(titles), np.nan, np.float32)
    try:
        numbers = pd.to_numeric(titles[column]).to_numpy(np.float32, na_value=np.nan)
    except (ValueError, TypeError) as error:
        raise ValueError(f"titles' column {column!r} must hold numbers: {error}") from None
    return np.where(np.isfinite(numbers), numbers, np.float32("nan"))


def _text(titles: pd.DataFrame, column: str) -> pd.Series:
    return titles.get(column, pd.Series()).dropna().astype(str)


def _split(titles: pd.DataFrame, column: str) -> pd.Series:
    labels = _text(titles, column).str.split("|").explode().astype(str).str.strip()
    return labels[~labels.isin(["", "(no genres listed)"])]


def _openings(titles: pd.DataFrame) -> pd.Series:
    """Return each name's first word and first two words, which sequels tend to share."""
    pattern = r"^\W*(?:(?:the|an?)\s+)?(\w+)(?:[\s'.-]+(\w+))?"
    words = _text(titles, "title").str.casefold().str.extract(pattern)
    return pd.concat([words[0], words[0] + " " + words[1]]).dropna()


def _facet(
    labels: pd.Series, height: int, fewest: int = 1, most: float = np.inf
) -> tuple[Sparse, list[str]]:
    """Turn labels, indexed by title position, into a 0/1 matrix and its column names."""
    codes, names = pd.factorize(labels, sort=True)
    where = (labels.index.to_numpy(np.int32), codes.astype(np.int32))
    matrix = sparse.csr_array((np.ones(len(codes), np.float32), where), (height, len(names)))
    matrix.data[:] = 1
    counts = matrix.sum(axis=0)
    keep = np.flatnonzero((counts >= fewest) & (counts <= most))
    return matrix[:, keep], names[keep].tolist()
