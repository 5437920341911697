"""Choosing titles for a group, and giving reasons that use only what its sharers have said."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np

import engine
from bot.services.choosing import rejected_by
from bot.services.core import Core
from bot.services.moods import Mood
from data.catalogue.catalogue import Catalogue
from data.catalogue.series import series_order
from data.catalogue.title import Kind
from data.errors import RefusalError
from data.store import nights, servers
from data.store.marks import Mark
from data.store.night_votes import Entry, Reason
from data.store.nights import WATCHED, Stage
from data.store.picks import avoided as avoided_by
from data.store.tastes import Taste, taste_of
from engine import groups
from engine.arrays import Floats

_LIKED = 4.0
_CONSIDERED = 40  # titles that MMR chooses among
_PASSED_OVER_COST = 0.2  # stars, so that a weekly night is not offered the same list again
_STRANGE_KIND_COST = 0.15  # stars for each e-fold rarer that a kind is in the group's ratings
_AVOIDED_COST = 3.0  # stars: enough to rule a genre out, unless the theme leaves nothing else
_FAVOURITES_COMPARED = 150
_ALIKE = 0.35


@dataclass(frozen=True)
class Brief:
    """Who a shortlist is for, and what it may hold."""

    tastes: Sequence[Taste]
    sharers: Collection[int]
    theme: Mood = field(default_factory=Mood)
    adult: bool = False
    most_seen: int | None = None  # by default, a quarter of those who have told me anything
    avoided: Collection[str] = ()  # genres that a guest never wants
    weights: Mapping[int, float] = field(default_factory=dict)
    watched: Collection[int] = ()  # at earlier nights
    reserved: Collection[int] = ()  # winners of other nights that are still to be watched
    passed_over: Collection[int] = ()
    listed: Sequence[Entry] = ()  # nominations and runners-up, which are on it whatever happens


class Pick(NamedTuple):
    """One of `/pick`'s titles, with each member's stars."""

    entry: Entry
    stars: dict[int, float]


def build(model: engine.Hybrid, catalogue: Catalogue, brief: Brief, size: int) -> list[Entry]:
    """Give `size` suggestions and then `brief.listed`, numbered. Call it through `Core.compute`."""
    suggested = [Entry(0, item, Reason.CROWD) for item in _choose(model, catalogue, brief, size)]
    sharers = [taste for taste in brief.tastes if taste.member_id in brief.sharers]
    entries = _with_reasons(model, sharers, suggested) + list(brief.listed)
    if raters := [taste for taste in sharers if taste.ratings]:
        stars = group_stars(model, raters, [entry.title_id for entry in entries])
        entries = [e._replace(predicted=mean) for e, mean in zip(entries, stars, strict=True)]
    return [entry._replace(number=number) for number, entry in enumerate(entries, 1)]


def picks(model: engine.Hybrid, catalogue: Catalogue, brief: Brief, size: int) -> list[Pick]:
    """Do what `build` does for a group who all share, with what each is predicted to give."""
    entries = build(model, catalogue, brief, size)
    raters = [taste for taste in brief.tastes if taste.ratings]
    stars = groups.appraise(model, _guests(raters), [entry.title_id for entry in entries]).stars
    return [
        Pick(entry, {taste.member_id: own for taste, own in zip(raters, column, strict=False)})
        for entry, column in zip(entries, stars.T.tolist(), strict=True)
    ]


def group_stars(model: engine.Hybrid, tastes: Sequence[Taste], items: Sequence[int]) -> list[float]:
    """Predict a group's mean stars for each title."""
    return groups.appraise(model, _guests(tastes), items).group_stars.tolist()


async def check_theme(core: Core, theme: Mood, adult: bool) -> None:
    """Refuse a theme that no title fits, naming the part at fault."""
    filters, known = engine.Filters(**theme.limits, adult=adult), core.models.current.catalogue
    lacking, blocking = await core.compute(
        lambda: (filters.lacking(known), filters.blocking(known))
    )
    phrases = theme.phrases()
    if named := [f"“{phrases[name]}”" for name in lacking if name in phrases]:
        raise RefusalError(f"My catalogue has no data for {' or '.join(named)}. Leave that out.")
    if named := [f"“{phrases[name]}”" for name in blocking if name in phrases]:
        raise RefusalError(f"No title I know fits {' and '.join(named)}. Loosen the theme.")


