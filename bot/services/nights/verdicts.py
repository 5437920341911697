"""The rating card, and what the group made of a title."""

from collections.abc import Collection, Sequence
from statistics import fmean
from typing import NamedTuple

from bot.services.core import Core
from bot.services.nights import schedule
from bot.services.nights.changes import changing, find, require, touch
from bot.services.predictions import predict
from data.catalogue.matching import Mention
from data.catalogue.title import Title
from data.errors import RefusalError
from data.store import forecasts, night_votes, nights, ratings, servers
from data.store.database import Connection
from data.store.night_votes import Card
from data.store.nights import Night, Stage
from engine import groups

FEWEST_HIDDEN = 3  # private ratings that an average needs before it gives none of them away


class Verdict(NamedTuple):
    """The mean of some ratings, and of what had been predicted for them."""

    stars: float
    predicted: float
    raters: int


async def rate(
    core: Core, server_id: int, night_id: int, member_id: int, stars: float
) -> tuple[Night, Title]:
    """Hold a rating for the reveal. Until then it is not among the member's ratings."""
    if stars not in ratings.HALF_STARS:
        raise RefusalError("A rating is a number of half stars from 0.5 to 5.")
    night = await find(core, server_id, night_id)
    require(night, Stage.RATING)
    title = (await core.library.titles([night.winner_id or 0])).get(night.winner_id or 0)
    if title is None:
        raise RefusalError("The member who added that title has erased it.")
    guess = await core.compute(predict, core.models.current, await core.taste(member_id), title)
    now = core.clock()
    async with changing(core, server_id, night_id, Stage.RATING) as (connection, night):
        card = Card(member_id, stars, now, guess.stars, guess.low, guess.high)
        await night_votes.put_card(connection, night_id, card)
        await servers.note_member(connection, server_id, member_id)
        raters = {card.member_id for card in await night_votes.cards_of(connection, night_id)}
        if raters.issuperset(await night_votes.guests_of(connection, night_id)):
            night.due_at = min(night.due_at or now, now + schedule.LAST_CALL)
            await nights.save(connection, night, "due_at")
        await touch(core, connection, night)
    return night, title


async def settle(core: Core, connection: Connection, night: Night, title: Title | None) -> None:
    """Turn the held ratings into members' own, and fix the average if private ones can be in it.

    That average is never worked out again, since watching it change would reveal a rating.
    """
    cards = await night_votes.cards_of(connection, night.id)
    sharers = set(await servers.members_of(connection, night.server_id, sharing=True))
    if sum(card.member_id not in sharers for card in cards) >= FEWEST_HIDDEN:
        night.verdict_stars, night.verdict_predicted, night.verdict_count = _mean(cards)
    lost = await night_votes.losses_of(connection, night.id)
    best = max((card.stars for card in cards), default=0)
    revised = {
        c.member_id: groups.after_the_show(lost.get(c.member_id, 0), c.stars, best) for c in cards
    }
    await night_votes.note_losses(connection, night.id, revised)
    if title is not None and night.winner_id is not None:
        for card in cards:
            await _keep(core, connection, night, title, card)


def verdict(night: Night, cards: Sequence[Card], sharers: Collection[int]) -> Verdict | None:
    """Give the average that may be shown for a night, if there is one."""
    if night.verdict_stars and night.verdict_predicted and night.verdict_count:
        return Verdict(night.verdict_stars, night.verdict_predicted, night.verdict_count)
    shared = [card for card in cards if card.member_id in sharers]
    return _mean(shared) if shared and night.stage == Stage.REVEALED else None


async def show_again(core: Core, server_id: int, night_id: int) -> Night:
    """Redraw a reveal, for someone who has just begun to share."""
    async with changing(core, server_id, night_id, *Stage) as (connection, night):
        await touch(core, connection, night)
    return night


def _mean(cards: Sequence[Card]) -> Verdict:
    stars, predicted = fmean(c.stars for c in cards), fmean(c.predicted for c in cards)
    return Verdict(stars, predicted, len(cards))


async def _keep(core: Core, connection: Connection, night: Night, title: Title, card: Card) -> None:
    member_id = card.member_id
    if title.owner_id not in (None, member_id):
        # A private title goes when its owner does, and must not take others' ratings with it.
        [title] = await core.library.add_private_many(connection, member_id, [Mention.of(title)])
    previous = await ratings.find(connection, member_id, title.id)
    if previous is None or previous.at <= card.at:
        await ratings.put(connection, member_id, [ratings.Rating(title.id, card.stars, card.at)])
    if previous is None:
        guess = card.predicted, card.low, card.high
        forecast = forecasts.Forecast(member_id, title.id, night.server_id, card.at, *guess)
        await forecasts.record(connection, forecast)
