"""Checking an installation without changing it or contacting Discord."""

import asyncio
import difflib
import os
import shutil
from collections.abc import AsyncIterator, Iterator
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from dotenv import dotenv_values
from sqlalchemy.exc import DBAPIError

import engine
from bot.services import backups, instance, memory_guard
from bot.services.model_folder import current_info
from bot.settings import Settings, read_settings
from data import corpora
from data.corpora.downloads import SOURCES
from data.errors import RefusalError
from data.store import migrate
from data.store.database import Database

_LITTLE_DISK = 200 * 10**6
_OLD_BACKUP = timedelta(days=2)


class Grade(StrEnum):
    """A fault needs the operator. A note mends itself, or is only advice."""

    OK = "ok"
    NOTE = "note"
    FAULT = "fault"


class Finding(NamedTuple):
    """What one check found and, unless all is well, what to do."""

    grade: Grade
    subject: str
    text: str


_Verdict = tuple[Grade, str]


async def examine() -> list[Finding]:
    """Run every check that the earlier ones leave possible."""
    try:
        settings = read_settings()
    except RefusalError as refusal:
        return [Finding(Grade.FAULT, "settings", str(refusal))]
    findings = [Finding(grade, "settings", text) for grade, text in _settings(settings)]
    for subject, check in (("storage", _storage), ("corpus", _corpus), ("model", _model)):
        try:
            async for grade, text in check(settings):
                findings.append(Finding(grade, subject, text))
        except RefusalError as refusal:
            findings.append(Finding(Grade.FAULT, subject, str(refusal)))
    return findings


def _settings(settings: Settings) -> Iterator[_Verdict]:
    try:
        token = settings.usable_token()
        instance.check_shards(settings)
    except RefusalError as refusal:
        yield Grade.FAULT, str(refusal)
    else:
        if token.count(".") == 2:
            yield Grade.OK, "DISCORD_TOKEN is set. `matinee run` shows whether Discord takes it."
        else:
            advice = "Copy the one on the Bot page, not the client secret or public key."
            yield Grade.FAULT, f"DISCORD_TOKEN does not look like a bot's token. {advice}"
    known = [f"MATINEE_{name.upper()}" for name in Settings.model_fields if name != "token"]
    for name in sorted({*os.environ, *dotenv_values(".env")}):
        if name.upper().startswith("MATINEE_") and name.upper() not in known:
            near = difflib.get_close_matches(name.upper(), known, 1, cutoff=0.85)
            guess = f" Did you mean {near[0]}?" if near else ""
            yield Grade.NOTE, f"{name} is not a setting, so it does nothing.{guess}"


async def _storage(settings: Settings) -> AsyncIterator[_Verdict]:
    home = settings.home.absolute()
    existing = next(folder for folder in (home, *home.parents) if folder.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK | os.X_OK):
        raise RefusalError(
            f"{existing} is not a folder that this user can write. Set MATINEE_HOME."
        )
    free = shutil.disk_usage(existing).free
    if free < _LITTLE_DISK:
        yield Grade.FAULT, f"Only {free / 1e6:.0f} MB is free for {home}. Make room on that disk."
    else:
        yield Grade.OK, f"The home is {home}, with {free / 1e9:.1f} GB free."
    if not _has_database(settings):
        yield Grade.NOTE, "There is no database yet. `matinee run` creates it."
        return
    async with instance.unopened(settings) as db:
        if migrate.is_behind(await db.stored_format()):
            yield Grade.NOTE, "The database's format is older. `matinee run` migrates it."
        if db.is_sqlite:
            await _check_pages(db)
    running = "running" if await instance.is_running(settings) else "not running"
    yield Grade.OK, f"The {'SQLite' if db.is_sqlite else 'PostgreSQL'} database answers."
    yield Grade.OK, f"The bot is {running}."
    if db.is_sqlite:
        for verdict in _file_and_backups(settings):
            yield verdict


async def _check_pages(db: Database) -> None:
    try:
        async with db.read() as connection:
            sound = (await connection.exec_driver_sql("PRAGMA quick_check(1)")).scalar() == "ok"
    except DBAPIError:
        sound = False
    if not sound:
        raise RefusalError("The database is damaged. Stop the bot and run `matinee restore`.")


def _file_and_backups(settings: Settings) -> Iterator[_Verdict]:
    file = settings.database_file
    if os.name == "posix" and file.stat().st_mode & 0o077:
        yield Grade.FAULT, f"Other users may read the database. Run `chmod 600 {file}`."
    newest = next(iter(backups.listed(settings)), None)
    if newest is None or datetime.now(UTC) - newest.taken_at > _OLD_BACKUP:
        yield Grade.NOTE, "There is no recent backup. Run `matinee backup`; the bot does so daily."
    else:
        yield Grade.OK, f"The newest backup is from {newest.taken_at:%Y-%m-%d %H:%M} UTC."


async def _corpus(settings: Settings) -> AsyncIterator[_Verdict]:
    if not settings.leads:
        yield Grade.OK, "Only the process with shard 0 needs a corpus."
        return
    installed = corpora.installed(settings.corpora_folder)
    await asyncio.to_thread(corpora.load_ratings, settings.corpora_folder)  # refuses damage
    for corpus in installed:
        unused = f", but {corpus.superseded_by} is used instead" if corpus.superseded_by else ""
        yield Grade.OK, f"{corpus.name} has {corpus.ratings:,} ratings{unused}."
    wanted = settings.corpus
    if not _names_a_corpus(wanted):
        advice = f"Set it to a path, auto, none or one of {', '.join(SOURCES)}."
        yield Grade.NOTE if installed else Grade.FAULT, f"MATINEE_CORPUS names nothing. {advice}"
    elif not installed and wanted == "none":
        yield Grade.NOTE, "None, so picks will be poor. Run `matinee corpus add ml-latest-small`."
    elif not installed:
        yield Grade.NOTE, "None is installed yet. `matinee run` installs one."


def _names_a_corpus(setting: str) -> bool:
    named = setting in ("auto", "none") or setting.lower() in SOURCES
    return named or Path(setting).expanduser().exists()


async def _model(settings: Settings) -> AsyncIterator[_Verdict]:
    maker = "`matinee run` fits one." if settings.leads else "It comes from the leading process."
    installed = corpora.fingerprint(settings.corpora_folder)
    info = current_info(settings)
    stale = settings.leads and (info is None or info.corpus != installed)
    if stale and await _too_big(settings, installed):
        yield Grade.FAULT, f"The last fit ran out of memory. {memory_guard.ADVICE}"
    elif info is None:
        yield Grade.NOTE, f"There is no model yet. {maker}"
    else:
        try:
            await asyncio.to_thread(engine.load, settings.models_folder / info.folder)
        except engine.ModelFileError:
            yield Grade.FAULT, "Its files are damaged or outdated. Restart the bot to rebuild them."
            return
        yield (
            Grade.OK,
            f"It was fitted at {info.fitted_at:%Y-%m-%d %H:%M} UTC; its files are whole.",
        )
        if stale:
            yield Grade.NOTE, "The corpora have changed since. The running bot fits on them."


async def _too_big(settings: Settings, corpus: str) -> bool:
    if not _has_database(settings):
        return False
    try:
        async with instance.unopened(settings) as db:
            return await memory_guard.given_up(db, corpus)
    except (RefusalError, DBAPIError):
        return False  # the storage check has said what is wrong


def _has_database(settings: Settings) -> bool:
    return settings.database_url is not None or settings.database_file.exists()
