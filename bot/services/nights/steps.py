"""The steps that move a night on. Each is one transaction, so it happens once or not at all.

gathering -> voting -> decided -> rating -> revealed, or called off from the first three.
"""

import secrets
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import replace
from datetime import timedelta

from bot.services.core import Core
from bot.services.moods import Mood
from bot.services.nights import schedule, shortlist, verdicts
from bot.services.nights.changes import announce, zone_of
from bot.services.nights.entries import misfit
from data.store import night_votes, nights
from data.store.database import Connection
from data.store.night_votes import Entry, Reason
from data.store.nights import Ending, Night, PostKind, Stage, Step
from engine import ballots, groups

# Given a server and some members, it names those who are still there.
RollCall = Callable[[int, Collection[int]], Awaitable[Mapping[int, str]]]
Commit = Callable[[Connection, Night], Awaitable[None]]

SUGGESTIONS = 5
MOST_CARRIED = 2
MOST_EMPTY_WEEKS = 3

_CARRIED_FOR = 4  # nights, while the theme keeps a runner-up off the list
_USUAL_RUNTIME = 120
_GRUDGES_LAST = timedelta(weeks=13)


def new_id() -> int:
    """Make a night's id. It is random, so that it says nothing about other servers' nights."""
    return secrets.randbits(52)


async def run_due(core: Core, night_id: int, roll: RollCall) -> Night | None:
    """Take every step whose time has come, and give the night as it then stands."""
    while True:
        async with core.db.read() as connection:
            night = await nights.find(connection, night_id)
        if night is None or night.due_at is None or night.due_at > core.clock():
            return night
        await take_next(core, night, roll)


async def take_next(core: Core, night: Night, roll: RollCall) -> None:
    """Take the step that `night` is waiting for, unless it has moved on since it was read."""
    commit = await _PREPARE[Step(night.step or "")](core, night, roll)
    async with core.db.write() as connection:
        current = await nights.find(connection, night.id)
        if current is not None and (current.step, current.due_at) == (night.step, night.due_at):
            await commit(connection, current)


def wait_for_show(core: Core, night: Night) -> None:
    """Set a decided night's next step: the reminder if there is time for one, else the question."""
    if night.starts_at - core.clock() >= 2 * schedule.REMINDER:
        night.step, night.due_at = Step.REMIND, night.starts_at - schedule.REMINDER
        return
    winner = core.library.catalogue.get(night.winner_id or 0)
    minutes = (winner and not winner.kind.is_series and winner.runtime) or _USUAL_RUNTIME
    night.step, night.due_at = Step.ASK, night.starts_at + timedelta(minutes=minutes)


async def confirm(core: Core, connection: Connection, night: Night) -> None:
    """Record that the winner was watched, and put up the rating card."""
    now = core.clock()
    night.event_stale = True
    night.show_at = min(night.starts_at, now)
    night.stage, night.step, night.due_at = Stage.RATING, Step.REVEAL, now + schedule.TO_RATE
    await _repeat(core, connection, night)
    await announce(core, connection, night, PostKind.RATING)


async def call_off(core: Core, connection: Connection, night: Night, ending: Ending) -> None:
    """End a night without a show."""
    if night.stage != Stage.DECIDED:
        await nights.return_carried(connection, night.id)
    await night_votes.burn_ballots(connection, night.id, {})
    night.stage, night.ending, night.step, night.due_at = Stage.CALLED_OFF, ending, None, None
    night.event_stale = True
    night.empty_weeks += bool(night.weekly_slot and ending is Ending.NOBODY_JOINED)
    await _repeat(core, connection, night)
    told = ending in (Ending.CANCELLED, Ending.NOTHING_FITS)
    await announce(core, connection, night, PostKind.CALLED_OFF if told else None)


async def _repeat(core: Core, connection: Connection, night: Night) -> None:
    """Start next week's night, which takes the series over."""
    slot, night.weekly_slot = night.weekly_slot, None
    if slot is None or night.empty_weeks >= MOST_EMPTY_WEEKS:
        return
    slot, times = schedule.next_week(slot, core.clock(), await zone_of(connection, night.server_id))
    kept = ("server_id", "channel_id", "host_id", "theme", "most_seen", "adult", "empty_weeks")
    following = Night(
        id=new_id(),
        weekly_slot=slot,
        **times._asdict(),
        **{name: getattr(night, name) for name in kept},
    )
    await begin(core, connection, following)


