"""/privacy, /forget and the buttons that turn sharing on and off."""

from discord import app_commands

from bot.dispatch.access import require_server
from bot.dispatch.actions import action, perform
from bot.dispatch.delivery import defer
from bot.dispatch.handling import Interaction, replies
from bot.services import erasure, sharing
from bot.views import privacy as view
from bot.views.reply import Reply
from bot.views.sharing import counted_in


@app_commands.command()
@replies
async def privacy(interaction: Interaction) -> Reply:
    """See what is stored about you, and turn sharing on or off."""
    return await _overview(interaction)


@action("sharing")
async def switch_sharing(interaction: Interaction, on: int) -> Reply:
    """Turn sharing on or off in this server."""
    server_id = require_server(interaction)
    await sharing.choose(interaction.client.core, server_id, interaction.user.id, bool(on))
    return await _overview(interaction)


@action("stop-sharing")
async def stop_sharing(interaction: Interaction, server_id: int) -> Reply:
    """Turn sharing off in one server from afar, or in all of them for 0."""
    await sharing.stop(interaction.client.core, interaction.user.id, server_id or None)
    return await _overview(interaction)


@action("count-me-in")
async def count_me_in(
    interaction: Interaction, then: str | None = None, argument: str | None = None
) -> Reply | None:
    """Turn sharing on here, and go on to what it was needed for."""
    server_id = require_server(interaction)
    await sharing.choose(interaction.client.core, server_id, interaction.user.id, True)
    if then is None:
        return counted_in()
    return await perform(interaction, then, [] if argument is None else [argument])


@action("policy")
async def policy(interaction: Interaction) -> Reply:
    """Show the privacy policy."""
    return view.policy()


@app_commands.command()
@replies
async def forget(interaction: Interaction) -> Reply:
    """Erase everything stored about you."""
    return await ask_to_forget(interaction)


@action("ask-to-forget")
async def ask_to_forget(interaction: Interaction) -> Reply:
    """Say what would be erased."""
    held = await sharing.holdings(interaction.client.core, interaction.user.id)
    return view.confirm_forgetting(held)


@action("keep-me")
async def keep_me(interaction: Interaction) -> Reply:
    """Withdraw the question."""
    return view.kept()


@action("forget")
async def erase_me(interaction: Interaction) -> Reply:
    """Erase the caller."""
    bot = interaction.client
    await defer(interaction)
    scrubbed = await erasure.forget(bot.core, interaction.user.id)
    bot.roll.forget(interaction.user.id)
    return view.forgotten(scrubbed, bot.core.settings)


async def _overview(interaction: Interaction) -> Reply:
    bot = interaction.client
    held = await sharing.holdings(bot.core, interaction.user.id)
    if interaction.guild_id is not None:
        return view.in_server(held, interaction.guild_id, bot.core.settings)
    # Another process may serve a server, or the bot may have left it.
    names = {
        server_id: getattr(bot.get_guild(server_id), "name", None) or f"Server {server_id}"
        for server_id, on in held.sharing.items()
        if on
    }
    return view.in_private(held, names, bot.core.settings)
