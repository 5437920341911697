"""Make up a corpus with MovieLens 32M's size, layout and long tail, over its real titles.

    python benchmarks/synthetic.py FOLDER [--ratings 32000204]

It is for timing only. Raters belong to taste clusters and rate by hidden factors; the titles of
MovieLens latest-small head the popularity order, so that lists look familiar.
"""

import argparse
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd

SHARED = Path(os.environ.get("MATINEE_SHARED", "../shared"))
RATINGS, RATERS = 32_000_204, 200_948
CLUSTERS, RANK = 100, 10


def read_titles() -> pd.DataFrame:
    """Return the 87,585 real titles as the engine takes them."""
    titles = pd.read_csv(SHARED / "data/ml-32m-titles/movies.csv")
    titles.columns = ["item", "title", "genres"]
    year = titles["title"].str.extract(r"\((\d{4})\)\s*$")[0]
    return titles.assign(year=pd.to_numeric(year))


def make_ratings(titles: pd.DataFrame, count: int, seed: int = 0) -> pd.DataFrame:
    """Return about `count` ratings by a proportional number of raters, sorted like MovieLens's."""
    rng = np.random.default_rng(seed)
    real = pd.read_csv(SHARED / "data/ml-latest-small/ratings.csv").groupby("movieId")["rating"]
    real = real.agg(["size", "sum"]).reindex(titles["item"]).fillna(0).to_numpy()
    places = (-real[:, 0] - rng.exponential(0.7, len(titles))).argsort().argsort()
    fame = 1 / ((1 + places / 150) * (1 + (places / 4500) ** 2))
    quality = (real[:, 1] - 3.5 * real[:, 0]) / (real[:, 0] + 5) + rng.normal(
        -0.1, 0.2, len(titles)
    )
    content = pd.get_dummies(titles["year"] // 10).join(titles["genres"].str.get_dummies())
    factors = content.to_numpy(float) @ rng.normal(0, 0.4, (content.shape[1], RANK))
    factors = (factors - factors.mean(axis=0) + rng.normal(0, 0.6, factors.shape)) / RANK**0.5

    raters = max(round(RATERS * count / RATINGS), CLUSTERS)
    lengths = np.minimum(rng.lognormal(0, 1.4, raters), 200)
    lengths = 20 + lengths * (1.01 * count / raters - 20) / lengths.mean()
    blocks = []
    for members in np.array_split(rng.permutation(raters), CLUSTERS):
        taste = rng.normal(0, 1, RANK)
        chances = fame * np.exp(factors @ taste)
        rows, columns = _watch(lengths[members], chances / chances.sum(), rng)
        own = 0.2 * taste + rng.normal(0, 0.35, (len(members), RANK))
        stars = 3.5 + rng.normal(0, 0.42, len(members))[rows] + quality[columns]
        stars += np.einsum("ij,ij->i", own[rows], factors[columns])
        stars += rng.normal(0, 1, len(rows)) * rng.uniform(0.5, 1, len(members))[rows]
        halves = np.rint(2 * stars).clip(1, 10).astype(int)
        blocks.append((members[rows] * len(titles) + columns) * 16 + halves)
    packed = np.concatenate(blocks)
    del blocks
    packed = np.delete(packed, rng.choice(len(packed), max(len(packed) - count, 0), replace=False))
    packed.sort()
    return pd.DataFrame(
        {
            "user": (packed // (16 * len(titles)) + 1).astype(np.int32),
            "item": titles["item"].to_numpy(np.int32)[packed // 16 % len(titles)],
            "rating": (packed % 16).astype(np.float32) / 2,
        },
        copy=False,
    )


def _watch(
    lengths: np.ndarray, chances: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Draw with replacement, just often enough to leave each rater their number of titles."""
    grid = np.geomspace(10, 1e6, 24)
    distinct = [-np.expm1(-draws * chances).sum() for draws in grid]
    draws = np.ceil(np.exp(np.interp(np.log(lengths), np.log(distinct), np.log(grid)))).astype(int)
    columns = rng.permutation(np.arange(len(chances)).repeat(rng.multinomial(draws.sum(), chances)))
    cells = np.sort(np.arange(len(lengths)).repeat(draws) * len(chances) + columns)
    return np.divmod(cells[np.diff(cells, prepend=-1) > 0], len(chances))


def write(folder: Path, count: int = RATINGS) -> None:
    """Write movies.csv and ratings.csv."""
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(SHARED / "data/ml-32m-titles/movies.csv", folder / "movies.csv")
    ratings, rng = make_ratings(read_titles(), count), np.random.default_rng(0)
    numbers = np.strings.add(np.arange(ratings[["user", "item"]].max().max() + 1).astype("S"), b",")
    numbers = numbers.astype("S8")
    halves = np.array([f"{half / 2}," for half in range(11)], "S")
    times = np.strings.add(rng.integers(820_000_000, 1_697_000_000, 10**6).astype("S10"), b"\n")
    with (folder / "ratings.csv").open("wb") as file:
        file.write(b"userId,movieId,rating,timestamp\n")
        for start in range(0, len(ratings), len(times)):
            part = ratings.iloc[start : start + len(times)]
            stars = halves[(2 * part["rating"]).astype(int)]
            # Padded fields side by side, less the padding: far quicker than to_csv.
            fields = [numbers[part["user"]], numbers[part["item"]], stars, times[: len(part)]]
            file.write(np.rec.fromarrays(fields).tobytes().replace(b"\0", b""))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--ratings", type=int, default=RATINGS)
    arguments = parser.parse_args()
    write(arguments.folder, arguments.ratings)
