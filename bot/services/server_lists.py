"""What a server has been watching, and what it rates best. Only those who share are counted."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from itertools import islice
from math import ceil

import numpy as np
import pandas as pd

from bot.services import sharing
from bot.services.caller import Caller
from bot.services.core import Core
from data.catalogue.title import Title
from data.store import opinions, tastes
from data.store.opinions import Tally

PAGE_SIZE = 10
DAMPING = 3  # the imagined average ratings that each title starts with

_LIKED = 3.5
_LONGEST = 100


class Period(StrEnum):
    """How far back /trending looks."""

    WEEK = "week"
    MONTH = "month"


_LENGTH = {Period.WEEK: timedelta(days=7), Period.MONTH: timedelta(days=30)}


@dataclass(frozen=True)
class Chart:
    """One page of a server's list; `number` counts from 0."""

    entries: list[tuple[Title, Tally]]
    number: int
    pages: int
    sharers: int
    caller_shares: bool


async def trending(core: Core, caller: Caller, sharers: Collection[int], period: Period) -> Chart:
    """Rank titles by how many of `sharers` rated them lately."""
    return _page(core, caller, sharers, await _recent(core, sharers, period), 0)


async def top(
    core: Core, caller: Caller, sharers: Collection[int], number: int, *, unseen: bool = False
) -> Chart:
    """Rank titles by damped mean, and give a page of all or of those the caller has not seen."""
    async with core.db.read() as connection:
        given = await tastes.all_ratings(connection, sharers)
    watched = (await core.taste(caller.member_id)).watched if unseen else set()
    ranked = (tally for tally in by_damped_mean(given) if tally.title_id not in watched)
    return await core.compute(_page, core, caller, sharers, ranked, number)


def by_damped_mean(given: pd.DataFrame) -> Iterator[Tally]:
    """Tally titles best first, pulling each mean to the overall one so that a lone 5 cannot win."""
    positions, title_ids = pd.factorize(given["item"].to_numpy())
    raters, totals = np.bincount(positions), np.bincount(positions, given["rating"])
    overall = totals.sum() / max(len(given), 1)
    damped = (totals + DAMPING * overall) / (raters + DAMPING)
    for at in np.lexsort((title_ids, -raters, -damped)):
        yield Tally(int(title_ids[at]), int(raters[at]), float(totals[at] / raters[at]))


async def trending_ids(core: Core, server_id: int, limit: int = 20) -> list[int]:
    """List the confirmed titles that a server rated most this month and liked, for use in picks."""
    tallies = await _recent(core, await sharing.sharers(core, server_id), Period.MONTH)
    liked = (tally.title_id for tally in tallies if tally.mean >= _LIKED)
    return list(filter(core.library.catalogue.get, liked))[:limit]


async def _recent(core: Core, member_ids: Collection[int], period: Period) -> list[Tally]:
    async with core.db.read() as connection:
        tallies = await opinions.recent(connection, member_ids, core.clock() - _LENGTH[period])
    return sorted(tallies, key=lambda tally: (-tally.raters, -tally.mean, tally.title_id))


def _page(
    core: Core, caller: Caller, sharers: Collection[int], ranked: Iterable[Tally], number: int
) -> Chart:
    # The catalogue holds confirmed titles alone, so nobody's private title can be listed.
    titled = ((core.library.catalogue.get(tally.title_id), tally) for tally in ranked)
    shown = ((title, tally) for title, tally in titled if title and caller.viewer.may_see(title))
    entries = list(islice(shown, _LONGEST))
    pages = ceil(len(entries) / PAGE_SIZE)
    number = max(0, min(number, pages - 1))
    page = entries[number * PAGE_SIZE :][:PAGE_SIZE]
    return Chart(page, number, pages, len(sharers), caller.member_id in sharers)
