"""A member's watchlist and favourites."""

from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

from bot.services.caller import Caller
from bot.services.core import Core
from bot.services.marks import set_marks
from data.catalogue import names
from data.catalogue.title import Title
from data.errors import RefusalError
from data.store import marks
from data.store.marks import Mark, Marked
from data.store.tastes import Taste, taste_of

PAGE_SIZE = 10
MOST_FAVOURITES = 10  # each pulls on picks, and too many would pull in no direction

LIST_NAMES = {Mark.WATCHLIST: "watchlist", Mark.FAVOURITE: "favourites"}


class Change(NamedTuple):
    """What was done to a title's marks. An addition can also remove "not interested"."""

    title: Title
    added: Mark | None
    removed: Marked | None


@dataclass(frozen=True)
class ListPage:
    """One page of a list, each title with its predicted stars or the member's own."""

    mark: Mark
    entries: list[tuple[Title, float | None]]
    number: int
    pages: int
    total: int
    has_ratings: bool


async def add(core: Core, caller: Caller, mark: Mark, title: Title) -> Change:
    """Put a title on a list, which also takes back "not interested"."""
    async with core.db.write() as connection:
        _check_room(await taste_of(connection, caller.member_id), mark, title)
        dismissed = await marks.take(connection, caller.member_id, Mark.DISMISSED, title.id)
        await set_marks(core, connection, caller, mark, [title.id], True)
    return Change(title, mark, dismissed)


async def remove(core: Core, caller: Caller, mark: Mark, title: Title) -> Change:
    """Take a title off a list."""
    async with core.db.write() as connection:
        removed = await marks.take(connection, caller.member_id, mark, title.id)
    if removed is None:
        name = LIST_NAMES[mark]
        raise RefusalError(f"{title.label} is not in your {name}. /{name} show lists what is.")
    return Change(title, None, removed)


async def undo(core: Core, caller: Caller, change: Change) -> None:
    """Put a title's marks back as they were, dates and all."""
    async with core.db.write() as connection:
        if change.added is not None:
            await marks.remove(connection, caller.member_id, change.added, [change.title.id])
        if change.removed is not None:
            await marks.put(connection, caller.member_id, [change.removed])


async def page(core: Core, caller: Caller, mark: Mark, number: int) -> ListPage:
    """Read a page of a list, best first, or the nearest page that exists."""
    taste = await core.taste(caller.member_id)
    titles = await _titles(core, caller, taste, mark)
    stars: list[float | None] = [taste.ratings.get(title.id) for title in titles]
    if mark is Mark.WATCHLIST and titles:
        ids, predict = [title.id for title in titles], core.models.current.predict
        stars = (await core.compute(predict, taste.ratings, ids, **taste.signals))[
            "rating"
        ].tolist()
    entries = sorted(
        zip(titles, stars, strict=True), key=lambda pair: (-(pair[1] or 0), pair[0].id)
    )
    pages = ceil(len(entries) / PAGE_SIZE)
    number = max(0, min(number, pages - 1))
    shown = entries[number * PAGE_SIZE : (number + 1) * PAGE_SIZE]
    return ListPage(mark, shown, number, pages, len(entries), bool(taste.ratings))


async def matching(core: Core, caller: Caller, mark: Mark, typed: str, limit: int) -> list[Title]:
    """List the titles on a list whose names contain what has been typed."""
    titles = await _titles(core, caller, await core.taste(caller.member_id), mark)
    wanted = names.plain(typed)

    def search() -> list[Title]:
        found = [t for t in titles if any(wanted in names.plain(n) for n in (t.label, *t.names))]
        return sorted(found, key=lambda title: title.label.casefold())[:limit]

    return await core.compute(search)


async def _titles(core: Core, caller: Caller, taste: Taste, mark: Mark) -> list[Title]:
    ids = taste.watchlist if mark is Mark.WATCHLIST else taste.marks[mark]
    return list(filter(caller.viewer.may_see, (await core.library.titles(ids)).values()))


def _check_room(taste: Taste, mark: Mark, title: Title) -> None:
    if mark is Mark.WATCHLIST and title.id in taste.watched:
        raise RefusalError(
            f"You have seen {title.label}, and your watchlist holds only what you have not."
        )
    if title.id in taste.marks[mark]:
        raise RefusalError(f"{title.label} is in your {LIST_NAMES[mark]} already.")
    if mark is Mark.FAVOURITE and len(taste.marks[mark]) >= MOST_FAVOURITES:
        raise RefusalError(
            f"You can have {MOST_FAVOURITES} favourites, so that each one counts. "
            "Make room with /favourites remove."
        )
