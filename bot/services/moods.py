"""What someone feels like watching, read from what they typed."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import Any

from pydantic import BaseModel
from rapidfuzz import fuzz, process

from data.catalogue import names
from data.catalogue.title import Kind
from data.errors import RefusalError

Years = tuple[int | None, int | None]

_SEPARATOR = re.compile(r"\s*(?:[,;|/+]|\b(?:and|or)\b)\s*", re.IGNORECASE)
_OTHER_WORDS = {"science fiction": "Sci-Fi", "kids": "Children", "cartoon": "Animation"}
_YEAR = r"(1[89]\d\d|2[01]\d\d|\d0(?='?s))('?s)?"
_YEARS = re.compile(
    rf"(?P<word>after|since|from|before|until|up to)?\s*(?:the\s+)?'?(?:{_YEAR})?"
    rf"\s*(?P<link>[-–—+]|to|\.\.)?\s*(?:{_YEAR})?"
)


class Pool(StrEnum):
    """Which titles picks are drawn from."""

    EVERYTHING = "everything"
    WATCHLIST = "my watchlist"
    NOT_WATCHLIST = "everything but my watchlist"


class Sort(StrEnum):
    """The kinds of title that someone can ask for."""

    FILM = "film"
    SERIES = "series"
    ANIME = "anime"
    ANIME_FILM = "anime film"
    ANIME_SERIES = "anime series"

    @property
    def kinds(self) -> tuple[Kind, ...]:
        """The catalogue's kinds that it covers: Spirited Away is a film too."""
        return tuple(kind for kind in Kind if self in kind)


class Mood(BaseModel, frozen=True):
    """Limits and leanings for a list of picks. The default asks for anything."""

    genres: tuple[str, ...] = ()
    avoid_genres: tuple[str, ...] = ()
    kind: Sort | None = None
    years: Years | None = None
    max_runtime: int | None = None
    max_episodes: int | None = None
    adventure: float | None = None
    pool: Pool = Pool.EVERYTHING

    @property
    def limits(self) -> dict[str, Any]:
        """The keywords for `engine.Filters`."""
        limits = self.model_dump(exclude={"kind", "adventure", "pool"})
        return {**limits, "kinds": self.kind.kinds if self.kind else ()}

    def phrases(self) -> dict[str, str]:
        """Put each limit that is set into plain words, under its name in `engine.Filters`."""
        worded = {
            "genres": " or ".join(self.genres),
            "avoid_genres": self.avoid_genres and "no " + " or ".join(self.avoid_genres),
            "kinds": self.kind and f"{self.kind} only",
            "years": self.years and _years_phrase(*self.years),
            "max_runtime": self.max_runtime and f"up to {self.max_runtime} minutes",
            "max_episodes": self.max_episodes and f"up to {self.max_episodes} episodes",
            "among": self.pool is Pool.WATCHLIST and "on your watchlist",
            "exclude": self.pool is Pool.NOT_WATCHLIST and "not on your watchlist",
        }
        return {
            name: phrase for name, phrase in worded.items() if isinstance(phrase, str) and phrase
        }


def read_genres(text: str | None, known: Sequence[str]) -> tuple[str, ...]:
    """Turn "scifi, comedy" into the catalogue's genres."""
    found = []
    for word in filter(None, _SEPARATOR.split((text or "").strip())):
        wanted = _OTHER_WORDS.get(word.casefold(), word)
        match = process.extractOne(
            wanted, known, scorer=fuzz.ratio, processor=names.key, score_cutoff=72
        )
        if match is None:
            choices = f"Try one of: {', '.join(known)}." if known else "No title has a genre yet."
            raise RefusalError(f"I do not know the genre “{word[:40]}”. {choices}")
        found.append(match[0])
    return tuple(dict.fromkeys(found))


def complete_genres(text: str, known: Sequence[str]) -> list[str]:
    """Finish the last genre of a half-typed list."""
    *done, last = _SEPARATOR.split(text.strip())
    fitting = [
        genre for genre in known if last.casefold() in genre.casefold() and genre not in done
    ]
    return [", ".join([*done, genre]) for genre in fitting]


def read_years(text: str | None) -> Years | None:
    """Read "1999", "1990s", "80s", "1980-1995", "after 2010" or "before 1970"."""
    if text is None:
        return None
    match = _YEARS.fullmatch(" ".join(text.lower().split()))
    spans = [_span(*match.group(at, at + 1)) for at in (2, 5) if match[at]] if match else []
    if not match or not spans:
        raise RefusalError(
            f"I could not read “{text[:40]}” as years. Try 1999, 1990s, 1980-1995 or after 2010."
        )
    first, last = min(spans)[0], max(spans)[1]
    if len(spans) == 2:
        return first, last
    if match["word"] == "after":
        return last + 1, None
    if match["word"] == "before":
        return None, first - 1
    if match["word"] in ("until", "up to") or (match["link"] and match[5]):
        return None, last
    return (first, None) if match["word"] or match["link"] else (first, last)


def _span(digits: str, decade: str | None) -> tuple[int, int]:
    year = int(digits)
    if year < 100:
        year += 2000 if year < 30 else 1900
    return year, year + 9 if decade else year


def _years_phrase(first: int | None, last: int | None) -> str:
    if first is None or last is None:
        return f"up to {last}" if first is None else f"from {first}"
    return str(first) if first == last else f"{first}–{last}"
