"""What each part makes of one history. Each answer is worked out once, when first needed."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints, ratio
from engine.dataset import Query
from engine.hybrid.parts import Parts, liked_from
from engine.models.factors import SEEN_WEIGHT, Taste
from engine.models.ubcf import Neighbours

FAVOURITE_WEIGHT = 2.0
DISMISSED_WEIGHT = 0.3


class Inputs(NamedTuple):
    """Every title the person has told us about, with how far they watched and enjoyed it."""

    titles: Ints
    watched: Floats
    enjoyed: Floats


@dataclass(frozen=True, eq=False)
class Reading:
    """One history, as read by one audience's parts."""

    parts: Parts
    query: Query

    @cached_property
    def taste(self) -> Taste:
        """The factors' posterior for this person."""
        return self.parts.factors.fold_in(self.query)

    @property
    def maturity(self) -> float:
        """How far the history is from empty (0) toward long (1)."""
        return len(self.query.titles) / (len(self.query.titles) + 20)

    @cached_property
    def usual(self) -> float:
        """The person's usual rating, pulled toward the crowd's while they have few."""
        count = len(self.query.ratings) + len(self.query.outside)
        crowd = self.parts.baseline.mean
        return (count * self.query.mean(crowd) + 2 * crowd) / (count + 2)

    @cached_property
    def inputs(self) -> Inputs:
        """Ratings and marks on one footing, for the parts that rank."""
        query, unit = self.query, self.parts.factors.unit
        enjoyed = ((query.ratings - liked_from(self.parts.scale)) / unit + 1).clip(-1, 1.5)
        groups = [(query.titles, np.ones(len(enjoyed)), enjoyed)]
        seen = np.setdiff1d(query.seen, query.titles) if len(query.seen) else query.seen
        for titles, watched, joy in (
            (seen, SEEN_WEIGHT, SEEN_WEIGHT / 2),
            (query.favourites, FAVOURITE_WEIGHT, FAVOURITE_WEIGHT),
            (query.dismissed, -DISMISSED_WEIGHT, -DISMISSED_WEIGHT),
        ):
            if len(titles):
                groups.append((titles, np.full(len(titles), watched), np.full(len(titles), joy)))
        return Inputs(*(np.concatenate(column) for column in zip(*groups, strict=True)))

    @cached_property
    def neighbours(self) -> Neighbours:
        """The most similar raters on the panel."""
        return self.parts.ubcf.nearest(self.query)

    @cached_property
    def votes(self) -> Floats:
        """(titles,): the weighted share of the neighbours who rated each title."""
        _, weights, ratings = self.neighbours
        return ratings.by_column(ratings.spread(weights / weights.sum()), len(self.parts.slots))

    @cached_property
    def opinions(self) -> Floats:
        """(titles,): the same sum, of the neighbours' centred ratings."""
        _, weights, ratings = self.neighbours
        weighted = ratings.spread(weights / weights.sum()) * ratings.values
        return ratings.by_column(weighted, len(self.parts.slots))

    @cached_property
    def voters(self) -> Floats:
        """(titles,): how many of the neighbours rated each title."""
        return self.neighbours.ratings.by_column(None, len(self.parts.slots))

    @cached_property
    def associations(self) -> Floats:
        """(4, core + 1): both EASE models on both inputs; slot -1 is for titles off the core."""
        slots = self.parts.slots[self.inputs.titles]
        inside = slots >= 0
        inputs = np.array([self.inputs.watched, self.inputs.enjoyed])[:, inside]
        scores = np.zeros((4, len(self.parts.liked.weights) + 1), np.float32)
        scores[:2, :-1] = self.parts.watched.scores(slots[inside], inputs)
        scores[2:, :-1] = self.parts.liked.scores(slots[inside], inputs)
        return scores

    @cached_property
    def affinity(self) -> Floats:
        """(titles,): cosine with the content of what the person enjoyed."""
        cbf = self.parts.cbf
        profile = cbf.profile(self.inputs.titles, self.inputs.enjoyed)
        return cbf.vectors @ (profile / (np.linalg.norm(profile) + 1e-9)).astype(np.float32)

    def reputation(self, titles: Ints) -> Floats:
        """Return the baseline's title biases, without the person's own stored ratings."""
        baseline = self.parts.baseline
        totals, counts = baseline.totals[titles], baseline.counts[titles] + baseline.damping
        where, ratings = self.parts.factors.influence.stored(self.query.rater, titles)
        totals[where] -= ratings - baseline.mean
        counts[where] -= 1
        return ratio(totals, counts)
