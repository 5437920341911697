"""/help."""

from discord import app_commands

from bot.dispatch.access import is_admin
from bot.dispatch.handling import Interaction, replies
from bot.views import help as view
from bot.views.reply import Reply


@app_commands.command(name="help")
@replies
async def help_command(interaction: Interaction) -> Reply:
    """See what Matinee can do."""
    return view.overview(interaction.client.tree.get_commands(), admin=is_admin(interaction))
