"""Who may start a night, and which channel it goes in."""

import discord

from bot.dispatch.access import is_admin, require_server
from bot.dispatch.handling import Interaction
from bot.views.text import listing
from data.errors import RefusalError
from data.store import servers


async def venue_of(interaction: Interaction) -> tuple[int, bool]:
    """Give the channel for the caller's new night, and whether it may show adult titles."""
    async with interaction.client.core.db.read() as connection:
        settings = await servers.settings_of(connection, require_server(interaction))
    guild, member = interaction.guild, interaction.user
    if guild is None or not isinstance(member, discord.Member):
        raise RefusalError("I cannot see this server at the moment. Try again later.")
    role_id = settings.host_role_id
    if role_id not in (None, guild.id) and not (is_admin(interaction) or member.get_role(role_id)):
        role = guild.get_role(role_id)
        who = f"the {role.name} role" if role else "Manage Server"
        raise RefusalError(f"In this server, starting a night needs {who}.")
    channel = guild.get_channel_or_thread(settings.night_channel_id or 0) or interaction.channel
    adult = settings.adult_titles and getattr(channel, "is_nsfw", bool)()
    return check_channel(interaction, channel.id if channel else None), adult


def check_channel(interaction: Interaction, channel_id: int | None) -> int:
    """Refuse a channel that the bot cannot post a night in, naming what it lacks."""
    guild = interaction.guild
    channel = guild.get_channel_or_thread(channel_id or 0) if guild else None
    if guild is None or channel is None:
        raise RefusalError("I cannot see this channel, so I cannot run a night in it.")
    held = channel.permissions_for(guild.me)
    in_thread = isinstance(channel, discord.Thread)
    needed = {
        "View Channel": held.view_channel,
        "Send Messages in Threads": held.send_messages_in_threads or not in_thread,
        "Send Messages": held.send_messages or in_thread,
        "Embed Links": held.embed_links,
    }
    if lacking := [name for name, granted in needed.items() if not granted]:
        raise RefusalError(f"To run a night in #{channel.name} I need {listing(lacking)} there.")
    return channel.id
