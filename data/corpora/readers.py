"""Reading a rating set in any known layout."""

from pathlib import Path

import pandas as pd

from data.catalogue.genres import standard_genres
from data.catalogue.names import parse_listing
from data.catalogue.title import OutsideIds, Title, imdb_id
from data.corpora.rating_set import RatingSet


def read(path: Path) -> RatingSet:
    """Read a MovieLens folder."""
    path = Path(path)
    movies = pd.read_csv(path / "movies.csv")
    links = {}
    if (path / "links.csv").exists():
        links = dict(pd.read_csv(path / "links.csv").iloc[:, :2].to_numpy().tolist())
    ratings = pd.DataFrame({"user": [], "item": [], "rating": []})
    if (path / "ratings.csv").exists():
        ratings = pd.read_csv(path / "ratings.csv", header=0, names=[*ratings, "timestamp"])
    titles = [_title(*row, links.get(row[0])) for row in movies.itertuples(index=False)]
    return RatingSet(path.name, ratings, titles, (0.5, 5), 4, family="movielens")


def _title(item: int, text: str, genres: str, imdb: int | None = None) -> Title:
    name, year, others = parse_listing(text)
    ids = OutsideIds(item, imdb_id(imdb) if imdb else None)
    return Title(
        item, name, year, genres=standard_genres(genres.split("|")), other_names=others, ids=ids
    )


def from_movielens_frame(frame: pd.DataFrame, name: str = "movielens") -> RatingSet:
    """Read one table of movieId, title, year, genres, userId, rating and timestamp."""
    frame = frame.dropna(subset="title")
    movies = frame.drop_duplicates("movieId").sort_values("movieId")
    titles = [
        _title(row.movieId, f"{row.title} ({row.year:.0f})", row.genres)
        for row in movies.itertuples()
    ]
    ratings = frame[["userId", "movieId", "rating", "timestamp"]].reset_index(drop=True)
    ratings.columns = ["user", "item", "rating", "timestamp"]
    return RatingSet(name, ratings, titles, (0.5, 5), 4, family="movielens")
