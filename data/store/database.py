"""Connections and transactions, on SQLite or PostgreSQL."""

import asyncio
import functools
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Self

from sqlalchemy import URL, Executable, Table, make_url
from sqlalchemy.dialects import postgresql as postgresql_dialect
from sqlalchemy.dialects import sqlite as sqlite_dialect
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from data.errors import RefusalError
from data.store import migrate, postgres, sqlite

Connection = AsyncConnection

_POSTGRES_WRITERS = 4  # of the pool's connections, so that readers always find one


def sqlite_url(path: Path) -> URL:
    """Address the SQLite file at `path`."""
    return URL.create("sqlite+aiosqlite", database=str(path))


class Database:
    """The one door to stored data. Queries are functions that take a `Connection`."""

    def __init__(
        self, url: URL | str, before_migration: Callable[[str], Awaitable[object]] | None = None
    ) -> None:
        """`before_migration` is given an older database's format before anything in it changes."""
        self.url = _understood(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self._before_migration = before_migration
        if self.is_sqlite:
            self._reader = self._writer = sqlite.create_engine(self.url)
        else:
            self._writer = postgres.create_engine(self.url)
            self._reader = self._writer.execution_options(isolation_level="AUTOCOMMIT")
        # SQLite has one writer; queueing here is fair, where its own busy handler polls.
        self._turn = asyncio.Semaphore(1 if self.is_sqlite else _POSTGRES_WRITERS)

    async def open(self) -> Self:
        """Create the database or bring it up to date. One from a newer Matinee is refused."""
        migrate.all_tables()
        try:
            found = await self.stored_format()
            if migrate.is_behind(found):
                if found is not None and self._before_migration is not None:
                    await self._before_migration(found)
                if self.is_sqlite:
                    async with self.read() as connection:
                        await connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                async with self.write() as connection:
                    await connection.run_sync(migrate.upgrade)
        except BaseException:
            await self.close()
            raise
        return self

    async def stored_format(self) -> str | None:
        """Name the last migration applied, changing nothing. A new database has none."""
        if self.is_sqlite:
            return await asyncio.to_thread(sqlite.stored_format, Path(str(self.url.database)))
        try:
            connection = await self._reader.connect()
        except Exception as error:  # asyncpg's errors on connecting share no narrower class
            cause = error.orig if isinstance(error, DBAPIError) else error
            raise RefusalError(
                f"Could not connect to MATINEE_DATABASE_URL: {str(cause) or 'no answer'}."
            ) from None
        try:
            return await connection.run_sync(migrate.applied)
        finally:
            await connection.close()

    async def close(self) -> None:
        """Close every connection."""
        await self._writer.dispose()

    async def __aenter__(self) -> Self:
        return await self.open()

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def read(self) -> "_Loan":
        """Lend a connection, for `async with`, whose every query sees the latest commit."""
        return _Loan(self._reader)

    def paused(self) -> asyncio.Semaphore:
        """Queue this process's writes, for `async with`, during work on the SQLite file itself."""
        return self._turn

    @asynccontextmanager
    async def write(self, member_id: int | None = None) -> AsyncIterator[Connection]:
        """Run one transaction, committed when the block ends. Do not nest or await Discord in it.

        Transactions run one at a time across all processes, so what a block has read stays true.
        One that touches only the rows of `member_id` may run beside other members'.
        """
        async with self._turn, _Loan(self._writer) as connection:
            if self.is_sqlite:
                await connection.exec_driver_sql("BEGIN IMMEDIATE")
            elif member_id is None:
                await connection.execute(postgres.WRITE_ALONE)
            else:
                await connection.execute(postgres.WRITE_FOR_MEMBER, {"member": member_id})
            yield connection
            try:
                await connection.commit()
            except DBAPIError:
                await connection.rollback()  # or the pool would get back an open transaction
                raise


class _Loan:
    """SQLAlchemy's own `async with` closes in a new task, which costs three turns of the loop."""

    def __init__(self, engine: AsyncEngine) -> None:
        self._connection = engine.connect()

    async def __aenter__(self) -> Connection:
        return await self._connection.start()

    async def __aexit__(self, *_: object) -> None:
        await self._connection.close()


def upsert(connection: Connection, table: Table, replace: Iterable[str] = ()) -> Executable:
    """Build an INSERT that, where the primary key exists, sets only the columns in `replace`."""
    return _upsert(connection.dialect.name, table, tuple(replace))


@functools.cache
def _upsert(dialect: str, table: Table, replace: tuple[str, ...]) -> Executable:
    insert = (sqlite_dialect if dialect == "sqlite" else postgresql_dialect).insert(table)
    changes = {name: insert.excluded[name] for name in replace}
    if not changes:
        return insert.on_conflict_do_nothing()
    return insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=changes)


def is_out_of_space(error: BaseException) -> bool:
    """Say whether a write failed because the disk would take no more."""
    cause = getattr(error, "orig", None)
    code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None)
    return code in ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE", "53100")


def _understood(address: URL | str) -> URL:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.drivername != "sqlite+aiosqlite" and not url.drivername.startswith("postgres"):
        raise RefusalError(
            "MATINEE_DATABASE_URL must look like postgresql://user:password@host/name."
        )
    return url
