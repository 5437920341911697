"""Inserting many rows at once, while everyone else's writes wait."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import Dialect, Insert

from data.store.database import Connection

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
        await connection.exec_driver_sql(sql, list(zip(*values, strict=True)))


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
