"""/match."""

import discord
from discord import app_commands

from bot.dispatch.access import caller_of
from bot.dispatch.actions import action
from bot.dispatch.handling import Interaction, replies
from bot.dispatch.sharing import sharers_of
from bot.services import matches as service
from bot.views import matches as view
from bot.views.reply import Reply


@app_commands.command()
@app_commands.guild_only()
@app_commands.describe(member="Who to compare with. Leave it out to see who is closest")
@replies
async def match(interaction: Interaction, member: discord.Member | None = None) -> Reply:
    """See whose taste is closest to yours."""
    return await show_match(interaction, member.id if member else None)


@action("match")
async def show_match(interaction: Interaction, other_id: int | None = None) -> Reply:
    """Compare the caller with one sharer, or with them all."""
    core, caller = interaction.client.core, await caller_of(interaction)
    if other_id == caller.member_id:
        other_id = None
    names = await sharers_of(interaction, [caller.member_id, other_id] if other_id else None)
    if caller.member_id not in names:
        return view.must_share(other_id)
    own_name = names.pop(caller.member_id)
    if other_id is None:
        return view.closest(own_name, await service.closest(core, caller.member_id, names), names)
    if other_id not in names:
        return view.not_sharing(other_id)
    return view.comparison(own_name, names[other_id], await service.compare(core, caller, other_id))
