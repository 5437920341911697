"""Bayesian matrix factorisation with side information: the fitted model and its fold-in.

    (rating - mean) / unit = rater's bias + title's bias + rater's factors . title's factors + noise

Each title has a Gaussian posterior over [bias, factors]. A history is folded in by one small
solve, from a prior that depends on which titles it holds, with a noise level of its own.
`engine.models.variational` does the fitting. Memory: about rank squared / 2 floats a title.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints, Sparse, packing
from engine.dataset import Query

# How many ratings' worth of belief there is that a rater is as noisy as the average one.
_RANGE_PRIOR = 6.0
SEEN_WEIGHT = 0.5


class Taste(NamedTuple):
    """One rater's posterior over [bias, factors], and what it was made from, all in units.

    `design` (history, rank + 1) is [1, factors] of each rated title; `surprises` is each rating
    less the mean and the title's bias; `weights` is each rating's precision; `residuals` is what
    the factors leave unexplained.
    """

    mean: Floats
    covariance: Floats
    noise: float
    design: Floats
    surprises: Floats
    weights: Floats
    residuals: Floats


@dataclass(frozen=True, eq=False)
class Influence:
    """What stored raters did to the titles' posteriors, kept so that it can be taken back.

    `ratings` is (raters, titles), `means` is (raters, rank + 1) and `weights` is (raters,).
    """

    ratings: Sparse
    means: Floats
    weights: Floats

    def stored(self, rater: int | None, titles: Ints) -> tuple[Ints, Floats]:
        """Return where in `titles` the rater has a stored rating, and those ratings."""
        start, stop = (0, 0) if rater is None else self.ratings.indptr[rater : rater + 2]
        if start == stop:
            return np.empty(0, np.intp), np.empty(0)
        rated = self.ratings.indices[start:stop]
        slots = np.minimum(rated.searchsorted(titles), len(rated) - 1)
        where = np.flatnonzero(rated[slots] == titles)
        return where, self.ratings.data[start + slots[where]]


@dataclass(frozen=True, eq=False)
class Factors:
    """Title posteriors and the prior over raters.

    `means` (titles, rank + 1) and their `covariances`, which are `packed`, have the bias first.
    `steadiness` (titles,) scales the precision of each title's ratings. A rater's prior mean is
    `start` (2, rank + 1) applied to [1, log(1 + count)] plus the sum of `pulls` (titles, rank + 1)
    over the titles they watched, divided by the root of their count.
    """

    mean: float
    unit: float
    noise: float
    means: Floats
    covariances: Floats
    steadiness: Floats
    doubts: Floats
    pulls: Floats
    start: Floats
    precision: Floats
    influence: Influence

    @cached_property
    def typical(self) -> Floats:
        """(rank, rank): the second moment of the titles' factors."""
        return self.means[:, 1:].T @ self.means[:, 1:] / max(len(self.means), 1)

    def posteriors(self, titles: Ints, rater: int | None) -> Floats:
        """Return the titles' means as they would be without the rater's stored ratings."""
        means = self.means.take(titles, axis=0).astype(float)
        if rater is None:
            return means
        where, ratings = self.influence.stored(rater, titles)
        if len(where):
            own = self.influence.means[rater]
            design = np.concatenate([[1], own[1:]], dtype=np.float32)
            weights = self.influence.weights[rater] * self.steadiness[titles[where]]
            # Multiplies the packed covariances by `design` without unpacking them.
            lever = np.zeros((self.covariances.shape[1], len(design)), np.float32)
            lever[packing(len(design))[2], np.arange(len(design))] = design[:, None]
            gains = self.covariances.take(titles[where], axis=0) @ lever
            errors = (ratings - self.mean) / self.unit - own[0] - means[where] @ design
            # Sherman and Morrison's formula, run backwards.
            steps = weights * errors / np.maximum(1 - weights * (gains @ design), 0.05)
            means[where] -= gains * steps[:, None]
        return means

    def watched(self, query: Query) -> tuple[Ints, Floats, float]:
        """Return the titles that shape the prior, rated ones first, their weights and count."""
        titles, weights = query.titles, np.ones(len(query.titles))
        if len(query.seen):
            seen = np.setdiff1d(query.seen, titles)
            titles = np.concatenate([titles, seen])
            weights = np.concatenate([weights, np.full(len(seen), SEEN_WEIGHT)])
        count = float(weights @ weights)
        return titles, weights / np.sqrt(max(count, 1)), count

    def fold_in(self, query: Query) -> Taste:
        """Work out a rater's taste from their history."""
        watched, shares, count = self.watched(query)
        prior = self.start[0] + self.start[1] * np.log1p(count) + shares @ self.pulls[watched]
        design = self.posteriors(query.titles, query.rater)
        surprises = (query.ratings - self.mean) / self.unit - design[:, 0]
        design[:, 0] = 1
        precision, target = self.precision.astype(float), self.precision @ prior
        if len(query.outside):
            # Ratings of unknown titles hint at generosity, but the titles may all be good ones.
            weight = 1 / (self.noise * (1 + 2 / len(query.outside)))
            precision[0, 0] += weight
            target[0] += weight * (query.outside.mean() - self.mean) / self.unit
        weights = 1 / (self.noise / self.steadiness[query.titles] + self.doubts[query.titles])
        weighted = design.T * weights
        gram = weighted @ design
        covariance = np.linalg.inv(precision + gram)
        mean = covariance @ (target + weighted @ surprises)
        residuals = surprises - design @ mean
        misfit = float(weights @ residuals**2 + np.vdot(gram, covariance))
        noise = self.noise * (_RANGE_PRIOR + misfit) / (_RANGE_PRIOR + len(weights))
        return Taste(mean, covariance, noise, design, surprises, weights, residuals)

    def variance(self, taste: Taste, titles: Ints, rater: int | None) -> Floats:
        """Return the variance of a rating of each title around its prediction, in units."""
        noise = taste.noise / self.steadiness[titles] + self.doubts[titles]
        return noise + uncertainty(taste, self.posteriors(titles, rater))

    def shares(self, query: Query, taste: Taste, factors: Floats) -> tuple[Ints, Floats]:
        """Split the taste term of titles with these `factors` (titles, rank) over the history.

        Returns the watched titles and a (titles, watched) array in units. What it leaves over
        comes from the prior that every rater starts with.
        """
        watched, shares, _ = self.watched(query)
        # Holding the rater's bias fixed keeps their generosity out of each title's share.
        lever = factors @ np.linalg.inv(np.linalg.inv(taste.covariance)[1:, 1:])
        split = lever @ self.precision[1:] @ self.pulls[watched].T * shares
        evidence = taste.weights * (taste.surprises - taste.mean[0])
        split[:, : len(evidence)] += lever @ taste.design[:, 1:].T * evidence
        return watched, split


def uncertainty(taste: Taste, means: Floats) -> Floats:
    """Return the variance that doubt about the rater adds to titles with these means."""
    factors, covariance = means[:, 1:], taste.covariance.astype(means.dtype)
    bent = factors @ covariance[1:, 1:] + 2 * covariance[0, 1:]
    return covariance[0, 0] + np.einsum("ij,ij->i", bent, factors)
