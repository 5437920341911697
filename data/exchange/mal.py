"""MyAnimeList's XML export."""

import io
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, iterparse

from defusedxml import DefusedXmlException, ElementTree

from data.catalogue.matching import Mention
from data.catalogue.title import Kind, OutsideIds
from data.errors import RefusalError
from data.exchange import cells, scores
from data.exchange.dates import read_dates
from data.exchange.entries import Entry, History, Score, Site, Skip, within_limit
from data.sheets import column_name
from data.store.marks import Mark

# Other sites that write this format give the status as MyAnimeList's number for it.
_UNSCORED = {
    "plantowatch": Mark.WATCHLIST,
    "6": Mark.WATCHLIST,
    "dropped": Mark.DISMISSED,
    "4": Mark.DISMISSED,
}
_FIELDS = (
    *("series_animedb_id", "series_title", "series_type"),
    *("my_score", "my_status", "my_finish_date", "my_start_date"),
)
_DEEPEST = 10


def read_mal(name: str, text: str) -> History:
    """Read an anime list. Its comments, its tags and its owner's name are not kept."""
    try:
        # Entities can only be declared before the first element. Once the careful parser has got
        # that far, the quick one is safe.
        _, root = next(ElementTree.iterparse(io.StringIO(text), ["start"], forbid_dtd=True))
        if root.tag.lower() != "myanimelist":
            raise RefusalError(f"{name} is XML, but not a MyAnimeList export.")
        rows = within_limit(_rows(name, text))
    except DefusedXmlException:
        raise RefusalError(
            f"{name} declares a DTD or XML entities, which MyAnimeList never does and I do not "
            "read. Export the list again."
        ) from None
    except ParseError as error:
        raise RefusalError(f"{name} is damaged XML ({error}). Export the list again.") from None
    dates = [start if finish[:4] in ("", "0000") else finish for *_, finish, start in rows]
    entries = []
    for number, (row, when) in enumerate(zip(rows, read_dates(dates).times, strict=True), 1):
        mal_id, title, form, score, status, *_ = row
        kind = Kind.ANIME_FILM if form.lower() == "movie" else Kind.ANIME_SERIES
        ids = OutsideIds(mal=cells.read_number(mal_id))
        entry = Entry(name, number, Mention(cells.read_name(title), None, ids, kind), when=when)
        rating = scores.read_rating(score or "0")
        if rating is None:
            entry = entry._replace(skipped=Skip.BAD_RATING)
        elif rating.value:
            entry = entry._replace(score=Score(rating.value, 10))
        else:
            entry = entry._replace(mark=_UNSCORED.get(column_name(status), Mark.SEEN))
        entries.append(entry.checked())
    return History(Site.MAL, entries)


def _rows(name: str, text: str) -> Iterator[list[str]]:
    parents: list[Element] = []
    for event, element in iterparse(io.StringIO(text), ("start", "end")):
        if event == "start":
            parents.append(element)
            if len(parents) > _DEEPEST:
                raise RefusalError(f"{name} is nested more deeply than any MyAnimeList export.")
            continue
        parents.pop()
        if len(parents) != 1:
            continue
        if element.tag.lower() == "manga":
            raise RefusalError(f"{name} is a manga list. Export your anime list instead.")
        if element.tag.lower() == "anime":
            fields = {child.tag.lower(): child.text or "" for child in element}
            yield [fields.get(field, "").strip() for field in _FIELDS]
        parents[0].clear()
