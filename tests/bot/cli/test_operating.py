import asyncio
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import select
from typer.testing import CliRunner

from bot.cli import app
from bot.services import instance
from bot.services.storage import open_database
from bot.settings import Settings
from data.errors import RefusalError
from data.store.migrate import all_tables
from tests.bot.conftest import from_sqlite

TOKEN = {"DISCORD_TOKEN": "looks.like.one"}


def run(*arguments, **variables):
    result = CliRunner().invoke(app, arguments, env=TOKEN | variables, catch_exceptions=False)
    return result.exit_code, result.output


def overwrite(path, at):
    content = path.read_bytes()
    path.unlink()  # it may be a hard link
    path.write_bytes(content[:at] + b"\xff" * 5000 + content[at + 5000 :])
    path.chmod(0o600)


def test_doctor_passes_a_sound_installation(settings):
    code, said = run("doctor")
    assert code == 0
    assert all(f"ok    {part}" in said for part in ("settings", "storage", "corpus", "model"))
    assert TOKEN["DISCORD_TOKEN"] not in said


def test_doctor_creates_nothing_before_the_first_run():
    code, said = run("doctor", MATINEE_CORPSU="none")
    assert code == 0
    assert "Did you mean MATINEE_CORPUS?" in said
    assert not Settings().home.exists()


@pytest.mark.parametrize(
    ("variables", "advice"),
    [
        ({"DISCORD_TOKEN": ""}, "copy your bot's token"),
        ({"DISCORD_TOKEN": "a client secret"}, "not the client secret"),
        ({"MATINEE_REFIT_MINUTES": "soon"}, "MATINEE_REFIT_MINUTES"),
        ({"MATINEE_SHARD_COUNT": "2", "MATINEE_SHARDS": "1"}, "needs PostgreSQL"),
        ({"MATINEE_CORPUS": "ml-33m"}, "ml-32m"),
        ({"MATINEE_DATABASE_URL": "films.db"}, "postgresql://"),
        ({"MATINEE_HOME": __file__}, "Set MATINEE_HOME"),
    ],
)
def test_doctor_says_how_to_mend_a_setting(variables, advice):
    code, said = run("doctor", **variables)
    assert code == 1
    assert advice in said


@from_sqlite
def test_doctor_finds_damage_everywhere_in_one_run(settings):
    overwrite(settings.database_file, 4096 * 20)
    overwrite(next(settings.corpora_folder.glob("*.npz")), 10_000)
    overwrite(next(settings.models_folder.glob("refit-*/*.npy")), 0)
    code, said = run("doctor")
    assert code == 1
    assert all(fix in said for fix in ("matinee restore", "matinee corpus remove", "Restart"))


@from_sqlite
def test_doctor_reports_a_newer_database_and_loose_permissions(settings):
    settings.database_file.chmod(0o644)
    assert "chmod 600" in run("doctor")[1]
    with closing(sqlite3.connect(settings.database_file, isolation_level=None)) as file:
        file.execute("UPDATE alembic_version SET version_num = '9999'")
    assert "Upgrade Matinee" in run("doctor")[1]


async def everything(settings):
    async with open_database(settings) as db, db.read() as connection:
        return {
            table.name: sorted(map(repr, await connection.execute(select(table))))
            for table in all_tables().sorted_tables
        }


@from_sqlite
async def test_the_copy_has_every_row_and_is_made_only_once(club, postgres_url):
    await club.run(club.alice, "rate", title="matrix", rating=4.5)
    await club.run(club.alice, "recommend")
    await club.share(club.alice)
    target = {"MATINEE_DATABASE_URL": postgres_url}

    async with instance.serving(Settings()):
        code, said = await asyncio.to_thread(run, "copy-to-postgres", **target)
    assert (code, "already running" in said) == (1, True)
    code, said = await asyncio.to_thread(run, "copy-to-postgres", **target)
    assert (code, " 1 ratings\n" in said) == (0, True)
    assert await everything(Settings(database_url=postgres_url)) == await everything(Settings())
    code, said = await asyncio.to_thread(run, "copy-to-postgres", **target)
    assert (code, "not empty" in said) == (1, True)


@pytest.mark.parametrize("on_postgres", [False, True])
async def test_a_running_bot_is_seen_and_excludes_a_restore(on_postgres, request):
    settings = Settings(
        database_url=request.getfixturevalue("postgres_url") if on_postgres else None
    )
    assert not await instance.is_running(settings)
    async with instance.serving(settings):
        assert await instance.is_running(settings)
        with pytest.raises(RefusalError, match="Stop it first"):
            async with instance.sole_use(settings):
                pass
