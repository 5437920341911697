"""Trakt's JSON: ratings, history, watched titles and the watchlist."""

import json
from typing import Any

from data.catalogue.matching import Mention
from data.catalogue.title import Kind, OutsideIds
from data.errors import RefusalError
from data.exchange import cells, scores
from data.exchange.dates import read_date
from data.exchange.entries import Entry, History, Score, Site, Skip, within_limit
from data.store.marks import Mark

_KINDS = {"movie": Kind.FILM, "show": Kind.SERIES}
_DATES = {
    "rated_at": Mark.SEEN,
    "watched_at": Mark.SEEN,
    "last_watched_at": Mark.SEEN,
    "listed_at": Mark.WATCHLIST,
}


def read_trakt(name: str, text: str) -> History:
    """Read a list of Trakt's items, or an object that holds such lists."""
    try:
        document = json.loads(text, object_hook=_lower_keys)
    except (ValueError, RecursionError) as error:
        cause = error if isinstance(error, json.JSONDecodeError) else "it is nested too deeply"
        raise RefusalError(f"{name} is damaged JSON ({cause}). Export it again.") from None
    lists = document.values() if isinstance(document, dict) else [document]
    items = within_limit(item for each in lists if isinstance(each, list) for item in each)
    if document and not any(isinstance(i, dict) and _KINDS.keys() & i.keys() for i in items):
        raise RefusalError(f"{name} is JSON, but not a Trakt export of films or shows.")
    return History(Site.TRAKT, [_entry(name, n, item).checked() for n, item in enumerate(items, 1)])


def _lower_keys(fields: dict[str, Any]) -> dict[str, Any]:
    # Calling back into Python also lets other threads run during a long parse.
    return {key.lower(): value for key, value in fields.items()}


def _entry(file: str, number: int, item: Any) -> Entry:
    form = next((form for form in _KINDS if isinstance(_field(item, form), dict)), None)
    if form is None:
        skipped = Skip.OTHER if _field(item, "person") else Skip.BROKEN
        return Entry(file, number, Mention(""), skipped=skipped)
    title = item[form]
    mention = Mention(
        cells.read_name(_text(title, "title")),
        cells.read_year(_text(title, "year")),
        OutsideIds(imdb=cells.read_imdb(_text(title.get("ids"), "imdb"))),
        _KINDS[form],
    )
    if item.get("episode") or item.get("season"):
        return Entry(file, number, mention, skipped=Skip.EPISODE)
    dated = next((key for key in _DATES if key in item), "")
    entry = Entry(file, number, mention, when=read_date(_text(item, dated)))
    if given := _text(item, "rating"):
        if rating := scores.read_rating(given):
            return entry._replace(score=Score(rating.value, 10))
        return entry._replace(skipped=Skip.BAD_RATING)
    if not dated and "plays" not in item:  # a collection says what one owns, not what one saw
        return entry._replace(skipped=Skip.NO_OPINION)
    return entry._replace(mark=_DATES.get(dated, Mark.SEEN))


def _field(item: Any, key: str) -> Any:
    return item.get(key) if isinstance(item, dict) else None


def _text(item: Any, key: str) -> str:
    value = _field(item, key)
    return str(value).strip() if isinstance(value, str | int | float) else ""
