import os

import pytest

from bot.services.worker import WorkerDiedError, ran_out_of_memory, report_progress, run_in_worker


class AwkwardError(Exception):
    def __init__(self, first, second):
        super().__init__(f"{first} and {second}")


def report_then_fail():
    report_progress("half")
    raise AwkwardError("this", "that")


async def test_progress_arrives_and_so_does_an_error_that_cannot_be_pickled():
    steps = []

    async def note(step):
        steps.append(step)

    with pytest.raises(RuntimeError, match="AwkwardError: this and that") as failure:
        await run_in_worker(report_then_fail, on_progress=note)
    assert steps == ["half"]
    assert "report_then_fail" in failure.value.__notes__[0]


async def test_a_death_is_told_from_a_lack_of_memory():
    with pytest.raises(WorkerDiedError, match="code 3") as death:
        await run_in_worker(os._exit, 3)
    with pytest.raises(MemoryError) as shortage:
        await run_in_worker(bytes, 1 << 60)
    assert [ran_out_of_memory(each.value) for each in (death, shortage)] == [False, True]
