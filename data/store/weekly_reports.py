"""The last week for which each server's report was posted."""

from datetime import datetime

from sqlalchemy import Column, Table, select

from data.store.database import Connection, upsert
from data.store.schema import Moment, metadata, server_column
from data.store.servers import servers

weekly_reports = Table(
    "weekly_reports",
    metadata,
    server_column(primary_key=True),
    Column("week", Moment, nullable=False),
)


async def due(connection: Connection, week: datetime) -> list[tuple[int, int]]:
    """List the server and channel ids that want a report and have had none for `week`."""
    query = (
        select(servers.c.server_id, servers.c.report_channel_id)
        .outerjoin(weekly_reports, weekly_reports.c.server_id == servers.c.server_id)
        .where(
            servers.c.report_channel_id.is_not(None),
            weekly_reports.c.week.is_(None) | (weekly_reports.c.week < week),
        )
    )
    return [(server_id, channel_id) for server_id, channel_id in await connection.execute(query)]


async def note(connection: Connection, server_id: int, week: datetime) -> None:
    """Record that the report for `week` has been posted."""
    statement = upsert(connection, weekly_reports, ["week"])
    await connection.execute(statement, {"server_id": server_id, "week": week})
