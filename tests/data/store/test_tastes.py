from datetime import UTC, datetime

from data.catalogue.title import Title
from data.store import marks, ratings, titles
from data.store.marks import Mark, Marked
from data.store.ratings import Rating
from data.store.tastes import Taste, all_ratings, taste_of

NOW = datetime(2026, 1, 1, tzinfo=UTC)
ALICE, BOB = 2**62 + 1, 5


async def test_nobody_has_said_anything(db):
    async with db.read() as connection:
        assert await taste_of(connection, ALICE) == Taste(ALICE)
        frame = await all_ratings(connection)
    assert frame.empty
    assert list(frame) == ["user", "item", "rating"]


async def test_ratings_and_lists_come_back_as_stored(db):
    given = {**dict(enumerate(ratings.HALF_STARS, 1)), 11: 3.7, 2**31 - 1: 5.0}
    async with db.write() as connection:
        await titles.save(connection, [Title(number, f"Film {number}") for number in given], 1)
        await ratings.put(connection, ALICE, [Rating(*pair, NOW) for pair in given.items()])
        await ratings.put(connection, BOB, [Rating(2, 4.5, NOW)])
        lists = [(Mark.SEEN, 1), (Mark.SEEN, 2), (Mark.WATCHLIST, 1), (Mark.WATCHLIST, 3)]
        await marks.put(connection, BOB, [Marked(*entry, NOW) for entry in lists])

    async with db.read() as connection:
        alice, bob = await taste_of(connection, ALICE), await taste_of(connection, BOB)
        frame = await all_ratings(connection)
    assert alice == Taste(ALICE, given)
    assert (bob.ratings, bob.watchlist, bob.signals["seen"]) == ({2: 4.5}, {3}, {1})
    rows = {(user, item, round(stars, 3)) for user, item, stars in frame.itertuples(index=False)}
    assert rows == {(BOB, 2, 4.5), *((ALICE, *pair) for pair in given.items())}
