import asyncio
import shutil
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from bot.services import evaluation
from bot.services.evaluation import Request, Subject, evaluate_installed, evaluate_server
from bot.services.worker import WorkerDiedError
from bot.views.evaluation import message
from data.errors import RefusalError
from data.store import ratings, servers
from engine.evaluation.plan import Plan
from engine.evaluation.splits import Protocol

HERE, ELSEWHERE = 1, 2
QUICK = Plan(("baseline", "popular"), most_tested=30)


async def join(core, server_id, members, *, sharing=0, each=40, first=1):
    """Give a server members who rate well-known films at random, one a day."""
    known = sorted(core.library.catalogue, key=lambda title: -title.public_count)[:200]
    start = datetime(2025, 1, 1, tzinfo=UTC)
    async with core.db.write() as connection:
        for member_id in range(first, first + members):
            rng = np.random.default_rng(member_id)
            given = [
                ratings.Rating(known[at].id, rng.integers(5, 11).item() / 2, start + timedelta(day))
                for day, at in enumerate(rng.permutation(200)[:each])
            ]
            await ratings.put(connection, member_id, given)
            await servers.set_sharing(connection, server_id, member_id, member_id < first + sharing)


async def run(core, server_id=HERE, plan=QUICK, **fields):
    return await evaluate_installed(core.settings, Request(plan, **fields), print, server_id)


@pytest.mark.parametrize(
    ("members", "sharing", "each", "subject", "tested"),
    [
        (5, 0, 40, Subject.MEMBERS, 5),
        (4, 3, 40, Subject.SHARING_MEMBERS, 3),
        (4, 2, 40, Subject.CORPUS_INSTEAD, 30),
        (6, 6, 10, Subject.CORPUS_INSTEAD, 30),
        (0, 0, 0, Subject.CORPUS_INSTEAD, 30),
    ],
)
async def test_private_members_are_pooled_from_five_up(
    core, members, sharing, each, subject, tested
):
    await join(core, HERE, members, sharing=sharing, each=each)
    report = await run(core)
    assert (report.subject, report.evaluation.tested) == (subject, tested)
    said = (await message.result(report)).text
    assert ("too few ratings" in said) == (subject is Subject.CORPUS_INSTEAD)


async def test_another_server_changes_nothing_and_no_title_is_named(core):
    await join(core, HERE, 5)
    before = await run(core)
    await join(core, ELSEWHERE, 7, first=100)
    after = await run(core)
    assert_frame_equal(before.evaluation.by_length, after.evaluation.by_length)
    assert before.evaluation.table.rmse.equals(after.evaluation.table.rmse)
    assert before.evaluation.ratings == after.evaluation.ratings

    reply = await message.result(after)
    everything = f"{reply.text} {reply.embed.to_dict()} {reply.files[-1].content}"
    assert not [title.label for title in core.library.catalogue if title.label in everything]


@pytest.mark.parametrize(("protocol", "hidden"), [(Protocol.BY_TIME, 40), (Protocol.GIVEN_N, 125)])
async def test_other_protocols_test_members_too(core, protocol, hidden):
    await join(core, HERE, 5)
    report = await run(core, plan=Plan(("baseline",), protocol=protocol))
    assert (report.subject, report.evaluation.hidden) == (Subject.MEMBERS, hidden)


async def test_a_large_corpus_is_sampled_and_labelled_but_members_are_not(core):
    await join(core, HERE, 5)
    report = await run(core, most_ratings=5000)
    assert report.evaluation.ratings <= 5000 + 200
    assert report.evaluation.hidden == 40
    assert "a random sample of raters" in (await message.result(report)).embed.fields[-1].value


async def test_without_a_corpus_members_alone_will_do_if_there_are_enough(core):
    shutil.rmtree(core.settings.corpora_folder)
    await join(core, HERE, 4)
    for server_id in (HERE, None):
        with pytest.raises(RefusalError, match=r"(?i)no corpus is installed"):
            await run(core, server_id)
    await join(core, HERE, 5)
    assert (await run(core)).subject is Subject.MEMBERS
    assert (await run(core, None)).evaluation.ratings == 200


async def test_one_run_at_a_time_and_each_server_waits_out_its_own_cooldown(core, monkeypatch):
    started, release = asyncio.Event(), asyncio.Event()

    async def worker(*args, on_progress):
        started.set()
        await release.wait()
        raise WorkerDiedError(-9)

    async def evaluate(server_id, complaint):
        with pytest.raises(RefusalError, match=complaint):
            await evaluate_server(core, server_id, QUICK, lambda *news: asyncio.sleep(0))

    monkeypatch.setattr(evaluation, "run_in_worker", worker)
    first = asyncio.create_task(evaluate(HERE, "out of memory"))
    await started.wait()
    await evaluate(ELSEWHERE, "running already")
    release.set()
    await first
    await evaluate(HERE, "Try again in 5 min")
    await evaluate(ELSEWHERE, "out of memory")
    later = core.clock() + evaluation.COOLDOWN
    monkeypatch.setattr(core, "clock", lambda: later)
    await evaluate(HERE, "out of memory")
