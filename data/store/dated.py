"""Members' ratings with their dates, as a frame for evaluation."""

import pandas as pd
from sqlalchemy import select

from data.store.database import Connection
from data.store.ratings import ratings
from data.store.servers import memberships


async def dated_ratings(connection: Connection, server_id: int | None) -> pd.DataFrame:
    """Read one server's members' ratings, or everyone's, as [user, item, rating, timestamp]."""
    query = select(ratings.c.member_id, ratings.c.title_id, ratings.c.stars, ratings.c.at)
    if server_id is not None:
        here = select(memberships.c.member_id).where(memberships.c.server_id == server_id)
        query = query.where(ratings.c.member_id.in_(here))
    rows = await connection.execute(query.order_by(ratings.c.member_id, ratings.c.title_id))
    types = {"user": "int64", "item": "int32", "rating": "float32", "timestamp": "float64"}
    dated = [(*row[:3], row.at.timestamp()) for row in rows]
    return pd.DataFrame(dated, columns=list(types)).astype(types)
