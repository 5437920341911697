"""Blend the parts' opinions into a rating, a range and a chance of liking it."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from engine.arrays import Floats, Ints
from engine.hybrid.reading import Closeness, Reading
from engine.hybrid.regression import fit_logistic, fit_ridge, fit_variance, sigmoid

_UNKNOWN_VARIANCE = 0.35
_AT_ONCE = 1000
# Each opinion's source, its part, and its untrained weights for an empty and a long history.
OPINIONS = (
    ("level", "baseline", 0.4, 0.0),
    ("reputation", "baseline", 0.2, 0.1),
    ("level", "factors", 0.65, 1.0),
    ("reputation", "factors", 0.85, 0.9),
    ("title", "factors", 0.75, 1.05),
    ("raters", "ubcf", 0.15, 0.2),
    ("content", "cbf", 0.3, 0.4),
    ("kin", "cbf", 0.7, 0.7),
)
TASTE = 4


class Opinions(NamedTuple):
    """`values` (opinions, titles) are in stars from the mean rating; `variance` is (titles,)."""

    values: Floats
    variance: Floats


def opinions(reading: Reading, titles: Ints) -> Opinions:
    """Ask every part about some titles. Of an unknown one (-1), only the person's level tells."""
    factors, known = reading.parts.factors, titles >= 0
    values = np.zeros((len(OPINIONS), len(titles)))
    values[0] = values[2] = reading.usual_stars
    variance = np.full(len(titles), reading.taste.noise + _UNKNOWN_VARIANCE)
    for start in range(0, len(titles), _AT_ONCE):
        places = start + np.flatnonzero(known[start : start + _AT_ONCE])
        values[:, places] = known_opinions(
            reading, titles[places], reading.closeness(titles[places])
        )
        variance[places] = factors.variance(reading.taste, titles[places], reading.query.rater)
    return Opinions(values, variance)


def quick_opinions(reading: Reading) -> tuple[Floats, Floats]:
    """Return stars and variance for every title, from the factors alone."""
    factors, taste = reading.parts.factors, reading.taste
    stars = factors.means @ np.append(1, taste.mean[1:]).astype(np.float32) + float(taste.mean[0])
    doubt = taste.covariance[0, 0] + np.vdot(taste.covariance[1:, 1:], factors.typical)
    return stars, taste.noise / factors.steadiness + factors.doubts + float(doubt)


def known_opinions(reading: Reading, titles: Ints, closeness: Closeness) -> Floats:
    """Ask every part about titles that are all in the catalogue."""
    parts, taste, query = reading.parts, reading.taste, reading.query
    factors = parts.factors
    # Most titles that are asked about are unrated, and then there is nothing to take back.
    rater = query.rater if len(factors.influence.stored(query.rater, titles)[0]) else None
    means = factors.posteriors(titles, rater)
    values = np.empty((len(OPINIONS), len(titles)))
    values[0] = parts.baseline.level(query) / factors.unit
    values[1] = parts.reputation(titles, rater) / factors.unit
    values[2] = taste.mean[0]
    values[3] = means[:, 0]
    values[4] = means[:, 1:] @ taste.mean[1:]
    values[5] = reading.opinions[titles] / (reading.votes[titles] + 0.05) / factors.unit
    rated = slice(len(query.titles))
    values[6] = _nearby(closeness.content[:, rated] ** 2, taste.residuals)
    values[7] = _nearby(closeness.kinship[:, rated], taste.residuals)
    return values


def _nearby(weights: Floats, residuals: Floats) -> Floats:
    """Average what the factors missed over the nearest rated titles, damped toward zero."""
    total, support = np.array([residuals, np.ones(len(residuals))], np.float32) @ weights.T
    return total / (support + 1)


class Examples(NamedTuple):
    """Hidden ratings to learn from, in stars from the mean, with what the parts made of them."""

    opinions: Floats
    variance: Floats
    maturity: Floats
    truth: Floats
    say: Floats  # less for each rating of a rater who has many


@dataclass(frozen=True, eq=False)
class Blend:
    """Turns opinions into honest numbers. Everything is in stars from the mean rating.

    `weights` (2, opinions) is for an empty and for a long history. `width` and `chance` are the
    coefficients of the error's log variance and of the log odds of liking a title. `reach` is
    how many standard deviations the 80% range runs below and above.
    """

    weights: Floats
    width: Floats
    reach: Floats
    chance: Floats

    @classmethod
    def untrained(cls) -> Self:
        """Return the blend for data too few to hold any out."""
        weights = np.array([weights for _, _, *weights in OPINIONS]).T
        return cls(
            weights,
            np.array([0.1, 1, -0.1, -0.2, -0.13]),
            np.array([-1.31, 1.19]),
            np.array([0.3, 1.8, 0.4]),
        )

    @classmethod
    def fit(cls, examples: Examples, liked_from: float, raters: int) -> Self:
        """Learn from the hidden ratings of some raters, starting from the untrained blend."""
        start = cls.untrained()
        values, variance, maturity, truth, say = examples
        design = np.concatenate([values * (1 - maturity), values * maturity]).T
        # One rater's errors are far from independent, so evidence is counted in raters.
        worth = min(20 * raters / len(truth), 1.0)
        weights = fit_ridge(design, truth, worth, start.weights.ravel(), 10.0)
        stars = design @ weights
        shape = _shape(stars, variance, maturity)
        width = fit_variance(shape, (truth - stars) ** 2, worth, start.width, 100.0)
        spread = np.exp(shape @ width / 2)
        trust = raters / (raters + 100)
        ends = np.quantile((truth - stars) / spread, [0.1, 0.9], weights=say, method="inverted_cdf")
        reach = trust * ends + (1 - trust) * start.reach
        margins = _margins(stars, spread, liked_from)
        chance = fit_logistic(margins, truth >= liked_from - 1e-4, worth, start.chance, 30.0)
        return cls(weights.reshape(2, -1), width, reach, chance)

    def at(self, maturity: float) -> Floats:
        """Return the weights for one history."""
        return self.weights[0] + maturity * (self.weights[1] - self.weights[0])

    def spread(self, stars: Floats, variance: Floats, maturity: float) -> Floats:
        """Return the standard deviation of the error."""
        return np.exp(_shape(stars, variance, maturity) @ self.width / 2)

    def p_like(self, stars: Floats, spread: Floats, liked_from: float) -> Floats:
        """Return the chance of a rating of at least `liked_from`."""
        return sigmoid(_margins(stars, spread, liked_from) @ self.chance)


def _shape(stars: Floats, variance: Floats, maturity: Floats | float) -> Floats:
    stars, ones = stars.clip(-2, 2), np.ones(len(stars))
    return np.array([ones, np.log(variance), maturity * ones, stars, stars**2]).T


def _margins(stars: Floats, spread: Floats, liked_from: float) -> Floats:
    return np.array([np.ones(len(stars)), (stars - liked_from) / spread, 1 / spread]).T
