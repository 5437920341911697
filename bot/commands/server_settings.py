"""/admin settings."""

import asyncio
from typing import Any

import discord
from discord import app_commands

from bot.commands.admin import admin
from bot.dispatch.access import require_admin
from bot.dispatch.actions import action
from bot.dispatch.handling import Interaction, replies
from bot.services import server_settings as service
from bot.views import server_settings as view
from bot.views import text
from bot.views.reply import Reply
from data.errors import RefusalError
from data.store.servers import ServerSettings

_TO_POST = {
    "view_channel": "View Channel",
    "send_messages": "Send Messages",
    "embed_links": "Embed Links",
}


async def _zones(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    now = interaction.client.core.clock()
    zones = (await asyncio.to_thread(service.zones_like, typed))[:25]
    return [app_commands.Choice(name=view.zone_label(zone, now), value=zone) for zone in zones]


@admin.command()
@app_commands.describe(
    time_zone="For show times. Type a city",
    night_channel="Where movie nights are posted",
    report_channel="Where the weekly report is posted",
    host_role="The role that may start a movie night",
    adult_titles="Whether adult titles are shown in age-restricted channels",
)
@app_commands.autocomplete(time_zone=_zones)
@replies
async def settings(
    interaction: Interaction,
    time_zone: app_commands.Range[str, 1, 100] | None = None,
    night_channel: discord.TextChannel | None = None,
    report_channel: discord.TextChannel | None = None,
    host_role: discord.Role | None = None,
    adult_titles: bool | None = None,
) -> Reply:
    """Show or change the time zone, channels and who may host."""
    require_admin(interaction)
    changes: dict[str, Any] = {}
    if time_zone is not None:
        # A pasted command holds the suggestion's label rather than its value.
        zone = time_zone.partition(", now ")[0]
        changes["time_zone"] = await asyncio.to_thread(service.read_zone, zone)
    if night_channel is not None:
        changes["night_channel_id"] = _usable(night_channel)
    if report_channel is not None:
        changes["report_channel_id"] = _usable(report_channel)
    if host_role is not None:
        changes["host_role_id"] = None if host_role.is_default() else host_role.id
    if adult_titles is not None:
        changes["adult_titles"] = adult_titles
    return await _changed(interaction, changes)


@action("clear-setting")
async def clear_setting(interaction: Interaction, field: str) -> Reply:
    """Put one setting back to its default."""
    default = ServerSettings(require_admin(interaction))
    if field not in view.LABELS:
        raise RefusalError("There is no such setting. Run /admin settings again.")
    return await _changed(interaction, {field: getattr(default, field)})


async def _changed(interaction: Interaction, changes: dict[str, Any]) -> Reply:
    core = interaction.client.core
    chosen = await service.change(core, require_admin(interaction), changes)
    return view.settings(chosen, core.clock(), saved=bool(changes))


def _usable(channel: discord.TextChannel) -> int:
    granted = channel.permissions_for(channel.guild.me)
    if lacking := [name for flag, name in _TO_POST.items() if not getattr(granted, flag)]:
        raise RefusalError(
            f"I could not post in #{channel.name}, so nothing was changed. "
            f"Give me {text.listing(lacking)} there, and try again."
        )
    return channel.id
