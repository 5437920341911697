"""What each part makes of one history. Each answer is worked out once, when first needed."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints
from engine.dataset import Query
from engine.hybrid.parts import Parts, liked_from
from engine.models.factors import SEEN_WEIGHT, Taste
from engine.models.ubcf import Neighbours

FAVOURITE_WEIGHT = 2.0
DISMISSED_WEIGHT = 0.3
HATED = -0.5  # of `Inputs.enjoyed`: under 2.5 stars


class Inputs(NamedTuple):
    """Every title the person has told us about, with how far they watched and enjoyed it."""

    titles: Ints
    watched: Floats
    enjoyed: Floats


class Closeness(NamedTuple):
    """(titles, inputs) cosines. `kinship` is a high power of their mean: sequels and the like."""

    audience: Floats
    content: Floats
    kinship: Floats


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

    def between(self, empty: float, long: float) -> float:
        """Slide a setting from its value for an empty history to that for a long one."""
        return empty + self.maturity * (long - empty)

    @cached_property
    def usual_stars(self) -> float:
        """The person's usual rating in stars from the mean, damped while they have few."""
        count = len(self.query.ratings) + len(self.query.outside)
        crowd = self.parts.baseline.mean
        return count * (self.query.mean(crowd) - crowd) / (count + 2) / self.parts.factors.unit

    @cached_property
    def inputs(self) -> Inputs:
        """Ratings and marks on one footing, for the parts that rank."""
        query, unit = self.query, self.parts.factors.unit
        enjoyed = (query.ratings - liked_from(self.parts.scale)) / unit + 1
        enjoyed = np.minimum(np.maximum(enjoyed, -1), 1.5)
        groups = [(query.titles, np.ones(len(enjoyed)), enjoyed)]
        seen = np.setdiff1d(query.seen, query.titles) if len(query.seen) else query.seen
        # Favourites keep a say however long the history is.
        favour = FAVOURITE_WEIGHT + 0.3 * len(enjoyed) / (len(query.favourites) + 2)
        for titles, watched, joy in (
            (seen, SEEN_WEIGHT, SEEN_WEIGHT / 2),
            (query.favourites, favour, favour),
            (query.dismissed, -DISMISSED_WEIGHT, -DISMISSED_WEIGHT),
        ):
            if len(titles):
                groups.append((titles, np.full(len(titles), watched), np.full(len(titles), joy)))
        if len(groups) == 1:
            return Inputs(*groups[0])
        return Inputs(*(np.concatenate(column) for column in zip(*groups, strict=True)))

    @cached_property
    def blank(self) -> bool:
        """Whether there is nothing to go toward but the crowd: no history, or only dislikes."""
        return not ((self.inputs.watched > 0) & (self.inputs.enjoyed >= HATED)).any()

    @cached_property
    def neighbours(self) -> Neighbours:
        """The most similar raters on the panel."""
        return self.parts.ubcf.nearest(self.query)

    @cached_property
    def _tally(self) -> tuple[Floats, Floats]:
        return self.parts.ubcf.tally(self.neighbours)

    @property
    def votes(self) -> Floats:
        """(titles,): the weighted share of the neighbours who rated each title."""
        return self._tally[0]

    @property
    def opinions(self) -> Floats:
        """(titles,): the same sum, of the neighbours' centred ratings."""
        return self._tally[1]

    @cached_property
    def associations(self) -> Floats:
        """(4, core + 1): the sharp and the broad EASE, each on what was watched and enjoyed.

        The best unspent title scores 1 on each. Slot -1, for titles off the core, scores 0.
        """
        slots = self.parts.slots[self.inputs.titles]
        inside = slots >= 0
        inputs = np.array([self.inputs.watched, self.inputs.enjoyed])[:, inside]
        scores = np.zeros((4, len(self.parts.sharp.weights) + 1), np.float32)
        scores[:2, :-1] = self.parts.sharp.scores(slots[inside], inputs)
        scores[2:, :-1] = self.parts.broad.scores(slots[inside], inputs)
        scores[:, slots] = 0
        return scores / (np.abs(scores).max(axis=1, keepdims=True) + 1e-9)

    @cached_property
    def affinity(self) -> Floats:
        """(titles,): cosine with the content of what the person enjoyed."""
        cbf = self.parts.cbf
        profile = cbf.profile(self.inputs.titles, self.inputs.enjoyed)
        return cbf.vectors @ (profile / (np.linalg.norm(profile) + 1e-9)).astype(np.float32)

    def closeness(self, titles: Ints) -> Closeness:
        """Compare some titles with every input."""
        parts, mine = self.parts, self.inputs.titles
        audience = parts.directions.take(titles, axis=0) @ parts.directions.take(mine, axis=0).T
        content = parts.cbf.similarity(titles, mine)
        if len(parts.fresh):  # they have no audience yet, so their content stands in for it
            fresh = parts.is_fresh[titles]
            audience[fresh] = content[fresh]
        kinship = np.maximum(audience + content, 0) / 2
        return Closeness(audience, content, np.square(np.square(kinship, out=kinship), out=kinship))

    def reputation(self, titles: Ints) -> Floats:
        """Return the baseline's title biases, without the person's own stored ratings."""
        return self.parts.reputation(titles, self.query.rater)
