"""Erasing a member who asks, and a server that removed the bot."""

import asyncio
import logging
import sqlite3
from collections.abc import Awaitable, Callable, Collection
from datetime import timedelta

from bot.services.core import Core
from data.store import erasures, personal, servers, snapshots

log = logging.getLogger(__name__)

SERVER_GRACE = timedelta(days=30)
SCRUB_MINUTES = 10

# Ratings wait while the file is rebuilt, so a larger one is rebuilt once for several erasures.
_SCRUB_AT_ONCE_BYTES = 50_000_000

Dropper = Callable[[Core, int], Awaitable[None]]
_DROPPERS: list[Dropper] = []


def on_forget(drop: Dropper) -> Dropper:
    """Run `drop(core, member_id)` after an erasure, for what is kept outside the database."""
    _DROPPERS.append(drop)
    return drop


async def forget(core: Core, member_id: int) -> bool:
    """Erase a member and start a refit without them. Say whether their bytes are gone already."""
    await _erase(core, "member", member_id)
    core.library.forget(member_id)
    for drop in _DROPPERS:
        await drop(core, member_id)
    large = core.db.is_sqlite and core.settings.database_file.stat().st_size > _SCRUB_AT_ONCE_BYTES
    clean = not large and await scrub(core)
    # After the scrub, which the refit's long read would hold up.
    core.in_background(core.models.refit())
    return clean


async def scrub(core: Core) -> bool:
    """Clear any erased data out of the SQLite file's bytes. Say whether it is now clean."""
    if not core.db.is_sqlite:
        return True
    async with core.db.read() as connection:
        waiting = await erasures.stored(connection, unscrubbed=True)
    if not waiting:
        return True
    try:
        async with core.db.paused():
            if not await asyncio.to_thread(snapshots.scrub, core.settings.database_file):
                return False
    except sqlite3.OperationalError as error:
        log.error("Erased data is still in the database file's spare space: %s", error)
        return False
    async with core.db.write() as connection:
        await erasures.note_scrubbed(connection, waiting)
    return True


async def catch_up(core: Core) -> None:
    """Repeat any erasure that the database has missed, as after a restore by hand."""
    filed = await asyncio.to_thread(erasures.filed, core.settings.receipts_folder)
    async with core.db.read() as connection:
        stored = await erasures.stored(connection)
    await _file_away(core, stored - filed)
    if filed - stored:
        async with core.db.write() as connection:
            repeated = await erasures.catch_up(connection, filed)
        if repeated:
            log.warning("Erased %d members or servers again: the database was older", repeated)
            core.in_background(core.models.refit())


async def note_presence(core: Core, server_id: int, present: bool) -> None:
    """Start the countdown to a server's erasure afresh, or cancel it."""
    removed_at = None if present else core.clock()
    async with core.db.write() as connection:
        await servers.change_settings(connection, server_id, removed_at=removed_at)


async def servers_due(
    core: Core, present: Collection[int], judged: Callable[[int], bool]
) -> list[int]:
    """Catch up with removals and returns among the `judged` servers; list those due for erasure."""
    async with core.db.read() as connection:
        held = await personal.everyone(connection, "server")
        removed = await servers.removals(connection)
    due = []
    for server_id in filter(judged, held):
        if (server_id in present) == (server_id in removed):
            await note_presence(core, server_id, server_id in present)
        elif server_id in removed and removed[server_id] + SERVER_GRACE <= core.clock():
            due.append(server_id)
    return due


async def erase_server(core: Core, server_id: int) -> None:
    """Erase a server's settings, nights and records. Its members keep their ratings."""
    await _erase(core, "server", server_id)


async def _erase(core: Core, subject: str, discord_id: int) -> None:
    async with core.db.write() as connection:
        receipt = await erasures.erase(connection, subject, discord_id)
    await _file_away(core, [receipt])


async def _file_away(core: Core, receipts: Collection[str]) -> None:
    try:
        if receipts:
            await asyncio.to_thread(erasures.file_away, core.settings.receipts_folder, receipts)
    except OSError as error:
        # The erasure stands, and `catch_up` tries again.
        log.error("An erasure's receipt could not be filed beside the backups: %s", error)
