import asyncio
import logging
import os
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import settings
from sqlalchemy import make_url

from data.store.database import Database, sqlite_url

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SHARED = Path(os.environ.get("MATINEE_SHARED", "../shared")).resolve()
POSTGRES = os.environ.get("MATINEE_TEST_DATABASE_URL")


def pytest_addoption(parser):
    parser.addoption(
        "--postgres", action="store_true", help="run the bot's tests on PostgreSQL, not SQLite"
    )


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip(f"{SHARED} is absent; point MATINEE_SHARED at the shared data")
    return SHARED


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """Keep every test away from real data, a real token and the network."""
    for name in [name for name in os.environ if name.startswith("MATINEE_")]:
        if name not in {"MATINEE_SHARED", "MATINEE_TEST_DATABASE_URL"}:
            monkeypatch.delenv(name)
    monkeypatch.delenv("DISCORD_TOKEN", raising=False)
    monkeypatch.setenv("MATINEE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("MATINEE_WIKIDATA", "false")
    monkeypatch.setenv("MATINEE_CORPUS", "none")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def errors_logged():
    """Fail on any ERROR log. A test that expects one reads this list and then clears it."""
    records = []
    handler = logging.Handler(logging.ERROR)
    handler.emit = records.append
    logging.getLogger().addHandler(handler)
    yield records
    logging.getLogger().removeHandler(handler)
    assert not records, "\n".join(logging.Formatter().format(record) for record in records)


async def administer(statement):
    server = Database(POSTGRES)
    async with server.read() as connection:
        await connection.exec_driver_sql(statement)
    await server.close()


def run_apart(coroutine):
    """Run on a loop of its own, whether or not the test's loop is running."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()


@pytest.fixture
def postgres_url():
    """The address of a new, empty PostgreSQL database."""
    if not POSTGRES:
        pytest.skip("MATINEE_TEST_DATABASE_URL does not name a PostgreSQL server")
    name = f"matinee_test_{uuid.uuid4().hex}"
    run_apart(administer(f"CREATE DATABASE {name}"))
    yield make_url(POSTGRES).set(database=name).render_as_string(hide_password=False)
    run_apart(administer(f"DROP DATABASE {name} WITH (FORCE)"))


@pytest.fixture(params=["sqlite", "postgres"] if POSTGRES else ["sqlite"])
def database_url(request, tmp_path):
    if request.param == "postgres":
        return request.getfixturevalue("postgres_url")
    return sqlite_url(tmp_path / "test.db")


@pytest.fixture
async def db(database_url):
    async with Database(database_url) as database:
        yield database
