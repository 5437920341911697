"""/start: a few screens of questions. Answers live in the database, and nothing else is kept."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import islice

import engine
from bot.services import marks, ratings
from bot.services.caller import Caller
from bot.services.core import Core
from data.catalogue.catalogue import Catalogue
from data.catalogue.title import Title
from data.errors import RefusalError
from data.store import ratings as stored_ratings
from data.store.marks import Mark
from data.store.ratings import Source
from data.store.tastes import Taste
from engine.onboarding import PER_SCREEN, SCREENS, next_questions, sections


class Section(StrEnum):
    """What a member is asked about."""

    FILMS = "films"
    ANIME = "anime"
    BOTH = "both"


@dataclass(frozen=True)
class Place:
    """A screen as its buttons record it. `number` counts from 0; `before` is the last screen."""

    section: Section
    number: int
    title_ids: tuple[int, ...] = ()
    before: tuple[int, ...] = ()


@dataclass(frozen=True)
class Screen:
    """Titles to ask about, and what the member has said so far. With none, the round is over."""

    place: Place
    titles: list[Title]
    taste: Taste

    def said_unseen(self, title: Title) -> bool:
        """Say whether "haven't seen" is the standing answer."""
        return title.id in self.taste.marks[Mark.UNSEEN] and title.id not in self.taste.ratings

    @property
    def unanswered(self) -> list[Title]:
        """The titles that still wait for a tap."""
        answered = self.taste.ratings.keys() | self.taste.marks[Mark.UNSEEN]
        return [title for title in self.titles if title.id not in answered]


async def only_section(core: Core) -> Section | None:
    """Give the one section that there is to ask about, or None if the member has a choice."""
    found = await core.compute(sections, core.models.current)
    if len(found) > 1:
        return None
    return Section.ANIME if True in found else Section.FILMS


async def screen_at(core: Core, caller: Caller, place: Place) -> Screen:
    """Show a screen again, choosing its titles if it has none yet."""
    taste, catalogue = await core.taste(caller.member_id), core.library.catalogue
    if not place.title_ids:
        asked = await core.compute(_choose, core.models.current, catalogue, taste, place)
        place = Place(place.section, place.number, asked, place.before)
    titles = filter(None, map(catalogue.get, place.title_ids))
    return Screen(place, [title for title in titles if caller.viewer.may_see(title)], taste)


async def answer(
    core: Core, caller: Caller, place: Place, title_id: int, stars: float | None
) -> Screen:
    """Store stars, or with None "haven't seen", and turn the page once all on it are answered."""
    title = await core.library.visible(caller.viewer, title_id)
    if title is None:
        raise RefusalError("That title is not available to you here.")
    if stars is None:
        await _note_unseen(core, caller, title)
    else:
        await ratings.rate(core, caller, title, stars, Source.START)
    screen = await screen_at(core, caller, place)
    if stars is not None and title.id in screen.taste.marks[Mark.UNSEEN]:
        await marks.set_mark(core, caller, Mark.UNSEEN, title.id, False)
    return screen if screen.unanswered else await _after(core, caller, screen)


async def skip_rest(core: Core, caller: Caller, place: Place) -> Screen:
    """Answer "haven't seen" for whatever is unanswered, and turn the page."""
    screen = await screen_at(core, caller, place)
    async with core.db.write() as connection:
        rest = [title.id for title in screen.unanswered]
        await marks.set_marks(core, connection, caller, Mark.UNSEEN, rest, True)
    return await _after(core, caller, screen)


async def _after(core: Core, caller: Caller, screen: Screen) -> Screen:
    place = Place(screen.place.section, screen.place.number + 1, (), screen.place.title_ids)
    if place.number >= SCREENS:
        return Screen(place, [], screen.taste)
    return await screen_at(core, caller, place)


async def _note_unseen(core: Core, caller: Caller, title: Title) -> None:
    async with core.db.write() as connection:
        # This corrects a slip of the thumb, but an old screen must not delete a real rating.
        given = await stored_ratings.find(connection, caller.member_id, title.id)
        if given is not None and given.source != Source.START:
            raise RefusalError(f"You have rated {title.label} since. /unrate removes a rating.")
        await stored_ratings.remove(connection, caller.member_id, title.id)
        await marks.set_marks(core, connection, caller, Mark.UNSEEN, [title.id], True)


def _choose(
    model: engine.Hybrid, catalogue: Catalogue, taste: Taste, place: Place
) -> tuple[int, ...]:
    watched = taste.watched
    unseen = taste.marks[Mark.UNSEEN] | taste.marks[Mark.WATCHLIST] | taste.marks[Mark.DISMISSED]
    # Someone who watches both gets two of one sort and one of the other, by turns.
    anime = {Section.FILMS: 0, Section.ANIME: PER_SCREEN}.get(place.section, 1 + place.number % 2)
    asked: list[int] = []
    for is_anime, count in ((False, PER_SCREEN - anime), (True, anime)):
        if count:
            asked += next_questions(
                model,
                taste.ratings,
                unseen,
                count,
                anime=is_anime,
                seen=watched,
                skip=asked,
                user=taste.member_id,
            )
    if not asked and not sections(model):
        # With no public ratings to learn from, fame is all there is to go on.
        spent = watched | unseen
        famous = (t.id for t in catalogue.well_known if t.id not in spent and not t.adult)
        return tuple(islice(famous, PER_SCREEN))
    return tuple(asked)
