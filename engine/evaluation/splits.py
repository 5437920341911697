"""Which ratings a model may learn from, which it is shown, and which are hidden from it.

No split looks at a rating's value, so what is hidden cannot shape what is kept.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Self

import numpy as np
import pandas as pd

HIDDEN_ONE_IN = 5


class Protocol(StrEnum):
    """A way to hide ratings."""

    HOLD_OUT = "hold-out"
    K_FOLD = "k-fold"
    BY_TIME = "by-time"
    GIVEN_N = "given-n"


class TooFewRatingsError(ValueError):
    """The protocol leaves nobody to test."""


@dataclass(frozen=True)
class Split:
    """Ratings in three frames of user, item and rating."""

    train: pd.DataFrame
    shown: pd.DataFrame  # the tested raters' histories
    hidden: pd.DataFrame
    in_training: bool  # whether `shown` is part of `train`
    fold: int = 0

    def testing(self, raters: Collection[Any]) -> Self:
        """Test only these raters. The others' hidden ratings stay out of training."""
        shown, hidden = (frame[frame.user.isin(raters)] for frame in (self.shown, self.hidden))
        return replace(self, shown=shown, hidden=hidden)


def split(
    ratings: pd.DataFrame,
    protocol: Protocol,
    *,
    seed: int = 0,
    folds: int = 5,
    given: int = 15,
    most_tested: int = 1000,
    among: Collection[Any] | None = None,
) -> list[Split]:
    """Return the protocol's splits: one, or `folds` of them for k-fold.

    With `among`, only those raters are tested and only their ratings are hidden.
    """
    rng = np.random.default_rng(seed)
    ratings = ratings.iloc[rng.permutation(len(ratings))]
    testable = np.ones(len(ratings), bool) if among is None else ratings.user.isin(among).to_numpy()
    if not testable.any():
        raise TooFewRatingsError("There are no ratings to test.")
    if protocol is Protocol.GIVEN_N:
        return [_given_n(ratings, testable, given, most_tested, rng, everyone=among is not None)]
    place = testable.cumsum() - 1
    if protocol is Protocol.K_FOLD:
        masks = [testable & (place % folds == fold) for fold in range(folds)]
    elif protocol is Protocol.BY_TIME:
        masks = [_latest(ratings, testable)]
    else:
        masks = [testable & (place < testable.sum() // HIDDEN_ONE_IN)]
    # A rater needs something shown and something hidden, and the same raters serve every fold.
    users = ratings.user.to_numpy()
    able = [np.intersect1d(pd.unique(users[~m]), pd.unique(users[m & testable])) for m in masks]
    tested = rng.permutation(np.unique(np.concatenate(able)))[:most_tested]
    if not len(tested):
        raise TooFewRatingsError(
            f"Too few ratings for {protocol}: no rater has one to show and one to hide."
        )
    splits = []
    for fold, (mask, raters) in enumerate(zip(masks, able, strict=True)):
        train = ratings[~mask]
        part = Split(train, train, ratings[mask], in_training=True, fold=fold)
        splits.append(part.testing(np.intersect1d(tested, raters)))
    return [part for part in splits if len(part.hidden)]


def _latest(ratings: pd.DataFrame, testable: np.ndarray) -> np.ndarray:
    """Mark everything after one moment, so that nobody's future helps with anybody's past."""
    if "timestamp" not in ratings or ratings.timestamp[testable].isna().all():
        raise TooFewRatingsError(
            "These ratings have no dates, or some that are missing or unclear, so they cannot be "
            "split by time. Write each date as 2024-01-31."
        )
    moment = ratings.timestamp[testable].quantile(1 - 1 / HIDDEN_ONE_IN, interpolation="lower")
    return (ratings.timestamp > moment).to_numpy(bool, na_value=False)


def _given_n(
    ratings: pd.DataFrame,
    testable: np.ndarray,
    given: int,
    most_tested: int,
    rng: np.random.Generator,
    *,
    everyone: bool,
) -> Split:
    counts = ratings[testable].groupby("user").size()
    eligible = counts.index[counts > given].to_numpy(copy=True)
    # Chosen raters can all be newcomers at once, as long as others remain to learn from.
    share = 1 if everyone and not testable.all() else HIDDEN_ONE_IN
    tested = rng.permutation(eligible)[: min(len(eligible) // share, most_tested)]
    if not len(tested):
        raise TooFewRatingsError(
            f"Too few raters for given-{given}: {len(eligible)} have more than {given} ratings."
        )
    theirs = ratings.user.isin(tested)
    newcomers = ratings[theirs]
    shown = newcomers.groupby("user").cumcount() < given
    return Split(ratings[~theirs], newcomers[shown], newcomers[~shown], in_training=False)


def sample_raters(users: np.ndarray, most_ratings: int, seed: int = 0) -> np.ndarray:
    """Mark the rows of whole raters, drawn at random, up to `most_ratings` rows in all."""
    codes, _ = pd.factorize(users)
    counts = np.bincount(codes)
    order = np.random.default_rng(seed).permutation(len(counts))
    kept = np.zeros(len(counts), bool)
    kept[order[counts[order].cumsum() <= most_ratings]] = True
    return kept[codes]
