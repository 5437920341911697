"""What happens around every handler: the deadline, the reply and any error."""

import asyncio
import functools
import logging
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec

import discord

from bot.dispatch.delivery import defer, respond
from bot.views.reply import Reply
from bot.views.text import escape
from data.errors import RefusalError

if TYPE_CHECKING:
    from bot.app import Matinee

log = logging.getLogger(__name__)

Interaction = discord.Interaction["Matinee"]
Options = ParamSpec("Options")

_DEFER_SECONDS = 1.5  # of the 3 that Discord allows, leaving the rest for the network
_EXPIRED = (10062, 10015, 50027)  # the interaction, or its token, is no longer known
_APOLOGY = "Sorry, something went wrong on my side. It has been logged; please try again."


def replies(
    handler: Callable[Concatenate[Interaction, Options], Awaitable[Reply | None]],
) -> Callable[Concatenate[Interaction, Options], Coroutine[Any, Any, None]]:
    """Turn a function that returns a `Reply` into a slash command's callback."""

    @functools.wraps(handler)
    async def callback(
        interaction: Interaction, /, *args: Options.args, **options: Options.kwargs
    ) -> None:
        await answer(interaction, lambda: handler(interaction, *args, **options))

    return callback


async def answer(interaction: Interaction, work: Callable[[], Awaitable[Reply | None]]) -> None:
    """Send what `work` returns, deferring first if it is slow. None means that it has answered."""
    try:
        with _deferring(interaction):
            reply = await work()
        if reply is not None:
            await respond(interaction, reply)
    except Exception as error:
        await report(interaction, error)


async def report(interaction: Interaction, error: Exception) -> None:
    """Route an error by who is at fault: a member gets told what to do, a bug gets logged."""
    if isinstance(error, discord.HTTPException) and error.code in _EXPIRED:
        log.warning("The reply to %s came too late for Discord", _subject(interaction))
        return
    if isinstance(error, RefusalError):
        text = escape(str(error), 900)
    else:
        log.error("%s failed", _subject(interaction), exc_info=error)
        text = _APOLOGY
    try:
        if interaction.type is not discord.InteractionType.autocomplete:
            await respond(interaction, Reply(text=text, separate=True))
        elif not interaction.response.is_done():
            await interaction.response.autocomplete([])
    except discord.HTTPException as failure:
        log.warning("Could not report an error in %s: %s", _subject(interaction), failure)


@contextmanager
def _deferring(interaction: Interaction) -> Iterator[None]:
    async def hold() -> None:
        try:
            await defer(interaction)
        except discord.HTTPException as failure:
            log.warning("Could not defer %s: %s", _subject(interaction), failure)

    def start() -> None:
        interaction.extras["deferral"] = asyncio.create_task(hold())

    timer = asyncio.get_running_loop().call_later(_DEFER_SECONDS, start)
    try:
        yield
    finally:
        timer.cancel()


def _subject(interaction: Interaction) -> str:
    """Name the command or action for a log, without its options, which can hold a rating."""
    if interaction.command is not None:
        return f"/{interaction.command.qualified_name}"
    return str((interaction.data or {}).get("custom_id", "an interaction")).partition(":")[0]
