"""/pick."""

import discord
from discord import app_commands

from bot.dispatch.access import caller_of, require_server
from bot.dispatch.genres import GenresText
from bot.dispatch.handling import Interaction, replies
from bot.dispatch.nights.options import KINDS, THEME_HELP, read_theme
from bot.dispatch.sharing import sharers_of
from bot.services.nights import scenes
from bot.views.nights import lists
from bot.views.reply import Reply
from data.errors import RefusalError

_ANOTHER = dict.fromkeys(("member2", "member3", "member4", "member5"), "Someone else")


@app_commands.command()
@app_commands.allowed_contexts(guilds=True)
@app_commands.describe(
    member="Who is watching with you. By default, your voice channel", **_ANOTHER, **THEME_HELP
)
@app_commands.choices(kind=KINDS)
@replies
async def pick(
    interaction: Interaction,
    member: discord.Member | None = None,
    member2: discord.Member | None = None,
    member3: discord.Member | None = None,
    member4: discord.Member | None = None,
    member5: discord.Member | None = None,
    genre: GenresText | None = None,
    years: app_commands.Range[str, 1, 40] | None = None,
    kind: str | None = None,
    runtime: app_commands.Range[int, 1, 1000] | None = None,
) -> Reply:
    """Get the best three to watch together right now."""
    server_id, caller = require_server(interaction), interaction.user
    company = list(filter(None, [member, member2, member3, member4, member5]))
    if not company and isinstance(caller, discord.Member) and caller.voice and caller.voice.channel:
        company = caller.voice.channel.members
    everyone = {each.id: each.display_name for each in [caller, *company] if not each.bot}
    if len(everyone) < 2:
        raise RefusalError(
            "Name who is watching with you, or join them in a voice channel. "
            "For yourself alone, use /recommend."
        )
    theme = read_theme(interaction, genre, years, kind, runtime)
    sharers = await sharers_of(interaction, everyone)
    if not sharers:
        return lists.nobody_shares()
    adult = (await caller_of(interaction)).adult
    picks, titles = await scenes.pick(interaction.client.core, server_id, sharers, theme, adult)
    left_out = [name for member_id, name in everyone.items() if member_id not in sharers]
    return lists.picks(picks, titles, sharers, left_out)
