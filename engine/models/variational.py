"""Fitting `Factors` by variational Bayes (Lim and Teh, 2007; Kim and Choi, 2014).

Raters and titles take turns. A turn multiplies the sparse ratings by the other side's packed
second moments and then solves one small system a row. Each side's prior mean is a regression on
its side information, and the prior covariances and noise levels are learned, so nothing is tuned
to a data set. Time: ratings * rank squared a sweep. Memory: rank squared floats a rater or title.
"""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import (
    Floats,
    Ints,
    Sparse,
    blocks,
    packed,
    packing,
    per_cell,
    unpacked,
    with_values,
)
from engine.dataset import Dataset
from engine.models.baseline import Baseline
from engine.models.factors import Factors, Influence
from engine.models.svd import truncated_svd

RANK = 16
SWEEPS = 10
EMBEDDING = 32
RIDGE = 30.0
NOISE_PRIOR = 15.0
TITLE_NOISE_PRIOR = 100.0
# What is believed before any data, in stars squared, and how many raters or titles that is worth.
_BIAS_VARIANCE, _FACTOR_VARIANCE, _NOISE, _BELIEF = 0.15, 0.1, 0.6, 20.0


@dataclass
class _Side:
    """Raters or titles: their ratings by row, their side information and their posteriors."""

    ratings: Sparse
    features: Floats
    noise_prior: float
    means: Floats
    covariances: Floats
    weights: Floats
    coefficients: Floats
    prior: Floats


def fit_factors(data: Dataset, kept: Ints, seed: int) -> Factors:
    """Fit the model. The raters in `kept` can later have their own ratings taken back out."""
    unit = (data.scale[1] - data.scale[0]) / 4.5
    watching, watched_by, embedding = _embeddings(data, seed)
    counts = np.log1p(data.rater_counts)
    rater_features = np.column_stack([np.ones(len(counts)), counts - 3, watching])
    rater_start, title_start = _first_guess(data, unit, seed)
    raters = _side(data.matrix, rater_features, NOISE_PRIOR, rater_start)
    by_title = data.matrix.T.tocsr()
    titles = _side(by_title, _title_features(data, watched_by), TITLE_NOISE_PRIOR, title_start)
    raters.weights /= _NOISE
    for _ in range(SWEEPS):
        _turn(titles, raters, data.mean, unit, learn_noise=_ > 0)
        noise = _turn(raters, titles, data.mean, unit)
    coefficients = raters.coefficients
    rated = np.minimum(data.rater_counts, 50)
    second = (raters.means.T * rated) @ raters.means / max(rated.sum(), 1) + _vague() / 10
    second[0], second[:, 0], second[0, 0] = 0, 0, 1
    return Factors(
        mean=data.mean,
        unit=unit,
        noise=noise,
        means=titles.means,
        covariances=packed(titles.covariances),
        steadiness=titles.weights,
        doubts=np.einsum("tij,ij->t", titles.covariances, second.astype(np.float32)),
        pulls=(embedding @ coefficients[2:]).astype(np.float32),
        start=np.array([coefficients[0] - 3 * coefficients[1], coefficients[1]]),
        precision=np.linalg.inv(raters.prior),
        influence=Influence(data.matrix[kept], raters.means[kept], raters.weights[kept]),
    )


def _vague() -> Floats:
    return np.diag([_BIAS_VARIANCE] + [_FACTOR_VARIANCE] * RANK)


def _side(ratings: Sparse, features: Floats, noise_prior: float, means: Floats) -> _Side:
    height, width = means.shape
    return _Side(
        ratings=ratings,
        features=features.astype(np.float32),
        noise_prior=noise_prior,
        means=means.astype(np.float32),
        covariances=np.zeros((height, width, width), np.float32),
        weights=np.ones(height, np.float32),
        coefficients=np.zeros((features.shape[1], width)),
        prior=_vague(),
    )


def _embeddings(data: Dataset, seed: int) -> tuple[Floats, Floats, Floats]:
    """Describe raters by what they watch and titles by who watches them, ignoring the ratings.

    The third array, (titles, width), turns any history into the first kind of description.
    """
    by_rater = 1 / np.sqrt(np.maximum(data.rater_counts, 1), dtype=np.float32)
    by_title = (np.maximum(data.title_counts, 1) ** -0.25).astype(np.float32)
    pattern = with_values(data.matrix, per_cell(data.matrix, by_rater))
    pattern.data *= by_title[pattern.indices]
    _, vectors = truncated_svd(pattern, EMBEDDING, seed, iterations=2)
    watching = pattern @ vectors
    size = np.sqrt((watching**2).sum() / max(watching.size, 1)) + 1e-9
    watched_by = (pattern.T @ watching) * by_title[:, None]
    watched_by /= np.sqrt((watched_by**2).mean(axis=1, keepdims=True)) + 1e-9
    return watching / size, watched_by, vectors * by_title[:, None] / size


