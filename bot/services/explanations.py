"""Why a title is predicted as it is, and why it was picked or passed over."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import engine
from bot.services.caller import Caller
from bot.services.choosing import Request, rejected_by
from bot.services.core import Core
from bot.services.predictions import Prediction, history_without, predict
from data.catalogue.catalogue import Catalogue
from data.catalogue.series import series_order
from data.catalogue.title import Title
from data.store import picks
from data.store.tastes import Taste, taste_of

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

    def work() -> Explanation:
        rows = model.explain(history_without(taste, title), title.id, **taste.signals)
        terms = list(zip(*(rows[column].tolist() for column in _Term._fields), strict=True))
        average, *moves = sorted(map(_Term._make, terms), key=lambda t: t.source != "average")
        parts: dict[str, float] = defaultdict(float)
        for term in moves:
            parts[term.part] += term.contribution
        standing = None
        if with_standing:
            standing = _standing(model, catalogue, taste, title, request, picked_for is not None)
        influences = _influences(moves, catalogue, caller, taste)
        return Explanation(
            predict(model, taste, title), average.contribution, influences, parts, standing
        )

    return await core.compute(work)


class _Term(NamedTuple):
    source: str
    item: int
    contribution: float
    part: str
    feature: str
    raters: float
    mean: float


def _influences(
    terms: list[_Term], catalogue: Catalogue, caller: Caller, taste: Taste
) -> list[Influence]:
    by_title = sorted((t for t in terms if t.source in ("title", "seen")), key=lambda t: t[2])
    ends = {*by_title[:_NAMED_EACH_WAY], *by_title[-_NAMED_EACH_WAY:]}
    sums: dict[Influence, float] = defaultdict(float)
    for term in terms:
        if term.source in ("title", "seen"):
            named = catalogue.get(term.item) if term in ends else None
            key = Influence("rest", 0)
            if named and caller.viewer.may_see(named):
                key = Influence(term.source, 0, named, taste.ratings.get(named.id))
        elif term.source == "raters" and term.raters > 0:
            key = Influence("raters", 0, given=term.mean, raters=int(term.raters))
        else:
            feature = term.feature if isinstance(term.feature, str) else ""
            key = Influence(term.source, 0, feature=feature)
        sums[key] += term.contribution
    summed = [key._replace(stars=stars) for key, stars in sums.items()]
    return sorted(summed, key=lambda influence: -abs(influence.stars))


def _standing(
    model: engine.Hybrid,
    catalogue: Catalogue,
    taste: Taste,
    title: Title,
    request: Request,
    picked: bool,
) -> Standing:
    options = {**taste.signals, **request.wishes, "filters": request.filters(taste)}
    report = model.explain_pick(taste.ratings, title.id, **options)
    earlier, watched, rejected = (
        series_order(catalogue).earlier(title.id),
        taste.watched,
        rejected_by(taste),
    )
    return Standing(
        picked,
        report.rank,
        report.barred,
        dict(zip(report.terms["source"], report.terms["contribution"], strict=True)),
        next((catalogue.get(part) for part in earlier if part not in watched), None),
        next((catalogue.get(part) for part in earlier if part in rejected), None),
    )
