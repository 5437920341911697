"""Merging one title into another, with everything that refers to it."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import (
    Column,
    Index,
    Integer,
    PrimaryKeyConstraint,
    Table,
    UniqueConstraint,
    bindparam,
    case,
    delete,
    select,
)

from data.store.database import Connection
from data.store.schema import columns_naming, metadata, title_column
from data.store.titles import titles

merges = Table(
    "title_merges",
    metadata,
    Column("former_id", Integer, primary_key=True, autoincrement=False),
    title_column(index=True),
)


async def merged(connection: Connection) -> dict[int, int]:
    """Map the id of every title that was merged away to the id of the title it became."""
    return {former: kept for former, kept in await connection.execute(select(merges))}  # noqa: C416


async def merge(connection: Connection, moves: Mapping[int, int]) -> None:
    """Replace each key of `moves` by its value in every table, and delete the former titles.

    Where two rows would then be one, the one with the later `at` stays; in a table without that
    column, the one that already named the remaining title.
    """
    present = await connection.scalars(select(titles.c.id).where(titles.c.id.in_(moves)))
    moves = {former: moves[former] for former in present}
    if not moves:
        return
    for column in columns_naming("title"):
        for key in _unique_keys(column):
            await _settle_clashes(connection, column, key, moves)
        moving = column.table.update().where(column.in_(moves))
        await connection.execute(moving.values({column: case(moves, value=column)}))
    rows = [{"former_id": former, "title_id": kept} for former, kept in moves.items()]
    await connection.execute(merges.insert(), rows)
    await connection.execute(delete(titles).where(titles.c.id.in_(moves)))


def _unique_keys(column: Column[int]) -> list[Sequence[Column[Any]]]:
    table = column.table
    unique: list[UniqueConstraint | PrimaryKeyConstraint | Index] = [
        table.primary_key,
        *(rule for rule in table.constraints if isinstance(rule, UniqueConstraint)),
        *(index for index in table.indexes if index.unique),
    ]
    return [list(rule.columns) for rule in unique if rule.columns.contains_column(column)]


async def _settle_clashes(
    connection: Connection,
    column: Column[int],
    key: Sequence[Column[Any]],
    moves: Mapping[int, int],
) -> None:
    table = column.table
    query = select(*key).where(column.in_({*moves, *moves.values()}))
    if "at" in table.c:
        query = query.order_by(table.c.at.desc().nulls_last())
    taken, losers = set(), []
    for row in (await connection.execute(query.order_by(column.in_(moves)))).mappings():
        after = tuple(moves.get(row[c], row[c]) if c is column else row[c] for c in key)
        if after in taken and None not in after:
            losers.append({f"old_{c.name}": row[c] for c in key})
        taken.add(after)
    if losers:
        same = (c == bindparam(f"old_{c.name}") for c in key)
        await connection.execute(delete(table).where(*same), losers)
