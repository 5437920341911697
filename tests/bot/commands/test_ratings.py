from datetime import UTC, datetime

import pytest

from data.store import ratings
from tests.bot.club import buttons, message, options, raw_text, text
from tests.bot.conftest import LONG_NAME


async def test_rating_is_stored_and_answered_privately(club):
    reply = await club.run(club.alice, "rate", title="matrix", rating=4.5)
    assert reply.ephemeral
    assert "The Matrix (1999)" in text(reply)
    assert "★★★★½ (9/10)" in text(reply)
    assert "I had predicted" in text(reply)
    assert await club.stars(club.alice, "matrix") == 4.5


async def test_rating_again_shows_the_old_value_and_undo_restores_it_whole(club):
    matrix = await club.title("matrix")
    at = datetime(2019, 5, 4, 3, 2, 1, 123000, tzinfo=UTC)
    imported = ratings.Rating(matrix.id, 3.5, at, ratings.Source.IMPORT, 73, 100)
    async with club.core.db.write() as connection:
        await ratings.put(connection, club.alice.id, [imported])

    reply = await club.run(club.alice, "rate", title="matrix", rating=5.0)
    assert "old rating was ★★★½" in text(reply)
    await club.press(club.alice, reply, "Undo")

    async with club.core.db.read() as connection:
        assert await ratings.of_member(connection, club.alice.id) == [imported]


async def test_a_stale_undo_leaves_the_newer_rating(club):
    first = await club.run(club.alice, "rate", title="matrix", rating=2.0)
    await club.run(club.alice, "rate", title="matrix", rating=4.0)
    assert "has changed since" in text(await club.press(club.alice, first, "Undo"))
    assert await club.stars(club.alice, "matrix") == 4


async def test_ratings_and_buttons_survive_a_restart(club):
    await club.run(club.alice, "rate", title="amelie", rating=5.0)
    reply = await club.run(club.alice, "rate", title="matrix", rating=2.0)
    await club.restart()
    assert "not rated" in text(await club.press(club.alice, reply, "Undo"))
    listed = text(await club.run(club.alice, "ratings"))
    assert "(2001)" in listed
    assert "Matrix" not in listed


async def test_unrate_and_its_undo(club):
    assert "not rated The Matrix" in text(await club.run(club.alice, "unrate", title="matrix"))
    await club.give(club.alice, {"matrix": 3})
    reply = await club.run(club.alice, "unrate", title="matrix")
    assert await club.stars(club.alice, "matrix") is None
    await club.press(club.alice, reply, "Undo")
    assert await club.stars(club.alice, "matrix") == 3


@pytest.mark.parametrize(("typed", "years"), [("dune", (1984, 2021)), ("Heat", (1995, 1986))])
async def test_text_that_fits_several_titles_gets_a_menu(club, typed, years):
    asked = await club.run(club.alice, "rate", title=typed, rating=4.0)
    assert {f"{typed.title()} ({year})" for year in years} <= set(options(asked))
    assert not (await club.core.taste(club.alice.id)).ratings
    await club.choose(club.alice, asked, str(years[1]))
    assert await club.stars(club.alice, f"{typed} {years[1]}") == 4


async def test_unknown_title_is_explained(club):
    assert "could not find" in text(await club.run(club.alice, "rate", title="zzqxj", rating=1.0))


async def test_autocomplete_offers_years_and_its_values_are_accepted(club):
    for typed, expected in [
        ("matrix", "The Matrix (1999)"),
        ("amelie", "(2001)"),
        ("se7en", "Seven (1995)"),
        ("godfater 2", "The Godfather: Part II (1974)"),
    ]:
        first = (await club.alice.autocomplete(club.channel, "rate", "title", typed))[0]
        assert first["name"].endswith(expected)
        assert expected in text(await club.run(club.bob, "rate", title=first["value"], rating=3.0))


async def test_odd_titles_stay_text(club):
    for typed, escaped in [
        ("M*A*S*H", r"M\*A\*S\*H"),
        ("@everyone", "@\u200beveryone"),
        (LONG_NAME, "… (2011)"),
    ]:
        first = (await club.alice.autocomplete(club.channel, "rate", "title", typed))[0]
        reply = await club.run(club.alice, "rate", title=first["value"], rating=3.0)
        assert escaped in raw_text(reply)
        assert escaped in raw_text(await club.run(club.alice, "ratings"))


async def test_ratings_are_paged_and_sorted(club):
    assert "not rated anything" in text(await club.run(club.alice, "ratings"))
    names = [title.label for title in club.core.library.catalogue.well_known[:20]]
    await club.give(club.alice, dict.fromkeys(names, 4) | {names[7]: 0.5})

    first = await club.run(club.alice, "ratings")
    assert "20 ratings" in text(first)
    on_first = text(first)
    second = await club.press(club.alice, first, "Next")
    assert "page 2 of 2" in text(second)
    assert all((name in on_first) != (name in text(second)) for name in names)
    lowest = await club.choose(club.alice, second, "Lowest")
    assert text(lowest).splitlines()[1] == f"½ {names[7]}"


async def test_share_posts_a_copy_without_controls(club):
    reply = await club.run(club.alice, "rate", title="matrix", rating=4.0)
    shared = await club.press(club.alice, reply, "Share")
    assert not message(shared).ephemeral
    assert "The Matrix (1999)" in text(shared)
    assert buttons(shared) == []


async def test_rating_works_in_a_direct_message(club):
    reply = await club.alice.user.slash("rate", title="matrix", rating=4.0)
    assert buttons(reply) == ["Undo"]
    assert await club.stars(club.alice, "matrix") == 4
