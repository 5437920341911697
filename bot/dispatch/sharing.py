"""Sharing, as commands need it: who may be named here, and the offer to join them."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from bot.dispatch.access import require_server
from bot.dispatch.handling import Interaction
from bot.services import sharing as service
from bot.views import sharing as view
from bot.views.reply import Reply
from data.catalogue.title import Title
from data.errors import RefusalError

if TYPE_CHECKING:
    from bot.app import Matinee


async def names_in(bot: "Matinee", server_id: int, member_ids: Collection[int]) -> dict[int, str]:
    """Give the unescaped display names of those members who are still in a server.

    It raises RefusalError if Discord cannot say. Whoever has left stops sharing there.
    """
    if not member_ids:
        return {}
    guild = bot.get_guild(server_id)
    if guild is None or guild.unavailable:
        raise RefusalError("I cannot see this server's members at the moment. Try again later.")
    names = await bot.roll.call(guild, member_ids)
    if gone := [member_id for member_id in member_ids if member_id not in names]:
        await service.note_departures(bot.core, server_id, gone)
    return names


async def sharers_of(
    interaction: Interaction, among: Collection[int] | None = None
) -> dict[int, str]:
    """Give the names of the members who share in this server and are still in it."""
    server_id = require_server(interaction)
    sharers = set(await service.sharers(interaction.client.core, server_id))
    return await _named(interaction, sharers if among is None else sharers.intersection(among))


async def ratings_field(interaction: Interaction, title: Title) -> tuple[str, str]:
    """Give a `card` field that lists sharers' ratings of a title. It is empty if there are none."""
    stars: dict[int, float] = {}
    if interaction.guild_id is not None:
        stars = await service.stars_given(interaction.client.core, interaction.guild_id, title.id)
    try:
        names = await _named(interaction, set(stars)) if stars else {}
    except RefusalError as refusal:
        return view.RATINGS_HEADING, str(refusal)
    return view.ratings_field([(name, stars[member_id]) for member_id, name in names.items()])


async def with_offer(interaction: Interaction, reply: Reply) -> Reply:
    """Add the offer of sharing to a private reply, the first time in each server."""
    core, server_id = interaction.client.core, interaction.guild_id
    if server_id is None or not view.has_room_for_offer(reply):
        return reply
    first = await service.claim_offer(core, server_id, interaction.user.id)
    return view.with_offer(reply) if first else reply


async def _named(interaction: Interaction, member_ids: set[int]) -> dict[int, str]:
    caller = interaction.user  # who came with the interaction, so needs no asking after
    names = await names_in(
        interaction.client, require_server(interaction), sorted(member_ids - {caller.id})
    )
    return names | {caller.id: caller.display_name} if caller.id in member_ids else names
