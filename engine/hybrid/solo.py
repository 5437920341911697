"""One of the hybrid's parts working alone, for evaluation."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.dataset import Query
from engine.hybrid.audience import Audience
from engine.hybrid.person import Person
from engine.hybrid.reading import Reading
from engine.ids import Ids
from engine.models.base import Scorer

PARTS = ("baseline", "ubcf", "cbf", "factors", "ease")


@dataclass(frozen=True, eq=False)
class Solo(Scorer):
    """Each part predicts and ranks in its own way. EASE only ranks."""

    name: str
    audiences: tuple[Audience, ...]
    raters: Ids

    def stars(self, query: Query, titles: Ints) -> Floats:
        """Return the part's own prediction."""
        stars = np.full(len(titles), np.nan)
        for places, _, reading in self._split(query, titles):
            stars[places] = self._stars(reading, titles[places])
        return stars

    def scores(self, query: Query, titles: Ints) -> Floats:
        """Rank by votes for UBCF, by likeness for CBF, and otherwise by the part's output."""
        scores = np.full(len(titles), np.nan)
        for places, _, reading in self._split(query, titles):
            own = titles[places]
            if self.name == "ease":
                scores[places] = reading.associations.sum(axis=0)[reading.parts.slots[own]]
            elif self.name == "ubcf":
                scores[places] = (reading.votes + reading.opinions / reading.parts.factors.unit)[
                    own
                ]
            elif self.name == "cbf":
                scores[places] = reading.affinity[own]
            else:
                scores[places] = self._stars(reading, own)
        return scores

    def _split(self, query: Query, titles: Ints) -> Iterator[tuple[Ints, Audience, Reading]]:
        user = None if query.rater is None else self.raters.values[query.rater]
        return Person(self.audiences, query, user).split(titles)

    def _stars(self, reading: Reading, titles: Ints) -> Floats:
        parts, query = reading.parts, reading.query
        if self.name == "baseline":
            return parts.baseline.mean + parts.baseline.level(query) + reading.reputation(titles)
        if self.name == "factors":
            means, taste = parts.factors.posteriors(titles, query.rater), reading.taste.mean
            stars = taste[0] + means[:, 0] + means[:, 1:] @ taste[1:]
            return parts.factors.mean + parts.factors.unit * stars
        if self.name == "ease":
            return super().stars(query, titles)
        return (parts.ubcf if self.name == "ubcf" else parts.cbf).stars(query, titles)
