"""How well members agree."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from bot.services.caller import Caller
from bot.services.core import Core
from data.catalogue.title import Title
from data.store import tastes
from data.store.ratings import HALF_STARS

FEWEST_IN_COMMON = 5

_DOUBT = 10  # the titles in common at which an agreement is half believed
_LOVED = 4
_QUARREL = 1.5  # stars apart
_SHOWN = 4

# Each of the 100 ways that two people can rate one title.
_OWN, _THEIRS = (grid.ravel() for grid in np.meshgrid(HALF_STARS, HALF_STARS, indexing="ij"))


class Agreement(NamedTuple):
    """How another member's ratings compare with the caller's, on the titles both have rated."""

    member_id: int
    titles: int
    same_order: float  # the share of pairs of those titles; about a half by chance
    gap: float  # the mean distance in stars
    lean: float  # how much higher the other member rates

    @property
    def believed(self) -> float:
        """`same_order`, drawn towards chance when there are few titles behind it."""
        return 0.5 + (self.same_order - 0.5) * self.titles / (self.titles + _DOUBT)


class Verdicts(NamedTuple):
    """A title with the caller's stars, if any, and the other member's."""

    title: Title
    own: float | None
    theirs: float


@dataclass(frozen=True)
class Comparison:
    """Two members side by side. With too few titles in common there is no `agreement`."""

    in_common: int
    agreement: Agreement | None
    loves: list[Verdicts]
    quarrels: list[Verdicts]
    tips: list[Verdicts]  # what the other loves and the caller has not seen


async def closest(core: Core, member_id: int, sharers: Collection[int]) -> list[Agreement]:
    """Rank the other sharers who have enough titles in common with a member, closest first."""
    async with core.db.read() as connection:
        others = await tastes.all_ratings(connection, set(sharers) - {member_id})
    return await core.compute(agreements, (await core.taste(member_id)).ratings, others)


async def compare(core: Core, caller: Caller, other_id: int) -> Comparison:
    """Compare the caller with a member. Both must share where this is shown."""
    own, theirs = await core.taste(caller.member_id), (await core.taste(other_id)).ratings
    catalogue = core.library.catalogue  # which has no private titles

    def first(ranked: Iterable[tuple[float, int]]) -> list[Verdicts]:
        found = ((score, catalogue.get(title_id)) for score, title_id in ranked)
        shown = [(score, title) for score, title in found if title and caller.viewer.may_see(title)]
        shown.sort(key=lambda pair: (-pair[0], -pair[1].public_count, pair[1].id))
        return [Verdicts(t, own.ratings.get(t.id), theirs[t.id]) for _, t in shown[:_SHOWN]]

    def work() -> Comparison:
        both = [(i, own.ratings[i], theirs[i]) for i in own.ratings.keys() & theirs.keys()]
        given = pd.DataFrame(list(theirs.items()), columns=["item", "rating"])
        agreed = agreements(own.ratings, given.assign(user=other_id))
        unseen = theirs.keys() - own.watched - own.signals["dismissed"]
        return Comparison(
            len(both),
            agreed[0] if agreed else None,
            loves=first((a + b, i) for i, a, b in both if min(a, b) >= _LOVED),
            quarrels=first((abs(a - b), i) for i, a, b in both if abs(a - b) >= _QUARREL),
            tips=first((theirs[i], i) for i in unseen if theirs[i] >= _LOVED),
        )

    return await core.compute(work)


def agreements(own: Mapping[int, float], others: pd.DataFrame) -> list[Agreement]:
    """Compare ratings by title id with each user's in DataFrame[user, item, rating], closest first.

    Agreement goes by order, as Kendall's tau does, so a harsh and a generous rater can be twins.
    """
    both = others.assign(own=others["item"].map(own)).dropna()
    rows, member_ids = pd.factorize(both["user"])
    mine, theirs = ((both[side].to_numpy(float) * 2).round() - 1 for side in ("own", "rating"))
    tables = np.zeros((len(member_ids), len(_OWN)))  # the titles that each has in each cell
    np.add.at(tables, (rows, (mine * len(HALF_STARS) + theirs).astype(int)), 1)
    credit, lean = _credit(), _THEIRS - _OWN
    found = []
    for member_id, cells in zip(member_ids, tables, strict=True):
        if (total := int(cells.sum())) >= FEWEST_IN_COMMON:
            same = (cells @ credit @ cells - cells @ credit.diagonal()) / (total * (total - 1))
            means = (float(cells @ values / total) for values in (abs(lean), lean))
            found.append(Agreement(int(member_id), total, float(same), *means))
    return sorted(found, key=lambda each: (-each.believed, -each.titles, each.member_id))


def _credit() -> np.ndarray:
    """Score each pair of cells: 1 for the same order, 0 for the opposite, a half for one tie."""
    own, theirs = (np.sign(stars[:, None] - stars) for stars in (_OWN, _THEIRS))
    credit = 1 - abs(own - theirs) / 2
    # Two titles that one gave 5 and the other gave 1 are tied for both, yet show no agreement.
    np.fill_diagonal(credit, abs(_OWN - _THEIRS) < _QUARREL)
    return credit
