import re

import numpy as np
import pandas as pd

from bot.services import corpora, onboarding
from bot.services.caller import Caller
from bot.services.core import open_core
from bot.services.onboarding import Place, Section
from bot.settings import Settings
from data.catalogue.title import Kind, OutsideIds, Title
from data.corpora import RatingSet
from data.store import ratings
from data.store.marks import Mark
from tests.bot.club import buttons, components, message, text


def asked(shown):
    passages = (node.get("content", "") for node in components(shown))
    return [found[1] for passage in passages if (found := re.match(r"\*\*(.+)\*\*", passage))]


def lit(shown):
    return [node["label"] for node in components(shown) if node.get("style") == 1]


async def tap(member, shown, place, label):
    ids = [node["custom_id"] for node in components(shown) if node.get("label") == label]
    return await member.click(message(shown), custom_id=ids[place])


async def test_five_screens_of_one_tap_answers_end_in_picks(club):
    reply = await club.run(club.alice, "start")
    assert reply.ephemeral
    assert all(words in text(reply) for words in ("/import", "I store your answers", "/forget"))
    names = []
    for number in range(1, 6):
        assert f"{number} of 5" in text(reply)
        names += asked(reply)
        for place, answer in enumerate(["5★", "Haven't seen", "2★"]):
            reply = await tap(club.alice, reply, place, answer)

    assert len(set(names)) == 15
    assert "10 ratings" in text(reply.response)
    assert "Picks for you" in text(reply)
    assert "Picks for you" in text(await club.press(club.alice, reply, "More"))
    async with club.core.db.read() as connection:
        given = await ratings.of_member(connection, club.alice.id)
    assert sorted(rating.stars for rating in given) == [2] * 5 + [5] * 5
    assert {rating.source for rating in given} == {ratings.Source.START}


async def test_havent_seen_is_no_dislike_and_is_not_asked_again(club):
    first = await club.run(club.alice, "start")
    names = asked(first)
    await club.press(club.alice, first, "Seen none")
    assert not set(names) & set(asked(await club.run(club.alice, "start")))
    hers, his = [text(await club.run(member, "recommend")) for member in (club.alice, club.bob)]
    assert hers == his


async def test_an_answer_can_be_changed_even_from_the_next_screen(club):
    reply = await club.run(club.alice, "start")
    names = asked(reply)
    reply = await tap(club.alice, reply, 0, "1★")
    assert lit(reply) == ["1★"]
    reply = await tap(club.alice, reply, 0, "Haven't seen")
    assert lit(reply) == ["Haven't seen"]
    assert not (await club.core.taste(club.alice.id)).ratings

    reply = await club.press(club.alice, reply, "Not seen the rest")
    reply = await club.press(club.alice, reply, "Back")
    assert (asked(reply), "Next" in buttons(reply)) == (names, True)
    await tap(club.alice, reply, 2, "4★")
    taste = await club.core.taste(club.alice.id)
    assert (list(taste.ratings.values()), len(taste.marks[Mark.UNSEEN])) == ([4], 2)


async def test_an_old_screen_cannot_delete_a_real_rating(club):
    reply = await club.run(club.alice, "start")
    name = asked(reply)[0]
    await club.give(club.alice, {name: 4.5})
    assert "/unrate" in text(await tap(club.alice, reply, 0, "Haven't seen"))
    assert await club.stars(club.alice, name) == 4.5


async def test_it_works_in_a_direct_message_and_across_a_restart(club):
    user = club.alice.user
    reply = await tap(user, await user.slash("start"), 0, "5★")
    await club.restart()
    reply = await tap(user, reply, 1, "3★")
    assert lit(reply) == ["5★", "3★"]
    assert "Letterboxd" in text((await club.press(user, reply, "Import")).response)
    reply = await club.press(user, reply, "Finish now")
    assert "Picks for you" in text(reply)
    assert "1 of 5" in text(await club.press(user, reply.response, "Ask me more"))


async def test_with_anime_installed_the_member_chooses(club):
    rng = np.random.default_rng(0)
    shows = [
        Title(n, f"Show {chr(65 + n)}", kind=Kind.ANIME_SERIES, ids=OutsideIds(mal=n + 1))
        for n in range(26)
    ]
    rows = [(u, n, rng.integers(5, 11)) for u in range(300) for n in rng.permutation(26)[:18]]
    frame = pd.DataFrame(rows, columns=["user", "item", "rating"])
    await corpora.install(
        club.core.db, club.core.settings, RatingSet("a", frame, shows, (1, 10), 6)
    )
    assert await club.core.models.refit()

    for choice, anime in (("Films", 0), ("Both", 1), ("Anime", 3)):
        reply = await club.press(club.alice, await club.run(club.alice, "start"), choice)
        assert sum(name.startswith("Show ") for name in asked(reply)) == anime
    assert text(await club.press(club.alice, reply, "Finish now")).count(". Show ") == 5


async def test_without_a_corpus_it_asks_about_famous_titles():
    async with open_core(Settings(), with_model=True) as core:
        await core.library.confirm([Title(0, "Minor", sitelinks=2), Title(0, "Hit", sitelinks=90)])
        screen = await onboarding.screen_at(core, Caller(1), Place(Section.FILMS, 0))
        assert [title.name for title in screen.titles] == ["Hit", "Minor"]
        assert not (await onboarding.skip_rest(core, Caller(1), screen.place)).titles
