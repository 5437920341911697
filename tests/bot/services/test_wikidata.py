from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest
from aiohttp import web

from bot.services import corpora
from bot.services.library import Library, Viewer
from bot.services.wikidata import Wikidata
from bot.settings import Settings
from data.catalogue.matching import Mention
from data.catalogue.title import Kind, OutsideIds, Title
from data.catalogue.wikidata import client
from data.corpora import RatingSet, load_ratings
from data.store import ratings
from data.store.tastes import taste_of
from tests.bot.wikidata import serving
from tests.data.catalogue.shelf import listed


class Setup:
    def __init__(self, db, service):
        self.service, self.now = service, datetime(2026, 6, 1, tzinfo=UTC)
        self.library = Library(db, Settings(**service.settings, contact="club@example.org"))
        self.restart()

    def restart(self):
        self.wikidata = Wikidata(self.library, lambda: self.now)

    def labels(self):
        return sorted(title.label for title in self.library.catalogue)


@pytest.fixture
async def setup(db, monkeypatch):
    monkeypatch.setattr(client, "_LEAST_CHARGE", 0)
    async with serving() as service:
        yield Setup(db, service)


async def test_a_look_up_brings_every_fact(setup):
    assert await setup.wikidata.look_up("dune part two 2024")
    assert list(setup.library.catalogue) == [
        Title(
            1,
            "Dune: Part Two",
            2024,
            genres=("Action", "Sci-Fi"),
            other_names=("Dune Two", "Dune : Deuxième partie"),
            ids=OutsideIds(None, "tt15239678", None, "Q1", "dune-part-two"),
            runtime=166,
            directors=("Denis Villeneuve",),
            cast=("Zendaya", "Timothée Chalamet"),
            picture="https://pictures.example/poster.jpg",
            series="Q70",
            series_position=2,
            sitelinks=60,
        )
    ]
    [agent] = setup.service.agents
    assert agent.startswith("Matinee/")
    assert "club@example.org" in agent


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("quiet allotment", ("The Quiet Allotment (2025)", Kind.FILM, None, False)),
        ("spider-man homecoming", ("Spider-Man: Homecoming (2017)", Kind.FILM, "tt2250912", False)),
        ("FRIEREN", ("Frieren (2023)", Kind.ANIME_SERIES, None, False)),
        ("blue... hours!", ("Blue Hours", Kind.FILM, None, True)),
    ],
)
async def test_a_look_up_forgives_case_and_finds_only_films_and_series(setup, text, expected):
    await setup.wikidata.look_up(text)
    [title] = setup.library.catalogue
    assert (title.label, title.kind, title.ids.imdb, title.adult) == expected


@pytest.mark.parametrize(
    "text", ['x" } ?item ?p ?key . #', "a\\u0022 b\\", "line\nbreak", "千と千尋"]
)
async def test_typed_text_stays_text_and_a_miss_is_remembered(setup, text):
    assert not await setup.wikidata.look_up(text)
    assert not await setup.wikidata.look_up(text)
    assert len(setup.service.queries) == 1
    assert await setup.wikidata.look_up("frieren")


async def test_titles_come_without_pictures_when_wikipedia_is_down(setup):
    setup.service.has_pictures = False
    assert await setup.wikidata.look_up("Dune: Part Two")
    assert [title.picture for title in setup.library.catalogue] == [None]


@pytest.mark.parametrize(
    ("failure", "seconds"),
    [
        (lambda: web.Response(status=429, headers={"Retry-After": "900"}), 900),
        (lambda: web.Response(status=403), 24 * 3600),
        (lambda: web.Response(status=500), 60),
        (lambda: web.Response(text='{"results": {"bindings": [java.util.Timeout'), 60),
        (lambda: web.json_response([]), 60),
    ],
)
async def test_a_failure_pauses_all_asking_even_across_a_restart(setup, failure, seconds):
    setup.service.failure = failure
    assert not await setup.wikidata.look_up("frieren")
    setup.service.failure = None
    setup.restart()
    setup.now += timedelta(seconds=seconds - 1)
    await setup.wikidata.keep_current()
    assert not await setup.wikidata.look_up("frieren")
    assert len(setup.service.queries) == 1
    setup.now += timedelta(seconds=1)
    assert await setup.wikidata.look_up("frieren")


