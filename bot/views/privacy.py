"""The replies to /privacy and /forget."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import discord

from bot.services.erasure import SCRUB_MINUTES
from bot.services.sharing import Holdings
from bot.settings import Settings
from bot.views import text
from bot.views.reply import CHOICE, Button, Link, Menu, Option, Reply, Row, card
from bot.views.sharing import MEANING

_DANGER = discord.ButtonStyle.danger
_NAMED_TABLES = {
    "ratings": ("rating", "ratings"),
    "marks": ("entry on your lists", "entries on your lists"),
    "titles": ("title that only you see", "titles that only you see"),
    "memberships": ("server where you use me", "servers where you use me"),
}


def in_server(held: Holdings, server_id: int, settings: Settings) -> Reply:
    """Show what is stored, and the switch for this server alone."""
    if held.sharing.get(server_id):
        state, switch = "Sharing is on here", Button("Stop sharing here", "sharing", (0,))
    else:
        state = "Sharing is off here"
        switch = Button("Count me in", "sharing", (1,), discord.ButtonStyle.success)
    return _privacy(held, (state, MEANING), [switch], settings)


def in_private(held: Holdings, names: Mapping[int, str], settings: Settings) -> Reply:
    """Show what is stored, and where sharing is on, with ways to stop it."""
    if not names:
        state = "You share in no server. To start, run `/privacy` in one."
        return _privacy(held, ("Sharing", state), [], settings)
    options = [
        Option("Every server", 0),
        *(Option(name, server_id) for server_id, name in names.items()),
    ]
    listed = text.listing([text.escape(name) for name in names.values()])
    menu = Menu("Stop sharing in…", "stop-sharing", (CHOICE,), options)
    return _privacy(held, ("You share in", listed), menu, settings)


def policy() -> Reply:
    """Show Matinee's own policy, a field for each of its sections."""
    unwrapped = re.sub(r"(?<=\S)\n *(?![-#\s])", " ", _policy_text())
    opening, *sections = (part.strip().split("\n\n", 1) for part in unwrapped.split("\n## "))
    fields = [(heading, body) for heading, body in sections]
    return Reply(card(opening[0].lstrip("# "), [opening[1]], fields=fields), separate=True)


def confirm_forgetting(held: Holdings) -> Reply:
    """Ask before erasing."""
    if not held.rows:
        return Reply(card("Nothing to forget", ["I hold nothing about you."]))
    lines = [
        "This erases all that I hold about you, in every server. **It cannot be undone.**",
        _inventory(held),
        "To keep a copy, run `/export` first.",
    ]
    buttons = [Button("Erase everything", "forget", style=_DANGER), Button("Keep it", "keep-me")]
    return Reply(card("Erase your data?", ["\n\n".join(lines)]), [buttons])


def kept() -> Reply:
    """Confirm that nothing was erased."""
    return Reply(card("Nothing was erased", ["`/privacy` shows what is stored."]))


def forgotten(scrubbed: bool, settings: Settings) -> Reply:
    """Confirm an erasure, and say what is still to follow."""
    lines = ["I have erased everything I held about you.", ""]
    if not scrubbed:
        lines.append(f"- Its traces in the database file go within {SCRUB_MINUTES} minutes.")
    lines += [
        "- The model is being refitted without you.",
        f"- Backups that hold your data are gone after {_backup_life(settings)}, "
        "and restoring one does not bring you back.",
        "- Messages already posted in a channel stay there.",
    ]
    return Reply(card("You are forgotten", lines, footer="/start begins afresh, if you ever wish."))


def _privacy(held: Holdings, sharing: tuple[str, str], switch: Row, settings: Settings) -> Reply:
    read: Button | Link = Button("Privacy policy", "policy")
    if settings.privacy_url:
        read = Link("Privacy policy", str(settings.privacy_url))
    embed = card(
        "Your privacy",
        ["I keep what you tell me about titles, under your Discord id. I never read messages."],
        fields=[sharing, ("Stored about you", _inventory(held) or "Nothing.")],
        footer=f"/export gives you a copy of it all. Backups are kept {_backup_life(settings)}.",
    )
    return Reply(embed, [switch, [read, Button("Erase my data…", "ask-to-forget")]])


def _inventory(held: Holdings) -> str:
    lines = [
        text.count(held.rows[table], *nouns)
        for table, nouns in _NAMED_TABLES.items()
        if held.rows[table]
    ]
    if others := sum(rows for table, rows in held.rows.items() if table not in _NAMED_TABLES):
        lines.append(f"{text.count(others, 'other record')}, such as predictions, picks and votes")
    return "\n".join(f"- {line}" for line in lines)


def _backup_life(settings: Settings) -> str:
    return text.count(settings.backup_days, "day")


@cache
def _policy_text() -> str:
    package = Path(__file__).parents[1]
    # A wheel carries the page inside the package; a checkout has it beside.
    root = package if (package / "docs").is_dir() else package.parent
    return (root / "docs" / "privacy.md").read_text(encoding="utf-8")
