import pytest

from data.store.marks import Mark
from tests.bot.club import buttons, menus, message, options, text
from tests.bot.conftest import on_both_databases

NINETIES_FAN = {
    "Pulp Fiction": 5,
    "Reservoir Dogs": 5,
    "Fargo 1996": 4.5,
    "Goodfellas": 5,
    "Pretty Woman": 1,
    "Sleepless in Seattle": 1.5,
}


def offered(reply):
    return [label.split(". ", 1)[1] for label in options(reply)]


async def titles(club, reply):
    by_label = {title.label: title for title in club.core.library.catalogue}
    return [by_label[label] for label in offered(reply)]


@pytest.fixture
async def fan(club):
    await club.give(club.alice, NINETIES_FAN)
    return club.alice


async def test_a_newcomer_gets_well_loved_titles_and_a_way_to_personal_ones(club):
    reply = await club.run(club.alice, "recommend")
    picks = await titles(club, reply)
    assert reply.ephemeral
    assert "/rate" in text(reply)
    assert len(picks) == 5
    assert all(title.public_stars > 3.8 for title in picks)
    assert len({genre for title in picks for genre in title.genres}) >= 4


async def test_picks_have_stars_and_reasons_and_more_never_repeats_or_offers_a_rated_title(
    club, fan
):
    reply = await club.run(fan, "recommend")
    assert len(menus(reply)) == 1
    assert {"Rate", "Why?", "More"} <= set(buttons(reply))
    assert text(reply).count("★") >= 5
    seen = [(await club.title(name)).label for name in NINETIES_FAN]
    for _ in range(6):
        assert "liked Pretty Woman" not in text(reply)
        assert "liked Sleepless" not in text(reply)
        seen += offered(reply)
        reply = await club.press(fan, reply, "More")
    assert len(set(seen)) == len(NINETIES_FAN) + 30


async def test_a_rating_changes_the_very_next_reply(club):
    before = offered(await club.run(club.alice, "recommend"))
    await club.run(club.alice, "rate", title=before[0], rating=5.0)
    after = offered(await club.run(club.alice, "recommend"))
    assert before[0] not in after


async def test_tomorrow_is_another_list(club, fan):
    today = offered(await club.run(fan, "recommend"))
    assert offered(await club.run(fan, "recommend")) == today
    club.env.backend.advance_clock(24 * 3600)
    assert len(set(offered(await club.run(fan, "recommend"))) & set(today)) <= 2


async def test_rating_a_chosen_pick_and_undoing_it_after_a_restart(club, fan):
    reply = await club.run(fan, "recommend")
    third = offered(reply)[2]
    await club.choose(fan, reply, third)
    await club.press(fan, reply, "Rate")
    await club.choose(fan, reply, "4.5 stars")
    assert await club.stars(fan, third) == 4.5
    assert "you rated it ★★★★½" in text(reply)
    await club.restart()
    await club.press(fan, reply, "Undo rating")
    assert await club.stars(fan, third) is None


@pytest.mark.parametrize(
    ("button", "undo", "mark"),
    [
        ("Seen it", "Undo seen", Mark.SEEN),
        ("Not interested", "Undo not interested", Mark.DISMISSED),
        ("Watchlist", "Undo watchlist", Mark.WATCHLIST),
    ],
)
async def test_feedback_takes_effect_at_once_and_can_be_undone(club, fan, button, undo, mark):
    reply = await club.run(fan, "recommend")
    first = (await titles(club, reply))[0]
    await club.press(fan, reply, button)
    assert (await club.core.taste(fan.id)).marks[mark] == {first.id}
    again = await club.run(fan, "recommend", pool="everything but my watchlist")
    assert first.label not in offered(again)
    await club.press(fan, reply, undo)
    assert first.label in offered(await club.run(fan, "recommend"))


async def test_why_leaves_the_list_in_place(club, fan):
    reply = await club.run(fan, "recommend")
    why = await club.press(fan, reply, "Why?")
    assert message(why).id != message(reply).id
    assert message(why).ephemeral
    assert offered(reply)[0] in text(why)
    assert "It was picked" in text(why)


