import asyncio
import os
import shutil
from datetime import UTC, datetime

import pandas as pd
import pytest
import simcord
from filelock import FileLock

from bot.app import create_bot
from bot.cli.demo.seed import movielens_frame
from bot.services import corpora, fitting
from bot.services.core import open_core
from bot.services.model_folder import current_info
from bot.services.model_sharing import publish
from bot.services.moving import copy_to_postgres
from bot.services.storage import open_database
from bot.settings import Settings
from data.corpora import fingerprint, from_movielens_frame
from tests.bot import payloads
from tests.bot.club import Club
from tests.conftest import run_apart

LONG_NAME = "Night of the " + "Day of the Dawn of the " * 12 + "Long Titles"
# Each takes over the ratings of an obscure film, so that the model knows it.
ODD_TITLES = [("Dune", 2021), ("Heat", 1986), ("@everyone", 2020), (LONG_NAME, 2011)]

on_both_databases = pytest.mark.parametrize("settings", ["sqlite", "postgres"], indirect=True)
from_sqlite = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


async def build_home(home):
    """Install MovieLens films with 10 or more ratings, and `ODD_TITLES`, and fit a model."""
    frame = movielens_frame()
    counts = frame.groupby("movieId")["rating"].transform("size")
    donors = frame[counts == 9].groupby("movieId")
    odd = [
        rows.assign(title=name, year=year)
        for (name, year), (_, rows) in zip(ODD_TITLES, donors, strict=False)
    ]
    settings = Settings(home=home, database_url=None)
    async with open_database(settings) as db:
        rating_set = from_movielens_frame(pd.concat([frame[counts >= 10], *odd]))
        await corpora.install(db, settings, rating_set)
    fitted_at = datetime(2026, 1, 1, tzinfo=UTC)  # when simcord's clock starts
    await fitting.fit_model(settings, fitted_at, fingerprint(settings.corpora_folder))


@pytest.fixture(scope="session")
def fitted_home(tmp_path_factory):
    root = tmp_path_factory.getbasetemp()
    home = (root.parent if "PYTEST_XDIST_WORKER" in os.environ else root) / "fitted"
    with FileLock(f"{home}.lock"):
        if not (home / "models" / "current.json").exists():
            asyncio.run(build_home(home))
    return home


@pytest.fixture
def settings(fitted_home, private_home, request, monkeypatch):
    """Settings for this test's own copy of a home with a corpus and a fitted model."""

    def copy(source, target):
        (os.link if source.endswith(".npy") else shutil.copy)(source, target)

    settings = Settings()
    shutil.copytree(fitted_home, settings.home, copy_function=copy)
    usual = "postgres" if request.config.getoption("--postgres") else "sqlite"
    if getattr(request, "param", usual) == "postgres":
        monkeypatch.setenv("MATINEE_DATABASE_URL", request.getfixturevalue("postgres_url"))
        settings = Settings()
        run_apart(move_to_postgres(settings))
    return settings


async def move_to_postgres(settings):
    await copy_to_postgres(settings)
    async with open_database(settings) as db:
        await publish(db, settings, current_info(settings))


@pytest.fixture
async def core(settings):
    async with open_core(settings, with_model=True) as opened:
        yield opened


@pytest.fixture
async def club(settings):
    # Not simcord.run: pytest-asyncio would leave it in another context than it entered.
    env = simcord.Env(create_bot(settings), settle_timeout=120)
    await env.start()
    club = Club(env)
    await env.settle()
    yield club
    await env.shutdown()
    await club.core.close()
    env.raise_errors()
    for request in env.http_requests:
        payloads.check(request)
    assert all(interaction.responded for interaction in env.backend.interactions.values())
