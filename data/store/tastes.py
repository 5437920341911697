"""A member's ratings and lists, read together as the engine wants them.

The database joins each list into one text. Fetching rows would cost an object for each and, on
SQLite, a hand-over of the GIL too, which a busy event loop can take milliseconds to return.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Text,
    bindparam,
    cast,
    func,
    null,
    select,
    union_all,
)

from data.store.database import Connection
from data.store.marks import Mark, marks
from data.store.ratings import ratings

_MILLION = 1_000_000
_TITLE_STEP = 10 * _MILLION  # a rating travels as title id * step + millionths of a star


def _joined(number: ColumnElement[int]) -> ColumnElement[str]:
    return func.aggregate_strings(cast(number, Text), ",")


_RATINGS = _joined(
    cast(ratings.c.title_id, BigInteger) * _TITLE_STEP
    + cast(func.round(ratings.c.stars * _MILLION), BigInteger)
)
_EVERYTHING = union_all(
    select(null(), _RATINGS).where(ratings.c.member_id == bindparam("member")),
    select(marks.c.mark, _joined(marks.c.title_id))
    .where(marks.c.member_id == bindparam("member"))
    .group_by(marks.c.mark),
)


@dataclass(frozen=True)
class Taste:
    """All that one member has said about titles, by title id."""

    member_id: int
    ratings: dict[int, float] = field(default_factory=dict)
    marks: dict[str, set[int]] = field(default_factory=lambda: {mark: set() for mark in Mark})

    @property
    def watched(self) -> set[int]:
        """Titles that are rated, marked as seen or favourites."""
        return self.ratings.keys() | self.marks[Mark.SEEN] | self.marks[Mark.FAVOURITE]

    @property
    def watchlist(self) -> set[int]:
        """Titles on the watchlist that are still to be watched."""
        return self.marks[Mark.WATCHLIST] - self.watched

    @property
    def signals(self) -> dict[str, Any]:
        """The keywords that the engine takes beside a history."""
        return {
            "user": self.member_id,
            "seen": self.marks[Mark.SEEN] - self.ratings.keys(),
            "dismissed": self.marks[Mark.DISMISSED] - self.ratings.keys(),
            "favourites": self.marks[Mark.FAVOURITE],
        }


async def taste_of(connection: Connection, member_id: int) -> Taste:
    """Read a member's taste in one query."""
    taste = Taste(member_id)
    for mark, joined in await connection.execute(_EVERYTHING, {"member": member_id}):
        if mark is not None:
            taste.marks[mark].update(_numbers(joined).tolist())
        elif joined:
            title_ids, stars = _unpacked(joined)
            taste.ratings.update(zip(title_ids.tolist(), stars.tolist(), strict=True))
    return taste


async def all_ratings(connection: Connection, among: Collection[int] | None = None) -> pd.DataFrame:
    """Read every member's ratings, or only those of `among`, as DataFrame[user, item, rating]."""
    query = select(ratings.c.member_id, func.count(), _RATINGS).group_by(ratings.c.member_id)
    if among is not None:
        query = query.where(ratings.c.member_id.in_(among))
    rows = (await connection.execute(query)).all()
    title_ids, stars = _unpacked(",".join(row[2] for row in rows))
    members = np.array([row[:2] for row in rows], np.int64).reshape(-1, 2)
    frame = pd.DataFrame({"user": np.repeat(*members.T), "item": title_ids, "rating": stars})
    return frame.astype({"item": "int32", "rating": "float32"})


def _numbers(joined: str) -> NDArray[np.int64]:
    return np.fromstring(joined, np.int64, sep=",")


def _unpacked(joined: str) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    title_ids, millionths = np.divmod(_numbers(joined), _TITLE_STEP)
    return title_ids, millionths / _MILLION
