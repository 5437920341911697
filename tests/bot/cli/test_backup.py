import asyncio
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest
from typer.testing import CliRunner

from bot.cli import app
from bot.services import backups, corpora, erasure, instance
from bot.services.core import open_core
from bot.services.storage import open_database
from bot.settings import Settings
from data.catalogue.title import Title
from data.corpora import RatingSet, installed
from data.errors import RefusalError
from data.store import erasures, migrate, ratings
from tests.bot.traces import files_naming

ANN, BEN = 700_000_000_000_000_001, 700_000_000_000_000_002
NOW = datetime(2026, 3, 1, tzinfo=UTC)


async def matinee(*args):
    return await asyncio.to_thread(CliRunner().invoke, app, [str(arg) for arg in args])


async def back_up(*args):
    result = await matinee("backup", *args)
    assert result.exit_code == 0, result.output
    return result.stdout.strip()


async def restore(path):
    result = await matinee("restore", path)
    assert result.exit_code == 0, result.output
    return result.output


async def install(settings, name, film):
    rated = pd.DataFrame({"user": [1, 2], "item": [1, 1], "rating": [4.0, 5.0]})
    async with open_database(settings) as db:
        await corpora.install(
            db, settings, RatingSet(name, rated, [Title(1, film, 1995)], (1, 5), 4)
        )


async def rate(settings, member_id, stars):
    async with open_database(settings) as db, db.write() as connection:
        await ratings.put(connection, member_id, [ratings.Rating(1, stars, NOW)])


async def forget(settings, member_id):
    async with open_core(settings) as core:
        core.in_background = lambda refit: refit.close()
        await erasure.forget(core, member_id)


def stars(path):
    with closing(sqlite3.connect(path)) as connection:
        return dict(connection.execute("SELECT member_id, stars FROM ratings"))


@pytest.fixture
async def settings():
    settings = Settings(database_url=None)
    await install(settings, "first", "Heat")
    await rate(settings, ANN, 4)
    await rate(settings, BEN, 3)
    return settings


async def test_backup_is_private_and_whole_while_the_bot_writes(settings):
    async with instance.serving(settings), open_database(settings) as db:
        await rate(settings, ANN, 5)  # which stays in the write-ahead log
        async with db.write() as connection:
            await ratings.remove(connection, BEN, 1)
            path = await back_up()
        assert "already running" in (await matinee("restore", path)).output
    assert stars(path) == {ANN: 5, BEN: 3}
    assert stars(settings.database_file) == {ANN: 5}
    made = [settings.backups_folder, *settings.backups_folder.iterdir()]
    assert [path.stat().st_mode & 0o777 for path in made] == [0o700, 0o600]


async def test_backup_goes_where_asked_and_overwrites_nothing(settings, tmp_path):
    assert stars(await back_up(tmp_path)) == stars(await back_up("it's 100% mine?.db"))
    for target, cause in [("it's 100% mine?.db", "exists already"), ("no/such.db", "Could not")]:
        refused = await matinee("backup", target)
        assert (refused.exit_code, cause in refused.output) == (1, True)


async def test_restore_keeps_what_it_replaces(settings):
    await back_up()
    await rate(settings, ANN, 1)
    [name] = (await matinee("restore")).output.splitlines()[1:]
    await restore(name.strip())
    assert stars(settings.database_file) == {ANN: 4, BEN: 3}
    [kept] = settings.backups_folder.glob("*-replaced.db")
    await restore(kept)
    assert stars(settings.database_file) == {ANN: 1, BEN: 3}


@pytest.mark.parametrize("loss", ["nothing", "database", "bytes", "receipts", "home"])
async def test_restore_does_not_bring_back_the_forgotten(settings, tmp_path, loss):
    path = await back_up(tmp_path)
    await forget(settings, ANN)
    if loss == "database":
        settings.database_file.unlink()
    elif loss == "bytes":
        settings.database_file.write_bytes(b"not a database" * 999)
    elif loss == "receipts":
        shutil.rmtree(settings.receipts_folder)
    elif loss == "home":
        await back_up(tmp_path)
        shutil.rmtree(settings.home)

    assert "left out: 1" in await restore(path)
    assert stars(settings.database_file) == {BEN: 3}
    assert files_naming(ANN, settings.home) == []
    assert len(erasures.filed(settings.receipts_folder)) == 1
    assert bool(list(settings.backups_folder.glob("*.damaged/matinee.db"))) == (loss == "bytes")


