"""Write a sample of the current format, with rows in every table: python -m tests.data.store.sample

Run it once for each new format, and never again for one that has been released.
"""

import asyncio
import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import simcord

from bot.app import create_bot
from bot.services import corpora
from bot.settings import Settings
from data.catalogue.title import OutsideIds, Title
from data.corpora.rating_set import assemble
from data.store import migrate
from tests.bot.club import Club, buttons
from tests.bot.commands.night.evening import Evening
from tests.engine.made_up import SCALE, made_up

FORMATS = Path(__file__).with_name("formats")
SHEET = b"Title,Year,Rating,Date\nFilm3,,9,2020-01-25\nTwin,,7,\nHome Video,2020,4,\n"


async def play(club):
    alice, bob, admin, evening = club.alice, club.bob, club.admin, Evening(club)
    twins = await club.core.library.confirm([Title(0, "Twin", year) for year in (1980, 2000, 2020)])
    await club.core.library.merge({twins[2].id: twins[1].id})
    await club.run(admin, "admin settings", time_zone="berlin", report_channel=club.channel)
    await club.run(admin, "admin experiment start", compare="reasons shown or hidden")
    await club.run(alice, "rate", title="Film1", rating=4.5)
    await club.run(alice, "import", file=("films.csv", SHEET), scale=10)
    await club.run(alice, "watchlist add", title="Film2")
    await club.press(alice, await club.run(alice, "recommend", avoid="horror"), "Always avoid")
    await club.share(alice)
    await club.env.advance_time(3700)  # for the weekly report
    for ends in (True, False):
        await evening.start(bob)
        await evening.hurry("Open voting")
        await club.press(bob, evening.card, next(b for b in buttons(evening.card) if "2 ·" in b))
        if ends:
            await evening.hurry("Close voting", "We watched it")
            await evening.rate(bob, "· 8/10")
            await evening.hurry("Reveal now")
    await club.restart()
    await club.run(admin, "rate", title="Film1", rating=1.0)
    await club.press(admin, await club.run(admin, "forget"), "Erase everything")


async def write():
    ratings, frame = made_up()
    titles = [
        Title(
            item,
            name,
            1960 + item % 60,
            genres=tuple(filter(None, genres.split("|"))),
            ids=OutsideIds(item),
        )
        for item, name, genres in frame[["item", "title", "genres"]].to_numpy()
    ]
    arrays = {name: ratings[name].to_numpy() for name in ("user", "item", "rating")}
    bot = create_bot(settings := Settings())
    await bot.core.open()
    await corpora.install(bot.core.db, settings, assemble("made-up", arrays, titles, SCALE, 4))
    async with simcord.run(bot, settle_timeout=120) as env:
        await play(club := Club(env))
        with closing(sqlite3.connect(settings.database_file)) as file:
            dump = "\n".join(file.iterdump()) + "\n"
    await club.core.close()
    (FORMATS / f"{migrate.formats()[-1]}.sql").write_text(dump, encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(MATINEE_HOME=folder, MATINEE_WIKIDATA="false")
        os.chdir(folder)  # away from any .env
        os.environ.pop("MATINEE_DATABASE_URL", None)
        asyncio.run(write())
