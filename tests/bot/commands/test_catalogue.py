from datetime import UTC, datetime

import pytest

from bot.services.library import Library
from bot.services.wikidata import Wikidata
from bot.settings import Settings
from data.catalogue.title import Kind, OutsideIds
from tests.bot.club import buttons, components, message, options, raw_text, text
from tests.bot.wikidata import serving
from tests.data.catalogue.shelf import listed


async def add(club, member, shown, label, **answers):
    return await member.submit_modal(await club.press(member, shown, label), answers)


async def test_the_card_and_rating_from_it(club):
    await club.give(club.bob, {"Toy Story": 2})
    await club.share(club.bob)
    shown = await club.run(club.alice, "title", title="toy story")
    for part in ("Toy Story (1995)", "Animation", "3.9★ from 247 ratings", "I predict", "bob"):
        assert part in text(shown)
    for label in ("Watchlist", "Why?", "Similar"):
        shown = await club.run(club.alice, "title", title="toy story")
        assert "Toy Story" in text(await club.press(club.alice, shown, label))
    assert len((await club.core.taste(club.alice.id)).watchlist) == 1
    await club.choose(club.alice, await club.run(club.alice, "title", title="toy story"), "9/10")
    assert "You rated it ★★★★½" in text(await club.run(club.alice, "title", title="toy story"))


async def test_a_card_with_every_fact_keeps_them_as_text(club):
    facts = {"episodes": 26, "runtime": 24, "directors": ("**Ann**",), "cast": ("@everyone", "Bo")}
    ids = OutsideIds(imdb="tt0213338", mal=1)
    await club.core.library.confirm(
        [listed("Bebop (1998)", kind=Kind.ANIME_SERIES, ids=ids, **facts)]
    )
    shown = await club.run(club.alice, "title", title="bebop")
    assert "Anime series · 26 episodes · 24 min" in text(shown)
    assert "Directed by \\*\\*Ann\\*\\*\nWith @\u200beveryone and Bo" in raw_text(shown)
    assert [part["url"] for part in components(shown) if part.get("url")] == [
        "https://www.imdb.com/title/tt0213338/",
        "https://myanimelist.net/anime/1",
    ]


async def test_a_missing_title_is_added_rated_and_kept_private(club):
    asked = await club.run(club.alice, "rate", title="Zyx: *Qwv* 2025", rating=4.5)
    form = await club.press(club.alice, asked, "Add it")
    assert [box["component"]["value"] for box in form.modal["components"]] == ["Zyx: *Qwv*", "2025"]
    done = await club.alice.submit_modal(form, {"name": "Zyx: *Qwv*", "year": "2025"})
    assert "I added Zyx: *Qwv* (2025). Only you see it" in text(done)
    own = await club.run(club.alice, "title", title="zyx qwv")
    assert "You rated it ★★★★½" in text(own)
    assert "Share" not in buttons(own)
    assert "could not find" in text(await club.run(club.bob, "title", title="zyx qwv"))
    [title] = await club.core.library.shelf(club.alice.id)
    token = Library.token(title)
    assert "not available" in text(await club.run(club.bob, "title", title=token))


@pytest.mark.parametrize(
    ("year", "reply"),
    [("1995", "Public rating\n3.9★"), ("2024", "I added Heat (2024)"), ("soon", "not a year")],
)
async def test_none_of_these(club, year, reply):
    asked = await club.run(club.alice, "title", title="heat")
    assert {"Heat (1995)", "Heat (1986)"} <= set(options(asked))
    assert reply in text(
        await add(club, club.alice, asked, "None of these", name="Heat", year=year)
    )


async def test_an_adult_title_cannot_be_reached_by_adding_it(club):
    await club.core.library.confirm([listed("Zyx Qwv (2001)", adult=True)])
    asked = await club.run(club.alice, "title", title="zyx qwv")
    done = await add(club, club.alice, asked, "Add it", name="Zyx Qwv", year="2001")
    assert "not available" in text(done)


async def test_a_title_that_search_lacks_is_looked_up(club):
    core = club.core
    async with serving() as service:
        core.library.settings = Settings(**service.settings)
        core.wikidata = Wikidata(core.library, lambda: datetime.now(UTC))
        await club.run(club.alice, "title", title="matrix")
        assert service.queries == []
        shown = await club.run(club.alice, "title", title="dune part two")
    assert "Film · 2 h 46 min\nAction, Sci-Fi\nDirected by Denis Villeneuve" in text(shown)
    assert message(shown).embeds[0].thumbnail.url == "https://pictures.example/poster.jpg"
    assert {"Letterboxd", "IMDb"} <= set(buttons(shown))
