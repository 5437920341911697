"""Importing a member's file, and undoing that."""

import asyncio
import secrets
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import TypeVar

from bot.services.caller import Caller
from bot.services.core import Core
from bot.services.erasure import on_forget
from bot.services.library import Library
from data.catalogue.title import UNSAVED
from data.corpora import installed
from data.errors import RefusalError
from data.exchange.entries import Answers, Site, Skip
from data.exchange.files import File
from data.exchange.placing import Place, Placer, Row, Status
from data.exchange.planning import Plan, plan
from data.exchange.reading import read
from data.store import imports as store
from data.store import marks, merges, ratings, reviews, servers, titles
from data.store.database import Connection
from data.store.imports import TITLE, Change, Import, Undone
from data.store.reviews import Review
from data.store.tastes import Taste

UNDO_DAYS = 30
MOST_OWN_TITLES = 100_000
NOBODY = 0  # no Discord user has this id

_BATCH = 1500  # rows between two turns of the event loop, while other writes wait
_NO_ANIME = (
    "The anime rating set is not installed here, so I kept these titles but can learn little from "
    "them yet. Whoever runs this bot can add it with: matinee corpus add anime"
)

Item = TypeVar("Item")


@dataclass(frozen=True)
class Imported:
    """A file, row by row. A preview has no `effects`; `import_id` is None if nothing changed."""

    site: Site
    rows: list[Row]
    notes: list[str]
    counts: Counter[Status]  # of rows
    titles: Counter[Status]  # of the titles that they are about
    skips: Counter[Skip]
    effects: Counter[str] = field(default_factory=Counter)
    import_id: int | None = None
    to_review: int = 0  # titles, from any of the member's imports


async def preview(
    library: Library, file: File, member_id: int = NOBODY, answers: Answers | None = None
) -> Imported:
    """Read and match a file, storing nothing."""
    history = await asyncio.to_thread(read, file, answers)
    await library.refresh()
    shelf = await library.shelf(member_id)
    async with library.db.read() as connection:
        reviewed = await reviews.of_member(connection, member_id)

    def place() -> Imported:
        rows = Placer(library.catalogue, shelf, reviewed, member_id).rows(history)
        notes = list(history.notes)
        corpora = installed(library.settings.corpora_folder) if history.site is Site.MAL else None
        if corpora is not None and not any(corpus.family == "anime" for corpus in corpora):
            notes.append(_NO_ANIME)
        distinct = {(p.status, p.title.id or p.key) for _, p in rows if p}
        return Imported(
            history.site,
            rows,
            notes,
            Counter(row.status for row in rows),
            Counter(status for status, _ in distinct),
            Counter(entry.skipped for entry in history.entries if entry.skipped),
        )

    return await asyncio.to_thread(place)


async def import_file(
    core: Core, caller: Caller, file: File, answers: Answers | None = None
) -> Imported:
    """Store a file's ratings and lists in one transaction, or raise `QuestionError`."""
    member_id = caller.member_id
    core.library.owners.add(member_id)
    while True:
        async with core.db.read() as connection:
            stamp = await titles.private_stamp(connection, member_id)
        version = core.library.version
        found = await preview(core.library, file, member_id, answers)
        places = await asyncio.to_thread(_places, found.rows)
        async with core.db.write() as connection:
            # Matching takes too long to hold the database for, and titles may merge meanwhile.
            if await titles.private_stamp(connection, member_id) != stamp:
                continue
            if await titles.revision(connection) != version:
                await _follow_merges(connection, places)
            await servers.note_member(connection, caller.server_id, member_id)
            made = Import(secrets.randbits(52), member_id, core.clock(), found.site)
            return await _store(connection, made, found, places, stamp[0])


def _places(rows: Sequence[Row]) -> list[Place]:
    return list(dict.fromkeys(place for _, place in rows if place))


async def _follow_merges(connection: Connection, places: Sequence[Place]) -> None:
    merged = await merges.merged(connection)
    for place in places:
        if place.title.id in merged:
            place.title = replace(place.title, id=merged[place.title.id])


