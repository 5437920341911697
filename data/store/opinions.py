"""Several members' ratings, read together for a server's lists."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import func, select

from data.store.database import Connection
from data.store.ratings import Source, ratings


class Tally(NamedTuple):
    """How many of the members rated a title, and their mean."""

    title_id: int
    raters: int
    mean: float


async def of_title(
    connection: Connection, member_ids: Collection[int], title_id: int
) -> dict[int, float]:
    """Read the stars that those members gave a title."""
    query = select(ratings.c.member_id, ratings.c.stars).where(
        ratings.c.member_id.in_(member_ids), ratings.c.title_id == title_id
    )
    return dict((await connection.execute(query)).all())


async def recent(
    connection: Connection, member_ids: Collection[int], since: datetime
) -> list[Tally]:
    """Tally the ratings given one by one since then: neither imports nor /start's questions."""
    query = (
        select(ratings.c.title_id, func.count(), func.avg(ratings.c.stars))
        .where(ratings.c.member_id.in_(member_ids), ratings.c.at >= since)
        .where(ratings.c.source.not_in([Source.IMPORT, Source.START]))
        .group_by(ratings.c.title_id)
    )
    return [Tally(*row) for row in await connection.execute(query)]
