"""The public face of every method, and what a method must supply to get it."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engine.arrays import Floats, Ints, Mask, top
from engine.catalogue import Catalogue
from engine.dataset import MARKS, History, Items, Query, Scale
from engine.filters import Filters
from engine.ids import Ids


class Term(NamedTuple):
    """One addend of a predicted rating. `title` is the position of the rated title behind it."""

    source: str
    contribution: float
    title: int | None = None
    part: str | None = None
    feature: str | None = None
    raters: float = np.nan
    mean: float = np.nan


class Scorer:
    """A method's arithmetic, on array positions. Override `stars`, `scores` or both."""

    def stars(self, query: Query, titles: Ints) -> Floats:
        """Predict unclipped ratings, NaN where there is no evidence."""
        return np.full(len(titles), np.nan)

    def scores(self, query: Query, titles: Ints) -> Floats:
        """Say how good a pick each title is; NaN ranks last."""
        return self.stars(query, titles)

    def likes(self, query: Query, titles: Ints) -> Floats:
        """Give the chance that each title is liked, NaN if the method cannot say."""
        return np.full(len(titles), np.nan)

    def rank(self, query: Query, titles: Ints, n: int) -> tuple[Ints, Floats]:
        """Choose up to n of the titles, best first, and give their scores."""
        scores = self.scores(query, titles)
        best = top(scores, n)
        return titles[best], scores[best]

    def terms(self, query: Query, title: int) -> list[Term]:
        """Split one unclipped prediction into addends."""
        return [Term("prediction", float(self.stars(query, np.array([title]))[0]))]


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted method. Immutable, and safe to call from several threads.

    `history` maps items to ratings. `user` is the person's id if they were in the training
    data. `seen`, `dismissed` and `favourites` are collections of items, and are never offered.
    """

    catalogue: Catalogue
    raters: Ids
    scale: Scale
    scorer: Scorer
    clip: bool = True

    @property
    def items(self) -> NDArray[Any]:
        """Every item the model knows, in array order."""
        return self.catalogue.ids.values

    def __contains__(self, item: Hashable) -> bool:
        return item in self.catalogue.ids

    def query(
        self,
        history: History,
        user: Hashable = None,
        seen: Items = (),
        dismissed: Items = (),
        favourites: Items = (),
    ) -> Query:
        """Turn a history into array positions."""
        marks = {"seen": seen, "dismissed": dismissed, "favourites": favourites}
        rater = self.raters.find(user)
        return Query.from_history(history, self.catalogue.ids, self.scale, rater, **marks)

    def predict(
        self, history: History, items: Iterable[Hashable], user: Hashable = None, **marks: Items
    ) -> pd.DataFrame:
        """Return DataFrame[item, rating, low, high, p_like], in the order asked."""
        items = list(items)
        titles = self.catalogue.ids.positions(items)
        stars, likes = np.full((2, len(items)), np.nan)
        query, known = self.query(history, user, **marks), titles >= 0
        stars[known] = self.scorer.stars(query, titles[known])
        likes[known] = self.scorer.likes(query, titles[known])
        columns = {"rating": self.clipped(stars), "low": np.nan, "high": np.nan, "p_like": likes}
        return pd.DataFrame({"item": items, **columns})

    def recommend(
        self, history: History, n: int = 10, user: Hashable = None, **options: Any
    ) -> pd.DataFrame:
        """Return DataFrame[item, score, rating], best first. Options are marks and `Filters`."""
        marks = {name: options.pop(name) for name in MARKS if name in options}
        query = self.query(history, user, **marks)
        allowed = self.allowed(query, n, **options)
        picks, scores = self.scorer.rank(query, np.flatnonzero(allowed), n)
        return self.picks_frame(picks, scores, self.scorer.stars(query, picks))

    def explain(
        self, history: History, item: Hashable, user: Hashable = None, **marks: Items
    ) -> pd.DataFrame:
        """Return DataFrame[source, item, contribution, ...]; it sums to the unclipped rating."""
        title = self.catalogue.ids.find(item)
        query = self.query(history, user, **marks)
        unknown = [Term("prediction", np.nan)]
        return self.terms_frame(unknown if title is None else self.scorer.terms(query, title))

    def allowed(self, query: Query, n: int, filters: Filters | None = None, **limits: Any) -> Mask:
        """Mark the titles that a request for n picks may be offered."""
        if n < 0:
            raise ValueError(f"n must not be negative, but is {n}")
        allowed = Filters(**{**vars(filters or Filters()), **limits}).allowed(self.catalogue)
        allowed[query.spent] = False
        return allowed

    def clipped(self, stars: Floats) -> Floats:
        """Keep predictions on the scale, unless the model was fitted with clip=False."""
        return stars.clip(*self.scale) if self.clip else stars

    def picks_frame(self, picks: Ints, scores: Floats, stars: Floats) -> pd.DataFrame:
        """Build `recommend`'s answer."""
        columns = {"item": self.items[picks], "score": scores, "rating": self.clipped(stars)}
        return pd.DataFrame(columns, copy=False)

    def terms_frame(self, terms: list[Term]) -> pd.DataFrame:
        """Build `explain`'s answer."""
        frame = pd.DataFrame(terms, columns=Term._fields)
        # As objects, so that None does not turn the ids into floats.
        items = [None if term.title is None else self.items.item(term.title) for term in terms]
        frame.insert(1, "item", pd.Series(items, dtype=object))
        frame["feature"] = pd.Series([term.feature for term in terms], dtype=object)
        return frame.drop(columns="title")
