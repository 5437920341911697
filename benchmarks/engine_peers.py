"""The peers that the engine is timed against. They come with the `bench` extra."""

import time
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse


def myfm_fit_seconds(ratings: pd.DataFrame, titles: pd.DataFrame) -> float:
    """Fit Bayesian SVD++ flipped with genres and decade: rank 16, 200 draws. Stars only."""
    import myfm

    users, user_ids = pd.factorize(ratings["user"])
    items, item_ids = pd.factorize(ratings["item"])
    rated = sparse.csr_matrix((np.ones(len(users)), (users, items)))
    known = titles.set_index("item").loc[item_ids]
    genres = known["genres"].str.get_dummies().to_numpy(float)
    decades = pd.get_dummies(known["year"] // 10).to_numpy(float)
    sides = [
        [sparse.identity(len(user_ids)), _implicit(rated)],
        [sparse.identity(len(item_ids)), _implicit(rated.T.tocsr()), genres, decades],
    ]
    blocks = [
        myfm.RelationBlock(rows, sparse.hstack([sparse.csr_matrix(each) for each in side]).tocsr())
        for rows, side in zip((users, items), sides, strict=True)
    ]
    start = time.perf_counter()
    myfm.MyFMRegressor(rank=16).fit(
        None,
        ratings["rating"].to_numpy(float),
        X_rel=blocks,
        n_iter=200,
        group_shapes=[each.shape[1] for side in sides for each in side],
    )
    return time.perf_counter() - start


def _implicit(rated: sparse.csr_matrix) -> sparse.csr_matrix:
    return sparse.diags(1 / np.sqrt(np.diff(rated.indptr))) @ rated


def lenskit_user_knn(ratings: pd.DataFrame) -> Callable[[int], object]:
    """Return a function that lists 30 picks for a rater with LensKit's user k-NN."""
    from lenskit import recommend, topn_pipeline
    from lenskit.data import from_interactions_df
    from lenskit.knn import UserKNNScorer

    pipeline = topn_pipeline(UserKNNScorer(max_nbrs=30, min_nbrs=2))
    pipeline.train(
        from_interactions_df(ratings.rename(columns={"user": "user_id", "item": "item_id"}))
    )
    return lambda user: recommend(pipeline, user, n=30)