async def test_look_ups_stop_short_of_the_services_allowance(setup, monkeypatch):
    monkeypatch.setattr(client, "_LEAST_CHARGE", 15)
    for number in range(10):
        await setup.wikidata.look_up(f"unheard of {number}")
    assert len(setup.service.queries) == 3


async def test_switched_off_it_asks_nothing(db, setup):
    settings = Settings(**setup.service.settings | {"wikidata": False})
    wikidata = Wikidata(Library(db, settings), lambda: setup.now)
    await wikidata.keep_current()
    assert not await wikidata.look_up("frieren")
    assert setup.service.queries == []


async def test_the_job_adds_notable_titles_renames_stale_ones_and_then_rests(setup):
    stale = listed("Untitled Spider-Man Reboot (2017)", ids=OutsideIds(1, "tt2250912"))
    [before, _] = await setup.library.confirm([stale, listed("Quiet Allotment (1950)")])
    await setup.wikidata.keep_current()
    assert setup.labels() == [
        "Dune: Part Two (2024)",
        "Frieren (2023)",
        "Quiet Allotment (1950)",
        "Spider-Man: Homecoming (2017)",
        "Your Name (2016)",
    ]
    [found] = await setup.library.resolve(Viewer(1), "untitled spider-man reboot")
    assert (found.id, found.name) == (before.id, "Spider-Man: Homecoming")

    setup.service.queries.clear()
    setup.restart()
    await setup.wikidata.keep_current()
    assert setup.service.queries == []
    setup.now += timedelta(days=210)
    await setup.wikidata.keep_current()
    assert "Not Out Yet (2026)" in setup.labels()


async def test_private_titles_then_well_known_ones_are_asked_about_first(setup):
    films = [
        listed(f"Film {n} (2000)", ids=OutsideIds(imdb=f"tt{n:07}"), public_count=n)
        for n in range(1, 61)
    ]
    await setup.library.confirm(films)
    own = await setup.library.add_private(424242, Mention("The Quiet Allotment", 2025))
    await setup.wikidata.keep_current()
    first = setup.service.queries[0]
    assert ("Allotment" in first, "tt0000060" in first, "tt0000001" in first) == (True, True, False)
    assert not any("424242" in query for query in setup.service.queries)
    assert (await setup.library.visible(Viewer(2), own.id)).ids.wikidata == "Q5"


async def test_an_anime_film_listed_twice_becomes_one_with_all_its_ratings(db, setup):
    library = setup.library
    sides = [
        Title(1, "Your Name.", 2016, ids=OutsideIds(163134, "tt5311514")),
        Title(2, "Kimi no Na wa.", kind=Kind.ANIME_FILM, ids=OutsideIds(mal=32281)),
    ]
    for title in sides:
        table = pd.DataFrame({"user": [1], "item": [title.id], "rating": [2.0 + title.id]})
        await corpora.install(
            db, library.settings, RatingSet(f"set{title.id}", table, [title], (1, 5), 4)
        )
    async with db.write() as connection:
        await ratings.put(connection, 1, [ratings.Rating(2, 5, setup.now)])

    await setup.wikidata.keep_current()

    [title] = await library.resolve(Viewer(1), "kimi no na wa")
    assert (title.id, title.name, title.kind) == (1, "Your Name", Kind.ANIME_FILM)
    assert (title.ids.mal, title.public_count, title.public_stars) == (32281, 2, 3.5)
    assert load_ratings(library.settings.corpora_folder)["item"].tolist() == [1, 1]
    async with db.read() as connection:
        assert (await taste_of(connection, 1)).ratings == {1: 5}
