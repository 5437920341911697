"""Copying every table from one database into an empty one in PostgreSQL."""

from collections.abc import Callable

from sqlalchemy import Table, func, select
from sqlalchemy.exc import DBAPIError

from data.errors import RefusalError
from data.store.database import Connection, Database
from data.store.migrate import all_tables

_ROWS_AT_ONCE = 10_000


async def copy_everything(
    source: Database, target: Database, on_table: Callable[[str, int], object]
) -> None:
    """Copy in one transaction, telling `on_table` each table's name and rows as it is done."""
    tables = all_tables().sorted_tables
    async with source.write() as reading, target.write() as writing:
        for table in tables:
            if await _count(writing, table):
                raise RefusalError(
                    f"The PostgreSQL database is not empty: it has rows in {table.name}. "
                    "Nothing was copied. Create a new database and try again."
                )
        for table in tables:
            try:
                await _copy(reading, writing, table)
            except DBAPIError as error:
                cause = str(error.orig).partition("\n")[0]
                raise RefusalError(
                    f"PostgreSQL refused a row of {table.name}, so nothing was copied: {cause}"
                ) from error
            on_table(table.name, await _count(writing, table))
        await writing.exec_driver_sql("ANALYZE")


async def _copy(reading: Connection, writing: Connection, table: Table) -> None:
    # In key order, so that a row that names an earlier one of its own table comes after it.
    async with reading.stream(select(table).order_by(*table.primary_key)) as rows:
        async for batch in rows.mappings().partitions(_ROWS_AT_ONCE):
            await writing.execute(table.insert(), [dict(row) for row in batch])
    if (counted := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(table.name, counted.name)
        await writing.execute(select(func.setval(sequence, func.max(counted))))


async def _count(connection: Connection, table: Table) -> int:
    return await connection.scalar(select(func.count()).select_from(table)) or 0
