"""Who is asking, and what they may do."""

from bot.dispatch.handling import Interaction
from bot.services.caller import Caller
from data.errors import RefusalError
from data.store import servers


async def caller_of(interaction: Interaction) -> Caller:
    """Describe the member behind an interaction, for the services."""
    adult = False
    age_restricted = getattr(interaction.channel, "is_nsfw", bool)()
    if interaction.guild_id is not None and age_restricted:
        async with interaction.client.core.db.read() as connection:
            adult = (await servers.settings_of(connection, interaction.guild_id)).adult_titles
    return Caller(interaction.user.id, interaction.guild_id, adult)


def require_server(interaction: Interaction) -> int:
    """Give the server's id, refusing a direct message."""
    if interaction.guild_id is None:
        raise RefusalError("That only works in a server.")
    return interaction.guild_id


def is_admin(interaction: Interaction) -> bool:
    """Say whether the caller has Manage Server."""
    return interaction.permissions.manage_guild or interaction.permissions.administrator


def require_admin(interaction: Interaction) -> int:
    """Give the server's id, refusing anyone without Manage Server, whatever it overrides."""
    server_id = require_server(interaction)
    if not is_admin(interaction):
        raise RefusalError("That needs the Manage Server permission.")
    return server_id


async def require_operator(interaction: Interaction) -> None:
    """Refuse anyone but the owner of the Discord application, or its team."""
    if not await interaction.client.is_owner(interaction.user):
        raise RefusalError(
            "That affects every server, so only the person who runs this bot can do it."
        )
