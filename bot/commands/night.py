"""/night, and the host's buttons."""

from typing import TYPE_CHECKING

import discord
from discord import app_commands

from bot.dispatch.access import caller_of, is_admin, require_server
from bot.dispatch.actions import action
from bot.dispatch.delivery import defer
from bot.dispatch.genres import GenresText
from bot.dispatch.handling import Interaction, replies
from bot.dispatch.jobs import job, listener
from bot.dispatch.nights.options import (
    KINDS,
    THEME_HELP,
    NightNumber,
    TimeText,
    chosen_night,
    read_theme,
)
from bot.dispatch.nights.venue import check_channel, venue_of
from bot.dispatch.titles import TitleText, with_title
from bot.services.nights import changes, hosting, scenes
from bot.services.nights.hosting import Host
from bot.views.nights import lists, wording
from bot.views.nights import replies as view
from bot.views.reply import Reply
from data.store.nights import BEFORE_THE_SHOW, OPEN, Night, Stage

if TYPE_CHECKING:
    from bot.app import Matinee

_WHICH = "Which night, if several are open"

group = app_commands.Group(
    name="night",
    description="Run a movie night",
    allowed_contexts=app_commands.AppCommandContext(guild=True),
)


@group.command()
@app_commands.describe(
    when="The show time, such as friday 8pm. By default, straight after the vote",
    closes="When voting closes, such as 10 minutes, 3 days or thursday 6pm",
    seen="How many of you may have seen a title already. By default, a quarter",
    weekly="Repeat at the same time every week",
    **THEME_HELP,
)
@app_commands.choices(kind=KINDS)
@replies
async def start(
    interaction: Interaction,
    when: TimeText | None = None,
    closes: TimeText | None = None,
    genre: GenresText | None = None,
    years: app_commands.Range[str, 1, 40] | None = None,
    kind: str | None = None,
    runtime: app_commands.Range[int, 1, 1000] | None = None,
    seen: app_commands.Range[int, 0, 1000] | None = None,
    weekly: bool = False,
) -> Reply:
    """Start a movie night: people join, I shortlist, you vote."""
    core, host = interaction.client.core, _host(interaction)
    channel_id, adult = await venue_of(interaction)
    theme = read_theme(interaction, genre, years, kind, runtime)
    wishes = hosting.Wishes(when, closes, theme, seen, weekly, adult)
    night = await hosting.start(core, host, channel_id, wishes)
    await interaction.client.nights.tend(night)
    zone = await hosting.time_zone(core, host.server_id) if when or closes or weekly else None
    return view.started(night, await scenes.card_of(core, night), zone)


@group.command()
@app_commands.describe(title="The film or series", night=_WHICH)
@replies
async def nominate(
    interaction: Interaction, title: TitleText, night: NightNumber | None = None
) -> Reply | None:
    """Put a title on a night's shortlist."""
    found = await chosen_night(interaction, night, Stage.GATHERING, Stage.VOTING)
    return await with_title(interaction, title, "night-nominate", found.id)


@group.command(name="list")
@replies
async def list_open(interaction: Interaction) -> Reply:
    """Find the nights that are open."""
    bot, server_id = interaction.client, require_server(interaction)
    await scenes.check_messages(bot.core, server_id)
    await bot.nights.sweep(server_id)
    adult = (await caller_of(interaction)).adult
    return lists.open_nights(await scenes.open_nights(bot.core, server_id, adult))


@group.command()
@replies
async def history(interaction: Interaction) -> Reply:
    """List past nights and their verdicts."""
    return await history_page(interaction, 0)


@action("night-history")
async def history_page(interaction: Interaction, page: int) -> Reply:
    """Turn to a page."""
    bot, server_id = interaction.client, require_server(interaction)
    adult = (await caller_of(interaction)).adult
    return lists.history(*await scenes.history(bot.core, server_id, adult, page, bot.nights.roll))


@group.command()
@app_commands.describe(night=_WHICH)
@replies
async def close(interaction: Interaction, night: NightNumber | None = None) -> Reply | None:
    """Close joining or voting now (host)."""
    found = await chosen_night(interaction, night, Stage.GATHERING, Stage.VOTING)
    changes.require(found, Stage.GATHERING, Stage.VOTING)
    return await hurry(interaction, found.id, Stage(found.stage))


