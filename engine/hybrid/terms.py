"""Split one prediction into addends that sum to it exactly."""

import numpy as np

from engine.arrays import cells
from engine.catalogue import FACETS, Catalogue
from engine.hybrid.audience import Audience
from engine.hybrid.reading import Reading
from engine.hybrid.stars import FEWEST_RATERS, OPINIONS, opinions
from engine.models.base import Term


def explain(audience: Audience, reading: Reading, catalogue: Catalogue, title: int) -> list[Term]:
    """List what the parts contribute to one title's rating; -1 is an unknown title."""
    factors = audience.parts.factors
    weights = audience.blend.at(reading.maturity) * factors.unit
    values = opinions(reading, np.array([title])).values[:, 0]
    terms = [Term("average", factors.mean, part="baseline")]
    for (source, part, _), weight, value in zip(OPINIONS, weights, values, strict=True):
        if source in ("level", "reputation"):
            terms.append(Term(source, weight * value, part=part))
        elif title >= 0 and source == "title":
            terms += _titles(reading, title, weight, value)
        elif value and source == "raters":
            raters, mean = neighbours_say(reading, title)
            terms.append(Term(source, weight * value, part=part, raters=raters, mean=mean))
        elif value:
            terms += _content(reading, catalogue, title, weight)
    return terms


def neighbours_say(reading: Reading, title: int) -> tuple[float, float]:
    """Return how many similar raters rated a title and their mean; NaN if they are too few."""
    raters, _, ratings = reading.neighbours
    ubcf, where = reading.parts.ubcf, ratings.columns == title
    if where.sum() < FEWEST_RATERS:
        return np.nan, np.nan
    centred = ratings.values[where] + ratings.spread(ubcf.centres[raters])[where]
    return float(where.sum()), float(centred.mean() + ubcf.offsets[title])


def _titles(reading: Reading, title: int, weight: float, value: float) -> list[Term]:
    factors, query = reading.parts.factors, reading.query
    own = factors.posteriors(np.array([title]), query.rater)[:, 1:]
    watched, (shares,) = factors.shares(query, reading.taste, own)
    terms = [Term("reputation", weight * (value - shares.sum()), part="factors")]
    for place, (other, share) in enumerate(zip(watched.tolist(), shares.tolist(), strict=True)):
        source = "title" if place < len(query.titles) else "seen"
        terms.append(Term(source, weight * share, other, "factors"))
    return terms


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
