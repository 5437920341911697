"""The classic methods by name."""

from typing import Any

from engine.dataset import Dataset
from engine.models.base import Scorer
from engine.models.baseline import Baseline
from engine.models.cbf import CBF
from engine.models.ubcf import UBCF


def fit_scorer(method: str, data: Dataset, seed: int, **parameters: Any) -> Scorer:
    """Fit one classic method."""
    if method == "baseline":
        return Baseline.fit(data, **parameters)
    if method == "ubcf":
        return UBCF.fit(data, **parameters)
    if method == "cbf":
        return CBF.fit(data, **parameters)
    if method == "cbf-mmr":
        return CBF.fit(data, **{"diversity": 0.3, **parameters})
    raise ValueError(f"unknown method {method!r}")