def _title_features(data: Dataset, watched_by: Floats) -> Floats:
    catalogue = data.catalogue
    columns = catalogue.columns("genre", "kind", "decade")
    common = columns[np.argsort(-catalogue.features.sum(axis=0)[columns], kind="stable")[:80]]
    counts = np.log1p(data.title_counts)
    content = catalogue.features[:, common].toarray() * 2
    return np.column_stack([np.ones(len(counts)), counts, counts**2 / 4, content, watched_by])


def _first_guess(data: Dataset, unit: float, seed: int) -> tuple[Floats, Floats]:
    """Start from the damped baseline and an SVD of what it leaves."""
    matrix = data.matrix
    reputation = (Baseline.fit(data).reputation(slice(None)) / unit).astype(np.float32)
    left = with_values(matrix, (matrix.data - data.mean) / unit - reputation[matrix.indices])
    levels = (left.sum(axis=1) / (data.rater_counts + 5)).astype(np.float32)
    left.data -= per_cell(matrix, levels)
    left.data *= per_cell(matrix, (data.rater_counts.astype(np.float32) + 10) ** -0.5)
    _, vectors = truncated_svd(left, RANK, seed, iterations=2)
    tastes = left @ vectors
    tastes *= np.sqrt(_FACTOR_VARIANCE * len(tastes) / ((tastes**2).sum(axis=0) + 1e-9))
    return np.column_stack([levels, tastes]), np.column_stack([reputation, 0 * vectors])


def inverses(matrices: Floats) -> Floats:
    """Invert a stack of small positive definite matrices through their Cholesky factors.

    Stepping through all of them together is three times quicker than LAPACK on each in turn.
    """
    lower = np.ascontiguousarray(matrices.transpose(1, 2, 0))
    root = np.zeros_like(lower)
    for at in range(len(lower)):
        column = lower[at:, at] - np.einsum("ikn,kn->in", lower[at:, :at], lower[at, :at])
        root[at, at] = pivot = np.maximum(column[0], 1e-6 * lower[at, at]) ** -0.5
        lower[at:, at] = column * pivot
        root[at, :at] = -pivot * np.einsum("kn,kin->in", lower[at, :at], root[:at, :at])
    root = np.ascontiguousarray(root.transpose(2, 0, 1))
    return np.ascontiguousarray(root.transpose(0, 2, 1)) @ root


def moments(means: Floats, covariances: Floats | None, weights: Floats) -> tuple[Floats, Floats]:
    """Return the weighted first and packed second moments of [1, factors, bias]."""
    width = means.shape[1]
    first = np.column_stack([np.ones(len(means), np.float32), means[:, 1:], means[:, 0]])
    rows, columns, _ = packing(width + 1)
    second = np.empty((len(means), len(rows)), np.float32)
    source = (rows % width) * width + columns % width
    for start in range(0, len(means), 4096):
        span = slice(start, start + 4096)
        second[span] = first[span].take(rows, axis=1) * first[span].take(columns, axis=1)
        if covariances is not None:
            spread = covariances[span].reshape(-1, width * width).take(source, axis=1)
            second[span, width + 1 :] += spread[:, width + 1 :]
    second *= weights[:, None]
    return first * weights[:, None], second


def evidence(ratings: Sparse, first: Floats, second: Floats) -> tuple[Floats, Floats, Floats]:
    """Sum what centred ratings say about each row's [bias, factors].

    For a row x, its weighted squared error is constant - 2 target . x + x . gram . x; this
    returns (gram, target, constant).
    """
    width = first.shape[1] - 1
    slots = packing(width + 1)[2]
    sums = with_values(ratings, np.ones_like(ratings.data)) @ second
    crossed = ratings @ first
    squares = with_values(ratings, ratings.data**2) @ np.ascontiguousarray(first[:, 0])
    target = crossed[:, :width] - sums[:, slots[width, :width]]
    constant = squares - 2 * crossed[:, width] + sums[:, -1]
    return sums.take(slots[:width, :width], axis=1), target, constant


