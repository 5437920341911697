"""Buttons and menus that carry all their state in their ids, and so outlive any restart."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import discord

from bot.views.reply import Argument, Button, Link, Menu, Row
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
    if rows and not isinstance(last := rows[-1], Menu) and len(last) < _ROW_WIDTH:
        return [*rows[:-1], [*last, share]]
    return [*rows, [share]]


def build_view(rows: Sequence[Row], owner_id: int | None) -> discord.ui.View:
    """Lay out rows for sending. Only `owner_id`, if given, can use them."""
    view = discord.ui.View(timeout=None)
    for position, row in enumerate(filter(None, rows)):
        for part in [row] if isinstance(row, Menu) else row:
            item = _item(part, owner_id)
            item.row = position
            view.add_item(item)
    view.stop()  # discord.py would keep a live view in memory; `bot.dispatch.actions` needs none
    return view


def _item(part: Button | Link | Menu, owner_id: int | None) -> discord.ui.Item[discord.ui.View]:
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
