"""A set of ratings with its titles, as it was published."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from data.catalogue.title import Title, title_frame
from data.errors import RefusalError

LOWEST_STARS, HIGHEST_STARS = 0.5, 5.0


@dataclass(frozen=True)
class RatingSet:
    """Ratings in their own ids and scale. A rater rates a title once, and each item is listed."""

    name: str
    ratings: pd.DataFrame  # user, item, rating, and timestamp (seconds) where the set has it
    titles: Sequence[Title]  # each `id` is the set's own item id
    scale: tuple[float, float]
    good: float  # the lowest rating that counts as a hit
    credit: str = ""  # who made it, and its terms
    family: str = ""  # sets of one family share raters, so only the largest is learned from
    named: bool = True  # False where the items are bare numbers

    def frame(self) -> pd.DataFrame:
        """Lay the titles out for the engine."""
        return title_frame(self.titles)

    def stars(self) -> NDArray[np.float32]:
        """Give the ratings in stars, the way members' imports are read: 7 of 10 is 3.5."""
        low, high = self.scale
        ratings = self.ratings["rating"].to_numpy(np.float32)
        if low < 0:
            return np.interp(ratings, self.scale, (LOWEST_STARS, HIGHEST_STARS)).astype(np.float32)
        stars = ratings / np.float32(high / HIGHEST_STARS)
        return stars.clip(LOWEST_STARS, HIGHEST_STARS, out=stars)

    def with_minimum(self, per_title: int = 0, per_rater: int = 0) -> "RatingSet":
        """Keep the largest part in which every title and every rater has that many ratings."""
        if per_title <= 0 and per_rater <= 1:
            return self
        users, items = (pd.factorize(self.ratings[column])[0] for column in ("user", "item"))
        rows = np.arange(len(users))
        while len(rows):
            enough = (np.bincount(users)[users] >= per_rater) & (
                np.bincount(items)[items] >= per_title
            )
            if enough.all():
                ratings = self.ratings.iloc[rows].reset_index(drop=True)
                rated = set(ratings["item"].unique().tolist())
                titles = [title for title in self.titles if per_title <= 0 or title.id in rated]
                return replace(self, ratings=ratings, titles=titles)
            rows, users, items = rows[enough], users[enough], items[enough]
        raise RefusalError(
            f"No ratings in {self.name} are left with at least {per_title} per title and "
            f"{per_rater} per rater. Lower the minimum counts."
        )


def assemble(
    name: str,
    ratings: dict[str, Any],
    titles: Sequence[Title],
    scale: tuple[float, float],
    good: float,
    **details: Any,
) -> RatingSet:
    """Make a rating set from arrays by column, without repeats or ratings of unlisted titles."""
    listed = {title.id: title for title in titles if title.name}
    if not listed:
        raise RefusalError(f"{name} lists no titles.")
    stray = ratings["rating"][(ratings["rating"] < scale[0]) | (ratings["rating"] > scale[1])]
    if len(stray):
        raise RefusalError(
            f"{name} has a rating of {stray[0]:g}, outside its layout's scale of {scale[0]:g} to "
            f"{scale[1]:g}."
        )
    codes = (
        column if column.dtype == np.int32 else pd.factorize(column)[0]
        for column in (ratings["user"], ratings["item"])
    )
    keep = last_of_each_pair(*codes)
    items = pd.Series(ratings["item"], copy=False)
    keep &= items.isin(np.array([*listed], items.dtype)).to_numpy()
    if len(keep) and not keep.any():
        raise RefusalError(f"None of the ratings in {name} is of a title that it lists.")
    if not keep.all():
        for column in ratings:
            ratings[column] = ratings[column][keep]
    frame = pd.DataFrame(ratings, copy=False)
    return RatingSet(name, frame, list(listed.values()), scale, good, **details)


def last_of_each_pair(users: NDArray[np.integer], items: NDArray[np.integer]) -> NDArray[np.bool_]:
    """Mark the rows to keep so that each rater has one rating, the last, of each title."""
    pairs = users.astype(np.int64)
    pairs <<= 32
    pairs += items
    keep = np.ones(len(pairs), bool)
    pairs.sort()
    repeated = pairs[1:][pairs[1:] == pairs[:-1]]
    if len(repeated):
        # Hashing all of 32 million pairs would take a gigabyte, so only suspects are compared.
        rows = np.flatnonzero(np.isin(items, repeated & 0xFFFF_FFFF))
        suspects = pd.DataFrame({"user": users[rows], "item": items[rows]})
        keep[rows] = ~suspects.duplicated(keep="last").to_numpy()
    return keep
