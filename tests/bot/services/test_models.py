import asyncio
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

from bot.services import corpora, fitting, memory_guard, model_sharing, models
from bot.services.core import Core, open_core
from bot.services.model_folder import current_info
from bot.services.moving import copy_to_postgres
from bot.services.worker import WorkerDiedError
from bot.settings import Settings
from data.catalogue.title import Title
from data.corpora import RatingSet, fingerprint
from data.store import model_files, notes, ratings
from tests.bot.conftest import from_sqlite


class Workers:
    """Runs workers' jobs in this process, which is quicker, and kills them on request."""

    def __init__(self):
        self.corpora, self.killed_on, self.before = [], None, None

    async def __call__(self, work, *args):
        if work is fitting.fit_model:
            self.corpora.append(args[2])
            if self.before:
                await self.before()
            if args[2] == self.killed_on:
                raise WorkerDiedError(-9)
        return await work(*args)


@pytest.fixture
def workers(monkeypatch):
    monkeypatch.setattr(models, "run_in_worker", fake := Workers())
    return fake


@pytest.fixture
async def timed(settings):
    """A core whose clock is `core.now`."""
    core = Core(settings, lambda: core.now)
    core.now = datetime(2026, 1, 1, tzinfo=UTC)
    await core.open()
    await core.models.open()
    yield core
    await core.close()


async def rate(core, member_id=1):
    title = core.library.catalogue.well_known[0]
    async with core.db.write() as connection:
        await ratings.put(connection, member_id, [ratings.Rating(title.id, 0.5, core.clock())])
    return title.id


async def add_corpus(core):
    given = pd.DataFrame({"user": [1, 2], "item": [1, 1], "rating": [4.0, 5.0]})
    extra = RatingSet("extra", given, [Title(1, "An Extra Picture", 2001)], (0.5, 5), 4)
    await corpora.install(core.db, core.settings, extra)
    return fingerprint(core.settings.corpora_folder)


async def test_a_refit_comes_when_due_and_changed_and_swaps_in_whole(timed, workers):
    old = timed.models.current

    async def still_old():
        assert timed.models.current is old

    workers.before = still_old
    timed.now += timedelta(minutes=31)
    await timed.models.maintain()
    title_id = await rate(timed)
    before = old.predict({}, [title_id])
    timed.now += timedelta(minutes=29)
    await timed.models.maintain()
    assert not workers.corpora

    timed.now += timedelta(minutes=2)
    await timed.models.maintain()
    assert timed.models.info.fitted_at == timed.now
    assert timed.models.current.predict({}, [title_id]).rating[0] < before.rating[0]
    assert old.predict({}, [title_id]).equals(before)  # a reply under way outlives its files
    assert len(list(timed.settings.models_folder.glob("refit-*"))) == 1


async def test_requests_during_a_refit_share_one_that_starts_after_them(core, workers):
    assert all(await asyncio.gather(*(core.models.refit() for _ in range(5))))
    assert len(workers.corpora) == 2


async def test_a_corpus_that_kills_the_worker_is_tried_once(timed, workers, errors_logged):
    small, serving = timed.models.info.corpus, timed.models.current
    large = workers.killed_on = await add_corpus(timed)
    await timed.models.maintain()
    assert "MATINEE_CORPUS=ml-latest-small" in errors_logged.pop().getMessage()
    assert timed.models.current is serving

    await timed.models.maintain()
    await rate(timed)
    timed.now += timedelta(hours=1)
    await timed.models.maintain()
    async with open_core(timed.settings, with_model=True) as restarted:
        assert "memory" in restarted.models.problem
    assert workers.corpora == [large, small]  # members' ratings are still learned

    assert not await timed.models.refit(retry_corpus=True)
    assert workers.corpora[2:] == [large]
    errors_logged.pop()


async def test_a_fit_that_takes_the_whole_bot_down_is_given_up(core, workers):
    large, left = await add_corpus(core), []

    async def crash():
        """Keep the count as a SIGKILL would find it."""
        async with core.db.read() as connection:
            left.append(await notes.read(connection, f"attempts at {large}"))
        raise asyncio.CancelledError

    workers.before = crash
    for _ in range(3):
        with pytest.raises(asyncio.CancelledError):
            await core.models.maintain()
        assert not await memory_guard.given_up(core.db, large)  # a clean stop does not count
        async with core.db.write() as connection:
            await notes.write(connection, f"attempts at {large}", left[-1])
    assert await memory_guard.given_up(core.db, large)


@from_sqlite
async def test_a_follower_asks_the_leader_and_gets_its_model(
    settings, postgres_url, tmp_path, workers
):
    shared = {"database_url": postgres_url, "shard_count": 2}
    await copy_to_postgres(Settings(**shared))
    far = Settings(home=tmp_path / "far", shards="1", **shared)
    async with (
        open_core(Settings(shards="0", **shared), with_model=True) as leader,
        open_core(far, with_model=True) as follower,
    ):
        first = follower.models.info
        assert first == leader.models.info
        title_id = await rate(follower)
        asked = asyncio.create_task(follower.models.refit())
        while leader.models.info == first:
            await leader.models.maintain()
        assert await asked
        assert follower.models.info == leader.models.info == current_info(far)
        mine, theirs = (core.models.current.predict({}, [title_id]) for core in (leader, follower))
        assert mine.equals(theirs)
        pieces = (await model_sharing.published(leader.db)).files.values()
        async with leader.db.read() as connection:
            assert await model_files.stored(connection) == set().union(*pieces)
    assert len(workers.corpora) == 2
