import logging
from types import SimpleNamespace

import pytest

from bot.services import corpus_choice
from bot.services.core import open_core
from bot.services.corpus_choice import LARGE, SMALL
from bot.services.worker import WorkerDiedError
from bot.settings import Settings
from data.errors import RefusalError


@pytest.fixture
def machine(monkeypatch, caplog):
    """A machine with the small corpus, whose every attempt at an install is killed."""
    state = SimpleNamespace(memory=8e9, disk=50e9, names=[SMALL], attempts=[], error=None)

    async def killed(work, settings, source, progress):
        state.attempts.append(source)
        raise state.error or WorkerDiedError(-9)

    monkeypatch.setattr(corpus_choice, "run_in_worker", killed)
    monkeypatch.setattr(corpus_choice, "spare_memory", lambda: state.memory)
    monkeypatch.setattr(corpus_choice, "_installed_names", lambda settings: state.names)
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=state.disk))
    caplog.set_level(logging.INFO)
    return state


@pytest.mark.parametrize(
    ("setting", "changes", "reason"),
    [
        (SMALL, {}, f"MATINEE_CORPUS is {SMALL}"),
        ("auto", {"memory": 1.5e9}, "3 GB of memory and 1.5 GB is spare"),
        ("auto", {"disk": 2e9}, "4 GB of disk and 2.0 GB is spare"),
        ("auto", {"names": ["anime"]}, "that is what is installed"),
    ],
)
async def test_staying_is_logged_with_its_reason(machine, caplog, setting, changes, reason):
    vars(machine).update(changes)
    async with open_core(Settings(corpus=setting)) as core:
        await corpus_choice.upgrade(core)
    assert reason in caplog.text
    assert not machine.attempts


async def test_an_install_killed_for_memory_says_what_to_set_and_is_not_repeated(machine, caplog):
    for _ in range(2):
        async with open_core(Settings(corpus="auto")) as core:
            await corpus_choice.upgrade(core)
        assert f"set MATINEE_CORPUS={SMALL}" in caplog.messages[-1]
    assert machine.attempts == [LARGE]


async def test_a_failed_download_stops_only_a_bot_with_no_corpus(machine, errors_logged):
    machine.error = RefusalError("No route.")
    async with open_core(Settings(corpus="anime")) as core:
        await corpus_choice.install_first(core)
        assert errors_logged.pop().getMessage() == "No route."
        machine.names = []
        with pytest.raises(RefusalError, match="No route"):
            await corpus_choice.install_first(core)


@pytest.mark.parametrize(
    ("files", "spare"),
    [
        ({"memory.max": "9000\n", "memory.stat": "anon 2000\nfile 6000\n"}, 7000),
        ({"memory/memory.limit_in_bytes": "9000", "memory/memory.stat": "total_rss 1000"}, 8000),
        ({"memory.max": "max\n", "memory.stat": "anon 2000\n"}, 50_000),
    ],
)
def test_spare_memory_respects_a_container_limit(tmp_path, monkeypatch, files, spare):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=50_000))
    (tmp_path / "memory").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert corpus_choice.spare_memory(tmp_path) == spare
