"""Put a split's questions to a fitted model. Hidden ratings stay on this side."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from engine.evaluation.metrics import LONGEST
from engine.evaluation.splits import Split
from engine.models.base import Model

ANSWERS = ["rating", "low", "high", "p_like"]


@dataclass(frozen=True)
class Answers:
    """What a method said, beside the truth."""

    cells: pd.DataFrame  # by user and item: ANSWERS and truth
    lists: pd.DataFrame  # by user and fold: shown, wanted, picks, hits and the times of both calls
    fit_seconds: float = np.nan

    @classmethod
    def joined(cls, folds: Sequence[Self]) -> Self:
        """Put the folds' answers together."""
        return cls(
            pd.concat([fold.cells for fold in folds]),
            pd.concat([fold.lists for fold in folds]),
            float(np.mean([fold.fit_seconds for fold in folds])),
        )


def ask(model: Model, part: Split, good: float, advance: Callable[[float], None]) -> Answers:
    """Ask for each tested rater's list and hidden titles. `advance` is told the share done.

    A list's `picks` are positions in the catalogue, padded with -1, and `hits` marks those with
    a hidden rating of `good` or more.
    """
    shown, hidden = (frame.groupby("user").indices for frame in (part.shown, part.hidden))
    shown_items, shown_ratings = part.shown["item"].to_numpy(), part.shown.rating.to_numpy()
    hidden_items, is_good = part.hidden["item"].to_numpy(), part.hidden.rating.to_numpy() >= good
    guesses, lists = [], []
    for done, (user, rows) in enumerate(hidden.items(), 1):
        own = shown[user]
        history = dict(zip(shown_items[own].tolist(), shown_ratings[own].tolist(), strict=True))
        asker = user if part.in_training else None
        # The list comes first, because asking for stars names the hidden titles.
        start = time.perf_counter()
        listed = model.recommend(history, n=LONGEST, user=asker, adult=True)
        middle = time.perf_counter()
        guesses.append(model.predict(history, hidden_items[rows].tolist(), user=asker))
        end = time.perf_counter()
        items, wanted = listed["item"].tolist(), set(hidden_items[rows[is_good[rows]]].tolist())
        picks, hits = np.full(LONGEST, -1), np.zeros(LONGEST, bool)
        picks[: len(items)] = model.catalogue.ids.positions(items)
        hits[: len(items)] = [item in wanted for item in items]
        lists.append(
            (user, part.fold, len(own), len(wanted), picks, hits, middle - start, end - middle)
        )
        advance(done / len(hidden))
    truth = _truth(part).iloc[np.concatenate(list(hidden.values()))]
    columns = ["user", "fold", "shown", "wanted", "picks", "hits", "recommend_s", "predict_s"]
    return Answers(
        pd.concat(guesses)[ANSWERS].astype(float).set_axis(truth.index).assign(truth=truth),
        pd.DataFrame(lists, columns=columns).set_index(["user", "fold"]),
    )


def guess(part: Split, *, personal: bool) -> Answers:
    """Answer with no model: the training mean, or if `personal` the mean of each history."""
    cells = _truth(part).to_frame("truth").reindex(columns=[*ANSWERS, "truth"])
    means = part.hidden.user.map(part.shown.groupby("user").rating.mean()).to_numpy(float)
    return Answers(
        cells.assign(rating=means if personal else part.train.rating.mean()), pd.DataFrame()
    )


def _truth(part: Split) -> pd.Series:
    return part.hidden.set_index(["user", "item"]).rating.astype(float)
