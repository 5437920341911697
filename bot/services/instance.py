"""Knowing whether the bot is running, and refusing a second copy of it."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress

from filelock import FileLock, Timeout
from sqlalchemy.exc import DBAPIError

from bot.services.storage import open_database
from bot.settings import Settings
from data.errors import RefusalError
from data.store import postgres
from data.store.database import Connection, Database

log = logging.getLogger(__name__)

_CHECK_SECONDS = 10


async def is_running(settings: Settings) -> bool:
    """Say whether `matinee run` is using this installation's database."""
    if settings.database_url is None:
        try:
            async with _folder(settings, patience=0):
                return False
        except RefusalError:
            return True
    async with unopened(settings) as db, db.read() as connection:
        return bool(await postgres.claimed_shards(connection))


@asynccontextmanager
async def sole_use(settings: Settings) -> AsyncIterator[None]:
    """Refuse if the bot is running, and keep it from starting until the block ends."""
    if settings.database_url is not None and await is_running(settings):
        raise RefusalError("Matinee is running on this database. Stop it first.")
    async with _claim(settings, range(settings.shard_count)):
        yield


def serving(settings: Settings) -> AbstractAsyncContextManager[None]:
    """Hold this process's place: the SQLite folder, or its shards in PostgreSQL."""
    check_shards(settings)
    return _claim(settings, settings.shard_ids)


def check_shards(settings: Settings) -> None:
    """Refuse to serve only some of the shards from SQLite, where no process could take the rest."""
    if settings.database_url is None and len(settings.shard_ids) < settings.shard_count:
        raise RefusalError(
            "MATINEE_SHARDS splits the bot between processes, which needs PostgreSQL: "
            "set MATINEE_DATABASE_URL, or unset MATINEE_SHARDS."
        )


def _claim(settings: Settings, shards: range) -> AbstractAsyncContextManager[None]:
    # The patience outlasts another process's `is_running`, which takes the lock for an instant.
    return _shards(settings, shards) if settings.database_url else _folder(settings, patience=0.5)


@asynccontextmanager
async def _folder(settings: Settings, patience: float) -> AsyncIterator[None]:
    # The kernel frees this lock when its process dies, however it dies.
    lock = FileLock(settings.home / "running.lock", timeout=patience)
    try:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise RefusalError(
            f"Matinee is already running on {settings.home}. Stop it first."
        ) from None
    except OSError as error:
        raise RefusalError(
            f"Cannot use {settings.home}: {error.strerror}. Check MATINEE_HOME."
        ) from None
    try:
        yield
    finally:
        lock.release()


@asynccontextmanager
async def _shards(settings: Settings, shards: range) -> AsyncIterator[None]:
    async with unopened(settings) as db, db.read() as connection:
        await _take(connection, shards)
        keeper = asyncio.create_task(_keep(connection, shards))
        try:
            yield
        finally:
            keeper.cancel()
            await asyncio.wait([keeper])


async def _take(connection: Connection, shards: Iterable[int]) -> None:
    for shard in shards:
        if not await postgres.claim_shard(connection, shard):
            raise RefusalError(
                f"Another Matinee process already serves shard {shard} on this database. "
                "Stop it, or give each process its own MATINEE_SHARDS."
            )


async def _keep(connection: Connection, shards: range) -> None:
    """Take the shards again if PostgreSQL restarts, which drops every lock."""
    while True:
        await asyncio.sleep(_CHECK_SECONDS)
        try:
            await _take(connection, shards)
        except RefusalError as refusal:
            log.error("%s", refusal)
        except (DBAPIError, OSError):
            with suppress(DBAPIError):
                await connection.rollback()  # the next statement reconnects


@asynccontextmanager
async def unopened(settings: Settings) -> AsyncIterator[Database]:
    """Reach the database without migrating it."""
    db = open_database(settings)
    try:
        await db.stored_format()
        yield db
    finally:
        await db.close()
