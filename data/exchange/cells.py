"""Names, years, ids and kinds of title, as each site writes them."""

import re
from functools import lru_cache

from data.catalogue import names
from data.catalogue.title import Kind, imdb_id
from data.exchange.entries import Skip

_YEAR = re.compile(r"(?<!\d)(1[89]|2[01])[,.' \xa0\u202f]?(\d\d)(?!\d)")
_WHOLE_NUMBER = re.compile(r"(\d{1,9})(?:[.,]0+)?")
_THOUSANDS = re.compile(r"[,.' \xa0\u202f](?=\d{3}(?!\d))")
_IMDB = re.compile(r"\btt(\d{1,9})\b", re.IGNORECASE)
_LETTERBOXD = re.compile(r"letterboxd\.com/(?:[^/]+/)?film/([\w-]{1,200})", re.IGNORECASE)
_WIKIDATA = re.compile(r"Q\d{1,12}")
_FORMULA_STARTS = ("=", "+", "-", "@")

# IMDb translates its types: these stems cover its English, French, German, Hindi, Italian,
# Portuguese and Spanish. They are tried in order, on a type's plain form.
_TYPES: list[tuple[re.Pattern[str], Kind | Skip]] = [
    (re.compile("podcast"), Skip.OTHER),
    (re.compile("episod|folge|season"), Skip.EPISODE),
    (re.compile(r"game|jeu|videospiel|\bgem\b|gioco|jogo|juego"), Skip.GAME),
    (re.compile(r"serie|sirij|^tv$|show"), Kind.SERIES),
    (re.compile("movie|film|pelicula"), Kind.FILM),
]


def as_text(name: str) -> str:
    """Write a name so that a spreadsheet does not run it. `read_name` takes the guard off."""
    return f"'{name}" if name.lstrip("'").startswith(_FORMULA_STARTS) else name


def read_name(cell: str) -> str:
    """Put a name on one line, without the guard of `as_text`."""
    name = names.tidy(cell.encode(errors="replace").decode())  # JSON can hold half a character
    return name.removeprefix("'") if name.lstrip("'").startswith(_FORMULA_STARTS) else name


def read_year(cell: str) -> int | None:
    """Find the year in "1999", "1999.0", "1,999", "2008-2013" or a date."""
    found = _YEAR.search(cell)
    return int(found[1] + found[2]) if found else None


def read_number(cell: str) -> int | None:
    """Read a site's numeric id, which a spreadsheet may have reformatted."""
    found = _WHOLE_NUMBER.fullmatch(_THOUSANDS.sub("", cell)) if cell else None
    return int(found[1]) or None if found else None


def read_imdb(cell: str) -> str | None:
    """Read an IMDb id from "tt0133093", an address, or the bare number."""
    number = int(found[1]) if (found := _IMDB.search(cell)) else read_number(cell)
    return imdb_id(number) if number else None


def read_letterboxd(address: str) -> str | None:
    """Take a film's id from a full Letterboxd address. Short links hold none."""
    found = _LETTERBOXD.search(address)
    return found[1].lower() if found else None


def read_wikidata(cell: str) -> str | None:
    """Read a Wikidata id."""
    return cell.upper() if _WIKIDATA.fullmatch(cell.upper()) else None


def read_type(cell: str) -> Kind | Skip | None:
    """Say what a title type stands for, or why such a row is left out."""
    return _type(cell[:40]) if cell else None


@lru_cache(256)
def _type(text: str) -> Kind | Skip | None:
    form = names.plain(text)
    if form in tuple(Kind):
        return Kind(form)
    return next((meaning for stems, meaning in _TYPES if stems.search(form)), None)
