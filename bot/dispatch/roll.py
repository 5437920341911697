"""Who is still in a server, and what they are called there.

Without the privileged members intent Discord reports no departures, but it does answer a gateway
request for up to 100 members by id. A connection may send 120 messages a minute, so a quiet bot
asks every time and a busy one reuses recent answers.
"""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Collection
from datetime import datetime, timedelta
from itertools import takewhile

import aiohttp
import discord

from data.errors import RefusalError

log = logging.getLogger(__name__)

_IDS_PER_REQUEST = 100
_QUIET = 30  # requests a minute on one shard, below which nothing is reused
_MOST = 90
_MINUTE = timedelta(minutes=1)
_KEPT = timedelta(minutes=10)
_PATIENCE_SECONDS = 4


class Roll:
    """Calls the roll of a server's members, within the gateway's limits."""

    def __init__(self, clock: Callable[[], datetime]) -> None:
        self._clock = clock
        self._requests: dict[int, deque[datetime]] = {}
        # By server and member, oldest first. No name means that they have left.
        self._answers: dict[tuple[int, int], tuple[datetime, str | None]] = {}

    async def call(self, guild: discord.Guild, member_ids: Collection[int]) -> dict[int, str]:
        """Give the display name of each who is still there. Refuses rather than guess."""
        now = self._clock()
        self._expire(now)
        sent = self._requests.setdefault(guild.shard_id, deque())
        while sent and sent[0] <= now - _MINUTE:
            sent.popleft()
        known = {
            member_id: answer[1]
            for member_id in member_ids
            if (answer := self._answers.get((guild.id, member_id)))
        }
        wanted = [i for i in member_ids if len(sent) < _QUIET or i not in known]
        batches = list(discord.utils.as_chunks(wanted, _IDS_PER_REQUEST))[: _MOST - len(sent)]
        sent.extend([now] * len(batches))
        for answers in await asyncio.gather(*(self._ask(guild, batch) for batch in batches)):
            known |= answers
        if len(known) < len(set(member_ids)):
            raise RefusalError(
                "I could not check with Discord who is in this server. Try again in a minute."
            )
        return {member_id: name for member_id, name in known.items() if name is not None}

    def forget(self, member_id: int) -> None:
        """Drop all that is remembered about a member."""
        self._answers = {key: kept for key, kept in self._answers.items() if key[1] != member_id}

    async def _ask(self, guild: discord.Guild, member_ids: list[int]) -> dict[int, str | None]:
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                found = await guild.query_members(
                    user_ids=member_ids, limit=_IDS_PER_REQUEST, cache=False
                )
        except (OSError, aiohttp.ClientError, discord.ConnectionClosed) as error:
            log.warning("Discord did not list the members asked for: %r", error)
            return {}
        names: dict[int, str | None] = dict.fromkeys(member_ids)
        names |= {member.id: member.display_name for member in found}
        now = self._clock()
        for member_id, name in names.items():
            self._answers.pop((guild.id, member_id), None)
            self._answers[guild.id, member_id] = now, name
        return names

    def _expire(self, now: datetime) -> None:
        for key, _ in list(
            takewhile(lambda item: item[1][0] <= now - _KEPT, self._answers.items())
        ):
            del self._answers[key]
