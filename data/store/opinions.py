"""Several members' ratings, read together for a server's lists."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Select, func, select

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
    query = _tallies(member_ids).where(
        ratings.c.at >= since, ratings.c.source.not_in([Source.IMPORT, Source.START])
    )
    return [Tally(*row) for row in await connection.execute(query)]


async def all_time(connection: Connection, member_ids: Collection[int]) -> list[Tally]:
    """Tally every rating by those members."""
    return list(map(Tally._make, (await connection.execute(_tallies(member_ids))).all()))


async def overlaps(
    connection: Connection, member_id: int, other_ids: Collection[int]
) -> Sequence[tuple[int, float, float, int]]:
    """Count the titles rated by both, as (other member, own stars, their stars, titles)."""
    theirs = ratings.alias()
    groups = theirs.c.member_id, ratings.c.stars, theirs.c.stars
    query = (
        select(*groups, func.count())
        .join(theirs, theirs.c.title_id == ratings.c.title_id)
        .where(ratings.c.member_id == member_id, theirs.c.member_id.in_(other_ids))
        .group_by(*groups)
    )
    return (await connection.execute(query)).all()


def _tallies(member_ids: Collection[int]) -> Select[int, int, float]:
    return (
        select(ratings.c.title_id, func.count(), func.avg(ratings.c.stars))
        .where(ratings.c.member_id.in_(member_ids))
        .group_by(ratings.c.title_id)
    )
