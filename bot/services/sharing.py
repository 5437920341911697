"""What is held about a member, and which servers they let see their ratings."""

from collections import Counter
from dataclasses import dataclass

from bot.services.core import Core
from data.store import opinions, personal, servers


@dataclass(frozen=True)
class Holdings:
    """A member's row count by table, and whether they share in each server they are noted in."""

    rows: Counter[str]
    sharing: dict[int, bool | None]


async def holdings(core: Core, member_id: int) -> Holdings:
    """Sum up what is held about a member."""
    async with core.db.read() as connection:
        rows = await personal.counts(connection, member_id)
        return Holdings(rows, await servers.sharing_of(connection, member_id))


async def choose(core: Core, server_id: int, member_id: int, on: bool) -> None:
    """Turn a member's sharing on or off in one server."""
    async with core.db.write() as connection:
        await servers.set_sharing(connection, server_id, member_id, on)


async def stop(core: Core, member_id: int, only_in: int | None = None) -> None:
    """Turn a member's sharing off wherever it is on, or in just one server."""
    async with core.db.write() as connection:
        for server_id, on in (await servers.sharing_of(connection, member_id)).items():
            if on and only_in in (None, server_id):
                await servers.set_sharing(connection, server_id, member_id, False)


async def claim_offer(core: Core, server_id: int, member_id: int) -> bool:
    """Say whether sharing is still to be offered to a member here, and note that now it is."""
    async with core.db.read() as connection:
        if (await servers.sharing_of(connection, member_id)).get(server_id) is not None:
            return False
    async with core.db.write() as connection:
        return await servers.note_offer(connection, server_id, member_id)


async def sharers(core: Core, server_id: int) -> list[int]:
    """List those who turned sharing on in a server. Some may have left it since."""
    async with core.db.read() as connection:
        return await servers.members_of(connection, server_id, sharing=True)


async def stars_given(core: Core, server_id: int, title_id: int) -> dict[int, float]:
    """Give the stars that a server's `sharers` gave a title."""
    member_ids = await sharers(core, server_id)
    async with core.db.read() as connection:
        return await opinions.of_title(connection, member_ids, title_id)


async def note_departures(core: Core, server_id: int, member_ids: list[int]) -> None:
    """End the sharing of members who have left a server."""
    async with core.db.write() as connection:
        await servers.drop_members(connection, server_id, member_ids)
