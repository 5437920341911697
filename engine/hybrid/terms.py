"""Split one prediction into addends that sum to it exactly."""

import numpy as np

from engine.arrays import cells
from engine.catalogue import FACETS, Catalogue
from engine.hybrid.audience import Audience
from engine.hybrid.reading import Reading
from engine.hybrid.stars import OPINIONS, opinions
from engine.models.base import Term

# Fewer similar raters than this might be told apart, so they count as the title's reputation.
FEWEST_RATERS = 5


def explain(audience: Audience, reading: Reading, catalogue: Catalogue, title: int) -> list[Term]:
    """List what the parts contribute to one title's rating; -1 is an unknown title."""
    factors = audience.parts.factors
    weights = audience.blend.at(reading.maturity) * factors.unit
    values = opinions(reading, np.array([title])).values[:, 0]
    terms = [Term("average", factors.mean, part="baseline")]
    for (source, part, *_), weight, value in zip(OPINIONS, weights, values, strict=True):
        if source in ("level", "reputation"):
            terms.append(Term(source, weight * value, part=part))
        elif title >= 0 and source == "title":
            terms += _titles(reading, title, weight, value)
        elif value and source == "raters":
            raters, mean = neighbours_say(reading, title)
            named = "reputation" if np.isnan(raters) else source
            terms.append(Term(named, weight * value, part=part, raters=raters, mean=mean))
        elif value and source == "kin":
            terms += _kin(reading, title, weight)
        elif value:
            terms += _content(reading, catalogue, title, weight)
    return terms


def neighbours_say(reading: Reading, title: int) -> tuple[float, float]:
    """Return how many similar raters rated a title and their mean; NaN if they are too few."""
    ubcf = reading.parts.ubcf
    _, raters, centred = cells(ubcf.by_title, np.array([title]))
    near = np.isin(raters, reading.neighbours.raters)
    if near.sum() < FEWEST_RATERS:
        return np.nan, np.nan
    mean = (centred[near] + ubcf.centres[raters[near]]).mean() + ubcf.offsets[title]
    return float(near.sum()), float(mean)


def _titles(reading: Reading, title: int, weight: float, value: float) -> list[Term]:
    factors, query = reading.parts.factors, reading.query
    own = factors.posteriors(np.array([title]), query.rater)[:, 1:]
    watched, (shares,) = factors.shares(query, reading.taste, own)
    terms = [Term("reputation", weight * (value - shares.sum()), part="factors")]
    for place, (other, share) in enumerate(zip(watched.tolist(), shares.tolist(), strict=True)):
        source = "title" if place < len(query.titles) else "seen"
        terms.append(Term(source, weight * share, other, "factors"))
    return terms


def _kin(reading: Reading, title: int, weight: float) -> list[Term]:
    rated = reading.query.titles
    kinship = reading.closeness(np.array([title])).kinship[0, : len(rated)].astype(float)
    shares = weight * kinship * reading.taste.residuals / (kinship.sum() + 1)
    return [
        Term("title", share, other, "cbf")
        for other, share in zip(rated.tolist(), shares.tolist(), strict=True)
        if share
    ]


def _content(reading: Reading, catalogue: Catalogue, title: int, weight: float) -> list[Term]:
    """Share out each rated title's pull among the features it has in common with this one."""
    cbf, rated = reading.parts.cbf, reading.query.titles
    cosines = cbf.similarity(np.array([title]), rated)[0].astype(float)
    pulls = cbf.profile(rated, cosines * reading.taste.residuals) / (cosines @ cosines + 1)
    _, features, values = cells(cbf.vectors, np.array([title]))
    return [
        Term(
            FACETS[catalogue.facets[at]],
            weight * value * pulls[at],
            None,
            "cbf",
            catalogue.labels[at],
        )
        for at, value in zip(features, values, strict=True)
        if pulls[at]
    ]
