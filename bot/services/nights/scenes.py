"""Nights as their messages need them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from math import ceil
from typing import NamedTuple

from bot.services import sharing
from bot.services.core import Core
from bot.services.moods import Mood
from bot.services.nights import shortlist
from bot.services.nights.changes import announce
from bot.services.nights.outbox import CARDS
from bot.services.nights.steps import RollCall
from bot.services.nights.verdicts import Verdict, verdict
from data.catalogue.title import Title
from data.store import night_votes, nights
from data.store.night_votes import Card, Entry
from data.store.nights import OPEN, Night, Post, Stage

PAGE_SIZE = 8
PICKS = 3


@dataclass(frozen=True)
class Scene:
    """All that the channel may be shown of a night."""

    night: Night
    guests: list[int]
    entries: list[Entry]
    titles: Mapping[int, Title]
    voters: int = 0
    raters: int = 0
    shared: list[tuple[str, Card]] = field(default_factory=list)  # sharers' names and ratings
    verdict: Verdict | None = None

    @property
    def winner(self) -> Title | None:
        """The winning title, unless its owner has erased it."""
        return self.titles.get(self.night.winner_id or 0)


class Summary(NamedTuple):
    """One line of a list of nights."""

    night: Night
    winner: Title | None
    verdict: Verdict | None = None
    card: Post | None = None


async def scene_of(core: Core, night: Night, roll: RollCall) -> Scene:
    """Read what a night's messages show."""
    async with core.db.read() as connection:
        guests = await night_votes.guests_of(connection, night.id)
        entries = await night_votes.entries_of(connection, night.id)
        voters = await night_votes.count_ballots(connection, night.id)
        cards = await night_votes.cards_of(connection, night.id)
    titles = await titles_of(core, entries)
    if night.stage != Stage.REVEALED:
        return Scene(night, guests, entries, titles, voters, len(cards))
    sharers = await _sharers(core, night.server_id, {card.member_id for card in cards}, roll)
    shared = [(sharers[card.member_id], card) for card in cards if card.member_id in sharers]
    return Scene(
        night, guests, entries, titles, 0, len(cards), shared, verdict(night, cards, sharers)
    )


async def titles_of(core: Core, entries: Collection[Entry]) -> dict[int, Title]:
    """Fetch the titles that a shortlist names."""
    return await core.library.titles(
        title_id for entry in entries for title_id in (entry.title_id, entry.because_id) if title_id
    )


async def open_nights(core: Core, server_id: int, adult: bool = False) -> list[Summary]:
    """List a server's open nights, oldest first, each with its message if it has one."""
    async with core.db.read() as connection:
        found = (await nights.of_server(connection, server_id, OPEN))[::-1]
    pairs = zip(found, await _winners(core, found, adult), strict=True)
    return [Summary(night, winner, card=await card_of(core, night)) for night, winner in pairs]


async def card_of(core: Core, night: Night) -> Post | None:
    """Find the message that carries a night at its present stage."""
    async with core.db.read() as connection:
        posts = await nights.posts_of(connection, night.id)
    kind = CARDS[Stage(night.stage)]
    return next((post for post in posts[::-1] if post.kind == kind and post.message_id), None)


async def check_messages(core: Core, server_id: int) -> None:
    """Have every open night's message redrawn, which is how a deleted one gets noticed."""
    async with core.db.write() as connection:
        for night in await nights.of_server(connection, server_id, OPEN):
            await announce(core, connection, night, None)


async def history(
    core: Core, server_id: int, adult: bool, page: int, roll: RollCall
) -> tuple[list[Summary], int, int]:
    """Give a page of the nights that had a winner, with its number and how many pages there are."""
    async with core.db.read() as connection:
        past = [night for night in await nights.of_server(connection, server_id) if night.rule]
        pages = ceil(len(past) / PAGE_SIZE)
        page = max(0, min(page, pages - 1))
        past = past[page * PAGE_SIZE : (page + 1) * PAGE_SIZE]
        cards = [await night_votes.cards_of(connection, night.id) for night in past]
    raters = {card.member_id for each in cards for card in each}
    sharers = await _sharers(core, server_id, raters, roll)
    lines = zip(past, await _winners(core, past, adult), cards, strict=True)
    return [Summary(n, winner, verdict(n, each, sharers)) for n, winner, each in lines], page, pages


async def pick(
    core: Core, server_id: int, sharers: Collection[int], theme: Mood, adult: bool
) -> tuple[list[shortlist.Pick], dict[int, Title]]:
    """Choose the best few titles for members who all share, with the titles that they name."""
    await shortlist.check_theme(core, theme, adult)
    brief = await shortlist.read_brief(core, server_id, sharers, theme, adult)
    model, catalogue = core.models.current, core.library.catalogue
    picks = await core.compute(shortlist.picks, model, catalogue, brief, PICKS)
    return picks, await titles_of(core, [each.entry for each in picks])


async def _sharers(
    core: Core, server_id: int, among: set[int], roll: RollCall
) -> Mapping[int, str]:
    return await roll(server_id, among.intersection(await sharing.sharers(core, server_id)))


async def _winners(core: Core, found: list[Night], adult: bool) -> list[Title | None]:
    titles = await core.library.titles(night.winner_id for night in found if night.winner_id)
    allowed = {asked: title for asked, title in titles.items() if adult or not title.adult}
    return [allowed.get(night.winner_id or 0) for night in found]
