"""The hybrid's parts, fitted together on one audience's ratings."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

from engine.arrays import Floats, Ints, Mask, Sparse, per_cell, top, unit_rows, with_values
from engine.catalogue import Catalogue
from engine.dataset import Dataset, Scale
from engine.models.baseline import Baseline
from engine.models.cbf import CBF, content_vectors
from engine.models.ease import Ease, gram_matrix
from engine.models.factors import Factors
from engine.models.svd import truncated_svd
from engine.models.ubcf import UBCF
from engine.models.variational import fit_factors

PANEL_RATINGS = 600_000
LARGEST_CORE = 6000
SVD_RANK = 48
SHARP_PENALTY = 0.2
BROAD_PENALTY = 4.0
NEIGHBOURS = 60
CONTENT = {"genre": 1.0, "kind": 0.5, "decade": 0.5, "director": 1.0, "cast": 0.5, "name": 0.8}
YEARS = 200
NEARBY_YEARS = np.exp(-np.abs(np.subtract.outer(np.arange(YEARS), np.arange(YEARS))) / 2)


def liked_from(scale: Scale) -> float:
    """Return the lowest rating that counts as liking a title: 4 of 5, or 8 of 10."""
    low, high = scale
    return 0.8 * high if 0 <= low <= high / 2 else low + 0.75 * (high - low)


@dataclass(frozen=True, eq=False)
class Parts:
    """Everything learned from ratings except how to combine it.

    `slots` (titles,) is each title's place in the EASE core, or -1. `embedding` (titles, rank)
    is an SVD of who watched what. The neighbours of `ubcf` are a panel of the raters.
    """

    scale: Scale
    baseline: Baseline
    ubcf: UBCF
    cbf: CBF
    factors: Factors
    slots: Ints
    sharp: Ease
    broad: Ease
    embedding: Floats
    years: Ints
    fresh: Ints

    @classmethod
    def fit(cls, data: Dataset, panel: Ints, seed: int) -> Self:
        """Fit every part; `panel` lists the raters who may be neighbours."""
        baseline = Baseline.fit(data, adjusted=True)
        with threadpool_limits(1):  # only EASE's products are large enough to gain from threads
            factors = fit_factors(data, panel, seed)
            watched = _damped(data.matrix, np.ones(data.matrix.nnz, np.float32))
            _, embedding = truncated_svd(watched, SVD_RANK, seed, iterations=2)
        size = min(
            int(np.clip(4 * np.sqrt(data.matrix.nnz), 2000, LARGEST_CORE)), len(data.catalogue)
        )
        core = top(data.title_counts.astype(float), size)
        core = core[data.title_counts[core] > 0]
        slots = np.full(len(data.catalogue), -1)
        slots[core] = np.arange(len(core))
        gram = gram_matrix(watched[:, core])
        busy = float(gram.diagonal()[:100].sum()) / 100 + 1
        return cls(
            scale=data.scale,
            baseline=baseline,
            ubcf=fit_panel(data.of_raters(panel), baseline.reputation(slice(None))),
            cbf=fit_content(data.catalogue),
            factors=factors,
            slots=slots,
            sharp=Ease.fit(gram.copy(), SHARP_PENALTY * busy),
            broad=Ease.fit(gram, BROAD_PENALTY * busy),
            embedding=embedding,
            years=year_bins(data.catalogue),
            fresh=fresh_titles(data.catalogue, data.title_counts),
        )

    @cached_property
    def popularity(self) -> Floats:
        """Log of each title's share of the most rated title's count."""
        counts = self.baseline.counts
        return np.log((counts + 1) / (counts.max(initial=0) + 1)).astype(np.float32)

    @cached_property
    def fame(self) -> Floats:
        """A little of each title's share of the most rated title's count."""
        return 0.1 * np.exp(self.popularity)

    @cached_property
    def directions(self) -> Floats:
        """Unit vectors of who watches each title, shortened where few ratings back them."""
        counts = self.baseline.counts
        trust = np.sqrt(counts / (counts + 5), dtype=np.float32)
        return unit_rows(self.embedding) * trust[:, None]

    @cached_property
    def eras(self) -> Floats:
        """(years,): the share of all ratings that go to titles of around each year."""
        counts = np.bincount(self.years, self.baseline.counts, YEARS) + 0.1
        return NEARBY_YEARS @ counts / counts.sum()

    @cached_property
    def usual_popularity(self) -> float:
        """The popularity of the title behind the average rating."""
        return (
            float(np.average(self.popularity, weights=self.baseline.counts + 1e-9))
            if len(self.years)
            else 0.0
        )

    @cached_property
    def obscurity(self) -> Floats:
        """The reverse of popularity, levelling off where too few ratings vouch for a title."""
        counts = self.baseline.counts
        enough = max(10, counts.max(initial=0) / 100)
        return -np.log((counts + enough**2 / (counts + enough / 4)) / enough).astype(np.float32)

    @cached_property
    def merit(self) -> Floats:
        """Each title's bias in stars, damped by how few rated it."""
        return (self.baseline.reputation(slice(None)) / self.factors.unit).astype(np.float32)

    @cached_property
    def is_fresh(self) -> Mask:
        """Mark the `fresh` titles."""
        return np.isin(np.arange(len(self.slots)), self.fresh)

    @cached_property
    def core(self) -> tuple[Ints, Ints]:
        """The titles that EASE knows, and their slots."""
        titles = np.flatnonzero(self.slots >= 0)
        return titles, self.slots[titles]

    def reputation(self, titles: Ints, rater: int | None) -> Floats:
        """Return the baseline's title biases, without one rater's stored ratings."""
        baseline = self.baseline
        totals, counts = baseline.totals[titles], baseline.counts[titles] + baseline.damping
        if rater is not None:
            where, ratings = self.factors.influence.stored(rater, titles)
            totals[where] -= ratings - baseline.mean
            counts[where] -= 1
        return totals / counts

    def similarity(self, titles: Ints, others: Ints | None = None) -> Floats:
        """Return (titles, others) likeness, up to 1: half shared audience and half content."""
        own = self.directions.take(titles, axis=0)
        theirs = own if others is None else self.directions.take(others, axis=0)
        return (own @ theirs.T + self.cbf.similarity(titles, others)) / 2

    def likeness(self, title: int) -> Floats:
        """Return one title's similarity to every title."""
        content = self.cbf.vectors @ self.cbf.profile(np.array([title]), np.ones(1))
        return (self.directions @ self.directions[title] + content) / 2


