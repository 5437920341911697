"""/admin report and /admin experiment."""

import logging
from typing import TYPE_CHECKING

import discord
from discord import app_commands

from bot.commands.admin import admin
from bot.dispatch.access import require_admin
from bot.dispatch.actions import action
from bot.dispatch.delivery import post
from bot.dispatch.handling import Interaction, replies
from bot.dispatch.jobs import job
from bot.services import experiments
from bot.services import scorecard as service
from bot.services.experiments import SERVABLE, Question
from bot.views import scorecard as view
from bot.views.reply import Reply
from data.errors import RefusalError

if TYPE_CHECKING:
    from bot.app import Matinee

log = logging.getLogger(__name__)

_METHODS = [app_commands.Choice(name=name, value=name) for name in SERVABLE]
_QUESTIONS = [app_commands.Choice(name=each.capitalize(), value=each.value) for each in Question]

experiment = app_commands.Group(
    name="experiment", description="Compare two ways of recommending", parent=admin
)


@admin.command()
@replies
async def report(interaction: Interaction) -> Reply:
    """See how predictions and picks have really fared, week by week."""
    return await _report(interaction)


@action("report-weekly")
async def post_weekly(interaction: Interaction, on: int) -> Reply:
    """Start posting the report in this channel, or stop."""
    server_id, allowed = require_admin(interaction), interaction.app_permissions
    if on and not (allowed.view_channel and allowed.send_messages and allowed.embed_links):
        raise RefusalError("I need View Channel, Send Messages and Embed Links here to post.")
    channel_id = interaction.channel_id if on else None
    await service.set_weekly_channel(interaction.client.core, server_id, channel_id)
    return await _report(interaction)


@experiment.command()
@app_commands.describe(
    compare="What to compare",
    first="For two methods: the first (the hybrid by default)",
    second="For two methods: the second",
)
@app_commands.choices(compare=_QUESTIONS, first=_METHODS, second=_METHODS)
@replies
async def start(
    interaction: Interaction, compare: str, first: str | None = None, second: str | None = None
) -> Reply:
    """Split the members between two variants of /recommend."""
    core, server_id = interaction.client.core, require_admin(interaction)
    return view.started(await experiments.start(core, server_id, Question(compare), first, second))


@experiment.command()
@replies
async def status(interaction: Interaction) -> Reply:
    """See which variant is ahead."""
    core, server_id = interaction.client.core, require_admin(interaction)
    return view.result(await service.experiment_result(core, server_id))


@experiment.command()
@replies
async def stop(interaction: Interaction) -> Reply:
    """End the experiment and see its result."""
    core, server_id = interaction.client.core, require_admin(interaction)
    await experiments.stop(core, server_id)
    return view.result(await service.experiment_result(core, server_id))


@job(seconds=3600)
async def post_reports(bot: "Matinee") -> None:
    """Post each server's report once a week."""
    for server_id, channel_id in await service.reports_due(bot.core):
        if not bot.serves(server_id):
            continue
        # Noted first: a week without a report is better than the same one every hour.
        await service.note_reported(bot.core, server_id)
        embed = view.report_card(await service.weeks(bot.core, server_id))
        try:
            await post(bot.get_partial_messageable(channel_id), Reply(embed, public=True))
        except discord.HTTPException as failure:
            log.warning("Could not post the weekly report in server %d: %s", server_id, failure)


@job(seconds=3600, leader=True)
async def prune_records(bot: "Matinee") -> None:
    """Delete old forecasts and picks."""
    await service.prune(bot.core)


async def _report(interaction: Interaction) -> Reply:
    core, server_id = interaction.client.core, require_admin(interaction)
    weeks = await service.weeks(core, server_id)
    return view.report(weeks, await service.weekly_channel(core, server_id))
