"""People's text, kept as text and within Discord's limits."""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

from data.catalogue.title import Title

_LONGEST_NAME = 120

# discord.utils.escape_markdown misses links, lists, tags and mentions.
_MARKUP = re.compile(
    r"""[\\*_~`|\[\]<>\#]   # emphasis, spoilers, links, tags, quotes and headings
      | :(?=\S)             # addresses and emoji names
      | (?<=\.gg)/          # invites, which need no scheme
      | ^[-+]               # a bulleted list
      | (?<=^\d)\.(?=\s) | (?<=^\d\d)\.(?=\s)  # a numbered one
    """,
    re.VERBOSE,
)


def clip(text: str, limit: int) -> str:
    """Shorten `text` to `limit` UTF-16 units, the stricter of the ways that Discord counts."""
    if 2 * len(text) <= limit:
        return text
    units = text.encode("utf-16-le", "replace")
    if len(units) <= 2 * limit:
        return text
    return units[: 2 * (limit - 1)].decode("utf-16-le", "ignore").rstrip("\\ ") + "…"


def plain(text: str, limit: int = 100) -> str:
    """Fit text on one line, for places where Discord draws no markup: labels, menus, footers."""
    return clip(" ".join(text.split()), limit)


def escape(text: str, limit: int = _LONGEST_NAME) -> str:
    """Fit text on one line, so that Discord draws it literally where it would draw markup."""
    return _MARKUP.sub(r"\\\g<0>", plain(text, limit)).replace("@", "@\u200b")


def label(title: Title, limit: int = 100) -> str:
    """Give "The Matrix (1999)", unescaped, cutting the name rather than the year."""
    return _label(title.name, title.year, limit)


@lru_cache(20_000)  # each keystroke's suggestions label 25 titles twice
def _label(name: str, year: int | None, limit: int) -> str:
    dated = "" if year is None else f" ({year})"
    return plain(name, limit - len(dated)) + dated


def name(title: Title) -> str:
    """Give a title's name and year, escaped."""
    return escape(label(title, _LONGEST_NAME))


def stars(value: float) -> str:
    """Write a rating that someone gave: "★★★½"."""
    whole, half = divmod(round(value * 2), 2)
    return "★" * whole + "½" * half


def stars_out_of_ten(value: float) -> str:
    """Write a rating both ways: "★★★½ (7/10)"."""
    return f"{stars(value)} ({value * 2:g}/10)"


def predicted(value: float) -> str:
    """Write a prediction or a mean: "4.2★"."""
    return f"{value:.1f}★"


def count(number: int, noun: str, plural: str | None = None) -> str:
    """Write "1 rating" or "1,200 ratings"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(words: Sequence[str], joiner: str = "and") -> str:
    """Write "a, b and c"."""
    return f" {joiner} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def moment(when: datetime, style: str = "R") -> str:
    """Write a time that Discord shows in each reader's zone; the default reads "2 hours ago"."""
    return f"<t:{int(when.timestamp())}:{style}>"
