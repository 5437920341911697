"""Lists of picks: making one, showing it again, and recording what the member does with it."""

import secrets
from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta

from bot.services import experiments, marks, ratings
from bot.services.caller import Caller
from bot.services.choosing import Pick, Request, choose, describe
from bot.services.core import Core
from bot.services.experiments import Variant
from bot.services.moods import Mood
from bot.services.server_lists import trending_ids
from data.catalogue.series import Offer, series_order
from data.catalogue.title import Title
from data.errors import RefusalError
from data.store import marks as stored_marks
from data.store import picks as store
from data.store import servers
from data.store.marks import Mark
from data.store.picks import PickList, StoredPick
from data.store.tastes import Taste, taste_of

# A pick that was shown and left alone makes way for others, then slowly comes back.
_SAME_SITTING = timedelta(hours=6)
_REMEMBERED = timedelta(days=30)
_HALF_LIFE = timedelta(days=5)
_REPEAT_PENALTY = 2.0
_TRENDING_LIFT = 3.0

_EVENTS = {Mark.WATCHLIST: "watchlisted", Mark.DISMISSED: "dismissed"}


@dataclass(frozen=True)
class Shown:
    """A list as it stands now. `caught_up` holds the positions whose sequel took over."""

    id: int
    picks: list[Pick]
    caught_up: set[int]
    taste: Taste
    mood: Mood
    like: Title | None
    always_avoided: tuple[str, ...]
    variant: Variant


async def recommend(
    core: Core,
    caller: Caller,
    mood: Mood,
    like_id: int | None = None,
    *,
    first_id: int | None = None,
    variant: Variant | None = None,
) -> Shown:
    """Make and record a list. With `first_id` it continues that one, without repeats."""
    now, member_id = core.clock(), caller.member_id
    variant = variant or await experiments.variant_for(core, caller)
    async with core.db.read() as connection:
        taste = await taste_of(connection, member_id)
        avoided = await store.avoided(connection, member_id)
        recent = await store.shown_since(connection, member_id, now - _REMEMBERED)
    lifts: dict[int, float] = defaultdict(float)
    for title_id, at, _ in recent:
        if now - at > _SAME_SITTING:
            lifts[title_id] = min(
                lifts[title_id], -_REPEAT_PENALTY * 0.5 ** ((now - at) / _HALF_LIFE)
            )
    if variant.trending and caller.server_id is not None:
        for title_id in await trending_ids(core, caller.server_id):
            lifts[title_id] += _TRENDING_LIFT
    if like_id is not None and like_id not in core.models.current:
        raise RefusalError("I know too little about that title to find others like it.")
    shown = {title_id for title_id, _, first in recent if first == first_id}
    request = Request(mood, like_id, caller.adult, shown, lifts, variant.favourites).avoiding(
        avoided
    )
    model, catalogue = core.models.current, core.library.catalogue
    if variant.compares_methods and (like_id is not None or mood.adventure is not None):
        variant = Variant()  # only the hybrid can honour those two, so neither side counts them
    ranker, variant = experiments.ranker_for(core, variant)

    picks = await core.compute(choose, model, catalogue, taste, request, ranker=ranker)
    made = _new_list(core, caller, mood)._replace(like_id=like_id, variant=variant.name)
    async with core.db.write(member_id) as connection:
        entries = [StoredPick(p.title.id, p.sequel.id if p.sequel else None) for p in picks]
        await store.add(connection, made._replace(first_id=first_id or made.id), entries)
        await servers.note_member(connection, caller.server_id, member_id)
    like = None if like_id is None else catalogue.get(like_id)
    return Shown(made.id, picks, set(), taste, mood, like, avoided, variant)


async def more(core: Core, caller: Caller, list_id: int) -> Shown:
    """Continue a list."""
    made, _ = await _find(core, caller, list_id)
    mood = Mood.model_validate_json(made.mood)
    return await recommend(core, caller, mood, made.like_id, first_id=made.first_id)


async def keep_mood(core: Core, caller: Caller, mood: Mood) -> int:
    """Store a mood, which is too long for a menu's id, under an id that `request_of` takes."""
    draft = _new_list(core, caller, mood)
    async with core.db.write() as connection:
        await store.add(connection, draft, [])
    return draft.id


async def request_of(core: Core, caller: Caller, list_id: int) -> Request:
    """Give what was asked of a list."""
    made, _ = await _find(core, caller, list_id)
    return Request(Mood.model_validate_json(made.mood), made.like_id, caller.adult)


