"""A member's export: their history, the files that Letterboxd imports, and every record."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from data.catalogue.title import UNSAVED, Title
from data.errors import RefusalError
from data.exchange.cells import as_text
from data.exchange.entries import UNDATED
from data.exchange.files import File, zipped
from data.exchange.reading import HISTORY
from data.store.marks import Mark, Marked
from data.store.ratings import Rating, Source

_HISTORY_HEADER = (
    *("Title", "Year", "Kind", "List", "Stars", "Original rating", "Out of", "Date"),
    *("MovieLens ID", "IMDb ID", "MyAnimeList ID", "Wikidata ID", "Letterboxd ID"),
    *("Matinee ID", "Other names"),
)
_LETTERBOXD_HEADER = ("Title", "Year", "imdbID", "Rating", "WatchedDate")
_LETTERBOXD_BYTES = 1_000_000  # the largest file that its importer takes
# Letterboxd escapes a quotation mark with a backslash, and spreadsheets by doubling it.
_UNESCAPED = str.maketrans({'"': "”", "\\": "/"})


def history_file(
    titles: Mapping[int, Title], ratings: Sequence[Rating], marks: Sequence[Marked]
) -> File:
    """Write the file that `reading.read` takes back without loss: a row per rating or mark."""

    def row(title_id: int, at: datetime, *facts: object) -> list[object]:
        title = titles[title_id]
        date = None if at == UNDATED else at.isoformat(timespec="milliseconds")
        ids = [as_text(value) if isinstance(value, str) else value for value in title.ids]
        others = title.other_names if title.owner_id else ()
        listed = json.dumps(others, ensure_ascii=False) if others else None
        return [as_text(title.name), title.year, title.kind, *facts, date, *ids, title.id, listed]

    mentioned = {rating.title_id for rating in ratings} | {mark.title_id for mark in marks}
    rows = [
        *(row(r.title_id, r.at, "rated", r.stars, *r[-2:]) for r in ratings),
        *(row(mark.title_id, mark.at, mark.mark, None, None, None) for mark in marks),
        *(row(title_id, UNDATED, *[None] * 4) for title_id in titles.keys() - mentioned),
    ]
    return csv_file(HISTORY, _HISTORY_HEADER, rows)


def letterboxd_files(
    titles: Mapping[int, Title], ratings: Sequence[Rating], marks: Sequence[Marked]
) -> list[File]:
    """Write the films seen, and the watchlist, in the form and the sizes Letterboxd imports."""
    seen: dict[int, tuple[object, object]] = {
        mark.title_id: (None, None) for mark in marks if mark.mark in (Mark.SEEN, Mark.FAVOURITE)
    }
    for rating in ratings:
        # A date makes a diary entry, and only a rating given in Discord suggests a recent viewing.
        watched = rating.at.date().isoformat() if rating.source == Source.DISCORD else None
        seen[rating.title_id] = rating.stars, watched
    wanted = {m.title_id: () for m in marks if m.mark == Mark.WATCHLIST and m.title_id not in seen}

    def rows(facts: Mapping[int, tuple[object, ...]]) -> Iterator[list[object]]:
        for title_id, rest in facts.items():
            title = titles[title_id]
            if not title.kind.is_series:
                yield [as_text(title.name.translate(_UNESCAPED)), title.year, title.ids.imdb, *rest]

    return [
        *_in_parts("letterboxd", _LETTERBOXD_HEADER, rows(seen)),
        *_in_parts("letterboxd-watchlist", _LETTERBOXD_HEADER[:3], rows(wanted)),
    ]


def records_file(
    records: Mapping[str, Sequence[dict[str, Any]]], titles: Mapping[int, Title]
) -> File:
    """Write database rows as JSON, by table, one to a line, with names beside ids in `titles`."""
    dump = json.JSONEncoder(ensure_ascii=False, default=str).encode

    def line(row: dict[str, Any]) -> bytes:
        title = titles.get(row.get("title_id", UNSAVED))
        return dump(row | {"title": title.label} if title else row).encode()

    tables = (
        b"%s: [\n%s\n]" % (dump(table).encode(), b",\n".join(map(line, rows)))
        for table, rows in records.items()
    )
    return File("everything.json", b"{\n%s\n}\n" % b",\n".join(tables))


def archives(files: Sequence[File], most_bytes: int) -> list[File]:
    """Zip files into one archive or, if that would be too large, into as few as fit."""
    packed = _packed(files, most_bytes)
    return [File(_numbered("matinee-export", n, "zip"), each) for n, each in enumerate(packed, 1)]


def _packed(files: Sequence[File], most_bytes: int) -> list[bytes]:
    if len(whole := zipped(files)) <= most_bytes:
        return [whole]
    if len(files) == 1:
        raise RefusalError(
            f"Even compressed, {files[0].name} is larger than Discord lets me send here. "
            "Whoever runs this bot can write your export with the command matinee export."
        )
    return _packed(files[:-1], most_bytes) + _packed(files[-1:], most_bytes)


def csv_file(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> File:
    """Write a table whose text has been through `as_text`."""
    # The byte-order mark is what tells Excel that this is UTF-8.
    return File(name, b"\xef\xbb\xbf" + _header(header) + b"".join(_lines(rows)))


def _in_parts(stem: str, header: Sequence[str], rows: Iterable[list[object]]) -> list[File]:
    parts: list[bytearray] = []
    for line in _lines(rows):
        if not parts or len(parts[-1]) + len(line) > _LETTERBOXD_BYTES:
            parts.append(bytearray(_header(header)))
        parts[-1] += line
    return [File(_numbered(stem, n, "csv"), bytes(part)) for n, part in enumerate(parts, 1)]


def _numbered(stem: str, number: int, suffix: str) -> str:
    return f"{stem}.{suffix}" if number == 1 else f"{stem}-{number}.{suffix}"


def _header(headings: Sequence[str]) -> bytes:
    return ",".join(headings).encode() + b"\r\n"


def _lines(rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """Quote all text, so that no spreadsheet splits a title at a semicolon and runs the rest."""
    line = io.StringIO()
    writer = csv.writer(line, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        line.seek(0)
        line.truncate()
        writer.writerow(row)
        yield line.getvalue().encode()
