"""The `title` option: suggestions while typing, and a menu when the text fits several titles."""

import discord
from discord import app_commands

from bot.dispatch.access import caller_of
from bot.dispatch.actions import action, perform
from bot.dispatch.handling import Interaction, report
from bot.services import missing_titles
from bot.views import titles as view
from bot.views.components import Address
from bot.views.reply import Argument, Reply
from data.catalogue.title import Title
from data.errors import RefusalError


class Suggestions(app_commands.Transformer):
    """Text that names a title, completed from the catalogue."""

    max_value = 400  # characters; longer than any title

    async def transform(self, interaction: discord.Interaction, value: str, /) -> str:
        """Leave the text for `with_title`."""
        return value

    async def titles(self, interaction: Interaction, text: str) -> list[Title]:
        """List the titles that half-typed text may mean."""
        viewer = (await caller_of(interaction)).viewer
        return await interaction.client.core.library.suggest(viewer, text)

    async def autocomplete(  # type: ignore[override]
        self, interaction: Interaction, text: str, /
    ) -> list[app_commands.Choice[str]]:
        """Offer `titles` as choices."""
        library = interaction.client.core.library
        try:
            found = await self.titles(interaction, text)
        except Exception as error:
            await report(interaction, error)
            return []
        return [
            app_commands.Choice(name=name, value=library.token(title))
            for title, name in zip(found, view.distinct_labels(found), strict=True)
        ]


TitleText = app_commands.Transform[str, Suggestions]


async def with_title(
    interaction: Interaction, text: str, action: str, *args: Argument
) -> Reply | None:
    """Run `action(interaction, title, *args)` on the title that `text` means, asking if unsure."""
    viewer = (await caller_of(interaction)).viewer
    found = await missing_titles.find(interaction.client.core, viewer, text)
    if found.sure:
        return await perform(interaction, action, [found[0], *args])
    if interaction.client.core.library.is_token(text):
        raise RefusalError("That title is not available to you here.")
    return view.which_title(text, found, action, args)


@action("missing")
async def ask_for_missing(interaction: Interaction, errand: str) -> None:
    """Open the form for a title that is not listed."""
    typed = view.typed_in(interaction.message.content if interaction.message else "")
    address = Address("add-title", interaction.user.id, [errand])
    await interaction.response.send_modal(view.missing_form(typed, str(address)))


@action("add-title")
async def add_missing(interaction: Interaction, errand: str) -> Reply | None:
    """Find or add the title on the form, and go on with what the member was doing."""
    name, year = view.form_answers(interaction.data)
    viewer = (await caller_of(interaction)).viewer
    found = await missing_titles.add(interaction.client.core, viewer, name, year)
    action, *args = errand.split(view.ERRAND_SEPARATOR)
    if not found.sure:
        return view.which_title(f"{name} ({year})", found, action, args)
    reply = await perform(interaction, action, [found[0], *args])
    return view.with_added_note(reply, found[0]) if reply and found[0].owner_id else reply
