"""The real `matinee run` process, against the stand-in for Discord."""

import io
import re
import signal
import socket
import sqlite3
import zipfile
from contextlib import closing

import aiohttp
import pytest
from typer.testing import CliRunner

from benchmarks import club
from benchmarks.standin import payloads
from benchmarks.standin.process import launched
from benchmarks.standin.server import TOKEN, StandIn
from bot.app import PERMISSIONS
from bot.cli import app
from bot.services import corpus_choice
from bot.services.model_folder import current_info
from bot.services.moving import copy_to_postgres
from bot.settings import Settings
from data.corpora import fingerprint, installed
from tests.bot.conftest import from_sqlite


@pytest.fixture
async def discord():
    async with StandIn() as stand_in:
        yield stand_in


def movielens_zip(films, raters):
    movies = [f"{film},Picture Number {film} (1990),Drama" for film in range(1, films + 1)]
    ratings = [
        f"{rater},{film},{(rater * film % 10 + 1) / 2},1000000000"
        for rater in range(1, raters + 1)
        for film in range(1 + rater % 2, films + 1, 2)
    ]
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("ml/movies.csv", "\n".join(["movieId,title,genres", *movies]))
        archive.writestr("ml/ratings.csv", "\n".join(["userId,movieId,rating,timestamp", *ratings]))
    return content.getvalue()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


async def get(port, path):
    async with aiohttp.request("GET", f"http://127.0.0.1:{port}/{path}") as response:
        return response.status, await response.text()


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({}, "DISCORD_TOKEN is not set"),
        ({"DISCORD_TOKEN": "“a.b.c”"}, "DISCORD_TOKEN has stray characters"),
        ({"MATINEE_SHARDS": "2-3"}, "MATINEE_SHARD_COUNT"),
    ],
)
def test_bad_settings_get_one_line(variables, cause):
    result = CliRunner().invoke(app, ["run"], env=variables)
    assert result.exit_code == 1
    assert cause in result.output
    assert result.output.count("\n") == 1


async def test_a_refused_token_gets_one_line(discord):
    async with launched(discord, Settings().home, token="not.the.token") as bot:
        assert await bot.ended() == 1
    assert re.fullmatch(r"(.* INFO .*\n)*Discord refused DISCORD_TOKEN: .*\n", bot.output)
    assert "not.the.token" not in bot.output


async def test_first_start_downloads_then_the_next_switches_to_the_large_corpus(discord):
    if corpus_choice.spare_memory() < 4e9:
        pytest.skip("the bot would rightly stay on the small corpus here")
    settings, alice, port = Settings(), discord.person(1), free_port()
    discord.files["ml-latest-small.zip"] = movielens_zip(20, 30)
    async with launched(discord, settings.home, corpus="auto", health_port=port) as bot:
        await bot.connected()
        link = f"client_id={payloads.APPLICATION}&scope=bot&permissions={PERMISSIONS.value}"
        assert link in bot.output
        assert re.search("Installed ml-latest-small.*GroupLens", bot.output)
        await bot.says("Staying on ml-latest-small.*404")
        assert club.was_rated(
            await discord.ask(alice, "rate", title="picture number 7", rating=4.5)
        )
        assert (await get(port, "health"))[0] == 200
        metrics = (await get(port, "metrics"))[1]
        assert 'matinee_interaction_seconds_count{name="/rate",outcome="answered"} 1' in metrics
        assert await bot.stop() == 0
    assert bot.output.endswith("Stopped\n")
    assert not re.search(f"{TOKEN}|ERROR|Traceback|Picture Number", bot.output)

    discord.files["ml-32m.zip"] = movielens_zip(40, 60)
    async with launched(discord, settings.home, corpus="auto") as bot:
        await bot.says("(?s)because there is room.*switched to ml-32m")
        await bot.connected()
        assert "Picture Number 7" in (await discord.ask(alice, "ratings")).text
        assert "Number 39" in (await discord.ask(alice, "predict", title="picture number 39")).text
    assert current_info(settings).corpus == fingerprint(settings.corpora_folder)
    assert discord.downloads.count("ml-latest-small.zip") == discord.syncs == 1


async def test_sigterm_during_the_download_stops_at_once_with_nothing_installed(discord):
    settings, port = Settings(), free_port()
    discord.files["ml-latest-small.zip"], discord.stalled = movielens_zip(20, 30), True
    async with launched(discord, settings.home, corpus="auto", health_port=port) as bot:
        await bot.when(lambda: discord.downloads)
        assert (await get(port, "health"))[0] == 503
        assert await bot.stop(seconds=20) == 0  # the download would wait 30
    assert not installed(settings.corpora_folder)
    assert "Traceback" not in bot.output


async def test_sigterm_during_a_fit_ends_the_worker_too(discord, settings):
    (settings.models_folder / "current.json").unlink()
    async with launched(discord, settings.home) as bot:
        [worker] = await bot.when(bot.workers)
        worker.send_signal(signal.SIGSTOP)  # so that it cannot finish first
        assert await bot.stop() == 0
    assert not worker.is_running()
    assert not re.search("ERROR|Traceback", bot.output)


@from_sqlite
async def test_slow_work_is_deferred_and_still_answered(discord, settings):
    async with launched(discord, settings.home) as bot:
        await bot.connected()
        with closing(sqlite3.connect(settings.database_file, isolation_level=None)) as rival:
            rival.execute("BEGIN IMMEDIATE")
            rating = await discord.command(discord.person(1), "rate", title="fargo", rating=4.0)
            await bot.when(lambda: rating.acknowledged_after)
            assert rating.answer is None
        assert club.was_rated(await rating.until())
        assert rating.answer["flags"] & 64  # private


@from_sqlite
async def test_two_processes_serve_one_bot_from_postgres(discord, settings, postgres_url, tmp_path):
    here, there = discord.person(1, server=0), discord.person(1, server=1)
    shared = {"database_url": postgres_url, "shard_count": 2}
    await copy_to_postgres(Settings(**shared))
    far = Settings(home=tmp_path / "another machine")
    async with launched(discord, settings.home, shards=0, **shared) as leader:
        await leader.says("Refitted")
        async with (
            launched(discord, far.home, shards=1, **shared) as follower,
            launched(discord, tmp_path / "third", shards="0-1", **shared) as rival,
        ):
            await follower.when(lambda: discord.gateway.has(0) and discord.gateway.has(1))
            assert await rival.ended() == 1
            assert "already serves shard 0" in rival.output
            assert current_info(far) == current_info(settings)

            before = await discord.ask(there, "predict", title="Alien (1979)")
            assert club.was_rated(await discord.ask(here, "rate", title="aliens 1986", rating=0.5))
            after = await discord.ask(there, "predict", title="Alien (1979)")
            at_home = await discord.ask(here, "predict", title="Alien (1979)")
            assert before.text != after.text
            assert after.text == at_home.text
            assert [await follower.stop(), await leader.stop()] == [0, 0]
    assert discord.syncs == 1
    assert "Fitting" not in follower.output
    assert not re.search("ERROR|Traceback", leader.output + follower.output)
