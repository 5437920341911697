"""Time the server lists, erasure and backups on a large installation.

    python benchmarks/sharing.py [--members 20000]

200 members share, with 500 ratings each except one with 10,000; the rest have 100 each.
"""

import argparse
import asyncio
import json
import sqlite3
import statistics
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from time import perf_counter

import numpy as np

from bot.services import backups, erasure, matches, restoring, server_lists, sharing
from bot.services.caller import Caller
from bot.services.core import open_core
from bot.settings import Settings
from data.catalogue.title import Title
from data.store import erasures

TITLES, SHARERS, SERVER = 20_000, range(1, 201), 1
NOW = datetime.now(UTC)


def fill(path: Path, members: int) -> None:
    """Store ratings from the last year, most of them of the same few titles, as real ones are."""
    random = np.random.default_rng(0)
    fame = np.log(1 / (np.arange(TITLES) + 20))
    with closing(sqlite3.connect(path)) as connection, connection:
        for member in range(1, members + 1):
            size = 10_000 if member == 1 else 500 if member in SHARERS else 100
            titles = np.argpartition(-fame - random.gumbel(size=TITLES), size)[:size] + 1
            stars = random.integers(1, 11, size) / 2
            times = ((NOW.timestamp() - random.random(size) * 365 * 86400) * 1000).astype(int)
            connection.executemany(
                "INSERT INTO ratings (member_id, title_id, stars, at, source) "
                f"VALUES ({member}, ?, ?, ?, 'discord')",
                zip(titles.tolist(), stars.tolist(), times.tolist(), strict=True),
            )


async def milliseconds(work: Callable[[], Awaitable[object]], repeats: int = 5) -> float:
    """Give the median time of a call."""
    times = []
    for _ in range(repeats):
        started = perf_counter()
        await work()
        times.append(perf_counter() - started)
    return round(statistics.median(times) * 1000, 1)


async def measure(settings: Settings, members: int) -> dict[str, float]:
    """Time each use case, without Discord's round trips."""
    usual, keen = Caller(2, SERVER), Caller(1, SERVER)
    async with open_core(settings) as core:
        await core.library.confirm(
            [Title(0, f"Film {n:05}", 1900 + n % 120) for n in range(TITLES)]
        )
        fill(settings.database_file, members)
        for member_id in SHARERS:
            await sharing.choose(core, SERVER, member_id, True)
        month = server_lists.Period.MONTH
        uses = {
            "top": lambda: server_lists.top(core, usual, SHARERS, 0),
            "trending": lambda: server_lists.trending(core, usual, SHARERS, month),
            "title_ratings": lambda: sharing.stars_given(core, SERVER, 1),
            "closest": lambda: matches.closest(core, usual.member_id, SHARERS),
            "closest_10000": lambda: matches.closest(core, keen.member_id, SHARERS),
            "compare_10000": lambda: matches.compare(core, usual, keen.member_id),
            "privacy_10000": lambda: sharing.holdings(core, keen.member_id),
        }
        found = {name: await milliseconds(work) for name, work in uses.items()}

        async def erase() -> None:
            async with core.db.write() as connection:
                await erasures.erase(connection, "member", keen.member_id)

        path = settings.home / "copy.db"
        found["backup"] = await milliseconds(
            lambda: asyncio.to_thread(backups.take, settings, NOW, "", path), 1
        )
        found["erase_10000"] = await milliseconds(erase, 1)
        found["scrub"] = await milliseconds(lambda: erasure.scrub(core), 1)
    found["restore"] = await milliseconds(lambda: restoring.restore(settings, path, NOW), 1)
    return found | {"database_mb": round(settings.database_file.stat().st_size / 1e6)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--members", type=int, default=20_000)
    size = max(parser.parse_args().members, len(SHARERS))
    with tempfile.TemporaryDirectory() as home:
        scratch = Settings(home=Path(home), database_url=None, backups=None)
        print(json.dumps(asyncio.run(measure(scratch, size))))
