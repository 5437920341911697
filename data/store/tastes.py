"""A member's ratings and lists, read together as the engine wants them."""

from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import bindparam, null, select, union_all

from data.store.database import Connection
from data.store.marks import Mark, marks
from data.store.ratings import ratings

_EVERYTHING = union_all(
    select(ratings.c.title_id, ratings.c.stars, null()).where(
        ratings.c.member_id == bindparam("member")
    ),
    select(marks.c.title_id, null(), marks.c.mark).where(marks.c.member_id == bindparam("member")),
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
    for title_id, stars, mark in (await connection.execute(_EVERYTHING, {"member": member_id})).all():
        if mark is None:
            taste.ratings[title_id] = stars
        else:
            taste.marks[mark].add(title_id)
    return taste
