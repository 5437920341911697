from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from bot.dispatch.roll import Roll
from data.errors import RefusalError


class Server:
    id = shard_id = 0

    def __init__(self, size):
        self.members = set(range(size))
        self.now = datetime(2026, 1, 1, tzinfo=UTC)
        self.roll = Roll(lambda: self.now)
        self.requests = 0
        self.silent = False

    async def query_members(self, *, user_ids, limit, cache):
        self.requests += 1
        if self.silent:
            raise TimeoutError
        assert len(user_ids) <= limit <= 100
        return [SimpleNamespace(id=i, display_name=f"m{i}") for i in user_ids if i in self.members]

    async def call(self, ids):
        return await self.roll.call(self, ids)


async def test_two_hundred_members_take_two_requests_and_a_departure_shows_at_once():
    server = Server(200)
    assert len(await server.call(range(200))) == 200
    assert server.requests == 2
    server.members.remove(7)
    assert await server.call([7, 8]) == {8: "m8"}


async def test_a_busy_shard_reuses_answers_and_stays_under_the_gateway_limit():
    server = Server(400)
    for _ in range(100):
        assert len(await server.call(range(200))) == 200
    assert server.requests == 30
    for member_id in range(200, 260):
        assert await server.call([member_id])
    with pytest.raises(RefusalError, match="Try again"):
        await server.call([399])
    assert server.requests == 90
    server.now += timedelta(minutes=1)
    assert await server.call([399])


async def test_silence_is_bridged_by_a_recent_answer_but_never_guessed():
    server = Server(2)
    await server.call([0])
    server.silent = True
    assert await server.call([0]) == {0: "m0"}
    with pytest.raises(RefusalError):
        await server.call([0, 1])
    server.now += timedelta(minutes=10)
    with pytest.raises(RefusalError):
        await server.call([0])
