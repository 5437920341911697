"""The hybrid's parts, fitted together on one audience's ratings."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from engine.arrays import Floats, Ints, Sparse, per_cell, top, unit_rows, with_values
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
LIKED_PENALTY = 10.0
WATCHED_PENALTY = 0.5
CONTENT = {"genre": 1.0, "kind": 0.5, "decade": 0.5, "director": 1.0, "cast": 0.5, "name": 0.8}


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
    liked: Ease
    watched: Ease
    embedding: Floats
    spectrum: Floats
    years: Ints

    @classmethod
    def fit(cls, data: Dataset, panel: Ints, seed: int) -> Self:
        """Fit every part; `panel` lists the raters who may be neighbours."""
        baseline = Baseline.fit(data, adjusted=True)
        factors = fit_factors(data, panel, seed)
        size = min(
            int(np.clip(4 * np.sqrt(data.matrix.nnz), 2000, LARGEST_CORE)), len(data.catalogue)
        )
        core = top(data.title_counts.astype(float), size)
        core = core[data.title_counts[core] > 0]
        slots = np.full(len(data.catalogue), -1)
        slots[core] = np.arange(len(core))
        watched = _damped(data.matrix, np.ones(data.matrix.nnz, np.float32))
        spectrum, embedding = truncated_svd(watched, SVD_RANK, seed, iterations=2)
        gram = gram_matrix(watched[:, core])
        heavy = Ease.fit(gram, 10 + WATCHED_PENALTY * gram.diagonal()[:100].sum() / 100)
        liked = _damped(data.matrix, data.matrix.data >= liked_from(data.scale))[:, core]
        liked.eliminate_zeros()
        return cls(
            scale=data.scale,
            baseline=baseline,
            ubcf=fit_panel(data.of_raters(panel), baseline.reputation(slice(None))),
            cbf=fit_content(data.catalogue),
            factors=factors,
            slots=slots,
            liked=Ease.fit(gram_matrix(liked), LIKED_PENALTY),
            watched=heavy,
            embedding=embedding,
            spectrum=spectrum,
            years=year_bins(data.catalogue),
        )

    @cached_property
    def popularity(self) -> Floats:
        """Log of each title's share of the most rated title's count."""
        counts = self.baseline.counts
        return np.log((counts + 1) / (counts.max(initial=0) + 1)).astype(np.float32)

    @cached_property
    def directions(self) -> Floats:
        """Unit vectors of who watches each title, shortened where few ratings back them."""
        counts = self.baseline.counts
        trust = np.sqrt(counts / (counts + 5), dtype=np.float32)
        return unit_rows(self.embedding) * trust[:, None]

    def similarity(self, titles: Ints, others: Ints) -> Floats:
        """Return (titles, others) likeness, up to 1: half shared audience and half content."""
        audience = self.directions.take(titles, axis=0) @ self.directions.take(others, axis=0).T
        return (audience + self.cbf.similarity(titles, others)) / 2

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
    return UBCF.fit(panel, 100, shrinkage=10, overlap_power=2, offsets=offsets)


def fit_content(catalogue: Catalogue) -> CBF:
    """Fit the hybrid's CBF, in which rare features count for more."""
    return CBF(content_vectors(catalogue, CONTENT, rarity=1))


def year_bins(catalogue: Catalogue) -> Ints:
    """Number the years from 1900, with 0 for unknown."""
    return np.nan_to_num((catalogue.year - 1899).clip(1, 199)).astype(np.intp)


def _damped(matrix: Sparse, values: Floats) -> Sparse:
    """Weigh rows so that a rater counts 1 / sqrt(count + 10) in the Gram matrix."""
    weights = (np.diff(matrix.indptr).astype(np.float32) + 10) ** -0.25
    return with_values(matrix, values * per_cell(matrix, weights))
