"""What people bring to a night: joining, the shortlist, ballots and ratings."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import (
    BigInteger,
    Column,
    Double,
    ForeignKeyConstraint,
    Integer,
    String,
    Table,
    bindparam,
    delete,
    func,
    select,
    update,
)

from data.store.database import Connection, upsert
from data.store.nights import night_column, nights
from data.store.schema import Moment, member_column, metadata, title_column

VETO = -1  # the place on a ballot of the entry that it vetoes

guests = Table(
    "night_guests",
    metadata,
    night_column(),
    member_column(primary_key=True, index=True),
    Column("at", Moment, nullable=False),
    Column("disappointment", Double),  # all that is kept of a ballot once it has been counted
)

entries = Table(
    "night_entries",
    metadata,
    night_column(),
    Column("number", Integer, primary_key=True, autoincrement=False),
    title_column(index=True),
    Column("reason", String, nullable=False),
    member_column("nominator_id", nullable=True, index=True),
    title_column("because_id", nullable=True, index=True),
    Column("predicted", Double),
    *(Column(name, Integer) for name in ("place", "firsts", "vetoes", "behind", "ahead")),
)

votes = Table(
    "night_votes",
    metadata,
    night_column(),
    member_column(primary_key=True, index=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("place", Integer, nullable=False),
    ForeignKeyConstraint(
        ["night_id", "number"],
        [entries.c.night_id, entries.c.number],
        name="fk_night_votes_entry",
        ondelete="CASCADE",
    ),
)

cards = Table(
    "night_ratings",
    metadata,
    night_column(),
    member_column(primary_key=True, index=True),
    Column("stars", Double, nullable=False),
    Column("at", Moment, nullable=False),
    *(Column(name, Double, nullable=False) for name in ("predicted", "low", "high")),
)


class Reason(StrEnum):
    """Why a title is on a shortlist."""

    NOMINATED = "nominated"
    RUNNER_UP = "runner-up"
    WATCHLIST = "watchlist"
    ALIKE = "alike"
    CROWD = "crowd"


class Entry(NamedTuple):
    """One line of a shortlist. The last five fields are its tally, filled in at the close."""

    number: int
    title_id: int
    reason: str
    nominator_id: int | None = None
    because_id: int | None = None
    predicted: float | None = None  # None unless it can be shown
    place: int | None = None  # from 1, and None if it was vetoed
    firsts: int | None = None
    vetoes: int | None = None
    behind: int | None = None  # ballots that put the winner above it
    ahead: int | None = None


class Choices(NamedTuple):
    """One ballot, in entry numbers."""

    ranking: tuple[int, ...] = ()
    veto: int | None = None


class Card(NamedTuple):
    """A rating given after a night, with what had been predicted for it."""

    member_id: int
    stars: float
    at: datetime
    predicted: float
    low: float
    high: float


_NIGHT, _MEMBER = bindparam("night", type_=BigInteger), bindparam("member", type_=BigInteger)
_GUESTS = select(guests.c.member_id).where(guests.c.night_id == _NIGHT).order_by(guests.c.at)
_ENTRIES = (
    select(*(entries.c[name] for name in Entry._fields))
    .where(entries.c.night_id == _NIGHT)
    .order_by(entries.c.number)
)
_VOTES = (
    select(votes.c.member_id, votes.c.number, votes.c.place)
    .where(votes.c.night_id == _NIGHT)
    .order_by(votes.c.place)
)
_OWN_VOTES = _VOTES.where(votes.c.member_id == _MEMBER)
_TEAR_UP = delete(votes).where(votes.c.night_id == _NIGHT, votes.c.member_id == _MEMBER)


async def join(connection: Connection, night_id: int, member_id: int, at: datetime) -> bool:
    """Add a guest, and say whether they are new."""
    row = {"night_id": night_id, "member_id": member_id, "at": at}
    return bool((await connection.execute(upsert(connection, guests), row)).rowcount)


async def leave(connection: Connection, night_id: int, member_ids: Collection[int]) -> None:
    """Remove guests, and their ballots."""
    for table in (votes, guests):
        theirs = (table.c.night_id == night_id) & table.c.member_id.in_(member_ids)
        await connection.execute(delete(table).where(theirs))


async def guests_of(connection: Connection, night_id: int) -> list[int]:
    """List those who joined, first come first."""
    return list(await connection.scalars(_GUESTS, {"night": night_id}))


async def disappointments(
    connection: Connection, server_id: int, member_ids: Collection[int], since: datetime
) -> dict[int, list[float]]:
    """Give how badly each member's recent ballots in a server lost, latest first."""
    query = (
        select(guests.c.member_id, guests.c.disappointment)
        .join(nights)
        .where(nights.c.server_id == server_id, nights.c.closes_at >= since)
        .where(guests.c.member_id.in_(member_ids), guests.c.disappointment.is_not(None))
        .order_by(nights.c.closes_at.desc(), nights.c.number.desc())
    )
    found = defaultdict(list)
    for member_id, loss in await connection.execute(query):
        found[member_id].append(loss)
    return found


