"""Waking each night when it has something to do. The times themselves are in the database."""

import asyncio
import functools
import logging
from collections import defaultdict
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from discord.ext import tasks
from discord.utils import as_chunks

from bot.dispatch.nights.publishing import publish
from bot.dispatch.sharing import names_in
from bot.services.nights import steps
from data.errors import RefusalError
from data.store import nights
from data.store.nights import Night

if TYPE_CHECKING:
    from bot.app import Matinee

log = logging.getLogger(__name__)

_RETRY = timedelta(minutes=1)
_AT_ONCE = 8  # overdue nights, after an outage


class NightClock:
    """Sleeps until a night is due. Waking one too often, or from two processes, is harmless."""

    def __init__(self, bot: "Matinee") -> None:
        self._bot = bot
        self._alarms: dict[int, set[datetime]] = defaultdict(set)
        self.roll: steps.RollCall = functools.partial(names_in, bot)

    def expect(self, night: Night) -> None:
        """Wake a night when it next needs it."""
        if night.wake_at is not None:
            self._set_alarm(night, night.wake_at)

    async def sweep(self, server_id: int | None = None) -> None:
        """Catch up on whatever is overdue, and set the alarms for the rest."""
        core = self._bot.core
        async with core.db.read() as connection:
            waiting = [n for n in await nights.unfinished(connection, server_id) if self._has(n)]
        overdue = []
        for night in reversed(waiting):
            if night.wake_at is not None and night.wake_at <= core.clock():
                overdue.append(night)
            else:
                self.expect(night)
        for some in as_chunks(overdue, _AT_ONCE):
            await asyncio.gather(*map(self.tend, some))

    async def tend(self, night: Night) -> None:
        """Take a night's due steps, bring Discord up to date, and set its next alarm."""
        if not self._has(night):
            return
        core = self._bot.core
        try:
            await steps.run_due(core, night.id, self.roll)
            await publish(self._bot, night.id, self.roll)
            async with core.db.read() as connection:
                waiting = await nights.unfinished(connection, night.server_id)
        except Exception as error:
            level = logging.WARNING if isinstance(error, RefusalError) else logging.ERROR
            log.log(level, "Night %d is held up, and will be tried again", night.id, exc_info=error)
            self._set_alarm(night, core.clock() + _RETRY)
            return
        for each in waiting:
            # A weekly night may have begun next week's, which has no alarm yet.
            if each.id == night.id or each.id not in self._alarms:
                self.expect(each)

    def _has(self, night: Night) -> bool:
        guild = self._bot.get_guild(night.server_id)
        return self._bot.serves(night.server_id) and guild is not None and not guild.unavailable

    def _set_alarm(self, night: Night, when: datetime) -> None:
        if all(when < pending for pending in self._alarms[night.id]):
            self._alarms[night.id].add(when)
            self._bot.core.in_background(self._ring(night, when))

    async def _ring(self, night: Night, when: datetime) -> None:
        if (seconds := (when - self._bot.core.clock()).total_seconds()) > 0:
            # A loop that runs once is a sleep which simcord, and so the demo, need not sit through.
            await tasks.loop(seconds=max(seconds, 0.001), count=1)(_nothing).start()
        self._alarms[night.id].remove(when)
        if not self._alarms[night.id]:
            del self._alarms[night.id]
        await self.tend(night)


async def _nothing() -> None:
    pass
