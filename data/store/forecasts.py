"""What was predicted just before each new rating: the model's real, unrehearsed score."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Column, Double, Index, Table, delete, select

from data.store.database import Connection, upsert
from data.store.ratings import ratings
from data.store.schema import Moment, member_column, metadata, server_column, title_column

forecasts = Table(
    "forecasts",
    metadata,
    member_column(primary_key=True),
    title_column(primary_key=True, index=True),
    server_column(),
    Column("at", Moment, nullable=False),
    Column("stars", Double, nullable=False),
    Column("low", Double, nullable=False),
    Column("high", Double, nullable=False),
    Index(None, "server_id", "at"),
    Index(None, "at"),
)


class Forecast(NamedTuple):
    """Predicted stars with their 80% range."""

    member_id: int
    title_id: int
    server_id: int
    at: datetime
    stars: float
    low: float
    high: float


async def record(connection: Connection, forecast: Forecast) -> None:
    """Keep a forecast, in place of one whose rating has since been taken back."""
    statement = upsert(connection, forecasts, Forecast._fields[2:])
    await connection.execute(statement, forecast._asdict())


async def with_outcomes(
    connection: Connection, server_id: int, since: datetime
) -> list[tuple[Forecast, float]]:
    """List a server's forecasts, each with the rating that stands now."""
    same = (forecasts.c.member_id == ratings.c.member_id) & (
        forecasts.c.title_id == ratings.c.title_id
    )
    query = (
        select(forecasts, ratings.c.stars)
        .join(ratings, same)
        .where(forecasts.c.server_id == server_id, forecasts.c.at >= since)
    )
    return [(Forecast(*row[:-1]), row[-1]) for row in await connection.execute(query)]


async def prune(connection: Connection, before: datetime) -> None:
    """Delete old forecasts."""
    await connection.execute(delete(forecasts).where(forecasts.c.at < before))
