"""/title, and the job that keeps the catalogue current."""

from typing import TYPE_CHECKING

from discord import app_commands

from bot.dispatch.actions import action
from bot.dispatch.handling import Interaction, replies
from bot.dispatch.jobs import job
from bot.dispatch.sharing import ratings_field
from bot.dispatch.titles import TitleText, with_title
from bot.services.predictions import predict
from bot.views.reply import Reply
from bot.views.title_card import title_card
from data.catalogue.title import Title

if TYPE_CHECKING:
    from bot.app import Matinee


@app_commands.command()
@app_commands.describe(title="The film or series")
@replies
async def title(interaction: Interaction, title: TitleText) -> Reply | None:
    """Look up a film or series, or add one that is missing."""
    return await with_title(interaction, title, "title")


@action("title")
async def show_title(interaction: Interaction, title: Title) -> Reply:
    """Show the card."""
    core = interaction.client.core
    taste = await core.taste(interaction.user.id)
    prediction = await core.compute(predict, core.models.current, taste, title)
    return title_card(prediction, await ratings_field(interaction, title))


@job(seconds=600, at_start=True, leader=True)
async def keep_catalogue_current(bot: "Matinee") -> None:
    """Ask Wikidata about whatever is due."""
    await bot.core.wikidata.keep_current()
