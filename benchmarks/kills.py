"""Killing the bot at random moments, and counting the acknowledged writes that were lost."""

import asyncio
import itertools
import random
import shutil
import signal
import sqlite3
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from time import perf_counter

import psutil

from benchmarks import club
from benchmarks.standin.payloads import Json, Person
from benchmarks.standin.process import BotProcess, launched
from benchmarks.standin.server import StandIn
from data.catalogue.title import Title
from data.store import migrate

ACTIVITIES = ("rating", "importing", "voting", "migrating", "refitting")

_IMPORT_ROWS = 300
_RATINGS = "SELECT member_id, title_id, stars FROM ratings"
_VOTES = "SELECT night_id, member_id, number FROM night_votes"
# Copies the ratings to a new table and drops the old, which is how SQLite alters a column.
_MIGRATION = """
from alembic import op
revision, down_revision = {new!r}, {old!r}
def upgrade():
    print("Migrating", flush=True)
    for _ in range(10):
        with op.batch_alter_table("ratings", recreate="always"):
            pass
    print("Migrated", flush=True)
"""


class Killings:
    """One installation, and everything that its members have been told is stored."""

    def __init__(self, discord: StandIn, home: Path, titles: list[Title], seed: int) -> None:
        self.promised: dict[str, set[tuple[float, ...]]] = {_RATINGS: set(), _VOTES: set()}
        self.lost: set[tuple[float, ...]] = set()
        self.kills: Counter[str] = Counter()
        self.unfinished: Counter[str] = Counter()  # kills that came before the work had ended
        self._discord, self._home, self._titles = discord, home, titles
        self._random = random.Random(seed)
        self._people = (discord.person(number) for number in itertools.count(1))
        self._importers: list[Person] = []
        self._shortlist: Json | None = None
        self._seconds = {"migrating": 0.1, "refitting": 1.0}  # grow to what the work takes
        self._scripts = shutil.copytree(migrate.SCRIPTS, home.with_name(f"{home.name}-migrations"))
        self._format = migrate.formats()[-1]

    async def run(self, activities: Sequence[str]) -> None:
        """Start the bot and kill it during each activity, then start it once more."""
        for activity in [*activities, None]:
            if activity == "migrating":
                self._add_migration()
            async with launched(
                self._discord, self._home, stand_in_migrations=self._scripts
            ) as bot:
                if activity != "migrating":
                    await bot.connected()
                    await self._check()
                if activity is not None:
                    await self._kill_during(activity, bot)

    async def _kill_during(self, activity: str, bot: BotProcess) -> None:
        if activity == "migrating":
            await bot.says("Migrating")
            work = [bot.says("Migrated")]
        elif activity == "refitting":
            work = [(await club.refit(self._discord)).until(), self._keep(self._rate)]
        else:
            step = {"rating": self._rate, "importing": self._import, "voting": self._vote}[activity]
            await step()  # so that every round has a promise to keep
            work = [self._keep(step) for _ in range(1 if activity == "importing" else 6)]
        tasks, started = [asyncio.create_task(each) for each in work], perf_counter()
        span = self._seconds.get(activity, 0.5)
        done, _ = await asyncio.wait(
            tasks, timeout=self._random.uniform(0, span), return_when="FIRST_COMPLETED"
        )
        if activity in self._seconds:
            self._seconds[activity] = perf_counter() - started if done else span * 1.25
        for worker in bot.workers() if self._random.random() < 0.5 else ():
            with suppress(psutil.NoSuchProcess):
                worker.kill()  # as when a container is killed; otherwise it must end by itself
        assert await bot.stop(signal.SIGKILL) == -signal.SIGKILL, bot.output
        self.kills[activity] += 1
        self.unfinished[activity] += not done
        await asyncio.sleep(0.05)  # answers that were already on their way count too
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        for task in done:
            task.result()
        assert "Traceback" not in bot.output, bot.output

    async def _keep(self, step: Callable[[], Awaitable[None]]) -> None:
        while True:
            await step()

    async def _rate(self) -> None:
        person, (title, stars) = next(self._people), self._opinions(1).popitem()
        exchange = await club.rate(self._discord, person, title, stars)
        assert club.was_rated(exchange), exchange.text
        self.promised[_RATINGS].add((person.id, title.id, stars))

    async def _import(self) -> None:
        person, given = next(self._people), self._opinions(_IMPORT_ROWS)
        self._importers.append(person)
        exchange = await club.import_ratings(self._discord, person, given)
        assert club.was_imported(exchange), exchange.text
        self.promised[_RATINGS] |= {(person.id, title.id, stars) for title, stars in given.items()}

    async def _vote(self) -> None:
        person = next(self._people)
        self._shortlist = self._shortlist or await club.open_vote(self._discord, person)
        button = self._random.choice(club.vote_buttons(self._shortlist))
        exchange = await (await self._discord.use(person, self._shortlist, button)).until()
        assert club.was_counted(exchange), exchange.text
        _, _, night, _, number = button["custom_id"].split(":")
        self.promised[_VOTES].add((int(night), person.id, int(number)))

    def _opinions(self, count: int) -> dict[Title, float]:
        titles = self._random.sample(self._titles, count)
        return {title: self._random.randint(1, 10) / 2 for title in titles}

    def _add_migration(self) -> None:
        old, self._format = self._format, f"{int(self._format) + 1:04}"
        script = _MIGRATION.format(old=old, new=self._format)
        (self._scripts / "versions" / f"{self._format}_rebuild.py").write_text(script)

    async def _check(self) -> None:
        """See that the bot, having recovered by itself, answers and has kept every promise."""
        assert (await self._discord.ask(next(self._people), "recommend")).answer["components"]
        path = club.settings_for(self._home).database_file
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as file:
            assert file.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert file.execute("SELECT * FROM alembic_version").fetchall() == [(self._format,)]
            for query, promised in self.promised.items():
                self.lost |= promised - set(file.execute(query))
            sizes = Counter(row[0] for row in file.execute(_RATINGS))
        assert all(sizes[who.id] in (0, _IMPORT_ROWS) for who in self._importers), "half an import"
