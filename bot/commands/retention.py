"""The jobs that decide how long data stays: backups, and erasure after the bot is removed."""

from typing import TYPE_CHECKING

import discord

from bot.dispatch.jobs import job, listener
from bot.services import backups, erasure

if TYPE_CHECKING:
    from bot.app import Matinee


@job(seconds=600, leader=True)
async def back_up(bot: "Matinee") -> None:
    """Keep a daily backup of a SQLite database."""
    core = bot.core
    if core.db.is_sqlite:
        await backups.keep_daily(core.settings, core.db, core.clock())


@job(seconds=erasure.SCRUB_MINUTES * 60, at_start=True)
async def finish_erasures(bot: "Matinee") -> None:
    """Complete what a crash, a restore or a large database left undone."""
    await erasure.catch_up(bot.core)
    await erasure.scrub(bot.core)


@listener
async def on_guild_remove(bot: "Matinee", guild: discord.Guild) -> None:
    """Start the countdown. An outage is another event."""
    await erasure.note_presence(bot.core, guild.id, False)


@listener
async def on_guild_join(bot: "Matinee", guild: discord.Guild) -> None:
    """Cancel the countdown."""
    await erasure.note_presence(bot.core, guild.id, True)


@job(seconds=6 * 3600, at_start=True)
async def erase_former_servers(bot: "Matinee") -> None:
    """Notice removals that happened while the bot was offline, and erase those that are due."""
    present = {guild.id for guild in bot.guilds}  # which includes those in an outage
    for server_id in await erasure.servers_due(bot.core, present, bot.serves):
        # Erasure is final, so it takes Discord's own word; any other failure waits for next time.
        try:
            await bot.fetch_guild(server_id, with_counts=False)
        except (discord.NotFound, discord.Forbidden):
            await erasure.erase_server(bot.core, server_id)
    await erasure.scrub(bot.core)
