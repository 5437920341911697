import csv
import io
import re
import zipfile

import pytest

from bot.services import imports
from bot.services.caller import Caller
from data.exchange.files import load
from data.store import marks, ratings
from data.store.marks import Mark
from tests.bot.club import buttons, message, options, text
from tests.bot.conftest import on_both_databases
from tests.data.catalogue.shelf import listed
from tests.data.exchange.test_reading import EXPORTS, mal

SHEET = """Title,Year,Rating,Date
The Matrix,1999,4.5,2020-01-01
Fargo,1997,3,2020-01-01
Heat,,4,2020-01-01
=Nobody Knows,2024,2,2020-01-01
Jaws,1975,splendid,2020-01-01
"""


async def send(club, content, name="films.csv", member=None):
    content = content if isinstance(content, bytes) else content.encode()
    return await club.run(member or club.alice, "import", file=(name, content))


async def attached(shown, name):
    return await next(a for a in message(shown).attachments if a.filename == name).read()


async def held(club, member):
    """Give a member's ratings and lists by title, without what differs between two members."""
    async with club.core.db.read() as connection:
        rows = await ratings.of_member(connection, member.id)
        rows += await marks.of_member(connection, member.id)
    titles = await club.core.library.titles(row.title_id for row in rows)
    return sorted(
        (titles[row.title_id].label, str(getattr(row, "mark", None) or row.stars), row.at)
        for row in rows
    )


async def test_the_reply_accounts_for_every_row(club):
    reply = await send(club, SHEET)
    assert message(reply).ephemeral
    for line in ("Imported 5 rows", "4 ratings added", "2 matched", "1 new to me", "1 unsure"):
        assert line in text(reply)
    assert "1 skipped: unreadable rating" in text(reply)
    assert [await club.stars(club.alice, name) for name in ("matrix", "fargo")] == [4.5, 3]
    listing = (await attached(reply, "not-matched.csv")).decode("utf-8-sig")
    assert [row[0] for row in csv.reader(io.StringIO(listing))][1:] == [
        "Jaws",
        "Heat",
        "'=Nobody Knows",
    ]


async def test_an_unsure_row_is_reviewed_and_stays_settled(club):
    review = await club.press(club.alice, await send(club, SHEET), "Review 1 unsure title")
    assert options(review) == ["Heat (1995)", "Heat (1986)", "None of these"]
    await club.restart()
    assert "Matched to Heat (1986)" in text(await club.choose(club.alice, review, "1986"))
    assert await club.stars(club.alice, "heat 1986") == 4
    again = await send(club, SHEET)
    assert "Nothing changed" in text(again)
    assert not [label for label in buttons(again) if label.startswith(("Undo", "Review"))]


@on_both_databases
async def test_undo_restores_what_was_there_and_keeps_later_changes(club):
    await send(club, "Title,Year,Rating,Date\nFargo,1996,1.5,2010-01-01")
    reply = await send(club, SHEET)
    await club.run(club.alice, "rate", title="matrix", rating=2.0)
    said = text(await club.press(club.alice, reply, "Undo"))
    assert re.search(r"Removed 2 ratings.*Put back 1 rating.*Left 1 rating", said, re.DOTALL)
    assert [row[:2] for row in await held(club, club.alice)] == [
        ("Fargo (1996)", "1.5"),
        ("The Matrix (1999)", "2.0"),
    ]
    assert not await club.core.library.shelf(club.alice.id)


async def test_a_newer_rating_from_discord_is_kept(club):
    await club.run(club.alice, "rate", title="matrix", rating=1.0)
    assert "1 rating not used" in text(await send(club, SHEET))
    assert await club.stars(club.alice, "matrix") == 1


async def test_a_failure_half_way_stores_nothing(club, monkeypatch, errors_logged):
    async def broken(*_):
        raise ZeroDivisionError

    monkeypatch.setattr(imports.reviews, "add", broken)
    assert "Sorry" in text(await send(club, SHEET))
    errors_logged.clear()
    assert await held(club, club.alice) == []


async def test_a_new_title_is_private_until_a_source_confirms_it(club):
    await send(club, SHEET)

    async def offered(member):
        found = await member.autocomplete(club.channel, "rate", "title", "nobody knows")
        return "=Nobody Knows (2024)" in [choice["name"] for choice in found]

    assert (await offered(club.alice), await offered(club.bob)) == (True, False)
    [confirmed] = await club.core.library.confirm([listed("=Nobody Knows (2024)")])
    assert (await club.core.taste(club.alice.id)).ratings[confirmed.id] == 2
    assert await offered(club.bob)


async def test_what_is_unclear_is_asked(club):
    asked = await send(club, "Title,Year,Rating\nFargo,1996,4")
    assert await held(club, club.alice) == []
    await club.choose(club.alice, asked, "Out of 10")
    assert await club.stars(club.alice, "fargo") == 2
    await club.choose(club.alice, await send(club, "Name,Year\nJaws,1975"), "my watchlist")
    assert (await club.core.taste(club.alice.id)).watchlist == {(await club.title("jaws")).id}


async def test_anime_without_the_anime_set_is_kept_and_says_so(club):
    assert "corpus add anime" in text(await send(club, mal((9, "Completed")), "animelist.xml"))
    assert len(await held(club, club.alice)) == 1


@on_both_databases
async def test_export_then_import_loses_nothing(club):
    await send(club, SHEET)
    await club.run(club.alice, "rate", title="M*A*S*H", rating=3.5)
    for mark, name in zip(
        Mark, ("alien 1979", "vertigo", "amadeus", "twister", "jaws"), strict=True
    ):
        await club.mark(club.alice, mark, await club.title(name))
    archive = await attached(await club.run(club.alice, "export"), "matinee-export.zip")
    await send(club, archive, "matinee-export.zip", club.bob)
    before, after = await held(club, club.alice), await held(club, club.bob)
    assert len(before) == 10
    assert [row for row in after if row[0] != "Heat"] == [r for r in before if r[0] != "Heat"]
    assert len(after) == len(before)
    with zipfile.ZipFile(io.BytesIO(archive)) as files:
        for name in ("history.csv", "letterboxd.csv"):
            rows = list(csv.reader(io.StringIO(files.read(name).decode("utf-8-sig"))))
            assert "'=Nobody Knows" in [row[0] for row in rows]
        assert rows[0] == ["Title", "Year", "imdbID", "Rating", "WatchedDate"]


@pytest.mark.parametrize("name", EXPORTS)
async def test_real_exports_are_accounted_for_and_repeat_harmlessly(core, shared, name):
    file = load(shared / "exports" / name)
    first = await imports.import_file(core, Caller(1), file)
    assert first.counts.total() == len(first.rows) == first.effects.total() + first.skips.total()
    taste = await core.taste(1)
    assert len(taste.ratings) == first.effects["added"] > 0
    assert (await imports.import_file(core, Caller(1), file)).import_id is None
    assert await core.taste(1) == taste
    await imports.undo(core, 1)
    assert not (await core.taste(1)).watched
