"""The offer of sharing, and sharers' ratings of a title."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import discord

from bot.views import text
from bot.views.reply import Argument, Button, Reply

MEANING = (
    "Sharing shows this server all your ratings, by name, and counts you in `/top`, `/trending`, "
    "`/match` and `/pick`."
)
RATINGS_HEADING = "In this server"

_NAMES_SHOWN = 12
_MOST_ROWS = 5


def count_me_in(then: str | None = None, argument: Argument = None) -> Button:
    """Offer to turn sharing on for whoever presses, and then to run the action named `then`."""
    return Button("Count me in", "count-me-in", (then, argument), discord.ButtonStyle.success)


def has_room_for_offer(reply: Reply) -> bool:
    """Say whether a reply is private and has a row to spare."""
    return not reply.public and len(reply.rows) + reply.share < _MOST_ROWS


def with_offer(reply: Reply) -> Reply:
    """Add the offer outside the embed, where Share will not copy it."""
    offer = f"Your ratings are private. {MEANING} I only ask once."
    said = "\n".join(filter(None, [reply.text, f"-# {offer}"]))
    return replace(reply, text=said, rows=[[count_me_in()], *reply.rows])


def counted_in() -> Reply:
    """Confirm that sharing is on, leaving the message with the button as it is."""
    rows = [[Button("Stop sharing here", "sharing", (0,))]]
    return Reply(text=f"You now share in this server. {MEANING}", rows=rows, separate=True)


def member_name(name: str) -> str:
    """Escape a display name."""
    return text.escape(name, 32)


def ratings_field(given: Sequence[tuple[str, float]]) -> tuple[str, str]:
    """List (name, stars) pairs on a line per rating, so that a large club still fits a phone."""
    by_stars: dict[float, list[str]] = {}
    for name, stars in sorted(given, key=lambda pair: (-pair[1], pair[0].casefold())):
        by_stars.setdefault(stars, []).append(member_name(name))
    each = len(given) if len(given) <= _NAMES_SHOWN else max(1, _NAMES_SHOWN // len(by_stars))
    lines = []
    for stars, names in by_stars.items():
        more = [f"{len(names) - each} more"] if len(names) > each else []
        lines.append(f"{text.stars(stars)} {text.listing(names[:each] + more)}")
    if len(given) < 2:
        return RATINGS_HEADING, "\n".join(lines)
    mean = text.predicted(fmean(stars for _, stars in given))
    return f"{RATINGS_HEADING}: {mean} from {len(given)}", "\n".join(lines)
