"""The life of the real process: log in, get a corpus, serve, and stop cleanly."""

import asyncio
import logging
import signal
from contextlib import suppress

import aiohttp
import discord
from threadpoolctl import threadpool_limits

from bot.app import create_bot
from bot.services import corpus_choice
from bot.settings import Settings, read_settings
from data.errors import RefusalError

log = logging.getLogger(__name__)

_PORTAL = "https://discord.com/developers/applications"


def main() -> None:
    """Serve until SIGTERM or Ctrl-C."""
    settings = read_settings()
    if settings.token is None:
        raise RefusalError(
            f"DISCORD_TOKEN is not set: copy your bot's token from {_PORTAL} into it or into .env."
        )
    logging.basicConfig(
        level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s"
    )
    logging.getLogger("alembic").setLevel(logging.WARNING)
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False  # it plays no sound
    # A reply's products are small, and BLAS threads would only fight the event loop for a core.
    threadpool_limits(1)
    with suppress(asyncio.CancelledError, KeyboardInterrupt):
        asyncio.run(_serve(settings, settings.token.get_secret_value()))
    log.info("Stopped")


async def _serve(settings: Settings, token: str) -> None:
    if serving := asyncio.current_task():
        with suppress(NotImplementedError):  # Windows has no SIGTERM
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, serving.cancel)
    async with create_bot(settings) as bot:
        try:
            await bot.login(token)
        except discord.LoginFailure:
            raise RefusalError(
                f"Discord refused DISCORD_TOKEN: reset it on the Bot page at {_PORTAL}."
            ) from None
        except aiohttp.ClientConnectionError as error:
            raise RefusalError(f"Could not reach Discord: {error}") from None
        print(f"Add Matinee to a server: {bot.invite_link}", flush=True)
        await corpus_choice.install_first(bot.core)
        bot.core.in_background(corpus_choice.upgrade(bot.core))
        await bot.connect()
