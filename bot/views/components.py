"""Buttons and menus that carry all their state in their ids, and so outlive any restart."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import discord

from bot.views.reply import COLOUR, Argument, Button, Link, Menu, Passage, Row
from bot.views.text import plain

_ROW_WIDTH = 5


class Address(NamedTuple):
    """The content of a component's id: "action:owner:argument:argument"."""

    action: str
    owner_id: int | None
    args: Sequence[Argument]

    def __str__(self) -> str:
        return ":".join(map(_written, [self.action, self.owner_id, *self.args]))

    @classmethod
    def parse(cls, custom_id: str) -> Self:
        """Read an id back; its arguments stay text."""
        action, _, rest = custom_id.partition(":")
        owner, *args = rest.split(":")
        return cls(action, int(owner) if owner.isdecimal() else None, args)


def with_share_button(rows: Sequence[Row]) -> list[Row]:
    """Put Share at the end of the last row, or under it if that is full."""
    share = Button("Share", "share")
    if rows and isinstance(last := rows[-1], Sequence) and len(last) < _ROW_WIDTH:
        return [*rows[:-1], [*last, share]]
    return [*rows, [share]]


def build_view(
    rows: Sequence[Row], owner_id: int | None
) -> discord.ui.View | discord.ui.LayoutView:
    """Lay out rows for sending. Only `owner_id`, if given, can use them."""
    controls = [row for row in rows if not isinstance(row, Passage)]
    if len(controls) < len(rows):
        return _layout(rows, owner_id)
    view = discord.ui.View(timeout=None)
    for position, row in enumerate(filter(None, controls)):
        for part in [row] if isinstance(row, Menu) else row:
            item = _item(part, owner_id)
            item.row = position
            view.add_item(item)
    view.stop()  # discord.py would keep a live view in memory; `bot.dispatch.actions` needs none
    return view


def _layout(rows: Sequence[Row], owner_id: int | None) -> discord.ui.LayoutView:
    box: discord.ui.Container[Any] = discord.ui.Container(accent_colour=COLOUR)
    for row in filter(None, rows):
        if not isinstance(row, Passage):
            parts = [row] if isinstance(row, Menu) else row
            box.add_item(discord.ui.ActionRow(*(_item(part, owner_id) for part in parts)))
            continue
        if box.children:
            box.add_item(discord.ui.Separator())
        beside = row.button and discord.ui.Section(row.text, accessory=_item(row.button, owner_id))
        box.add_item(beside or discord.ui.TextDisplay(row.text))
    view = discord.ui.LayoutView(timeout=None).add_item(box)
    view.stop()
    return view


def _item(part: Button | Link | Menu, owner_id: int | None) -> discord.ui.Item[Any]:
    if isinstance(part, Link):
        return discord.ui.Button(label=plain(part.label, 80), url=part.url)
    custom_id = str(Address(part.action, owner_id, part.args))
    if isinstance(part, Button):
        return discord.ui.Button(
            label=plain(part.label, 80),
            custom_id=custom_id,
            style=part.style,
            disabled=part.disabled,
        )
    options = [
        discord.SelectOption(
            label=plain(option.label),
            value=_written(option.value),
            description=plain(option.description) or None,
            default=option.chosen,
        )
        for option in part.options[:25]
    ]
    return discord.ui.Select(
        custom_id=custom_id, placeholder=plain(part.placeholder, 150), options=options
    )


def _written(argument: Argument) -> str:
    return "" if argument is None else str(argument)