async def test_filters_fill_the_list_and_hold_for_more(club, fan):
    reply = await club.run(
        fan, "recommend", genre="scifi, western", avoid="horror", years="70s", kind="film"
    )
    for page in (
        await titles(club, reply),
        await titles(club, await club.press(fan, reply, "More")),
    ):
        assert len(page) == 5
        for title in page:
            assert {"Sci-Fi", "Western"} & set(title.genres)
            assert "Horror" not in title.genres
            assert 1970 <= title.year <= 1979


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"genre": "comedy", "years": "1850"}, "fits “1850”"),
        ({"kind": "anime series"}, "anime series only"),
        ({"runtime": 90}, "no runtimes"),
        ({"pool": "my watchlist"}, "watchlist is empty"),
        ({"genre": "polka"}, "do not know the genre “polka”"),
        ({"years": "soon"}, "could not read “soon”"),
    ],
)
async def test_a_request_that_cannot_be_met_names_the_cause(club, fan, asked, cause):
    assert cause in text(await club.run(fan, "recommend", **asked))


async def test_the_watchlist_pool_ends_when_it_is_used_up(club, fan):
    reply = await club.run(fan, "recommend")
    wanted = offered(reply)[0]
    await club.press(fan, reply, "Watchlist")
    reply = await club.run(fan, "recommend", pool="my watchlist")
    assert offered(reply) == [wanted]
    assert "everything that fits" in text(await club.press(fan, reply, "More"))


async def test_the_dial_moves_popularity(club, fan):
    async def fame(dial):
        picks = await titles(club, await club.run(fan, "recommend", dial=dial))
        return sum(title.public_count for title in picks)

    assert await fame("Safe bets") > 2 * await fame("Hidden gems")


async def test_like_keeps_the_other_options_through_its_menu(club, fan):
    asked = await club.run(fan, "recommend", like="dune", years="1990s")
    reply = await club.choose(fan, asked, "1984")
    picks = await titles(club, reply)
    assert "like Dune (1984)" in text(reply)
    assert all(1990 <= title.year <= 1999 for title in picks)
    plain = await titles(club, await club.run(fan, "recommend", years="1990s"))
    assert sum("Sci-Fi" in t.genres for t in picks) > sum("Sci-Fi" in t.genres for t in plain)


@on_both_databases
async def test_standing_dislikes_are_kept_until_cleared_and_yield_to_a_request(club, fan):
    async def has_drama(**asked):
        reply = await club.run(fan, "recommend", **asked)
        return any("Drama" in title.genres for title in await titles(club, reply))

    reply = await club.run(fan, "recommend", avoid="drama")
    await club.press(fan, reply, "Always avoid")
    assert "Always avoiding Drama" in text(reply)
    assert not await has_drama()
    assert await has_drama(genre="drama")
    await club.press(fan, reply, "Stop avoiding")
    assert await has_drama()


async def test_a_sequel_waits_for_its_earlier_parts(club, fan):
    parts = [await club.title(name) for name in ("Toy Story 1995", "Toy Story 2", "Toy Story 3")]
    await club.mark(fan, Mark.WATCHLIST, parts[2])
    reply = await club.run(fan, "recommend", pool="my watchlist")
    assert offered(reply) == [parts[0].label]
    assert "Comes before Toy Story 3" in text(reply)

    await club.mark(fan, Mark.SEEN, parts[1])
    club.env.backend.advance_clock(5)
    await club.press(fan, reply, "Seen the earlier ones")
    assert offered(reply) == [parts[2].label]
    assert (await club.core.taste(fan.id)).marks[Mark.SEEN] == {parts[0].id, parts[1].id}
    await club.press(fan, reply, "Undo earlier ones")
    assert (await club.core.taste(fan.id)).marks[Mark.SEEN] == {parts[1].id}

    await club.give(fan, {parts[0].label: 1})
    assert "nothing left" in text(await club.run(fan, "recommend", pool="my watchlist"))


async def test_genres_are_suggested_after_a_comma(club):
    choices = await club.alice.autocomplete(club.channel, "recommend", "genre", "Comedy, hor")
    assert [choice["value"] for choice in choices] == ["Comedy, Horror"]
