"""Putting titles on a member's lists, and taking them off."""

from collections.abc import Iterable

from bot.services.caller import Caller
from bot.services.core import Core
from data.store import marks, servers
from data.store.database import Connection
from data.store.marks import Mark, Marked


async def set_mark(core: Core, caller: Caller, mark: Mark, title_id: int, on: bool) -> None:
    """Put a title on a list or take it off. Doing either twice changes nothing."""
    async with core.db.write() as connection:
        await set_marks(core, connection, caller, mark, [title_id], on)


async def set_marks(
    core: Core,
    connection: Connection,
    caller: Caller,
    mark: Mark,
    title_ids: Iterable[int],
    on: bool,
) -> None:
    """Do the same for several titles, inside a transaction."""
    if on:
        now = core.clock()
        await marks.put(connection, caller.member_id, [Marked(mark, t, now) for t in title_ids])
        await servers.note_member(connection, caller.server_id, caller.member_id)
    else:
        await marks.remove(connection, caller.member_id, mark, title_ids)
