"""/taste."""

import asyncio

from discord import app_commands

from bot.dispatch.access import caller_of
from bot.dispatch.actions import action
from bot.dispatch.handling import Interaction, replies
from bot.services.portrait import FEWEST_RATINGS, Portrait, portrait
from bot.services.rules import rules
from bot.views.reply import Reply, Upload
from bot.views.taste import messages, pictures


@app_commands.command()
@replies
async def taste(interaction: Interaction) -> Reply:
    """See how your taste differs from the crowd's."""
    return await overview(interaction)


@action("taste")
async def overview(interaction: Interaction) -> Reply:
    """Show the first page."""
    core, caller = interaction.client.core, await caller_of(interaction)
    ratings = (await core.taste(caller.member_id)).ratings
    if len(ratings) < FEWEST_RATINGS:
        return messages.too_few(len(ratings))

    async def drawn() -> tuple[Portrait, Upload]:
        found = await portrait(core, caller, ratings)
        return found, await pictures.portrait(found)

    (found, picture), tree = await asyncio.gather(drawn(), rules(core, caller, ratings))
    return messages.overview(found, picture, tree)


@action("taste-tree")
async def tree_page(interaction: Interaction) -> Reply:
    """Show the decision tree."""
    core, caller = interaction.client.core, await caller_of(interaction)
    tree = await rules(core, caller, (await core.taste(caller.member_id)).ratings)
    if tree is None:
        return await overview(interaction)
    return messages.tree_page(tree, await pictures.tree(tree))