async def entries_of(connection: Connection, night_id: int) -> list[Entry]:
    """List a night's shortlist."""
    return [Entry(*row) for row in await connection.execute(_ENTRIES, {"night": night_id})]


async def put_entries(connection: Connection, night_id: int, listed: Iterable[Entry]) -> None:
    """Store entries, replacing any with the same numbers."""
    if rows := [{"night_id": night_id, **entry._asdict()} for entry in listed]:
        await connection.execute(upsert(connection, entries, Entry._fields[1:]), rows)


async def drop_entries(connection: Connection, night_id: int, numbers: Collection[int]) -> None:
    """Take entries off a shortlist."""
    chosen = (entries.c.night_id == night_id) & entries.c.number.in_(numbers)
    await connection.execute(delete(entries).where(chosen))


async def ballots_of(
    connection: Connection, night_id: int, member_id: int | None = None
) -> dict[int, Choices]:
    """Read a night's ballots by member, or just one member's."""
    query = _VOTES if member_id is None else _OWN_VOTES
    found: dict[int, Choices] = {}
    rows = await connection.execute(query, {"night": night_id, "member": member_id})
    for voter, number, place in rows:
        ranking, veto = found.get(voter, Choices())
        found[voter] = (
            Choices(ranking, number) if place == VETO else Choices((*ranking, number), veto)
        )
    return found


async def count_ballots(connection: Connection, night_id: int) -> int:
    """Count those who have voted."""
    query = select(func.count(votes.c.member_id.distinct())).where(votes.c.night_id == night_id)
    return await connection.scalar(query) or 0


async def put_ballot(
    connection: Connection, night_id: int, member_id: int, choices: Choices
) -> None:
    """Replace a member's ballot."""
    await connection.execute(_TEAR_UP, {"night": night_id, "member": member_id})
    rows = [
        {"night_id": night_id, "member_id": member_id, "number": number, "place": place}
        for place, number in [*enumerate(choices.ranking), (VETO, choices.veto)]
        if number is not None
    ]
    if rows:
        await connection.execute(votes.insert(), rows)


async def burn_ballots(connection: Connection, night_id: int, losses: Mapping[int, float]) -> None:
    """Delete a night's ballots, keeping only how badly each lost."""
    await connection.execute(delete(votes).where(votes.c.night_id == night_id))
    await note_losses(connection, night_id, losses)


async def losses_of(connection: Connection, night_id: int) -> dict[int, float]:
    """Say how badly each guest's wishes lost, which is 0 for one who did not vote."""
    query = select(guests.c.member_id, guests.c.disappointment).where(guests.c.night_id == night_id)
    return {member_id: loss or 0 for member_id, loss in await connection.execute(query)}


async def note_losses(connection: Connection, night_id: int, losses: Mapping[int, float]) -> None:
    """Record how badly some guests' wishes lost."""
    statement = update(guests).where(guests.c.night_id == night_id, guests.c.member_id == _MEMBER)
    if rows := [{"member": member, "disappointment": loss} for member, loss in losses.items()]:
        await connection.execute(statement, rows)


async def put_card(connection: Connection, night_id: int, card: Card) -> None:
    """Store a rating for the reveal, replacing the member's last."""
    statement = upsert(connection, cards, Card._fields[1:])
    await connection.execute(statement, {"night_id": night_id, **card._asdict()})


async def cards_of(connection: Connection, night_id: int) -> list[Card]:
    """Read the ratings given after a night."""
    query = select(*(cards.c[name] for name in Card._fields)).where(cards.c.night_id == night_id)
    return [Card(*row) for row in await connection.execute(query)]
