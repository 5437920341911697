"""Time every command, button and command-line call, and start-up, through the real process.

    python benchmarks/commands.py [--corpus FOLDER ...]

One member has 10 ratings and one 10,000 (or nine tenths of a smaller catalogue), in a server of 200
others. Commands come from the bot's own list and buttons from its replies, so a new one is timed
without being named here. The last line is JSON.
"""

import argparse
import asyncio
import json
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

import pandas as pd

from benchmarks import club, load, synthetic
from benchmarks.standin import payloads
from benchmarks.standin.payloads import Json, Person
from benchmarks.standin.process import eventually, launched
from benchmarks.standin.server import Exchange, StandIn
from bot.dispatch.handling import APOLOGY

HISTORIES = (10, 10_000)
REPEATS = 5
# They fit a model, and have figures of their own.
_FITTING = {"admin evaluate", "admin refit"}
_LEFT_ALONE = {
    "forget",
    "night-cancel",
    "night-leave",
    "night-not-watched",
    "stop-sharing",
    "sharing",
}
_WITH_CHART = ("why", "taste")


class Walk:
    """One member's times, in milliseconds, by command or by the action of a button."""

    def __init__(self, discord: StandIn, person: Person, friend: Person) -> None:
        self.times: dict[str, list[float]] = defaultdict(list)
        self._discord, self._person, self._friend = discord, person, friend

    async def everything(self) -> None:
        """Run each command, press what it offers, and play a night through."""
        extra = {"match": {"member": self._friend}, "pick": {"member": self._friend}}
        for _ in range(REPEATS):
            for name, options in _leaves(self._discord.commands):
                if name not in _FITTING:
                    asked = await self._discord.ask(
                        self._person, name, **options, **extra.get(name, {})
                    )
                    await self._explore(f"/{name}", asked)
            await self._explore("/match (everyone)", await self._discord.ask(self._person, "match"))
            for typed in ("t", "the god", "lord of teh rings"):
                await self._explore(
                    "suggestions",
                    await (await self._discord.type(self._person, "rate", typed)).until(),
                )
            for _ in range(4):
                await self._night()

    async def _night(self) -> None:
        for message in list(self._discord.messages.values())[-3:]:
            await self._press_all(message, skip={"night-hurry"})
        newest = (
            m for m in reversed(self._discord.messages.values()) if club.control(m, "night-hurry")
        )
        if message := next(newest, None):
            await self._press(message, club.control(message, "night-hurry"))
            await asyncio.sleep(0.3)  # for the next post

    async def _explore(self, name: str, exchange: Exchange) -> None:
        assert APOLOGY not in exchange.text, name
        self.times[name].append(1000 * (exchange.answered_after or exchange.acknowledged_after))
        if "id" in (exchange.answer or {}):
            await self._press_all(exchange.answer)

    async def _press_all(self, message: Json, skip: set[str] = frozenset()) -> None:
        for control in payloads.controls_of(message):
            action = control["custom_id"].partition(":")[0]
            fresh = len(self.times.get(action, ())) < REPEATS and not control.get("disabled")
            if fresh and action not in _LEFT_ALONE | skip:
                await self._press(message, control)

    async def _press(self, message: Json, control: Json) -> None:
        values = [option["value"] for option in control.get("options", ())[:1]]
        pressed = await self._discord.use(self._person, message, control, *values)
        await eventually(lambda: pressed.acknowledged_after)
        if not control["custom_id"].startswith("night-hurry"):  # its answer is the next post
            await pressed.until()
        await self._explore(control["custom_id"].partition(":")[0], pressed)


def _leaves(commands: list[Json], above: str = "") -> Iterator[tuple[str, Json]]:
    """Give each command's name with values for its required options."""
    for command in commands:
        name, options = f"{above}{command['name']}", command.get("options", [])
        if any(option["type"] in (1, 2) for option in options):
            yield from _leaves(options, f"{name} ")
            continue
        required = (option for option in options if option.get("required"))
        yield (
            name,
            {
                o["name"]: o["choices"][0]["value"] if o.get("choices") else "amadeus 1984"
                for o in required
            },
        )


async def command_line(discord: StandIn, home: Path, person: Person) -> dict[str, float]:
    """Time each call from start to exit, in milliseconds."""
    file, times = home.parent / f"{person.id}.zip", {}
    calls = {
        "--help": [],
        "search": ["the matrix"],
        "corpus list": [],
        "doctor": [],
        "backup": [],
        "export": [str(file), "--user", str(person.id)],
        "recommend": [str(file)],
        "import": [str(file), "--user", str(person.id + 10**6)],
    }
    for name, arguments in calls.items():
        started = perf_counter()
        async with launched(discord, home, *name.split(), *arguments) as call:
            assert await call.ended() == 0, call.output
            times[f"matinee {name}"] = 1000 * (perf_counter() - started)
    return times


async def measure(home: Path) -> pd.DataFrame:
    """Give the median milliseconds, with a column for each length of history."""
    titles, columns = await club.titles_by_fame(home), {}
    async with StandIn() as discord:
        people = {rated: discord.person(1 + 2 * n) for n, rated in enumerate(HISTORIES)}
        others = [discord.person(number) for number in range(101, 301)]
        club.store_histories(home, others, titles, 300)
        for rated, person in people.items():
            club.store_histories(home, [person], titles, min(rated, len(titles) * 9 // 10), 0)
        for rated, person in people.items():
            async with launched(discord, home) as bot:
                await bot.connected()
                await discord.ask(person, "recommend")
                started = {"start-up to first picks": 1000 * (perf_counter() - bot.started_at)}
                await (await club.refit(discord)).until()
                walk = Walk(discord, person, others[0])
                await walk.everything()
            medians = {name: statistics.median(times) for name, times in walk.times.items()}
            columns[rated] = medians | started | await command_line(discord, home, person)
    return pd.DataFrame(columns).sort_values(HISTORIES[-1])


def main() -> None:
    """Print every time, and the slowest replies of each sort."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    small = synthetic.SHARED / "data/ml-latest-small"
    parser.add_argument("--corpus", type=Path, nargs="+", default=[small])
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        asyncio.run(load.install(home, parser.parse_args().corpus))
        table = asyncio.run(measure(home))
    print(table.round().to_string())
    replies = table[~table.index.str.match("matinee|start-up")]
    charts = replies.index.str.contains("|".join(_WITH_CHART))
    summary = {
        f"{name}_ms_{rated}": round(figures[rated])
        for name, figures in (
            ("median", replies[~charts].median()),
            ("slowest", replies[~charts].max()),
            ("slowest_chart", replies[charts].max()),
        )
        for rated in HISTORIES
    }
    print(json.dumps({"replies": len(replies), **summary}))


if __name__ == "__main__":
    main()
