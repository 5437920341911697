"""Everything held about a member, as files."""

import asyncio
from dataclasses import dataclass

from bot.services.core import Core
from data.errors import RefusalError
from data.exchange import writing
from data.exchange.files import File
from data.store import personal
from data.store.marks import Marked
from data.store.ratings import Rating


@dataclass(frozen=True)
class Exported:
    """The archives to send, what is in them, and how much that is."""

    archives: list[File]
    contents: list[File]
    ratings: int
    marks: int


async def export(core: Core, member_id: int, most_bytes: int) -> Exported:
    """Write a member's export, in archives of at most `most_bytes` each."""
    async with core.db.read() as connection:
        held = await personal.held_about(connection, member_id)
    if not held:
        raise RefusalError("I hold nothing about you, so there is nothing to export.")
    rated, marked, own = (held.get(table, []) for table in ("ratings", "marks", "titles"))
    titles = await core.library.titles(
        {row["title_id"] for row in (*rated, *marked)} | {row["id"] for row in own}
    )

    def write() -> Exported:
        ratings = [Rating._make(map(row.get, Rating._fields)) for row in rated]
        ratings.sort(key=lambda rating: rating.at, reverse=True)
        marks = [Marked._make(map(row.get, Marked._fields)) for row in marked]
        contents = [
            writing.history_file(titles, ratings, marks),
            *writing.letterboxd_files(titles, ratings, marks),
            writing.records_file(held, titles),
        ]
        return Exported(writing.archives(contents, most_bytes), contents, len(ratings), len(marks))

    return await asyncio.to_thread(write)
