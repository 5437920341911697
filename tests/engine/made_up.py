"""A small made-up rating set with real structure: popularity, quality and taste for genres."""

import numpy as np
import pandas as pd

SCALE = (0.5, 5.0)
GENRES = np.array(["Action", "Comedy", "Drama", "Horror", "Romance"])
UNRATED = 1059  # in the catalogue, but nobody rates it


def made_up(raters=60, each=25, seed=0):
    """Return ratings with timestamps, and 60 titles numbered from 1000."""
    rng = np.random.default_rng(seed)
    has = rng.random((60, len(GENRES))) < 0.35
    titles = pd.DataFrame(
        {
            "item": 1000 + np.arange(60),
            "title": [f"Film{number}" for number in range(60)],
            "year": np.r_[np.nan, rng.integers(1950, 2020, 59)],
            "genres": ["|".join(GENRES[row]) for row in has],
        }
    )
    quality, fame = rng.normal(0, 0.6, 60), np.r_[np.linspace(4, 1, 59), 0]
    rows = []
    for user in range(raters):
        seen = rng.choice(60, each, replace=False, p=fame / fame.sum())
        stars = rng.normal(3.3, 0.4) + quality[seen] + has[seen] @ rng.normal(0, 0.5, len(GENRES))
        stars = (np.round(2 * (stars + rng.normal(0, 0.3, each))) / 2).clip(*SCALE)
        rows += [(user, 1000 + item, given) for item, given in zip(seen, stars, strict=True)]
    ratings = pd.DataFrame(rows, columns=["user", "item", "rating"])
    return ratings.assign(timestamp=rng.permutation(len(ratings))), titles


def history_of(ratings, user):
    return ratings[ratings.user == user].set_index("item").rating.to_dict()
