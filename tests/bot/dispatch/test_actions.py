import pytest

from bot.dispatch.delivery import post
from bot.services import ratings
from bot.views.components import build_view
from bot.views.reply import Button, Reply
from tests.bot.club import message, text


async def test_one_member_cannot_press_anothers_buttons(club):
    matrix = await club.title("matrix")
    # Discord hides private replies from others, so put such a button where Bob can reach it.
    view = build_view([[Button("Rate", "rate", (matrix.id, 5))]], club.alice.id)
    with club.env._bot_scope():
        sent = await club.env.bot.get_channel(club.channel.id).send(view=view)

    refused = await club.press(club.bob, sent, "Rate")
    assert "someone else's" in text(refused)
    assert message(refused).ephemeral
    assert await club.stars(club.bob, "matrix") is None
    await club.press(club.alice, sent, "Rate")
    assert await club.stars(club.alice, "matrix") == 5


@pytest.mark.parametrize("args", [(), ("x", 5), (1, 5, 5)])
async def test_a_button_from_another_version_says_so(club, args):
    reply = Reply(rows=[[Button("Rate", "rate", args)]], public=True)
    with club.env._bot_scope():
        sent = await post(club.env.bot.get_channel(club.channel.id), reply)
    assert "out of date" in text(await club.press(club.bob, sent, "Rate"))


async def test_a_bug_gets_an_apology_and_a_log_without_the_options(
    club, monkeypatch, errors_logged
):
    async def broken(*_):
        raise ZeroDivisionError

    monkeypatch.setattr(ratings, "rate", broken)
    reply = await club.run(club.alice, "rate", title="matrix", rating=4.5)
    assert "Sorry" in text(reply)
    assert reply.ephemeral
    assert [record.getMessage() for record in errors_logged] == ["/rate failed"]
    errors_logged.clear()
