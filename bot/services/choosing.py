"""From a taste and a request to picks with their reasons. Call these through `Core.compute`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import engine
from bot.services.moods import Mood, Pool
from data.catalogue.catalogue import Catalogue
from data.catalogue.series import Offer, series_order
from data.catalogue.title import Title
from data.errors import RefusalError
from data.store.marks import Mark
from data.store.tastes import Taste

PICKS = 5
DISLIKED = 2.5  # stars, at most

_WORTH_AN_EVENING = 3.0  # predicted stars
_DEPTHS = (3, 20, 200)  # times the picks wanted: series order can strike out most of a short list
_DATA_FOR = {
    "genres": "genres",
    "avoid_genres": "genres",
    "kinds": "kinds",
    "years": "years",
    "max_runtime": "runtimes",
    "max_episodes": "episode counts",
}


@dataclass(frozen=True)
class Request:
    """Everything that shapes a list besides taste. `lifts` are log odds by title id."""

    mood: Mood = field(default_factory=Mood)
    like_id: int | None = None
    adult: bool = False
    already_shown: Collection[int] = ()
    lifts: Mapping[int, float] = field(default_factory=dict)
    weigh_favourites: bool = True

    def avoiding(self, always: Sequence[str]) -> "Request":
        """Add standing dislikes, which asking for a genre by name outranks."""
        mood = self.mood
        added = [genre for genre in always if genre not in (*mood.genres, *mood.avoid_genres)]
        return replace(
            self, mood=mood.model_copy(update={"avoid_genres": (*mood.avoid_genres, *added)})
        )

    @property
    def wishes(self) -> dict[str, Any]:
        """The keywords that only the hybrid takes."""
        return {"adventure": self.mood.adventure, "like": self.like_id, "boost": self.lifts}

    def filters(self, taste: Taste) -> engine.Filters:
        """Give the engine's filters for this request."""
        pool, exclude = self.mood.pool, {*self.already_shown}
        return engine.Filters(
            **self.mood.limits,
            adult=self.adult,
            among=taste.watchlist if pool is Pool.WATCHLIST else None,
            exclude=exclude | taste.watchlist if pool is Pool.NOT_WATCHLIST else exclude,
        )


class Reason(NamedTuple):
    """The best single reason for a pick; `source` is one of `engine.Hybrid.reasons`'s."""

    source: str
    because: Title | None
    feature: str | None
    ratings: float  # how many it rests on
    mean: float


class Pick(NamedTuple):
    """A title on offer. `sequel` is the later part that it stands in for."""

    title: Title
    stars: float
    reason: Reason
    sequel: Title | None


def choose(
    model: engine.Hybrid,
    catalogue: Catalogue,
    taste: Taste,
    request: Request,
    count: int = PICKS,
    ranker: engine.Model | None = None,
) -> list[Pick]:
    """Pick up to `count` titles in series order. If there are none, the refusal says why.

    Another `ranker` changes only which titles are picked: stars and reasons stay the hybrid's.
    """
    filters, signals = request.filters(taste), taste.signals
    if lacking := filters.lacking(model.catalogue):
        raise RefusalError(
            f"The catalogue has no {_DATA_FOR[lacking[0]]} yet, so I cannot filter by them. "
            "Leave that option out."
        )
    if not request.weigh_favourites:
        signals |= {"favourites": (), "seen": taste.watched - taste.ratings.keys()}
    person = model.person(taste.ratings, **signals)

    def best(n: int) -> list[int]:
        if ranker is not None:
            return ranker.recommend(taste.ratings, n, filters=filters, **signals)["item"].tolist()
        found = model.recommend(person, n, filters=filters, **request.wishes)
        # A strict rater's next title can be a middling one, which must not head their list.
        middling = found["rating"].to_numpy() < _WORTH_AN_EVENING
        return found["item"].to_numpy()[middling.argsort(kind="stable")].tolist()

    @cache
    def stand_ins() -> Any:
        # Someone who wants part 2 from their watchlist is still offered part 1, which is not on it.
        return replace(filters, among=None).allowed(model.catalogue)

    def may_stand_in(title_id: int) -> bool:
        position = model.catalogue.ids.find(title_id)
        return position is not None and bool(stand_ins()[position])

    watched, rejected, order = taste.watched, rejected_by(taste), series_order(catalogue)
    for depth in _DEPTHS:
        ranked = best(depth * count)
        offers = list(islice(order.offers(ranked, watched, rejected, may_stand_in), count))
        if len(offers) == count or len(ranked) < depth * count:
            break
    if not offers:
        raise RefusalError(_why_nothing(model, taste, request))
    return describe(model, catalogue, taste, offers, person)


def describe(
    model: engine.Hybrid,
    catalogue: Catalogue,
    taste: Taste,
    offers: Sequence[Offer],
    person: engine.Person | None = None,
) -> list[Pick]:
    """Give each offer its predicted stars and its reason, as they stand now."""
    items = [offer.title_id for offer in offers]
    person = person or model.person(taste.ratings, **taste.signals)
    stars, reasons = model.outlook(person, items)["rating"].tolist(), model.reasons(person, items)

    def nameable(liked_id: int, pick: Title) -> Title | None:
        liked = catalogue.get(liked_id)
        return liked if liked and (pick.adult or not liked.adult) else None

    return [
        Pick(
            title,
            predicted,
            Reason(
                source,
                None if because is None else nameable(because, title),
                feature,
                ratings,
                mean,
            ),
            None if offer.stands_in_for is None else catalogue.get(offer.stands_in_for),
        )
        for offer, predicted, (source, because, feature, ratings, mean) in zip(
            offers, stars, reasons, strict=True
        )
        if (title := catalogue.get(offer.title_id))
    ]


def rejected_by(taste: Taste) -> set[int]:
    """Give the titles whose sequels a member should be spared."""
    disliked = {title_id for title_id, stars in taste.ratings.items() if stars <= DISLIKED}
    return disliked | (taste.marks[Mark.DISMISSED] - taste.ratings.keys())


def _why_nothing(model: engine.Model, taste: Taste, request: Request) -> str:
    if not len(model.catalogue):
        return "There are no titles to pick from yet. Whoever runs me needs to add a corpus."
    if request.mood.pool is Pool.WATCHLIST and not taste.watchlist:
        return "Your watchlist is empty. Add to it with /watchlist add, or from /recommend."
    if request.already_shown:
        return "That was everything that fits. Run /recommend again with fewer limits."
    spent = taste.watched | taste.marks[Mark.DISMISSED]
    phrases = request.mood.phrases()
    blamed = request.filters(taste).blocking(model.catalogue, spent)
    if limits := [f"“{phrases[name]}”" for name in blamed if name in phrases]:
        advice = "Loosen that limit." if len(limits) == 1 else "Loosen one of them."
        return f"Nothing that you have not seen fits {' with '.join(limits)}. {advice}"
    return "I have nothing left to offer: you have seen or turned down all that fits."
