"""A message as plain data, which `bot.dispatch.delivery` sends."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import discord

from bot.views.text import clip

COLOUR = 0xE8A33D
CHOICE = "_"  # among a menu's arguments, stands for the option that gets chosen

Argument = int | float | str | None


@dataclass(frozen=True)
class Button:
    """Runs the action of that name with `args`. `label` is plain text."""

    label: str
    action: str
    args: tuple[Argument, ...] = ()
    style: discord.ButtonStyle = discord.ButtonStyle.secondary
    disabled: bool = False


@dataclass(frozen=True)
class Link:
    """A button that opens an address."""

    label: str
    url: str


class Option(NamedTuple):
    """One line of a menu, in plain text."""

    label: str
    value: Argument
    description: str = ""
    chosen: bool = False


@dataclass(frozen=True)
class Menu:
    """Runs the action of that name with `args`, the chosen value standing in for `CHOICE`."""

    placeholder: str
    action: str
    args: tuple[Argument, ...]
    options: Sequence[Option]


@dataclass(frozen=True)
class Passage:
    """Escaped text between rows of buttons, with at most one button beside it.

    A reply that has one can hold nothing but rows, and can only be replaced by another such reply.
    """

    text: str
    button: Button | None = None


Row = Menu | Passage | Sequence[Button | Link]


class Upload(NamedTuple):
    """A file to attach. `description` is a picture's alternative text."""

    filename: str
    content: bytes
    description: str = ""


@dataclass(frozen=True)
class Reply:
    """What to say. Unless it is `public`, only the caller sees it or can press its buttons.

    The reply to a button or menu replaces the message that holds it, when both are private or both
    are public, unless it is `separate`.
    """

    embed: discord.Embed | None = None
    rows: Sequence[Row] = ()
    text: str = ""
    chart: Upload | None = None  # drawn inside the embed
    files: Sequence[Upload] = ()
    public: bool = False
    separate: bool = False
    share: bool = False  # in a server, adds the Share button
    ping: Sequence[int] = ()  # the only members that mentions in `text` notify


def card(
    heading: str,
    lines: Iterable[str] = (),
    *,
    fields: Iterable[tuple[str, str]] = (),
    footer: str = "",
) -> discord.Embed:
    """Build an embed within Discord's limits, from text that is already escaped."""
    embed = discord.Embed(
        title=clip(heading, 256), description=clip("\n".join(lines), 4096) or None, colour=COLOUR
    )
    if footer:
        embed.set_footer(text=clip(footer, 300))
    for name, value in fields:
        room = min(1024, 5900 - len(embed) - len(name))
        if value and room > 1:
            embed.add_field(name=clip(name, 256), value=clip(value, room), inline=False)
    return embed


def page_buttons(action: str, page: int, pages: int, *args: Argument) -> list[Button]:
    """Give Previous and Next, which call `action` with the page number (from 0) and `args`."""
    if pages <= 1:
        return []
    return [
        Button("Previous", action, (page - 1, *args), disabled=page == 0),
        Button("Next", action, (page + 1, *args), disabled=page == pages - 1),
    ]
