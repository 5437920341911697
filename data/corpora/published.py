"""The layouts of the published rating sets: MovieLens, MovieTweetings and the anime set."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from data.catalogue.genres import ADULT, standard_genres
from data.catalogue.names import parse_listing
from data.catalogue.title import NO_IDS, Kind, OutsideIds, Title, imdb_id
from data.corpora import columns
from data.corpora.columns import File, Layout
from data.corpora.rating_set import RatingSet, assemble
from data.errors import RefusalError
from data.sheets import Sheet

MOVIELENS_CREDIT = (
    "MovieLens, by GroupLens Research at the University of Minnesota (Harper and Konstan, 2015). "
    "Its terms allow research use, forbid commercial use without GroupLens's permission, and ask "
    "that you credit it and imply no endorsement. The download's README has them in full."
)
_TWEETS_CREDIT = "MovieTweetings, by Simon Dooms, under the MIT licence."
_ANIME_CREDIT = "MyAnimeList users' ratings, gathered by CooperUnion on Kaggle, under CC0."

_100K_GENRES = (
    "unknown|Action|Adventure|Animation|Children|Comedy|Crime|Documentary|Drama|Fantasy|Film-Noir|"
    "Horror|Musical|Mystery|Romance|Sci-Fi|Thriller|War|Western"
)
_IMDB_DIGITS = 7
_UNRATED = -1  # the anime set's "watched"

Files = Mapping[str, File]


def movielens(name: str, files: Files) -> RatingSet:
    """Read `movies.csv`, with `links.csv` and `ratings.csv` if they are there."""
    links = {}
    if "links.csv" in files:
        rows = _records(files["links.csv"], "movieid", "imdbid")
        links = {item: imdb_id(int(imdb)) for item, imdb in rows if imdb.isdecimal()}
    titles = [
        _film(item, text, genres, OutsideIds(item, links.get(item)))
        for item, text, genres in _records(files["movies.csv"], "movieid", "title", "genres")
    ]
    return _movielens_set(name, _csv_ratings(files.get("ratings.csv")), titles, 0.5)


def from_movielens_frame(frame: pd.DataFrame, name: str = "ml-dslabs") -> RatingSet:
    """Read one table of movieId, title, year, genres, userId, rating and timestamp."""
    frame = frame.dropna(subset="title")
    movies = frame.drop_duplicates("movieId").sort_values("movieId")
    titles = [
        _film(item, text if pd.isna(year) else f"{text} ({year:.0f})", genres, OutsideIds(item))
        for item, text, year, genres in movies[["movieId", "title", "year", "genres"]].to_numpy()
    ]
    headings = ("userId", "movieId", "rating", "timestamp")
    ratings = {
        column: frame[heading].to_numpy(dtype)
        for heading, (column, dtype) in zip(headings, columns.NUMBERS.items(), strict=True)
    }
    return _movielens_set(name, ratings, titles, 0.5)


def movielens_100k(name: str, files: Files) -> RatingSet:
    """Read `u.item` and `u.data`, whose item numbers are not MovieLens's later ids."""
    titles = [
        _film(item, text, "|".join(compress(_100K_GENRES.split("|"), flags)), NO_IDS)
        for item, text, *rest in _lines(files["u.item"], "|")
        for flags in [[flag == "1" for flag in rest[3:]]]
    ]
    layout = Layout({"user": 0, "item": 1, "rating": 2, "timestamp": 3}, "\t")
    return _movielens_set(name, _ratings(files.get("u.data"), layout), titles, 1)


def double_colon(name: str, files: Files) -> RatingSet:
    """Read `movies.dat` and `ratings.dat`: MovieLens 1M or 10M, or MovieTweetings."""
    layout = Layout({"user": 0, "item": 2, "rating": 4, "timestamp": 6}, ":")
    ratings = _ratings(files.get("ratings.dat"), layout)
    listed = list(_lines(files["movies.dat"], "::"))
    with files["movies.dat"].open("rb") as stream:
        tweets = len(stream.readline().strip().partition(b"::")[0]) >= _IMDB_DIGITS
    if tweets:
        titles = [
            _film(item, text, genres, OutsideIds(imdb=imdb_id(item)), bracketed_names=False)
            for item, text, genres, *_ in listed
        ]
        family = "movietweetings"
        return assemble(family, ratings, titles, (0, 10), 8, credit=_TWEETS_CREDIT, family=family)
    titles = [_film(item, text, genres, OutsideIds(item)) for item, text, genres, *_ in listed]
    return _movielens_set(name, ratings, titles, 0.5 if (ratings["rating"] % 1).any() else 1)


