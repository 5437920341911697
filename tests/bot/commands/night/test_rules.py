"""Shortlists, ballots, and what hosts and guests may do."""

import asyncio
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from bot.services.nights import voting
from data.store import night_votes
from data.store.marks import Mark
from tests.bot.club import buttons, message, text
from tests.bot.commands.night.evening import GEEK, HORROR_FAN, ROMANTIC
from tests.bot.conftest import on_both_databases


@pytest.fixture
async def pair(club):
    await club.give(club.alice, GEEK)
    await club.give(club.bob, ROMANTIC)


async def shortlist_for(evening, *guests, **options):
    await evening.start(*guests, **options)
    await evening.hurry("Open voting")
    listed = evening.shortlist
    await evening.club.press(
        evening.club.alice,
        await evening.club.run(evening.club.alice, "night cancel"),
        "Cancel the night",
    )
    return listed


async def test_a_joiner_without_ratings_leaves_the_shortlist_as_it_is(club, evening, pair):
    assert await shortlist_for(evening, club.bob) == await shortlist_for(
        evening, club.bob, club.admin
    )


async def test_the_shortlist_keeps_to_the_theme_and_to_what_is_unseen(club, evening):
    await club.give(club.alice, HORROR_FAN)
    listed = await shortlist_for(evening, genre="horror", years="before 1990")
    titles = [await club.title(label) for label in listed]
    assert len(titles) == 5
    assert all("Horror" in title.genres and title.year < 1990 for title in titles)
    assert not {title.id for title in titles} & (await club.core.taste(club.alice.id)).watched


async def test_a_watchlist_lifts_a_title_but_not_a_sequel_out_of_order(club, evening, pair):
    for member in (club.alice, club.bob):
        for name in ("Chinatown", "godfather 2"):
            await club.mark(member, Mark.WATCHLIST, await club.title(name))
    listed = await shortlist_for(evening, club.bob)
    assert "Chinatown (1974)" in listed
    assert not any("Part II" in label for label in listed)


async def test_reasons_hint_at_nothing_private(club, evening, pair):
    await club.mark(club.bob, Mark.WATCHLIST, await club.title("Chinatown"))
    await evening.start(club.bob)
    await evening.hurry("Open voting")
    assert not any(hint in text(evening.card) for hint in ("watchlist", "Like ", "predicted"))


async def test_nominations_are_capped_and_never_renumber_a_ballot(club, evening, pair):
    await evening.start(club.bob)
    await club.run(club.bob, "night nominate", title="twister")
    await evening.hurry("Open voting")
    before = evening.shortlist
    await club.run(club.bob, "night nominate", title="jaws")
    assert "used your 2" in text(await club.run(club.bob, "night nominate", title="grease"))
    await evening.wait(seconds=10)
    assert evening.shortlist == [*before, "Jaws (1975)"]


async def test_a_ballot_is_secret_and_can_be_changed(club, evening, pair):
    await evening.start(club.bob)
    await evening.hurry("Open voting")
    ballot = await evening.vote(club.bob, 1)
    assert message(ballot).ephemeral
    await club.press(club.bob, ballot, "Start again")
    await evening.vote(club.bob, 3)
    listed = evening.shortlist
    await evening.hurry("Close voting")
    assert f"The winner is {listed[2]}" in text(evening.card)
    async with club.core.db.read() as connection:
        assert await night_votes.ballots_of(connection, (await evening.night()).id) == {}


@on_both_databases
async def test_200_ballots_at_once_are_all_counted(club, evening, pair):
    voters = [club.member(f"voter{number}") for number in range(200)]
    await evening.start()
    await evening.hurry("Open voting")
    night = await evening.night()
    with club.env.time_context():
        await asyncio.gather(
            *(
                voting.vote(
                    club.core, club.guild.id, night.id, voter.id, voting.Move.RANK, 1 + n % 3
                )
                for n, voter in enumerate(voters)
            )
        )
    await evening.hurry("Close voting")
    assert [entry.firsts for entry in await evening.entries()] == [67, 67, 66, 0, 0]


