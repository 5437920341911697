"""One history in front of every audience: who speaks for which title, and what they say."""

from collections.abc import Hashable, Iterator
from dataclasses import replace

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.dataset import Query
from engine.hybrid.audience import Audience, Verdict
from engine.hybrid.picks import Wishes, candidates, choose, score
from engine.hybrid.reading import Reading
from engine.hybrid.stars import opinions


class Person:
    """A title goes to the audience, among those that hold it, that knows this person best."""

    def __init__(self, audiences: tuple[Audience, ...], query: Query, user: Hashable) -> None:
        self.audiences, self.query = audiences, query
        self.readings = [Reading(each.parts, _within(each, query, user)) for each in audiences]
        self._known = np.concatenate([query.titles, query.seen, query.favourites])
        self._order = [0]
        if len(audiences) > 1:
            held = np.array([audience.holds[self._known] for audience in audiences])
            alone = (held & (held.sum(axis=0) == 1)).sum(axis=1)
            self._order = np.argsort(-alone, kind="stable").tolist()

    def owners(self, titles: Ints) -> Ints:
        """Return the audience for each title; unknown titles (-1) go to the closest."""
        owners = np.full(len(titles), self._order[0])
        if len(self._order) > 1:
            for index in reversed(self._order):
                owners[self.audiences[index].holds[titles] & (titles >= 0)] = index
        return owners

    def split(self, titles: Ints) -> Iterator[tuple[Ints, Audience, Reading]]:
        """Yield places in `titles` along with the audience and reading that answer for them."""
        owners = self.owners(titles)
        for index, (audience, reading) in enumerate(
            zip(self.audiences, self.readings, strict=True)
        ):
            if len(places := np.flatnonzero(owners == index)):
                yield places, audience, reading

    def verdict(self, titles: Ints) -> Verdict:
        """Predict some titles."""
        answers = np.empty((len(Verdict._fields), len(titles)))
        for places, audience, reading in self.split(titles):
            answers[:, places] = audience.verdict(reading, *opinions(reading, titles[places]))
        return Verdict(*answers)

    def territories(self, allowed: Mask) -> Iterator[tuple[int, Mask]]:
        """Divide the allowed titles among the audiences, closest first."""
        for index in self._order:
            yield index, allowed & self.audiences[index].holds
            allowed = allowed & ~self.audiences[index].holds

    def shares(self, like: int | None) -> Floats:
        """Say how much of a list each audience should fill."""
        known = self._known if like is None else np.array([like])
        if not len(known):
            return 4.0 ** -np.arange(len(self.audiences))
        return np.bincount(self.owners(known), minlength=len(self.audiences)) / len(known)

    def picks(self, allowed: Mask, n: int, wishes: Wishes) -> tuple[Ints, Floats, Floats]:
        """Return up to n titles with their scores and ratings, each audience taking its share."""
        if len(self.audiences) == 1:
            titles, scores, ratings = self._list(0, allowed, n, wishes)
            return titles, np.minimum.accumulate(scores), ratings
        shares = self.shares(wishes.like)
        lists: list[tuple[Ints, Floats, Floats, Floats]] = []
        for index, mine in sorted(self.territories(allowed), key=lambda pair: -shares[pair[0]]):
            if shares[index] or sum(len(titles) for titles, *_ in lists) < n:
                own = self._list(index, mine, n, wishes)
                # Sainte-Laguë's rule: turns come round in proportion to the shares.
                lists.append((*own, (np.arange(len(own[0])) + 0.5) / max(shares[index], 1e-9)))
        titles, scores, ratings, turns = (np.concatenate(part) for part in zip(*lists, strict=True))
        order = np.argsort(turns, kind="stable")[:n]
        return titles[order], np.minimum.accumulate(scores[order]), ratings[order]

    def _list(
        self, index: int, allowed: Mask, n: int, wishes: Wishes
    ) -> tuple[Ints, Floats, Floats]:
        if not allowed.any():
            return np.empty(0, np.intp), np.empty(0), np.empty(0)
        audience, reading = self.audiences[index], self.readings[index]
        scored = score(audience, reading, candidates(reading, allowed, n, wishes), wishes)
        places = choose(reading, scored, n, wishes.diversity)
        return scored.titles[places], scored.scores[places], audience.rating(scored.stars[places])


def _within(audience: Audience, query: Query, user: Hashable) -> Query:
    """Keep what this audience knows of a history; other ratings only hint at generosity."""
    if audience.holds_all:
        return replace(query, rater=audience.panel.find(user))
    holds, inside = audience.holds, audience.holds[query.titles]
    return replace(
        query,
        titles=query.titles[inside],
        ratings=query.ratings[inside],
        rater=audience.panel.find(user),
        outside=np.concatenate([query.outside, query.ratings[~inside]]),
        seen=query.seen[holds[query.seen]],
        dismissed=query.dismissed[holds[query.dismissed]],
        favourites=query.favourites[holds[query.favourites]],
    )
