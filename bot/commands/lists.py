"""/watchlist and /favourites."""

from dataclasses import replace
from datetime import UTC, datetime

from discord import app_commands

from bot.dispatch.access import caller_of
from bot.dispatch.actions import action
from bot.dispatch.handling import Interaction, replies
from bot.dispatch.titles import Suggestions, TitleText, with_title
from bot.services import lists as service
from bot.services import picks
from bot.services.lists import Change
from bot.services.moods import Mood, Pool
from bot.services.predictions import predict
from bot.views import lists as view
from bot.views import picks as picks_view
from bot.views.reply import Reply
from data.catalogue.title import Title
from data.store.marks import Mark, Marked


class _Listed(Suggestions):
    """Suggests only what is on one of the member's lists."""

    def __init__(self, mark: Mark) -> None:
        self._mark = mark

    async def titles(self, interaction: Interaction, text: str) -> list[Title]:
        caller = await caller_of(interaction)
        return await service.matching(interaction.client.core, caller, self._mark, text, 25)


_OnWatchlist = app_commands.Transform[str, _Listed(Mark.WATCHLIST)]
_Favourite = app_commands.Transform[str, _Listed(Mark.FAVOURITE)]

watchlist = app_commands.Group(name="watchlist", description="Keep titles to watch later.")
favourites = app_commands.Group(
    name="favourites", description="Name a few titles for your picks to lean toward."
)


@watchlist.command(name="add")
@app_commands.describe(title="A film or series that you want to see")
@replies
async def add_to_watchlist(interaction: Interaction, title: TitleText) -> Reply | None:
    """Save a title for later."""
    return await with_title(interaction, title, "list-add", Mark.WATCHLIST)


@watchlist.command(name="remove")
@app_commands.describe(title="A title on your watchlist")
@replies
async def remove_from_watchlist(interaction: Interaction, title: _OnWatchlist) -> Reply | None:
    """Take a title off your watchlist."""
    return await with_title(interaction, title, "list-remove", Mark.WATCHLIST)


@watchlist.command(name="show")
@replies
async def show_watchlist(interaction: Interaction) -> Reply:
    """List your watchlist, with what you should like most first."""
    return await turn_to(interaction, 0, Mark.WATCHLIST)


@favourites.command(name="add")
@app_commands.describe(title="A film or series that you love")
@replies
async def add_favourite(interaction: Interaction, title: TitleText) -> Reply | None:
    """Name a favourite, for your picks to lean toward."""
    return await with_title(interaction, title, "list-add", Mark.FAVOURITE)


@favourites.command(name="remove")
@app_commands.describe(title="One of your favourites")
@replies
async def remove_favourite(interaction: Interaction, title: _Favourite) -> Reply | None:
    """Take a title out of your favourites."""
    return await with_title(interaction, title, "list-remove", Mark.FAVOURITE)


@favourites.command(name="show")
@replies
async def show_favourites(interaction: Interaction) -> Reply:
    """List your favourites."""
    return await turn_to(interaction, 0, Mark.FAVOURITE)


@action("list")
async def turn_to(interaction: Interaction, number: int, mark: Mark) -> Reply:
    """Show a page of a list."""
    caller = await caller_of(interaction)
    return view.list_page(await service.page(interaction.client.core, caller, mark, number))


@action("list-add")
async def add(interaction: Interaction, title: Title, mark: Mark, separate: int = 0) -> Reply:
    """Put a title on a list. With `separate`, the message whose button did it stays."""
    core, caller, guess = interaction.client.core, await caller_of(interaction), None
    change = await service.add(core, caller, mark, title)
    if mark is Mark.WATCHLIST:
        taste = await core.taste(caller.member_id)
        guess = await core.compute(predict, core.models.current, taste, title)
    return replace(view.added(change, mark, guess), separate=bool(separate))


@action("list-remove")
async def remove(
    interaction: Interaction, title: Title, mark: Mark, page: int | None = None
) -> Reply:
    """Take a title off a list, and redraw the page that it was chosen from, if any."""
    core, caller = interaction.client.core, await caller_of(interaction)
    change = await service.remove(core, caller, mark, title)
    if page is None:
        return view.removed(change, mark)
    return view.list_page(await service.page(core, caller, mark, page), change)


@action("list-undo")
async def undo(
    interaction: Interaction,
    title: Title,
    page: int | None,
    added: Mark | None,
    removed: Mark | None = None,
    timestamp: float = 0,
    source: str = "",
) -> Reply:
    """Reverse the change that the button wrote down."""
    entry = removed and Marked(removed, title.id, datetime.fromtimestamp(timestamp, UTC), source)
    change = Change(title, added, entry or None)
    await service.undo(interaction.client.core, await caller_of(interaction), change)
    if page is None or removed is None:
        return view.undone(change)
    return await turn_to(interaction, page, removed)


@action("list-picks")
async def pick(interaction: Interaction, mark: Mark) -> Reply:
    """Pick from the watchlist, or from everything with the favourites' pull."""
    mood = Mood(pool=Pool.WATCHLIST if mark is Mark.WATCHLIST else Pool.EVERYTHING)
    shown = await picks.recommend(interaction.client.core, await caller_of(interaction), mood)
    return replace(picks_view.picks(shown), separate=True)
