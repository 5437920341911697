"""The command list, read from the command tree so that it cannot go stale."""

from collections.abc import Iterable
from typing import Any

from discord import app_commands

from bot.views.reply import Reply, card

SECTIONS = {
    "Teach me your taste": ("start", "rate", "import", "ratings", "unrate", "favourites"),
    "Find something to watch": ("recommend", "predict", "why", "similar", "title", "watchlist"),
    "With the server": ("night", "pick", "match", "top", "trending"),
    "You and your data": ("taste", "privacy", "export", "forget"),
    "For admins": ("admin",),
}


def overview(commands: Iterable[Any], *, admin: bool) -> Reply:
    """List the commands by what they are for."""
    lines = {command.name: _line(command) for command in commands}
    if not admin:
        del lines["admin"]
    fields = [
        (heading, "\n".join(lines[name] for name in names if name in lines))
        for heading, names in SECTIONS.items()
    ]
    about = "I learn what you like in films and anime, say why I pick things, and run movie night."
    footer = "Replies about you are private unless you press Share."
    return Reply(card("Matinee", [about], fields=fields, footer=footer))


def _line(command: Any) -> str:
    line = f"`/{command.name}` {command.description.rstrip('.')}"
    if isinstance(command, app_commands.Group):
        return f"{line}: {', '.join(child.name for child in command.commands)}"
    return line
