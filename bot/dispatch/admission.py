"""Deciding whose interaction runs next, so that no member or server can starve the rest."""

import asyncio
from collections import Counter, deque

_PATIENCE = 1.0  # seconds in the queue; Discord allows 3 in all, the network included
_MOST_PER_MEMBER = 4
_MOST_PER_SERVER = 32
_MOST_IN_ALL = 256


class Admission:
    """A queue in which servers take turns, and within each server its members do.

    Whoever has waited too long is turned away while there is still time to tell them.
    """

    def __init__(self) -> None:
        # Both levels are in the order of their turns. A direct message's server is its member.
        self._waiting: dict[int, dict[int, deque[asyncio.Future[bool]]]] = {}
        self._members: Counter[int] = Counter()
        self._servers: Counter[int] = Counter()
        self._scheduled = False
        self.running = 0
        self.closed = False

    async def enter(self, server_id: int, member_id: int) -> bool:
        """Wait for a turn, which lasts until the calling task ends. False means "busy"."""
        task, loop = asyncio.current_task(), asyncio.get_running_loop()
        if self.closed or task is None:
            return False
        turn: asyncio.Future[bool] = loop.create_future()
        self._waiting.setdefault(server_id, {}).setdefault(member_id, deque()).append(turn)
        timer = loop.call_later(_PATIENCE, self._turn_away, server_id, member_id, turn)

        def leave(_: object) -> None:
            if not turn.cancelled() and turn.result():
                self._count(server_id, member_id, -1)
                self._schedule()

        task.add_done_callback(leave)
        self._schedule()
        admitted = await turn
        timer.cancel()
        return admitted

    async def drain(self, seconds: float) -> None:
        """Admit no newcomer, and give those already here this long to finish."""
        self.closed = True
        for _ in range(round(seconds * 50)):
            if not self.running and not self._waiting:
                return
            await asyncio.sleep(0.02)

    def _schedule(self) -> None:
        if self._waiting and not self._scheduled:
            self._scheduled = True
            asyncio.get_running_loop().call_soon(self._admit)

    def _admit(self) -> None:
        """Start one in each turn of the event loop, so that those under way finish first."""
        self._scheduled = False
        if self.running >= _MOST_IN_ALL or (chosen := self._next()) is None:
            return
        server_id, member_id = chosen
        members = self._waiting[server_id] = self._waiting.pop(server_id)
        turn = members.setdefault(member_id, members.pop(member_id))[0]
        self._remove(server_id, member_id, turn)
        if not turn.cancelled():
            self._count(server_id, member_id, 1)
            turn.set_result(True)
        self._schedule()

    def _next(self) -> tuple[int, int] | None:
        for server_id, members in self._waiting.items():
            if self._servers[server_id] < _MOST_PER_SERVER:
                for member_id in members:
                    if self._members[member_id] < _MOST_PER_MEMBER:
                        return server_id, member_id
        return None

    def _turn_away(self, server_id: int, member_id: int, turn: asyncio.Future[bool]) -> None:
        if turn in self._waiting.get(server_id, {}).get(member_id, ()):
            self._remove(server_id, member_id, turn)
            if not turn.cancelled():
                turn.set_result(False)

    def _remove(self, server_id: int, member_id: int, turn: asyncio.Future[bool]) -> None:
        members = self._waiting[server_id]
        members[member_id].remove(turn)
        if not members[member_id]:
            del members[member_id]
        if not members:
            del self._waiting[server_id]

    def _count(self, server_id: int, member_id: int, step: int) -> None:
        self.running += step
        for counter, key in ((self._servers, server_id), (self._members, member_id)):
            counter[key] += step
            if not counter[key]:
                del counter[key]
