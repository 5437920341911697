"""An audience: raters who draw on the same titles, with a whole recommender of their own.

Film fans and anime fans come from different sites, rate differently and hardly overlap. One
model of both would be worse at each, so each gets its own parts, blend and ranker.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from engine.arrays import Floats, Ints, Mask, blocks, ratio, top, with_values
from engine.dataset import Dataset, Query
from engine.hybrid.parts import Parts, draw_panel, liked_from
from engine.hybrid.ranker import Ranker
from engine.hybrid.reading import Reading
from engine.hybrid.signals import CANDIDATES, promise, signals
from engine.hybrid.stars import TASTE, Blend, Examples, known_opinions
from engine.ids import Ids

_FEWEST_RATERS = 50
_FEWEST_RATINGS = 4
_MOST_HELD_OUT = 1500
_LESSONS = 1500
_DEEPEST = 3000
# With this many raters, the few held out are not worth a second fit.
_PLENTY = 30_000


class Verdict(NamedTuple):
    """Unclipped ratings with their standard deviation, 80% range and chance of being liked."""

    rating: Floats
    spread: Floats
    low: Floats
    high: Floats
    p_like: Floats


@dataclass(frozen=True, eq=False)
class Audience:
    """`holds` (titles,) marks the titles it can speak for; `panel` names its stored raters."""

    holds: Mask
    panel: Ids
    parts: Parts
    blend: Blend
    ranker: Ranker

    @classmethod
    def fit(cls, data: Dataset, holds: Mask, seed: int) -> Self:
        """Fit the parts, and learn to combine them on raters they have not seen."""
        rng = np.random.default_rng(seed)
        blend, ranker = Blend.untrained(), Ranker.untrained()
        eligible = rng.permutation(np.flatnonzero(data.rater_counts >= _FEWEST_RATINGS))
        parts = None
        if len(eligible) >= _FEWEST_RATERS:
            held = np.sort(eligible[: min(len(eligible) // 4, _MOST_HELD_OUT)])
            rest = data.without(held)
            panel = draw_panel(rest, rng)
            parts = Parts.fit(rest, panel, seed)
            with threadpool_limits(1):  # small products, which more threads only slow down
                blend, ranker = _learn(parts, data.of_raters(held), holds, rng)
        if parts is None or len(eligible) < _PLENTY:
            panel = draw_panel(data, rng)
            parts = Parts.fit(data, panel, seed)
        return cls(holds, Ids(data.raters.values[panel]), parts, blend, ranker)

    @cached_property
    def holds_all(self) -> bool:
        """Whether it speaks for every title."""
        return bool(self.holds.all())

    def rating(self, stars: Floats) -> Floats:
        """Put stars from the mean back on the rating scale."""
        return self.parts.factors.mean + self.parts.factors.unit * stars

    def verdict(self, reading: Reading, values: Floats, variance: Floats) -> Verdict:
        """Blend opinions into a full prediction."""
        stars = self.blend.at(reading.maturity) @ values
        spread = self.blend.spread(stars, variance, reading.maturity)
        below, above = self.blend.reach
        return Verdict(
            rating=self.rating(stars),
            spread=spread * self.parts.factors.unit,
            low=self.rating(stars + below * spread),
            high=self.rating(stars + above * spread),
            p_like=self.blend.p_like(stars, spread, _liked_stars(self.parts)),
        )


def _liked_stars(parts: Parts) -> float:
    return (liked_from(parts.scale) - parts.factors.mean) / parts.factors.unit


def _learn(
    parts: Parts, held: Dataset, holds: Mask, rng: np.random.Generator
) -> tuple[Blend, Ranker]:
    """Show the parts some of each held-out rater's ratings, and learn to foresee the rest."""
    examples, lists = [], []
    matrix, factors = held.matrix, parts.factors
    guide = Blend.untrained()
    for lesson in range(min(_LESSONS, 5 * len(held.raters))):
        rater = lesson % len(held.raters)
        cells = rng.permutation(np.arange(*matrix.indptr[rater : rater + 2]))
        most = int(0.8 * len(cells))
        count = most if rng.random() < 0.4 else min(int(np.exp(rng.uniform(0.5, 3.5))), most)
        titles, ratings = matrix.indices[cells].astype(np.intp), matrix.data[cells].astype(float)
        reading = Reading(parts, Query(titles[:count], ratings[:count]))
        quick = np.where(holds, promise(reading), -np.inf)
        quick[titles[:count]] = -np.inf
        ranked = top(quick, min(_DEEPEST, holds.sum() - count))
        # A few long shots teach the ranker about the titles that narrow filters bring up.
        deep = np.exp(rng.uniform(np.log(CANDIDATES), np.log(_DEEPEST), 30)).astype(int)
        candidates = np.resize(
            np.append(ranked[:CANDIDATES], ranked[deep[deep < len(ranked)]]), CANDIDATES + 30
        )
        hidden = titles[count : count + 60]
        both = np.concatenate([hidden, candidates])
        closeness = reading.closeness(both)
        values = known_opinions(reading, both, closeness)
        variance = factors.variance(reading.taste, hidden, None)
        truth = (ratings[count:] - factors.mean) / factors.unit
        asked = len(hidden)
        maturity, say = np.full(asked, reading.maturity), np.full(asked, asked**-0.5)
        examples.append((values[:, :asked], variance, maturity, truth[:asked], say))
        gains = np.zeros(len(holds))
        gains[titles[count:]] = 0.6 + 0.4 * (ratings[count:] >= liked_from(held.scale))
        gains = gains[candidates] / np.sqrt(gains.sum())
        found = signals(
            reading, both, closeness, guide.at(reading.maturity) @ values, values[TASTE]
        )
        lists.append((found[:, asked:].T, reading.maturity, gains))
    joined = Examples(*(np.concatenate(column, axis=-1) for column in zip(*examples, strict=True)))
    blend = Blend.fit(joined, _liked_stars(parts), len(held.raters))
    columns = [np.array(column, np.float32) for column in zip(*lists, strict=True)]
    return blend, Ranker.fit(columns[0], columns[1], columns[2], rng)


