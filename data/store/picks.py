"""Lists of picks that were shown, and what members did with them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ForeignKey,
    Index,
    Integer,
    String,
    Table,
    bindparam,
    delete,
    insert,
    select,
    update,
)

from data.store.database import Connection, upsert
from data.store.ratings import ratings
from data.store.schema import Moment, member_column, metadata, server_column, title_column

pick_lists = Table(
    "pick_lists",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("first_id", BigInteger, nullable=False),
    member_column(),
    server_column(nullable=True),
    Column("at", Moment, nullable=False),
    Column("mood", String, nullable=False),
    title_column("like_id", nullable=True, index=True),
    Column("variant", String),
    Index(None, "member_id", "at"),
    Index(None, "server_id", "at"),
    Index(None, "at"),
)

picks = Table(
    "picks",
    metadata,
    Column("list_id", ForeignKey("pick_lists.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    member_column(index=True),
    title_column(index=True),
    title_column("sequel_id", nullable=True, index=True),
    Column("caught_up_at", Moment),
    *(
        Column(event, Boolean, nullable=False, server_default="0")
        for event in ("opened", "watchlisted", "dismissed")
    ),
)

avoided_genres = Table(
    "avoided_genres",
    metadata,
    member_column(primary_key=True),
    Column("genre", String, primary_key=True),
)

_SHOWN = (
    select(picks.c.title_id, pick_lists.c.at, pick_lists.c.first_id)
    .join_from(pick_lists, picks)
    .where(pick_lists.c.member_id == bindparam("member"), pick_lists.c.at >= bindparam("since"))
)
_AVOIDED = select(avoided_genres.c.genre).where(avoided_genres.c.member_id == bindparam("member"))
_ADD_LIST, _ADD_PICKS = insert(pick_lists), insert(picks)


class PickList(NamedTuple):
    """One request for picks. Lists reached by pressing More share a `first_id`.

    One with no picks only keeps a mood while the member answers a question.
    """

    id: int
    first_id: int
    member_id: int
    server_id: int | None
    at: datetime
    mood: str  # JSON
    like_id: int | None
    variant: str | None  # in the server's experiment


class StoredPick(NamedTuple):
    """A pick, which may stand in for a sequel until the member says that they have caught up."""

    title_id: int
    sequel_id: int | None = None
    caught_up_at: datetime | None = None


class Outcome(NamedTuple):
    """What became of a pick. `stars` is a rating given since it was shown."""

    member_id: int
    title_id: int
    at: datetime
    variant: str | None
    opened: bool
    watchlisted: bool
    dismissed: bool
    stars: float | None


async def add(connection: Connection, shown: PickList, entries: Sequence[StoredPick]) -> None:
    """Record a list."""
    await connection.execute(_ADD_LIST, shown._asdict())
    rows = [
        {"list_id": shown.id, "position": position, "member_id": shown.member_id, **pick._asdict()}
        for position, pick in enumerate(entries)
    ]
    if rows:
        await connection.execute(_ADD_PICKS, rows)


async def find(
    connection: Connection, member_id: int, list_id: int
) -> tuple[PickList, list[StoredPick]] | None:
    """Read one of a member's lists."""
    query = (
        select(pick_lists, *(picks.c[name] for name in StoredPick._fields))
        .outerjoin(picks)
        .where(pick_lists.c.id == list_id, pick_lists.c.member_id == member_id)
        .order_by(picks.c.position)
    )
    rows, split = (await connection.execute(query)).all(), len(PickList._fields)
    if not rows:
        return None
    return PickList(*rows[0][:split]), [StoredPick(*row[split:]) for row in rows if row.title_id]


async def change(connection: Connection, list_id: int, position: int, **values: Any) -> None:
    """Record what a member did with a pick."""
    await connection.execute(
        update(picks).where(picks.c.list_id == list_id, picks.c.position == position).values(values)
    )


async def shown_since(
    connection: Connection, member_id: int, since: datetime
) -> Sequence[tuple[int, datetime, int]]:
    """List the title id, time and `first_id` of a member's recent picks."""
    rows = await connection.execute(_SHOWN, {"member": member_id, "since": since})
    return [(title, at, first) for title, at, first in rows]


async def outcomes(connection: Connection, server_id: int, since: datetime) -> list[Outcome]:
    """List what became of every pick shown in a server."""
    rated_later = (
        (ratings.c.member_id == picks.c.member_id)
        & (ratings.c.title_id == picks.c.title_id)
        & (ratings.c.at >= pick_lists.c.at)
    )
    query = (
        select(
            *picks.c["member_id", "title_id"],
            *pick_lists.c["at", "variant"],
            *picks.c["opened", "watchlisted", "dismissed"],
            ratings.c.stars,
        )
        .select_from(pick_lists.join(picks).outerjoin(ratings, rated_later))
        .where(pick_lists.c.server_id == server_id, pick_lists.c.at >= since)
    )
    return [Outcome._make(row) for row in await connection.execute(query)]


async def prune(connection: Connection, before: datetime) -> None:
    """Delete old lists, and their picks with them."""
    await connection.execute(delete(pick_lists).where(pick_lists.c.at < before))


async def avoided(connection: Connection, member_id: int) -> tuple[str, ...]:
    """Read the genres that a member never wants picked."""
    return tuple(sorted(await connection.scalars(_AVOIDED, {"member": member_id})))


async def set_avoided(connection: Connection, member_id: int, genres: Sequence[str]) -> None:
    """Replace the genres that a member never wants picked."""
    await connection.execute(delete(avoided_genres).where(avoided_genres.c.member_id == member_id))
    if rows := [{"member_id": member_id, "genre": genre} for genre in genres]:
        await connection.execute(upsert(connection, avoided_genres), rows)
