"""/similar."""

from discord import app_commands

from bot.dispatch.access import caller_of
from bot.dispatch.actions import action
from bot.dispatch.handling import Interaction, replies
from bot.dispatch.titles import TitleText, with_title
from bot.services import similar as service
from bot.views import similar as view
from bot.views.reply import Reply
from data.catalogue.title import Title


@app_commands.command()
@app_commands.describe(title="The film or series to start from")
@replies
async def similar(interaction: Interaction, title: TitleText) -> Reply | None:
    """Find titles like one that you know."""
    return await with_title(interaction, title, "similar")


@action("similar")
async def similar_to(interaction: Interaction, title: Title) -> Reply:
    """List what resembles the title."""
    caller = await caller_of(interaction)
    return view.similar(await service.similar(interaction.client.core, caller, title))
