"""Giving, taking back and listing ratings."""

from dataclasses import dataclass
from enum import StrEnum
from math import ceil
from typing import Any

from bot.services.caller import Caller
from bot.services.core import Core
from bot.services.predictions import Prediction, predict
from data.catalogue.title import Title
from data.errors import RefusalError
from data.store import forecasts, ratings, servers
from data.store.ratings import HALF_STARS, Rating, Source

PAGE_SIZE = 15


class Order(StrEnum):
    """The ways to sort a member's ratings."""

    NEWEST = "newest"
    HIGHEST = "highest"
    LOWEST = "lowest"


_SORTING: dict[Order, list[Any]] = {
    Order.NEWEST: [],
    Order.HIGHEST: [ratings.ratings.c.stars.desc()],
    Order.LOWEST: [ratings.ratings.c.stars],
}


@dataclass(frozen=True)
class Rated:
    """A rating that has been committed."""

    stars: float
    previous: Rating | None
    prediction: Prediction


@dataclass(frozen=True)
class RatingsPage:
    """One page of a member's ratings; `number` counts from 0."""

    entries: list[tuple[Title, Rating]]
    order: Order
    number: int
    pages: int
    total: int
    mean: float | None


async def rate(
    core: Core, caller: Caller, title: Title, stars: float, source: Source = Source.DISCORD
) -> Rated:
    """Store a rating, with what had been predicted for it. It is committed when this returns."""
    if stars not in HALF_STARS:
        raise RefusalError("A rating is a number of half stars from 0.5 to 5.")
    member_id, server_id, now = caller.member_id, caller.server_id, core.clock()
    guess = await core.compute(predict, core.models.current, await core.taste(member_id), title)
    async with core.db.write(member_id) as connection:
        previous = await ratings.find(connection, member_id, title.id)
        await ratings.put(connection, member_id, [Rating(title.id, stars, now, source)])
        await servers.note_member(connection, server_id, member_id)
        if previous is None and server_id is not None:
            forecast = (member_id, title.id, server_id, now, guess.stars, guess.low, guess.high)
            await forecasts.record(connection, forecasts.Forecast(*forecast))
    return Rated(stars, previous, guess)


async def unrate(core: Core, member_id: int, title: Title) -> Rating:
    """Delete a rating and return it."""
    async with core.db.write() as connection:
        removed = await ratings.remove(connection, member_id, title.id)
    if removed is None:
        raise RefusalError(f"You have not rated {title.label}. /ratings lists what you have.")
    return removed


async def undo(
    core: Core, member_id: int, title: Title, expected: float | None, previous: Rating | None
) -> None:
    """Put `previous` back, provided that the rating still stands at `expected` stars."""
    async with core.db.write() as connection:
        standing = await ratings.find(connection, member_id, title.id)
        if (standing and standing.stars) != expected:
            raise RefusalError(
                f"Your rating of {title.label} has changed since, so I left it as it is."
            )
        if previous is None:
            await ratings.remove(connection, member_id, title.id)
        else:
            await ratings.put(connection, member_id, [previous])


async def page(core: Core, member_id: int, order: Order, number: int) -> RatingsPage:
    """Read a page of ratings, or the nearest one that exists."""
    async with core.db.read() as connection:
        total, mean = await ratings.member_summary(connection, member_id)
        pages = ceil(total / PAGE_SIZE)
        number = max(0, min(number, pages - 1))
        found = await ratings.of_member(
            connection, member_id, order=_SORTING[order], limit=PAGE_SIZE, offset=number * PAGE_SIZE
        )
    titles = await core.library.titles([rating.title_id for rating in found])
    entries = [(titles[rating.title_id], rating) for rating in found]
    return RatingsPage(entries, order, number, pages, total, mean)
