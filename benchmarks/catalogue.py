"""Time and score title search and matching on MovieLens 32M's 87,585 titles.

    python benchmarks/catalogue.py FOLDER_WITH_MOVIES_CSV [KNOWN_TITLES_CSV]

KNOWN_TITLES_CSV has the columns name, year and movieId: titles as other sites spell them. The
last line printed is JSON.
"""

import argparse
import asyncio
import csv
import io
import json
import random
import string
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.utils import default_process

from bot.services import corpora
from bot.services.caller import Caller
from bot.services.core import Core, open_core
from bot.services.imports import import_file
from bot.services.library import Library, Viewer
from bot.settings import Settings
from data.catalogue.catalogue import Catalogue
from data.catalogue.matching import Mention, match_all
from data.catalogue.names import key
from data.catalogue.title import Title
from data.exchange.files import File

SUGGESTIONS = 25
IMPORT_ROWS = 3000
UNKNOWN_SHARE = 0.25  # the most, in real exports, that were newer than the catalogue


def misspell(name: str, rng: random.Random) -> str:
    """Drop, add, change or swap one letter."""
    at, letter = rng.randrange(max(1, len(name) - 1)), rng.choice(string.ascii_lowercase)
    before, here, following, rest = name[:at], name[at], name[at + 1 : at + 2], name[at + 2 :]
    slips = (following, here + letter + following, letter + following, following + here)
    return before + rng.choice(slips) + rest


async def autocomplete(library: Library, count: int, rng: random.Random) -> dict[str, float]:
    """Put the same texts to `Library.suggest` and to a RapidFuzz scan of every name."""
    titles = list(library.catalogue)
    scanned = [default_process(title.name) for title in titles]
    ways = {
        "prefixes": lambda name: name[: rng.randint(1, len(name))],
        "typos": lambda name: misspell(name, rng),
        "whole_names": lambda name: name,
    }
    figures = {}
    print("texts        who        median ms   p99 ms   title offered")
    for way, typed in ways.items():
        seconds = {"Matinee": [], "RapidFuzz": []}
        offered = dict.fromkeys(seconds, 0)
        for title in rng.sample(titles, count):
            text = typed(title.name.lower())
            start = time.perf_counter()
            ours = await library.suggest(Viewer(1), text, SUGGESTIONS)
            between = time.perf_counter()
            theirs = process.extract(
                default_process(text), scanned, scorer=fuzz.WRatio, limit=SUGGESTIONS
            )
            seconds["RapidFuzz"].append(time.perf_counter() - between)
            seconds["Matinee"].append(between - start)
            offered["Matinee"] += title in ours
            offered["RapidFuzz"] += any(titles[place] is title for *_, place in theirs)
        p99 = {}
        for who, each in seconds.items():
            median, p99[who] = 1000 * np.percentile(each, [50, 99])
            print(f"{way:12} {who:10} {median:9.2f} {p99[who]:8.2f} {offered[who] / count:15.1%}")
        figures[f"{way}_p99_speedup"] = round(p99["RapidFuzz"] / p99["Matinee"], 1)
    return figures


async def letterboxd_import(core: Core, rng: random.Random) -> dict[str, float]:
    """Import a file with no ids, a quarter of whose rows the catalogue lacks."""
    dated = [title for title in core.library.catalogue if title.year]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["Date", "Name", "Year", "Letterboxd URI", "Rating"])
    for row, title in enumerate(rng.sample(dated, IMPORT_ROWS)):
        name, year = title.name, title.year
        if row < UNKNOWN_SHARE * IMPORT_ROWS:  # in a crowded year, where near names cost most
            name, year = f"{name} {rng.choice(dated).name}", 2018
        writer.writerow(["2026-01-01", name, year, "", rng.randint(1, 10) / 2])
    start = time.perf_counter()
    result = await import_file(core, Caller(1), File("ratings.csv", text.getvalue().encode()))
    seconds = time.perf_counter() - start
    counts = ", ".join(f"{number} {status}" for status, number in result.counts.items())
    print(f"Import of {IMPORT_ROWS} rows: {seconds:.2f} s ({counts})")
    return {"import_seconds": round(seconds, 2)}


def matching(titles: Sequence[Title], known: Path) -> dict[str, float]:
    """Score the matcher with the right titles in the catalogue, and then without them."""
    with known.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    mentions = [Mention(row["name"], int(row["year"]) if row["year"] else None) for row in rows]
    answers = [int(row["movieId"]) for row in rows]
    found = zip(match_all(Catalogue(titles), mentions), answers, strict=True)
    verdicts = [match.title.ids.movielens == answer for match, answer in found if match.title]
    removed = set(answers)
    rest = Catalogue(title for title in titles if title.ids.movielens not in removed)
    mistaken = sum(
        key(mention.name) not in map(key, match.title.names)
        for mention, match in zip(mentions, match_all(rest, mentions), strict=True)
        if match.title
    )
    counts = {
        "matched_rightly": verdicts.count(True),
        "matched_wrongly": verdicts.count(False),
        "mistaken_when_absent": mistaken,
    }
    for what, number in counts.items():
        print(f"{what.replace('_', ' ')}: {number} of {len(rows)} ({number / len(rows):.2%})")
    return {what: round(number / len(rows), 4) for what, number in counts.items()}


async def main(folder: Path, known: Path | None, count: int) -> None:
    """Install the titles in a temporary home and measure."""
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=Path(home), database_url=None, wikidata=False)
        async with open_core(settings) as core:
            await corpora.add(core.db, settings, str(folder))
            start = time.perf_counter()
            await core.library.refresh()
            figures = {"load_seconds": round(time.perf_counter() - start, 2)}
            print(f"{len(core.library.catalogue)} titles load in {figures['load_seconds']} s")
            figures |= await autocomplete(core.library, count, rng)
            figures |= await letterboxd_import(core, rng)
            if known:
                figures |= matching(list(core.library.catalogue), known)
    print(json.dumps(figures))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("known", type=Path, nargs="?")
    parser.add_argument("--texts", type=int, default=200, help="texts of each sort")
    arguments = parser.parse_args()
    asyncio.run(main(arguments.folder, arguments.known, arguments.texts))
