"""One vocabulary of genres for every source: MovieLens's, with what the others add to it."""

import re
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
# The beginnings of the words that show each genre.
_DESCRIBED = {
    "Action": "action|martial arts|superhero",
    ADULT: "pornographic|hentai",
    "Adventure": "adventure|swashbuckler",
    "Animation": "animat",
    "Biography": "biograph",
    "Children": "children|family film",
    "Comedy": "comed|sitcom|parody|satir",
    "Crime": "crime|gangster|heist|police",
    "Documentary": "documentary",
    "Drama": "drama|melodrama|tragicomedy",
    "Fantasy": "fantasy|isekai",
    "Film-Noir": "film noir",
    "History": "historical",
    "Horror": "horror|slasher|zombie",
    "Mecha": "mecha",
    "Musical": "musical",
    "Mystery": "mystery|detective",
    "Romance": "romance|romantic",
    "Sci-Fi": "science fiction|space opera|cyberpunk",
    "Slice of Life": "slice of life",
    "Sport": "sport",
    "Supernatural": "supernatural",
    "Thriller": "thriller|suspense",
    "War": r"war\b",
    "Western": "western",
}


def standard_genres(names: Iterable[str]) -> tuple[str, ...]:
    """Put a source's genres into the common vocabulary, in alphabetical order."""
    spelled = {name.strip().lower() for name in names} - _NOT_GENRES
    return tuple(sorted({_SPELLINGS.get(name, name.title()) for name in spelled}))


def described_genres(descriptions: Iterable[str]) -> tuple[str, ...]:
    """Find the genres in descriptions such as Wikidata's "romantic comedy film"."""
    text = "\n".join(descriptions).lower()
    return tuple(
        sorted(genre for genre, words in _DESCRIBED.items() if re.search(rf"\b({words})", text))
    )
