"""What a host can do: start a night, hurry it on, move it or cancel it."""

from dataclasses import dataclass, field
from typing import NamedTuple
from zoneinfo import ZoneInfo

from bot.services.core import Core
from bot.services.moods import Mood
from bot.services.nights import schedule, shortlist, steps
from bot.services.nights.changes import announce, changing, find, require, zone_of
from bot.services.nights.outbox import CARDS
from bot.services.nights.times import read_time
from bot.services.nights.voting import admit
from data.errors import RefusalError
from data.store import night_votes, nights
from data.store.database import Connection
from data.store.nights import BEFORE_THE_SHOW, OPEN, Ending, Night, PostKind, Stage, Step

MOST_OPEN = 10


class Host(NamedTuple):
    """Someone who wants to run a night. An admin may run any in the server."""

    server_id: int
    member_id: int
    admin: bool = False


@dataclass(frozen=True)
class Wishes:
    """The options of `/night start`, with the times as they were typed."""

    when: str | None = None
    closes: str | None = None
    theme: Mood = field(default_factory=Mood)
    most_seen: int | None = None
    weekly: bool = False
    adult: bool = False


async def start(core: Core, host: Host, channel_id: int, wishes: Wishes) -> Night:
    """Start a night, with its host as the first guest."""
    await shortlist.check_theme(core, wishes.theme, wishes.adult)
    async with core.db.write() as connection:
        if len(await nights.of_server(connection, host.server_id, OPEN)) >= MOST_OPEN:
            raise RefusalError(f"This server has {MOST_OPEN} nights open. Finish or cancel one.")
        now, zone = core.clock(), await zone_of(connection, host.server_id)
        typed = [read_time(t, now, zone) if t else None for t in (wishes.when, wishes.closes)]
        night = Night(
            id=steps.new_id(),
            server_id=host.server_id,
            channel_id=channel_id,
            host_id=host.member_id,
            theme=wishes.theme.model_dump(mode="json", exclude_defaults=True),
            most_seen=wishes.most_seen,
            adult=wishes.adult,
            **schedule.plan(now, zone, *typed)._asdict(),
        )
        if wishes.weekly:
            night.weekly_slot = schedule.slot_of(night.starts_at, zone)
        await steps.begin(core, connection, night)
        await admit(core, connection, night, host.member_id)
    return night


async def hurry(core: Core, host: Host, night_id: int, stage: Stage, roll: steps.RollCall) -> None:
    """Take a night past `stage` now. Naming the stage keeps a double tap from skipping the next."""
    night = await find(core, host.server_id, night_id)
    require(night, stage)
    if stage is Stage.DECIDED:
        async with changing(core, host.server_id, night_id, stage) as (connection, night):
            await _require_witness(connection, night, host)
            await steps.confirm(core, connection, night)
    else:
        require_host(night, host)
        await steps.take_next(core, night, roll)


async def not_watched(core: Core, host: Host, night_id: int) -> None:
    """Record that the winner was not watched, which leaves it free to be shortlisted again."""
    async with changing(core, host.server_id, night_id, Stage.DECIDED) as (connection, night):
        await _require_witness(connection, night, host)
        await steps.call_off(core, connection, night, Ending.NOT_WATCHED)


async def cancel(core: Core, host: Host, night_id: int, *, keep_series: bool) -> None:
    """Call a night off, and with it the weekly repeat unless `keep_series`."""
    async with changing(core, host.server_id, night_id, *BEFORE_THE_SHOW) as (connection, night):
        require_host(night, host)
        if not keep_series:
            night.weekly_slot = None
        await steps.call_off(core, connection, night, Ending.CANCELLED)


async def reschedule(
    core: Core, host: Host, night_id: int, when: str | None, closes: str | None
) -> Night:
    """Move the show, the close of voting or both. A weekly series keeps its usual time."""
    if not (when or closes):
        raise RefusalError("Give a new show time, a new closing time or both.")
    async with changing(core, host.server_id, night_id, *BEFORE_THE_SHOW) as (connection, night):
        require_host(night, host)
        now, zone = core.clock(), await zone_of(connection, host.server_id)
        show_at = read_time(when, now, zone) if when else night.show_at
        closes_at = read_time(closes, now, zone) if closes else None
        if night.stage == Stage.DECIDED and closes_at:
            raise RefusalError("Voting has closed, so only the show time can change.")
        if show_at and not closes_at and night.closes_at <= show_at:
            schedule.check("show time", show_at, now)
            night.show_at = show_at
            if night.stage == Stage.DECIDED:
                steps.wait_for_show(core, night)
        else:
            opens_at, night.closes_at, night.show_at = schedule.plan(now, zone, show_at, closes_at)
            if night.stage == Stage.GATHERING:
                night.opens_at = opens_at
            night.due_at = night.opens_at if night.step == Step.OPEN else night.closes_at
        night.event_stale = True
        await announce(core, connection, night, PostKind.MOVED)
    return night


async def repost(core: Core, host: Host, night_id: int, channel_id: int, adult: bool) -> None:
    """Carry a night on in a fresh message, in the given channel."""
    async with changing(core, host.server_id, night_id, *OPEN) as (connection, night):
        require_host(night, host)
        if night.adult and not adult:
            raise RefusalError("That night allows adult titles, which this channel does not.")
        night.event_stale |= night.channel_id != channel_id
        night.channel_id = channel_id
        await announce(core, connection, night, CARDS[Stage(night.stage)], quiet=True)


async def time_zone(core: Core, server_id: int) -> ZoneInfo:
    """Give the time zone that a server's typed times are read in."""
    async with core.db.read() as connection:
        return await zone_of(connection, server_id)


def require_host(night: Night, host: Host) -> None:
    """Refuse anyone but the night's host or an admin."""
    if not host.admin and host.member_id != night.host_id:
        raise RefusalError("Only this night's host, or someone with Manage Server, can do that.")


async def _require_witness(connection: Connection, night: Night, host: Host) -> None:
    """Once the show is over, any guest may say how it went: the host may have left."""
    guests = await night_votes.guests_of(connection, night.id)
    if night.step != Step.LAPSE or host.member_id not in guests:
        require_host(night, host)
