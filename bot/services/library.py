"""The catalogue as this process holds it, and who may see which title."""

import asyncio
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from bot.settings import Settings
from bot.views.text import label
from data.catalogue import names
from data.catalogue.catalogue import Catalogue
from data.catalogue.matching import Mention
from data.catalogue.merging import confirmations, fit_in
from data.catalogue.search import Found, Hit, best_hits, decide, search
from data.catalogue.title import Title
from data.errors import RefusalError
from data.store import merges
from data.store import titles as store
from data.store.database import Connection, Database

_TOKEN = re.compile(r".* · #([0-9]{1,9})")
_TOKEN_LABEL = 86  # with the number, the 100 characters that Discord allows
_MENU = 25
_TITLES_PER_WRITE = 2000  # a member's rating waits for at most one such transaction
_MERGES_PER_WRITE = 200
_SHELVES_KEPT = 128
_SEARCHES_KEPT = 4096
_NO_TITLES = Catalogue()


@dataclass(frozen=True)
class Viewer:
    """Who is looking, and whether adult titles may be shown where they are."""

    member_id: int
    adult: bool = False

    def may_see(self, title: Title) -> bool:
        """Say whether a title may be shown to this viewer."""
        return title.owner_id in (None, self.member_id) and (self.adult or not title.adult)


def _remembering(catalogue: Catalogue) -> Callable[[str, int, bool], list[Hit]]:
    """Search one catalogue. Members type the same first letters over and over."""
    return lru_cache(_SEARCHES_KEPT)(
        lambda text, limit, adult: search(catalogue, text, limit, lambda t: adult or not t.adult)
    )


