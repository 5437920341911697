import asyncio
from datetime import UTC, datetime

import pytest

from bot.services import library as module
from bot.services.library import Library, Viewer
from bot.settings import Settings
from data.catalogue.matching import Mention
from data.catalogue.title import OutsideIds
from data.store import ratings
from data.store.tastes import taste_of
from tests.data.catalogue.shelf import listed

ALICE, BOB = Viewer(1), Viewer(2)


@pytest.fixture
async def library(db):
    library = Library(db, Settings())
    await library.confirm(
        [listed("300 (2007)"), listed("Heat (1995)"), listed("X (1)", adult=True)]
    )
    return library


async def rate(db, member_id, title, stars, day):
    async with db.write() as connection:
        rating = ratings.Rating(title.id, stars, datetime(2026, 1, day, tzinfo=UTC))
        await ratings.put(connection, member_id, [rating])


async def stars_of(db, member_id):
    async with db.read() as connection:
        return (await taste_of(connection, member_id)).ratings


async def test_every_field_survives_storage(db, library):
    full = listed(
        "Up (Oben) (2009)",
        genres=("Drama", "War"),
        ids=OutsideIds(1, "tt1", 2, "Q3", "up"),
        directors=("A", "B"),
        cast=("C",),
        runtime=96,
        episodes=3,
        picture="https://p",
        series="Q4",
        sitelinks=5,
        series_position=1.5,
    )
    [stored] = await library.confirm([full])
    elsewhere = Library(db, Settings())
    assert await elsewhere.refresh()
    assert elsewhere.catalogue.get(stored.id) == stored
    assert not await elsewhere.refresh()


async def test_a_token_is_not_a_typed_number(library):
    [heat] = await library.suggest(ALICE, "heat")
    assert library.token(heat) == f"Heat (1995) · #{heat.id}"
    assert await library.resolve(ALICE, library.token(heat)) == [heat]
    assert await library.resolve(ALICE, str(heat.id)) == []
    assert await library.resolve(ALICE, "Heat (1995) · #999") == []
    assert (await library.resolve(ALICE, "300"))[0].label == "300 (2007)"


async def test_a_private_title_is_its_owners_alone(library):
    version = library.version
    own = await library.add_private(1, Mention("Our\nHoliday", 2020, OutsideIds(imdb="tt7")))
    assert await library.suggest(ALICE, "our hol") == [own]
    assert await library.resolve(ALICE, library.token(own)) == [own]
    assert await library.suggest(BOB, "our holiday") == []
    assert await library.resolve(BOB, library.token(own)) == []
    assert await library.visible(BOB, own.id) is None
    assert await library.titles([own.id, 999]) == {own.id: own}
    assert not await library.refresh()
    assert (library.version, library.catalogue.identified(own.ids)) == (version, [])
    assert await library.add_private(1, Mention("our holiday", 2020, own.ids)) == own
    later = await library.add_private(1, Mention("Our Holiday 2", 2021))
    assert await library.suggest(ALICE, "our hol") == [own, later]


async def test_adult_titles_need_leave(library):
    [title] = await library.suggest(Viewer(1, adult=True), "x")
    assert title not in await library.suggest(ALICE, "")
    assert await library.visible(ALICE, title.id) is None


async def test_confirming_merges_private_titles_and_the_newer_rating_wins(db, library):
    by_name = await library.add_private(1, Mention("anora", 2024))
    by_id = await library.add_private(1, Mention("Анора", None, OutsideIds(imdb="tt28607951")))
    bobs = await library.add_private(2, Mention("Anora", 2025))
    undated = await library.add_private(2, Mention("Anora"))
    await rate(db, 1, by_name, 3, day=1)
    await rate(db, 1, by_id, 5, day=2)
    await rate(db, 2, bobs, 2, day=1)

    [anora] = await library.confirm([listed("Anora (2024)", ids=by_id.ids)])

    assert await stars_of(db, 1) == {anora.id: 5}
    assert await stars_of(db, 2) == {anora.id: 2}
    assert await library.visible(ALICE, by_name.id) == anora
    assert await library.suggest(ALICE, "anora") == [anora]
    assert await library.visible(BOB, undated.id) == undated
    assert (await library.add_private(1, Mention("Next"))).id > anora.id


async def test_two_processes_that_add_the_same_titles_add_them_once(db, library, monkeypatch):
    monkeypatch.setattr(module, "_TITLES_PER_WRITE", 4)
    titles = [listed(f"Film {n} (2000)", ids=OutsideIds(n)) for n in range(1, 20)]
    ours, theirs = await asyncio.gather(
        library.confirm(titles), Library(db, Settings()).confirm(titles[::-1])
    )
    await library.refresh()
    assert ours == theirs[::-1]
    assert len(library.catalogue) == 3 + len(titles)
