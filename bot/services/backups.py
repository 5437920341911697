"""Backups of the SQLite database: on request, daily, and before a migration."""

import asyncio
import json
import logging
import re
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from bot.settings import Settings
from data.corpora.folder import checksums
from data.errors import RefusalError
from data.store import notes, snapshots
from data.store.database import Database

log = logging.getLogger(__name__)

CORPORA_NOTE = "corpora at backup"  # {name: checksum}, written in the copy only

_NAME = re.compile(r"matinee-(\d{8}-\d{6})-[\w.-]+")
_STAMP = "%Y%m%d-%H%M%S"
_DAY = timedelta(days=1)
_SINCE_NOTE = "backed up since"


class Backup(NamedTuple):
    """Something that Matinee put in the backups folder."""

    path: Path
    taken_at: datetime


def listed(settings: Settings) -> list[Backup]:
    """List the backups in the backups folder, newest first."""
    return [entry for entry in _entries(settings) if entry.path.suffix == ".db"]


def require_sqlite(settings: Settings) -> None:
    """Refuse an installation on PostgreSQL, which has its own tools."""
    if settings.database_url is not None:
        raise RefusalError(
            "MATINEE_DATABASE_URL is set, so use pg_dump and pg_restore: see docs/backups.md."
        )


def new_path(folder: Path, now: datetime, reason: str) -> Path:
    """Name a backup in a folder, which is made if need be."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    while (path := folder / f"matinee-{now.astimezone(UTC):{_STAMP}}-{reason}.db").exists():
        now += timedelta(seconds=1)
    return path


def copy_database(settings: Settings, target: Path) -> None:
    """Write the database to `target`, with a note of the corpora whose title ids agree with it."""
    # Listed first: a corpus's titles are stored before its file is, so the copy has them all.
    corpora = {path.stem: sum_ for path, sum_ in checksums(settings.corpora_folder).items()}
    snapshots.snapshot(settings.database_file, target, {CORPORA_NOTE: json.dumps(corpora)})


def take(settings: Settings, now: datetime, reason: str, to: Path | None = None) -> Path:
    """Back up into the backups folder, or `to` a folder or a new file. The bot may be running."""
    require_sqlite(settings)
    source = settings.database_file
    if not source.exists():
        raise RefusalError(f"There is no database at {source}. Check MATINEE_HOME.")
    if to is not None and to.is_file():
        raise RefusalError(f"{to} exists already. Give a new name, or a folder.")
    try:
        target = to or settings.backups_folder
        if to is None or to.is_dir():
            target = new_path(target, now, reason)
        copy_database(settings, target)
    except snapshots.DamagedError as error:
        raise RefusalError(
            f"{source} is damaged ({error}). `matinee restore` lists the backups to go back to."
        ) from None
    except OSError as error:
        raise RefusalError(
            f"Could not write a backup at {target}: {error.strerror or error}."
        ) from None
    return target


async def before_migration(settings: Settings, found_revision: str) -> None:
    """Back up a database of an older format. If that fails, it is not migrated."""
    reason = f"format-{found_revision}"
    path = await asyncio.to_thread(take, settings, datetime.now(UTC), reason)
    log.info("Backed up to %s before migrating", path)


async def keep_daily(settings: Settings, db: Database, now: datetime) -> None:
    """Take the day's backup if it is due and then, unless that failed, delete expired ones."""
    entries = _entries(settings)
    dailies = (entry.taken_at for entry in entries if entry.path.name.endswith("-daily.db"))
    if not any(now - _DAY < taken_at <= now for taken_at in dailies):
        await _backed_up_since(db, now)
        log.info("Backed up to %s", await asyncio.to_thread(take, settings, now, "daily"))
    limit = now - settings.backup_days * _DAY
    expired = [entry.path for entry in entries if entry.taken_at <= limit]
    # A database that began lately may be the empty stand-in for a lost one, whose backups matter.
    if expired and await _backed_up_since(db, now) <= limit:
        await asyncio.to_thread(_delete, expired)


async def _backed_up_since(db: Database, now: datetime) -> datetime:
    async with db.write() as connection:
        if since := await notes.read(connection, _SINCE_NOTE):
            return datetime.fromisoformat(since)
        await notes.write(connection, _SINCE_NOTE, now.isoformat())
    return now


def _entries(settings: Settings) -> list[Backup]:
    """List all that is named as a backup is, what a restore set aside included."""
    return [
        Backup(path, datetime.strptime(f"{named[1]}Z", f"{_STAMP}%z"))
        for path in sorted(settings.backups_folder.glob("matinee-*"), reverse=True)
        if (named := _NAME.fullmatch(path.name))
    ]


def _delete(paths: list[Path]) -> None:
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
