"""What every use case works with, made once and passed down."""

import asyncio
import functools
import logging
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from typing import Any, ParamSpec, TypeVar

from bot.services.library import Library
from bot.services.models import ModelFollower, ModelKeeper
from bot.services.storage import open_database
from bot.services.uploads import Uploads
from bot.services.wikidata import Wikidata
from bot.settings import Settings
from data.handover import Handover
from data.store.schema import as_stored
from data.store.tastes import Taste, taste_of

log = logging.getLogger(__name__)

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Core:
    """The settings, clock, database, titles and model of one running Matinee."""

    def __init__(
        self, settings: Settings, clock: Callable[[], datetime] = lambda: datetime.now(UTC)
    ) -> None:
        self.settings = settings
        self.clock: Callable[[], datetime] = lambda: as_stored(clock())
        self.db = open_database(settings)
        self.library = Library(self.db, settings)
        self.wikidata = Wikidata(self.library, lambda: self.clock())
        self.uploads = Uploads()
        keeper = ModelKeeper if settings.leads else ModelFollower
        self.models = keeper(settings, self.db, self.library, lambda: self.clock())
        self._threads = ThreadPoolExecutor(2, thread_name_prefix="compute")
        # Python lets a thread keep the GIL for 5 ms, so the loop would lose that long anyway.
        self._handover = Handover(patience=0.005)
        self._tasks: set[asyncio.Task[None]] = set()

    async def open(self) -> None:
        """Open the database and load the titles. The model waits for `models.open`."""
        await self.db.open()
        await self.library.refresh()

    async def close(self) -> None:
        """Stop background work and close the database."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.models.close()
        self._threads.shutdown(wait=False, cancel_futures=True)
        await self.db.close()

    async def taste(self, member_id: int) -> Taste:
        """Read a member's ratings and lists as they are this moment."""
        async with self.db.read() as connection:
            return await taste_of(connection, member_id)

    async def compute(
        self, work: Callable[Arguments, Result], *args: Arguments.args, **keywords: Arguments.kwargs
    ) -> Result:
        """Run milliseconds of engine work off the event loop. Seconds belong in a worker."""
        submit = functools.partial(asyncio.get_running_loop().run_in_executor, self._threads)
        return await self._handover.run(submit, functools.partial(work, *args, **keywords))

    def in_background(self, work: Coroutine[Any, Any, object]) -> None:
        """Start work that nobody waits for. A failure is logged, and `close` cancels it."""

        async def run() -> None:
            try:
                await work
            except Exception:
                log.exception("Background work failed")

        task = asyncio.create_task(run())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: work.close())  # it may be cancelled before it starts


@asynccontextmanager
async def open_core(settings: Settings, *, with_model: bool = False) -> AsyncIterator[Core]:
    """Lend a `Core` to the command line."""
    core = Core(settings)
    try:
        await core.open()
        if with_model:
            await core.models.open(patience=None)
        yield core
    finally:
        await core.close()
