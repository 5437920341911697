"""/recommend, and the menu and buttons under its picks."""

from collections.abc import Iterable
from dataclasses import replace

from discord import app_commands

from bot.dispatch.access import caller_of
from bot.dispatch.actions import action
from bot.dispatch.genres import GenresText
from bot.dispatch.handling import Interaction, replies
from bot.dispatch.titles import TitleText, with_title
from bot.services import experiments, explanations
from bot.services import picks as service
from bot.services.caller import Caller
from bot.services.core import Core
from bot.services.moods import Mood, Pool, Sort, read_genres, read_years
from bot.views import picks as view
from bot.views.explanations import why as why_view
from bot.views.reply import Reply
from data.catalogue.title import Title
from data.store.marks import Mark


def _choices(names: Iterable[str]) -> list[app_commands.Choice[str]]:
    return [app_commands.Choice(name=name.capitalize(), value=str(name)) for name in names]


@app_commands.command()
@app_commands.describe(
    genre="One genre, or several with commas",
    avoid="Genres to leave out",
    kind="Films, series or anime",
    years="Such as 1990s, 1980-1995 or after 2010",
    runtime="The most minutes",
    episodes="The most episodes",
    like="A title that the picks should resemble",
    dial="From safe bets to hidden gems",
    pool="Which titles to pick from",
)
@app_commands.choices(kind=_choices(Sort), dial=_choices(view.DIAL), pool=_choices(Pool))
@replies
async def recommend(
    interaction: Interaction,
    genre: GenresText | None = None,
    avoid: GenresText | None = None,
    kind: str | None = None,
    years: app_commands.Range[str, 1, 40] | None = None,
    runtime: app_commands.Range[int, 1, 1000] | None = None,
    episodes: app_commands.Range[int, 1, 5000] | None = None,
    like: TitleText | None = None,
    dial: str = "Balanced",
    pool: str = Pool.EVERYTHING.value,
) -> Reply | None:
    """Get five picks, each with a reason."""
    core, caller = interaction.client.core, await caller_of(interaction)
    genres = core.library.catalogue.genres
    mood = Mood(
        genres=read_genres(genre, genres),
        avoid_genres=read_genres(avoid, genres),
        kind=Sort(kind) if kind else None,
        years=read_years(years),
        max_runtime=runtime,
        max_episodes=episodes,
        adventure=view.DIAL[dial],
        pool=Pool(pool),
    )
    if like is not None:
        draft_id = None if mood == Mood() else await service.keep_mood(core, caller, mood)
        return await with_title(interaction, like, "picks-like", draft_id)
    variant = await experiments.variant_for(core, caller)
    if variant.mood_first and mood == Mood():
        return view.mood_question()
    return view.picks(await service.recommend(core, caller, mood, variant=variant))


@action("picks-like")
async def picks_like(interaction: Interaction, title: Title, draft_id: int | None = None) -> Reply:
    """Pick titles like this one, in the mood that was kept while the title was settled."""
    core, caller = interaction.client.core, await caller_of(interaction)
    mood = Mood() if draft_id is None else (await service.request_of(core, caller, draft_id)).mood
    return view.picks(await service.recommend(core, caller, mood, title.id))


@action("picks-mood")
async def picks_in_mood(interaction: Interaction, genres: str = "any") -> Reply:
    """Pick from whichever of those genres the catalogue has."""
    core, caller = interaction.client.core, await caller_of(interaction)
    known = tuple(genre for genre in genres.split(", ") if genre in core.library.catalogue.genres)
    return view.picks(await service.recommend(core, caller, Mood(genres=known)))


@action("picks-more")
async def more(interaction: Interaction, list_id: int) -> Reply:
    """Show the next five."""
    caller = await caller_of(interaction)
    return view.picks(await service.more(interaction.client.core, caller, list_id))


@action("pick")
async def choose(interaction: Interaction, list_id: int, position: int) -> Reply:
    """Point the buttons at a pick."""
    await service.open_pick(*await _about(interaction), list_id, position)
    return await _redrawn(interaction, list_id, position)


@action("pick-why")
async def why(interaction: Interaction, list_id: int, position: int) -> Reply:
    """Explain a pick, under the list."""
    core, caller = await _about(interaction)
    title = await service.open_pick(core, caller, list_id, position)
    request = await service.request_of(core, caller, list_id)
    found = await explanations.explain(core, caller, title, picked_for=request)
    return replace(await why_view(found), separate=True)


@action("pick-stars")
async def ask_stars(interaction: Interaction, list_id: int, position: int) -> Reply:
    """Swap the controls for the ten ratings."""
    shown = await service.reopen(*await _about(interaction), list_id)
    return view.picks(shown, position, rating=True)


@action("pick-rate")
async def rate(interaction: Interaction, list_id: int, position: int, stars: float | None) -> Reply:
    """Rate a pick, or take the rating back."""
    await service.rate_pick(*await _about(interaction), list_id, position, stars)
    return await _redrawn(interaction, list_id, position)


@action("pick-mark")
async def mark(interaction: Interaction, list_id: int, position: int, mark: Mark, on: int) -> Reply:
    """Say that a pick is seen, wanted or unwanted, or undo that."""
    await service.mark_pick(*await _about(interaction), list_id, position, mark, bool(on))
    return await _redrawn(interaction, list_id, position)


@action("pick-catch-up")
async def catch_up(interaction: Interaction, list_id: int, position: int, on: int) -> Reply:
    """Say that a series' earlier parts are seen, or undo that."""
    await service.catch_up(*await _about(interaction), list_id, position, bool(on))
    return await _redrawn(interaction, list_id, position)


@action("picks-avoid")
async def avoid_always(interaction: Interaction, list_id: int, position: int, on: int) -> Reply:
    """Save the avoided genres as standing dislikes, or clear those."""
    await service.keep_avoiding(*await _about(interaction), list_id, bool(on))
    return await _redrawn(interaction, list_id, position)


async def _about(interaction: Interaction) -> tuple[Core, Caller]:
    return interaction.client.core, await caller_of(interaction)


async def _redrawn(interaction: Interaction, list_id: int, position: int) -> Reply:
    return view.picks(await service.reopen(*await _about(interaction), list_id), position)
