"""What happens around every handler: its turn, the deadline, the reply and any error."""

import asyncio
import functools
import logging
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec

import aiohttp
import discord

from bot.dispatch.delivery import defer, respond
from bot.views.reply import Reply
from bot.views.text import escape
from data.errors import RefusalError
from data.store.database import is_out_of_space

if TYPE_CHECKING:
    from bot.app import Matinee  # noqa: F401 (it is named in quotes)

log = logging.getLogger(__name__)

Interaction = discord.Interaction["Matinee"]
Options = ParamSpec("Options")

_DEFER_SECONDS = 1.5  # of the 3 that Discord allows, leaving the rest for the network
_EXPIRED = (10062, 10015, 50027)  # the interaction, or its token, is no longer known
_UNDELIVERED = (discord.HTTPException, aiohttp.ClientError, OSError)
APOLOGY = "Sorry, something went wrong on my side. It has been logged; please try again."
_NO_SPACE = "I have run out of storage, so that was not saved. Please tell whoever runs this bot."
BUSY = "I am busy just now, so I have not done that. Please try again in a moment."


async def admit(interaction: Interaction) -> bool:
    """Wait for this interaction's turn, or tell the member that the bot is too busy."""
    bot, member_id = interaction.client, interaction.user.id
    arrived = interaction.extras["arrived"] = perf_counter()

    def observe(_: object) -> None:
        outcome = interaction.extras.get("outcome", "answered")
        for observer in bot.observers:
            observer(_subject(interaction), outcome, perf_counter() - arrived)

    if bot.observers and (task := asyncio.current_task()):
        task.add_done_callback(observe)
    if await bot.admission.enter(interaction.guild_id or member_id, member_id):
        return True
    await _tell(interaction, "busy", BUSY)
    return False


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
        interaction.extras["outcome"] = "late"
    elif isinstance(error, RefusalError):
        await _tell(interaction, "refused", escape(str(error), 900))
    elif is_out_of_space(error):
        log.error("%s failed because the database's disk is full", _subject(interaction))
        await _tell(interaction, "failed", _NO_SPACE)
    else:
        log.error("%s failed", _subject(interaction), exc_info=error)
        await _tell(interaction, "failed", APOLOGY)


async def _tell(interaction: Interaction, outcome: str, text: str) -> None:
    interaction.extras["outcome"] = outcome
    try:
        if interaction.type is not discord.InteractionType.autocomplete:
            await respond(interaction, Reply(text=text, separate=True))
        elif not interaction.response.is_done():
            await interaction.response.autocomplete([])
    except _UNDELIVERED as failure:
        log.warning("Could not report an error in %s: %s", _subject(interaction), failure)


@contextmanager
def _deferring(interaction: Interaction) -> Iterator[None]:
    async def hold() -> None:
        try:
            await defer(interaction)
        except _UNDELIVERED as failure:
            log.warning("Could not defer %s: %s", _subject(interaction), failure)

    def start() -> None:
        interaction.extras["deferral"] = asyncio.create_task(hold())

    queued = perf_counter() - interaction.extras.get("arrived", perf_counter())
    timer = asyncio.get_running_loop().call_later(_DEFER_SECONDS - queued, start)
    try:
        yield
    finally:
        timer.cancel()


def _subject(interaction: Interaction) -> str:
    """Name the command or action for a log, without its options, which can hold a rating."""
    if interaction.command is not None:
        typing = interaction.type is discord.InteractionType.autocomplete
        return f"/{interaction.command.qualified_name}{' suggestions' * typing}"
    return (interaction.custom_id or "an interaction").partition(":")[0]
