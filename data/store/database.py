"""Connections and transactions, on SQLite or PostgreSQL."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, nullcontext
from pathlib import Path
from typing import Any, Self

from sqlalchemy import URL, Executable, Table, event, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine

from data.store.migrate import migrate

Connection = AsyncConnection

_BUSY_SECONDS = 30
_SQLITE_PRAGMAS = (
    "foreign_keys = ON",
    "synchronous = FULL",  # an acknowledged rating survives a power cut
    "secure_delete = ON",  # erased rows leave no bytes behind
)


def sqlite_url(path: Path) -> URL:
    """Address the SQLite file at `path`."""
    return URL.create("sqlite+aiosqlite", database=str(path))


class Database:
    """The one door to stored data. Queries are functions that take a `Connection`."""

    def __init__(self, url: URL | str) -> None:
        self.url = make_url(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        if self.is_sqlite:
            # The driver's implicit transactions are off: `write` begins each one itself.
            self._reader = self._writer = create_async_engine(
                self.url, connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None}
            )
            event.listen(self._writer.sync_engine, "connect", _configure_sqlite)
        else:
            self._writer = create_async_engine(
                self.url.set(drivername="postgresql+asyncpg"), pool_pre_ping=True
            )
            self._reader = self._writer.execution_options(isolation_level="AUTOCOMMIT")
        self._writer.sync_engine.hide_parameters = True  # keeps ratings out of logged errors
        # SQLite has one writer; queueing here is fair, where its own busy handler polls.
        self._turn = asyncio.Lock() if self.is_sqlite else nullcontext()

    async def open(self) -> Self:
        """Create the database or bring it up to date. One from a newer Matinee is refused."""
        if self.is_sqlite:
            await asyncio.to_thread(_create_private, Path(str(self.url.database)))
        try:
            async with self._writer.connect() as connection:
                await connection.run_sync(migrate)
        except BaseException:
            await self.close()
            raise
        return self

    async def close(self) -> None:
        """Close every connection."""
        await self._writer.dispose()

    async def __aenter__(self) -> Self:
        return await self.open()

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def read(self) -> Connection:
        """Lend a connection, for `async with`, whose every query sees the latest commit."""
        return self._reader.connect()

    @asynccontextmanager
    async def write(self) -> AsyncIterator[Connection]:
        """Run one transaction, committed when the block ends. Do not nest or await Discord in it."""
        async with self._turn, self._writer.begin() as connection:
            if self.is_sqlite:
                await connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection


def upsert(connection: Connection, table: Table, replace: Iterable[str] = ()) -> Executable:
    """Build an INSERT that, where the primary key exists, sets only the columns in `replace`."""
    insert = (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(table)
    changes = {name: insert.excluded[name] for name in replace}
    if not changes:
        return insert.on_conflict_do_nothing()
    return insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=changes)


def _create_private(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)


def _configure_sqlite(connection: Any, _: Any) -> None:
    cursor = connection.cursor()
    for pragma in _SQLITE_PRAGMAS:
        cursor.execute(f"PRAGMA {pragma}")
    cursor.close()
