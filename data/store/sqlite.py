"""What is particular to SQLite: the file, its settings, and quick round trips to its thread."""

import asyncio
import functools
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import aiosqlite
from sqlalchemy import URL
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from data.errors import RefusalError
from data.handover import Handover

_BUSY_SECONDS = 30
_PRAGMAS = (
    "foreign_keys = ON",
    "synchronous = FULL",  # an acknowledged rating survives a power cut
    "secure_delete = ON",  # erased rows leave no bytes behind
    "journal_size_limit = 16000000",  # the log shrinks again after a large import
)


class _Connection(aiosqlite.Connection):
    """aiosqlite, whose four or five trips for each statement no longer go round the event loop."""

    def __init__(self, path: Path) -> None:
        super().__init__(functools.partial(_connect, path), iter_chunk_size=64)
        self._thread.daemon = True
        self._handover = Handover(patience=0.002)
        self._sent = self._done = 0

    async def _execute(self, fn: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        if self._sent == self._done and self._touches_no_file(fn):
            return fn(*args, **kwargs)

        def work() -> Any:
            try:
                return fn(*args, **kwargs)
            finally:
                self._done += 1

        return await self._handover.run(self._send, work)

    def _send(self, work: Callable[[], Any]) -> asyncio.Future[Any]:
        if not self._running:
            raise ValueError("Connection closed")
        future = asyncio.get_running_loop().create_future()
        self._sent += 1
        self._tx.put_nowait((future, work))
        return future

    def _touches_no_file(self, fn: Callable[..., Any]) -> bool:
        if fn.__qualname__ == "Connection.rollback":
            return not self.in_transaction
        return fn.__qualname__ in ("Connection.cursor", "Cursor.close")


def create_engine(url: URL) -> AsyncEngine:
    """Make the pool of connections to the file."""

    async def connect() -> aiosqlite.Connection:
        return await _Connection(Path(str(url.database)))

    return create_async_engine(
        url,
        async_creator=connect,
        pool_size=8,
        max_overflow=-1,  # a connection is cheap, and a wait for one could be a deadlock
        pool_use_lifo=True,  # the last one used has the warmest cache
        hide_parameters=True,
    )


def stored_format(path: Path) -> str | None:
    """Read which migration the file is at without changing a byte of it. A new file has none."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
        address = f"{path.resolve().as_uri()}?mode=ro"
        with closing(sqlite3.connect(address, uri=True, timeout=_BUSY_SECONDS)) as file:
            if file.execute(
                "SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'"
            ).fetchone():
                return file.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0]
    except OSError as error:
        raise RefusalError(f"Cannot use {path}: {error.strerror}. Check MATINEE_HOME.") from error
    except sqlite3.OperationalError as error:
        # A kill during the very first write leaves a journal that only a writer may roll back.
        if error.sqlite_errorname != "SQLITE_READONLY_ROLLBACK":
            raise RefusalError(f"Cannot open {path}: {error}. Check its owner and disk.") from error
        with closing(sqlite3.connect(path)) as file:
            file.execute("PRAGMA schema_version")
        return stored_format(path)
    except sqlite3.DatabaseError as error:
        raise RefusalError(
            f"{path} is damaged ({error}). `matinee restore` brings back a backup."
        ) from error
    return None


def _connect(path: Path) -> sqlite3.Connection:
    # The driver's implicit transactions are off: `Database.write` begins each one itself.
    connection = sqlite3.connect(
        path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False, cached_statements=512
    )
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
    return connection
