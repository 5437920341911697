"""Each server's latest experiment."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Column, String, Table, bindparam, select

from data.store.database import Connection, upsert
from data.store.schema import Moment, metadata, server_column

experiments = Table(
    "experiments",
    metadata,
    server_column(primary_key=True),
    Column("first", String, nullable=False),
    Column("second", String, nullable=False),
    Column("started_at", Moment, nullable=False),
    Column("stopped_at", Moment),
)

_LATEST = select(experiments).where(experiments.c.server_id == bindparam("server"))


class Experiment(NamedTuple):
    """A comparison of two variants, such as "reasons shown" and "reasons hidden"."""

    server_id: int
    first: str
    second: str
    started_at: datetime
    stopped_at: datetime | None = None


async def latest(connection: Connection, server_id: int) -> Experiment | None:
    """Read a server's running or last experiment."""
    row = (await connection.execute(_LATEST, {"server": server_id})).first()
    return None if row is None else Experiment(*row)


async def put(connection: Connection, experiment: Experiment) -> None:
    """Make this the server's latest experiment."""
    statement = upsert(connection, experiments, Experiment._fields[1:])
    await connection.execute(statement, experiment._asdict())
