"""Putting a backup in the database's place, with corpora, title ids and models to match."""

import json
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.services import backups
from bot.services.corpora import count_ratings
from bot.services.instance import sole_use
from bot.services.library import Library
from bot.services.storage import open_database
from bot.settings import Settings
from data.corpora.folder import checksums
from data.errors import RefusalError
from data.store import erasures, notes, snapshots, titles
from data.store.database import Database, sqlite_url

# Buttons sent since the backup hold ids of titles that it lacks. If a lost database cannot say
# which, skipping this many keeps them from coming to mean other titles.
_IDS_SKIPPED = 1_000_000


@dataclass(frozen=True)
class Restored:
    """What a restore did."""

    kept: Path | None  # the database that was replaced
    erased: int  # members and servers in the backup that have been erased since
    set_aside: list[str]  # corpora that do not fit the backup's titles
    missing: list[str]  # corpora that the backup was used with


async def restore(settings: Settings, backup: Path, now: datetime) -> Restored:
    """Restore a backup, which is left unchanged. Nothing is touched until it has proved sound."""
    backups.require_sqlite(settings)
    if not backup.is_file():  # noqa: ASYNC240
        raise RefusalError(f"There is no backup file {backup}. `matinee restore` lists them.")
    async with sole_use(settings):
        try:
            for stale in settings.home.glob("restoring-*"):
                shutil.rmtree(stale)
            with TemporaryDirectory(prefix="restoring-", dir=settings.home) as scratch:
                draft = Path(scratch, "matinee.db")
                erased, wanted = await _prepare(settings, backup, draft)
                restored = _swap_in(settings, draft, wanted, erased, now)
        except OSError as error:
            raise RefusalError(f"Could not restore {backup}: {error}.") from None
        async with open_database(settings) as db:
            await count_ratings(Library(db, settings))
    return restored


async def _prepare(settings: Settings, backup: Path, draft: Path) -> tuple[int, dict[str, str]]:
    """Make `draft` the database to be. Give the erasures repeated and its corpora's checksums."""
    try:
        snapshots.snapshot(backup, draft, {})
    except snapshots.DamagedError as error:
        raise RefusalError(
            f"{backup} is not a whole Matinee backup ({error}). Nothing was changed."
        ) from None
    receipts = _known_erasures(settings, backup)
    counter = "SELECT last_title FROM title_counters"
    given_out = [
        *snapshots.salvage(settings.database_file, counter),
        *snapshots.salvage(draft, counter),
    ]
    async with Database(sqlite_url(draft)) as db, db.write() as connection:
        erased = await erasures.catch_up(connection, receipts)
        await erasures.note_scrubbed(connection, receipts)
        await titles.skip_ids(connection, max(given_out, default=0) + _IDS_SKIPPED)
        corpora = await notes.read(connection, backups.CORPORA_NOTE)
    snapshots.scrub(draft)
    erasures.file_away(settings.receipts_folder, receipts)
    return erased, json.loads(corpora or "{}")


def _known_erasures(settings: Settings, backup: Path) -> set[str]:
    """Gather receipts from wherever any have survived."""
    receipts = erasures.filed(settings.receipts_folder)
    receipts |= erasures.filed(backup.parent / settings.receipts_folder.name)
    others = {*backup.parent.glob("matinee-*.db"), *settings.backups_folder.glob("matinee-*.db")}
    for database in (settings.database_file, *others):
        receipts.update(snapshots.salvage(database, "SELECT receipt FROM erasures"))
    return set(filter(erasures.is_receipt, receipts))


def _swap_in(
    settings: Settings, draft: Path, wanted: dict[str, str], erased: int, now: datetime
) -> Restored:
    """Replace the database, in an order that never leaves it beside another's corpus or model."""
    live, corpora = settings.database_file, settings.corpora_folder
    keep_as = backups.new_path(settings.backups_folder, now, "replaced")
    kept = _keep(settings, keep_as) if live.exists() else None
    if settings.models_folder.exists():
        shutil.rmtree(settings.models_folder)
    unfit = [path for path, sum_ in checksums(corpora).items() if wanted.get(path.stem) != sum_]
    _move(unfit, keep_as.with_suffix(".corpora"))
    for log in set(snapshots.with_logs(live)) - {live}:
        log.unlink()
    draft.replace(live)
    for aside in settings.backups_folder.glob("matinee-*.corpora"):
        fitting = (path for path, sum_ in checksums(aside).items() if wanted.get(path.stem) == sum_)
        _move(fitting, corpora)
    missing = sorted(wanted.keys() - {path.stem for path in checksums(corpora)})
    return Restored(kept, erased, [path.stem for path in unfit], missing)


def _keep(settings: Settings, target: Path) -> Path:
    """Back up the live database or, if it is too damaged for that, copy its files as they are."""
    try:
        backups.copy_database(settings, target)
    except (snapshots.DamagedError, OSError):
        target = target.with_suffix(".damaged")
        target.mkdir(mode=0o700, exist_ok=True)
        for part in snapshots.with_logs(settings.database_file):
            shutil.copy(part, target)
    return target


def _move(paths: Iterable[Path], folder: Path) -> None:
    for path in paths:
        folder.mkdir(mode=0o700, exist_ok=True)
        shutil.move(path, folder / path.name)
