"""Replies about a member's ratings."""

from bot.services.ratings import Order, Rated, RatingsPage
from bot.views import text
from bot.views.reply import CHOICE, Argument, Button, Menu, Option, Reply, card, page_buttons
from data.catalogue.title import Title
from data.store.ratings import HALF_STARS, Rating

GETTING_STARTED = "`/start` takes a minute, `/import` brings your history and `/rate` adds one."


def star_label(stars: float) -> str:
    """Name one of the ten ratings, so that typing "4.5" or "9" finds it."""
    return f"{text.stars(stars)}  {stars:g} {'star' if stars == 1 else 'stars'} · {stars * 2:g}/10"


def star_menu(placeholder: str, action: str, *args: Argument) -> Menu:
    """Offer the ten ratings, best first; the chosen one follows `args`."""
    options = [Option(star_label(stars), stars) for stars in reversed(HALF_STARS)]
    return Menu(placeholder, action, (*args, CHOICE), options)


def undo_button(title: Title, now: float | None, previous: Rating | None) -> Button:
    """Offer to restore `previous` whole, down to its date and its imported value."""
    restored: tuple[Argument, ...] = ()
    if previous is not None:
        original = [None if part is None else f"{part:g}" for part in previous[-2:]]
        restored = (previous.stars, previous.at.timestamp(), previous.source, *original)
    return Button("Undo", "undo-rating", (title.id, now, *restored))


def rated(result: Rated) -> Reply:
    """Confirm a rating, beside the one it replaced and what had been predicted."""
    title, guess = result.prediction.title, result.prediction
    lines = [f"You rated it **{text.stars_out_of_ten(result.stars)}**."]
    if result.previous is not None:
        lines.append(f"Your old rating was {text.stars_out_of_ten(result.previous.stars)}.")
    lines.append(f"I had predicted {text.predicted(guess.stars)}.")
    footer = text.count(guess.ratings_used + 1, "rating") + " so far"
    rows = [[undo_button(title, result.stars, result.previous)]]
    return Reply(card(text.name(title), lines, footer=footer), rows, share=True)


def unrated(title: Title, removed: Rating) -> Reply:
    """Confirm that a rating is gone."""
    line = f"Removed your rating of {text.stars_out_of_ten(removed.stars)}."
    return Reply(card(text.name(title), [line]), [[undo_button(title, None, removed)]])


def undone(title: Title, restored: Rating | None) -> Reply:
    """Confirm an Undo."""
    state = "not rated" if restored is None else f"back at {text.stars_out_of_ten(restored.stars)}"
    return Reply(card(text.name(title), [f"Undone. It is {state}."]))


def ratings_page(page: RatingsPage) -> Reply:
    """List one page of ratings."""
    if page.mean is None:
        return Reply(card("Your ratings", [f"You have not rated anything yet. {GETTING_STARTED}"]))
    lines = [f"{text.stars(rating.stars)} {text.name(title)}" for title, rating in page.entries]
    footer = (
        f"{text.count(page.total, 'rating')}, averaging {text.predicted(page.mean)} · "
        f"page {page.number + 1} of {page.pages}"
    )
    orders = [
        Option(f"{order.capitalize()} first", order, chosen=order == page.order) for order in Order
    ]
    rows = (
        Menu("Sort", "ratings", (0, CHOICE), orders),
        page_buttons("ratings", page.number, page.pages, page.order),
    )
    return Reply(card("Your ratings", lines, footer=footer), rows, share=True)
