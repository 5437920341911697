"""Installing and removing corpora. Safe to run in another process while the bot serves."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from bot.services.library import Library
from bot.settings import Settings
from data.catalogue.catalogue import Catalogue
from data.catalogue.merging import combine, ids_disagree
from data.catalogue.title import Title
from data.corpora import Corpus, RatingSet, folder, read
from data.errors import RefusalError
from data.store.database import Database


async def add(db: Database, settings: Settings, source: str, progress: bool = False) -> Corpus:
    """Install a corpus from a path, or download one by name."""
    return await install(db, settings, await asyncio.to_thread(obtain, settings, source, progress))


def obtain(settings: Settings, source: str, progress: bool = False) -> RatingSet:
    """Read the rating set at a path or, if there is no such path, download the one so named."""
    from data.corpora import downloads  # Pooch is slow to import, and most starts never need it

    if Path(source).expanduser().exists():
        return read(source)
    if source.lower() not in downloads.SOURCES:
        raise RefusalError(
            f"There is no file or folder {source}, and no corpus of that name. "
            f"The names are {', '.join(downloads.SOURCES)}."
        )
    settings.corpora_folder.mkdir(parents=True, exist_ok=True)
    return downloads.download(source.lower(), settings.corpora_folder, progress=progress)


async def install(db: Database, settings: Settings, rating_set: RatingSet) -> Corpus:
    """Add a rating set's titles to the catalogue and keep its ratings for the next fit."""
    if not rating_set.named:
        raise RefusalError(
            f"The items in {rating_set.name} are bare numbers, so members could not find them. "
            "Put titles in the item column, or give the folder that also holds the list of titles."
        )
    library = Library(db, settings)
    await library.refresh()
    if await asyncio.to_thread(ids_disagree, library.catalogue, rating_set.titles):
        # It has MovieLens's layout but numbers of its own, and so raters of its own too.
        own = [replace(t, ids=t.ids._replace(movielens=None)) for t in rating_set.titles]
        rating_set = replace(rating_set, titles=own, family="", credit="")
    ids = [title.id for title in await library.confirm(rating_set.titles)]
    await asyncio.to_thread(folder.write, settings.corpora_folder, rating_set, ids)
    await count_ratings(library)
    return next(c for c in folder.installed(settings.corpora_folder) if c.name == rating_set.name)


async def remove(db: Database, settings: Settings, name: str) -> None:
    """Remove a corpus's ratings. Its titles stay, and members' ratings with them."""
    folder.delete(settings.corpora_folder, name)
    await count_ratings(Library(db, settings))


async def merge_titles(library: Library, moves: Mapping[int, int]) -> None:
    """Merge confirmed titles that turned out to be one, with their public and members' ratings."""
    if not moves:
        return
    # The corpora go first, so that a crash never leaves one that names a deleted title.
    await asyncio.to_thread(folder.repoint, library.settings.corpora_folder, moves)
    while True:
        await library.refresh()
        pairs = ((library.catalogue.get(a), library.catalogue.get(b)) for a, b in moves.items())
        joined = [
            combine(kept, former, overrule=False) for former, kept in pairs if former and kept
        ]
        if await library.save(joined, library.version) is not None:
            break
    await library.merge(moves)
    await count_ratings(library)


async def count_ratings(library: Library) -> None:
    """Bring each title's public rating into line with the corpora now in use."""
    while True:
        await library.refresh()
        catalogue, version = library.catalogue, library.version
        changed = await asyncio.to_thread(_recounted, catalogue, library.settings)
        if await library.save(changed, version) is not None:
            return


def _recounted(catalogue: Catalogue, settings: Settings) -> list[Title]:
    public = folder.public_ratings(settings.corpora_folder)
    return [
        replace(title, public_count=now[0], public_stars=now[1])
        for title in catalogue
        if (now := public.get(title.id, (0, None))) != (title.public_count, title.public_stars)
    ]
