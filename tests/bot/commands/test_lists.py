import re
from datetime import UTC, datetime

import pytest

from bot.services.lists import MOST_FAVOURITES
from data.catalogue.title import Title
from data.store import marks
from data.store.marks import Mark, Marked
from data.store.ratings import Source
from tests.bot.club import options, raw_text, text

LONG_AGO = datetime(2019, 5, 4, 3, 2, 1, tzinfo=UTC)


async def put(club, mark, titles):
    entries = [Marked(mark, title.id, LONG_AGO, Source.IMPORT) for title in titles]
    async with club.core.db.write() as connection:
        await marks.put(connection, club.alice.id, entries)
    return entries


async def stored(club):
    async with club.core.db.read() as connection:
        return await marks.of_member(connection, club.alice.id)


@pytest.mark.parametrize("name", ["watchlist", "favourites"])
async def test_adding_showing_and_undoing(club, name):
    assert f"/{name} add" in text(await club.run(club.alice, f"{name} show"))
    reply = await club.run(club.alice, f"{name} add", title="matrix")
    assert reply.ephemeral
    assert "The Matrix (1999)" in text(await club.run(club.alice, f"{name} show"))
    assert "Matrix" not in text(await club.run(club.bob, f"{name} show"))
    assert "already" in text(await club.run(club.alice, f"{name} add", title="matrix"))
    assert "no longer" in text(await club.press(club.alice, reply, "Undo"))
    assert await stored(club) == []
    assert "is not in your" in text(await club.run(club.alice, f"{name} remove", title="matrix"))


async def test_undoing_a_removal_restores_its_date(club):
    before = await put(club, Mark.WATCHLIST, [await club.title("matrix")])
    reply = await club.run(club.alice, "watchlist remove", title="matrix")
    assert await stored(club) == []
    await club.press(club.alice, reply, "Undo")
    assert await stored(club) == before

    reply = await club.choose(club.alice, await club.run(club.alice, "watchlist show"), "Matrix")
    assert "Nothing is on it" in text(reply)
    assert options(await club.press(club.alice, reply, "Undo")) == ["The Matrix (1999)"]
    assert await stored(club) == before


async def test_adding_takes_back_not_interested_until_undone(club):
    before = await put(club, Mark.DISMISSED, [await club.title("matrix")])
    reply = await club.run(club.alice, "watchlist add", title="matrix")
    assert [entry.mark for entry in await stored(club)] == [Mark.WATCHLIST]
    await club.press(club.alice, reply, "Undo")
    assert await stored(club) == before


async def test_the_watchlist_is_paged_by_predicted_stars_and_drops_what_is_seen(club):
    seen, *titles = club.core.library.catalogue.well_known[:24]
    await put(club, Mark.WATCHLIST, [seen, *titles])
    await club.give(club.alice, {seen.label: 5.0})
    reply, lines = await club.run(club.alice, "watchlist show"), []
    for _ in range(2):
        lines += text(reply).splitlines()[1:-1]
        reply = await club.press(club.alice, reply, "Next")
    lines += text(reply).splitlines()[1:-1]

    guesses = club.core.models.current.predict({seen.id: 5.0}, [title.id for title in titles])
    best_first = sorted(zip(guesses["rating"], titles, strict=True), key=lambda pair: -pair[0])
    assert lines == [f"{stars:.1f}★ {title.label}" for stars, title in best_first]
    assert "You have seen" in text(await club.run(club.alice, "watchlist add", title=seen.label))
    assert text(await club.press(club.alice, reply, "Pick for me")).count("on your watchlist") > 3


async def test_removal_suggests_only_what_is_on_the_list(club):
    await put(club, Mark.WATCHLIST, [await club.title(name) for name in ("matrix", "fargo")])
    for typed, expected in (("", ["Fargo (1996)", "The Matrix (1999)"]), ("FAR", ["Fargo (1996)"])):
        found = await club.alice.autocomplete(club.channel, "watchlist remove", "title", typed)
        assert [choice["name"] for choice in found] == expected


async def test_adult_titles_stay_hidden_and_odd_names_stay_text(club):
    adult = await club.core.library.confirm([Title(0, "After Dark", 2001, adult=True)])
    await put(club, Mark.WATCHLIST, [*adult, await club.title("@everyone")])
    shown = await club.run(club.alice, "watchlist show")
    assert options(shown) == ["@everyone (2020)"]
    assert not re.search("After Dark|@everyone", raw_text(shown))


async def test_favourites_pull_picks_and_are_few(club):
    await club.run(club.alice, "favourites add", title="spirited away")
    hers, his = [text(await club.run(member, "recommend")) for member in (club.alice, club.bob)]
    assert set(re.findall(r"\d\. (.+) ·", hers)) - set(re.findall(r"\d\. (.+) ·", his))
    await put(club, Mark.FAVOURITE, club.core.library.catalogue.well_known[: MOST_FAVOURITES - 1])
    assert "Make room" in text(await club.run(club.alice, "favourites add", title="akira"))
