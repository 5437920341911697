import asyncio
import shutil
import sqlite3
import stat
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import inspect, text
from sqlalchemy.exc import IntegrityError

from data.errors import RefusalError
from data.store import migrate, notes
from data.store.database import Database, sqlite_url

SLOW_QUERY = text(
    "WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 1000000) "
    "SELECT max(n) FROM up"
)


async def note(db, name):
    async with db.read() as connection:
        return await notes.read(connection, name)


@pytest.fixture
def next_migration(tmp_path, monkeypatch):
    """Add a migration that makes a table and then runs one more line."""

    def add(line):
        scripts, last = tmp_path / "migrations", migrate.formats()[-1]
        shutil.copytree(migrate.SCRIPTS, scripts)
        (scripts / "versions" / "9000_next.py").write_text(
            f"from alembic import op\nrevision, down_revision = '9000', {last!r}\n"
            f"def upgrade():\n    op.execute('CREATE TABLE added (id integer)')\n    {line}\n"
        )
        monkeypatch.setattr(migrate, "SCRIPTS", scripts)

    return add


async def test_migrations_build_exactly_the_declared_tables(db):
    def differences(connection):
        scripts = ScriptDirectory.from_config(migrate.alembic_config(connection))
        assert sorted(s.revision for s in scripts.walk_revisions()) == migrate.formats()
        context = MigrationContext.configure(connection, opts={"compare_type": True})
        return compare_metadata(context, migrate.all_tables())

    async with db.read() as connection:
        assert await connection.run_sync(differences) == []


async def test_a_newer_format_is_refused(db, database_url):
    async with db.write() as connection:
        await connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(RefusalError, match=r"newer Matinee \(format 9999"):
        await Database(database_url).open()


@pytest.mark.parametrize("left_by_a_crash", [False, True])
async def test_a_newer_file_keeps_every_byte(tmp_path, left_by_a_crash):
    path, folder = tmp_path / "first.db", tmp_path / "newer"
    folder.mkdir()
    await (await Database(sqlite_url(path)).open()).close()
    with closing(sqlite3.connect(path, isolation_level=None)) as file:
        file.execute("UPDATE alembic_version SET version_num = '9999'")
        if left_by_a_crash:  # the change is still in the log, which closing would fold in
            shutil.copy(f"{path}-wal", folder)
        else:
            file.execute("PRAGMA journal_mode = DELETE")
        shutil.copy(path, folder)
    before = {each: each.read_bytes() for each in folder.iterdir()}

    with pytest.raises(RefusalError, match="has not been changed"):
        await Database(sqlite_url(folder / path.name)).open()
    assert {each: each.read_bytes() for each in before} == before


async def test_the_hook_sees_the_old_format_before_a_migration(db, database_url, next_migration):
    seen, old = [], migrate.formats()[-1]

    async def hook(found):
        seen.append((found, await db.stored_format()))

    await (await Database(database_url, hook).open()).close()
    next_migration("pass")
    await (await Database(database_url, hook).open()).close()
    assert seen == [(old, old)]
    assert await db.stored_format() == "9000"


async def test_a_failed_migration_changes_nothing(db, database_url, next_migration):
    old = await db.stored_format()
    next_migration("raise OSError('no room')")
    with pytest.raises(OSError, match="no room"):
        await Database(database_url).open()
    assert await db.stored_format() == old
    async with db.read() as connection:
        assert not await connection.run_sync(lambda sync: inspect(sync).has_table("added"))


@pytest.mark.parametrize("members", [(None, None), (7, 7), (7, None)])
async def test_read_then_write_is_safe_between_processes(db, database_url, members):
    async def count_up(database, member_id):
        async with database.write(member_id) as connection:
            count = int(await notes.read(connection, "count") or 0)
            await asyncio.sleep(0)
            await notes.write(connection, "count", str(count + 1))

    async with Database(database_url) as other:
        await asyncio.gather(*map(count_up, [db, other] * 6, members * 6))
    assert await note(db, "count") == "12"


async def test_a_failed_or_cancelled_write_leaves_nothing_and_frees_the_turn(db):
    begun = asyncio.Event()

    async def write(ending):
        async with db.write() as connection:
            await notes.write(connection, "lost", "1")
            begun.set()
            await connection.execute(ending)

    slow = asyncio.create_task(write(SLOW_QUERY))
    await begun.wait()
    slow.cancel()
    with pytest.raises(asyncio.CancelledError):
        await slow
    with pytest.raises(IntegrityError):
        await write(text("INSERT INTO notes VALUES ('lost', '2')"))
    async with db.write() as connection:
        await notes.write(connection, "kept", "1")
    assert [await note(db, "lost"), await note(db, "kept")] == [None, "1"]


async def test_a_failed_commit_leaves_no_transaction_open(db):
    async with db.write() as connection:
        await connection.execute(
            text("CREATE TABLE late (name text REFERENCES notes DEFERRABLE INITIALLY DEFERRED)")
        )
    with pytest.raises(IntegrityError):
        async with db.write() as connection:
            await connection.execute(text("INSERT INTO late VALUES ('no such note')"))
    async with db.write() as connection:
        assert await connection.scalar(text("SELECT count(*) FROM late")) == 0


async def test_a_slow_query_does_not_hold_up_a_quick_one(db):
    async def slow():
        async with db.read() as connection:
            return await connection.scalar(SLOW_QUERY)

    await asyncio.gather(note(db, "two"), note(db, "connections"))
    running = asyncio.create_task(slow())
    await asyncio.sleep(0)
    assert await note(db, "quick") is None
    assert not running.done()
    assert await running == 1_000_000


async def test_the_file_is_private(tmp_path):
    async with Database(sqlite_url(tmp_path / "odd ?#% name" / "a.db")):
        assert {stat.S_IMODE(each.stat().st_mode) for each in tmp_path.glob("*/a.db*")} == {0o600}


async def test_a_damaged_file_is_named_and_left_alone(tmp_path):
    (path := tmp_path / "a.db").write_bytes(b"not a database" * 100)
    with pytest.raises(RefusalError, match=r"is damaged.*matinee restore"):
        await Database(sqlite_url(path)).open()
    assert path.read_bytes() == b"not a database" * 100


@pytest.mark.parametrize("address", ["mysql://me:hunter2@127.0.0.1/a", "hunter2"])
def test_an_address_of_another_kind_is_refused_without_quoting_it(address):
    with pytest.raises(RefusalError, match="must look like") as refusal:
        Database(address)
    assert "hunter2" not in str(refusal.value)


async def test_postgres_addresses_work_as_hosts_spell_them(postgres_url):
    spelled = postgres_url.replace("postgresql:", "postgres:")
    async with Database(f"{spelled}?sslmode=prefer") as db:
        assert await note(db, "anything") is None
    with pytest.raises(RefusalError, match=r"Could not connect.*does not exist"):
        await Database(f"{postgres_url}_typo").open()
