"""/trending and /top."""

from discord import app_commands

from bot.dispatch.access import caller_of
from bot.dispatch.actions import action
from bot.dispatch.handling import Interaction, replies
from bot.dispatch.sharing import sharers_of
from bot.services import server_lists as service
from bot.services.server_lists import Period
from bot.views import server_lists as view
from bot.views.reply import Reply


@app_commands.command()
@app_commands.guild_only()
@app_commands.describe(period="How far back to look")
@app_commands.choices(period=[app_commands.Choice(name=f"This {p}", value=p.value) for p in Period])
@replies
async def trending(interaction: Interaction, period: str = Period.WEEK.value) -> Reply:
    """See what this server has been watching."""
    return await show_trending(interaction, Period(period))


@action("trending")
async def show_trending(interaction: Interaction, period: Period) -> Reply:
    """Show one period."""
    caller, sharers = await caller_of(interaction), await sharers_of(interaction)
    chart = await service.trending(interaction.client.core, caller, sharers, period)
    return view.trending(chart, period)


@app_commands.command()
@app_commands.guild_only()
@replies
async def top(interaction: Interaction) -> Reply:
    """See this server's best-rated titles."""
    return await show_top(interaction)


@action("top")
async def show_top(interaction: Interaction, number: int = 0, unseen: int = 0) -> Reply:
    """Turn to a page."""
    caller, sharers = await caller_of(interaction), await sharers_of(interaction)
    chart = await service.top(interaction.client.core, caller, sharers, number, unseen=bool(unseen))
    return view.top(chart, bool(unseen))
