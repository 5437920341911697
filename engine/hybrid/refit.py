"""The quick refit: a corpus fit, plus the titles and members' ratings of today."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from engine.arrays import Floats, Ints, Mask, Sparse, with_values
from engine.catalogue import Catalogue
from engine.dataset import Dataset
from engine.hybrid.audience import Audience, share_titles
from engine.hybrid.model import Hybrid
from engine.hybrid.parts import fit_content, fit_panel, fresh_titles, year_bins
from engine.models.factors import Factors
from engine.models.ubcf import UBCF
from engine.models.variational import add_raters


def refit(corpus_model: Hybrid, member_ratings: pd.DataFrame, titles: pd.DataFrame) -> Hybrid:
    """Return a model of `titles` that has also learned from members' ratings.

    Always start from the corpus fit, never from an earlier refit: a member who is no longer in
    `member_ratings` is then gone from the result. Afterwards `user=` means a member. Ratings of
    items that are not in `titles` are left out.
    """
    catalogue = Catalogue.from_frame(titles)
    if "item" in member_ratings:
        member_ratings = member_ratings[catalogue.ids.column(member_ratings["item"]) >= 0]
    members = Dataset.from_frame(member_ratings, catalogue, corpus_model.scale)
    if not corpus_model.counts.any():
        return Hybrid.fit(members)
    before = corpus_model.catalogue.ids.positions(catalogue.ids.values.tolist())
    counts = [_moved(each.parts.baseline.counts, before, 0) for each in corpus_model.audiences]
    holds = share_titles(catalogue.features, np.array(counts) > 0)
    audiences = tuple(
        _refit(audience, held, before, members)
        for audience, held in zip(corpus_model.audiences, holds, strict=True)
    )
    return replace(corpus_model, catalogue=catalogue, audiences=audiences)


def _refit(audience: Audience, holds: Mask, before: Ints, members: Dataset) -> Audience:
    parts, catalogue = audience.parts, members.catalogue
    ratings = _columns(members.matrix, np.where(holds, np.arange(len(holds)), -1), len(holds))
    members = replace(members, matrix=ratings)
    members = members.of_raters(np.flatnonzero(members.rater_counts))
    cbf = fit_content(catalogue)
    totals, counts = (_moved(a, before, 0) for a in (parts.baseline.totals, parts.baseline.counts))
    factors = _carry_over(parts.factors, before, counts, cbf.vectors)
    # The neighbours' offsets stay the corpus's, so that no member's rating hides in them.
    offsets = _moved(parts.ubcf.offsets, before, 0)
    added = members.matrix.sum(axis=0) - parts.baseline.mean * members.title_counts
    fresh = fresh_titles(catalogue, counts)
    return replace(
        audience,
        holds=holds,
        panel=members.raters,
        parts=replace(
            parts,
            baseline=replace(
                parts.baseline, totals=totals + added, counts=counts + members.title_counts
            ),
            ubcf=_joined(fit_panel(members, offsets), parts.ubcf, before),
            cbf=cbf,
            factors=add_raters(factors, members.matrix),
            slots=_moved(parts.slots, before, -1),
            embedding=_moved(parts.embedding, before, 0),
            years=year_bins(catalogue),
            fresh=fresh[holds[fresh]],
        ),
    )


def _moved(values: np.ndarray, before: Ints, fill: float | Floats) -> np.ndarray:
    """Put per-title values in the new catalogue's order."""
    moved = values.take(before, axis=0)
    moved[before < 0] = fill
    return moved


def _columns(matrix: Sparse, destinations: Ints, width: int) -> Sparse:
    """Move each column to its destination, or drop it where that is -1."""
    columns = destinations.astype(np.int32)[matrix.indices]
    kept = columns >= 0
    pointers = np.concatenate([[0], kept.cumsum()]).astype(np.int32)[matrix.indptr]
    arrays = (matrix.data[kept], columns[kept], pointers)
    return sparse.csr_array(arrays, shape=(matrix.shape[0], width))


def _carry_over(factors: Factors, before: Ints, counts: Floats, vectors: Sparse) -> Factors:
    """Reorder the titles, and start each new one from the known titles that resemble it."""
    means, new = _moved(factors.means, before, 0), np.flatnonzero(before < 0)
    weights = (counts / (counts + 10)).astype(np.float32)
    having = with_values(vectors, np.ones(vectors.nnz))
    typical = weights @ means / max(weights.sum(), 1)
    lifts = having.T @ ((means - typical) * weights[:, None]) / (having.T @ weights + 3)[:, None]
    means[new] = typical + with_values(vectors, vectors.data**2)[new] @ lifts
    vaguest = np.argsort(factors.doubts)[-20:]
    return replace(
        factors,
        means=means,
        covariances=_moved(factors.covariances, before, factors.covariances[vaguest].mean(axis=0)),
        steadiness=_moved(factors.steadiness, before, 1),
        doubts=_moved(factors.doubts, before, factors.doubts[vaguest].mean()),
        pulls=_moved(factors.pulls, before, 0),
    )


def _joined(members: UBCF, corpus: UBCF, before: Ints) -> UBCF:
    """Stack the corpus's panel under the members, who so keep their positions."""
    after = np.full(len(corpus.offsets), -1)
    after[before[before >= 0]] = np.flatnonzero(before >= 0)
    panel = _columns(corpus.by_rater, after, len(before))
    by_rater = sparse.vstack([members.by_rater, panel], format="csr")
    centres = np.concatenate([members.centres, corpus.centres])
    return replace(members, by_rater=by_rater, by_title=by_rater.T.tocsr(), centres=centres)
