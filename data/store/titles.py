"""Titles, confirmed and private.

Every change to confirmed titles takes the next revision number and stamps it on the rows, so that
any process can fetch just what it lacks.
"""

import sys
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Float,
    Index,
    Integer,
    Table,
    Text,
    func,
    select,
    update,
)

from data.catalogue.title import UNSAVED, Kind, OutsideIds, Title
from data.store.database import Connection, upsert
from data.store.schema import Moment, member_column, metadata

_SEPARATOR = "\n"  # between the entries of a list; names are kept to one line
_PAGE = 2000
_KINDS = {kind.value: kind for kind in Kind}

titles = Table(
    "titles",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("name", Text, nullable=False),
    Column("year", Integer),
    Column("kind", Text, nullable=False),
    Column("genres", Text),
    Column("other_names", Text),
    Column("movielens", Integer),
    Column("imdb", Text),
    Column("mal", Integer),
    Column("wikidata", Text),
    Column("letterboxd", Text),
    Column("runtime", Integer),
    Column("episodes", Integer),
    Column("directors", Text),
    Column("cast", Text),
    Column("adult", Boolean, nullable=False),
    Column("public_count", Integer, nullable=False),
    Column("public_stars", Float),
    Column("picture", Text),
    Column("series", Text),
    Column("series_position", Float),
    member_column("owner_id", nullable=True, owns=True),
    Column("sitelinks", Integer, nullable=False),
    Column("revision", Integer),  # none while the title is private
    Column("checked_at", Moment),  # when Wikidata was last asked about it
    Index(None, "owner_id"),
    Index(None, "revision"),
)

# One row. Updating it also makes writers of titles take turns on PostgreSQL.
counters = Table(
    "title_counters",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("revision", Integer, nullable=False),
    Column("last_title", Integer, nullable=False),
)

_FIELDS = [column for column in titles.columns if column.name not in ("revision", "checked_at")]
_REVISION = select(counters.c.revision)


async def revision(connection: Connection) -> int:
    """Give the number of the latest change to confirmed titles."""
    return await connection.scalar(_REVISION) or 0


async def next_revision(connection: Connection) -> int:
    """Begin a change to confirmed titles and give its number."""
    return await _advance(connection, counters.c.revision, 1)


async def skip_ids(connection: Connection, past: int) -> None:
    """Never give out an id up to `past`."""
    last = await _advance(connection, counters.c.last_title, 0)
    await _advance(connection, counters.c.last_title, max(0, past - last))


async def _advance(connection: Connection, counter: Column[int], step: int) -> int:
    await connection.execute(
        upsert(connection, counters), {"id": 1, "revision": 0, "last_title": 0}
    )
    advanced = update(counters).values({counter: counter + step}).returning(counter)
    return (await connection.execute(advanced)).scalar_one()


async def save(
    connection: Connection, changed: Sequence[Title], revision: int | None = None
) -> list[Title]:
    """Store titles and return them, the `UNSAVED` ones with new ids.

    Confirmed titles need a `revision` from `next_revision`.
    """
    if not changed:
        return []
    new = sum(title.id == UNSAVED for title in changed)
    last = await _advance(connection, counters.c.last_title, new)
    ids = iter(range(last - new + 1, last + 1))
    saved = [replace(title, id=next(ids)) if title.id == UNSAVED else title for title in changed]
    statement = upsert(connection, titles, replace=[*(c.name for c in _FIELDS[1:]), "revision"])
    await connection.execute(statement, [_to_row(title, revision) for title in saved])
    return saved


async def changed_since(connection: Connection, revision: int) -> list[Title]:
    """Fetch the confirmed titles changed after a revision; 0 gives them all."""
    return await _fetch(connection, titles.c.revision > revision)


async def by_ids(connection: Connection, ids: Collection[int]) -> list[Title]:
    """Fetch the titles with these ids, private ones too."""
    wanted = list(ids)
    found: list[Title] = []
    for start in range(0, len(wanted), _PAGE):
        found += await _fetch(connection, titles.c.id.in_(wanted[start : start + _PAGE]))
    return found


async def private(connection: Connection, owner_id: int | None = None) -> list[Title]:
    """Fetch one member's private titles, or everyone's."""
    owner = titles.c.owner_id
    return await _fetch(connection, owner.is_not(None) if owner_id is None else owner == owner_id)


async def owners(connection: Connection) -> set[int]:
    """List the members who have private titles."""
    owner = titles.c.owner_id
    return set(await connection.scalars(select(owner).where(owner.is_not(None)).distinct()))


async def private_stamp(connection: Connection, owner_id: int) -> tuple[int, int | None]:
    """Give a value that changes whenever a member's private titles do, their count first."""
    stamp = select(func.count(), func.max(titles.c.id)).where(titles.c.owner_id == owner_id)
    count, last = (await connection.execute(stamp)).one()
    return count, last


async def unchecked(
    connection: Connection, since: datetime, recent_since: datetime, limit: int
) -> Sequence[int]:
    """List titles not checked `since` then, or since `recent_since` if they are about that new.

    Private titles come first, then the best known.
    """
    checked = titles.c.checked_at
    recent = (titles.c.year >= recent_since.year - 1) & (checked < recent_since)
    due = select(titles.c.id).where(checked.is_(None) | (checked < since) | recent)
    urgency = (titles.c.owner_id.is_(None), titles.c.public_count.desc(), titles.c.id)
    return (await connection.scalars(due.order_by(*urgency).limit(limit))).all()


async def mark_checked(connection: Connection, ids: Collection[int], now: datetime) -> None:
    """Note that Wikidata has been asked about these titles."""
    await connection.execute(update(titles).where(titles.c.id.in_(ids)).values(checked_at=now))


async def _fetch(connection: Connection, condition: ColumnElement[bool]) -> list[Title]:
    """Fetch a page at a time, so that the event loop gets a turn every few milliseconds."""
    pages = select(*_FIELDS).where(condition).order_by(titles.c.id).limit(_PAGE)
    found: list[Title] = []
    while True:
        after = titles.c.id > (found[-1].id if found else 0)
        rows = (await connection.execute(pages.where(after))).all()
        found += map(_from_row, map(tuple, rows))
        if len(rows) < _PAGE:
            return found


def _from_row(row: Any) -> Title:
    return Title(
        row[0],
        row[1],
        row[2],
        _KINDS[row[3]],
        _genres(row[4]),
        _split(row[5]),
        OutsideIds._make(row[6:11]),
        row[11],
        row[12],
        _people(row[13]),
        _people(row[14]),
        *row[15:],
    )


def _people(joined: str | None) -> tuple[str, ...]:
    return tuple(map(sys.intern, joined.split(_SEPARATOR))) if joined else ()


@cache
def _genres(joined: str | None) -> tuple[str, ...]:
    return _split(joined)


def _split(joined: str | None) -> tuple[str, ...]:
    return tuple(joined.split(_SEPARATOR)) if joined else ()


def _to_row(title: Title, revision: int | None) -> dict[str, Any]:
    row = {field: getattr(title, field) for field in Title.__slots__ if field != "ids"}
    for field in ("genres", "other_names", "directors", "cast"):
        row[field] = _SEPARATOR.join(row[field]) or None
    return row | title.ids._asdict() | {"kind": title.kind.value, "revision": revision}
