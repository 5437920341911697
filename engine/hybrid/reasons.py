"""The one reason for a pick that is both true of the model and makes sense to a film fan."""

from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Floats, Ints, cells
from engine.catalogue import FACETS, Catalogue
from engine.hybrid.parts import liked_from
from engine.hybrid.reading import Reading
from engine.hybrid.terms import neighbours_say

_RELATED = 0.2
_FEATURE_RATINGS = {"director": 2, "cast": 3, "genre": 3}


class Reason(NamedTuple):
    """`because` is an item; `ratings` and `mean` describe the ratings behind it."""

    source: str
    because: Any = None
    feature: str | None = None
    ratings: float = np.nan
    mean: float = np.nan


def reasons(reading: Reading, catalogue: Catalogue, titles: Ints) -> list[Reason]:
    """Give each title a reason, trying not to lean on the same rated title every time."""
    query, items = reading.query, catalogue.ids.values
    cited = {"title": _loved(reading), "seen": np.setdiff1d(query.seen, query.titles)}
    drives = {source: _drive(reading, titles, among) for source, among in cited.items()}

    def by_title(source: str, place: int) -> Reason | None:
        pulls = drives[source][place]
        if pulls.max(initial=0) <= 0:
            return None
        drives[source][:, best := pulls.argmax()] /= 2
        return Reason(source, items.item(cited[source][best]))

    return [
        _by_feature(reading, catalogue, title, "director")
        or by_title("title", place)
        or _by_feature(reading, catalogue, title, "cast")
        or _by_raters(reading, title)
        or by_title("seen", place)
        or _by_feature(reading, catalogue, title, "genre")
        or _by_crowd(reading, title)
        for place, title in enumerate(titles.tolist())
    ]


def _loved(reading: Reading) -> Ints:
    """Return the titles that the person rated well, and their other favourites."""
    query, liked = reading.query, liked_from(reading.parts.scale)
    bar = np.clip(query.mean(liked), liked - reading.parts.factors.unit * 0.6, liked)
    favourites = np.setdiff1d(query.favourites, query.titles[query.ratings < bar])
    return np.union1d(query.titles[query.ratings >= bar], favourites)


def _drive(reading: Reading, titles: Ints, loved: Ints) -> Floats:
    """Return (titles, loved): how well each of the person's titles accounts for each pick."""
    parts = reading.parts
    if not len(loved):
        return np.zeros((len(titles), 0))
    related = parts.similarity(titles, loved)
    rows, columns = parts.slots[loved], parts.slots[titles]
    drive = np.ones(related.shape)
    if len(parts.sharp.weights):
        cut = np.ix_(rows, columns)
        learned = np.add(*(ease.step * ease.weights[cut] for ease in (parts.sharp, parts.broad))).T
        # Off the core, likeness itself is what brings a title forward.
        drive = np.where((columns >= 0)[:, None] & (rows >= 0), learned, 0.003 * related)
    return drive * related**2 * (related >= _RELATED) * (titles[:, None] != loved)


def _by_feature(reading: Reading, catalogue: Catalogue, title: int, facet: str) -> Reason | None:
    """Find a director, actor or genre of this title that the person rates well."""
    query, best = reading.query, None
    own = cells(catalogue.features, np.array([title])).columns
    own = own[catalogue.facets[own] == FACETS.index(facet)]
    if not len(own):
        return None
    others = query.titles != title
    rated = cells(catalogue.features, query.titles[others])
    ratings = rated.spread(query.ratings[others])
    liked = liked_from(reading.parts.scale)
    bar = max(query.mean(liked), liked - reading.parts.factors.unit * (facet == "genre") / 2)
    for feature in own:
        given = ratings[rated.columns == feature]
        if len(given) >= _FEATURE_RATINGS[facet] and given.mean() >= bar:
            bar = given.mean()
            best = Reason(facet, None, catalogue.labels[feature], len(given), float(bar))
    return best


def _by_raters(reading: Reading, title: int) -> Reason | None:
    count, mean = neighbours_say(reading, title)
    parts = reading.parts
    if len(reading.query.titles) >= 3 and mean >= liked_from(parts.scale) - parts.factors.unit / 4:
        return Reason("raters", ratings=count, mean=mean)
    return None


def _by_crowd(reading: Reading, title: int) -> Reason:
    parts = reading.parts
    if parts.baseline.counts[title] < 10:
        return Reason("untried")
    if reading.reputation(np.array([title]))[0] > parts.factors.unit / 5:
        return Reason("loved")
    return Reason("popular" if parts.popularity[title] > -3 else "untried")
