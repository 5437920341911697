"""Whether two different names, from the same year, are one film's.

Sites add and drop subtitles, presenters and part numbers, and spell words their own way. Sequels
and "making of" films differ from their originals in the same few ways, so each rule is narrow.
"""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from data.catalogue import names

_SUBTITLE = re.compile(r": | -+ | ?[–—] ?|,? or:? \(?| \(", re.IGNORECASE)
_OR_ELSE = re.compile(r"(?:[,:;] or:? |,? or[:,] |,? or \().*", re.IGNORECASE)
_PRESENTER = re.compile(r"^(?!The )(?:[\w.]+ ){1,2}[\w.]+(?:['’]s|(?<=s)['’]| [Pp]resents:?) ")
_FILLER = frozenset({"a", "an", "and", "at", "for", "in", "movie", "of", "on", "to", "with"})
_ABOUT_A_FILM = frozenset(
    {"behind", "documentary", "inside", "making", "parody", "short", "special", "unauthorized"}
)
_LONG = 12  # letters in a name that is unlikely to be near another by chance


class Likeness(IntEnum):
    """How alike two names are."""

    NONE = 0
    POSSIBLE = 1  # worth asking about
    SHORTENED = 2  # one lacks the other's subtitle, as a film lacks its spin-off's
    SAME = 3


class _Name(NamedTuple):
    text: str  # the standard form
    words: tuple[str, ...]  # without filler
    parts: tuple[str, ...]  # the standard forms of the main title and each subtitle
    cores: tuple[str, ...]  # without "Monty Python's", and without "or: How I Learned"
    numbers: tuple[str, ...]


@lru_cache(maxsize=20_000)
def _parse(name: str) -> _Name:
    text = names.standard_name(name)
    words = tuple(word for word in text.split() if word not in _FILLER)
    parts = tuple(names.standard_name(part) for part in _SUBTITLE.split(name) if part.strip())
    cores = tuple(names.standard_name(extra.sub("", name)) for extra in (_PRESENTER, _OR_ELSE))
    return _Name(text, words, parts, cores, tuple(filter(str.isdigit, words)))


def likeness(one: str, other: str) -> Likeness:
    """Compare two names that do not have the same key."""
    short, long = sorted((_parse(one), _parse(other)), key=lambda name: len(name.text))
    if not short.words or not long.words:
        return Likeness.NONE
    extra = set(long.words) - set(short.words)
    contained = set(short.words) <= set(long.words)
    if _ABOUT_A_FILM.isdisjoint(extra):
        if short.text in long.cores or _respelled(short, long):
            return Likeness.SAME
        if contained and _renumbered(short, long, extra):
            return Likeness.SAME
        if contained and _subtitled(short, long, extra):
            return Likeness.SHORTENED
    if short.numbers and long.numbers and short.numbers != long.numbers:
        return Likeness.NONE
    related = (
        short.text in long.parts
        or (len(short.parts) > 1 and short.parts[0] == long.parts[0])
        or (contained and len(short.words) > 1 and len(extra) <= len(short.words))
        or fuzz.ratio(short.text, long.text) >= 85
    )
    return Likeness.POSSIBLE if related else Likeness.NONE


def _respelled(short: _Name, long: _Name) -> bool:
    """Say whether the names differ only in filler words, word order or one word's spelling."""
    if short.numbers != long.numbers:
        return False
    is_long = len(short.text) >= _LONG
    if short.words == long.words:
        return is_long or long.text == f"{short.text} movie"
    if not is_long or len(short.words) != len(long.words):
        return False
    if len(short.words) > 3 and sorted(short.words) == sorted(long.words):
        return True
    differing = [pair for pair in zip(short.words, long.words, strict=True) if pair[0] != pair[1]]
    if len(differing) != 1:
        return False
    one, other = differing[0]
    slips = OSA.distance(one, other)
    if len(short.words) > 3:
        return slips <= min(2, len(one) // 2) and one[0] == other[0]
    return slips == 1 and len(one) > 5 and one[-1] == other[-1]


def _renumbered(short: _Name, long: _Name, extra: set[str]) -> bool:
    """Say whether both names give the same part of a series."""
    added = [word for word in extra if word.isdigit()]
    same_subtitle = len(short.parts) > 1 and short.parts[-1] == long.parts[-1]
    if same_subtitle and added and extra - {"episode"} == set(added):
        return True  # "Ice Age: The Meltdown" and "Ice Age 2: The Meltdown"
    if long.text == f"{short.text} 1":
        return True
    if short.numbers and short.numbers[0] == short.words[-1] and len(short.words) > 1:
        # "Furious 6" and "Fast & Furious 6"
        return long.text.endswith(f" {short.text}") or long.parts[0] == short.text
    return False


def _subtitled(short: _Name, long: _Name, extra: set[str]) -> bool:
    """Say whether the short name is the long one's main title, or its subtitle."""
    if len(long.parts) < 2:
        return False
    if short.text == " ".join(long.parts[: len(short.parts)]):
        return len(long.parts) > 2 or not any(map(str.isdigit, extra))  # not just "Part 2"
    return short.text == long.parts[-1] and len(short.words) > 1
