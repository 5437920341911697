"""Reading a night and changing it, so that Discord is sure to hear of the change."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from zoneinfo import ZoneInfo

from bot.services.core import Core
from data.errors import RefusalError
from data.store import nights, servers
from data.store.database import Connection
from data.store.nights import Night, PostKind, Stage

_TOO_LATE = {
    Stage.GATHERING: "Voting has not opened yet.",
    Stage.VOTING: "Voting has already opened.",
    Stage.DECIDED: "Voting has closed.",
    Stage.RATING: "That night has been watched, and its rating card is up.",
    Stage.REVEALED: "That night is over. /night history has the verdict, and /rate still works.",
    Stage.CALLED_OFF: "That night was called off. /night start begins another.",
}


async def find(core: Core, server_id: int, night_id: int) -> Night:
    """Read one of a server's nights."""
    async with core.db.read() as connection:
        return _of_server(await nights.find(connection, night_id), server_id)


@asynccontextmanager
async def changing(
    core: Core, server_id: int, night_id: int, *stages: Stage
) -> AsyncIterator[tuple[Connection, Night]]:
    """Open a transaction on a night that must be at one of `stages`.

    Transactions run one at a time, so whatever the block has read still holds when it commits.
    """
    async with core.db.write() as connection:
        night = _of_server(await nights.find(connection, night_id), server_id)
        require(night, *stages)
        yield connection, night


def require(night: Night, *stages: Stage) -> None:
    """Refuse unless a night is at one of these stages."""
    if night.stage not in stages:
        raise RefusalError(_TOO_LATE[Stage(night.stage)])


async def touch(core: Core, connection: Connection, night: Night) -> None:
    """Have the night's message edited shortly, once for all the changes made until then."""
    soon = core.clock() + timedelta(seconds=core.settings.night_edit_seconds)
    night.revision += 1
    night.publish_at = min(night.publish_at or soon, soon)
    await nights.save(connection, night, "revision", "publish_at")


async def announce(
    core: Core, connection: Connection, night: Night, kind: PostKind | None, *, quiet: bool = False
) -> None:
    """Save a night, and have its messages brought up to date at once, with a new post if given."""
    if kind is not None:
        await nights.queue_post(connection, night, kind, quiet=quiet)
    night.revision += 1
    night.publish_at = core.clock()
    await nights.save(connection, night)


async def zone_of(connection: Connection, server_id: int) -> ZoneInfo:
    """Give a server's time zone."""
    return ZoneInfo((await servers.settings_of(connection, server_id)).time_zone)


def _of_server(night: Night | None, server_id: int) -> Night:
    if night is None or night.server_id != server_id:
        raise RefusalError("I have no record of that night. /night list shows the open ones.")
    return night
