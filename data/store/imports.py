"""Each import and what it changed, kept for a while so that it can be undone."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Double,
    ForeignKey,
    String,
    Table,
    delete,
    exists,
    func,
    select,
    update,
)

from data.store.bulk import insert_many
from data.store.database import Connection, upsert
from data.store.marks import Marked, marks
from data.store.ratings import Rating, Source, ratings
from data.store.schema import Moment, columns_naming, member_column, metadata, title_column
from data.store.titles import titles

RATING = "rating"
TITLE = "title"

imports = Table(
    "imports",
    metadata,
    # Random, so that an old Undo button can never name a later import.
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    member_column(index=True),
    Column("at", Moment, nullable=False),
    Column("site", String, nullable=False),
)

changes = Table(
    "import_changes",
    metadata,
    Column("import_id", BigInteger, ForeignKey("imports.id"), primary_key=True),
    Column("what", String, primary_key=True),  # RATING, a mark, or TITLE for a private title
    title_column(primary_key=True, index=True),
    Column("at", Moment),
    Column("stars", Double),
    Column("old_stars", Double),
    Column("old_at", Moment),
    Column("old_source", String),
    Column("old_original_value", Double),
    Column("old_original_scale", Double),
    sqlite_with_rowid=False,
)

_RESTORED = Rating._fields[1:]
_OLD = [f"old_{field}" for field in _RESTORED]


class Import(NamedTuple):
    """An import that can still be undone."""

    id: int
    member_id: int
    at: datetime
    site: str


class Change(NamedTuple):
    """Something that an import wrote, and the rating that it replaced."""

    what: str
    title_id: int
    at: datetime | None = None
    stars: float | None = None
    old: Rating | None = None

    @classmethod
    def of(cls, written: Rating | Marked, old: Rating | None = None) -> "Change":
        """Describe a rating or a mark."""
        if isinstance(written, Marked):
            return cls(written.mark, written.title_id, written.at)
        return cls(RATING, written.title_id, written.at, written.stars, old)


class Undone(NamedTuple):
    """What an undo did, in numbers. `left` ratings had changed since the import."""

    removed: int
    restored: int
    unmarked: int
    left: int


async def begin(connection: Connection, made: Import) -> None:
    """Record an import."""
    await connection.execute(imports.insert(), made._asdict())


async def of_member(connection: Connection, member_id: int) -> list[Import]:
    """List the imports that a member can undo, newest first."""
    query = select(imports).where(imports.c.member_id == member_id).order_by(imports.c.at.desc())
    return [Import(*row) for row in await connection.execute(query)]


async def log(connection: Connection, import_id: int, made: Iterable[Change]) -> None:
    """Note changes. A second change to one rating keeps what the first replaced."""
    nothing = (None,) * len(_OLD)
    rows = [
        (import_id, *change[:-1], *(change.old[1:] if change.old else nothing)) for change in made
    ]
    names = ("import_id", *Change._fields[:-1], *_OLD)
    await insert_many(connection, upsert(connection, changes, ["at", "stars"]), names, rows)


async def undo(connection: Connection, made: Import) -> Undone:
    """Take back an import's ratings and marks, except those that have been changed since."""
    ours = changes.c.import_id == made.id
    rated = ours & (changes.c.what == RATING)
    stands = (
        rated
        & (ratings.c.member_id == made.member_id)
        & (changes.c.title_id == ratings.c.title_id)
        & (changes.c.stars == ratings.c.stars)
        & (changes.c.at == ratings.c.at)
        & (ratings.c.source == Source.IMPORT)
    )
    total = await connection.scalar(select(func.count()).where(rated)) or 0
    added = exists().where(stands, changes.c.old_stars.is_(None))
    removed = await connection.execute(
        delete(ratings).where(ratings.c.member_id == made.member_id, added)
    )
    old = {field: changes.c[f"old_{field}"] for field in _RESTORED}
    restored = await connection.execute(
        update(ratings).where(stands, changes.c.old_stars.is_not(None)).values(old)
    )
    marked = exists().where(
        ours, changes.c.what == marks.c.mark, changes.c.title_id == marks.c.title_id
    )
    unmarked = await connection.execute(
        delete(marks).where(
            marks.c.member_id == made.member_id, marks.c.source == Source.IMPORT, marked
        )
    )
    await _hand_on(connection, made)
    created = await connection.scalars(
        select(changes.c.title_id).where(ours, changes.c.what == TITLE)
    )
    await _forget(connection, imports.c.id == made.id)
    await drop_unused(connection, made.member_id, created.all())
    left = total - removed.rowcount - restored.rowcount
    return Undone(removed.rowcount, restored.rowcount, unmarked.rowcount, left)


async def _hand_on(connection: Connection, made: Import) -> None:
    """Make a later import that replaced this one's ratings go back to what was before both."""
    undone = changes.alias("undone")
    later = select(imports.c.id).where(imports.c.member_id == made.member_id)
    await connection.execute(
        update(changes)
        .where(
            changes.c.import_id.in_(later.where(imports.c.id != made.id)),
            changes.c.old_source == Source.IMPORT,
            undone.c.import_id == made.id,
            undone.c.what == changes.c.what,
            undone.c.title_id == changes.c.title_id,
            undone.c.stars == changes.c.old_stars,
            undone.c.at == changes.c.old_at,
        )
        .values({name: undone.c[name] for name in _OLD})
    )


async def forget_title(connection: Connection, title_id: int) -> None:
    """Drop what imports noted about a private title whose ratings and marks have moved."""
    await connection.execute(delete(changes).where(changes.c.title_id == title_id))


async def drop_unused(connection: Connection, member_id: int, title_ids: Iterable[int]) -> None:
    """Delete those of a member's private titles that nothing refers to."""
    unused = select(titles.c.id).where(
        titles.c.owner_id == member_id,
        *(~exists().where(column == titles.c.id) for column in columns_naming("title")),
    )
    ids = sorted(set(title_ids).intersection(await connection.scalars(unused)))
    for start in range(0, len(ids), 1000):
        await connection.execute(delete(titles).where(titles.c.id.in_(ids[start : start + 1000])))


async def prune(connection: Connection, before: datetime) -> None:
    """Make old imports final."""
    await _forget(connection, imports.c.at < before)


async def _forget(connection: Connection, which: ColumnElement[bool]) -> None:
    chosen = select(imports.c.id).where(which)
    await connection.execute(delete(changes).where(changes.c.import_id.in_(chosen)))
    await connection.execute(delete(imports).where(which))