class Library:
    """Finds, adds and confirms titles. It is empty until the first `refresh`."""

    def __init__(self, db: Database, settings: Settings) -> None:
        self.db = db
        self.settings = settings
        self.catalogue = _NO_TITLES
        self.version = 0
        self._loading = asyncio.Lock()
        # Suggestions ask the database only about these members. Each refresh adds other processes'.
        self.owners: set[int] = set()
        self._shelves: dict[int, tuple[object, Catalogue]] = {}
        self._search_confirmed = _remembering(self.catalogue)

    async def refresh(self) -> bool:
        """Catch up with changes to confirmed titles by any process. Say whether there were any."""
        async with self._loading:
            async with self.db.read() as connection:
                self.owners.update(await store.owners(connection))
                version = await store.revision(connection)
                if version == self.version:
                    return False
                changed = await store.changed_since(connection, self.version)
                merged = await merges.merged(connection)
            self.catalogue = await asyncio.to_thread(self.catalogue.updated, changed, merged)
            self.version, self._search_confirmed = version, _remembering(self.catalogue)
            return True

    @staticmethod
    def token(title: Title) -> str:
        """Give the value of a title's autocomplete choice, which `resolve` accepts."""
        return f"{label(title, _TOKEN_LABEL)} · #{title.id}"

    @staticmethod
    def is_token(text: str) -> bool:
        """Say whether text came from choosing a suggestion."""
        return bool(_TOKEN.fullmatch(text.strip()))

    async def suggest(self, viewer: Viewer, text: str, limit: int = _MENU) -> list[Title]:
        """List the titles that half-typed text may mean. No text gives well-known ones."""
        own = await self.shelf(viewer.member_id) if viewer.member_id in self.owners else _NO_TITLES
        return [hit.title for hit in self._search(viewer, own, text, limit)]

    async def resolve(self, viewer: Viewer, text: str) -> Found:
        """List the titles that a token or typed text may mean. Ask which unless it is `sure`."""
        if token := _TOKEN.fullmatch(text.strip()):
            title = await self.visible(viewer, int(token[1]))
            return Found([title], sure=True) if title else Found()
        if not text.strip():
            return Found()
        return decide(text, self._search(viewer, await self.shelf(viewer.member_id), text, _MENU))

    def _search(self, viewer: Viewer, own: Catalogue, text: str, limit: int) -> list[Hit]:
        hits = self._search_confirmed(text, limit, viewer.adult)
        return best_hits(hits + search(own, text, limit, viewer.may_see), limit) if own else hits

    async def shelf(self, member_id: int) -> Catalogue:
        """Give a member's private titles."""
        async with self.db.read() as connection:
            stamp = await store.private_stamp(connection, member_id)
            known, shelf = self._shelves.pop(member_id, (None, _NO_TITLES))
            if not stamp[0]:
                return _NO_TITLES
            own = None if known == stamp else await store.private(connection, member_id)
        if own is not None:
            shelf = await asyncio.to_thread(Catalogue, own)
        self._shelves[member_id] = stamp, shelf
        if len(self._shelves) > _SHELVES_KEPT:
            del self._shelves[next(iter(self._shelves))]
        return shelf

    def forget(self, member_id: int) -> None:
        """Drop what is held in memory about a member."""
        self.owners.discard(member_id)
        self._shelves.pop(member_id, None)

    async def titles(self, ids: Iterable[int]) -> dict[int, Title]:
        """Fetch titles, private ones too, whoever may see them. Unknown ids are left out.

        The id of a title that was merged gives the title it became, whose own `id` differs.
        """
        wanted = list(ids)
        stored: dict[int, Title] = {}
        if missing := {asked for asked in wanted if not self.catalogue.get(asked)}:
            async with self.db.read() as connection:
                stored = {title.id: title for title in await store.by_ids(connection, missing)}
            if len(stored) < len(missing):
                await self.refresh()  # they may have been merged a moment ago
        found = ((asked, self.catalogue.get(asked) or stored.get(asked)) for asked in wanted)
        return {asked: title for asked, title in found if title}

    async def visible(self, viewer: Viewer, title_id: int) -> Title | None:
        """Fetch a title if the viewer may see it."""
        title = (await self.titles([title_id])).get(title_id)
        return title if title and viewer.may_see(title) else None

    async def add_private(self, member_id: int, mention: Mention) -> Title:
        """Add a title that only this member sees, or return the same one they added before."""
        async with self.db.write() as connection:
            return (await self.add_private_many(connection, member_id, [mention]))[0]

    async def add_private_many(
        self, connection: Connection, member_id: int, mentions: Sequence[Mention]
    ) -> list[Title]:
        """Give the member's private title for each mention, adding those they lack."""

        def identity(title: Title) -> object:
            return names.plain(title.name), title.year, title.ids

        self.owners.add(member_id)
        own = {identity(title): title for title in await store.private(connection, member_id)}
        wanted = [mention.as_title(member_id) for mention in mentions]
        if not all(title.name for title in wanted):
            raise RefusalError("A title needs a name.")
        new = {identity(title): title for title in wanted if identity(title) not in own}
        own |= zip(new, await store.save(connection, list(new.values())), strict=True)
        return [own[identity(title)] for title in wanted]

    async def confirm(
        self, incoming: Sequence[Title], *, overrule: bool = False, adopt: bool = True
    ) -> list[Title]:
        """Merge a source's titles into the catalogue, and give the stored title for each.

        The incoming titles' own `id`s are ignored. See `fit_in` for `overrule`. Without `adopt`,
        the caller runs `adopt_private` later.
        """
        while True:
            await self.refresh()
            catalogue, version = self.catalogue, self.version
            planned = await asyncio.to_thread(fit_in, catalogue, incoming, overrule=overrule)
            changed = {id(title): title for title in planned if title != catalogue.get(title.id)}
            if (saved := await self.save(list(changed.values()), version)) is not None:
                stored = dict(zip(changed, saved, strict=True))
                if adopt:
                    await self.adopt_private()
                return [stored.get(id(title), title) for title in planned]

    async def save(self, changed: Sequence[Title], version: int) -> list[Title] | None:
        """Store confirmed titles that were worked out from the catalogue at `version`.

        If someone else changes titles meanwhile, stop and give None: work the rest out again.
        """
        saved: list[Title] = []
        for start in range(0, len(changed), _TITLES_PER_WRITE):
            async with self.db.write() as connection:
                version += 1
                if await store.next_revision(connection) != version:
                    await connection.rollback()
                    return None
                batch = changed[start : start + _TITLES_PER_WRITE]
                saved += await store.save(connection, batch, version)
        await self.refresh()
        return saved

    async def adopt_private(self) -> None:
        """Merge the private titles that a source has now confirmed."""
        async with self.db.read() as connection:
            private = await store.private(connection)
        await self.merge(await asyncio.to_thread(confirmations, self.catalogue, private))

    async def merge(self, moves: Mapping[int, int]) -> None:
        """Replace each title by the one it maps to, in everything that members have stored."""
        pairs = list(moves.items())
        for start in range(0, len(pairs), _MERGES_PER_WRITE):
            async with self.db.write() as connection:
                await store.next_revision(connection)
                await merges.merge(connection, dict(pairs[start : start + _MERGES_PER_WRITE]))
        await self.refresh()
