"""Score candidate picks: a linear blend of signals, learned as a softmax over each list."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.arrays import Floats, Ints
from engine.hybrid.reading import Reading
from engine.hybrid.regression import fit_softmax

CANDIDATES = 200
# Each signal's source and its weight before there are data to learn one from.
SIGNALS = (
    ("history", 0.4),
    ("history", 0.1),
    ("history", 0.1),
    ("history", 0.1),
    ("raters", 0.3),
    ("content", 0.2),
    ("popularity", 0.1),
    ("stars", 0.6),
)


def promise(reading: Reading) -> Floats:
    """(titles,): a quick log score that decides which titles get a closer look."""
    parts = reading.parts
    associated = np.maximum(
        reading.associations[0] + reading.associations[1] + reading.associations[3], 0
    )
    associated /= associated.max() + 1e-9
    total = associated[parts.slots] + reading.votes + 0.1 * np.exp(parts.popularity)
    return np.log(total) + 2 * reading.affinity


def signals(reading: Reading, titles: Ints, stars: Floats) -> Floats:
    """Return (signals, titles)."""
    parts = reading.parts
    associations = reading.associations
    scaled = associations[:, parts.slots[titles]] / (
        np.abs(associations).max(axis=1, keepdims=True) + 1e-9
    )
    rest = [
        np.log(reading.votes[titles] + 0.02),
        3 * reading.affinity[titles],
        parts.popularity[titles],
        stars,
    ]
    return np.concatenate([np.arcsinh(8 * scaled), rest])


@dataclass(frozen=True, eq=False)
class Ranker:
    """`weights` (2, signals) is for an empty and for a long history."""

    weights: Floats

    @classmethod
    def untrained(cls) -> Self:
        """Return the ranker for data too few to hold any out."""
        return cls(np.array([[weight for _, weight in SIGNALS]] * 2))

    @classmethod
    def fit(cls, lists: list[tuple[Floats, float, Floats]]) -> Self:
        """Learn from (signals, maturity, gains) of held-out raters' candidates."""
        design = np.concatenate(
            [np.concatenate([values * (1 - age), values * age]).T for values, age, _ in lists],
            dtype=np.float32,
        )
        gains = np.concatenate([gains for *_, gains in lists])
        lengths = np.array([len(gains) for *_, gains in lists])
        weights = fit_softmax(design, gains, lengths, cls.untrained().weights.ravel(), 30.0)
        return cls(weights.reshape(2, -1))

    def at(self, maturity: float) -> Floats:
        """Return the weights for one history."""
        return self.weights[0] + maturity * (self.weights[1] - self.weights[0])
