"""/start, and the buttons on its screens."""

from dataclasses import replace

from discord import app_commands

from bot.dispatch.access import caller_of
from bot.dispatch.actions import action, perform
from bot.dispatch.delivery import respond
from bot.dispatch.handling import Interaction, replies
from bot.services import onboarding as service
from bot.services import picks
from bot.services.moods import Mood, Sort
from bot.services.onboarding import Place, Screen, Section
from bot.views import onboarding as view
from bot.views import picks as picks_view
from bot.views.reply import Reply
from data.errors import RefusalError


@app_commands.command()
@replies
async def start(interaction: Interaction) -> Reply:
    """Teach me your taste in a minute, and get your first picks."""
    core = interaction.client.core
    if not len(core.library.catalogue):
        raise RefusalError("I have no titles to ask about yet. Whoever runs me needs to add some.")
    section = await service.only_section(core)
    return view.which_section() if section is None else await show(interaction, section, 0, "", "")


@action("start-at")
async def show(
    interaction: Interaction, section: Section, number: int, titles: str, before: str
) -> Reply:
    """Begin a round, or go back a screen."""
    place, caller = view.read(section, number, titles, before), await caller_of(interaction)
    return await _drawn(
        interaction, await service.screen_at(interaction.client.core, caller, place)
    )


@action("start-tap")
async def tap(
    interaction: Interaction,
    section: Section,
    number: int,
    titles: str,
    before: str,
    title_id: int,
    stars: float | None,
) -> Reply:
    """Take one answer."""
    place, caller = view.read(section, number, titles, before), await caller_of(interaction)
    screen = await service.answer(interaction.client.core, caller, place, title_id, stars)
    return await _drawn(interaction, screen)


@action("start-skip")
async def skip(
    interaction: Interaction, section: Section, number: int, titles: str, before: str
) -> Reply:
    """Move on from a screen whose other titles are unseen."""
    place, caller = view.read(section, number, titles, before), await caller_of(interaction)
    return await _drawn(
        interaction, await service.skip_rest(interaction.client.core, caller, place)
    )


@action("start-end")
async def finish(interaction: Interaction, section: Section) -> Reply:
    """Put the questions away, and follow them with picks."""
    core, caller = interaction.client.core, await caller_of(interaction)
    upcoming = await service.screen_at(core, caller, Place(section, 0))
    ending = view.ending(section, upcoming.taste, more_to_ask=bool(upcoming.titles))
    await respond(interaction, ending)
    mood = Mood(kind=Sort.ANIME if section is Section.ANIME else None)
    return replace(picks_view.picks(await picks.recommend(core, caller, mood)), separate=True)


@action("start-import")
async def offer_import(interaction: Interaction) -> Reply | None:
    """Explain importing, and leave the questions where they are."""
    reply = await perform(interaction, "imports", [])
    return reply and replace(reply, separate=True)


async def _drawn(interaction: Interaction, screen: Screen) -> Reply:
    if screen.titles:
        return view.questions(screen)
    return await finish(interaction, screen.place.section)
