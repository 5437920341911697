"""Small regressions with a Gaussian prior around given weights, solved by Newton's method.

Shrinking toward sensible weights instead of zero is what lets the same code train on thirty
raters or on thousands. `worth` is how much one row counts; `strength` is the prior's precision.
"""

from collections.abc import Callable

import numpy as np

from engine.arrays import Floats, Mask


def sigmoid(log_odds: Floats) -> Floats:
    """Turn log odds into chances."""
    return (1 + np.tanh(log_odds / 2)) / 2


def fit_ridge(
    design: Floats, truth: Floats, worth: float, start: Floats, strength: float
) -> Floats:
    """Minimise squared error."""
    return _glm(design, lambda guess: (truth - guess, np.ones(len(guess))), worth, start, strength)


def fit_variance(
    design: Floats, squares: Floats, worth: float, start: Floats, strength: float
) -> Floats:
    """Fit the log of the expected squared error."""

    def slopes(guess: Floats) -> tuple[Floats, Floats]:
        excess = squares * np.exp(-guess)
        return (excess - 1) / 2, np.maximum(excess, 1) / 2

    return _glm(design, slopes, worth, start, strength)


def fit_logistic(
    design: Floats, happened: Mask, worth: float, start: Floats, strength: float
) -> Floats:
    """Fit log odds."""

    def slopes(guess: Floats) -> tuple[Floats, Floats]:
        return happened - sigmoid(guess), np.full(len(guess), 0.25)

    return _glm(design, slopes, worth, start, strength)


def _glm(
    design: Floats,
    slopes: Callable[[Floats], tuple[Floats, Floats]],
    worth: float,
    start: Floats,
    strength: float,
) -> Floats:
    weights = start.astype(float)
    for _ in range(20):
        slope, curvature = slopes(design @ weights)
        gradient = worth * slope @ design - strength * (weights - start)
        hessian = worth * (design.T * curvature) @ design + strength * np.eye(len(start))
        step = np.linalg.solve(hessian, gradient)
        longest = np.abs(step).max()
        weights = weights + step / max(longest, 1.0)
        if longest < 0.01:
            break
    return weights
