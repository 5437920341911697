"""A weighted mean of other methods' ratings, renormalised over those that answered.

    rating = sum(weight * member's rating) / sum(weight), both over members that gave a rating

Memory: its members'.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints, ratio
from engine.dataset import Query
from engine.models.base import Scorer


@dataclass(frozen=True, eq=False)
class Mix(Scorer):
    """Each member with its weight."""

    members: Mapping[Scorer, float]

    def stars(self, query: Query, titles: Ints) -> Floats:
        """Average the members' ratings."""
        stars = np.array([member.stars(query, titles) for member in self.members])
        weights = np.array(list(self.members.values()))
        return ratio(weights @ np.nan_to_num(stars), weights @ ~np.isnan(stars), np.nan)
