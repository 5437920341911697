"""Faults short of a kill. Each check leaves the bot serving, or raises AssertionError."""

import asyncio
import resource
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks import club
from benchmarks.standin.process import BotProcess, launched
from benchmarks.standin.server import Exchange, StandIn
from bot.services.model_folder import current_info
from data.catalogue.title import Title


@dataclass
class _Scene:
    discord: StandIn
    bot: BotProcess
    home: Path
    unrated: list[Title]

    async def rate(self) -> Exchange:
        return await club.rate(self.discord, self.discord.person(0), self.unrated.pop(), 4.0)

    async def stored(self) -> int:
        person = self.discord.person(0)
        return len((await club.stored_ratings(self.home, [person]))[person])

    async def still_serves(self) -> None:
        before, exchange = await self.stored(), await self.rate()
        assert club.was_rated(exchange), exchange.text
        assert await self.stored() == before + 1


async def _corrupt_model(scene: _Scene) -> None:
    assert "will be rebuilt" in scene.bot.output
    await scene.bot.says("Serving the model")


async def _full_disk(scene: _Scene) -> None:
    """Let no file grow, which needs neither root nor a small disk."""
    process, before = psutil.Process(scene.bot.pid), await scene.stored()
    usual = process.rlimit(resource.RLIMIT_FSIZE)
    process.rlimit(resource.RLIMIT_FSIZE, (0, usual[1]))
    refused = await scene.rate()
    assert "run out of storage" in refused.text, refused.text
    listed = await scene.discord.ask(scene.discord.person(0), "ratings")
    assert f"{before} rating" in listed.text, listed.text
    failed = await (await club.refit(scene.discord)).until()
    assert "keeps serving" in failed.text, failed.text
    process.rlimit(resource.RLIMIT_FSIZE, usual)
    assert await scene.stored() == before


async def _dead_worker(scene: _Scene) -> None:
    settings = club.settings_for(scene.home)
    before, refit = current_info(settings), await club.refit(scene.discord)
    (await scene.bot.when(scene.bot.workers))[0].kill()
    assert "MATINEE_CORPUS" in (await refit.until()).text.replace("\\", ""), refit.text
    assert current_info(settings) == before
    await scene.still_serves()
    assert "Refitted" in (await (await club.refit(scene.discord)).until()).text


async def _dropped_gateway(scene: _Scene) -> None:
    gateway = scene.discord.gateway
    gateway.drop()
    assert club.was_rated(await scene.rate())  # sent while it was away, and replayed
    assert (gateway.resumed, gateway.identified) == (1, 1)


async def _lost_session(scene: _Scene) -> None:
    gateway = scene.discord.gateway
    gateway.drop(resumable=False)
    await scene.bot.when(lambda: gateway.has(0))


async def _rate_limit(scene: _Scene) -> None:
    scene.discord.fail_next("/callback", 429, 429)
    assert (await scene.rate()).acknowledged_after > 0.4


async def _server_error(scene: _Scene) -> None:
    scene.discord.fail_next("/callback", 502)
    assert club.was_rated(await scene.rate())


async def _second_copy(scene: _Scene) -> None:
    async with (
        launched(scene.discord, scene.home) as second,
        launched(scene.discord, scene.home, "doctor") as doctor,
    ):
        assert await asyncio.gather(second.ended(), doctor.ended()) == [1, 0], doctor.output
    assert second.output == f"Matinee is already running on {scene.home}. Stop it first.\n"
    assert "The bot is running" in doctor.output


_QUICK = (
    _corrupt_model,
    _full_disk,
    _dead_worker,
    _dropped_gateway,
    _rate_limit,
    _server_error,
    _second_copy,
)


async def survive_all(home: Path, *, quick: bool = False) -> list[str]:
    """Put one process through every mishap in turn, and name them.

    `quick` leaves out the one for which Discord makes a bot wait five seconds.
    """
    checks = _QUICK if quick else (*_QUICK, _lost_session)
    _damage_model(club.settings_for(home).models_folder)
    titles = await club.titles_by_fame(home)
    async with StandIn() as discord, launched(discord, home) as bot:
        await bot.connected()
        scene = _Scene(discord, bot, home, titles)
        for check in checks:
            await check(scene)
            await scene.still_serves()
        assert await bot.stop() == 0
        assert "Traceback" not in bot.output, bot.output
    return [check.__name__.strip("_").replace("_", " ") for check in checks]


def _damage_model(models: Path) -> None:
    """Flip a bit in the largest array of the corpus fit and of the refit."""
    for folder in filter(Path.is_dir, models.iterdir()):
        path = max(folder.glob("*.npy"), key=lambda path: path.stat().st_size)
        content = bytearray(path.read_bytes())
        content[len(content) // 2] ^= 1
        path.unlink()  # it may be a hard link to a file that is not ours to damage
        path.write_bytes(content)