async def _store(
    connection: Connection, made: Import, found: Imported, places: Sequence[Place], own: int
) -> Imported:
    member_id = made.member_id
    unsaved = [place for place in places if place.title.id == UNSAVED]
    if unsaved and own + len(unsaved) > MOST_OWN_TITLES:
        raise RefusalError(
            f"That would give you more than {MOST_OWN_TITLES:,} titles that I do not know, so I "
            "imported nothing. Check that the file lists films or series."
        )
    async for batch in _batches(unsaved):
        saved = await titles.save(connection, [place.title for place in batch])
        for place, title in zip(batch, saved, strict=True):
            place.title = title
    planned = await asyncio.to_thread(
        plan,
        found.rows,
        await ratings.of_member(connection, member_id),
        await marks.of_member(connection, member_id),
        made.at,
        verbatim=found.site is Site.MATINEE,
    )
    changed = bool(unsaved or planned.ratings or planned.marks)
    if changed:
        await store.begin(connection, made)
        await write(connection, member_id, made.id, planned)
    async for batch in _batches(unsaved):
        await store.log(connection, made.id, (Change(TITLE, place.title.id) for place in batch))
        questions = (
            Review(place.key, place.title.id, made.id, tuple(t.id for t in place.candidates))
            for place in batch
            if place.candidates
        )
        await reviews.add(connection, member_id, questions)
    return replace(
        found,
        effects=planned.effects,
        import_id=made.id if changed else None,
        to_review=await reviews.count_open(connection, member_id),
    )


async def write(
    connection: Connection, member_id: int, import_id: int | None, planned: Plan
) -> None:
    """Carry out a plan, noting its changes under an import if there is one to undo."""
    async for rated in _batches(planned.ratings):
        await ratings.put(connection, member_id, (rating for rating, _ in rated))
        if import_id is not None:
            await store.log(connection, import_id, (Change.of(*pair) for pair in rated))
    async for marked in _batches(planned.marks):
        await marks.put(connection, member_id, marked)
        if import_id is not None:
            await store.log(connection, import_id, map(Change.of, marked))


async def _batches(items: Sequence[Item]) -> AsyncIterator[Sequence[Item]]:
    for start in range(0, len(items), _BATCH):
        yield items[start : start + _BATCH]
        await asyncio.sleep(0)


def taste_in(found: Imported, core: Core) -> Taste:
    """Give the taste that a previewed file shows, from the titles that it matched."""
    planned = plan([r for r in found.rows if r.status is Status.MATCHED], (), (), core.clock())
    taste = Taste(NOBODY, {rating.title_id: rating.stars for rating, _ in planned.ratings})
    for mark in planned.marks:
        taste.marks[mark.mark].add(mark.title_id)
    return taste


async def standing(core: Core, member_id: int) -> tuple[list[Import], int]:
    """Give the imports that a member can undo, newest first, and how many titles await review."""
    async with core.db.read() as connection:
        made = await store.of_member(connection, member_id)
        return made, await reviews.count_open(connection, member_id)


async def undo(core: Core, member_id: int, import_id: int | None = None) -> Undone:
    """Undo an import, by default the latest. Ratings that were changed since stay as they are."""
    async with core.db.write() as connection:
        made = await store.of_member(connection, member_id)
        chosen = next((each for each in made if import_id in (None, each.id)), None)
        if chosen is None:
            raise RefusalError(
                "There is nothing to undo: that import is undone already, or is more than "
                f"{UNDO_DAYS} days old."
            )
        await reviews.withdraw(connection, member_id, chosen.id)
        return await store.undo(connection, chosen)


@on_forget
async def _drop_upload(core: Core, member_id: int) -> None:
    core.uploads.drop(member_id)


async def prune(core: Core) -> None:
    """Delete what was kept for undoing old imports."""
    async with core.db.write() as connection:
        await store.prune(connection, core.clock() - timedelta(UNDO_DAYS))
