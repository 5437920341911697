"""Members' traffic for the load benchmark: a mix of interactions, and what became of each."""

import asyncio
import random
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate
from time import perf_counter

import numpy as np

from benchmarks import club
from benchmarks.standin.payloads import Json, Person
from benchmarks.standin.server import DEADLINE, Exchange, StandIn
from bot.dispatch.handling import APOLOGY, BUSY
from bot.services.library import Library
from data.catalogue.title import Title

# Out of 100 things that members do. Each of the first three is typed with four suggestions.
_DEEDS = {"rate": 45, "predict": 12, "why": 5, "recommend": 15, "vote": 23}
MIX = {"autocomplete": 4 * sum(_DEEDS[name] for name in ("rate", "predict", "why")), **_DEEDS}


@dataclass
class Tally:
    """What became of some interactions. A late one was not acknowledged within Discord's 3 s."""

    seconds: dict[str, list[float]] = field(default_factory=lambda: {kind: [] for kind in MIX})
    outcomes: Counter[str] = field(default_factory=Counter)
    rated: set[tuple[Person, int]] = field(default_factory=set)
    elapsed: float = 0.0

    @property
    def rate(self) -> float:
        """Real answers a second: "busy" is not one."""
        return self.outcomes["answered"] / self.elapsed

    def milliseconds(self, percentile: float, kind: str | None = None) -> float:
        """Give a percentile of the time to an answer."""
        times = self.seconds[kind] if kind else np.concatenate(list(self.seconds.values()))
        return 1000 * float(np.percentile(times, percentile))


class Traffic:
    """Draws members, titles and interactions. Well-known titles come up most."""

    def __init__(
        self, discord: StandIn, people: Sequence[Person], titles: Sequence[Title], seed: int = 0
    ) -> None:
        self.shortlists: dict[int, Json] = {}  # by server: the message of a night's open vote
        self._discord, self._people, self._titles = discord, people, titles
        self._fame = list(accumulate(1 / (place + 100) for place in range(len(titles))))
        self._random = random.Random(seed)

    async def steady(self, count: int, at_once: int, seconds: float = 120) -> Tally:
        """Keep `at_once` interactions waiting, until `count` are sent or the time is up."""
        tally, started, left = Tally(), perf_counter(), iter(range(count))

        async def one_after_another() -> None:
            while next(left, None) is not None and perf_counter() - started < seconds:
                await self.one(tally)

        await asyncio.gather(*(one_after_another() for _ in range(at_once)))
        tally.elapsed = perf_counter() - started
        return tally

    async def one(
        self, tally: Tally, kind: str | None = None, person: Person | None = None
    ) -> None:
        """Send an interaction, wait for its answer and count it."""
        kind = kind or self._random.choices(list(MIX), list(MIX.values()))[0]
        person = person or self._random.choice(self._people)
        [title] = self._random.choices(self._titles, cum_weights=self._fame)
        stars = self._random.randint(1, 10) / 2
        exchange = await self._send(kind, person, title, stars)
        with suppress(TimeoutError):
            await exchange.until(seconds=DEADLINE + 0.1)
        if exchange.acknowledged_after is None:
            tally.outcomes["late"] += 1
            return
        await exchange.until()
        tally.seconds[kind].append(exchange.answered_after)
        if BUSY in exchange.text or exchange.answer.get("choices") == []:
            tally.outcomes["busy"] += 1
        else:
            tally.outcomes["failed" if APOLOGY in exchange.text else "answered"] += 1
        if kind == "rate" and club.was_rated(exchange):
            tally.rated.add((person, title.id))

    async def _send(self, kind: str, person: Person, title: Title, stars: float) -> Exchange:
        discord = self._discord
        if kind == "autocomplete":
            typed = title.name.lower().removeprefix("the ")[: self._random.randint(2, 14)]
            return await discord.type(person, "rate", typed)
        if kind == "vote":
            server, message = self._random.choice(list(self.shortlists.items()))
            button = self._random.choice(club.vote_buttons(message))
            return await discord.use(Person(person.id, server), message, button)
        options = {} if kind == "recommend" else {"title": Library.token(title)}
        return await discord.command(
            person, kind, **options, **({"rating": stars} if kind == "rate" else {})
        )