async def read_brief(
    core: Core, server_id: int, member_ids: Collection[int], theme: Mood, adult: bool
) -> Brief:
    """Read some members' tastes, and what their server has watched."""
    async with core.db.read() as connection:
        tastes = [await taste_of(connection, member_id) for member_id in member_ids]
        avoided = {genre for each in member_ids for genre in await avoided_by(connection, each)}
        sharers = set(await servers.members_of(connection, server_id, sharing=True))
        past = await nights.of_server(connection, server_id, (Stage.DECIDED, *WATCHED))
    watched = {night.winner_id for night in past if night.winner_id and night.stage in WATCHED}
    reserved = {night.winner_id for night in past if night.winner_id} - watched
    return Brief(tastes, sharers, theme, adult, avoided=avoided, watched=watched, reserved=reserved)


def _guests(tastes: Sequence[Taste], weights: Mapping[int, float] = {}) -> list[groups.Guest]:
    return [
        groups.Guest(
            taste.ratings,
            taste.member_id,
            taste.marks[Mark.SEEN] | taste.marks[Mark.FAVOURITE],
            taste.watchlist,
            taste.signals["dismissed"],
            weights.get(taste.member_id, 1.0),
        )
        for taste in tastes
    ]


def _choose(model: engine.Hybrid, catalogue: Catalogue, brief: Brief, size: int) -> list[int]:
    # Someone who has told me nothing would make every sequel look out of order.
    tastes = [taste for taste in brief.tastes if taste.ratings or any(taste.marks.values())]
    guests = _guests(tastes, brief.weights) or [groups.Guest({})]
    listed = [entry.title_id for entry in brief.listed]
    barred = [*brief.watched, *brief.reserved, *listed]
    filters = engine.Filters(**brief.theme.limits, adult=brief.adult, exclude=barred)
    most_seen = len(tastes) // 4 if brief.most_seen is None else brief.most_seen
    lifts = _lifts(model, brief)
    pool = groups.candidates(model, guests, filters.allowed(model.catalogue), most_seen, lifts)
    # The model can be a refit behind the catalogue.
    pool = [
        i
        for i in pool
        if (title := catalogue.get(i)) and title.id == i and title.adult <= brief.adult
    ]
    appraisal = groups.appraise(model, guests, pool, lifts)
    weights = [guest.weight for guest in guests]
    worth = dict(zip(pool, appraisal.worth(weights), strict=True))

    order = series_order(catalogue)
    taken = {order.franchise(title_id) for title_id in listed}
    ranked = (
        pool[at] for at in appraisal.ranking(weights) if order.franchise(pool[at]) not in taken
    )
    histories = [watched for taste in tastes if (watched := taste.watched)]
    seen_by_all = set(brief.watched) | (set.intersection(*histories) if histories else set())
    rejected = set().union(*map(rejected_by, tastes))
    # No stand-ins: a first part is in the ranking already, if it suits the group.
    offers = order.offers(ranked, seen_by_all, rejected, allowed=lambda _: False)
    items = [offer.title_id for offer in islice(offers, _CONSIDERED)]
    chosen = groups.varied(model, items, np.array([worth[item] for item in items]), size)
    return [items[at] for at in chosen]


def _lifts(model: engine.Hybrid, brief: Brief) -> Floats:
    """Lean toward the kinds of title that the group watches, and away from recent losers."""
    known = model.catalogue
    lifts = np.zeros(len(known))
    lifts[known.ids.known(brief.passed_over)] -= _PASSED_OVER_COST
    lifts[known.having("genre", *set(brief.avoided) - set(brief.theme.genres))] -= _AVOIDED_COST
    rated = [titles for taste in brief.tastes if len(titles := known.ids.known(taste.ratings))]
    for kind in Kind:
        mask = known.having("kind", kind)
        share = np.mean([mask[titles].mean() for titles in rated] or [kind is Kind.FILM])
        lifts[mask] += _STRANGE_KIND_COST * np.log(share + 0.03)
    return lifts


def _with_reasons(
    model: engine.Hybrid, sharers: Sequence[Taste], entries: Sequence[Entry]
) -> list[Entry]:
    wanted = set().union(*(taste.watchlist for taste in sharers))
    love: Counter[int] = Counter()
    for taste in sharers:
        love.update({i: round(2 * s) for i, s in taste.ratings.items() if s >= _LIKED})
    items = [entry.title_id for entry in entries]
    loved = [i for i, _ in love.most_common(_FAVOURITES_COMPARED) if i in model and i not in items]
    likeness = model.similarity([*items, *loved])[: len(items), len(items) :]
    explained = []
    for entry, alike in zip(entries, likeness, strict=True):
        if entry.title_id in wanted:
            entry = entry._replace(reason=Reason.WATCHLIST)
        elif alike.max(initial=0) >= _ALIKE:
            entry = entry._replace(reason=Reason.ALIKE, because_id=loved[alike.argmax()])
            likeness[:, alike.argmax()] = 0  # so that no two entries give the same reason
        explained.append(entry)
    return explained
