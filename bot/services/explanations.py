"""Why a title is predicted as it is, and why it was picked or passed over."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import engine
from bot.services.caller import Caller
from bot.services.choosing import Request, rejected_by
from bot.services.core import Core
from bot.services.predictions import Prediction, person_without, predict
from data.catalogue.catalogue import Catalogue
from data.catalogue.series import series_order
from data.catalogue.title import Title
from data.store import picks
from data.store.tastes import Taste, taste_of
from engine.models.base import Term

_NAMED_EACH_WAY = 3  # rated titles; the rest of a long history is one influence


class Influence(NamedTuple):
    """Stars added or taken away. `source` is one of `engine.Hybrid.explain`'s, or "rest"."""

    source: str
    stars: float
    title: Title | None = None  # for "title" and "seen"
    given: float | None = None  # the member's rating of that title, or similar raters' mean
    feature: str = ""  # a genre, a director and so on
    raters: int = 0


class Standing(NamedTuple):
    """Where a title stands among the picks; see `engine.PickReport`."""

    picked: bool
    rank: int | None
    barred: str | None
    terms: dict[str, float]
    watch_first: Title | None
    spoiled_by: Title | None  # an earlier part that the member disliked
    goes_with: Title | None  # the liked title that a list gives as its reason


@dataclass(frozen=True)
class Explanation:
    """`average` and the influences add up to the prediction before it is clipped to the scale."""

    prediction: Prediction
    average: float
    influences: list[Influence]  # strongest first
    parts: dict[str, float]  # the same influences, summed by part of the engine
    standing: Standing | None


async def explain(
    core: Core,
    caller: Caller,
    title: Title,
    *,
    with_standing: bool = True,
    picked_for: Request | None = None,
) -> Explanation:
    """Explain a prediction. `picked_for` is the request of a list that the title is on."""
    async with core.db.read() as connection:
        taste = await taste_of(connection, caller.member_id)
        avoided = await picks.avoided(connection, caller.member_id) if with_standing else ()
    model, catalogue = core.models.current, core.library.catalogue
    request = (picked_for or Request(adult=caller.adult)).avoiding(avoided)

    def standing(person: engine.Person) -> Standing:
        if title.id in taste.ratings:
            return Standing(False, None, "rated", {}, None, None, None)
        report = model.explain_pick(
            person, title.id, filters=request.filters(taste), **request.wishes
        )
        [reason] = model.reasons(person, [title.id])
        liked = catalogue.get(reason.because) if reason.source == "title" else None
        earlier = series_order(catalogue).earlier(title.id)
        watched, rejected = taste.watched, rejected_by(taste)
        return Standing(
            picked_for is not None,
            report.rank,
            report.barred,
            report.terms,
            next((catalogue.get(part) for part in earlier if part not in watched), None),
            next((catalogue.get(part) for part in earlier if part in rejected), None),
            liked if liked and caller.viewer.may_see(liked) else None,
        )

    def work() -> Explanation:
        person = person_without(model, taste, title)
        average, *moves = model.addends(person, title.id)
        parts: dict[str, float] = defaultdict(float)
        for term in moves:
            parts[term.part or ""] += term.contribution
        return Explanation(
            predict(model, taste, title, person),
            average.contribution,
            _influences(moves, model, catalogue, caller, taste),
            parts,
            standing(person) if with_standing else None,
        )

    return await core.compute(work)


def _influences(
    terms: list[Term], model: engine.Hybrid, catalogue: Catalogue, caller: Caller, taste: Taste
) -> list[Influence]:
    sums: dict[Influence, float] = defaultdict(float)
    by_title: dict[int, float] = defaultdict(float)
    for term in terms:
        if term.title is not None:
            by_title[term.title] += term.contribution
        elif term.source == "raters" and term.raters > 0:
            sums[Influence("raters", 0, given=term.mean, raters=int(term.raters))] += (
                term.contribution
            )
        else:
            sums[Influence(term.source, 0, feature=term.feature or "")] += term.contribution
    ordered = sorted(by_title, key=by_title.__getitem__)
    for position in {*ordered[:_NAMED_EACH_WAY], *ordered[-_NAMED_EACH_WAY:]}:
        named = catalogue.get(model.items.item(position))
        if named and caller.viewer.may_see(named):
            given = taste.ratings.get(named.id)
            sums[Influence("title" if given else "seen", 0, named, given)] = by_title.pop(position)
    if by_title:
        sums[Influence("rest", 0)] = sum(by_title.values())
    summed = [key._replace(stars=stars) for key, stars in sums.items()]
    return sorted(summed, key=lambda influence: -abs(influence.stars))
