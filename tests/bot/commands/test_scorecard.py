import re

import pytest

from bot.commands.scorecard import post_reports
from bot.services import experiments, scorecard
from bot.services.caller import Caller
from data.store import forecasts, picks
from tests.bot.club import options, text
from tests.bot.commands.test_recommend import NINETIES_FAN, offered
from tests.bot.conftest import on_both_databases

DAY = 24 * 3600


async def variant_of(club, member):
    return (await experiments.variant_for(club.core, Caller(member.id, club.guild.id))).name


async def split(club, each_side):
    """Add members until both sides of the running experiment have that many."""
    sides = {}
    while len(sides) < 2 or min(map(len, sides.values())) < each_side:
        member = club.member(f"member{sum(map(len, sides.values()))}")
        sides.setdefault(await variant_of(club, member), []).append(member)
    await club.env.settle()
    return {name: members[:each_side] for name, members in sides.items()}


async def test_the_report_compares_ratings_with_what_was_predicted_before_them(club):
    assert "Nothing to report" in text(await club.run(club.admin, "admin report"))
    await club.share(club.alice)
    shown = await club.run(club.alice, "recommend")
    await club.press(club.alice, shown, "Watchlist")
    await club.choose(club.alice, shown, "2. ")
    await club.press(club.alice, shown, "Not interested")
    rated = await club.run(club.alice, "rate", title=offered(shown)[2], rating=0.5)
    predicted = float(re.search(r"predicted ([\d.]+)", text(rated))[1])

    said = text(await club.run(club.admin, "admin report"))
    assert float(re.search(r"1 rating: ([\d.]+)★ off", said)[1]) == pytest.approx(
        predicted - 0.5, abs=0.06
    )
    assert "0% inside the range" in said
    assert "5 picks: 20% opened, 20% watchlisted, 20% dismissed, 20% rated since" in said


async def test_private_members_are_pooled_only_from_five_up(club):
    for number in range(1, 6):
        member = club.member(f"private{number}")
        await club.run(member, "rate", title="matrix", rating=4.0)
        said = text(await club.run(club.admin, "admin report"))
        assert ("5 ratings" if number == 5 else "Too few members") in said
        assert "Matrix" not in said


@on_both_databases
async def test_the_report_posts_itself_once_a_week(club):
    async def posts_after(days):
        club.env.backend.advance_clock(days * DAY)
        await club.restart()
        with club.env._bot_scope():
            await post_reports(club.env.bot)
        return sum(bool(m.embeds) and not m.flags.ephemeral for m in club.channel.history())

    await club.press(club.admin, await club.run(club.admin, "admin report"), "Post here every week")
    assert [await posts_after(days) for days in (0, 1, 6)] == [1, 1, 2]


async def test_old_records_are_pruned(club):
    await club.run(club.alice, "rate", title="matrix", rating=4.0)
    shown, start = await club.run(club.alice, "recommend"), club.env.now()
    club.env.backend.advance_clock(scorecard.KEPT.total_seconds() + DAY)
    await scorecard.prune(club.core)
    async with club.core.db.read() as connection:
        assert await forecasts.with_outcomes(connection, club.guild.id, start) == []
        assert await picks.outcomes(connection, club.guild.id, start) == []
    assert await club.stars(club.alice, "matrix") == 4
    assert "no longer kept" in text(await club.press(club.alice, shown, "More"))


async def test_an_experiment_splits_members_stably_and_finds_a_real_difference(club):
    assert await variant_of(club, club.alice) is None
    await club.run(club.admin, "admin experiment start", compare="reasons shown or hidden")
    assert "is running" in text(
        await club.run(club.admin, "admin experiment start", compare="trending mixed in or not")
    )
    sides = await split(club, 6)
    await club.restart()
    assert "Too early" in text(await club.run(club.admin, "admin experiment status"))

    for name, members in sides.items():
        for member in members:
            assert await variant_of(club, member) == name
            shown = await club.run(member, "recommend")
            assert ("Well loved by" in text(shown)) == (name == "reasons shown")
            for position in range(4 * (name == "reasons shown")):
                await club.choose(member, shown, f"{position + 1}. ")
                await club.press(member, shown, "Watchlist")
            await club.press(member, shown, "More")

    said = text(await club.run(club.admin, "admin experiment stop"))
    assert "Reasons shown is ahead by 40" in said
    assert await variant_of(club, club.alice) is None


async def test_equal_sides_are_called_noise(club):
    await club.run(club.admin, "admin experiment start", compare="favourites weighted or not")
    for members in (await split(club, 5)).values():
        for member in members:
            await club.press(member, await club.run(member, "recommend"), "More")
    assert "within noise" in text(await club.run(club.admin, "admin experiment status"))


async def test_the_mood_variant_asks_first(club):
    await club.run(club.admin, "admin experiment start", compare="a mood question first or not")
    [member] = (await split(club, 1))["mood question first"]
    asked = await club.run(member, "recommend")
    assert "A fright" in options(asked)
    assert "Horror" in text(await club.choose(member, asked, "A fright"))


async def test_the_trending_variant_lifts_what_the_server_is_rating(club):
    await club.share(club.alice, club.bob)
    for member in (club.alice, club.bob):
        await club.run(member, "rate", title="casablanca", rating=5.0)
    await club.run(club.admin, "admin experiment start", compare="trending mixed in or not")
    for name, [member] in (await split(club, 1)).items():
        await club.give(member, NINETIES_FAN)
        shown = offered(await club.run(member, "recommend"))
        assert ("Casablanca (1942)" in shown) == (name == "trending mixed in")


async def test_two_methods_rank_differently(club):
    assert "second method" in text(
        await club.run(club.admin, "admin experiment start", compare="two methods")
    )
    await club.run(club.admin, "admin experiment start", compare="two methods", second="random")
    lists = []
    for [member] in (await split(club, 1)).values():
        await club.give(member, NINETIES_FAN)
        lists.append(set(offered(await club.run(member, "recommend"))))
    assert len(lists[0] | lists[1]) >= 9
