"""A film or series, as the rest of Matinee sees it."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import pandas as pd

UNSAVED = 0  # the id of a title that is not in the database


class Kind(StrEnum):
    """What sort of work a title is."""

    FILM = "film"
    SERIES = "series"
    ANIME_FILM = "anime film"
    ANIME_SERIES = "anime series"

    @property
    def is_anime(self) -> bool:
        """Whether this is an anime film or an anime series."""
        return self in (Kind.ANIME_FILM, Kind.ANIME_SERIES)

    @property
    def is_series(self) -> bool:
        """Whether this comes in episodes."""
        return self in (Kind.SERIES, Kind.ANIME_SERIES)


class OutsideIds(NamedTuple):
    """What other sites call a title. IMDb ids keep their "tt" and Wikidata's their "Q"."""

    movielens: int | None = None
    imdb: str | None = None
    mal: int | None = None
    wikidata: str | None = None
    letterboxd: str | None = None


NO_IDS = OutsideIds()


def imdb_id(number: int) -> str:
    """Spell an IMDb id from its number: 133093 is "tt0133093"."""
    return f"tt{number:07d}"


@dataclass(frozen=True, slots=True)
class Title:
    """One catalogue entry. `id` is internal and never changes."""

    id: int
    name: str  # as people write it: "The Matrix"
    year: int | None = None
    kind: Kind = Kind.FILM
    genres: tuple[str, ...] = ()
    other_names: tuple[str, ...] = ()
    ids: OutsideIds = NO_IDS
    runtime: int | None = None  # minutes
    episodes: int | None = None
    directors: tuple[str, ...] = ()
    cast: tuple[str, ...] = ()
    adult: bool = False
    public_count: int = 0  # ratings in the installed corpora
    public_stars: float | None = None  # their mean
    picture: str | None = None  # an address
    series: str | None = None  # the Wikidata id of the series it is part of
    series_position: float | None = None
    owner_id: int | None = None  # the one member who sees it, until a source confirms it
    sitelinks: int = 0  # Wikipedia articles about it: how well known a title without ratings is

    @property
    def names(self) -> tuple[str, ...]:
        """Every name it goes by, the usual one first."""
        return (self.name, *self.other_names)

    @property
    def label(self) -> str:
        """The name and year: "The Matrix (1999)"."""
        return self.name if self.year is None else f"{self.name} ({self.year})"


def title_frame(titles: Iterable[Title]) -> "pd.DataFrame":
    """Lay titles out as the engine takes them. Lists are joined by "|"; unknown numbers are NaN."""
    import pandas as pd  # slow to import, and a search does not need it

    columns = ["item", "title", "year", "genres", "kind", "runtime", "episodes"]
    rows = [
        (
            *(title.id, title.name, title.year, "|".join(title.genres), title.kind.value),
            *(title.runtime, title.episodes, "|".join(title.directors), "|".join(title.cast)),
            title.adult,
        )
        for title in titles
    ]
    frame = pd.DataFrame(rows, columns=[*columns, "directors", "cast", "adult"])
    numbers = dict.fromkeys(("year", "runtime", "episodes"), float)
    return frame.astype({"item": "int64", "adult": bool, **numbers})
