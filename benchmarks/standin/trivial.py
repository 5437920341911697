"""A bot whose handlers do nothing: the most that discord.py can answer on this machine."""

import os

import discord
from discord import app_commands


def main() -> None:
    """Serve the load's commands, suggestions and buttons with constant replies."""
    bot = discord.AutoShardedClient(intents=discord.Intents(guilds=True), shard_count=1)
    tree = app_commands.CommandTree(bot)
    choices = [app_commands.Choice(name="Heat (1995)", value="1")]

    async def suggest(_: discord.Interaction, text: str) -> list[app_commands.Choice[str]]:
        return choices

    for name in ("rate", "recommend", "predict", "why"):

        @tree.command(name=name)
        @app_commands.autocomplete(title=suggest)
        async def answer(
            interaction: discord.Interaction, title: str = "", rating: float = 0.0
        ) -> None:
            await interaction.response.send_message("Done.", ephemeral=True)

    @bot.event
    async def on_interaction(interaction: discord.Interaction) -> None:
        if interaction.type is discord.InteractionType.component:
            await interaction.response.send_message("Done.", ephemeral=True)

    bot.run(os.environ["DISCORD_TOKEN"], log_handler=None)
