"""Means with 95% intervals, from resampling raters.

One rater's errors move together, so the rater is the unit that is drawn. An interval is the
estimate ± Student's t times the bootstrap's standard error: percentiles of the draws would be too
narrow for the handful of raters that a small server has.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

DRAWS = 1000


class Estimate(NamedTuple):
    """A figure and the half-width of its 95% interval, which is NaN for fewer than two raters."""

    value: float
    margin: float

    @property
    def beyond_noise(self) -> bool:
        """Whether the interval leaves out zero."""
        return abs(self.value) > self.margin


@dataclass(frozen=True)
class Bootstrap:
    """Estimates from values indexed first by rater, skipping NaN.

    An estimate that would rest on fewer than `quorum` raters is NaN.
    """

    seed: int = 0
    quorum: int = 1

    def mean(self, values: pd.Series, *, root: bool = False) -> Estimate:
        """Estimate the mean, or its square root."""
        return self._estimate(values.to_frame(), np.array([1]), root)

    def difference(self, first: pd.Series, second: pd.Series, *, root: bool = False) -> Estimate:
        """Estimate first minus second over the rows that both answered, drawing them in pairs."""
        both = pd.concat([first, second], axis=1, join="inner", ignore_index=True)
        return self._estimate(both, np.array([1, -1]), root)

    def quorate(self, table: pd.DataFrame) -> pd.DataFrame:
        """Blank the columns that too few raters have a value in."""
        raters = table.notna().groupby(level=0).any().sum()
        return table.assign(**dict.fromkeys(raters.index[raters < self.quorum], np.nan))

    def _estimate(self, columns: pd.DataFrame, signs: np.ndarray, root: bool) -> Estimate:
        by_rater = columns.dropna().groupby(level=0)
        sums, counts = by_rater.sum().to_numpy(float), by_rater.size().to_numpy(float)
        raters = len(counts)
        if raters < max(self.quorum, 1):
            return Estimate(np.nan, np.nan)

        def figure(times_drawn: np.ndarray) -> np.ndarray:
            means = times_drawn @ sums / (times_drawn @ counts)[:, None]
            return (np.sqrt(means) if root else means) @ signs

        value = float(figure(np.ones((1, raters)))[0])
        if raters == 1:
            return Estimate(value, np.nan)
        error = figure(_times_drawn(raters, self.seed)).std(ddof=1) * np.sqrt(raters / (raters - 1))
        return Estimate(value, float(stdtrit(raters - 1, 0.975) * error))


@lru_cache(maxsize=2)
def _times_drawn(raters: int, seed: int) -> np.ndarray:
    """Return (DRAWS, raters): how often each rater comes up in each resample."""
    chances = np.full(raters, 1 / raters)
    return np.random.default_rng(seed).multinomial(raters, chances, DRAWS).astype(float)
