"""Turns at reading and writing members' files, and the files that wait for an answer."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime, timedelta
from typing import NamedTuple

from data.errors import RefusalError
from data.exchange.entries import Answers
from data.exchange.files import MOST_BYTES, File

PATIENCE = timedelta(minutes=15)

_AT_ONCE = 2


class Waiting(NamedTuple):
    """A file that a question was asked about, and the answers so far."""

    ticket: int
    file: File
    answers: Answers
    since: datetime


class Uploads:
    """A waiting file is only ever in memory: it may hold notes that are none of our business."""

    def __init__(self) -> None:
        self._waiting: dict[int, Waiting] = {}
        self._busy: set[int] = set()
        self._turns = asyncio.Semaphore(_AT_ONCE)

    @asynccontextmanager
    async def turn(self, member_id: int) -> AsyncIterator[None]:
        """Let a member work on one file at a time, and everyone on a few."""
        if member_id in self._busy:
            raise RefusalError("I am still working on your last file. Try again when it is done.")
        self._busy.add(member_id)
        try:
            async with self._turns:
                yield
        finally:
            self._busy.discard(member_id)

    def hold(self, member_id: int, file: File, answers: Answers, now: datetime) -> int:
        """Keep a member's file, in place of their last, and give the ticket that claims it."""
        self.drop(member_id)
        room = MOST_BYTES - len(file.content)
        while sum(len(each.file.content) for each in self._waiting.values()) > max(room, 0):
            del self._waiting[next(iter(self._waiting))]
        waiting = self._waiting[member_id] = Waiting(secrets.randbits(32), file, answers, now)
        return waiting.ticket

    def claim(self, member_id: int, ticket: int, now: datetime) -> Waiting:
        """Take a waiting file back."""
        self.expire(now)
        if (waiting := self._waiting.get(member_id)) is None or waiting.ticket != ticket:
            raise RefusalError(
                "I no longer have that file: I keep one only for a few minutes, and not across a "
                "restart. Run /import with it again."
            )
        return self._waiting.pop(member_id)

    def drop(self, member_id: int) -> None:
        """Let go of a member's waiting file."""
        self._waiting.pop(member_id, None)

    def expire(self, now: datetime) -> None:
        """Let go of the files that nobody came back for."""
        self._waiting = {
            member_id: waiting
            for member_id, waiting in self._waiting.items()
            if now - waiting.since < PATIENCE
        }
