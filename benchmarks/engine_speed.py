"""The engine's speed: beside its peers, as the ratings grow, and at MovieLens 32M's size.

    python benchmarks/engine.py                  beside myFM and LensKit; needs the `bench` extra
    python benchmarks/engine.py --growth         synthetic sets of 0.1, 1 and 10 million ratings
    python benchmarks/engine.py --large FOLDER   a corpus such as benchmarks/synthetic.py writes

The last line is JSON. The two that measure memory need Linux.
"""

import argparse
import asyncio
import json
import statistics
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

import engine
from benchmarks import club, engine_peers, synthetic
from benchmarks.standin.process import launched
from benchmarks.standin.server import StandIn
from bot.services import corpora as installing
from bot.services import fitting
from bot.services.core import open_core
from bot.services.storage import open_database
from bot.services.worker import run_in_worker
from bot.settings import Settings
from data import corpora
from engine.evaluation.splits import Protocol, split

LENGTH = 30
LISTS = 300
GROWTH = (100_000, 1_000_000, 10_000_000)
MEMBERS = 200


def milliseconds(work: Callable[[Any], object], cases: Iterable[Any]) -> list[float]:
    """Time one call for each case."""
    times = []
    for case in cases:
        start = perf_counter()
        work(case)
        times.append(1000 * (perf_counter() - start))
    return times


def beside_peers(data: Path) -> dict[str, float]:
    """Fit on the same four fifths of the ratings, and list picks for the same raters."""
    figures = {}
    for name in ("ml-latest-small", "anime"):
        rated = corpora.read(data / name)
        [part], titles = split(rated.ratings, Protocol.HOLD_OUT), rated.frame()
        train = part.train[["user", "item", "rating"]]
        start = perf_counter()
        model = engine.fit(train, titles, rated.scale)
        seconds = perf_counter() - start
        if name == "ml-latest-small":
            theirs = engine_peers.myfm_fit_seconds(train, titles)
            print(f"{name}: fit {seconds:.1f} s, myFM {theirs:.1f} s")
            figures["fit_speedup_vs_myfm"] = theirs / seconds
        figures[f"recommend_speedup_{name}"] = _list_speedup(name, model, train)
    slower = min(value for key, value in figures.items() if key.startswith("recommend"))
    return figures | {"recommend_speedup_vs_lenskit_userknn": slower}


def _list_speedup(name: str, model: engine.Hybrid, train: pd.DataFrame) -> float:
    histories, peer = club.by_rater(train), engine_peers.lenskit_user_knn(train)
    raters = np.random.default_rng(0).permutation(list(histories))[:LISTS].tolist()
    ours, theirs = [], []
    for start in range(0, len(raters), 20):  # in turns, so that both meet the same machine
        some = raters[start : start + 20]
        ours += milliseconds(lambda user: model.recommend(histories[user], LENGTH, user), some)
        theirs += milliseconds(peer, some)
    own, other = statistics.median(ours), statistics.median(theirs)
    print(f"{name}: a list {own:.2f} ms, LensKit's user k-NN {other:.2f} ms")
    return other / own


def _peak_megabytes() -> float:
    """Give this process's peak. `getrusage` would count that of the process that started it."""
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def _fit_file(path: Path) -> tuple[float, float]:
    ratings, titles = pd.DataFrame(dict(np.load(path))), synthetic.read_titles()
    start = perf_counter()
    engine.fit(ratings, titles)
    return perf_counter() - start, _peak_megabytes()


async def growth(scratch: Path) -> dict[str, float]:
    """Fit each size in a process of its own, over the same 87,585 titles."""
    figures = {}
    for count in GROWTH:
        np.savez(scratch / "ratings.npz", **synthetic.make_ratings(synthetic.read_titles(), count))
        seconds, peak = await run_in_worker(_fit_file, scratch / "ratings.npz")
        figures |= {f"seconds_{count}": seconds, f"peak_mb_{count}": peak}
    return figures


async def _install(settings: Settings, folder: Path) -> float:
    async with open_database(settings) as db:
        await installing.add(db, settings, str(folder))
    return _peak_megabytes()


async def _fit_corpus(settings: Settings) -> float:
    async with open_core(settings) as core:
        now = core.clock()
    await fitting.fit_model(settings, now, corpora.fingerprint(settings.corpora_folder))
    return _peak_megabytes()


async def large(home: Path, folder: Path) -> dict[str, float]:
    """Install and fit a corpus as the bot does, add members, and start the real process on it."""
    settings, figures = club.settings_for(home), {}
    for step, work in (("install", (_install, settings, folder)), ("fit", (_fit_corpus, settings))):
        start = perf_counter()
        figures[f"{step}_peak_mb"] = await run_in_worker(*work)
        figures[f"{step}_seconds"] = perf_counter() - start
        print(f"{step}: {figures[f'{step}_seconds']:.0f} s", flush=True)
    async with StandIn() as discord:
        people = [discord.person(number) for number in range(MEMBERS)]
        club.store_histories(home, people, await club.titles_by_fame(home), mean=300)
        async with open_core(settings, with_model=True) as core:
            start = perf_counter()
            assert await core.models.refit(), core.models.problem
            figures["refit_seconds"] = perf_counter() - start
            tastes, model = [await core.taste(person.id) for person in people], core.models.current
            times = milliseconds(lambda t: model.recommend(t.ratings, LENGTH, t.member_id), tastes)
            figures["list_ms"], figures["list_p90_ms"] = np.percentile(times, [50, 90])
        async with launched(discord, home) as bot:
            await bot.connected()
            await discord.ask(people[0], "recommend")
            figures["first_reply_seconds"] = perf_counter() - bot.started_at
            for person in people:
                await discord.ask(person, "recommend")
                await discord.ask(person, "why", title="the matrix 1999")
            figures["serving_mb"] = bot.megabytes()
    return figures


def main() -> None:
    """Run the part that the arguments choose."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--growth", action="store_true")
    parser.add_argument("--large", type=Path, metavar="FOLDER")
    parser.add_argument("--home", type=Path, help="an empty folder to keep --large's result in")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if given.large:
            figures = asyncio.run(large(given.home or Path(scratch, "home"), given.large))
        elif given.growth:
            figures = asyncio.run(growth(Path(scratch)))
        else:
            figures = beside_peers(synthetic.SHARED / "data")
    print(json.dumps({name: round(float(value), 2) for name, value in figures.items()}))
