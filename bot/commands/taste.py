"""/taste."""

import asyncio

from discord import app_commands

from bot.dispatch.access import caller_of
from bot.dispatch.actions import action
from bot.dispatch.handling import Interaction, replies
from bot.services.caller import Caller
from bot.services.core import Core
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
    return await first_page(interaction.client.core, await caller_of(interaction))


@action("taste-tree")
async def tree(interaction: Interaction) -> Reply:
    """Show the decision tree."""
    return await second_page(interaction.client.core, await caller_of(interaction))


async def first_page(core: Core, caller: Caller) -> Reply:
    """Draw the portrait while the tree grows."""
    ratings = (await core.taste(caller.member_id)).ratings
    if len(ratings) < FEWEST_RATINGS:
        return messages.too_few(len(ratings))

    async def drawn() -> tuple[Portrait, Upload]:
        found = await portrait(core, caller, ratings)
        return found, await pictures.portrait(found)

    (found, picture), grown = await asyncio.gather(drawn(), rules(core, caller, ratings))
    return messages.overview(found, picture, grown)


async def second_page(core: Core, caller: Caller) -> Reply:
    """Draw the tree, or the first page if the ratings for one have gone since."""
    grown = await rules(core, caller, (await core.taste(caller.member_id)).ratings)
    if grown is None:
        return await first_page(core, caller)
    return messages.tree_page(grown, await pictures.tree(grown))
