"""Inserting many rows at once, while everyone else's writes wait."""

import functools
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

from sqlalchemy import Dialect, Insert

from data.store.database import Connection

_TOGETHER = 100  # rows in one statement
_Conversion = Callable[[Any], Any] | None


async def insert_many(
    connection: Connection, statement: Any, names: Sequence[str], rows: Sequence[Sequence[Any]]
) -> None:
    """Run an INSERT on rows that hold the columns in `names`.

    SQLAlchemy takes several times longer than the database over each row's parameters, so they
    are converted by the column here and handed straight to the driver.
    """
    if rows:
        sql, order = _compiled(connection.dialect, statement, tuple(names))
        columns = list(zip(*rows, strict=True))
        values = [map(convert, columns[at]) if convert else columns[at] for at, convert in order]
        single = list(zip(*values, strict=True))
        if connection.dialect.name == "sqlite" and len(single) >= _TOGETHER:
            # Its driver gives up the GIL for every statement, and a busy loop is slow to return it.
            group = f"({', '.join('?' * len(order))})"
            starts = range(0, len(single) - _TOGETHER + 1, _TOGETHER)
            joined = [tuple(chain.from_iterable(single[at : at + _TOGETHER])) for at in starts]
            await connection.exec_driver_sql(
                sql.replace(group, ", ".join([group] * _TOGETHER)), joined
            )
            del single[: len(joined) * _TOGETHER]
        if single:
            await connection.exec_driver_sql(sql, single)


@functools.lru_cache(32)
def _compiled(
    dialect: Dialect, statement: Insert, names: tuple[str, ...]
) -> tuple[str, list[tuple[int, _Conversion]]]:
    compiled = statement.compile(dialect=dialect, column_keys=list(names))
    columns = statement.table.columns
    return str(compiled), [
        (names.index(name), columns[name].type.dialect_impl(dialect).bind_processor(dialect))
        for name in compiled.positiontup or ()
    ]
