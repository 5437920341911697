"""Replies about a member's watchlist and favourites."""

import discord

from bot.services.lists import LIST_NAMES, Change, ListPage
from bot.services.predictions import Prediction
from bot.views import text
from bot.views.ratings import GETTING_STARTED
from bot.views.reply import CHOICE, Button, Menu, Option, Reply, Row, card, page_buttons
from data.catalogue.title import Title
from data.store.marks import Mark

_PULL = "Your picks lean toward your favourites."
_EMPTY = {
    Mark.WATCHLIST: (
        "Nothing is on it yet. `/watchlist add` saves a title for later, and so does the "
        "Watchlist button under `/recommend`. `/import` brings a list from another site."
    ),
    Mark.FAVOURITE: (
        "You have none yet. Name a few titles that you love with `/favourites add`, and your "
        "picks will lean toward them."
    ),
}


def added(change: Change, mark: Mark, guess: Prediction | None) -> Reply:
    """Confirm that a title is on a list."""
    lines = [f"Added to your {LIST_NAMES[mark]}."]
    if change.removed is not None:
        lines.append("It is no longer marked as not interested.")
    if mark is Mark.FAVOURITE:
        lines.append(_PULL)
    elif guess is not None and guess.ratings_used:
        lines.append(f"I predict {text.predicted(guess.stars)} for you.")
    return Reply(card(text.name(change.title), lines), [[_undo(change), _show(mark)]])


def removed(change: Change, mark: Mark) -> Reply:
    """Confirm that a title is off a list."""
    line = f"Removed from your {LIST_NAMES[mark]}."
    return Reply(card(text.name(change.title), [line]), [[_undo(change), _show(mark)]])


def undone(change: Change) -> Reply:
    """Confirm an Undo."""
    mark = change.added or Mark(change.removed.mark if change.removed else Mark.WATCHLIST)
    state = "no longer" if change.added else "back"
    line = f"Undone. It is {state} in your {LIST_NAMES[mark]}."
    return Reply(card(text.name(change.title), [line]), [[_show(mark)]])


def list_page(page: ListPage, change: Change | None = None) -> Reply:
    """Show one page of a list, after the removal that led here if there was one."""
    heading, watchlist = f"Your {LIST_NAMES[page.mark]}", page.mark is Mark.WATCHLIST
    lines = [f"Removed {text.name(change.title)}.", ""] if change else []
    undo = [_undo(change, page.number)] if change else []
    if not page.entries:
        return Reply(card(heading, [*lines, _EMPTY[page.mark]]), [undo])
    write = _to_watch if watchlist else _favourite
    lines += [write(title, stars) for title, stars in page.entries]
    footer = [text.count(page.total, "title")]
    if watchlist and not page.has_ratings:
        lines += ["", f"These are the crowd's stars until I know your taste: {GETTING_STARTED}"]
    elif watchlist:
        footer.append("my predictions")
    else:
        lines += ["", _PULL]
    if page.pages > 1:
        footer.append(f"page {page.number + 1} of {page.pages}")
    options = [Option(text.label(title), title.id) for title, _ in page.entries]
    picks = Button("Pick for me", "list-picks", (page.mark,), discord.ButtonStyle.primary)
    rows: list[Row] = [
        Menu("Remove a title", "list-remove", (CHOICE, page.mark, page.number), options),
        [*page_buttons("list", page.number, page.pages, page.mark), *undo, picks],
    ]
    return Reply(card(heading, lines, footer=" · ".join(footer)), rows, share=True)


def _to_watch(title: Title, stars: float | None) -> str:
    return f"**{text.predicted(stars or 0)}** {text.name(title)}"


def _favourite(title: Title, stars: float | None) -> str:
    return f"**{text.name(title)}**" + ("" if stars is None else f" · {text.stars(stars)}")


def _show(mark: Mark) -> Button:
    return Button(f"Show {LIST_NAMES[mark]}", "list", (0, mark))


def _undo(change: Change, page: int | None = None) -> Button:
    gone = change.removed
    restored = () if gone is None else (gone.mark, gone.at.timestamp(), gone.source)
    return Button("Undo", "list-undo", (change.title.id, page, change.added, *restored))
