import pytest

from bot.services.moods import Sort, read_genres, read_years
from data.catalogue.title import Kind
from data.errors import RefusalError

GENRES = ["Action", "Children", "Comedy", "Film-Noir", "Horror", "Sci-Fi", "Slice of Life", "War"]


@pytest.mark.parametrize(
    ("typed", "years"),
    [
        ("1999", (1999, 1999)),
        ("1990s", (1990, 1999)),
        ("the '80s", (1980, 1989)),
        ("10's", (2010, 2019)),
        ("1980-1995", (1980, 1995)),
        ("1995 – 1980", (1980, 1995)),
        ("from 70s to 80s", (1970, 1989)),
        ("After 2010", (2011, None)),
        ("since 2010", (2010, None)),
        ("2010+", (2010, None)),
        ("before 1970", (None, 1969)),
        ("-1970", (None, 1970)),
    ],
)
def test_years_as_people_type_them(typed, years):
    assert read_years(typed) == years


@pytest.mark.parametrize("typed", ["soon", "19", "12345", "after", "-"])
def test_unreadable_years_are_refused(typed):
    with pytest.raises(RefusalError, match="could not read"):
        read_years(typed)


@pytest.mark.parametrize(
    ("typed", "genres"),
    [
        ("SCIFI", ("Sci-Fi",)),
        ("science fiction or horor", ("Sci-Fi", "Horror")),
        ("comedy, film noir, comedy,", ("Comedy", "Film-Noir")),
        ("slice of life", ("Slice of Life",)),
        (None, ()),
    ],
)
def test_genres_as_people_type_them(typed, genres):
    assert read_genres(typed, GENRES) == genres


def test_a_film_may_be_anime_and_anime_may_be_a_series():
    assert set(Sort.FILM.kinds) == {Kind.FILM, Kind.ANIME_FILM}
    assert set(Sort.ANIME.kinds) == {Kind.ANIME_FILM, Kind.ANIME_SERIES}
