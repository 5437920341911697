"""When each step of a night falls."""

from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

from bot.services.nights.times import days_later
from data.errors import RefusalError

SHORTEST = timedelta(minutes=2)
LONGEST = timedelta(weeks=12)
USUAL = timedelta(minutes=30)
REMINDER = timedelta(minutes=15)
TO_CONFIRM = timedelta(days=6)
TO_RATE = timedelta(days=1)
LAST_CALL = timedelta(minutes=2)  # to correct a slip, once everyone has rated
LATE_VOTE = timedelta(minutes=15)  # the least time to vote when an outage delayed the opening

_DAY = timedelta(days=1)


class Schedule(NamedTuple):
    """When voting opens and closes, and the show time if there is one."""

    opens_at: datetime
    closes_at: datetime
    show_at: datetime | None


def plan(
    now: datetime, zone: tzinfo, show_at: datetime | None, closes_at: datetime | None
) -> Schedule:
    """Fill in what the host left out. Voting opens halfway to the close.

    Over several days, steps fall at the show's time of day, so that nobody is pinged at night.
    """
    for name, moment in (("show time", show_at), ("closing time", closes_at)):
        if moment is not None:
            check(name, moment, now)
    if closes_at is None:
        closes_at = now + USUAL if show_at is None else _usual_close(now, zone, show_at)
    elif show_at is not None and closes_at > show_at:
        raise RefusalError("Voting has to close before the show starts.")
    half = (closes_at - now) / 2
    opens_at = days_later(closes_at, -half.days, zone) if half.days else now + half
    return Schedule(opens_at, closes_at, show_at)


def check(name: str, moment: datetime, now: datetime) -> None:
    """Refuse a time that is too soon or too far off."""
    if moment <= now:
        raise RefusalError(f"That {name} has already passed.")
    # "2 minutes" was read a moment ago.
    if moment - now < SHORTEST - timedelta(seconds=5):
        raise RefusalError(f"The {name} must be at least 2 minutes away.")
    if moment - now > LONGEST:
        raise RefusalError(f"The {name} must be within 12 weeks.")


def slot_of(moment: datetime, zone: tzinfo) -> str:
    """Write a weekly night's time as the server's clocks show it."""
    return moment.astimezone(zone).replace(tzinfo=None).isoformat()


def next_week(slot: str, now: datetime, zone: tzinfo) -> tuple[str, Schedule]:
    """Plan the next night of a weekly series, skipping weeks that have gone by."""
    local = datetime.fromisoformat(slot) + 7 * _DAY
    while (show_at := local.replace(tzinfo=zone).astimezone(UTC)) < now + USUAL:
        local += 7 * _DAY
    closes_at = _usual_close(now, zone, show_at)
    opens_at = max(days_later(closes_at, -2, zone), now + (closes_at - now) / 2)
    return local.isoformat(), Schedule(opens_at, closes_at, show_at)


def _usual_close(now: datetime, zone: tzinfo, show_at: datetime) -> datetime:
    if show_at - now >= 3 * _DAY:
        return days_later(show_at, -1, zone)  # leaves a day to get hold of the film
    return show_at - min(timedelta(hours=1), (show_at - now) / 4)
