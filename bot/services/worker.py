"""Running heavy work in a process of its own, which returns its memory and can die alone."""

import asyncio
import gc
import inspect
import multiprocessing
import os
import pickle
import signal
import threading
import traceback
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

_KILLED = -9  # the exit code after SIGKILL, which is how the kernel takes memory back

_parent: "Connection[Any, Any] | None" = None


class WorkerDiedError(Exception):
    """The worker ended without an answer. `out_of_memory` is how the kernel's killer looks."""

    def __init__(self, exit_code: int | None) -> None:
        super().__init__(f"the worker process ended with code {exit_code}")
        self.out_of_memory = exit_code == _KILLED


def ran_out_of_memory(error: BaseException) -> bool:
    """Say whether this error from `run_in_worker` means that memory was short."""
    return error.out_of_memory if isinstance(error, WorkerDiedError) else type(error) is MemoryError


async def run_in_worker(
    work: Callable[..., Any],
    *args: Any,
    on_progress: Callable[[Any], Awaitable[None]] | None = None,
) -> Any:
    """Return `work(*args)`, a module-level function or coroutine function, or raise what it did.

    Whatever it passes to `report_progress` reaches `on_progress`. Cancelling kills the process.
    """
    loop = asyncio.get_running_loop()
    context = multiprocessing.get_context("spawn")
    near, far = context.Pipe()
    process = context.Process(target=_serve, args=(far,), daemon=True)
    with far:
        process.start()
    # Its own thread, since a long wait in one of the loop's few would starve their other users.
    thread = ThreadPoolExecutor(1, thread_name_prefix="worker")
    try:
        await loop.run_in_executor(thread, _send, near, (work, args))
        while message := await loop.run_in_executor(thread, _receive, near):
            kind, value = message
            if kind == "result":
                return value
            if kind == "error":
                raise value
            if on_progress is not None:
                await on_progress(value)
        await loop.run_in_executor(thread, process.join)
        raise WorkerDiedError(process.exitcode)
    finally:
        process.kill()
        thread.submit(near.close)
        ended = loop.run_in_executor(thread, process.join)
        thread.shutdown(wait=False)
        await ended


def report_progress(value: Any) -> None:
    """From inside a worker, pass `value` to the caller's `on_progress`."""
    if _parent is not None:
        _parent.send(("progress", value))


def _send(pipe: "Connection[Any, Any]", message: object) -> None:
    with suppress(ConnectionError):  # `_receive` finds out that the worker has died
        pipe.send(message)


def _receive(pipe: "Connection[Any, Any]") -> tuple[str, Any] | None:
    with suppress(EOFError, OSError):
        return pipe.recv()
    return None


def _serve(parent: "Connection[Any, Any]") -> None:
    global _parent
    _parent = parent
    _give_way()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.set_threshold(100_000)  # the work makes many objects and few cycles
    try:
        work, args = parent.recv()
        result = work(*args)
        parent.send(("result", asyncio.run(result) if inspect.iscoroutine(result) else result))
    except Exception as error:
        parent.send(("error", _portable(error)))


def _portable(error: Exception) -> Exception:
    """Give an error that survives the pipe, with the traceback that would not."""
    try:
        copy = (
            MemoryError() if isinstance(error, MemoryError) else pickle.loads(pickle.dumps(error))
        )
    except Exception:
        copy = RuntimeError(f"{type(error).__name__}: {error}")
    copy.add_note(traceback.format_exc())
    return copy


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
