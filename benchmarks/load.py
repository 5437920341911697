"""Put the real `matinee run` process under load, beside a bot with trivial handlers. Linux only.

    python benchmarks/load.py [--corpus FOLDER ...] [--count 20000] [--soak 3]

Throughout the measured stretch, refits run back to back and an import starts every five seconds.
This process, which plays Discord and every member, shares the machine with the bot. The last line
is JSON.
"""

import argparse
import asyncio
import gc
import itertools
import json
import random
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from benchmarks import club, synthetic
from benchmarks.standin.payloads import Person
from benchmarks.standin.process import BotProcess, launched
from benchmarks.standin.server import StandIn
from benchmarks.traffic import MIX, Tally, Traffic
from bot.services import corpora
from bot.services.core import open_core
from data.catalogue.title import Title


@dataclass(frozen=True)
class Size:
    """How large a run is."""

    servers: int = 1000
    members: int = 20_000
    ratings: int = 2_000_000
    nights: int = 50
    count: int = 20_000
    at_once: int = 32
    burst: int = 3000
    import_rows: int = 3000
    soak: int = 3


async def install(home: Path, folders: list[Path]) -> None:
    """Install corpora and fit a model on them."""
    async with open_core(club.settings_for(home)) as core:
        for folder in folders:
            await corpora.add(core.db, core.settings, str(folder))
        await core.library.refresh()
        await core.models.open(patience=None)


async def measure(home: Path, size: Size) -> dict[str, float]:
    """Fill an installation with members, and run every stretch against it."""
    titles = await club.titles_by_fame(home)
    async with StandIn(size.servers) as discord:
        people = [discord.person(number, number % size.servers) for number in range(size.members)]
        club.store_histories(home, people, titles, size.ratings // size.members)
        traffic = Traffic(discord, people, titles)
        gc.freeze()
        async with launched(discord, home) as bot:
            await bot.connected()
            await (await club.refit(discord)).until()
            for host in people[: size.nights]:
                traffic.shortlists[host.server_id] = await club.open_vote(discord, host)
            await traffic.steady(size.count // 10, size.at_once)
            figures, tallies = await _stretches(discord, bot, traffic, titles, size)
            assert await bot.stop() == 0
        assert "Traceback" not in bot.output, bot.output
        async with launched(discord, home, "trivial") as trivial:
            await trivial.connected()
            await traffic.steady(size.count // 10, size.at_once)
            most = (await traffic.steady(size.count, size.at_once)).rate
    promised = set().union(*(tally.rated for tally in tallies))
    stored = await club.stored_ratings(home, {person for person, _ in promised})
    outcomes = sum((tally.outcomes for tally in tallies), Counter())
    return figures | {
        "ratings_acknowledged": len(promised),
        "ratings_missing": sum(title_id not in stored[who] for who, title_id in promised),
        "failed": outcomes["failed"],
        "trivial_rate": most,
        "rate_vs_trivial_bot": figures["rate"] / most,
        "late": outcomes["late"],
    }


async def _stretches(
    discord: StandIn, bot: BotProcess, traffic: Traffic, titles: list[Title], size: Size
) -> tuple[dict[str, float], list[Tally]]:
    done, stop = Counter(), asyncio.Event()
    chores = asyncio.gather(
        _refits(discord, done, stop), _imports(discord, titles, size, done, stop)
    )
    mixed = await traffic.steady(size.count, size.at_once)
    stop.set()
    await chores
    for kind in MIX:
        median, worst = (mixed.milliseconds(percentile, kind) for percentile in (50, 99))
        print(f"{kind:13}{len(mixed.seconds[kind]):6} median {median:5.0f} ms  p99 {worst:5.0f} ms")

    burst = await traffic.steady(size.burst, size.burst)
    flood, others = Tally(), asyncio.create_task(traffic.steady(size.count // 20, 2))
    hog = discord.person(size.members - 1)
    await asyncio.gather(*(traffic.one(flood, "why", hog) for _ in range(size.burst // 3)), others)

    soak, memory = [], [bot.megabytes()]
    for _ in range(size.soak):
        soak.append(await traffic.steady(size.count, size.at_once))
        memory.append(bot.megabytes())
    print("Resident MB over the soak:", *map(round, memory))
    figures = {
        "rate": mixed.rate,
        "p99_ms": mixed.milliseconds(99),
        "busy": mixed.outcomes["busy"],
        "refits": done["refits"],
        "imports": done["imports"],
        "burst_answered": burst.outcomes["answered"],
        "burst_busy": burst.outcomes["busy"],
        "others_p99_ms_in_flood": others.result().milliseconds(99),
        "others_busy_in_flood": others.result().outcomes["busy"],
        "soak_rate": soak[-1].rate if soak else 0,
        "soak_growth_mb": memory[-1] - memory[0],
    }
    return figures, [mixed, burst, flood, others.result(), *soak]


async def _refits(discord: StandIn, done: Counter[str], stop: asyncio.Event) -> None:
    while not stop.is_set():
        answer = await (await club.refit(discord)).until(seconds=300)
        assert "Refitted" in answer.text, answer.text
        done["refits"] += 1


async def _imports(
    discord: StandIn, titles: list[Title], size: Size, done: Counter[str], stop: asyncio.Event
) -> None:
    rng = random.Random(0)
    for number in itertools.count(size.members):
        given = {t: rng.randint(1, 10) / 2 for t in rng.sample(titles, size.import_rows)}
        importer = Person(discord.person(number).id, rng.choice(discord.gateway.servers))
        answer = await club.import_ratings(discord, importer, given)
        assert club.was_imported(answer), answer.text
        done["imports"] += 1
        if (await asyncio.wait([asyncio.create_task(stop.wait())], timeout=5))[0]:
            return


def main() -> None:
    """Print the figures, and fail if an interaction was late, failed or was not stored."""
    usual = [synthetic.SHARED / "data" / name for name in ("ml-latest-small", "ml-32m-titles")]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--corpus", type=Path, nargs="+", default=usual)
    parser.add_argument("--count", type=int, default=Size.count, help="interactions a stretch")
    parser.add_argument("--soak", type=int, default=Size.soak, help="stretches at the end")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        asyncio.run(install(home, given.corpus))
        figures = asyncio.run(measure(home, Size(count=given.count, soak=given.soak)))
    print(json.dumps({name: round(value, 3) for name, value in figures.items()}))
    sys.exit(any(figures[name] for name in ("late", "failed", "ratings_missing")))


if __name__ == "__main__":
    main()
