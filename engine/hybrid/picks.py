"""From one audience's signals to a list: candidates, scores, the member's wishes, then MMR."""

from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints, Mask, top
from engine.diversity import mmr
from engine.hybrid.audience import Audience
from engine.hybrid.reading import HATED, Closeness, Reading
from engine.hybrid.signals import CANDIDATES, NEEDS_RATINGS, SIGNALS, promise, signals
from engine.hybrid.stars import TASTE, known_opinions

ADVENTURE = 0.3
DIVERSITY = 0.1
# How hard a title is marked down for the risk of a rating below the person's usual one, with an
# empty and with a long history. The ranker alone would guess what they watch, not what they love.
_CAUTION = (1.3, 0.7)
_PERSONAL = 6.0
_ESTABLISHED = 50  # titles, by when that lean has faded to nothing worth working out
_OBSCURITY = (5.0, 2.5)  # the dial has more to overcome with an empty history than a long one
_RESEMBLANCE = 20.0
_FRESH = 8
# Log odds for each unit of similarity, which puts the two terms of MMR on one scale.
_SIMILARITY_WORTH = 4.0
_BLANK_DIVERSITY = 0.5


@dataclass(frozen=True)
class Wishes:
    """What a request asks for beyond its filters. `boost` is (titles,), in log odds."""

    adventure: float = ADVENTURE
    diversity: float | None = None
    like: int | None = None
    boost: Floats | None = None

    def __post_init__(self) -> None:
        for name, value in (("adventure", self.adventure), ("diversity", self.diversity or 0)):
            if not 0 <= value <= 1:
                raise ValueError(f"{name} must be from 0 to 1, not {value}")


class Scored(NamedTuple):
    """Candidates with their stars from the mean and their scores in log odds.

    A score is the ranker's verdict on `signals` (signals, titles) plus the named `extras`.
    """

    titles: Ints
    stars: Floats
    scores: Floats
    signals: Floats
    extras: dict[str, Floats]


def candidates(reading: Reading, allowed: Mask, n: int, wishes: Wishes) -> Ints:
    """Choose the allowed titles that deserve a closer look."""
    parts, quick = reading.parts, promise(reading)
    count, turn = int(np.count_nonzero(allowed)), wishes.adventure - ADVENTURE
    lifts = []
    if turn > 0 or np.count_nonzero(allowed.take(parts.core[0])) < 1000 or reading.blank:
        # Away from the well-trodden titles, content and reputation have to do the finding.
        lifts += [2 * reading.affinity, 2 * parts.merit]
    if turn:
        lifts.append(reading.between(*_OBSCURITY) * turn * parts.obscurity)
    if wishes.like is not None:
        lifts.append(_RESEMBLANCE * parts.likeness(wishes.like))
    if wishes.boost is not None:
        lifts.append(2 * wishes.boost)
    if lifts:
        quick = np.log(quick) + sum(lifts)
    chosen = top(np.where(allowed, quick, -np.inf), min(max(CANDIDATES, 2 * n), count))
    fresh = parts.fresh[allowed[parts.fresh]]
    if len(fresh) and not reading.blank:
        chosen = np.union1d(chosen, fresh[top(reading.affinity[fresh], _FRESH)])
    return chosen


def score(audience: Audience, reading: Reading, titles: Ints, wishes: Wishes) -> Scored:
    """Score the candidates."""
    parts, closeness = audience.parts, reading.closeness(titles)
    values = known_opinions(reading, titles, closeness)
    stars = audience.blend.at(reading.maturity) @ values
    found = signals(reading, titles, closeness, stars, values[TASTE])
    if len(parts.fresh) and (fresh := parts.is_fresh[titles]).any() and not fresh.all():
        # Nobody has had time to watch these, so they borrow from the candidates most like them.
        kinship = parts.cbf.similarity(titles[~fresh], titles[fresh]) ** 4 + 1e-4
        borrowed = found[np.ix_(NEEDS_RATINGS, ~fresh)] @ (kinship / kinship.sum(axis=0))
        found[np.ix_(NEEDS_RATINGS, fresh)] = borrowed
    risk = np.logaddexp(0, 3 * (reading.usual_stars - stars))
    extras: dict[str, Floats] = {"stars": -reading.between(*_CAUTION) * risk}
    if reading.blank:
        extras = {"stars": 3 * stars, "popularity": parts.popularity[titles]}
    if len(reading.inputs.titles) < _ESTABLISHED and wishes.like is None:
        extras["history"] = _own_taste(reading.inputs.enjoyed, closeness)
    if turn := wishes.adventure - ADVENTURE:
        # Either way from the middle, quality counts for more: that is the gems' floor.
        rarity = reading.between(*_OBSCURITY) * turn * parts.obscurity[titles]
        extras["adventure"] = rarity + 2 * abs(turn) * (stars - risk)
    if wishes.like is not None:
        extras["like"] = _RESEMBLANCE * parts.similarity(titles, np.array([wishes.like]))[:, 0]
    if wishes.boost is not None:
        extras["boost"] = wishes.boost[titles]
    blank = np.zeros(len(titles))
    learned = blank if reading.blank else audience.ranker.scores(found, reading.maturity)
    return Scored(titles, stars, reduce(np.add, extras.values(), learned), found, extras)


def _own_taste(enjoyed: Floats, closeness: Closeness) -> Floats:
    """Lean toward what a newcomer loved and away from what they hated, less as they rate more.

    The ranker alone gives a short history whatever everyone watches.
    """
    alike = closeness.audience + closeness.content
    loved, hated = (
        alike[:, side].max(axis=1, initial=0) for side in (enjoyed >= 1, enjoyed < HATED)
    )
    return _PERSONAL * (loved - hated) / (len(enjoyed) + 2)


def choose(reading: Reading, scored: Scored, n: int, diversity: float | None) -> Ints:
    """Return the places, within `scored`, of n good and varied picks."""
    if diversity is None:
        diversity = _BLANK_DIVERSITY if reading.blank else DIVERSITY
    pool = top(scored.scores, n + 15 if diversity <= DIVERSITY else n + 100)
    similarity = reading.parts.similarity(scored.titles[pool])
    return pool[mmr(scored.scores[pool] / _SIMILARITY_WORTH, similarity, n, diversity)]


def lead(audience: Audience, reading: Reading, scored: Scored, place: int) -> dict[str, float]:
    """Say, by source, how far one candidate's score is above that of the average candidate."""
    leads = {name: float(extra[place] - extra.mean()) for name, extra in scored.extras.items()}
    if not reading.blank:
        own, average = scored.signals[:, place], scored.signals.mean(axis=1)
        shares = audience.ranker.split(own, average, reading.maturity)
        for (source, *_), share in zip(SIGNALS, shares.tolist(), strict=True):
            leads[source] = leads.get(source, 0) + share
    return {source: share for source, share in leads.items() if share}
