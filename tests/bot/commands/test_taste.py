import random

from data.store import ratings
from tests.bot.club import buttons, message, text


async def rate_famous(club, stars_for, count=200):
    titles = club.core.library.catalogue.well_known[:count]
    given = [ratings.Rating(title.id, stars_for(title), club.env.now()) for title in titles]
    async with club.core.db.write() as connection:
        await ratings.put(connection, club.alice.id, given)


async def test_few_ratings_say_what_to_do_next(club):
    assert "/start" in text(await club.run(club.alice, "taste"))
    await rate_famous(club, lambda _: 4.0, 6)
    reply = await club.alice.user.slash("taste")
    assert "6 ratings, averaging 4.0★" in text(reply)
    assert "It takes 10 ratings" in text(reply)
    assert (len(message(reply).attachments), buttons(reply)) == (1, [])


async def test_a_plain_taste_becomes_a_plain_rule(club):
    await rate_famous(club, lambda title: 5.0 if "Comedy" in title.genres else 2.0)
    reply = await club.run(club.alice, "taste")
    assert reply.ephemeral
    assert "right 100% of the time" in text(reply)
    assert "far more than most\n- 5★" in text(reply)
    assert "far less than most\n- 2★" in text(reply)

    tree = await club.press(club.alice, reply, "Draw the tree")
    assert "You mostly give 5★\n- Comedy: " in text(tree)
    assert "You mostly give under 5★\n- Not Comedy: " in text(tree)
    assert len(message(tree).attachments) == 1
    assert "200 ratings" in text(await club.press(club.alice, tree, "Back to your taste"))


async def test_a_tree_that_cannot_beat_guessing_says_so(club):
    coin = random.Random(0)
    for stars_for in (lambda _: 3.0, lambda _: coin.choice([2.0, 4.0, 4.0, 4.0, 4.0])):
        await rate_famous(club, stars_for)
        reply = await club.run(club.alice, "taste")
        assert "no better than guessing" in text(reply)
        assert "no better than guessing" in text(
            await club.press(club.alice, reply, "Draw the tree")
        )
