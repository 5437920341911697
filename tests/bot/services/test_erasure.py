import asyncio
import random
import sqlite3
from contextlib import closing

import pytest

from bot.services import erasure
from data.store import ratings, snapshots
from tests.bot.traces import files_naming

MEMBERS = [random.Random(seed).getrandbits(59) | 1 << 59 for seed in range(30)]


@pytest.fixture
async def busy(core, monkeypatch):
    """Ratings that arrived in no order, so that SQLite has moved rows between pages."""

    if not core.db.is_sqlite:
        pytest.skip("these are about the SQLite file")

    async def refit():
        core.refits += 1

    core.refits = 0
    monkeypatch.setattr(core.models, "refit", refit)
    rows = [
        {"member_id": member_id, "title_id": title.id, "stars": 3, "at": core.clock(), "source": ""}
        for member_id in MEMBERS
        for title in core.library.catalogue.well_known[:150]
    ]
    random.Random(0).shuffle(rows)
    async with core.db.write() as connection:
        await connection.execute(ratings.ratings.insert(), rows)
    return core


def traces(core, member_id):
    return files_naming(member_id, core.settings.home, "matinee.db*")


async def test_no_bytes_remain_of_rows_that_were_moved(busy):
    for member_id in MEMBERS[:6]:
        assert await erasure.forget(busy, member_id)
        assert traces(busy, member_id) == []
    assert traces(busy, MEMBERS[6])
    await asyncio.sleep(0)
    assert busy.refits == 6


async def test_a_large_file_is_scrubbed_by_the_job(busy, monkeypatch):
    monkeypatch.setattr(erasure, "_SCRUB_AT_ONCE_BYTES", 1)
    assert not await erasure.forget(busy, MEMBERS[0])
    assert not (await busy.taste(MEMBERS[0])).ratings
    assert traces(busy, MEMBERS[0])
    assert await erasure.scrub(busy)
    assert traces(busy, MEMBERS[0]) == []


async def test_a_reader_in_the_way_only_delays_the_scrub(busy, monkeypatch):
    monkeypatch.setattr(snapshots, "_READER_PATIENCE_SECONDS", 0)
    with closing(sqlite3.connect(busy.settings.database_file)) as reader:
        reader.execute("BEGIN").execute("SELECT count(*) FROM ratings").fetchone()
        assert not await erasure.forget(busy, MEMBERS[0])
    assert await erasure.scrub(busy)
    assert traces(busy, MEMBERS[0]) == []


async def test_erasure_stands_when_its_receipt_cannot_be_filed(busy, errors_logged):
    busy.settings.backups_folder.write_text("in the way")
    assert await erasure.forget(busy, MEMBERS[0])
    assert "could not be filed" in errors_logged.pop().getMessage()

    busy.settings.backups_folder.unlink()
    await erasure.catch_up(busy)
    assert len(list(busy.settings.receipts_folder.iterdir())) == 1


async def test_a_returning_member_is_not_erased_again(busy):
    await erasure.forget(busy, MEMBERS[0])
    async with busy.db.write() as connection:
        await ratings.put(connection, MEMBERS[0], [ratings.Rating(1, 4, busy.clock())])
    await erasure.catch_up(busy)
    assert (await busy.taste(MEMBERS[0])).ratings == {1: 4}
