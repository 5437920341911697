"""The /admin group, with status and refit. Other features add their own subcommands to it."""

from typing import TYPE_CHECKING

import discord
from discord import app_commands

from bot.dispatch.access import require_admin, require_operator
from bot.dispatch.delivery import defer
from bot.dispatch.handling import Interaction, replies
from bot.dispatch.jobs import job
from bot.services import status as service
from bot.views import status as view
from bot.views.reply import Reply
from data.errors import RefusalError

if TYPE_CHECKING:
    from bot.app import Matinee

admin = app_commands.Group(
    name="admin",
    description="Look after Matinee in this server",
    default_permissions=discord.Permissions(manage_guild=True),
    allowed_contexts=app_commands.AppCommandContext(guild=True),
)


@admin.command()
@replies
async def status(interaction: Interaction) -> Reply:
    """Show this server's figures and the model's age."""
    bot = interaction.client
    found = await service.status(bot.core, require_admin(interaction))
    problem = bot.core.models.problem
    return view.status(found, problem if problem and await bot.is_owner(interaction.user) else None)


@admin.command()
@replies
async def refit(interaction: Interaction) -> Reply:
    """Refit the model now (for the person who runs the bot)."""
    await require_operator(interaction)
    await defer(interaction)
    models = interaction.client.core.models
    if not await models.refit(retry_corpus=True):
        raise RefusalError(f"{models.problem} The last good model keeps serving.")
    return Reply(text="Refitted. The new model is serving.")


@job(seconds=60)
async def maintain_model(bot: "Matinee") -> None:
    """Pick up new corpora and titles, and refit when it is due."""
    await bot.core.models.maintain()
