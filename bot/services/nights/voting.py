"""Joining, leaving and voting."""

from enum import StrEnum
from typing import NamedTuple

from bot.services.core import Core
from bot.services.nights.changes import changing, touch
from data.errors import RefusalError
from data.store import night_votes, servers
from data.store.database import Connection
from data.store.night_votes import Choices, Entry
from data.store.nights import BEFORE_THE_SHOW, Night, Stage


class Move(StrEnum):
    """What a tap does to a ballot. Repeating any of them changes nothing."""

    RANK = "rank"  # puts an entry below those already ranked
    DROP = "drop"
    VETO = "veto"  # entry 0 takes the veto back
    CLEAR = "clear"
    SHOW = "show"


class Paper(NamedTuple):
    """A member's ballot as it has been committed."""

    night: Night
    entries: list[Entry]
    choices: Choices
    just_joined: bool


async def join(core: Core, server_id: int, night_id: int, member_id: int) -> tuple[Night, bool]:
    """Put a member on the guest list, and say whether they are new to it."""
    async with changing(core, server_id, night_id, *BEFORE_THE_SHOW) as (connection, night):
        if new := await admit(core, connection, night, member_id):
            await touch(core, connection, night)
    return night, new


async def leave(core: Core, server_id: int, night_id: int, member_id: int) -> Night:
    """Take a member off the guest list. Their ballot goes too, unless it has been counted."""
    async with changing(core, server_id, night_id, *BEFORE_THE_SHOW) as (connection, night):
        if member_id not in await night_votes.guests_of(connection, night_id):
            raise RefusalError("You have not joined this night.")
        await night_votes.leave(connection, night_id, [member_id])
        await touch(core, connection, night)
    return night


async def vote(
    core: Core, server_id: int, night_id: int, member_id: int, move: Move, number: int = 0
) -> Paper:
    """Change a member's ballot. Voting joins them to the night."""
    async with changing(core, server_id, night_id, Stage.VOTING) as (connection, night):
        require_time_left(core, night)
        entries = await night_votes.entries_of(connection, night_id)
        if (number or move is Move.RANK) and all(entry.number != number for entry in entries):
            raise RefusalError("That title is no longer on the shortlist.")
        own = await night_votes.ballots_of(connection, night_id, member_id)
        before = own.get(member_id, Choices())
        after, joined = _moved(before, move, number), False
        if after != before:
            await night_votes.put_ballot(connection, night_id, member_id, after)
        # All that the channel is shown is how many have voted.
        if any(after) != any(before):
            joined = await admit(core, connection, night, member_id)
            await touch(core, connection, night)
    return Paper(night, entries, after, joined)


async def admit(core: Core, connection: Connection, night: Night, member_id: int) -> bool:
    """Add a guest within a transaction, and say whether they are new."""
    if new := await night_votes.join(connection, night.id, member_id, core.clock()):
        await servers.note_member(connection, night.server_id, member_id)
    return new


def require_time_left(core: Core, night: Night) -> None:
    """Refuse once the closing time has passed, even if the count has not run yet."""
    if night.stage == Stage.VOTING and core.clock() >= night.closes_at:
        raise RefusalError("Voting has closed.")


def _moved(choices: Choices, move: Move, number: int) -> Choices:
    ranking, veto = choices
    others = tuple(ranked for ranked in ranking if ranked != number)
    if move is Move.RANK and number not in ranking:
        return Choices((*ranking, number), None if veto == number else veto)
    if move is Move.DROP:
        return Choices(others, veto)
    if move is Move.VETO:
        return Choices(others, number or None)
    return Choices() if move is Move.CLEAR else choices
