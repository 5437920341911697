"""/predict and /why."""

from discord import app_commands

from bot.dispatch.access import caller_of
from bot.dispatch.actions import action
from bot.dispatch.handling import Interaction, replies
from bot.dispatch.titles import TitleText, with_title
from bot.services.explanations import explain
from bot.views import explanations as view
from bot.views.reply import Reply
from data.catalogue.title import Title


@app_commands.command()
@app_commands.describe(title="The film or series")
@replies
async def predict(interaction: Interaction, title: TitleText) -> Reply | None:
    """See how much you would like a title."""
    return await with_title(interaction, title, "predict")


@action("predict")
async def predict_title(interaction: Interaction, title: Title) -> Reply:
    """Give the prediction."""
    core, caller = interaction.client.core, await caller_of(interaction)
    return view.prediction(await explain(core, caller, title, with_standing=False))


@app_commands.command()
@app_commands.describe(title="The film or series")
@replies
async def why(interaction: Interaction, title: TitleText) -> Reply | None:
    """See what counts for and against a title."""
    return await with_title(interaction, title, "why")


@action("why")
async def why_title(interaction: Interaction, title: Title) -> Reply:
    """Give the explanation."""
    core, caller = interaction.client.core, await caller_of(interaction)
    return await view.why(await explain(core, caller, title))
