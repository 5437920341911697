"""What an import changes, given what the member has already."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum

from data.exchange.entries import NO_DATE, When
from data.exchange.placing import Row
from data.store.marks import Mark, Marked
from data.store.ratings import Rating, Source

_EARLIEST_ZONE = timedelta(hours=14)  # a date without a zone may have begun this much before UTC's


class Effect(StrEnum):
    """What became of a row that was not skipped. A row that adds a mark counts under the mark."""

    ADDED = "added"
    REPLACED = "replaced"
    OUTDATED = "outdated"  # the member's own rating is, or may be, newer
    KNOWN = "known"
    REPEAT = "repeat"  # another row of the file says as much about its title


@dataclass
class Plan:
    """The ratings to write, each with the one it replaces, and the marks to add."""

    ratings: list[tuple[Rating, Rating | None]] = field(default_factory=list)
    marks: list[Marked] = field(default_factory=list)
    effects: Counter[str] = field(default_factory=Counter)


def plan(
    rows: Sequence[Row],
    ratings: Iterable[Rating],
    marks: Iterable[Marked],
    now: datetime,
    *,
    verbatim: bool = False,
) -> Plan:
    """Give each row one effect. Unless `verbatim`, a rated title is not also marked as seen."""
    result = Plan()
    latest: dict[int, tuple[Rating, When]] = {}
    listed: dict[tuple[str, int], Marked] = {}
    placed = [(entry, place.title.id) for entry, place in rows if place]
    for entry, title_id in placed:
        when = entry.when if _earliest(entry.when) <= now else NO_DATE
        if entry.score and (title_id not in latest or when.at >= latest[title_id][1].at):
            rating = Rating(title_id, entry.score.stars, when.at, Source.IMPORT, *entry.score)
            latest[title_id] = rating, when
        elif entry.mark:
            mark = Marked(entry.mark, title_id, when.at, Source.IMPORT)
            listed.setdefault((entry.mark, title_id), mark)
    standing = {rating.title_id: rating for rating in ratings}
    for title_id, (rating, when) in latest.items():
        old = standing.get(title_id)
        written = replaces(rating, old, exact=when.exact)
        if written:
            result.ratings.append((rating, old))
        if old is None or old.stars == rating.stars:
            result.effects[Effect.KNOWN if old else Effect.ADDED] += 1
        else:
            result.effects[Effect.REPLACED if written else Effect.OUTDATED] += 1
    held = {(mark.mark, mark.title_id) for mark in marks}
    for (name, title_id), mark in listed.items():
        implied = name == Mark.SEEN and not verbatim
        if implied and title_id in latest:
            continue
        if (name, title_id) in held or (implied and title_id in standing):
            result.effects[Effect.KNOWN] += 1
        else:
            result.marks.append(mark)
            result.effects[name] += 1
    result.effects[Effect.REPEAT] = len(placed) - result.effects.total()
    return result


def replaces(rating: Rating, old: Rating | None, *, exact: bool) -> bool:
    """Say whether a rating takes the place of `old`. One given in Discord must be surely older."""
    if old is None:
        return True
    if old.source != Source.IMPORT:
        return rating.stars != old.stars and _earliest(When(rating.at, exact)) > old.at
    return rating != old and rating.at >= old.at


def _earliest(when: When) -> datetime:
    return when.at if when.exact else when.at - _EARLIEST_ZONE
