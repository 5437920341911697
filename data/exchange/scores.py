"""Ratings as people write them, and the scale that a column of them is on."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from data.errors import RefusalError
from data.exchange.entries import QuestionError, Topic

_NUMBER = r"(?:\d{1,4}(?:[.,]\d+)?|[.,]\d+)(?:e[-+]?0?\d)?"
_WRITTEN = re.compile(
    rf"(?P<value>-?(?:{_NUMBER}))?\s*(?P<half>½|(?<=\d )1/2)?\s*"
    rf"(?:(?P<percent>%)|(?:/|out of|of)\s*(?P<scale>{_NUMBER}))?\s*(?:stars?|[★⭐*])?"
)
_DRAWN = re.compile(r"(?P<full>[★⭐*]*)(?P<half>½|1/2)?(?P<empty>☆*)")
_IN_HEADING = re.compile(r"(?<![\d.])(4|5|10|20|100)(?![\d.])\W*(?:stars?\W*)?$|%")
_BLANKS = frozenset(
    {"", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "nr", "unrated"}
)
_SAME_SIGNS = str.maketrans("．，／％−", ".,/%-", "\ufe0f")

_USUAL = (5, 10, 100)
_OFFERED = (1, 4, 5, 10, 20, 100)
_MANY = 10  # ratings, from which never reaching the upper half of a scale rules that scale out


class Written(NamedTuple):
    """A rating, and its scale if the cell gives one, as "8/10" and "80%" do."""

    value: float
    scale: float | None = None


def is_blank(cell: str) -> bool:
    """Say whether a cell is one of the ways to write nothing."""
    return cell.lower() in _BLANKS


def read_rating(cell: str) -> Written | None:
    """Read "4,5", "9/10", "90%", "4½" or "★★★★½". Anything else gives None."""
    text = cell[:40].lower().translate(_SAME_SIGNS).removeprefix("'")
    if (found := _DRAWN.fullmatch(text.replace(" ", ""))) and text:
        drawn = len(found["full"]) + bool(found["half"]) + len(found["empty"])
        return Written(len(found["full"]) + 0.5 * bool(found["half"]), 5 if drawn <= 5 else 10)
    if not (found := _WRITTEN.fullmatch(text)) or not (found["value"] or found["half"]):
        return None
    value = _number(found["value"] or "0") + 0.5 * bool(found["half"])
    scale = 100 if found["percent"] else _number(found["scale"]) if found["scale"] else None
    return None if scale == 0 else Written(value, scale)


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def given_scale(answer: str) -> float:
    """Read the answer to the question that `settle_scale` asks."""
    written = read_rating(answer)
    if written is None or written.value < 1:
        raise RefusalError(f'The scale is the highest possible rating, such as 10, not "{answer}".')
    return written.value


def settle_scale(heading: str, ratings: Sequence[Written]) -> float:
    """Find the scale of the ratings that name none, from the heading or the values. Or ask."""
    if found := _IN_HEADING.search(heading.lower()):
        return float(found[1] or 100)
    values = sorted(r.value for r in ratings if r.scale is None and 0 <= r.value <= _USUAL[-1])
    if not values:
        return _USUAL[-1]
    # One slip of the keyboard in fifty, such as 45 for 4.5, does not change the scale.
    values = values[: len(values) - (len(values) + 40) // 50]
    top = values[-1]
    named = {r.scale for r in ratings if r.scale}
    if len(named) == 1 and (scale := named.pop()) / 2 < top <= scale:
        return scale
    scale = next(scale for scale in _USUAL if top <= scale)
    if _is_plain(values, scale):
        return scale
    raise QuestionError(
        Topic.SCALE,
        f"The ratings go from {values[0]:g} to {top:g}. What are they out of?",
        {str(scale): f"Out of {scale}" for scale in _OFFERED if scale >= values[len(values) // 2]},
    )


def _is_plain(values: Sequence[float], scale: int) -> bool:
    """Say whether these ratings, in ascending order, could hardly be on any other scale."""
    if values[-1] <= 0.8 * scale and len(values) >= 2 * _MANY:
        return False  # so many ratings and none near the top: it may be out of 4, 6 or 20
    if scale == 5:
        return values[-1] > 1 and (
            any(value % 1 for value in values) or (len(values) >= _MANY and values[-1] == scale)
        )
    smaller = 5 if scale == 10 else 20
    return sum(value > smaller for value in values) > len(values) / 4