@action("night-hurry")
async def hurry(interaction: Interaction, night_id: int, stage: Stage) -> Reply | None:
    """Take a night's next step without waiting for the clock."""
    bot = interaction.client
    await hosting.hurry(bot.core, _host(interaction), night_id, stage, bot.nights.roll)
    return await _published(interaction, night_id)


@action("night-not-watched")
async def not_watched(interaction: Interaction, night_id: int) -> Reply | None:
    """Record that the winner was not watched."""
    await hosting.not_watched(interaction.client.core, _host(interaction), night_id)
    return await _published(interaction, night_id)


@action("night-manage")
async def manage(interaction: Interaction, night_id: int) -> Reply:
    """Show the host's controls."""
    return view.controls(await _hosted(interaction, night_id))


@group.command()
@app_commands.describe(when="The new show time", closes="When voting now closes", night=_WHICH)
@replies
async def reschedule(
    interaction: Interaction,
    when: TimeText | None = None,
    closes: TimeText | None = None,
    night: NightNumber | None = None,
) -> Reply | None:
    """Move the show or the close of voting (host)."""
    found = await chosen_night(interaction, night, *BEFORE_THE_SHOW)
    return await _move(interaction, found.id, when, closes)


@action("night-reschedule-form")
async def ask_for_times(interaction: Interaction, night_id: int) -> None:
    """Open the form for new times."""
    night = await _hosted(interaction, night_id)
    await interaction.response.send_modal(view.reschedule_form(night, interaction.user.id))


@action("night-reschedule")
async def take_times(interaction: Interaction, night_id: int) -> Reply | None:
    """Move a night to the times on the form."""
    answers = view.answers(interaction.data)
    return await _move(interaction, night_id, answers.get("when"), answers.get("closes"))


@group.command()
@app_commands.describe(night=_WHICH)
@replies
async def cancel(interaction: Interaction, night: NightNumber | None = None) -> Reply:
    """Call a night off, or stop a weekly one (host)."""
    found = await chosen_night(interaction, night, *BEFORE_THE_SHOW)
    return view.confirm_cancel(await _hosted(interaction, found.id))


@action("night-cancel")
async def cancel_night(interaction: Interaction, night_id: int, keep_series: int) -> Reply | None:
    """Call a night off."""
    core, host = interaction.client.core, _host(interaction)
    await hosting.cancel(core, host, night_id, keep_series=bool(keep_series))
    return await _published(interaction, night_id)


@group.command()
@app_commands.describe(night=_WHICH)
@replies
async def repost(interaction: Interaction, night: NightNumber | None = None) -> Reply | None:
    """Bring a night's message to this channel (host)."""
    found = await chosen_night(interaction, night, *OPEN)
    channel_id = check_channel(interaction, interaction.channel_id)
    adult = (await caller_of(interaction)).adult
    await hosting.repost(interaction.client.core, _host(interaction), found.id, channel_id, adult)
    return await _published(interaction, found.id)


@job(seconds=3600, at_start=True)
async def sweep_nights(bot: "Matinee") -> None:
    """Set the nights' alarms after a start. Later runs are only a safety net."""
    await bot.nights.sweep()


@listener
async def on_guild_available(bot: "Matinee", guild: discord.Guild) -> None:
    """Catch up in a server that Discord had lost."""
    if bot.is_ready():
        await bot.nights.sweep(guild.id)


def _host(interaction: Interaction) -> Host:
    return Host(require_server(interaction), interaction.user.id, is_admin(interaction))


async def _hosted(interaction: Interaction, night_id: int) -> Night:
    host = _host(interaction)
    night = await changes.find(interaction.client.core, host.server_id, night_id)
    changes.require(night, *BEFORE_THE_SHOW)
    hosting.require_host(night, host)
    return night


async def _move(
    interaction: Interaction, night_id: int, when: str | None, closes: str | None
) -> Reply:
    bot = interaction.client
    night = await hosting.reschedule(bot.core, _host(interaction), night_id, when, closes)
    await bot.nights.tend(night)
    return Reply(text="\n".join(["Moved.", *wording.timetable(night)]))


async def _published(interaction: Interaction, night_id: int) -> Reply | None:
    """Post what a host has done. A button in the channel needs no other answer."""
    bot = interaction.client
    night = await changes.find(bot.core, require_server(interaction), night_id)
    if interaction.message is not None and not interaction.message.flags.ephemeral:
        await defer(interaction)
        await bot.nights.tend(night)
        return None
    await bot.nights.tend(night)
    return Reply(text=f"**{wording.heading(night)}.** {wording.state(night)}")
