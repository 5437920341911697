"""Matinee's recommender: frames and arrays in, frames and arrays out. See docs/engine.md."""

from typing import Any, Literal, overload

import pandas as pd

from engine.catalogue import Catalogue
from engine.dataset import Dataset, Scale
from engine.diversity import mmr
from engine.filters import Filters
from engine.hybrid.model import Forecast, Hybrid, PickReport
from engine.hybrid.parts import liked_from
from engine.hybrid.person import Person
from engine.hybrid.picks import ADVENTURE, DIVERSITY
from engine.hybrid.refit import refit
from engine.hybrid.solo import PARTS
from engine.methods import fit_scorer
from engine.models.base import Model
from engine.storage import ModelFileError, load, save

__all__ = [
    "ADVENTURE",
    "DIVERSITY",
    "PARTS",
    "Filters",
    "Forecast",
    "Hybrid",
    "Model",
    "ModelFileError",
    "Person",
    "PickReport",
    "fit",
    "liked_from",
    "load",
    "mmr",
    "refit",
    "save",
]


@overload
def fit(
    ratings: pd.DataFrame,
    titles: pd.DataFrame | Catalogue,
    scale: Scale = ...,
    method: Literal["hybrid"] = ...,
    seed: int = ...,
    *,
    clip: bool = ...,
) -> Hybrid: ...
@overload
def fit(
    ratings: pd.DataFrame,
    titles: pd.DataFrame | Catalogue,
    scale: Scale = ...,
    method: str = ...,
    seed: int = ...,
    **parameters: Any,
) -> Model: ...
def fit(
    ratings: pd.DataFrame,
    titles: pd.DataFrame | Catalogue,
    scale: Scale = (0.5, 5.0),
    method: str = "hybrid",
    seed: int = 0,
    *,
    clip: bool = True,
    **parameters: Any,
) -> Model:
    """Fit a method to DataFrame[user, item, rating] and DataFrame[item, title, year, genres].

    Titles may also have kind, runtime, episodes, directors, cast and adult. `parameters` go to
    a classic method; the hybrid learns its own.
    """
    if method == "hybrid" and parameters:
        raise ValueError(f"the hybrid has no parameter {next(iter(parameters))!r}")
    catalogue = titles if isinstance(titles, Catalogue) else Catalogue.from_frame(titles)
    data = Dataset.from_frame(ratings, catalogue, scale)
    if method == "hybrid":
        return Hybrid.fit(data, seed, clip)
    scorer = fit_scorer(method, data, seed, **parameters)
    return Model(data.catalogue, data.raters, data.scale, scorer, clip)