def _turn(side: _Side, other: _Side, mean: float, unit: float, learn_noise: bool = True) -> float:
    """Update one side's posteriors, noise levels and prior; return its typical noise."""
    first, second = moments(other.means, other.covariances, other.weights)
    expected = (side.features @ side.coefficients.astype(np.float32)).astype(np.float32)
    precision = np.linalg.inv(side.prior).astype(np.float32)
    errors = np.zeros(len(expected))
    for rows, block in blocks(side.ratings, max_rows=2000):
        centred = with_values(block, (block.data - mean) / unit)
        gram, target, constant = evidence(centred, first, second)
        weights = side.weights[rows, None]
        covariances = inverses(gram * weights[:, :, None] + precision)
        pull = target * weights + expected[rows] @ precision
        means = np.einsum("rij,rj->ri", covariances, pull)
        side.means[rows], side.covariances[rows] = means, covariances
        fitted = np.einsum("rij,rj->ri", gram, means) - 2 * target
        errors[rows] = constant + (fitted * means).sum(axis=1)
        errors[rows] += np.einsum("rij,rij->r", gram, covariances)
    counts = np.diff(side.ratings.indptr)
    _learn_prior(side, expected, counts > 0)
    noise = (errors.sum() + _BELIEF * _NOISE) / (counts.sum() + _BELIEF)
    if learn_noise:
        side.weights[:] = (side.noise_prior + counts) / (side.noise_prior * noise + errors)
        if side.noise_prior != NOISE_PRIOR:
            side.weights *= noise
    return float(noise)


def _learn_prior(side: _Side, expected: Floats, rated: Ints) -> None:
    """Regress the posteriors on the side information, and measure the spread that is left.

    A row with few ratings mostly echoes its prior, so plain EM would crawl. Weighing rows by
    how much the data shrank their variance is a Newton step to the same answer.
    """
    features, surprise = side.features[rated], (side.means - expected)[rated]
    variances = np.einsum("rii->ri", side.covariances)[rated]
    informed = np.clip(1 - variances / np.diag(side.prior), 0, 1).astype(np.float32)
    before = side.coefficients.copy()
    ridge = RIDGE * np.eye(features.shape[1])
    ridge[0, 0] = 1
    for columns in (slice(0, 1), slice(1, None)):
        weights = informed[:, columns].max(axis=1, initial=0)
        slope = features.T @ surprise[:, columns] - ridge @ before[:, columns]
        side.coefficients[:, columns] += np.linalg.solve(
            (features.T * weights) @ features + ridge, slope
        )
    change = (side.coefficients - before).astype(np.float32)
    moved = side.features @ change
    side.means[~rated] += moved[~rated]
    side.means[rated] += moved[rated] * (1 - informed)
    surprise -= moved[rated] * informed
    spread = surprise.T @ surprise + np.einsum(
        "rij,r->ij", side.covariances, rated.astype(np.float32)
    )
    side.prior = (spread + _BELIEF * _vague()) / (len(surprise) + _BELIEF)


def add_raters(factors: Factors, ratings: Sparse) -> Factors:
    """Let more raters sharpen the titles, in one step that `Factors.posteriors` can undo."""
    counts = np.diff(ratings.indptr)
    centred = with_values(ratings, (ratings.data - factors.mean) / factors.unit)
    shares = with_values(ratings, per_cell(ratings, 1 / np.sqrt(np.maximum(counts, 1))))
    expected = factors.start[0] + np.outer(np.log1p(counts), factors.start[1])
    expected += shares @ factors.pulls
    weights = 1 / (1 / factors.steadiness + factors.doubts / factors.noise)
    first, second = moments(factors.means, None, weights)
    means, trust = np.zeros(expected.shape, np.float32), np.zeros(len(counts), np.float32)
    for rows, block in blocks(centred):
        gram, target, constant = evidence(block, first, second)
        covariances = np.linalg.inv(gram / factors.noise + factors.precision)
        pull = target / factors.noise + expected[rows] @ factors.precision
        means[rows] = found = np.einsum("rij,rj->ri", covariances, pull)
        errors = constant + ((np.einsum("rij,rj->ri", gram, found) - 2 * target) * found).sum(1)
        errors += 2 * np.einsum("rij,rij->r", gram, covariances)
        trust[rows] = (NOISE_PRIOR + counts[rows]) / (NOISE_PRIOR * factors.noise + errors)
    first, second = moments(means, None, trust)
    by_title = centred.T.tocsr()
    touched = np.flatnonzero(np.diff(by_title.indptr))
    title_means, title_covariances = factors.means.copy(), factors.covariances.copy()
    for rows, block in blocks(by_title[touched]):
        titles = touched[rows]
        gram, target, _ = evidence(block, first, second)
        steadiness = factors.steadiness[titles, None]
        before = unpacked(title_covariances[titles])
        identity = np.eye(gram.shape[1], dtype=np.float32)
        after = np.linalg.solve(identity + before @ gram * steadiness[:, :, None], before)
        slope = (target - np.einsum("rij,rj->ri", gram, title_means[titles])) * steadiness
        title_means[titles] += np.einsum("rij,rj->ri", after, slope)
        title_covariances[titles] = packed(after)
    influence = Influence(ratings, means, trust)
    return replace(factors, means=title_means, covariances=title_covariances, influence=influence)
