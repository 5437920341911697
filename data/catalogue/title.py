"""A film or series, as the rest of Matinee sees it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    """What sort of work a title is."""

    FILM = "film"
    SERIES = "series"
    ANIME_FILM = "anime film"
    ANIME_SERIES = "anime series"


class OutsideIds(NamedTuple):
    """What other sites call a title. IMDb ids keep their "tt" and Wikidata's their "Q"."""

    movielens: int | None = None
    imdb: str | None = None
    mal: int | None = None
    wikidata: str | None = None
    letterboxd: str | None = None


@dataclass(frozen=True, slots=True)
class Title:
    """One catalogue entry. `id` is internal and never changes."""

    id: int
    name: str  # as people write it: "The Matrix"
    year: int | None = None
    kind: Kind = Kind.FILM
    genres: tuple[str, ...] = ()
    other_names: tuple[str, ...] = ()
    ids: OutsideIds = OutsideIds()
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

    @property
    def label(self) -> str:
        """The name and year: "The Matrix (1999)"."""
        return self.name if self.year is None else f"{self.name} ({self.year})"
