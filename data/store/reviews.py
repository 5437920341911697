"""Imported rows whose title was unsure, and what their owner said each one is.

Until then the row's rating rests on a private title. The answer is kept, so that importing the
file again does not ask again.
"""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import BigInteger, Column, String, Table, delete, func, select, update

from data.store.database import Connection, upsert
from data.store.schema import member_column, metadata, title_column
from data.store.titles import titles

reviews = Table(
    "import_reviews",
    metadata,
    member_column(primary_key=True),
    Column("key", String, primary_key=True),  # the row's name and year, or its ids
    title_column(index=True),
    Column("import_id", BigInteger, nullable=False),  # outlives the import's own row
    Column("candidates", String, nullable=False),  # title ids; empty once it is answered
)

# A private title that a source confirms meanwhile is merged, and needs no answer any more.
_OPEN = (
    (reviews.c.candidates != "")
    & (reviews.c.title_id == titles.c.id)
    & (titles.c.owner_id.is_not(None))
)


class Review(NamedTuple):
    """The title that a row stands on, and the titles that it may be instead."""

    key: str
    title_id: int
    import_id: int
    candidates: tuple[int, ...]


async def add(connection: Connection, member_id: int, added: Iterable[Review]) -> None:
    """Put rows up for review."""
    rows = [
        review._asdict()
        | {"member_id": member_id, "candidates": " ".join(map(str, review.candidates))}
        for review in added
    ]
    if rows:
        await connection.execute(upsert(connection, reviews), rows)


async def of_member(
    connection: Connection,
    member_id: int,
    *,
    only_open: bool = False,
    title_id: int | None = None,
    limit: int | None = None,
    offset: int | None = None,
) -> list[Review]:
    """List a member's reviews, in the order that their rows came in."""
    query = select(*(reviews.c[name] for name in Review._fields)).where(
        reviews.c.member_id == member_id
    )
    if only_open:
        query = query.where(_OPEN)
    if title_id is not None:
        query = query.where(reviews.c.title_id == title_id)
    rows = await connection.execute(query.order_by(reviews.c.title_id).limit(limit).offset(offset))
    return [
        Review(key, title, made, tuple(map(int, others.split())))
        for key, title, made, others in rows
    ]


async def count_open(connection: Connection, member_id: int) -> int:
    """Count the rows that wait for a member's answer."""
    query = select(func.count()).where(reviews.c.member_id == member_id, _OPEN)
    return await connection.scalar(query) or 0


async def answer(connection: Connection, member_id: int, title_id: int, chosen_id: int) -> None:
    """Record what the rows on a private title turned out to be, which may be that title."""
    asked = (reviews.c.member_id == member_id) & (reviews.c.title_id == title_id)
    await connection.execute(update(reviews).where(asked).values(title_id=chosen_id, candidates=""))


async def withdraw(connection: Connection, member_id: int, import_id: int) -> None:
    """Forget an import's questions and answers."""
    await connection.execute(
        delete(reviews).where(reviews.c.member_id == member_id, reviews.c.import_id == import_id)
    )
