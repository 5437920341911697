"""The classic methods by name, and mixes of them."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from engine.dataset import Dataset
from engine.models.base import Scorer
from engine.models.baseline import Baseline
from engine.models.cbf import CBF
from engine.models.filled_svd import FilledSVD
from engine.models.mix import Mix
from engine.models.popular import Popular
from engine.models.regression import TitleRegression, UserRegression
from engine.models.tree import TreeGrower
from engine.models.ubcf import UBCF
from engine.models.uniform import Uniform
from engine.models.vote import NeighbourVote


@dataclass(frozen=True)
class Method:
    """How to fit a method. A `slow` one fits a model of its own for every history or title."""

    fit: Callable[..., Scorer]
    summary: str
    slow: bool = False

    @property
    def parameters(self) -> dict[str, Any]:
        """The method's parameters and their defaults."""
        listed = list(inspect.signature(self.fit).parameters.values())
        return {parameter.name: parameter.default for parameter in listed[1:]}


METHODS = {
    "baseline": Method(Baseline.fit, "The average, moved by the title's and the rater's own."),
    "popular": Method(Popular.fit, "The titles most raters put above their own average."),
    "random": Method(Uniform.fit, "Random ratings: the floor."),
    "ubcf": Method(UBCF.fit, "What the nearest raters gave, with textbook settings."),
    "neighbour-vote": Method(NeighbourVote.fit, "The nearest raters vote titles up or down."),
    "cbf": Method(CBF.fit, "The rater's own ratings of titles with the same genres."),
    "cbf-mmr": Method(partial(CBF.fit, diversity=0.3), "The same, with lists made varied."),
    "svd": Method(FilledSVD.fit, "A low-rank picture of the ratings, gaps filled with means."),
    "user-regression": Method(UserRegression.fit, "A regression on other raters.", slow=True),
    "title-regression": Method(TitleRegression.fit, "A regression on other titles.", slow=True),
    "tree": Method(TreeGrower.fit, "Each rater's decision tree for High or Low.", slow=True),
}
MIXES = {"ubcf+random": "0.8*ubcf+0.2*random", "ubcf+popular": "0.7*ubcf+0.3*popular"}


def members(method: str) -> dict[str, float]:
    """Read a name, or a mix such as "0.6*svd+0.4*cbf", as names and weights (1 unless given)."""
    weights: dict[str, float] = {}
    for term in MIXES.get(method, method).split("+"):
        number, _, name = (part.strip() for part in term.rpartition("*"))
        if name not in METHODS:
            known = ", ".join(["hybrid", *METHODS, *MIXES])
            raise ValueError(
                f"unknown method {name!r}{'' if name == method else ' in a mix'}; choose from "
                f"{known}, or mix classic methods as in 0.6*svd+0.4*cbf"
            )
        try:
            weight = float(number or 1)
        except ValueError:
            weight = math.nan
        if not 0 < weight < math.inf:
            raise ValueError(f"the weight of {name} must be a number above 0, not {number!r}")
        weights[name] = weights.get(name, 0) + weight
    return weights


def parameters_of(method: str) -> dict[str, Any]:
    """Return the parameters that a method or mix takes, with their defaults."""
    return {k: v for name in members(method) for k, v in METHODS[name].parameters.items()}


def fit_scorer(method: str, data: Dataset, seed: int, **parameters: Any) -> Scorer:
    """Fit one classic method or mix. In a mix, a parameter goes to each member that takes it."""
    if strays := parameters.keys() - parameters_of(method).keys():
        raise ValueError(f"{method} has no parameter {min(strays)!r}")
    given = {"seed": seed, **parameters}
    fitted = {}
    for name, weight in members(method).items():
        member = METHODS[name]
        taken = given.keys() & member.parameters.keys()
        fitted[member.fit(data, **{key: given[key] for key in taken})] = weight
    return Mix(fitted) if len(fitted) > 1 else next(iter(fitted))
