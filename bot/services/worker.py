"""Running heavy work in a process of its own, which returns its memory and can die alone."""

import asyncio
import inspect
import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Awaitable, Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

_parent: "Connection[Any, Any] | None" = None


class WorkerDiedError(Exception):
    """The worker ended without an answer. `out_of_memory` is how the kernel's killer looks."""

    def __init__(self, exit_code: int | None) -> None:
        super().__init__(f"the worker process ended with code {exit_code}")
        self.out_of_memory = exit_code == -9


async def run_in_worker(
    work: Callable[..., Any],
    *args: Any,
    on_progress: Callable[[Any], Awaitable[None]] | None = None,
) -> Any:
    """Return `work(*args)`, a module-level function or coroutine function, or raise what it did.

    Whatever it passes to `report_progress` reaches `on_progress`. Cancelling kills the process.
    """
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_serve, args=(sender, work, args), daemon=True)
    with sender:
        await asyncio.to_thread(process.start)
    try:
        while message := await asyncio.to_thread(_receive, receiver):
            kind, value = message
            if kind == "result":
                return value
            if kind == "error":
                raise value
            if on_progress is not None:
                await on_progress(value)
        await asyncio.to_thread(process.join)
        raise WorkerDiedError(process.exitcode)
    finally:
        process.kill()
        await asyncio.to_thread(process.join)


def report_progress(value: Any) -> None:
    """From inside a worker, pass `value` to the caller's `on_progress`."""
    if _parent is not None:
        _parent.send(("progress", value))


def _receive(receiver: "Connection[Any, Any]") -> tuple[str, Any] | None:
    with suppress(EOFError):
        return receiver.recv()
    return None


def _serve(sender: "Connection[Any, Any]", work: Callable[..., Any], args: tuple[Any, ...]) -> None:
    global _parent
    _parent = sender
    _give_way()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        result = work(*args)
        sender.send(("result", asyncio.run(result) if inspect.iscoroutine(result) else result))
    except Exception as error:
        error.add_note(traceback.format_exc())
        sender.send(("error", error))


def _give_way() -> None:
    """Let the bot have the processor first, handle Ctrl-C, and be the last to die for memory."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(AttributeError, OSError):
        os.nice(10)
        Path("/proc/self/oom_score_adj").write_text("1000")


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