async def test_no_ballots_and_all_vetoed_both_end_in_a_winner(club, evening, pair):
    await evening.start(club.bob)
    await evening.hurry("Open voting", "Close voting")
    assert "Nobody ranked a title" in text(evening.card)

    five = [club.member(f"critic{number}") for number in range(5)]
    await evening.start()
    await evening.hurry("Open voting")
    listed = evening.shortlist
    for number, member in enumerate([*five, club.bob]):
        await evening.vote(member, *[2] * (number == 0), veto=number % 5 + 1)
    await evening.hurry("Close voting")
    assert "Every title was vetoed" in text(evening.card)
    assert f"The winner is {listed[1]}" in text(evening.card)


async def test_a_lost_wish_is_remembered_and_revised_by_the_ratings(club, evening, pair):
    await evening.start(club.bob, club.admin)
    await evening.hurry("Open voting")
    for member, number in ((club.alice, 1), (club.admin, 1), (club.bob, 2)):
        await evening.vote(member, number)
    await evening.hurry("Close voting")

    async def lost():
        guests, since = [club.alice.id, club.bob.id], club.env.now() - timedelta(1)
        async with club.core.db.read() as connection:
            found = await night_votes.disappointments(connection, club.guild.id, guests, since)
        return [found[guest] for guest in guests]

    assert await lost() == [[0], [1]]
    await evening.hurry("We watched it")
    await evening.rate(club.alice, "· 4/10")
    await evening.rate(club.bob, "10/10")
    await evening.hurry("Reveal now")
    assert await lost() == [[0.75], [0.25]]


async def test_only_the_host_or_an_admin_steers(club, evening):
    await evening.start(club.bob, when="saturday 8pm")
    assert "Only this night's host" in text(await evening.press(club.bob, "Open voting"))
    assert "Only this night's host" in text(await club.run(club.bob, "night cancel"))
    await club.run(club.admin, "night reschedule", when="sunday 9pm")
    [event] = await evening.events()
    assert (event.start_time.day, event.start_time.hour) == (4, 21)
    await club.press(club.admin, await club.run(club.admin, "night cancel"), "Cancel the night")
    assert evening.pinged("called off") == {club.alice.id, club.bob.id}
    assert await evening.events() == []


async def test_a_winner_that_was_not_watched_can_come_up_again(club, evening, pair):
    await evening.start(club.bob)
    await evening.hurry("Open voting")
    [winner, *_] = evening.shortlist
    await evening.vote(club.alice, 1)
    await evening.hurry("Close voting")
    await club.press(club.alice, await evening.press(club.alice, "Manage"), "We did not watch it")
    assert "won, but not watched" in text(await club.run(club.bob, "night history"))
    assert winner in await shortlist_for(evening, club.bob)


async def test_a_weekly_night_keeps_its_hour_across_daylight_saving(club, evening):
    await evening.settings(time_zone="Europe/Berlin")
    await evening.outage(days=83)  # to Wednesday 25 March
    await evening.start(when="friday 8pm", weekly=True)
    first = await evening.night()
    await evening.wait_until(first.show_at + timedelta(hours=3))
    second = await evening.night(2)
    assert second.show_at - first.show_at == timedelta(days=7, hours=-1)
    assert second.show_at.astimezone(ZoneInfo("Europe/Berlin")).hour == 20


async def test_several_nights_can_be_open(club, evening):
    await evening.start(genre="comedy")
    await evening.start(genre="horror")
    assert "Nights 1 and 2 are open" in text(await club.run(club.alice, "night close"))
    await club.run(club.alice, "night close", night=1)
    assert [(await evening.night(n)).stage for n in (1, 2)] == ["voting", "gathering"]


async def test_pick_uses_only_those_who_share(club, pair):
    assert "Count me in" in buttons(await club.run(club.alice, "pick", member=club.bob))
    await club.share(club.alice, club.bob)
    said = text(await club.run(club.alice, "pick", member=club.bob, member2=club.admin))
    assert "For alice and bob" in said
    assert "do not share here: admin" in said
    assert said.count(" predicted") == 3


async def test_pick_takes_the_callers_voice_channel(club, pair):
    await club.share(club.alice, club.bob)
    assert "Name who is watching" in text(await club.run(club.alice, "pick"))
    sofa = club.guild.create_voice_channel("sofa")
    for member in (club.alice, club.bob):
        await member.join_voice(sofa)
    assert "For alice and bob" in text(await club.run(club.alice, "pick"))
