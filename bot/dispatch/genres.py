"""The genre option, which suggests the catalogue's genres and takes several."""

import discord
from discord import app_commands

from bot.dispatch.handling import Interaction
from bot.services.moods import complete_genres


class _Suggestions(app_commands.Transformer):
    max_value = 100  # characters, the most that a suggestion can hold

    async def transform(self, interaction: discord.Interaction, value: str, /) -> str:
        return value

    async def autocomplete(  # type: ignore[override]
        self, interaction: Interaction, text: str, /
    ) -> list[app_commands.Choice[str]]:
        lists = complete_genres(text, interaction.client.core.library.catalogue.genres)
        fitting = [genres for genres in lists if len(genres) <= self.max_value]
        return [app_commands.Choice(name=genres, value=genres) for genres in fitting[:25]]


GenresText = app_commands.Transform[str, _Suggestions]
