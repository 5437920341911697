import re

import pytest

from bot.services.caller import Caller
from bot.services.explanations import explain
from tests.bot.club import message, text
from tests.bot.commands.test_recommend import NINETIES_FAN


async def test_predict_gives_stars_a_range_a_chance_and_where_they_came_from(club):
    await club.give(club.alice, NINETIES_FAN)
    said = text(await club.run(club.alice, "predict", title="casino 1995"))
    stars, low, high = map(float, re.findall(r"\d\.\d", said)[:3])
    assert low < stars < high
    assert re.search(r"chance of 4★ or more is \d+%", said)
    assert re.search(r"Your [\d.]+★ for ", said)
    assert "similar raters gave it" in said
    assert "few of your ratings" not in said


async def test_thin_evidence_is_admitted(club):
    assert "few of your ratings" in text(await club.run(club.alice, "predict", title="matrix"))


async def test_a_rated_title_is_predicted_without_its_own_rating(club):
    async def prediction_after(stars):
        await club.give(club.alice, NINETIES_FAN | {"matrix": stars})
        said = text(await club.run(club.alice, "predict", title="matrix"))
        assert "You gave it" in said
        return said.splitlines()[1]

    assert await prediction_after(0.5) == await prediction_after(5)


async def test_why_has_a_chart_both_sides_and_every_part(club):
    await club.give(club.alice, NINETIES_FAN)
    reply = await club.run(club.alice, "why", title="notting hill")
    said = text(reply)
    assert "Against" in said
    assert "liked" not in said
    assert all(part in said for part in ("averages", "taste factors", "similar raters", "content"))
    assert re.search("passed over|in line", said)
    assert message(reply).embeds[0].image.url

    shared = await club.press(club.alice, reply, "Share")
    [original], [copy] = message(reply).attachments, message(shared).attachments
    assert not message(shared).ephemeral
    assert copy.id != original.id
    assert await copy.read() == await original.read()


async def test_why_says_what_keeps_a_title_out_of_the_picks(club):
    assert "waits until you have seen Toy Story (1995)" in text(
        await club.run(club.alice, "why", title="toy story 3")
    )
    await club.give(club.alice, {"toy story 1995": 1})
    assert "it follows Toy Story (1995)" in text(
        await club.run(club.alice, "why", title="toy story 3")
    )
    assert "You have rated it" in text(await club.run(club.alice, "why", title="toy story 1995"))


async def test_the_influences_add_up_to_the_prediction(club):
    history = {
        title.label: 2 + n % 6 / 2
        for n, title in enumerate(club.core.library.catalogue.well_known[:40])
    }
    await club.give(club.alice, history)
    found = await explain(club.core, Caller(club.alice.id), await club.title("casino 1995"))
    for addends in ([each.stars for each in found.influences], found.parts.values()):
        assert found.average + sum(addends) == pytest.approx(found.prediction.stars, abs=1e-4)