async def reopen(core: Core, caller: Caller, list_id: int) -> Shown:
    """Show a list again, with stars and reasons that take in whatever has happened since."""
    made, entries = await _find(core, caller, list_id)
    async with core.db.read() as connection:
        taste = await taste_of(connection, caller.member_id)
        avoided = await store.avoided(connection, caller.member_id)
    catalogue, offers = core.library.catalogue, [_offer(entry) for entry in entries]
    return Shown(
        list_id,
        await core.compute(describe, core.models.current, catalogue, taste, offers),
        {position for position, entry in enumerate(entries) if entry.caught_up_at},
        taste,
        Mood.model_validate_json(made.mood),
        None if made.like_id is None else catalogue.get(made.like_id),
        avoided,
        experiments.variant_named(made.variant),
    )


async def open_pick(core: Core, caller: Caller, list_id: int, position: int) -> Title:
    """Note that the member looked at a pick, and give its title."""
    title = await _title_at(core, caller, list_id, position)
    async with core.db.write() as connection:
        await store.change(connection, list_id, position, opened=True)
    return title


async def rate_pick(
    core: Core, caller: Caller, list_id: int, position: int, stars: float | None
) -> None:
    """Rate a pick, or with None take the rating back."""
    title = await _title_at(core, caller, list_id, position)
    if stars is None:
        await ratings.unrate(core, caller.member_id, title)
    else:
        await ratings.rate(core, caller, title, stars)


async def mark_pick(
    core: Core, caller: Caller, list_id: int, position: int, mark: Mark, on: bool
) -> None:
    """Put a pick on one of the member's lists, or take it off."""
    title = await _title_at(core, caller, list_id, position)
    async with core.db.write() as connection:
        await marks.set_marks(core, connection, caller, mark, [title.id], on)
        if mark in _EVENTS:
            await store.change(connection, list_id, position, **{_EVENTS[mark]: on})


async def catch_up(core: Core, caller: Caller, list_id: int, position: int, on: bool) -> None:
    """Mark the parts before a pick's sequel as seen, so that it takes over, or undo that."""
    entry = (await _find(core, caller, list_id))[1][position]
    if entry.sequel_id is None or on == (entry.caught_up_at is not None):
        return
    catalogue, sequel_id, now = core.library.catalogue, entry.sequel_id, core.clock()
    earlier = await core.compute(lambda: series_order(catalogue).earlier(sequel_id))
    async with core.db.write() as connection:
        if on:
            unseen = set(earlier) - (await taste_of(connection, caller.member_id)).watched
            seen = [stored_marks.Marked(Mark.SEEN, title_id, now) for title_id in unseen]
            await stored_marks.put(connection, caller.member_id, seen)
        else:
            # Their date tells the marks that this button made from any that were there before.
            made = [
                marked.title_id
                for marked in await stored_marks.of_member(connection, caller.member_id)
                if marked.title_id in earlier and marked.at == entry.caught_up_at
            ]
            await stored_marks.remove(connection, caller.member_id, Mark.SEEN, made)
        await store.change(connection, list_id, position, caught_up_at=now if on else None)


async def keep_avoiding(core: Core, caller: Caller, list_id: int, on: bool) -> None:
    """Add the genres that a list avoids to the member's standing dislikes, or clear those."""
    mood = Mood.model_validate_json((await _find(core, caller, list_id))[0].mood)
    async with core.db.write() as connection:
        genres = {*await store.avoided(connection, caller.member_id), *mood.avoid_genres}
        await store.set_avoided(connection, caller.member_id, list(genres) if on else [])


async def _find(core: Core, caller: Caller, list_id: int) -> tuple[PickList, list[StoredPick]]:
    async with core.db.read() as connection:
        found = await store.find(connection, caller.member_id, list_id)
    if found is None:
        raise RefusalError("That list is no longer kept. Run /recommend for a new one.")
    return found


async def _title_at(core: Core, caller: Caller, list_id: int, position: int) -> Title:
    title_id = _offer((await _find(core, caller, list_id))[1][position]).title_id
    return (await core.library.titles([title_id]))[title_id]


def _offer(entry: StoredPick) -> Offer:
    if entry.caught_up_at and entry.sequel_id is not None:
        return Offer(entry.sequel_id)
    return Offer(entry.title_id, entry.sequel_id)


def _new_list(core: Core, caller: Caller, mood: Mood) -> PickList:
    now = core.clock()
    list_id = int(now.timestamp()) << 30 | secrets.randbits(30)  # sorts by time, needs no query
    written = mood.model_dump_json(exclude_defaults=True)
    return PickList(list_id, list_id, caller.member_id, caller.server_id, now, written, None, None)
