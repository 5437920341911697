"""Everything held about one member or one server, found from the schema's marked columns.

A row that names them, or refers to such a row, is theirs and is deleted with them. Where the
column is nullable the row is someone else's too, such as a night that they hosted, and only that
column is emptied.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from sqlalchemy import (
    Column,
    ColumnElement,
    ForeignKeyConstraint,
    Table,
    delete,
    func,
    select,
    tuple_,
    union,
    update,
)

from data.store.database import Connection
from data.store.migrate import all_tables
from data.store.schema import columns_naming

Rows = list[dict[str, Any]]


async def held_about(connection: Connection, member_id: int) -> dict[str, Rows]:
    """Read a member's rows by table name, leaving out empty tables and anyone else's data."""
    held: dict[str, Rows] = {}
    for column in _naming("member"):
        for shown, condition in _readable(column, column == member_id):
            table = shown[0].table
            query = select(*shown).where(condition).order_by(*table.primary_key)
            names = [column.name for column in shown]
            if rows := (await connection.execute(query)).all():
                held.setdefault(table.name, []).extend(
                    dict(zip(names, row, strict=True)) for row in rows
                )
    return held


async def counts(connection: Connection, member_id: int) -> Counter[str]:
    """Count the rows that `held_about` would read, by table name."""
    found: Counter[str] = Counter()
    for column in _naming("member"):
        for shown, condition in _readable(column, column == member_id):
            query = select(func.count()).select_from(shown[0].table).where(condition)
            found[shown[0].table.name] += await connection.scalar(query) or 0
    return +found


async def everyone(connection: Connection, subject: str) -> list[int]:
    """List every "member" or "server" that any table names."""
    query = union(*(select(column).where(column.is_not(None)) for column in _naming(subject)))
    return list(await connection.scalars(query))


async def erase(connection: Connection, subject: str, discord_id: int) -> None:
    """Erase a "member" or a "server" from every table."""
    for column in _naming(subject):
        if _owns(column):
            await _delete(connection, column.table, column == discord_id)
        else:
            await connection.execute(
                update(column.table).where(column == discord_id).values({column: None})
            )


async def _delete(connection: Connection, table: Table, condition: ColumnElement[bool]) -> None:
    for link, referring in _references(table, condition):
        if optional := _optional(link):
            await connection.execute(
                update(link.table).where(referring).values(dict.fromkeys(optional))
            )
        else:
            await _delete(connection, link.table, referring)
    await connection.execute(delete(table).where(condition))


def _readable(
    column: Column[int], condition: ColumnElement[bool]
) -> Iterator[tuple[list[Column[Any]], ColumnElement[bool]]]:
    """Give the columns and rows that a member may read because `column` names them."""
    own = [other for other in column.table.columns if other is column or not _is_member(other)]
    if not _owns(column):
        # The rest of a shared row, such as a group's predicted stars, comes from other people.
        yield [other for other in own if other.primary_key or "names" in other.info], condition
        return
    yield own, condition
    yield from _dependants(column.table, condition)


def _dependants(
    table: Table, condition: ColumnElement[bool]
) -> Iterator[tuple[list[Column[Any]], ColumnElement[bool]]]:
    for link, referring in _references(table, condition):
        # Naming a member's private title does not make a row theirs.
        about_a_title = all(column.info.get("names") == "title" for column in link.columns)
        if not (about_a_title or _optional(link) or any(map(_is_member, link.table.columns))):
            yield list(link.table.columns), referring
            yield from _dependants(link.table, referring)


def _references(
    table: Table, condition: ColumnElement[bool]
) -> Iterator[tuple[ForeignKeyConstraint, ColumnElement[bool]]]:
    """Give each foreign key to `table`, with the condition for referring to the chosen rows."""
    for other in table.metadata.sorted_tables:
        for link in other.foreign_key_constraints:
            if link.referred_table is table:
                keys = select(*(key.column for key in link.elements)).where(condition)
                yield link, tuple_(*link.columns).in_(keys.correlate(None))


def _optional(link: ForeignKeyConstraint) -> list[Column[Any]]:
    """List the columns to empty when a link's target goes; with none, the row goes too."""
    return [] if link.ondelete == "CASCADE" else [c for c in link.columns if c.nullable]


def _naming(subject: str) -> list[Column[int]]:
    all_tables()
    return columns_naming(subject)


def _owns(column: Column[int]) -> bool:
    return not column.nullable or bool(column.info.get("owns"))


def _is_member(column: Column[Any]) -> bool:
    return column.info.get("names") == "member"
