"""Times as people type them, read in a server's time zone."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from dateutil import parser
from dateutil.relativedelta import relativedelta

from data.errors import RefusalError

_EVENING = time(20)
_MINUTES = {"m": 1, "h": 60, "d": 24 * 60, "w": 7 * 24 * 60}
_SPAN = (
    r"(\d{1,5}(?:\.\d+)?|\ban? ) ?(minutes?|mins?|m|hours?|hrs?|h|days?|d|weeks?|wks?|w)(?![a-z])"
)
_SPANS = re.compile(rf"(?:in )?(?:{_SPAN}(?:,? and |,? )?)+")
_STAMP = re.compile(r"<t:(\d{1,10})(?::[a-z])?>")
_CLOCK = re.compile(
    r"""(?<![\d/.:-]) (?:
          (?P<twelve>\d{1,2}) (?:[:.](?P<past>\d\d))? \ ? (?P<half>[ap]) \.?m\b\.?
        | (?P<hour>\d{1,2}) (?: [:.h](?P<minute>\d\d) (?::00)? | h ) (?![\w./])
        | (?<=at\ ) (?P<bare>\d{1,2}) \b
        | \b(?P<word>noon|midday|midnight)\b
    )""",
    re.VERBOSE,
)
_DAY_THEN_HOUR = re.compile(r"^([a-z ]*(?:day|night|morrow|mon|tue|wed|thu|fri|sat|sun)) (\d\d?)$")
_FILLER = re.compile(r"\b(?:at|on|this|the|evening|night)\b|[,@]")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS_AWAY = {"today": 0, "tonight": 0, "tomorrow": 1, "tmrw": 1}
_EXAMPLES = "Try friday 8pm, tomorrow 20:30, 14 March 7pm or in 2 hours."


def read_time(text: str, now: datetime, zone: tzinfo) -> datetime:
    """Give the moment that `text` means, in UTC.

    A day with no time means 8pm, and "8:30" means the evening ("08:30" and "8:30am" do not).
    """
    words = " ".join(text.lower().split())
    try:
        if stamp := _STAMP.fullmatch(words):
            return datetime.fromtimestamp(int(stamp[1]), UTC)
        if _SPANS.fullmatch(words):
            return _after(words, now, zone)
        words, in_utc = re.subn(r" (?:utc|gmt)$", "", words)
        return _on_the_calendar(words, now.astimezone(UTC if in_utc else zone))
    except (ValueError, OverflowError):
        raise RefusalError(
            f"I could not read “{text[:40]}” as a time. {_EXAMPLES} "
            f"Leave out the time zone: this server's is {zone}."
        ) from None


def days_later(moment: datetime, days: int, zone: tzinfo) -> datetime:
    """Give the same time on the clock some days on, whatever daylight saving does meanwhile."""
    return (moment.astimezone(zone) + timedelta(days)).astimezone(UTC)


def _after(words: str, now: datetime, zone: tzinfo) -> datetime:
    minutes = {
        unit[0]: (1 if amount.startswith("a") else float(amount)) * _MINUTES[unit[0]]
        for amount, unit in re.findall(_SPAN, words)
    }
    days, rest = divmod(minutes.pop("d", 0) + minutes.pop("w", 0), _MINUTES["d"])
    return days_later(now, int(days), zone) + timedelta(minutes=rest + sum(minutes.values()))


def _on_the_calendar(words: str, now: datetime) -> datetime:
    words = re.sub(r"(?<=\d)t(?=\d)", " ", _DAY_THEN_HOUR.sub(r"\1 at \2", words))
    clock = _CLOCK.search(words)
    at = _time_of_day(clock) if clock else _EVENING
    day = " ".join(_FILLER.sub(" ", _CLOCK.sub(" ", words, count=1)).split())
    if not (day or clock):
        raise ValueError(words)
    # "Friday midnight" is the end of Friday.
    late = timedelta(bool(clock and clock["word"] == "midnight"))
    choices = [datetime.combine(each + late, at, now.tzinfo) for each in _days(day, now.date())]
    local = next((each for each in choices if each.timestamp() > now.timestamp()), choices[-1])
    moment = local.astimezone(UTC)
    if moment.astimezone(now.tzinfo).time() != at:
        raise RefusalError(f"The clocks skip {at:%H:%M} that night. Choose another time.")
    return moment


def _time_of_day(clock: re.Match[str]) -> time:
    if clock["word"]:
        return time(0 if clock["word"] == "midnight" else 12)
    if clock["half"]:
        if not 1 <= int(clock["twelve"]) <= 12:
            raise ValueError(clock[0])
        return time(
            int(clock["twelve"]) % 12 + 12 * (clock["half"] == "p"), int(clock["past"] or 0)
        )
    typed = clock["hour"] or clock["bare"]
    evening = int(typed) < 12 and not typed.startswith("0")
    return time(int(typed) + 12 * evening, int(clock["minute"] or 0))


def _days(words: str, today: date) -> list[date]:
    """List the days that the words may mean, soonest first."""
    if not words:
        return [today, today + timedelta(1)]
    if words in _DAYS_AWAY:
        return [today + timedelta(_DAYS_AWAY[words])]
    name = words.removeprefix("next ")
    for number, weekday in enumerate(_WEEKDAYS):
        if len(name) >= 3 and weekday.startswith(name):
            ahead = (number - today.weekday()) % 7
            first = today + timedelta(7 if name != words and not ahead else ahead)
            return [first, first + timedelta(7)]
    return _dates(words, today)


def _dates(words: str, today: date) -> list[date]:
    """Read a date. dateutil fills gaps from a default, so two defaults show what was typed."""
    if words.isdecimal():
        raise ValueError(words)
    # dateutil would take the second of two numbers for a year.
    numbers = re.fullmatch(r"\d\d?([/.-])\d\d?", words.rstrip("."))
    if numbers:
        dated = _dates(f"{numbers[0]}{numbers[1]}{today.year}", today)[0]
        return [dated, dated + relativedelta(years=1)]
    start = datetime(today.year, 1, 1, 1, 1)  # noqa: DTZ001
    found = parser.parse(words, default=start, ignoretz=True)
    other = parser.parse(words, default=start + relativedelta(years=4, months=2, days=1))
    if (found.month, found.day) != (other.month, other.day) or found.time() != start.time():
        raise ValueError(words)
    if re.search(r"(?<![\d/.-])\d\d?[/.-]\d", words) and found.month != found.day <= 12:
        raise RefusalError(f"“{words}” could be two dates. Name the month, as in 14 March.")
    if found.year == other.year or found.date() >= today:
        return [found.date()]
    return [found.date() + relativedelta(years=1)]
