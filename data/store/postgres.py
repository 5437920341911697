"""What is particular to PostgreSQL: its address, and the advisory locks that processes agree on."""

from enum import IntEnum

from sqlalchemy import URL, BigInteger, Integer, bindparam, func, select, text
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from data.errors import RefusalError


class _Lock(IntEnum):
    """The first half of a two-part lock. One-part locks, a space apart, are members' ids."""

    WRITING = 0x4D41_5401
    SHARD = 0x4D41_5402


WRITE_ALONE = select(func.pg_advisory_xact_lock(int(_Lock.WRITING), 0))
WRITE_FOR_MEMBER = select(
    func.pg_advisory_xact_lock_shared(int(_Lock.WRITING), 0),
    func.pg_advisory_xact_lock(bindparam("member", type_=BigInteger)),
)
_CLAIM = select(func.pg_try_advisory_lock(int(_Lock.SHARD), bindparam("shard", type_=Integer)))
_CLAIMED = text(
    "SELECT CAST(objid AS integer) FROM pg_locks JOIN pg_database ON pg_database.oid = database "
    f"WHERE locktype = 'advisory' AND datname = current_database() AND classid = {_Lock.SHARD:d} "
    "AND objsubid = 2"
)
_SESSION = {
    "application_name": "matinee",
    # A frozen process, or one whose machine has gone, must not keep its locks for long.
    "idle_in_transaction_session_timeout": "60s",
    "tcp_keepalives_idle": "30",
    "tcp_keepalives_interval": "10",
    "tcp_keepalives_count": "3",
}


def create_engine(url: URL) -> AsyncEngine:
    """Make the pool of connections to the server."""
    # Hosts give out addresses in libpq's spelling, and asyncpg has its own.
    query = {"ssl" if name == "sslmode" else name: value for name, value in url.query.items()}
    try:
        return create_async_engine(
            url.set(drivername="postgresql+asyncpg", query=query),
            connect_args={"server_settings": _SESSION, "timeout": 10},
            pool_size=10,
            max_overflow=10,
            pool_pre_ping=True,
            hide_parameters=True,
        )
    except ModuleNotFoundError:
        raise RefusalError(
            "PostgreSQL needs the `postgres` extra: run `pip install '.[postgres]'` in the clone."
        ) from None


async def claim_shard(connection: AsyncConnection, shard: int) -> bool:
    """Take a shard for as long as this connection lives, unless another process has it."""
    return bool(await connection.scalar(_CLAIM, {"shard": shard}))


async def claimed_shards(connection: AsyncConnection) -> list[int]:
    """List the shards that running processes serve."""
    return sorted(await connection.scalars(_CLAIMED))
