"""Members' ratings. A rating belongs to the person, whichever server they gave it in."""

from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import (
    CheckConstraint,
    Column,
    ColumnElement,
    Double,
    String,
    Table,
    bindparam,
    delete,
    func,
    select,
)

from data.store.bulk import insert_many
from data.store.database import Connection, upsert
from data.store.schema import Moment, member_column, metadata, title_column
from data.store.servers import memberships

HALF_STARS = tuple(half / 2 for half in range(1, 11))

ratings = Table(
    "ratings",
    metadata,
    member_column(primary_key=True),
    title_column(primary_key=True, index=True),
    Column("stars", Double, nullable=False),
    Column("at", Moment, nullable=False),
    Column("source", String, nullable=False),
    Column("original_value", Double),
    Column("original_scale", Double),
    CheckConstraint("stars BETWEEN 0.5 AND 5", name="stars"),
    sqlite_with_rowid=False,  # keeps each member's rows together
)


class Source(StrEnum):
    """How a rating or a mark arrived."""

    DISCORD = "discord"
    START = "start"  # in answer to /start's questions, so not a recent viewing
    IMPORT = "import"


class Rating(NamedTuple):
    """One member's rating of a title. An imported one keeps its value and its scale's top."""

    title_id: int
    stars: float
    at: datetime
    source: str = Source.DISCORD
    original_value: float | None = None
    original_scale: float | None = None


_FIELDS = [ratings.c[name] for name in Rating._fields]
_IS = (ratings.c.member_id == bindparam("member")) & (ratings.c.title_id == bindparam("title"))
_FIND = select(*_FIELDS).where(_IS)


async def put(connection: Connection, member_id: int, given: Iterable[Rating]) -> None:
    """Store ratings, replacing any that the member has for the same titles."""
    statement = upsert(connection, ratings, Rating._fields[1:])
    rows = [(member_id, *rating) for rating in given]
    await insert_many(connection, statement, ("member_id", *Rating._fields), rows)


async def find(connection: Connection, member_id: int, title_id: int) -> Rating | None:
    """Read a member's rating of one title."""
    row = (await connection.execute(_FIND, {"member": member_id, "title": title_id})).first()
    return None if row is None else Rating(*row)


async def remove(connection: Connection, member_id: int, title_id: int) -> Rating | None:
    """Delete a rating and return it."""
    statement = delete(ratings).where(_IS).returning(*_FIELDS)
    row = (await connection.execute(statement, {"member": member_id, "title": title_id})).first()
    return None if row is None else Rating(*row)


async def of_member(
    connection: Connection,
    member_id: int,
    *,
    order: Iterable[ColumnElement[object]] = (),
    limit: int | None = None,
    offset: int | None = None,
) -> list[Rating]:
    """List a member's ratings, by `order` and then newest first."""
    query = (
        select(*_FIELDS)
        .where(ratings.c.member_id == member_id)
        .order_by(*order, ratings.c.at.desc(), ratings.c.title_id.desc())
        .limit(limit)
        .offset(offset)
    )
    return [Rating(*row) for row in await connection.execute(query)]


async def member_summary(connection: Connection, member_id: int) -> tuple[int, float | None]:
    """Count a member's ratings and give their mean."""
    query = select(func.count(), func.avg(ratings.c.stars)).where(ratings.c.member_id == member_id)
    total, mean = (await connection.execute(query)).one()
    return total, mean


async def server_summary(connection: Connection, server_id: int) -> tuple[int, int]:
    """Count a server's members who have rated something, and their ratings."""
    query = (
        select(func.count(ratings.c.member_id.distinct()), func.count())
        .join_from(memberships, ratings, memberships.c.member_id == ratings.c.member_id)
        .where(memberships.c.server_id == server_id)
    )
    raters, total = (await connection.execute(query)).one()
    return raters, total


async def signature(connection: Connection) -> str:
    """Sum up all ratings in a few numbers that move when any of them does."""
    query = select(
        func.count(), func.sum(ratings.c.stars * ratings.c.title_id), func.max(ratings.c.at)
    )
    return " ".join(map(str, (await connection.execute(query)).one()))