async def test_someone_who_came_back_keeps_only_what_they_added_since(settings):
    before = await back_up()
    await forget(settings, ANN)
    await rate(settings, ANN, 2)
    after = await back_up()
    await restore(before)
    assert stars(settings.database_file) == {BEN: 3}
    await restore(after)
    assert stars(settings.database_file) == {ANN: 2, BEN: 3}


async def test_a_database_put_back_by_hand_catches_up_at_start(settings):
    path = await back_up()
    await forget(settings, ANN)
    shutil.copy(path, settings.database_file)
    async with open_core(settings) as core:
        core.in_background = lambda refit: refit.close()
        await erasure.catch_up(core)
    assert stars(settings.database_file) == {BEN: 3}


async def test_corpora_title_ids_and_models_match_the_restored_database(settings):
    path = await back_up()
    await install(settings, "second", "Casino")
    (settings.models_folder / "refit").mkdir(parents=True)

    assert "To learn from second again" in await restore(path)
    assert [corpus.name for corpus in installed(settings.corpora_folder)] == ["first"]
    assert not settings.models_folder.exists()
    [kept] = settings.backups_folder.glob("*-replaced.db")
    async with open_core(settings) as core:
        [new] = await core.library.confirm([Title(0, "Fargo", 1996)])
        assert new.id > 2  # which a button may still hold for Casino

    await restore(kept)
    assert [corpus.name for corpus in installed(settings.corpora_folder)] == ["first", "second"]


@pytest.mark.parametrize("fault", ["missing", "text", "empty", "cut short", "newer"])
async def test_a_bad_backup_changes_nothing(settings, tmp_path, fault):
    path = tmp_path / "bad.db"
    await back_up(path)
    if fault == "missing":
        path.unlink()
    elif fault == "newer":
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            connection.execute("UPDATE alembic_version SET version_num = '9999'")
    else:
        path.write_bytes({"text": b"a,b\n" * 99, "empty": b""}.get(fault, path.read_bytes()[:9000]))
    before = settings.database_file.read_bytes()

    refused = await matinee("restore", path)
    assert refused.exit_code == 1
    assert ("newer Matinee" if fault == "newer" else str(path)) in refused.output
    assert settings.database_file.read_bytes() == before
    assert not list(settings.home.glob("restoring*"))


async def test_postgresql_users_are_sent_to_its_own_tools(monkeypatch):
    monkeypatch.setenv("MATINEE_DATABASE_URL", "postgresql://unused")
    for command in ("backup", "restore"):
        assert "pg_dump" in (await matinee(command)).output


async def test_a_migration_is_preceded_by_a_backup(settings, monkeypatch):
    monkeypatch.setattr(migrate, "is_behind", lambda found: True)
    async with open_database(settings):
        [entry] = backups.listed(settings)
    assert "-format-" in entry.path.name
    assert stars(entry.path) == {ANN: 4, BEN: 3}


async def run_days(settings, days):
    async with open_database(settings) as db:
        for day in days:
            await backups.keep_daily(settings, db, NOW + timedelta(day))
    return [(entry.taken_at - NOW).days for entry in backups.listed(settings)]


async def test_erased_data_leaves_the_backups_after_the_retention(settings):
    assert await run_days(settings, [0, 0.5, 1]) == [1, 0]
    await forget(settings, ANN)
    notes = settings.backups_folder / "matinee-notes.txt"
    notes.touch()
    assert await run_days(settings, [14]) == [14, 1]
    assert files_naming(ANN, settings.home)
    assert await run_days(settings, [15]) == [15, 14]
    assert files_naming(ANN, settings.home) == []
    assert notes.exists()


async def test_the_last_good_backups_outlast_a_failure_or_a_lost_database(settings):
    await run_days(settings, [0])
    with closing(sqlite3.connect(settings.database_file, isolation_level=None)) as connection:
        page = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = 'ratings'")
        offset = (page.fetchone()[0] - 1) * connection.execute("PRAGMA page_size").fetchone()[0]
    with settings.database_file.open("r+b") as file:
        file.seek(offset)
        file.write(b"\xff" * 100)
    with pytest.raises(RefusalError, match="damaged"):
        await run_days(settings, [30])
    settings.database_file.unlink()
    assert await run_days(settings, [31]) == [31, 0]
