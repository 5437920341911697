import asyncio

import pytest

from bot.dispatch import admission
from bot.dispatch.admission import Admission
from bot.dispatch.handling import BUSY
from tests.bot.club import text


class Crowd:
    """Handlers that note when they start, and end when `done` is set."""

    def __init__(self):
        self.gate, self.done, self.started = Admission(), asyncio.Event(), []

    async def handle(self, server, member):
        if admitted := await self.gate.enter(server, member):
            self.started.append((server, member))
            await self.done.wait()
        return admitted

    def arrive(self, people):
        return [asyncio.create_task(self.handle(*person)) for person in people]

    async def settle(self):
        for _ in range(100):
            await asyncio.sleep(0)


@pytest.fixture
def crowd(monkeypatch):
    monkeypatch.setattr(admission, "_PATIENCE", 60)
    return Crowd()


async def test_servers_take_turns_and_so_do_their_members(crowd):
    crowd.done.set()
    tasks = crowd.arrive([(1, 10)] * 50 + [(1, 11), (2, 20), (2, 20), (3, 30)])
    assert all(await asyncio.gather(*tasks))
    assert crowd.started[:6] == [(1, 10), (2, 20), (3, 30), (1, 11), (2, 20), (1, 10)]


async def test_slow_handlers_of_one_member_or_server_leave_room(crowd):
    tasks = crowd.arrive([(1, 10)] * 300 + [(2, member) for member in range(100, 400)])
    await crowd.settle()
    tasks += crowd.arrive([(1, 11), (3, 30)])
    await crowd.settle()
    assert crowd.started[-2:] == [(1, 11), (3, 30)]
    assert crowd.gate.running == 4 + 32 + 2
    crowd.done.set()
    assert all(await asyncio.gather(*tasks))


async def test_a_long_wait_ends_in_busy_and_nothing_is_left_behind(crowd, monkeypatch):
    running = crowd.arrive([(1, 10)] * 4)
    await crowd.settle()
    monkeypatch.setattr(admission, "_PATIENCE", 0.01)
    cancelled, refused = crowd.arrive([(1, 10)] * 2)
    await asyncio.sleep(0)
    for task in (cancelled, running[0]):
        await crowd.settle()
        task.cancel()
        assert await refused is False
    crowd.done.set()
    await crowd.settle()
    assert vars(crowd.gate) == vars(Admission())


async def test_draining_waits_for_those_inside_and_admits_nobody(crowd):
    [inside] = crowd.arrive([(1, 10)])
    await crowd.settle()
    draining = asyncio.create_task(crowd.gate.drain(60))
    assert await crowd.arrive([(2, 20)])[0] is False
    assert not draining.done()
    crowd.done.set()
    await draining
    assert inside.result()


async def test_commands_and_buttons_are_told_politely_and_change_nothing(club):
    rated = await club.run(club.alice, "rate", title="matrix", rating=4.0)
    club.env.bot.admission.closed = True
    assert text(await club.run(club.alice, "rate", title="matrix", rating=1.0)) == BUSY
    assert text(await club.press(club.alice, rated, "Undo")) == BUSY
    assert await club.stars(club.alice, "matrix") == 4
