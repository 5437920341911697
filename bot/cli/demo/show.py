"""The demo: the real bot on simcord, in a folder that is deleted afterwards."""

import asyncio
import gc
import signal
import tempfile
from contextlib import suppress
from pathlib import Path

import discord
import simcord

from bot.app import Matinee, create_bot
from bot.cli.demo import seed
from bot.cli.demo.tour import Cast, give_tour
from bot.settings import Settings
from data.errors import RefusalError

_REGULARS = ("regular", "cinephile", "night-owl", "matinee-fan", "late-show")
_PATIENCE = 300  # seconds that simcord waits for the bot, which may be evaluating or refitting


def main(*, serve: bool, port: int | None) -> None:
    """Give the tour and, with `serve`, keep the page up until interrupted."""
    gc.set_threshold(10_000)
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False  # it plays no sound
    with (
        tempfile.TemporaryDirectory(prefix="matinee-demo-") as home,
        suppress(asyncio.CancelledError, KeyboardInterrupt),
    ):
        # Unlike Settings(), this reads neither the environment nor .env, which name real data.
        settings = Settings.model_construct(home=Path(home), corpus="none", wikidata=False)
        asyncio.run(_show(create_bot(settings), serve, port))


async def _show(bot: Matinee, serve: bool, port: int | None) -> None:
    if showing := asyncio.current_task():
        with suppress(NotImplementedError):  # Windows has no SIGTERM
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, showing.cancel)
    print("Fitting a model on MovieLens ratings (GroupLens, non-commercial use)…", flush=True)
    corpus, (brought, *histories) = seed.take_histories(seed.movielens_frame(), len(_REGULARS) + 1)
    try:
        await bot.core.open()
        await seed.install_corpus(bot.core, corpus)
        async with simcord.run(bot, settle_timeout=_PATIENCE) as env:
            cast = _cast(env)
            bot.owner_ids = {cast.regulars[0].id}
            ids = [member.id for member in cast.regulars]
            await seed.give_histories(bot.core, env.guild.id, ids, histories)
            await env.settle()
            await give_tour(cast, seed.as_spreadsheet(brought))
            if serve:
                await _serve(env, cast, port)
            else:
                print("\nTo type commands yourself: make demo ARGS=--serve")
    finally:
        await bot.core.close()


def _cast(env: simcord.Env) -> Cast:
    env.backend.bot_user.name = "Matinee"
    guild = env.create_guild("Film club")
    admins = guild.create_role("Admins", permissions=discord.Permissions(manage_guild=True))
    return Cast(
        guild.create_text_channel("movie-night", topic="Type / to see what Matinee can do"),
        guild.create_text_channel("last-night"),
        guild.add_member(env.create_user("you"), roles=[admins]),
        guild.add_member(env.create_user("newcomer")),
        [guild.add_member(env.create_user(name), roles=[admins]) for name in _REGULARS],
    )


async def _serve(env: simcord.Env, cast: Cast, port: int | None) -> None:
    viewers = [cast.visitor, *cast.regulars]
    try:
        async with env.preview(cast.channel, viewers=viewers, layout="channel", port=port) as page:
            print(
                f"\nOpen {page.url}\nType / in the message box. “you” has no ratings yet; switch "
                "viewer for a member with a real history. Ctrl-C ends the demo.",
                flush=True,
            )
            await page.wait_closed()
    except (OSError, simcord.SetupError) as error:
        raise RefusalError(f"The demo page could not be served: {error}") from None
