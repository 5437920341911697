"""From one audience's signals to a list: candidates, scores, the member's wishes, then MMR."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints, Mask, top
from engine.diversity import mmr
from engine.hybrid.audience import Audience
from engine.hybrid.ranker import CANDIDATES, SIGNALS, promise, signals
from engine.hybrid.reading import Reading

ADVENTURE = 0.3
DIVERSITY = 0.2
SOURCES = (*(source for source, _ in SIGNALS), "stars", "adventure", "like", "boost")
_STARS = 0.4
_RESEMBLANCE = 12.0
_SIMILARITY_WORTH = 4.0


@dataclass(frozen=True)
class Wishes:
    """What a request asks for beyond its filters. `boost` is (titles,), in score units."""

    adventure: float = ADVENTURE
    diversity: float = DIVERSITY
    like: int | None = None
    boost: Floats | None = None

    def __post_init__(self) -> None:
        for name, value in (("adventure", self.adventure), ("diversity", self.diversity)):
            if not 0 <= value <= 1:
                raise ValueError(f"{name} must be from 0 to 1, not {value}")


class Scored(NamedTuple):
    """Candidates, their stars from the mean, and their (SOURCES, titles) terms."""

    titles: Ints
    stars: Floats
    terms: Floats


def candidates(reading: Reading, allowed: Mask, n: int, wishes: Wishes) -> Ints:
    """Choose the allowed titles that deserve a closer look."""
    titles = np.flatnonzero(allowed)
    quick = promise(reading)
    if wishes.adventure != ADVENTURE:
        quick = quick - 2 * (wishes.adventure - ADVENTURE) * np.maximum(
            reading.parts.popularity, -4
        )
    if wishes.like is not None:
        quick = quick + _RESEMBLANCE * reading.parts.likeness(wishes.like)
    if wishes.boost is not None:
        quick = quick + 2 * wishes.boost
    return titles[top(quick[titles], max(CANDIDATES, 2 * n))]


def score(audience: Audience, reading: Reading, titles: Ints, wishes: Wishes) -> Scored:
    """Work out every term of the candidates' scores, which are in log odds."""
    parts = audience.parts
    stars = audience.stars(reading, titles)
    terms = np.zeros((len(SOURCES), len(titles)))
    terms[:-4] = audience.ranker.at(reading.maturity)[:, None] * signals(reading, titles, stars)
    terms[-4] = _STARS * stars
    if turn := wishes.adventure - ADVENTURE:
        terms[-3] = 2 * abs(turn) * stars - 2 * turn * np.maximum(parts.popularity[titles], -4)
    if wishes.like is not None:
        terms[-2] = _RESEMBLANCE * parts.similarity(titles, np.array([wishes.like]))[:, 0]
    if wishes.boost is not None:
        terms[-1] = wishes.boost[titles]
    return Scored(titles, stars, terms)


def choose(audience: Audience, scored: Scored, n: int, diversity: float) -> Ints:
    """Return the places, within `scored`, of n good and varied picks."""
    scores = scored.terms.sum(axis=0)
    if not diversity:
        return top(scores, n)
    pool = top(scores, max(60, n + 30))
    similarity = audience.parts.similarity(scored.titles[pool], scored.titles[pool])
    return pool[mmr(scores[pool] / _SIMILARITY_WORTH, similarity, n, diversity)]
