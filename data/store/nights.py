"""Movie nights: where each stands, when its next step is due, and what it has posted."""

from dataclasses import dataclass, fields
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Double,
    ForeignKey,
    Index,
    Integer,
    String,
    Table,
    bindparam,
    delete,
    func,
    select,
    update,
)

from data.store.database import Connection
from data.store.schema import Moment, member_column, metadata, server_column, title_column

nights = Table(
    "nights",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    server_column(),
    Column("number", Integer, nullable=False),
    Column("channel_id", BigInteger, nullable=False),
    member_column("host_id", nullable=True, index=True),
    Column("opens_at", Moment, nullable=False),
    Column("closes_at", Moment, nullable=False),
    Column("show_at", Moment),
    Column("theme", JSON, nullable=False),
    Column("most_seen", Integer),
    Column("adult", Boolean, nullable=False),
    Column("weekly_slot", String),
    Column("empty_weeks", Integer, nullable=False),
    Column("stage", String, nullable=False),
    Column("step", String),
    Column("due_at", Moment, index=True),
    Column("ending", String),
    Column("rule", String),
    title_column("winner_id", nullable=True, index=True),
    title_column("runner_up_id", nullable=True, index=True),
    Column("carried_to", BigInteger),
    Column("verdict_stars", Double),
    Column("verdict_predicted", Double),
    Column("verdict_count", Integer),
    Column("event_id", BigInteger),
    Column("event_stale", Boolean, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("publish_at", Moment, index=True),
    Column("claimed_until", Moment),
    Column("failures", Integer, nullable=False),
    Index(None, "server_id", "number"),
)


def night_column() -> Column[int]:
    """Make the first part of the key of a row that belongs to a night."""
    link = ForeignKey("nights.id", ondelete="CASCADE")
    return Column("night_id", BigInteger, link, primary_key=True, autoincrement=False)


posts = Table(
    "night_posts",
    metadata,
    night_column(),
    Column("serial", Integer, primary_key=True, autoincrement=False),
    Column("kind", String, nullable=False),
    Column("quiet", Boolean, nullable=False),
    Column("tried_at", Moment),
    Column("channel_id", BigInteger),
    Column("message_id", BigInteger),
)


class Stage(StrEnum):
    """Where a night stands."""

    GATHERING = "gathering"
    VOTING = "voting"
    DECIDED = "decided"  # a title has won, but nobody has said that it was watched
    RATING = "rating"
    REVEALED = "revealed"
    CALLED_OFF = "called off"


BEFORE_THE_SHOW = (Stage.GATHERING, Stage.VOTING, Stage.DECIDED)
OPEN = (*BEFORE_THE_SHOW, Stage.RATING)
WATCHED = (Stage.RATING, Stage.REVEALED)


class Step(StrEnum):
    """What a night does next when its time comes."""

    OPEN = "open"
    CLOSE = "close"
    REMIND = "remind"
    ASK = "ask"
    LAPSE = "lapse"
    REVEAL = "reveal"


class Ending(StrEnum):
    """Why a night was called off."""

    CANCELLED = "cancelled"
    NOBODY_JOINED = "nobody joined"
    NOTHING_FITS = "nothing fits"
    NOT_WATCHED = "not watched"
    UNCONFIRMED = "unconfirmed"


class PostKind(StrEnum):
    """The messages that a night can post."""

    INVITE = "invitation"
    VOTE = "vote"
    RESULT = "result"
    MOVED = "new time"
    REMINDER = "reminder"
    QUESTION = "after the show"
    RATING = "ratings"
    REVEAL = "verdict"
    CALLED_OFF = "called off"


@dataclass(slots=True, kw_only=True)
class Night:
    """One night. Change it and `save` it within the transaction that read it."""

    id: int
    server_id: int
    number: int = 0  # counts the server's nights
    channel_id: int
    host_id: int | None
    opens_at: datetime
    closes_at: datetime
    show_at: datetime | None = None  # None is straight after the vote
    theme: dict[str, Any]
    most_seen: int | None = None
    adult: bool = False
    weekly_slot: str | None = None  # this week's wall-clock time, until next week's night exists
    empty_weeks: int = 0
    stage: str = Stage.GATHERING
    step: str | None = None
    due_at: datetime | None = None
    ending: str | None = None
    rule: str | None = None
    winner_id: int | None = None
    runner_up_id: int | None = None
    carried_to: int | None = None  # the night that the runner-up went on to
    verdict_stars: float | None = None  # kept only for a group large enough to hide each rating
    verdict_predicted: float | None = None
    verdict_count: int | None = None
    event_id: int | None = None
    event_stale: bool = False
    revision: int = 0
    publish_at: datetime | None = None  # when Discord is next to be brought up to date
    claimed_until: datetime | None = None  # while one process is doing that
    failures: int = 0

    @property
    def starts_at(self) -> datetime:
        """When the show starts."""
        return self.show_at or self.closes_at

    @property
    def wake_at(self) -> datetime | None:
        """When there is next something to do."""
        publish_at = self.publish_at and max(self.publish_at, self.claimed_until or self.publish_at)
        return min(filter(None, [self.due_at, publish_at]), default=None)


class Post(NamedTuple):
    """A message that is still to be sent, or that may need editing again.

    `tried_at` is set just before sending: with no `message_id`, it may or may not have arrived.
    """

    serial: int
    kind: str
    quiet: bool = False  # a replacement for a lost message, which notifies nobody
    tried_at: datetime | None = None
    channel_id: int | None = None
    message_id: int | None = None


_NAMES = [field.name for field in fields(Night)]
_FIND = select(nights).where(nights.c.id == bindparam("night"))
_SAVE = update(nights).where(nights.c.id == bindparam("night"))
_POSTS = (
    select(*(posts.c[name] for name in Post._fields))
    .where(posts.c.night_id == bindparam("night"))
    .order_by(posts.c.serial)
)


async def add(connection: Connection, night: Night) -> None:
    """Store a new night, and give it the server's next number."""
    last = select(func.max(nights.c.number)).where(nights.c.server_id == night.server_id)
    night.number = (await connection.scalar(last) or 0) + 1
    await connection.execute(nights.insert(), {name: getattr(night, name) for name in _NAMES})


async def find(connection: Connection, night_id: int) -> Night | None:
    """Read one night."""
    row = (await connection.execute(_FIND, {"night": night_id})).first()
    return None if row is None else Night(**row._asdict())


async def save(connection: Connection, night: Night, *names: str) -> None:
    """Write a night back, or only the named fields."""
    values = {name: getattr(night, name) for name in names or _NAMES[1:]}
    await connection.execute(_SAVE, {"night": night.id, **values})


async def of_server(
    connection: Connection, server_id: int, stages: tuple[Stage, ...] = tuple(Stage)
) -> list[Night]:
    """List a server's nights at those stages, newest first."""
    return await _where(connection, nights.c.server_id == server_id, nights.c.stage.in_(stages))


async def unfinished(connection: Connection, server_id: int | None = None) -> list[Night]:
    """List the nights that have a step or a message still to come."""
    waiting = nights.c.due_at.is_not(None) | nights.c.publish_at.is_not(None)
    here = [] if server_id is None else [nights.c.server_id == server_id]
    return await _where(connection, waiting, *here)


async def carry(connection: Connection, donor_ids: list[int], night_id: int) -> None:
    """Record that some nights' runners-up have gone on to a later night."""
    statement = update(nights).where(nights.c.id.in_(donor_ids))
    await connection.execute(statement.values(carried_to=night_id))


async def return_carried(connection: Connection, night_id: int) -> None:
    """Free the runners-up that went on to a night which never counted its votes."""
    statement = update(nights).where(nights.c.carried_to == night_id)
    await connection.execute(statement.values(carried_to=None))


async def posts_of(connection: Connection, night_id: int) -> list[Post]:
    """List a night's posts, oldest first."""
    return [Post(*row) for row in await connection.execute(_POSTS, {"night": night_id})]


async def queue_post(
    connection: Connection, night: Night, kind: str, *, quiet: bool = False
) -> None:
    """Promise a post. It uses up a revision, so that no two of a night's share a serial."""
    night.revision += 1
    row = {"night_id": night.id, "serial": night.revision, "kind": kind, "quiet": quiet}
    await connection.execute(posts.insert(), row)


async def change_post(connection: Connection, night_id: int, serial: int, **values: Any) -> None:
    """Set some of a post's fields."""
    await connection.execute(update(posts).where(_is_post(night_id, serial)).values(values))


async def drop_post(connection: Connection, night_id: int, serial: int) -> None:
    """Forget a post that will never change again."""
    await connection.execute(delete(posts).where(_is_post(night_id, serial)))


def _is_post(night_id: int, serial: int) -> ColumnElement[bool]:
    return (posts.c.night_id == night_id) & (posts.c.serial == serial)


async def _where(connection: Connection, *conditions: ColumnElement[bool]) -> list[Night]:
    query = select(nights).where(*conditions).order_by(nights.c.number.desc())
    return [Night(**row._asdict()) for row in await connection.execute(query)]
