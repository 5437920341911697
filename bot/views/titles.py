"""Telling titles apart."""

from collections import Counter
from collections.abc import Sequence

from bot.views import text
from bot.views.reply import CHOICE, Argument, Menu, Option, Reply
from data.catalogue.title import Kind, Title


def details(title: Title) -> str:
    """Describe a title in a few unescaped words: "anime film · Hayao Miyazaki · Fantasy"."""
    kind = "" if title.kind == Kind.FILM else title.kind
    return " · ".join(filter(None, [kind, *title.directors[:1], ", ".join(title.genres[:3])]))


def distinct_labels(titles: Sequence[Title]) -> list[str]:
    """Label titles for autocomplete, adding details where two would read the same."""
    repeats = Counter(text.label(title) for title in titles)
    return [
        text.plain(f"{text.label(title, 60)} · {details(title)}")
        if repeats[text.label(title)] > 1 and details(title)
        else text.label(title)
        for title in titles
    ]


def which_title(
    typed: str, titles: Sequence[Title], action: str, args: Sequence[Argument]
) -> Reply:
    """Ask which title was meant; choosing one runs `action` on it."""
    quoted = f"“{text.escape(typed)}”"
    if not titles:
        return Reply(text=f"I could not find {quoted}. Try fewer words, or its original name.")
    options = [Option(text.label(title), title.id, details(title)) for title in titles]
    menu = Menu("Choose a title", action, (CHOICE, *args), options)
    return Reply(text=f"Which title do you mean by {quoted}?", rows=[menu])
