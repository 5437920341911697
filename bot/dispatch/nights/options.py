"""The options that give a time, a theme or a night."""

import discord
from discord import app_commands

from bot.dispatch.access import require_server
from bot.dispatch.handling import Interaction, report
from bot.services.moods import Mood, Sort, read_genres, read_years
from bot.services.nights import hosting, scenes
from bot.services.nights.times import read_time
from bot.views import text
from bot.views.nights import wording
from data.errors import RefusalError
from data.store.nights import Night, Stage

KINDS = [app_commands.Choice(name=sort.capitalize(), value=sort.value) for sort in Sort]
THEME_HELP = {
    "genre": "One genre, or several with commas",
    "years": "Such as 1990s, 1980-1995 or after 2010",
    "kind": "Films, series or anime",
    "runtime": "The most minutes",
}

_EXAMPLES = ("in 30 minutes", "in 2 hours", "8pm", "tomorrow 8pm", "friday 8pm", "saturday 8pm")


class _Times(app_commands.Transformer):
    max_value = 60

    async def transform(self, interaction: discord.Interaction, value: str, /) -> str:
        return value

    async def autocomplete(  # type: ignore[override]
        self, interaction: Interaction, typed: str, /
    ) -> list[app_commands.Choice[str]]:
        """Show how the text so far would be read."""
        core = interaction.client.core
        try:
            zone = await hosting.time_zone(core, require_server(interaction))
        except Exception as error:
            await report(interaction, error)
            return []
        typed, choices = text.plain(typed, self.max_value), []
        for words in dict.fromkeys([typed, *(e for e in _EXAMPLES if typed.lower() in e)]):
            try:
                local = read_time(words, core.clock(), zone).astimezone(zone)
            except RefusalError:
                continue
            name = f"{words} · {local:%a} {local.day} {local:%b, %H:%M %Z}"
            choices.append(app_commands.Choice(name=name, value=words))
        return choices


class _Nights(app_commands.Transformer):
    type = discord.AppCommandOptionType.integer
    min_value = 1

    async def transform(self, interaction: discord.Interaction, value: int, /) -> int:
        return value

    async def autocomplete(  # type: ignore[override]
        self, interaction: Interaction, _: str, /
    ) -> list[app_commands.Choice[int]]:
        try:
            found = await scenes.open_nights(interaction.client.core, require_server(interaction))
        except Exception as error:
            await report(interaction, error)
            return []
        return [
            app_commands.Choice(
                name=f"{wording.heading(night)} · {night.stage}", value=night.number
            )
            for night, *_ in found[:25]
        ]


TimeText = app_commands.Transform[str, _Times]
NightNumber = app_commands.Transform[int, _Nights]


def read_theme(
    interaction: Interaction,
    genre: str | None,
    years: str | None,
    kind: str | None,
    runtime: int | None,
) -> Mood:
    """Read the options of `THEME_HELP`."""
    genres = read_genres(genre, interaction.client.core.library.catalogue.genres)
    sort = Sort(kind) if kind else None
    return Mood(genres=genres, years=read_years(years), kind=sort, max_runtime=runtime)


async def chosen_night(interaction: Interaction, number: int | None, *stages: Stage) -> Night:
    """Give the open night with that number, or else the only one at `stages`."""
    summaries = await scenes.open_nights(interaction.client.core, require_server(interaction))
    found = [
        night
        for night, *_ in summaries
        if (night.stage in stages if number is None else night.number == number)
    ]
    found = [night for night in found if night.channel_id == interaction.channel_id] or found
    if not found:
        raise RefusalError(
            "No such night is open. /night list shows them, and /night start begins one."
        )
    if len(found) > 1:
        numbers = text.listing([str(night.number) for night in found])
        raise RefusalError(f"Nights {numbers} are open. Say which in the night option.")
    return found[0]
