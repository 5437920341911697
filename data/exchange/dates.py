"""A column of dates, however it is spelled. A date is never read as later than it may be."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from dateutil import parser

from data.exchange.entries import NO_DATE, UNDATED, When
from data.store.schema import as_stored

_NUMBERS = re.compile(r"(\d{1,2})[-/. ]+(\d{1,2})[-/. ]+(\d{4}|\d\d)(?![\d:])")
_YEAR_AND_MONTH = re.compile(r"(\d{4})(?:-(\d\d)(?:-00)?)?")
_SPREADSHEET_DAY = re.compile(r"[2-6]\d{4}(?=$|[.,]\d+$)")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_SECONDS = re.compile(r"\d{9,10}")
_YEARLESS = datetime(1904, 1, 1)  # noqa: DTZ001 - what a date without a year is filled in from
_LONGEST = 60


class Dates(NamedTuple):
    """The time of each row, and an example of a date that can be read two ways, if any."""

    times: list[When]
    ambiguous: str | None


def read_dates(cells: Sequence[str]) -> Dates:
    """Read dates. Whether 8/7/2015 is in July or August is settled by the others in the column.

    If they do not settle it, it gets the earlier reading, so that it overwrites nothing newer.
    """
    distinct = dict.fromkeys(cells)
    readings = {cell: _readings(found) for cell in distinct if (found := _NUMBERS.match(cell))}
    day_first = any(day and not month for day, month in readings.values())
    month_first = any(month and not day for day, month in readings.values())
    times, ambiguous = {cell: read_date(cell) for cell in distinct if cell not in readings}, None
    for cell, (day, month) in readings.items():
        if day and month and day_first != month_first:
            at = day if day_first else month
        else:
            at = min(filter(None, (day, month)), default=UNDATED)
            ambiguous = ambiguous or (cell if day and month and day != month else None)
        times[cell] = When(max(at, UNDATED))
    return Dates([times[cell] for cell in cells], ambiguous)


def _readings(found: re.Match[str]) -> tuple[datetime | None, datetime | None]:
    """Read three numbers with the day first, and with the month first."""
    first, second, year = map(int, found.groups())
    if year < 100:
        year += 1900 if year >= 70 else 2000
    return _day(year, second, first), _day(year, first, second)


def _day(year: int, month: int, day: int) -> datetime | None:
    try:
        return datetime(year, month, day, tzinfo=UTC)
    except ValueError:
        return None


def read_date(text: str) -> When:
    """Read a date that is not spelled with its year last. An unreadable one is no date."""
    try:
        at = _parsed(text)
        exact = at.tzinfo is not None
        at = at.astimezone(UTC) if exact else at.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return NO_DATE
    return When(as_stored(at), exact) if at > UNDATED else NO_DATE


def _parsed(text: str) -> datetime:
    if found := _YEAR_AND_MONTH.fullmatch(text):  # MyAnimeList writes what it lacks as 00
        return datetime(int(found[1]), int(found[2] or 0) or 1, 1)  # noqa: DTZ001
    if found := _SPREADSHEET_DAY.match(text):
        return (_SPREADSHEET_EPOCH + timedelta(int(found[0]))).replace(tzinfo=None)
    if _SECONDS.fullmatch(text):
        return datetime.fromtimestamp(int(text), UTC)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return parser.parse(text[:_LONGEST], default=_YEARLESS, ignoretz=True)
