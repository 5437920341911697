import logging
import os
from pathlib import Path

import pytest
from hypothesis import settings

from data.store.database import Database, sqlite_url

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SHARED = Path(os.environ.get("MATINEE_SHARED", "../shared")).resolve()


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


@pytest.fixture
async def db(tmp_path):
    async with Database(sqlite_url(tmp_path / "test.db")) as database:
        yield database
