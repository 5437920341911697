"""Remembering work that memory could not hold, so that it is not tried over and over.

A container's limit can kill the whole bot and leave nobody to note why. So an attempt is counted
before it starts, and work that has been cut short three times running is given up too.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.services.worker import ran_out_of_memory
from data.store import notes
from data.store.database import Database

ADVICE = (
    "Either give Matinee 4 GB of memory and run /admin refit, or set "
    "MATINEE_CORPUS=ml-latest-small and drop any larger corpus with `matinee corpus remove`."
)

_MOST_ATTEMPTS = 3


async def given_up(db: Database, work: str) -> bool:
    """Say whether the work of this name should be left alone."""
    return await _attempts(db, work) >= _MOST_ATTEMPTS


async def forgive(db: Database, work: str) -> None:
    """Allow the work to be tried again."""
    await _note(db, work, 0)


@asynccontextmanager
async def attempt(db: Database, work: str) -> AsyncIterator[None]:
    """Count the block as an attempt, unless it ends for a reason other than memory."""
    await _note(db, work, await _attempts(db, work) + 1)
    try:
        yield
    except BaseException as error:
        await _note(db, work, _MOST_ATTEMPTS if ran_out_of_memory(error) else 0)
        raise
    await forgive(db, work)


async def _attempts(db: Database, work: str) -> int:
    async with db.read() as connection:
        return int(await notes.read(connection, f"attempts at {work}") or 0)


async def _note(db: Database, work: str, attempts: int) -> None:
    async with db.write() as connection:
        await notes.write(connection, f"attempts at {work}", str(attempts))
