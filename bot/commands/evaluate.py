"""/admin evaluate."""

from contextlib import suppress
from typing import Literal

import discord
from discord import app_commands

from bot.commands.admin import admin
from bot.dispatch.access import require_admin
from bot.dispatch.delivery import respond
from bot.dispatch.handling import Interaction, replies
from bot.services.evaluation import evaluate_server
from bot.views.evaluation import message
from bot.views.reply import Reply
from bot.views.text import escape
from data.errors import RefusalError
from engine.evaluation.plan import SWEEPS, Plan
from engine.evaluation.splits import Protocol

_PROTOCOLS = {
    Protocol.HOLD_OUT: "Hold-out: hide a random fifth (the default)",
    Protocol.K_FOLD: "5-fold: hide every rating in turn (five times slower)",
    Protocol.BY_TIME: "By time: hide the latest fifth",
    Protocol.GIVEN_N: "Newcomers: show 15 ratings and hide the rest",
}


@admin.command()
@app_commands.describe(
    protocol="How ratings are hidden",
    methods="'all' adds the slow methods, tested on a sample",
    sweeps="Also try several settings of SVD's k, the neighbours and MMR's lambda",
)
@app_commands.choices(
    protocol=[app_commands.Choice(name=name, value=str(key)) for key, name in _PROTOCOLS.items()]
)
@replies
async def evaluate(
    interaction: Interaction,
    protocol: str = Protocol.HOLD_OUT.value,
    methods: Literal["usual", "all"] = "usual",
    sweeps: bool = False,
) -> Reply:
    """Test how good the predictions and picks are for this server."""
    server_id = require_admin(interaction)

    async def show(done: float, method: str) -> None:
        # A lost progress edit is no reason to throw the work away.
        with suppress(discord.DiscordServerError):
            await respond(interaction, message.progress(done, method))

    plan = Plan((methods,), tuple(SWEEPS) if sweeps else (), Protocol(protocol))
    try:
        report = await evaluate_server(interaction.client.core, server_id, plan, show)
    except RefusalError as refusal:
        # As an answer it replaces the progress bar, which would otherwise seem to run on.
        return Reply(text=escape(str(refusal), 900))
    return await message.result(report)
