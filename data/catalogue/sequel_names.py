"""What a name alone says about a title's place in a series."""

import re
from functools import lru_cache
from typing import NamedTuple

from data.catalogue import names

_COUNTER = r"(?:part|pt\.?|vol\.?|volume|chapter|episode|season)"
_ROMAN = r"(?-i:X?(?:IX|IV|VI{0,3}|I{1,3})|X)"
_WORDS = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen"
_ORDINALS = r"\d(?:st|nd|rd|th)|first|second|third|fourth|fifth"
_NUMBER = re.compile(
    rf"""[\s:,.-]+ \(?
    (?: {_COUNTER}\s(?P<counted>\d\d?|{_ROMAN}|{_WORDS})
      | (?:the\s)?(?P<ordinal>{_ORDINALS})\s(?:season|series|stage|part|chapter)
      | (?<=\s)[SR]?(?P<bare>\d\d?|{_ROMAN}|{_WORDS})(?:\s?1/[23]|[½⅓]|\.0)?
    ) \)? (?=$|[:!,]|\s[-–(]|\.\s)""",
    re.IGNORECASE | re.VERBOSE,
)
_SUBTITLE = re.compile(
    r": | [-–] | (?=and the )"
    r"| (?:Returns|Reloaded|Revolutions|Resurrections?|Rises|(?:Strikes|Rides) (?:Back|Again))$"
)
# Most names have none of this, and one quick search spares them the two slow ones.
_ANY_SIGN = re.compile(
    rf"[:\d]| (?:[-–] |and the |[IVX]+\b|Re[tlvs]|Ri[sd]|Stri|Se[ar]|Sta|Part|Cha|{_WORDS.title()})"
)


class Numbered(NamedTuple):
    """A name such as "Toy Story 3"."""

    stem: str  # the key of what comes before the number
    number: int
    bare: bool  # no "part" or "season" says that the number counts parts


class Clues(NamedTuple):
    """The ways in which a name may continue another."""

    numbered: Numbered | None = None
    stems: tuple[str, ...] = ()  # the keys of what comes before each subtitle, longest first


_NO_CLUES = Clues()


def clues(name: str) -> Clues:
    """Read a name's number and the stems that it shares with the rest of its series."""
    return _read(name) if _ANY_SIGN.search(name) else _NO_CLUES


@lru_cache(maxsize=50_000)  # a new catalogue snapshot has nearly all the names of the last
def _read(name: str) -> Clues:
    # "Harry Potter and the ..." is a series; "Beauty and the Beast" is not.
    stems = [
        name[: cut.start()]
        for cut in _SUBTITLE.finditer(name)
        if cut[0] != " " or len(name[: cut.start()].removeprefix("The ").split()) > 1
    ]
    numbered = None
    if (found := _NUMBER.search(name)) and found.start():
        spelled = found["counted"] or found["ordinal"] or found["bare"]
        number = int(re.sub(r"\D", "", names.standard(f"part {spelled.lower()}")) or 0)
        numbered = Numbered(names.key(name[: found.start()]), number, bool(found["bare"]))
    return Clues(numbered, tuple(names.key(stem) for stem in reversed(stems) if stem))