async def begin(core: Core, connection: Connection, night: Night) -> None:
    """Store a new night and invite people to it."""
    night.step, night.due_at, night.event_stale = Step.OPEN, night.opens_at, True
    await nights.add(connection, night)
    await announce(core, connection, night, PostKind.INVITE, quiet=True)


async def _call_roll(core: Core, night: Night, roll: RollCall) -> tuple[list[int], set[int]]:
    """Split a night's guests into those who are still in the server and those who have left."""
    async with core.db.read() as connection:
        guests = await night_votes.guests_of(connection, night.id)
    gone = set(guests).difference(await roll(night.server_id, guests))
    return [guest for guest in guests if guest not in gone], gone


async def _open(core: Core, night: Night, roll: RollCall) -> Commit:
    guests, gone = await _call_roll(core, night, roll)
    brief, donors = await _brief(core, night, guests)
    model, catalogue = core.models.current, core.library.catalogue
    built = await core.compute(shortlist.build, model, catalogue, brief, SUGGESTIONS)

    async def commit(connection: Connection, night: Night) -> None:
        await night_votes.leave(connection, night.id, gone)
        if not await night_votes.guests_of(connection, night.id):
            return await call_off(core, connection, night, Ending.NOBODY_JOINED)
        # Nominations may have come and gone while the list was being built.
        nominated = await night_votes.entries_of(connection, night.id)
        stars = {entry.title_id: entry.predicted for entry in built}
        final = {e.title_id: e for e in built if e.reason != Reason.NOMINATED}
        final |= {e.title_id: e._replace(predicted=stars.get(e.title_id)) for e in nominated}
        if not final:
            return await call_off(core, connection, night, Ending.NOTHING_FITS)
        await night_votes.drop_entries(connection, night.id, [entry.number for entry in nominated])
        numbered = [entry._replace(number=n) for n, entry in enumerate(final.values(), 1)]
        await night_votes.put_entries(connection, night.id, numbered)
        await nights.carry(connection, donors, night.id)
        now = core.clock()
        least = min(night.closes_at - night.opens_at, schedule.LATE_VOTE)
        if now + least / 2 > night.closes_at:
            night.closes_at = now + least
            night.show_at = night.show_at and max(night.show_at, night.closes_at)
        night.opens_at, night.empty_weeks = now, 0
        night.stage, night.step, night.due_at = Stage.VOTING, Step.CLOSE, night.closes_at
        return await announce(core, connection, night, PostKind.VOTE)

    return commit


async def _brief(core: Core, night: Night, guests: list[int]) -> tuple[shortlist.Brief, list[int]]:
    """Gather what a shortlist depends on, and name the nights whose runners-up it takes."""
    async with core.db.read() as connection:
        everything = await nights.of_server(connection, night.server_id)
        recent = [other for other in everything if other.rule][:_CARRIED_FOR]
        earlier = [await night_votes.entries_of(connection, other.id) for other in recent[:2]]
        listed = await night_votes.entries_of(connection, night.id)
        since = core.clock() - _GRUDGES_LAST
        losses = await night_votes.disappointments(connection, night.server_id, guests, since)
    brief = replace(
        await shortlist.read_brief(core, night.server_id, guests, Mood(**night.theme), night.adult),
        most_seen=night.most_seen,
        weights={guest: groups.weight_after(lost) for guest, lost in losses.items()},
        passed_over={entry.title_id for each in earlier for entry in each if entry.place != 1},
    )
    donors: dict[int, int] = {}
    for other in recent:
        title = core.library.catalogue.get(other.runner_up_id or 0)
        if title is None or other.carried_to or len(donors) == MOST_CARRIED:
            continue
        if title.id not in {*brief.watched, *brief.reserved} and not misfit(night, title):
            donors[other.id] = title.id
    carried = [Entry(0, title_id, Reason.RUNNER_UP) for title_id in donors.values()]
    return replace(brief, listed=carried + listed), list(donors)


