"""What a server has been watching, and what it rates best. Only those who share are counted."""

from collections.abc import Collection
from datetime import timedelta
from enum import StrEnum

from bot.services import sharing
from bot.services.core import Core
from data.store import opinions
from data.store.opinions import Tally

_LIKED = 3.5


class Period(StrEnum):
    """How far back /trending looks."""

    WEEK = "week"
    MONTH = "month"


_LENGTH = {Period.WEEK: timedelta(days=7), Period.MONTH: timedelta(days=30)}


async def trending_ids(core: Core, server_id: int, limit: int = 20) -> list[int]:
    """List the confirmed titles that a server rated most this month and liked, for use in picks."""
    tallies = await _recent(core, await sharing.sharers(core, server_id), Period.MONTH)
    liked = (tally.title_id for tally in tallies if tally.mean >= _LIKED)
    return list(filter(core.library.catalogue.get, liked))[:limit]


async def _recent(core: Core, member_ids: Collection[int], period: Period) -> list[Tally]:
    async with core.db.read() as connection:
        tallies = await opinions.recent(connection, member_ids, core.clock() - _LENGTH[period])
    return sorted(tallies, key=lambda tally: (-tally.raters, -tally.mean, tally.title_id))
