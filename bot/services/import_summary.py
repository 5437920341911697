"""An import's account of its rows, in plain text that Discord and the command line share."""

from bot.services.imports import Imported
from data.exchange.cells import as_text
from data.exchange.entries import Site
from data.exchange.files import File
from data.exchange.placing import Row, Status
from data.exchange.planning import Effect
from data.exchange.writing import csv_file
from data.store.marks import Mark

_STATUSES = {
    Status.MATCHED: "matched",
    Status.NEW: "new to me, kept as your own",
    Status.UNSURE: "unsure, kept as your own until you review them",
}
_EFFECTS = {
    Effect.ADDED: ("rating added", "ratings added"),
    Effect.REPLACED: ("older rating replaced", "older ratings replaced"),
    Mark.SEEN: ("marked as seen, without a rating",) * 2,
    Mark.WATCHLIST: ("added to your watchlist",) * 2,
    Mark.DISMISSED: ("marked as not interested",) * 2,
    Mark.FAVOURITE: ("favourite added", "favourites added"),
    Effect.OUTDATED: (
        "rating not used, as the one I have may be newer",
        "ratings not used, as the ones I have may be newer",
    ),
    Effect.KNOWN: ("that I had already",) * 2,
    Effect.REPEAT: (
        "row that repeats a title from elsewhere in the file",
        "rows that repeat a title from elsewhere in the file",
    ),
}


def heading(found: Imported) -> str:
    """Say how many rows came from where, and whether any was stored."""
    rows, origin = len(found.rows), found.site if found.site is not Site.MATINEE else "your export"
    verb = "Read" if found.import_id is None else "Imported"
    return f"{verb} {rows:,} row{'s' * (rows != 1)} from {origin}"


def row_counts(found: Imported) -> list[tuple[int, str]]:
    """Account for every row by how it was matched. The numbers add up to the file's rows."""
    lines = []
    for status, words in _STATUSES.items():
        if rows := found.counts[status]:
            titles = found.titles[status]
            distinct = f" ({titles:,} title{'s' * (titles != 1)})" if titles != rows else ""
            lines.append((rows, words + distinct))
    return lines + [(rows, f"skipped: {why}") for why, rows in found.skips.most_common()]


def effect_counts(found: Imported) -> list[tuple[int, str]]:
    """Account for every row that was not skipped by what it changed."""
    return [
        (rows, words[rows != 1])
        for effect, words in _EFFECTS.items()
        if (rows := found.effects[effect])
    ]


def unmatched_file(found: Imported) -> File | None:
    """List the rows that were not matched, so that each can be looked up in the member's file."""

    def cells(row: Row) -> list[object]:
        entry = row.entry
        name, year = as_text(entry.mention.name), entry.mention.year
        return [name, year, row.status, entry.skipped, as_text(entry.file), entry.row]

    order = [Status.SKIPPED, Status.UNSURE, Status.NEW]
    rows = [cells(row) for status in order for row in found.rows if row.status is status]
    header = ("Title", "Year", "Status", "Why", "File", "Row")
    return csv_file("not-matched.csv", header, rows) if rows else None
