"""Time /start, /taste, /watchlist and /similar, pictures included, without Discord's round trips.

    python benchmarks/discovery.py FOLDER [FOLDER ...]

Each folder is installed as a corpus. One member has 10 ratings and 10 titles to watch; the other
has 10,000 and 1,000. The last line is JSON, in milliseconds.
"""

import argparse
import asyncio
import json
import statistics
import tempfile
from collections.abc import Awaitable, Callable
from itertools import islice
from pathlib import Path
from time import perf_counter

import numpy as np

from bot.commands.taste import first_page, second_page
from bot.services import corpora, lists, onboarding, similar
from bot.services.caller import Caller
from bot.services.core import Core, open_core
from bot.services.onboarding import Place, Section
from bot.settings import Settings
from data.catalogue.series import SeriesOrder
from data.corpora import read
from data.store import marks, ratings


async def median_ms(work: Callable[[], Awaitable[object]]) -> float:
    """Give the median time of seven calls, after one that pays for imports."""
    times = []
    for _ in range(8):
        started = perf_counter()
        await work()
        times.append(perf_counter() - started)
    return round(statistics.median(times[1:]) * 1000, 1)


async def give_history(core: Core, member_id: int, rated: int, wanted: int) -> None:
    """Rate the best-known titles but 200, around the crowd's stars, and list the next ones."""
    known = sorted(core.library.catalogue, key=lambda title: -title.public_count)[200:]
    crowd = np.array([title.public_stars or 3.5 for title in known[:rated]])
    stars = (np.random.default_rng(0).normal(crowd, 0.8) * 2).round().clip(1, 10) / 2
    now = core.clock()
    given = [ratings.Rating(t.id, s, now) for t, s in zip(known, stars.tolist(), strict=False)]
    listed = [marks.Marked(marks.Mark.WATCHLIST, t.id, now) for t in known[rated : rated + wanted]]
    async with core.db.write() as connection:
        await ratings.put(connection, member_id, given)
        await marks.put(connection, member_id, listed)


async def time_member(core: Core, rated: int, wanted: int) -> dict[str, float]:
    """Time each use case for one member."""
    caller, famous = Caller(rated), core.library.catalogue.well_known[0]
    await give_history(core, caller.member_id, rated, wanted)
    uses = {
        "start_screen": lambda: onboarding.screen_at(core, caller, Place(Section.FILMS, 0)),
        "taste": lambda: first_page(core, caller),
        "taste_tree": lambda: second_page(core, caller),
        "watchlist": lambda: lists.page(core, caller, marks.Mark.WATCHLIST, 0),
        "similar": lambda: similar.similar(core, caller, famous),
    }
    return {f"{name}_{rated}": await median_ms(work) for name, work in uses.items()}


async def measure(settings: Settings, folders: list[Path]) -> dict[str, float]:
    """Install the corpora, fit a model and time everything."""
    async with open_core(settings) as core:
        for folder in folders:
            await corpora.install(core.db, settings, read(folder))
        await core.library.refresh()
        await core.models.open(patience=None)
        catalogue, started = core.library.catalogue, perf_counter()
        order, ranked = SeriesOrder(catalogue), [title.id for title in catalogue.well_known]
        found = {"titles": len(catalogue), "series_index": round((perf_counter() - started) * 1000)}
        found["series_offers"] = await median_ms(
            lambda: core.compute(lambda: list(islice(order.offers(ranked, (), ()), 30)))
        )
        return found | await time_member(core, 10, 10) | await time_member(core, 10_000, 1000)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    chosen = parser.parse_args().folders
    with tempfile.TemporaryDirectory() as home:
        scratch = Settings(home=Path(home), database_url=None, backups=None)
        print(json.dumps(asyncio.run(measure(scratch, chosen))))
