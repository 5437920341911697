"""Work that a feature does on a timer, or when Discord reports an event."""

import functools
import logging
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

from discord.ext import tasks

if TYPE_CHECKING:
    from bot.app import Matinee

log = logging.getLogger(__name__)

Work = Callable[["Matinee"], Awaitable[None]]
Listener = TypeVar("Listener", bound=Callable[..., Awaitable[None]])

_JOBS: list[tuple[Work, float, bool, bool]] = []
_LISTENERS: list[Callable[..., Awaitable[None]]] = []


def job(*, seconds: float, at_start: bool = False, leader: bool = False) -> Callable[[Work], Work]:
    """Run `work(bot)` that often once connected. A failure is logged and the next run goes on.

    Where several processes serve the bot, each runs it and should skip the servers that
    `bot.serves` denies. With `leader`, for the installation's own chores, only one runs it.
    """

    def register(work: Work) -> Work:
        _JOBS.append((work, seconds, at_start, leader))
        return work

    return register


def listener(handler: Listener) -> Listener:
    """Call `handler(bot, ...)` on the discord.py event that it is named after."""
    _LISTENERS.append(handler)
    return handler


def start_jobs(bot: "Matinee") -> list[tasks.Loop[Any]]:
    """Attach every listener to `bot` and start every job."""
    for handler in _LISTENERS:
        bot.add_listener(functools.partial(handler, bot), handler.__name__)  # type: ignore[arg-type]
    return [
        _start(bot, work, seconds, at_start)
        for work, seconds, at_start, leader in _JOBS
        if bot.core.settings.leads or not leader
    ]


def _start(bot: "Matinee", work: Work, seconds: float, at_start: bool) -> tasks.Loop[Any]:
    @tasks.loop(seconds=seconds)
    async def repeat() -> None:
        if repeat.current_loop == 0 and not at_start:
            return
        await bot.wait_until_ready()
        try:
            await work(bot)
        except Exception:
            log.exception("The %s job failed", work.__name__)

    repeat.start()
    return repeat
