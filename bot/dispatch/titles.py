"""The `title` option: suggestions while typing, and a menu when the text fits several titles."""

import discord
from discord import app_commands

from bot.dispatch.access import caller_of
from bot.dispatch.actions import perform
from bot.dispatch.handling import Interaction, report
from bot.views import titles as view
from bot.views.reply import Argument, Reply


class _Suggestions(app_commands.Transformer):  # type: ignore[type-arg]
    max_value = 400  # characters; longer than any title

    async def transform(self, interaction: discord.Interaction, value: str, /) -> str:
        return value

    async def autocomplete(  # type: ignore[override]
        self, interaction: Interaction, text: str, /
    ) -> list[app_commands.Choice[str]]:
        library = interaction.client.core.library
        try:
            found = await library.suggest((await caller_of(interaction)).viewer, text)
        except Exception as error:
            await report(interaction, error)
            return []
        return [
            app_commands.Choice(name=name, value=library.token(title))
            for title, name in zip(found, view.distinct_labels(found), strict=True)
        ]


TitleText = app_commands.Transform[str, _Suggestions]


async def with_title(
    interaction: Interaction, text: str, action: str, *args: Argument
) -> Reply | None:
    """Run `action(interaction, title, *args)` on the title that `text` means, asking if unsure."""
    library = interaction.client.core.library
    found = await library.resolve((await caller_of(interaction)).viewer, text)
    if found.sure:
        return await perform(interaction, action, [found[0], *args])
    return view.which_title(text, found, action, args)
