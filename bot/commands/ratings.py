"""/rate, /unrate and /ratings."""

from datetime import UTC, datetime

from discord import app_commands

from bot.dispatch.access import caller_of
from bot.dispatch.actions import action
from bot.dispatch.handling import Interaction, replies
from bot.dispatch.sharing import with_offer
from bot.dispatch.titles import TitleText, with_title
from bot.services import ratings as service
from bot.services.ratings import Order
from bot.views import ratings as view
from bot.views.reply import Reply
from data.catalogue.title import Title
from data.store.ratings import HALF_STARS, Rating

_STARS = [
    app_commands.Choice(name=view.star_label(stars), value=stars) for stars in reversed(HALF_STARS)
]


@app_commands.command()
@app_commands.describe(title="The film or series", rating="From half a star to five")
@app_commands.choices(rating=_STARS)
@replies
async def rate(interaction: Interaction, title: TitleText, rating: float) -> Reply | None:
    """Rate a film or series."""
    return await with_title(interaction, title, "rate", float(rating))


@action("rate")
async def rate_title(interaction: Interaction, title: Title, stars: float) -> Reply:
    """Store the rating."""
    caller = await caller_of(interaction)
    rated = await service.rate(interaction.client.core, caller, title, stars)
    return await with_offer(interaction, view.rated(rated))


@app_commands.command()
@app_commands.describe(title="A title that you have rated")
@replies
async def unrate(interaction: Interaction, title: TitleText) -> Reply | None:
    """Remove one of your ratings."""
    return await with_title(interaction, title, "unrate")


@action("unrate")
async def unrate_title(interaction: Interaction, title: Title) -> Reply:
    """Remove the rating."""
    removed = await service.unrate(interaction.client.core, interaction.user.id, title)
    return view.unrated(title, removed)


@action("undo-rating")
async def undo_rating(
    interaction: Interaction,
    title: Title,
    expected: float | None,
    stars: float | None = None,
    timestamp: float = 0,
    source: str = "",
    original_value: float | None = None,
    original_scale: float | None = None,
) -> Reply:
    """Restore the rating that `view.undo_button` wrote down, or the lack of one."""
    previous = None
    if stars is not None:
        at = datetime.fromtimestamp(timestamp, UTC)
        previous = Rating(title.id, stars, at, source, original_value, original_scale)
    await service.undo(interaction.client.core, interaction.user.id, title, expected, previous)
    return view.undone(title, previous)


@app_commands.command()
@replies
async def ratings(interaction: Interaction) -> Reply:
    """List your ratings."""
    return await ratings_page(interaction, 0, Order.NEWEST)


@action("ratings")
async def ratings_page(interaction: Interaction, number: int, order: Order) -> Reply:
    """Turn to a page."""
    page = await service.page(interaction.client.core, interaction.user.id, order, number)
    return view.ratings_page(page)