async def _close(core: Core, night: Night, roll: RollCall) -> Commit:
    guests, gone = await _call_roll(core, night, roll)
    async with core.db.read() as connection:
        items = [entry.title_id for entry in await night_votes.entries_of(connection, night.id)]
    tastes = [await core.taste(guest) for guest in guests]
    predicted = await core.compute(shortlist.group_stars, core.models.current, tastes, items)
    stars = dict(zip(items, predicted, strict=True))

    async def commit(connection: Connection, night: Night) -> None:
        await night_votes.leave(connection, night.id, gone)
        entries = await night_votes.entries_of(connection, night.id)
        if not await night_votes.guests_of(connection, night.id):
            return await call_off(core, connection, night, Ending.NOBODY_JOINED)
        if not entries:
            return await call_off(core, connection, night, Ending.NOTHING_FITS)
        await _count(connection, night, entries, [stars.get(e.title_id, 0) for e in entries])
        night.stage, night.closes_at, night.event_stale = Stage.DECIDED, core.clock(), True
        wait_for_show(core, night)
        return await announce(core, connection, night, PostKind.RESULT)

    return commit


async def _count(
    connection: Connection, night: Night, entries: list[Entry], stars: list[float]
) -> None:
    at = {entry.number: position for position, entry in enumerate(entries)}
    cast = {
        voter: ballots.Ballot([at[number] for number in ranking], at.get(veto or 0))
        for voter, (ranking, veto) in (await night_votes.ballots_of(connection, night.id)).items()
    }
    count = ballots.count(list(cast.values()), stars)
    winner, *others = count.order
    tallied = [
        entry._replace(
            because_id=None,  # these two came from sharers' ratings, and have served their turn
            predicted=None,
            place=count.order.index(position) + 1 if position in count.order else None,
            firsts=int(count.firsts[position]),
            vetoes=int(count.vetoes[position]),
            behind=int(count.preferred[winner, position]),
            ahead=int(count.preferred[position, winner]),
        )
        for position, entry in enumerate(entries)
    ]
    await night_votes.put_entries(connection, night.id, tallied)
    losses = {voter: ballots.disappointment(ballot, winner) for voter, ballot in cast.items()}
    await night_votes.burn_ballots(connection, night.id, losses)
    night.rule, night.winner_id = count.rule, entries[winner].title_id
    if others and count.rule is not ballots.Rule.NO_BALLOTS and not count.vetoes[others[0]]:
        night.runner_up_id = entries[others[0]].title_id


async def _remind(core: Core, night: Night, roll: RollCall) -> Commit:
    _, gone = await _call_roll(core, night, roll)

    async def commit(connection: Connection, night: Night) -> None:
        await night_votes.leave(connection, night.id, gone)
        wait_for_show(core, night)
        in_time = core.clock() < night.starts_at + schedule.REMINDER
        await announce(core, connection, night, PostKind.REMINDER if in_time else None)

    return commit


async def _ask(core: Core, _night: Night, _roll: RollCall) -> Commit:
    async def commit(connection: Connection, night: Night) -> None:
        night.step, night.due_at = Step.LAPSE, core.clock() + schedule.TO_CONFIRM
        await _repeat(core, connection, night)
        await announce(core, connection, night, PostKind.QUESTION)

    return commit


async def _lapse(core: Core, _night: Night, _roll: RollCall) -> Commit:
    return lambda connection, night: call_off(core, connection, night, Ending.UNCONFIRMED)


async def _reveal(core: Core, night: Night, roll: RollCall) -> Commit:
    async with core.db.read() as connection:
        cards = await night_votes.cards_of(connection, night.id)
    # The roll call ends the sharing of anyone who has left.
    await roll(night.server_id, [card.member_id for card in cards])
    winner = (await core.library.titles([night.winner_id or 0])).get(night.winner_id or 0)

    async def commit(connection: Connection, night: Night) -> None:
        await verdicts.settle(core, connection, night, winner)
        night.stage, night.step, night.due_at = Stage.REVEALED, None, None
        await announce(core, connection, night, PostKind.REVEAL)

    return commit


_PREPARE = {
    Step.OPEN: _open,
    Step.CLOSE: _close,
    Step.REMIND: _remind,
    Step.ASK: _ask,
    Step.LAPSE: _lapse,
    Step.REVEAL: _reveal,
}
