"""What a member has said about a title short of rating it."""

from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Column, String, Table, bindparam, delete, select

from data.store.bulk import insert_many
from data.store.database import Connection, upsert
from data.store.ratings import Source
from data.store.schema import Moment, member_column, metadata, title_column

marks = Table(
    "marks",
    metadata,
    member_column(primary_key=True),
    Column("mark", String, primary_key=True),
    title_column(primary_key=True, index=True),
    Column("at", Moment, nullable=False),
    Column("source", String, nullable=False),
    sqlite_with_rowid=False,
)


class Mark(StrEnum):
    """The lists that a title can be on."""

    SEEN = "seen"
    WATCHLIST = "watchlist"
    DISMISSED = "dismissed"
    FAVOURITE = "favourite"
    UNSEEN = "unseen"  # "haven't seen" in /start: it only stops the question being asked again


class Marked(NamedTuple):
    """One title on one of a member's lists."""

    mark: str
    title_id: int
    at: datetime
    source: str = Source.DISCORD


async def put(connection: Connection, member_id: int, marked: Iterable[Marked]) -> None:
    """Put titles on lists; one that is there already keeps its date."""
    rows = [(member_id, *entry) for entry in marked]
    await insert_many(connection, upsert(connection, marks), ("member_id", *Marked._fields), rows)


async def remove(
    connection: Connection, member_id: int, mark: str, title_ids: Iterable[int]
) -> None:
    """Take titles off a list."""
    statement = delete(marks).where(
        marks.c.member_id == member_id, marks.c.mark == mark, marks.c.title_id == bindparam("title")
    )
    if rows := [{"title": title_id} for title_id in title_ids]:
        await connection.execute(statement, rows)


async def take(connection: Connection, member_id: int, mark: str, title_id: int) -> Marked | None:
    """Take one title off a list and return its entry, if it had one."""
    statement = delete(marks).where(
        marks.c.member_id == member_id, marks.c.mark == mark, marks.c.title_id == title_id
    )
    rows = await connection.execute(statement.returning(*(marks.c[n] for n in Marked._fields)))
    return next((Marked(*row) for row in rows.all()), None)


async def of_member(connection: Connection, member_id: int) -> list[Marked]:
    """List everything on a member's lists, newest first."""
    query = select(*(marks.c[name] for name in Marked._fields))
    rows = await connection.execute(
        query.where(marks.c.member_id == member_id).order_by(marks.c.at.desc())
    )
    return [Marked(*row) for row in rows]
