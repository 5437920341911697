"""Choosing for several people at once.

A title's worth is (1 - CAUTION) * the guests' weighted mean stars + CAUTION * the lowest of them,
which mixes the average and least-misery rules. Every figure here is in stars from 0.5 to 5,
whatever the model's scale. Memory is a float for each scanned guest and title.
"""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Floats, Ints, Mask, top
from engine.dataset import History
from engine.diversity import mmr
from engine.hybrid.model import Hybrid

CAUTION = 0.35
DIVERSITY = 0.4
MEMORY = 8  # how many nights back a lost wish counts

_UNHAPPY_BELOW = 2.75
_FADING = 0.9
_AMENDS = 5.0  # the weight that a wish lost last night adds to the usual 1
_LET_DOWN = 1.5  # stars below the happiest guest's rating
_WATCHLIST_LIFT = 0.7
_REPEAT_COST = 0.8
_OBSCURITY_COST = 0.15  # stars for each e-fold fewer ratings than a well-known title has
_WELL_KNOWN = 500
_FULL_VOICE = 5  # ratings; predictions from fewer are mostly the crowd's opinion
_POOL = 150
_MOST_SCANNED = 25  # guests whose taste is run over the whole catalogue


class Guest(NamedTuple):
    """One person's taste. `seen` is what they watched without rating it."""

    history: History
    user: Hashable = None
    seen: Collection[Any] = ()
    watchlist: Collection[Any] = ()
    dismissed: Collection[Any] = ()
    weight: float = 1.0


@dataclass(frozen=True, eq=False)
class Appraisal:
    """What a group would make of some titles.

    `stars` (guests, titles) holds each guest's own rating where there is one, and otherwise the
    prediction. `voices` (guests,) is 0 for someone with no ratings, unless nobody has any.
    """

    items: list[Any]
    stars: Floats
    lifts: Floats
    voices: Floats

    def worth(self, weights: Sequence[float]) -> Floats:
        """Return each title's worth to the group."""
        return _blend(self.stars, self.voices * weights) + self.lifts

    def ranking(self, weights: Sequence[float]) -> Ints:
        """Order the titles, best first, without any that a guest is likely to hate.

        A guest who would hate nearly everything cannot rule out their own best fifth.
        """
        order = top(self.worth(weights), len(self.items))
        if not len(order):
            return order
        stars = self.stars[self.voices > 0]
        bearable = np.minimum(_UNHAPPY_BELOW, np.quantile(stars, 0.8, axis=1, keepdims=True))
        haters = (stars < bearable).sum(axis=0)
        return order[haters[order] == haters.min()]

    @property
    def group_stars(self) -> Floats:
        """Each title's mean stars, which fairness does not tilt."""
        return np.average(self.stars, axis=0, weights=self.voices)


def weight_after(disappointments: Sequence[float]) -> float:
    """Weigh a guest by how badly their wishes lost on recent nights, latest first, 0 to 1."""
    recent = enumerate(disappointments[:MEMORY])
    return 1 + _AMENDS * sum(loss * _FADING**age for age, loss in recent)


def after_the_show(lost: float, stars: float, best: float) -> float:
    """Revise how badly a wish lost, once the guest has rated the winner.

    `best` is the highest rating of the night. A winner that they loved needs few amends.
    """
    return 0.25 * lost + 0.75 * min((best - stars) / _LET_DOWN, 1)


def appraise(
    model: Hybrid, guests: Sequence[Guest], items: Sequence[Any], lifts: Floats | None = None
) -> Appraisal:
    """Predict some titles for everyone. `lifts` adds stars, for each of `model.items`."""
    guests = guests or [Guest({})]
    forecast = model.forecast([g.history for g in guests], items, [g.user for g in guests])
    ratings, seen_by, wanted_by = forecast.rating, np.zeros(len(items)), np.zeros(len(items))
    for row, guest in enumerate(guests):
        for place, item in enumerate(items):
            if item in guest.history:
                ratings[row, place] = guest.history[item]
            seen_by[place] += item in guest.history or item in guest.seen
            wanted_by[place] += item in guest.watchlist
    titles = model.catalogue.ids.positions(items)
    known = titles >= 0
    bonus = _wishes(seen_by, wanted_by, len(guests))
    bonus[known] += (_familiarity(model) + (0 if lifts is None else lifts))[titles[known]]
    return Appraisal(list(items), _in_stars(model, ratings), bonus, _voices(guests))


def candidates(
    model: Hybrid,
    guests: Sequence[Guest],
    allowed: Mask,
    most_seen: int = 0,
    lifts: Floats | None = None,
) -> list[Any]:
    """List the allowed items that deserve a closer look.

    None was dismissed by a guest, or seen by more than `most_seen` of them.
    """
    ids = model.catalogue.ids
    allowed, seen_by, wanted_by = allowed.copy(), np.zeros(len(allowed)), np.zeros(len(allowed))
    for guest in guests:
        allowed[ids.known(guest.dismissed)] = False
        seen_by[ids.known({*guest.history, *guest.seen})] += 1
        wanted_by[ids.known(guest.watchlist)] += 1
    titles = np.flatnonzero(allowed & (seen_by <= most_seen))
    if len(titles) > _POOL:
        heard = [guest for guest in guests if guest.history] or [Guest({})]
        heard = sorted(heard, key=lambda guest: -guest.weight)[:_MOST_SCANNED]
        stars = _in_stars(model, model.forecast([guest.history for guest in heard]).rating)
        quick = _blend(stars, _voices(heard) * [guest.weight for guest in heard])
        quick += _wishes(seen_by, wanted_by, max(len(guests), 1)) + _familiarity(model)
        quick += 0 if lifts is None else lifts
        titles = titles[top(quick[titles], _POOL)]
    return model.items[titles].tolist()


def varied(model: Hybrid, items: Sequence[Any], worth: Floats, n: int) -> Ints:
    """Return the positions of n of the items that are good and unlike each other, by MMR."""
    return mmr(worth, model.similarity(items), n, DIVERSITY)


def _blend(stars: Floats, weights: Floats) -> Floats:
    mean = (weights / weights.sum()).astype(stars.dtype) @ stars
    return (1 - CAUTION) * mean + CAUTION * stars[weights > 0].min(axis=0)


def _wishes(seen_by: Floats, wanted_by: Floats, guests: int) -> Floats:
    return _WATCHLIST_LIFT * np.sqrt(wanted_by / guests) - _REPEAT_COST * seen_by / guests


def _voices(guests: Sequence[Guest]) -> Floats:
    voices = np.minimum([len(guest.history) / _FULL_VOICE for guest in guests], 1)
    return voices if voices.any() else np.ones(len(guests))


def _in_stars(model: Hybrid, ratings: Floats) -> Floats:
    low, high = map(float, model.scale)
    return (ratings - low) * (4.5 / (high - low)) + 0.5


def _familiarity(model: Hybrid) -> Floats:
    """Mark down titles that few have rated: they are hard to find, and their stars are a guess."""
    counts = model.counts + 1.0
    rank = min(_WELL_KNOWN, len(counts))
    well_known = np.sort(counts)[-rank] if rank else 1
    return _OBSCURITY_COST * np.log(np.minimum(counts / well_known, 1))
