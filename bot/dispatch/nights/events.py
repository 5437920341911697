"""A night's scheduled event, where the bot is allowed to make one."""

import logging
from datetime import timedelta
from typing import TYPE_CHECKING, Any

import discord

from bot.services.nights.scenes import Scene
from bot.views import text
from bot.views.nights import wording
from data.store.nights import BEFORE_THE_SHOW

if TYPE_CHECKING:
    from bot.app import Matinee

log = logging.getLogger(__name__)

_LENGTH = timedelta(hours=3)


async def update_event(bot: "Matinee", scene: Scene) -> int | None:
    """Create, change or delete the event so that it matches the night, and give its id."""
    night = scene.night
    guild = bot.get_guild(night.server_id)
    if guild is None or night.show_at is None or not guild.me.guild_permissions.create_events:
        return night.event_id
    try:
        return await _update(guild, scene, night.show_at > bot.core.clock())
    except discord.HTTPException as refusal:
        if refusal.status >= 500:
            raise
        log.info("Discord refused night %d's event: %s", night.id, refusal)
        return night.event_id


async def _update(guild: discord.Guild, scene: Scene, ahead: bool) -> int | None:
    night = scene.night
    # The opening words find an event that was made, but not recorded because the process died.
    opening = f"{wording.heading(night)}. "
    ours = [
        event
        for event in await guild.fetch_scheduled_events(with_counts=False)
        if event.id == night.event_id
        or (event.creator_id == guild.me.id and (event.description or "").startswith(opening))
    ]
    event = next((each for each in ours if each.status is discord.EventStatus.scheduled), None)
    if night.stage not in BEFORE_THE_SHOW:
        for each in ours:
            if each is event or each.status is discord.EventStatus.active:
                await each.delete()
        return None
    if not ahead:
        return night.event_id
    description = f"{opening}Join and vote in <#{night.channel_id}>."
    if event is not None:
        return (await event.edit(description=description, **_details(guild, scene))).id
    made = await guild.create_scheduled_event(description=description, **_details(guild, scene))
    return made.id


def _details(guild: discord.Guild, scene: Scene) -> dict[str, Any]:
    night, winner = scene.night, scene.winner
    # The whole server sees an event, so it names no title that only the night may show.
    shown = winner is not None and not winner.adult and winner.owner_id is None
    channel = guild.get_channel_or_thread(night.channel_id)
    return {
        "name": f"Movie night: {text.label(winner, 85)}"
        if winner and shown
        else wording.heading(night),
        "start_time": night.starts_at,
        "end_time": night.starts_at + _LENGTH,
        "entity_type": discord.EntityType.external,
        "privacy_level": discord.PrivacyLevel.guild_only,
        "location": text.plain(f"#{channel.name}" if channel else guild.name),
    }
