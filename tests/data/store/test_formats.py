"""A database of every format that has been released opens, whole."""

import sqlite3
from contextlib import closing

import pytest

from data.store import migrate, night_votes, nights, ratings, servers, titles
from data.store.database import Database, sqlite_url
from data.store.tastes import taste_of
from tests.data.store.sample import FORMATS


def row_counts(file):
    names = [name for (name,) in file.execute("SELECT name FROM sqlite_master WHERE type='table'")]
    return {name: file.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in names}


@pytest.mark.parametrize("version", migrate.formats())
async def test_a_sample_of_each_format_opens_whole(version, tmp_path):
    path = tmp_path / "matinee.db"
    with closing(sqlite3.connect(path)) as file:
        file.executescript((FORMATS / f"{version}.sql").read_text(encoding="utf-8"))
        before = row_counts(file)
        [(server_id, alice)] = file.execute(
            "SELECT server_id, member_id FROM memberships WHERE sharing"
        )
    assert [name for name, rows in before.items() if not rows] == ["model_files"]  # PostgreSQL's

    async with Database(sqlite_url(path)) as db, db.read() as connection:
        given = await ratings.of_member(connection, alice)
        names = {t.id: t.name for t in await titles.by_ids(connection, [r.title_id for r in given])}
        assert {names[r.title_id]: (r.stars, r.original_value) for r in given} == {
            "Film1": (4.5, None),
            "Film3": (4.5, 9),
            "Twin": (3.5, 7),
            "Home Video": (2, 4),
        }
        assert len((await taste_of(connection, alice)).watchlist) == 1
        assert (await servers.settings_of(connection, server_id)).time_zone == "Europe/Berlin"
        voting, revealed = await nights.of_server(connection, server_id)
        assert [
            b.ranking for b in (await night_votes.ballots_of(connection, voting.id)).values()
        ] == [(2,)]
        assert [card.stars for card in await night_votes.cards_of(connection, revealed.id)] == [4]
    with closing(sqlite3.connect(path)) as file:
        assert row_counts(file).items() >= before.items()
        assert file.execute("PRAGMA foreign_key_check").fetchall() == []
