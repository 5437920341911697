"""Kill and mistreat the real `matinee run` process, and count what it loses. Linux only.

    python benchmarks/faults.py [--kills 100] [--seed 0]

It needs the `demo` extra, for its corpus. SIGKILL leaves the system's cache intact, so this says
nothing about power cuts.
"""

import argparse
import asyncio
import itertools
import json
import sys
import tempfile
from pathlib import Path

from benchmarks import club, mishaps
from benchmarks.kills import ACTIVITIES, Killings
from benchmarks.standin.server import StandIn
from bot.cli.demo import seed
from bot.services.core import open_core


async def measure(home: Path, kills: int, random_seed: int) -> dict[str, object]:
    """Install a corpus in `home`, then run the mishaps and the kills there."""
    async with open_core(club.settings_for(home)) as core:
        await seed.install_corpus(core, seed.movielens_frame())
        assert await core.models.refit(), core.models.problem
    survived = await mishaps.survive_all(home)
    print(f"Survived: {', '.join(survived)}", flush=True)
    async with StandIn() as discord:
        killings = Killings(discord, home, await club.titles_by_fame(home), random_seed)
        await killings.run(list(itertools.islice(itertools.cycle(ACTIVITIES), kills)))
    for activity, count in killings.kills.items():
        print(f"{activity:10} {count:3} kills, {killings.unfinished[activity]:3} before it ended")
    return {
        "kills": killings.kills.total(),
        "lost": len(killings.lost),
        "acknowledged": sum(map(len, killings.promised.values())),
        "mishaps_survived": len(survived),
    }


def main() -> None:
    """Print the result as a last line of JSON, and fail if anything was lost."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        result = asyncio.run(measure(Path(folder, "home"), arguments.kills, arguments.seed))
    print(json.dumps(result))
    sys.exit(bool(result["lost"]))


if __name__ == "__main__":
    main()
