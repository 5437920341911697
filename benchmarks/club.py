"""What the benchmarks do as members, and how they tell that it worked."""

import csv
import io
import sqlite3
import time
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.standin import payloads
from benchmarks.standin.payloads import Json, Person
from benchmarks.standin.process import eventually
from benchmarks.standin.server import Exchange, StandIn
from bot.services.core import open_core
from bot.services.library import Library
from bot.services.storage import open_database
from bot.settings import Settings
from data.catalogue.title import Title
from data.store.tastes import taste_of


def settings_for(home: Path) -> Settings:
    """Give the settings of a SQLite installation, whatever the environment says."""
    return Settings(home=home, database_url=None, shards=None, backups=None, wikidata=False)


async def titles_by_fame(home: Path) -> list[Title]:
    """List an installation's titles, the most rated first."""
    async with open_core(settings_for(home)) as core:
        titles = [title for title in core.library.catalogue if not title.adult]
    return sorted(titles, key=lambda title: -title.public_count)


async def stored_ratings(home: Path, people: Iterable[Person]) -> dict[Person, dict[int, float]]:
    """Read people's ratings from the database."""
    async with open_database(settings_for(home)) as db, db.read() as connection:
        return {person: (await taste_of(connection, person.id)).ratings for person in people}


def by_rater(ratings: pd.DataFrame) -> dict[object, dict[int, float]]:
    """Turn rows into histories."""
    return {
        user: dict(zip(rows["item"].tolist(), rows["rating"].tolist(), strict=True))
        for user, rows in ratings.groupby("user", observed=True)
    }


def store_histories(
    home: Path, people: Sequence[Person], titles: Sequence[Title], mean: int, spread: float = 1.0
) -> None:
    """Give people ratings from the last year, `mean` each, mostly of the first of `titles`.

    Lengths are log-normal, so a few have many; a `spread` of 0 gives everyone the same number.
    """
    rng, now = np.random.default_rng([len(people), mean]), int(time.time() * 1000)
    lengths = rng.lognormal(0, spread, len(people))
    lengths = np.ceil(lengths * mean / lengths.mean()).astype(int)
    ids = np.array([title.id for title in titles])
    crowd = np.array([title.public_stars or 3.5 for title in titles])
    with closing(sqlite3.connect(settings_for(home).database_file)) as file, file:
        for person, length in zip(people, lengths.tolist(), strict=True):
            known = min(len(ids), 2000 + 10 * length)
            chances = 1 / (np.arange(known) + 100)
            places = rng.choice(known, min(length, known), False, chances / chances.sum())
            stars = (2 * rng.normal(crowd[places], 0.8)).round().clip(1, 10) / 2
            times = now - rng.integers(365 * 86_400_000, size=len(places))
            file.executemany(
                "INSERT INTO ratings (member_id, title_id, stars, at, source) "
                f"VALUES ({person.id}, ?, ?, ?, 'discord')",
                zip(ids[places].tolist(), stars.tolist(), times.tolist(), strict=True),
            )
            file.execute(
                "INSERT INTO memberships (server_id, member_id, sharing) VALUES (?, ?, ?)",
                (person.server_id, person.id, person.id % 2),
            )


def control(message: Json, action: str) -> Json | None:
    """Find the first of a message's buttons or menus that runs this action."""
    controls = payloads.controls_of(message)
    return next((c for c in controls if c.get("custom_id", "").startswith(f"{action}:")), None)


async def rate(discord: StandIn, person: Person, title: Title, stars: float) -> Exchange:
    """Rate a title as picked from the suggestions, and wait for the answer."""
    return await discord.ask(person, "rate", title=Library.token(title), rating=stars)


def was_rated(exchange: Exchange) -> bool:
    """Say whether the bot has told the member that their rating is stored."""
    return control(exchange.answer or {}, "undo-rating") is not None


async def import_ratings(discord: StandIn, person: Person, stars: dict[Title, float]) -> Exchange:
    """Upload ratings as a MovieLens export, and wait for the answer."""
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(["movie_id", "imdb_id", "tmdb_id", "rating", "average_rating", "title"])
    writer.writerows([t.ids.movielens, "", "", given, 3, t.label] for t, given in stars.items())
    upload = discord.upload(f"movielens-ratings-{person.id}.csv", file.getvalue().encode())
    return await discord.ask(person, "import", file=upload)


def was_imported(exchange: Exchange) -> bool:
    """Say whether the bot has told the member that their file is stored."""
    return control(exchange.answer or {}, "import-undo") is not None


async def open_vote(discord: StandIn, host: Person) -> Json:
    """Start a night, close its joining, and give the message with the shortlist's buttons."""
    await discord.ask(host, "night start", closes="2 days")
    closed = await discord.ask(host, "night close")
    channel = str(payloads.channel_of(host.server_id))

    def posted() -> Json | None:
        here = (m for m in reversed(discord.messages.values()) if m["channel_id"] == channel)
        return next((message for message in here if vote_buttons(message)), None)

    try:
        return await eventually(posted, 20)
    except TimeoutError:
        raise AssertionError(f"No shortlist was posted after: {closed.text}") from None


def vote_buttons(message: Json) -> list[Json]:
    """List the buttons that rank a title."""
    return [c for c in payloads.controls_of(message) if ":rank:" in c.get("custom_id", "")]


def was_counted(exchange: Exchange) -> bool:
    """Say whether the bot has told the member that their ballot is stored."""
    return "Saved" in exchange.text


async def refit(discord: StandIn) -> Exchange:
    """Ask for a refit as the operator, without waiting for it."""
    operator = Person(payloads.OWNER, discord.gateway.servers[0])
    return await discord.command(operator, "admin refit")
