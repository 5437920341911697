"""One vocabulary of genres for every source: MovieLens's, with what the others add to it."""

from collections.abc import Iterable

ADULT = "Adult"

_SPELLINGS = {
    "children's": "Children",
    "family": "Children",
    "kids": "Children",
    "film-noir": "Film-Noir",
    "hentai": ADULT,
    "historical": "History",
    "sci-fi": "Sci-Fi",
    "science fiction": "Sci-Fi",
    "slice of life": "Slice of Life",
    "sports": "Sport",
}
_NOT_GENRES = {"", "(no genres listed)", "imax", "unknown"}


def standard_genres(names: Iterable[str]) -> tuple[str, ...]:
    """Put a source's genres into the common vocabulary, in alphabetical order."""
    spelled = {name.strip().lower() for name in names} - _NOT_GENRES
    return tuple(sorted({_SPELLINGS.get(name, name.title()) for name in spelled}))
