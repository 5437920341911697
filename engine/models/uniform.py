"""The `random` method: uniform draws over the scale, the floor that any method must clear.

The draws follow from the seed and the history, so one person always gets the same answer and two
people get different ones. Memory: none.
"""

import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.arrays import Floats, Ints
from engine.dataset import Dataset, Query, Scale
from engine.models.base import Scorer


@dataclass(frozen=True, eq=False)
class Uniform(Scorer):
    """Draws for a catalogue of `size` titles."""

    scale: Scale
    size: int
    seed: int

    @classmethod
    def fit(cls, data: Dataset, seed: int = 0) -> Self:
        """Note the scale; there is nothing to learn."""
        return cls(data.scale, len(data.catalogue), seed)

    def stars(self, query: Query, titles: Ints) -> Floats:
        """Draw for the whole catalogue, so that a title's draw does not depend on its company."""
        person = zlib.crc32(np.sort(query.titles).tobytes())
        return np.random.default_rng([self.seed, person]).uniform(*self.scale, self.size)[titles]
