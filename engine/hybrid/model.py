"""The hybrid's public methods."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from engine.arrays import Floats, Ints, Mask, top
from engine.dataset import MARKS, Dataset, History, Items, Query
from engine.filters import Filters
from engine.hybrid import picks, terms
from engine.hybrid.audience import Audience, find_audiences, share_titles
from engine.hybrid.person import Person
from engine.hybrid.picks import ADVENTURE, Wishes
from engine.hybrid.reasons import Reason, reasons
from engine.hybrid.solo import PARTS, Solo
from engine.hybrid.stars import quick_opinions
from engine.ids import Ids
from engine.models.base import Model, Scorer, Term

_THIN_HISTORY, _THIN_TITLE = 5, 5
_RANKED = 100


class Forecast(NamedTuple):
    """(people, titles) clipped ratings, and the standard deviation of their errors."""

    rating: Floats
    spread: Floats


class PickReport(NamedTuple):
    """Why a title was picked or passed over.

    `rank` counts from 1, and is None past the first hundred or when `barred` names what rules
    the title out: "unknown", "rated", "seen", "dismissed", "favourite" or a filter. `terms` holds
    each source's contribution, in log odds against the average candidate.
    """

    rank: int | None
    barred: str | None
    terms: dict[str, float]


@dataclass(frozen=True, eq=False)
class Hybrid(Model):
    """The default method. It has a prediction for every title, even one it does not know."""

    audiences: tuple[Audience, ...] = ()
    # Each audience keeps its own raters and does its own scoring.
    raters: Ids = field(default=Ids(np.empty(0)), init=False)
    scorer: Scorer = field(default=Scorer(), init=False)

    @classmethod
    def fit(cls, data: Dataset, seed: int = 0, clip: bool = True) -> Self:
        """Fit one recommender for each audience in the ratings."""
        groups = find_audiences(data)
        sets = [data] if len(groups) == 1 else [data.of_raters(rows) for rows in groups]
        rated = np.array([each.title_counts > 0 for each in sets])
        holds = share_titles(data.catalogue.features, rated)
        audiences = tuple(Audience.fit(*pair, seed) for pair in zip(sets, holds, strict=True))
        return cls(data.catalogue, data.scale, clip, audiences)

    @cached_property
    def counts(self) -> Floats:
        """How many ratings each of `items` has."""
        return np.sum([audience.parts.baseline.counts for audience in self.audiences], axis=0)

    def person(self, history: History | Person, user: Hashable = None, **marks: Items) -> Person:
        """Read a history. The result can stand in for it, so that several calls share the work."""
        if isinstance(history, Person):
            return history
        return Person(self.audiences, self.query(history, None, **marks), user)

    def predict(
        self,
        history: History | Person,
        items: Iterable[Hashable],
        user: Hashable = None,
        **marks: Items,
    ) -> pd.DataFrame:
        """Return DataFrame[item, rating, low, high, p_like, thin], in the order asked.

        The rating lies from `low` to `high` 80% of the time. `thin` is "" when there is enough
        evidence, and otherwise says what has too few ratings: "history", "title" or "both".
        """
        return pd.DataFrame(self.outlook(self.person(history, user, **marks), items), copy=False)

    def outlook(self, person: Person, items: Iterable[Hashable]) -> dict[str, Any]:
        """Return `predict`'s columns, for a caller to whom a frame would cost more than they do."""
        items = list(items)
        titles = self.catalogue.ids.positions(items)
        verdict = person.verdict(titles)
        thin = np.full(len(titles), 2)
        thin[titles >= 0] *= self.counts[titles[titles >= 0]] < _THIN_TITLE
        for places, _, reading in person.split(titles):
            thin[places] += len(reading.query.titles) < _THIN_HISTORY
        return {
            "item": items,
            **{name: self.clipped(getattr(verdict, name)) for name in ("rating", "low", "high")},
            "p_like": verdict.p_like,
            "thin": np.array(["", "history", "title", "both"], object)[thin],
        }

    def recommend(
        self, history: History | Person, n: int = 10, user: Hashable = None, **options: Any
    ) -> pd.DataFrame:
        """Return DataFrame[item, score, rating], best first.

        Options are `seen`, `dismissed` and `favourites`; `filters` or any field of `Filters`;
        `adventure` from 0 (safe bets) to 1 (hidden gems); `diversity` from 0 to 1; `like`, an
        item to resemble; and `boost`, which maps items to lifts in log odds (1 is noticeable).
        """
        person, allowed, wishes = self._request(history, n, user, **options)
        return self.picks_frame(*person.picks(allowed, n, wishes))

    def explain(
        self, history: History | Person, item: Hashable, user: Hashable = None, **marks: Items
    ) -> pd.DataFrame:
        """Return DataFrame[source, item, contribution, part, feature, raters, mean].

        Contributions sum to the rating before clipping. docs/engine.md lists the sources.
        """
        return self.terms_frame(self.addends(self.person(history, user, **marks), item))

    def addends(self, person: Person, item: Hashable) -> list[Term]:
        """Return `explain`'s rows, whose titles are positions in `items`."""
        titles = self.catalogue.ids.positions([item])
        [(_, audience, reading)] = person.split(titles)
        return terms.explain(audience, reading, self.catalogue, int(titles[0]))

    def reasons(self, person: Person, items: Iterable[Hashable]) -> list[Reason]:
        """Give each item the one reason that best accounts for picking it."""
        titles = self.catalogue.ids.positions(items)
        found = [Reason("untried")] * len(titles)
        known = np.flatnonzero(titles >= 0)
        for places, _, reading in person.split(titles[known]):
            given = reasons(reading, self.catalogue, titles[known[places]])
            for place, reason in zip(known[places], given, strict=True):
                found[place] = reason
        return found

    def explain_pick(self, person: Person, item: Hashable, **options: Any) -> PickReport:
        """Say where a title stands in `recommend` with the same options, and why."""
        title = self.catalogue.ids.find(item)
        if title is None:
            return PickReport(None, "unknown", {})
        person, allowed, wishes = self._request(person, _RANKED, None, **options)
        [(_, audience, reading)] = person.split(np.array([title]))
        rivals = picks.candidates(reading, allowed & audience.holds, _RANKED, wishes)
        rivals = np.append(rivals[rivals != title], title)
        leads = picks.lead(audience, reading, picks.score(audience, reading, rivals, wishes), -1)
        if not allowed[title]:
            return PickReport(None, self._barred(person.query, title, **options), leads)
        places = np.flatnonzero(person.picks(allowed, _RANKED, wishes)[0] == title)
        return PickReport(int(places[0]) + 1 if len(places) else None, None, leads)

    def similar(self, item: Hashable, n: int = 10, **filters: Any) -> pd.DataFrame:
        """Return DataFrame[item, similarity], most alike first; empty for an unknown item."""
        query = self.query({}, seen=[item])
        allowed = self.allowed(query, n, **filters)
        likeness = np.zeros(len(allowed))
        for title in query.seen:
            holders = [audience for audience in self.audiences if audience.holds[title]]
            audience = max(holders, key=lambda each: each.parts.popularity[title])
            fame = 1 + audience.parts.popularity / 30
            likeness = audience.parts.likeness(title) * fame * np.where(audience.holds, 1, 0.5)
        titles = np.flatnonzero(allowed & (likeness > 0))
        titles = titles[top(likeness[titles], n)]
        return pd.DataFrame({"item": self.items[titles], "similarity": likeness[titles]})

    def similarity(self, items: Iterable[Hashable]) -> Floats:
        """Return the (items, items) likeness, up to 1; an unknown item is like nothing."""
        titles = self.catalogue.ids.positions(items)
        known = np.flatnonzero(titles >= 0)
        likeness = np.zeros((len(titles), len(titles)))
        each = [a.parts.similarity(titles[known]) for a in self.audiences]
        likeness[np.ix_(known, known)] = np.max(each, axis=0)
        np.fill_diagonal(likeness, 1)
        return likeness

    def forecast(
        self,
        histories: Sequence[History],
        items: Iterable[Hashable] | None = None,
        users: Sequence[Hashable] | None = None,
    ) -> Forecast:
        """Predict for several people at once.

        With `items`, the ratings are `predict`'s. Without, they cover all of `self.items` from
        the factors alone: close, and quick enough to choose candidates with.
        """
        titles = None if items is None else self.catalogue.ids.positions(items)
        shape = (len(histories), len(self.catalogue if titles is None else titles))
        rating, spread = np.empty(shape, np.float32), np.empty(shape, np.float32)
        for row, history in enumerate(histories):
            person = self.person(history, users[row] if users else None)
            if titles is not None:
                rating[row], spread[row], *_ = person.verdict(titles)
                continue
            for index, mine in person.territories(np.ones(shape[1], bool)):
                audience, reading = self.audiences[index], person.readings[index]
                stars, variance = quick_opinions(reading)
                np.copyto(rating[row], audience.rating(stars), where=mine)
                np.copyto(spread[row], np.sqrt(variance) * audience.parts.factors.unit, where=mine)
        return Forecast(self.clipped(rating), spread)

    def part(self, name: str) -> Model:
        """Return one of `PARTS` as a model of its own."""
        if name not in PARTS:
            raise ValueError(f"the hybrid's parts are {', '.join(PARTS)}, not {name!r}")
        stored = [rater for audience in self.audiences for rater in audience.panel.values.tolist()]
        raters = Ids(pd.Series(stored, dtype=object).unique())
        return Model(self.catalogue, raters, self.scale, Solo(name, self.audiences, raters))

    def _request(
        self,
        history: History | Person,
        n: int,
        user: Hashable,
        adventure: float | None = None,
        diversity: float | None = None,
        like: Hashable = None,
        boost: Mapping[Any, float] | None = None,
        **options: Any,
    ) -> tuple[Person, Mask, Wishes]:
        marks = {name: options.pop(name) for name in MARKS if name in options}
        person = self.person(history, user, **marks)
        allowed = self.allowed(person.query, n, **options)
        resembled, lifts = self.catalogue.ids.find(like), None
        if resembled is not None:
            allowed[resembled] = False
        if boost:
            titles: Ints = self.catalogue.ids.positions(boost)
            lifts = np.zeros(len(allowed))
            lifts[titles[titles >= 0]] = np.fromiter(boost.values(), float)[titles >= 0]
            if not np.isfinite(lifts).all():
                raise ValueError("every boost must be a finite number")
        adventure = ADVENTURE if adventure is None else adventure
        wishes = Wishes(adventure, diversity, resembled, lifts)
        return person, allowed, wishes

    def _barred(self, query: Query, title: int, filters: Filters | None = None, **_: Any) -> str:
        spent = {"rated": query.titles, "seen": query.seen, "dismissed": query.dismissed}
        for name, titles in (spent | {"favourite": query.favourites}).items():
            if title in titles:
                return name
        masks = (filters or Filters()).masks(self.catalogue)
        return next((name for name, mask in masks.items() if not mask[title]), "exclude")