def find_audiences(data: Dataset) -> list[Ints]:
    """Group raters: mostly-anime raters apart from the rest, and islands that share no titles.

    Groups too small to learn from join the largest. Film audiences come first, by size.
    """
    from scipy.sparse.csgraph import connected_components

    matrix, height = data.matrix, len(data.raters)
    if height < 2 * _FEWEST_RATERS:
        return [np.arange(height)]
    anime = np.zeros(height, bool)
    for rows, block in blocks(matrix):
        marks = with_values(block, data.catalogue.anime[block.indices])
        anime[rows] = marks.sum(axis=1) > data.rater_counts[rows] / 2
    # A few titles a rater are enough to connect an island, and keep the graph small.
    raters = np.arange(height).repeat(8)
    steps = np.random.default_rng(0).random(len(raters)) * data.rater_counts[raters]
    titles = matrix.indices[matrix.indptr[raters] + steps.astype(int)]
    nodes = height + 2 * len(data.catalogue)
    edges = (raters, height + 2 * titles + anime[raters])
    graph = sparse.csr_array((np.ones(len(raters)), edges), shape=(nodes, nodes))
    islands = connected_components(graph, directed=False)[1][:height]
    sizes = np.bincount(islands, data.rater_counts)
    real = (np.bincount(islands) >= _FEWEST_RATERS) & (sizes >= 100 * _FEWEST_RATERS)
    real[sizes.argmax()] = True
    for side in (anime, ~anime):
        homes = islands[side & real[islands]]
        islands[side & ~real[islands]] = (
            homes[sizes[homes].argmax()] if len(homes) else sizes.argmax()
        )
    groups = [np.flatnonzero(islands == island) for island in np.flatnonzero(real)]
    return sorted(groups, key=lambda rows: (anime[rows].mean() > 0.5, -sizes[islands[rows[0]]]))


def share_titles(features: sparse.csr_array, rated: Mask) -> Mask:
    """Extend (audiences, titles) marks so that each unrated title joins those most like it."""
    typical = ratio(rated @ features, np.maximum(rated.sum(axis=1, keepdims=True), 1.0))
    typical /= typical.sum(axis=0) + 0.02
    holds = rated.copy()
    strays = np.flatnonzero(~rated.any(axis=0))
    holds[(features[strays] @ typical.T).argmax(axis=1), strays] = True
    return holds
