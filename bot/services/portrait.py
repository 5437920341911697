"""A member's taste beside the crowd's."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from bot.services.caller import Caller
from bot.services.core import Core
from data.catalogue.title import Title

FEWEST_RATINGS = 5

_CROWD = 5  # ratings, before a title's mean is the crowd's opinion
_FEWEST_IN_A_GROUP = 3
_DOUBT = 5  # ratings' worth of belief that a group is nothing special
_GENRES, _DECADES, _OPINIONS = 6, 7, 3
_CONTRARY = 1.0  # stars


class Opinion(NamedTuple):
    """The member's stars for a title, and the crowd's."""

    title: Title
    stars: float
    crowd: float

    @property
    def gap(self) -> float:
        """How far above the crowd the member is."""
        return self.stars - self.crowd


class Leaning(NamedTuple):
    """The mean gap to the crowd over a genre's or a decade's titles."""

    name: str
    gap: float
    titles: int


@dataclass(frozen=True)
class Portrait:
    """`usual_gap` is None when the crowd has rated none of the member's titles."""

    spread: Counter[float]
    mean: float
    usual_gap: float | None
    genres: list[Leaning]  # best liked first
    decades: list[Leaning]  # oldest first
    championed: list[Opinion]
    resisted: list[Opinion]


async def portrait(core: Core, caller: Caller, ratings: Mapping[int, float]) -> Portrait:
    """Compare ratings, of which there must be some, with the public ratings of the same titles."""
    titles = await core.library.titles(ratings)
    return await core.compute(compare, ratings, titles, caller.viewer.may_see)


def compare(
    ratings: Mapping[int, float], titles: Mapping[int, Title], may_see: Callable[[Title], bool]
) -> Portrait:
    """Work out a portrait. A title that may not be shown counts only in the spread."""
    opinions = [
        Opinion(title, ratings[title_id], title.public_stars)
        for title_id, title in titles.items()
        if title.public_stars is not None and title.public_count >= _CROWD and may_see(title)
    ]
    usual = fmean(opinion.gap for opinion in opinions) if opinions else None
    genres = _leanings(opinions, lambda title: title.genres)
    decades = _leanings(opinions, lambda title: [f"{title.year // 10}0s"] if title.year else [])
    # The two ends are chosen with doubt, or three lucky ratings would outrank three hundred.
    genres.sort(key=lambda each: (each.gap - (usual or 0)) * each.titles / (each.titles + _DOUBT))
    if len(genres) > _GENRES:
        genres[_GENRES // 2 : -_GENRES // 2] = []
    return Portrait(
        Counter(ratings.values()),
        fmean(ratings.values()),
        usual,
        sorted(genres, key=lambda each: -each.gap),
        sorted(heapq.nlargest(_DECADES, decades, key=lambda each: each.titles)),
        _most_contrary(opinions, 1),
        _most_contrary(opinions, -1),
    )


def _leanings(opinions: list[Opinion], groups: Callable[[Title], Iterable[str]]) -> list[Leaning]:
    gaps: dict[str, list[float]] = defaultdict(list)
    for title, stars, crowd in opinions:
        for name in groups(title):
            gaps[name].append(stars - crowd)
    return [
        Leaning(name, fmean(found), len(found))
        for name, found in gaps.items()
        if len(found) >= _FEWEST_IN_A_GROUP
    ]


def _most_contrary(opinions: list[Opinion], side: int) -> list[Opinion]:
    def boldness(opinion: Opinion) -> float:
        raters = opinion.title.public_count
        return side * opinion.gap * raters / (raters + _DOUBT)

    contrary = [opinion for opinion in opinions if side * opinion.gap >= _CONTRARY]
    return heapq.nlargest(_OPINIONS, contrary, key=boldness)
