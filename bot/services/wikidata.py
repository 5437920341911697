"""Keeping the catalogue current from Wikidata. Everything else works when it is down or off."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import TypeVar

from bot.services import corpora
from bot.services.library import Library
from data.catalogue import names
from data.catalogue.catalogue import Catalogue
from data.catalogue.matching import Mention, match
from data.catalogue.merging import anime_twins
from data.catalogue.title import Kind, OutsideIds, Title
from data.catalogue.wikidata import queries
from data.catalogue.wikidata.client import BATCH, Client, UnavailableError
from data.store import notes
from data.store import titles as store

log = logging.getLogger(__name__)

Answer = TypeVar("Answer")

# Of the 60 s of work that the service allows a minute, the job leaves most to members' look-ups.
_JOB_SHARE, _LOOK_UP_SHARE = 20, 40
_JOB_PATIENCE, _LOOK_UP_PATIENCE = 65, 6
_TITLES_PER_ROUND = 10 * BATCH

_FIRST_YEAR = 2016  # where the anime set ends; MovieLens latest-small ends in 2018
_NOTABLE = {Kind.FILM: 8, Kind.ANIME_FILM: 5, Kind.ANIME_SERIES: 5, Kind.SERIES: 10}  # sitelinks
_RECENT_AGAIN, _OLD_AGAIN = timedelta(days=7), timedelta(days=180)
_LOOK_UP_AGAIN = timedelta(hours=6)
_LOOK_UPS_KEPT = 2000
_ITEMS_PER_LOOK_UP = 12

_PAUSED = "wikidata paused until"


class Wikidata:
    """The background job and look-ups on request, which share the service's allowance."""

    def __init__(self, library: Library, clock: Callable[[], datetime]) -> None:
        settings = library.settings
        self.enabled = settings.wikidata
        self._library = library
        self._db = library.db
        self._clock = clock
        self._client = Client(settings.wikidata_url, settings.wikipedia_url, settings.contact)
        self._looking = asyncio.Lock()
        self._looked_up: dict[str, datetime] = {}  # typed text is never stored
        self._failed: set[int] = set()  # so that a batch that always fails holds up no other
        self._twins: dict[int, int] = {}

    async def look_up(self, text: str) -> bool:
        """Add the titles with this name, and year if it has one. Say whether any came back."""
        asked = names.plain(text)
        if not self.enabled or not asked:
            return False
        try:
            async with asyncio.timeout(3 * _LOOK_UP_PATIENCE), self._looking:
                fresh = self._looked_up.get(asked, self._clock()) > self._clock()
                if fresh or self._client.spent() > _LOOK_UP_SHARE or await self._paused():
                    return False
                query = queries.items_named(names.tidy(text))
                items = await self._ask(self._client.items(query, _LOOK_UP_PATIENCE))
                items = items[:_ITEMS_PER_LOOK_UP]
                found = await self._ask(self._client.titles(items, _LOOK_UP_PATIENCE))
        except (UnavailableError, TimeoutError):
            return False
        self._looked_up[asked] = self._clock() + _LOOK_UP_AGAIN
        if len(self._looked_up) > _LOOK_UPS_KEPT:
            del self._looked_up[next(iter(self._looked_up))]
        if found:
            await self._library.confirm(found, overrule=True)
        return bool(found)

    async def keep_current(self) -> None:
        """Add notable new titles and fill in known ones, until done or the service is down.

        Members' unconfirmed titles come first, then the best known.
        """
        if not self.enabled:
            return
        years = await self._years_due()
        with suppress(UnavailableError):
            while (due := await self._titles_due()) or years:
                for start in range(0, len(due), BATCH):
                    await self._fill_in(due[start : start + BATCH])
                if years:
                    await self._add_released(*years.pop(0))
                await self._library.adopt_private()
            # Merging twins changes a corpus, and so costs a corpus fit: they wait for the end.
            await corpora.merge_titles(self._library, self._twins)
            self._twins.clear()
            self._failed.clear()

    async def _titles_due(self) -> list[Title]:
        await self._library.refresh()
        now, passed = self._clock(), self._failed | self._twins.keys()
        async with self._db.read() as connection:
            limit = _TITLES_PER_ROUND + len(passed)
            ids = await store.unchecked(connection, now - _OLD_AGAIN, now - _RECENT_AGAIN, limit)
        due = [title_id for title_id in ids if title_id not in passed]
        return list((await self._library.titles(due[:_TITLES_PER_ROUND])).values())

    async def _fill_in(self, titles: Sequence[Title]) -> None:
        await self._wait_for_allowance()
        asked = {title.id for title in titles}
        self._failed |= asked
        items = [title.ids.wikidata for title in titles if title.ids.wikidata]
        if unknown := [title for title in titles if not title.ids.wikidata]:
            query = queries.items_of(unknown)
            items += await self._ask(self._client.items(query, _JOB_PATIENCE))
        found = await self._fetch(items)
        wanted = await asyncio.to_thread(_asked_about, titles, found)
        await self._store(wanted, adopt=bool(wanted) and any(title.owner_id for title in titles))
        async with self._db.write() as connection:
            await store.mark_checked(connection, asked - self._twins.keys(), self._clock())
        self._failed -= asked

    async def _years_due(self) -> list[tuple[Kind, int]]:
        now = self._clock()
        async with self._db.read() as connection:
            return [
                (kind, year)
                for year in range(now.year, _FIRST_YEAR - 1, -1)
                for kind in _NOTABLE
                if _has_passed(await notes.read(connection, _year_note(kind, year)), now)
            ]

    async def _add_released(self, kind: Kind, year: int) -> None:
        await self._wait_for_allowance()
        now = self._clock()
        await self._write_note(_year_note(kind, year), now + timedelta(days=1))  # should it fail
        last = min(date(year, 12, 31), now.date())
        query = queries.released(kind, date(year, 1, 1), last, _NOTABLE[kind])
        items = await self._ask(self._client.items(query, _JOB_PATIENCE))
        catalogue = self._library.catalogue
        new = [item for item in items if not catalogue.identified(OutsideIds(wikidata=item))]
        for start in range(0, len(new), BATCH):
            await self._store(await self._fetch(new[start : start + BATCH]))
        again = _RECENT_AGAIN if year >= now.year - 1 else _OLD_AGAIN
        await self._write_note(_year_note(kind, year), now + again)

    async def _fetch(self, items: list[str]) -> list[Title]:
        found = []
        for start in range(0, len(items), BATCH):
            await self._wait_for_allowance()
            found += await self._ask(
                self._client.titles(items[start : start + BATCH], _JOB_PATIENCE)
            )
        return found

    async def _store(self, found: list[Title], *, adopt: bool = False) -> None:
        stored = await self._library.confirm(found, overrule=True, adopt=adopt)
        self._twins |= anime_twins(self._library.catalogue, found, stored)
        async with self._db.write() as connection:
            await store.mark_checked(connection, [title.id for title in stored], self._clock())

    async def _ask(self, question: Awaitable[Answer]) -> Answer:
        """Await the client. A pause that the service asks for binds every process and restart."""
        try:
            return await question
        except UnavailableError as error:
            log.warning("Wikidata is unavailable (%s). Pausing for %.0f s.", error, error.seconds)
            await self._write_note(_PAUSED, self._clock() + timedelta(seconds=error.seconds))
            raise

    async def _wait_for_allowance(self) -> None:
        while self._client.spent() > _JOB_SHARE:  # noqa: ASYNC110
            await asyncio.sleep(1)
        if await self._paused():
            raise UnavailableError("it is being left alone")

    async def _paused(self) -> bool:
        async with self._db.read() as connection:
            return not _has_passed(await notes.read(connection, _PAUSED), self._clock())

    async def _write_note(self, name: str, moment: datetime) -> None:
        async with self._db.write() as connection:
            await notes.write(connection, name, moment.isoformat())


def _asked_about(titles: Sequence[Title], found: list[Title]) -> list[Title]:
    """Leave out the namesakes that a question by name also brings."""
    asked = Catalogue(titles)
    return [title for title in found if match(asked, Mention.of(title)).title]


def _year_note(kind: Kind, year: int) -> str:
    return f"wikidata {kind} {year} due"


def _has_passed(moment: str | None, now: datetime) -> bool:
    return not moment or datetime.fromisoformat(moment) <= now
