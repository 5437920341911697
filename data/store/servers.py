"""Each server's settings, and which members use Matinee there."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, String, Table, bindparam, delete, select

from data.store.database import Connection, upsert
from data.store.schema import Moment, member_column, metadata, server_column

servers = Table(
    "servers",
    metadata,
    server_column(primary_key=True),
    Column("time_zone", String, nullable=False, server_default="UTC"),
    Column("night_channel_id", BigInteger),
    Column("report_channel_id", BigInteger),
    Column("host_role_id", BigInteger),
    Column("adult_titles", Boolean, nullable=False, server_default="0"),
    Column("removed_at", Moment),
)

# Discord lists a server's members only under a privileged intent, so they are noted as they act.
memberships = Table(
    "memberships",
    metadata,
    server_column(primary_key=True),
    member_column(primary_key=True, index=True),
    Column("sharing", Boolean),  # NULL until it has been offered
)

_SHARING_OF = select(memberships.c.server_id, memberships.c.sharing).where(
    memberships.c.member_id == bindparam("member")
)


@dataclass(frozen=True)
class ServerSettings:
    """What a server's admins have chosen."""

    server_id: int
    time_zone: str = "UTC"
    night_channel_id: int | None = None
    report_channel_id: int | None = None
    host_role_id: int | None = None  # None lets anyone host
    adult_titles: bool = False
    removed_at: datetime | None = None  # when the bot was removed from the server


async def settings_of(connection: Connection, server_id: int) -> ServerSettings:
    """Read a server's settings, which are the defaults until one is changed."""
    found = await connection.execute(select(servers).where(servers.c.server_id == server_id))
    row = found.first()
    return ServerSettings(server_id) if row is None else ServerSettings(*row)


async def change_settings(connection: Connection, server_id: int, **changes: Any) -> None:
    """Set some of a server's settings."""
    await connection.execute(
        upsert(connection, servers, changes), {"server_id": server_id, **changes}
    )


async def removals(connection: Connection) -> dict[int, datetime]:
    """Say when the bot was removed from each server that it is no longer in."""
    query = select(servers.c.server_id, servers.c.removed_at)
    return dict((await connection.execute(query.where(servers.c.removed_at.is_not(None)))).all())


async def note_member(connection: Connection, server_id: int | None, member_id: int) -> None:
    """Record that a member uses Matinee in a server, if they are in one."""
    if server_id is not None:
        await connection.execute(
            upsert(connection, memberships), {"server_id": server_id, "member_id": member_id}
        )


async def set_sharing(connection: Connection, server_id: int, member_id: int, on: bool) -> None:
    """Record whether a member's ratings may be shown in a server."""
    await connection.execute(
        upsert(connection, memberships, ["sharing"]),
        {"server_id": server_id, "member_id": member_id, "sharing": on},
    )


async def members_of(connection: Connection, server_id: int, *, sharing: bool = False) -> list[int]:
    """List the members noted in a server; with `sharing`, only those who share there."""
    query = select(memberships.c.member_id).where(memberships.c.server_id == server_id)
    return list(await connection.scalars(query.where(memberships.c.sharing) if sharing else query))


async def sharing_of(connection: Connection, member_id: int) -> dict[int, bool | None]:
    """Say whether a member shares in each server they are noted in; None is not yet offered."""
    return dict((await connection.execute(_SHARING_OF, {"member": member_id})).all())


async def drop_members(connection: Connection, server_id: int, member_ids: Collection[int]) -> None:
    """Record that members have left a server. If they return, their sharing there is off."""
    await connection.execute(
        delete(memberships).where(
            memberships.c.server_id == server_id, memberships.c.member_id.in_(member_ids)
        )
    )


async def note_offer(connection: Connection, server_id: int, member_id: int) -> bool:
    """Record that sharing has been offered, and say whether this was the first time."""
    await note_member(connection, server_id, member_id)
    unasked = memberships.update().where(
        memberships.c.server_id == server_id,
        memberships.c.member_id == member_id,
        memberships.c.sharing.is_(None),
    )
    return (await connection.execute(unasked.values(sharing=False))).rowcount == 1
