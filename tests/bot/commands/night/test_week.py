from datetime import UTC, datetime

from tests.bot.club import buttons, text
from tests.bot.commands.night.evening import GEEK, HORROR_FAN, ROMANTIC
from tests.bot.conftest import on_both_databases


@on_both_databases
async def test_a_week_long_night_for_six_with_a_restart_between_every_two_steps(club, evening):
    alice, bob = club.alice, club.bob
    cara, dan, eve, fay = map(club.member, ("cara", "dan", "eve", "fay"))
    six = [alice, bob, cara, dan, eve, fay]
    everyone = {member.id for member in six}
    for member, taste in zip(six, [GEEK, ROMANTIC, HORROR_FAN, GEEK, ROMANTIC], strict=False):
        await club.give(member, taste)
    await club.share(alice, bob, cara)
    await evening.settings(time_zone="Europe/Berlin")

    # simcord starts on Thursday 1 January.
    reply = await evening.start(when="next thursday 8pm")
    show = datetime(2026, 1, 8, 19, tzinfo=UTC)
    assert f"<t:{int(show.timestamp())}:F>" in text(reply)
    assert evening.pinged("invitation") == set()
    [event] = await evening.events()
    assert event.start_time == show
    await club.restart()

    for member in [*six[1:], club.admin]:
        await evening.press(member, "Join")
    await evening.press(club.admin, "Leave")
    assert "Joined: 6" in text(evening.card)
    await club.restart()

    await club.run(dan, "night nominate", title="Groundhog Day")
    await club.restart()

    await evening.wait_until((await evening.night()).opens_at)
    assert evening.pinged("vote") == everyone
    listed = evening.shortlist
    assert listed[5:] == ["Groundhog Day (1993)"]
    await club.restart()

    # Title 1 has the most first choices, but 2 beats every title head to head.
    for member, ranking in zip(six, [(1, 2), (1, 2), (3, 2), (6, 2), (2, 1), (4, 2)], strict=True):
        await evening.vote(member, *ranking)
    await club.restart()

    await evening.vote(fay, veto=5)
    await evening.wait(minutes=20)
    assert "6 of 6 voted" in text(evening.card)
    assert evening.shortlist == listed
    await club.restart()

    await evening.wait_until((await evening.night()).closes_at)
    result = text(evening.card)
    assert f"The winner is {listed[1]}" in result
    assert "beat every other title head to head" in result
    assert f"{listed[0]} · 2 first choices · lost to the winner 2–4" in result
    assert f"~~{listed[4]}~~ · 1 veto" in result
    assert evening.pinged("result") == everyone
    [event] = await evening.events()
    assert listed[1] in event.name
    await club.restart()

    await evening.wait_until(show)
    assert evening.pinged("reminder") == everyone
    await club.restart()

    await evening.wait(hours=2)
    assert "not confirmed" in text(await club.run(bob, "night history"))
    await club.restart()

    await evening.press(alice, "We watched it")
    assert "will be shown" in text(evening.card)
    await club.restart()

    for member, stars in zip(
        six, ["10/10", "· 8/10", "· 6/10", "· 9/10", "· 7/10", "· 2/10"], strict=True
    ):
        await evening.rate(member, stars)
    assert await club.stars(alice, listed[1]) is None
    await club.restart()

    await evening.wait(minutes=3)
    reveal = text(evening.card)
    assert "3.5★ from 6 ratings\nI had predicted" in reveal
    assert "★★★★★ alice" in reveal
    assert all(member.name not in reveal.split() for member in (dan, eve, fay))
    assert [await club.stars(member, listed[1]) for member in six] == [5, 4, 3, 4.5, 3.5, 1]
    await club.restart()

    await evening.wait(days=1)
    assert "3.5★ from 6, predicted" in text(await club.run(fay, "night history"))
    for kind in (
        "invitation",
        "vote",
        "result",
        "reminder",
        "after the show",
        "ratings",
        "verdict",
    ):
        assert len(evening.sent(kind)) == 1, kind
    public = [message for message in club.channel.history() if not message.flags.ephemeral]
    assert {label for message in public for label in buttons(message)} <= {"Go to the night"}

    await evening.start()
    await evening.hurry("Open voting")
    assert listed[1] not in evening.shortlist
    assert evening.shortlist[-1] == listed[0]
    assert "Runner-up last time" in text(evening.card)
