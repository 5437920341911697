"""Score candidate picks: a linear blend of signals plus one small hidden layer.

Both are trained together so that a softmax over each held-out rater's candidates puts its weight
on the titles that rater went on to watch and like. The hidden layer learns when to trust which
signal; `split` still shares a score out exactly among the signals.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.arrays import Floats, ratio
from engine.hybrid.signals import SIGNALS

HIDDEN = 32
STEPS = 600
BATCH = 32
RATE = 0.02
# How hard the weights are pulled back to the untrained ones, against the gain of all the lists.
STRENGTH = 15.0
DECAY = 4.0


@dataclass(frozen=True, eq=False)
class Ranker:
    """`linear` (2, signals) is for an empty and for a long history.

    The hidden layer is `outer` (hidden,) applied to relu(`inner` @ [signals, maturity, 1]).
    """

    linear: Floats
    inner: Floats
    outer: Floats

    @classmethod
    def untrained(cls) -> Self:
        """Return the ranker for data too few to hold any out."""
        linear = np.array([weights for _, *weights in SIGNALS], np.float32).T
        return cls(linear, np.zeros((0, len(SIGNALS) + 2), np.float32), np.zeros(0, np.float32))

    @classmethod
    def fit(
        cls, signals: Floats, maturity: Floats, gains: Floats, rng: np.random.Generator
    ) -> Self:
        """Learn by Adam. `signals` is (lists, candidates, signals); `gains` lacks the last axis."""
        lists, length, width = signals.shape
        inputs = np.ones((lists, length, width + 2), np.float32)
        inputs[..., :width], inputs[..., width] = signals, maturity[:, None]
        centre, scale = inputs.mean(axis=(0, 1)), inputs.std(axis=(0, 1)) + 0.05
        centre[-1], scale[-1] = 0, 1
        inputs = (inputs - centre) / scale
        ages = np.array([1 - maturity, maturity], np.float32)
        start = cls.untrained().linear * scale[:width]
        inner = rng.normal(0, 0.2, (HIDDEN, width + 2)).astype(np.float32)
        weights = [start.copy(), inner, np.zeros(HIDDEN, np.float32)]
        means, squares = [0 * each for each in weights], [0 * each for each in weights]
        for step in range(1, STEPS + 1):
            batch = rng.integers(lists, size=BATCH)
            slopes = _slopes(weights, inputs[batch], ages[:, batch], gains[batch])
            slopes[0] += STRENGTH / lists * (weights[0] - start) / scale[:width] ** 2
            slopes[1] += DECAY / lists * weights[1]
            slopes[2] += DECAY / lists * weights[2]
            for weight, mean, square, slope in zip(weights, means, squares, slopes, strict=True):
                mean += 0.1 * (slope - mean)
                square += 0.01 * (slope**2 - square)
                size = np.sqrt(square / (1 - 0.99**step)) + 1e-8
                weight -= RATE * (1 - step / STEPS) * mean / size
        inner = inner / scale
        inner[:, -1] -= inner @ centre
        return cls(weights[0] / scale[:width], inner, weights[2])

    def scores(self, signals: Floats, maturity: float) -> Floats:
        """Turn (signals, titles) into log odds, up to a constant."""
        return self._linear(maturity) @ signals + self.outer @ np.maximum(
            self._hidden(signals, maturity), 0
        )

    def split(self, signals: Floats, reference: Floats, maturity: float) -> Floats:
        """Share out, exactly, the difference in score between two (signals,) vectors."""
        hidden, other = self._hidden(np.column_stack([signals, reference]), maturity).T
        passed = ratio(np.maximum(hidden, 0) - np.maximum(other, 0), hidden - other)
        slopes = self._linear(maturity) + (self.outer * passed) @ self.inner[:, :-2]
        return slopes * (signals - reference)

    def _linear(self, maturity: float) -> Floats:
        return (1 - maturity) * self.linear[0] + maturity * self.linear[1]

    def _hidden(self, signals: Floats, maturity: float) -> Floats:
        return self.inner[:, :-2] @ signals + (maturity * self.inner[:, -2:-1] + self.inner[:, -1:])


def _slopes(weights: list[Floats], inputs: Floats, ages: Floats, gains: Floats) -> list[Floats]:
    """Return the gradient of the softmax loss on one batch of lists."""
    linear, inner, outer = weights
    flat, signals = inputs.reshape(-1, inputs.shape[2]), inputs[..., :-2]
    hidden = np.maximum(flat @ inner.T, 0)
    scores = (signals @ (ages.T @ linear)[..., None])[..., 0] + (hidden @ outer).reshape(
        gains.shape
    )
    shares = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares *= gains.sum(axis=1, keepdims=True) / shares.sum(axis=1, keepdims=True)
    errors = (shares - gains) / len(gains)
    active = (hidden > 0).astype(np.float32)
    return [
        ages @ (errors[:, None] @ signals)[:, 0],
        outer[:, None] * (active.T @ (flat * errors.reshape(-1, 1))),
        errors.ravel() @ hidden,
    ]
