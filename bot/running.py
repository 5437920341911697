"""The life of the real process: log in, get a corpus, serve, and stop cleanly."""

import asyncio
import gc
import logging
import signal
from contextlib import AsyncExitStack, suppress

import aiohttp
import discord
from threadpoolctl import threadpool_limits

from bot.app import Matinee, create_bot
from bot.logs import start_logging
from bot.services import corpus_choice, instance
from bot.settings import PORTAL, Settings, read_settings
from data.errors import RefusalError

log = logging.getLogger(__name__)

_REFUSED = f"Discord refused DISCORD_TOKEN: reset it on the Bot page at {PORTAL}."
_MORE_SHARDS = "Discord wants more shards: set MATINEE_SHARD_COUNT to one for each 1,000 servers."
_CLOSE_CODES = {4004: _REFUSED, 4010: _MORE_SHARDS, 4011: _MORE_SHARDS}
_DRAIN_SECONDS = 5  # Docker kills after 10


def main() -> None:
    """Serve until SIGTERM or Ctrl-C."""
    settings = read_settings()
    token = settings.usable_token()
    start_logging(settings)
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False  # it plays no sound
    with suppress(asyncio.CancelledError, KeyboardInterrupt):
        asyncio.run(_serve(settings, token))
    log.info("Stopped")


async def _serve(settings: Settings, token: str) -> None:
    async with AsyncExitStack() as stack:
        _stop_on_sigterm()
        await stack.enter_async_context(instance.serving(settings))
        bot = await stack.enter_async_context(create_bot(settings))
        if settings.health_port is not None:
            from bot.health import health_port

            port = health_port(bot, settings.health_host, settings.health_port)
            await stack.enter_async_context(port)
        await _log_in(bot, token)
        print(f"Add Matinee to a server: {bot.invite_link}", flush=True)
        if settings.leads:
            await corpus_choice.install_first(bot.core)
            bot.core.in_background(corpus_choice.upgrade(bot.core))
        _tune_for_serving()
        stack.push_async_callback(bot.admission.drain, _DRAIN_SECONDS)
        try:
            await bot.connect()
        except discord.ConnectionClosed as closed:
            reason = f"Discord closed the connection with code {closed.code}."
            raise RefusalError(_CLOSE_CODES.get(closed.code, reason)) from None


def _stop_on_sigterm() -> None:
    serving = asyncio.current_task()

    def stop() -> None:
        if serving is not None and not serving.cancelling():
            serving.cancel()

    with suppress(NotImplementedError):  # Windows has no SIGTERM
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop)


async def _log_in(bot: Matinee, token: str) -> None:
    try:
        await bot.login(token)
    except discord.LoginFailure:
        raise RefusalError(_REFUSED) from None
    except discord.HTTPException as error:
        cause = " ".join(str(error).split())[:300]
        raise RefusalError(f"Discord would not let the bot start: {cause}") from None
    except (aiohttp.ClientError, TimeoutError) as error:
        raise RefusalError(f"Could not reach Discord: {str(error) or 'no answer'}") from None


def _tune_for_serving() -> None:
    # A reply's products are small, and BLAS threads would only fight the event loop for a core.
    # Workers start afresh, so a corpus fit still has every core.
    threadpool_limits(1)
    # The titles and the imported code live for good, and each full collection would walk them.
    gc.freeze()
    gc.set_threshold(10_000)
