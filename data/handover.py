"""Handing short work to a thread without paying for trips round the event loop."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from time import perf_counter
from typing import TypeVar

Result = TypeVar("Result")

_LONGEST_HOLD = 0.01  # seconds of such waits after which the loop's other tasks get a turn


class Handover:
    """Waits on the spot for a thread's answer, but never longer than `patience` seconds.

    A plain `await` costs two turns of the loop, which are long when it is busy, and meanwhile the
    thread and the loop take the GIL from each other. Slower work is awaited in the usual way.
    """

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._held = 0.0

    async def run(
        self,
        submit: Callable[[Callable[[], Result]], Awaitable[Result]],
        work: Callable[[], Result],
    ) -> Result:
        """Return `work()`, which `submit` must start on another thread at once."""
        if self._held > _LONGEST_HOLD:
            self._held = 0
            await asyncio.sleep(0)
        results: list[Result] = []
        finished = threading.Lock()
        finished.acquire()

        def signalled() -> Result:
            try:
                results.append(work())
                return results[0]
            finally:
                finished.release()

        started = perf_counter()
        pending = submit(signalled)
        if finished.acquire(timeout=self._patience) and results:
            self._held += perf_counter() - started
            return results[0]
        self._held = 0
        return await pending
