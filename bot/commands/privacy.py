"""/privacy, /forget and the buttons that turn sharing on and off."""

from bot.dispatch.access import require_server
from bot.dispatch.actions import action, perform
from bot.dispatch.handling import Interaction
from bot.services import sharing
from bot.views import sharing as sharing_view
from bot.views.reply import Reply


@action("count-me-in")
async def count_me_in(
    interaction: Interaction, then: str | None = None, argument: str | None = None
) -> Reply | None:
    """Turn sharing on here, and go on to what it was needed for."""
    server_id = require_server(interaction)
    await sharing.choose(interaction.client.core, server_id, interaction.user.id, True)
    if then is None:
        return sharing_view.counted_in()
    return await perform(interaction, then, [] if argument is None else [argument])
