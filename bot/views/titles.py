"""Telling titles apart, and asking for one that is missing."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import discord

from bot.views import text
from bot.views.reply import CHOICE, Argument, Button, Menu, Option, Reply
from data.catalogue import names
from data.catalogue.title import Kind, Title

# An errand is the action, with its arguments, that waits for a title. It travels as one argument.
ERRAND_SEPARATOR = "¦"
_YEAR_DIGITS = 4


def details(title: Title) -> str:
    """Describe a title in a few unescaped words: "anime film · Hayao Miyazaki · Fantasy"."""
    kind = "" if title.kind == Kind.FILM else title.kind
    return " · ".join(filter(None, [kind, *title.directors[:1], ", ".join(title.genres[:3])]))


def distinct_labels(titles: Sequence[Title]) -> list[str]:
    """Label titles for autocomplete, adding details where two would read the same."""
    labels = list(map(text.label, titles))
    repeats = Counter(labels)
    return [
        text.plain(f"{text.label(title, 60)} · {details(title)}")
        if repeats[label] > 1 and details(title)
        else label
        for title, label in zip(titles, labels, strict=True)
    ]


def which_title(
    typed: str, titles: Sequence[Title], action: str, args: Sequence[Argument]
) -> Reply:
    """Ask which title was meant; choosing one runs `action` on it."""
    quoted = f"“{text.escape(typed)}”"
    errand = ERRAND_SEPARATOR.join("" if part is None else str(part) for part in (action, *args))
    if not titles:
        advice = "Try fewer words or its original name, or add it."
        return Reply(
            text=f"I could not find {quoted}. {advice}",
            rows=[[Button("Add it", "missing", (errand,))]],
        )
    options = [Option(text.label(title), title.id, details(title)) for title in titles]
    menu = Menu("Choose a title", action, (CHOICE, *args), options)
    missing = Button("None of these", "missing", (errand,))
    return Reply(text=f"Which title do you mean by {quoted}?", rows=[menu, [missing]])


def typed_in(question: str) -> str:
    """Read the typed text back out of `which_title`'s message. A button's id has no room for it."""
    quoted = question.partition("“")[2].rpartition("”")[0]
    return re.sub(r"\\(.)|\u200b", lambda found: found[1] or "", quoted)


def missing_form(typed: str, custom_id: str) -> discord.ui.Modal:
    """Ask for a missing title's name and year, filled in from what was typed."""
    dated = names.TYPED_YEAR.fullmatch(typed)
    name, year = dated.groups() if dated and len(dated[2]) == _YEAR_DIGITS else (typed, None)
    form = discord.ui.Modal(title="Add a missing title", custom_id=custom_id)
    for label, default, length in (("Name", name, 300), ("Year", year, _YEAR_DIGITS)):
        box: discord.ui.TextInput[discord.ui.Modal] = discord.ui.TextInput(
            custom_id=label.lower(), default=default or None, max_length=length
        )
        form.add_item(discord.ui.Label(text=label, component=box))
    form.stop()
    return form


def form_answers(submission: Any) -> tuple[str, str]:
    """Give the name and year from a submitted `missing_form`."""
    name, year = (label["component"]["value"] for label in submission["components"])
    return name, year


def with_added_note(reply: Reply, title: Title) -> Reply:
    """Tell a member who sees the title that they have just added."""
    if reply.public:
        return reply
    note = f"I added {text.name(title)}. Only you see it until a public source confirms it."
    return replace(reply, text=f"{note}\n{reply.text}".strip())
