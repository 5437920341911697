"""Installing and removing corpora. Safe to run in another process while the bot serves."""

import asyncio
from dataclasses import replace
from pathlib import Path

from bot.services.library import Library
from bot.settings import Settings
from data.corpora import Corpus, RatingSet, folder, read
from data.store.database import Database


async def add(db: Database, settings: Settings, source: str, progress: bool = False) -> Corpus:
    """Install a corpus from a path, or download one by name."""
    return await install(db, settings, await asyncio.to_thread(read, Path(source)))


async def install(db: Database, settings: Settings, rating_set: RatingSet) -> Corpus:
    """Add a rating set's titles to the catalogue and keep its ratings for the next fit."""
    library = Library(db, settings)
    settings.corpora_folder.mkdir(parents=True, exist_ok=True)
    ids = [title.id for title in await library.confirm(rating_set.titles)]
    await asyncio.to_thread(folder.write, settings.corpora_folder, rating_set, ids)
    await _count_ratings(library)
    return next(c for c in folder.installed(settings.corpora_folder) if c.name == rating_set.name)


async def remove(db: Database, settings: Settings, name: str) -> None:
    """Remove a corpus's ratings. Its titles stay, and members' ratings with them."""
    folder.delete(settings.corpora_folder, name)
    await _count_ratings(Library(db, settings))


async def _count_ratings(library: Library) -> None:
    public = folder.public_ratings(library.settings.corpora_folder)
    while True:
        await library.refresh()
        changed = [
            replace(title, public_count=now[0], public_stars=now[1])
            for title in library.catalogue
            if (now := public.get(title.id, (0, None))) != (title.public_count, title.public_stars)
        ]
        if await library.save(changed, library.version) is not None:
            return