def draw_panel(data: Dataset, rng: np.random.Generator) -> Ints:
    """Choose as many raters as a neighbour search can get through in a millisecond or two."""
    order = rng.permutation(np.flatnonzero(data.rater_counts))
    return np.sort(order[data.rater_counts[order].cumsum() <= PANEL_RATINGS])


def fit_panel(panel: Dataset, offsets: Floats) -> UBCF:
    """Fit the hybrid's UBCF."""
    return UBCF.fit(panel, NEIGHBOURS, shrinkage=20, overlap_power=4, offsets=offsets)


def fit_content(catalogue: Catalogue) -> CBF:
    """Fit the hybrid's CBF, in which rare features count for more."""
    return CBF(content_vectors(catalogue, CONTENT, rarity=1))


def year_bins(catalogue: Catalogue) -> Ints:
    """Count the years from 1900, with 0 for unknown."""
    return np.nan_to_num((catalogue.year - 1899).clip(1, YEARS - 1)).astype(np.intp)


def fresh_titles(catalogue: Catalogue, counts: Floats | Ints) -> Ints:
    """Find titles that lack ratings for being newer than the corpus, and have known makers."""
    years = year_bins(catalogue)
    rated_by = np.bincount(years, counts, YEARS).cumsum()
    horizon = rated_by.searchsorted(0.9995 * rated_by[-1])
    makers = catalogue.features[:, catalogue.columns("director", "cast")]
    return np.flatnonzero((years >= horizon) & (counts == 0) & (np.diff(makers.indptr) > 0))


def _damped(matrix: Sparse, values: Floats) -> Sparse:
    """Weigh rows so that a rater counts 1 / sqrt(count + 10) in the Gram matrix."""
    weights = (np.diff(matrix.indptr).astype(np.float32) + 10) ** -0.25
    return with_values(matrix, values * per_cell(matrix, weights))
