"""Outages, crashes, and Discord changing under a night."""

import pytest

from bot.services.nights import outbox
from tests.bot.club import text
from tests.bot.commands.night.evening import GEEK


@pytest.fixture(autouse=True)
async def started(club, evening):
    await club.give(club.alice, GEEK)
    await evening.start(club.bob, when="saturday 8pm")


async def test_steps_missed_in_an_outage_run_once_and_leave_time_to_vote(club, evening):
    await evening.outage(days=5)
    assert (await evening.night()).stage == "voting"
    await evening.vote(club.bob, 2)
    await evening.outage(hours=1)
    await club.restart()
    assert [len(evening.sent(kind)) for kind in ("vote", "result")] == [1, 1]


async def test_a_crash_between_posting_and_recording_announces_one_winner(
    club, evening, monkeypatch, errors_logged
):
    async def dying(core, night, post, note=outbox.note, **values):
        if "message_id" in values:
            raise SystemError("killed")
        return await note(core, night, post, **values)

    await evening.hurry("Open voting")
    with monkeypatch.context() as patch:
        patch.setattr(outbox, "note", dying)
        await evening.hurry("Close voting")
    errors_logged.clear()
    await evening.outage(minutes=30)
    assert len(evening.sent("result")) == 1
    await evening.press(club.alice, "We watched it")
    assert (await evening.night()).stage == "rating"


async def test_tally_edits_are_batched(club, evening):
    def edits():
        return [
            r.path
            for r in club.env.http_requests
            if r.method == "PATCH" and r.path.endswith(f"/{evening.card.id}")
        ]

    await evening.hurry("Open voting")
    await evening.wait(minutes=20)
    for member in (club.alice, club.bob, club.admin):
        await evening.vote(member, 1)
    await evening.wait(seconds=30)
    assert "3 of 3 voted" in text(evening.card)
    assert [path.split("/")[1] for path in edits()] == ["channels"]


async def test_a_deleted_message_comes_back_without_a_ping(club, evening):
    await evening.hurry("Open voting")
    listed = evening.shortlist
    club.env.backend.delete_message(club.channel.id, evening.card.id)
    await club.run(club.bob, "night list")
    await evening.wait(seconds=30)
    assert evening.shortlist == listed
    assert not evening.sent("vote")[1]["allowed_mentions"].get("users")


async def test_a_night_outlives_its_channel(club, evening):
    other = club.guild.create_text_channel("lobby")
    club.env.backend.delete_channel(club.channel.id)
    await evening.wait_until((await evening.night()).opens_at)
    assert "trouble posting" in text(await club.alice.slash(other, "night list"))
    await club.alice.slash(other, "night repost")
    assert len(evening.posts("vote", other)) == 1


async def test_a_lost_permission_holds_nothing_up(club, evening):
    club.env.inject_error("POST", "/channels/*/messages", status=403, code=50013, times=None)
    await evening.hurry("Open voting")
    await evening.vote(club.bob, 2)
    listed = evening.shortlist
    await evening.hurry("Close voting")
    assert f"The winner is {listed[1]}" in text(evening.card)


async def test_a_member_who_left_is_neither_counted_nor_pinged(club, evening):
    await evening.hurry("Open voting")
    await evening.vote(club.bob, 2)
    club.guild.remove_member(club.bob)
    await evening.hurry("Close voting")
    assert "Nobody ranked a title" in text(evening.card)
    assert evening.pinged("result") == {club.alice.id}