def anime(_: str, files: Files) -> RatingSet:
    """Read `anime.csv` and `rating.csv`."""
    titles = []
    wanted = ("animeid", "name", "genre", "type", "episodes")
    for item, text, listed, form, episodes in _records(files["anime.csv"], *wanted):
        name, year, _others = parse_listing(text, bracketed_names=False)
        genres = _genres(f"Animation|{listed.replace(',', '|')}")
        is_film = form.lower() == "movie"
        titles.append(
            Title(
                item,
                name,
                year,
                Kind.ANIME_FILM if is_film else Kind.ANIME_SERIES,
                genres,
                ids=OutsideIds(mal=item),
                episodes=int(episodes) if episodes.isdecimal() and not is_film else None,
                adult=ADULT in genres,
            )
        )
    ratings = _csv_ratings(files.get("rating.csv"))
    rated = ratings["rating"] != _UNRATED
    ratings = {column: values[rated] for column, values in ratings.items()}
    return assemble("anime", ratings, titles, (1, 10), 6, credit=_ANIME_CREDIT, family="anime")


def _movielens_set(
    name: str, ratings: dict[str, Any], titles: list[Title], low: float
) -> RatingSet:
    return assemble(name, ratings, titles, (low, 5), 4, credit=MOVIELENS_CREDIT, family="movielens")


@cache
def _genres(joined: str) -> tuple[str, ...]:
    return standard_genres(joined.split("|"))


def _film(
    item: int, text: str, listed: str, ids: OutsideIds, *, bracketed_names: bool = True
) -> Title:
    name, year, others = parse_listing(text, bracketed_names=bracketed_names)
    genres = _genres(listed)
    return Title(item, name, year, Kind.FILM, genres, others, ids, adult=ADULT in genres)


def _records(file: File, *headings: str) -> Iterator[Any]:
    """Give the cells under some headings, the first of which is an id."""
    sheet = Sheet(file.read_bytes(), file.name)
    layout = _layout(sheet, {heading: (heading,) for heading in headings}, headings)
    places = list(layout.columns.values())
    return _with_ids(
        file,
        (
            (number, [cells[place] if place < len(cells) else "" for place in places])
            for number, cells in sheet.rows()
            if number > layout.skip
        ),
    )


def _lines(file: File, separator: str) -> Iterator[Any]:
    lines = enumerate(Sheet(file.read_bytes(), file.name).text.split("\n"), 1)
    return _with_ids(file, ((n, [*line.strip().split(separator), "", ""]) for n, line in lines))


def _with_ids(file: File, rows: Iterable[tuple[int, list[str]]]) -> Iterator[Any]:
    for number, (item, *rest) in rows:
        if item.isdecimal() and len(item) <= 9:
            yield int(item), *rest
        elif item or any(rest):
            raise RefusalError(f'Row {number} of {file.name} has "{item[:40]}" in place of an id.')


def _layout(
    sheet: Sheet, headings: Mapping[str, tuple[str, ...]], needed: tuple[str, ...]
) -> Layout:
    if layout := columns.find_layout(sheet, headings, needed):
        return layout
    raise RefusalError(f"{sheet.name} has no header with the columns {', '.join(needed)}.")


def _csv_ratings(file: File | None) -> dict[str, Any]:
    needed = ("user", "item", "rating")
    return _ratings(file, _layout(columns.head(file), columns.HEADINGS, needed) if file else None)


def _ratings(file: File | None, layout: Layout | None) -> dict[str, Any]:
    if file is None or layout is None:
        return {name: np.empty(0, columns.NUMBERS[name]) for name in ("user", "item", "rating")}
    return columns.numbered_ratings(file, layout)
