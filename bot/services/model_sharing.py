"""Passing the leader's model to the other processes through PostgreSQL. It runs in workers.

Files travel in pieces named by their digests, so the large arrays that a refit leaves unchanged
are neither stored nor fetched again.
"""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from bot.services import model_folder
from bot.services.model_folder import ModelInfo
from bot.services.storage import open_database
from bot.settings import Settings
from data.store import model_files, notes
from data.store.database import Database

NOTE = "published model"

_PIECE_BYTES = 1 << 20  # a rating waits for at most one such write


class Published(BaseModel):
    """The model that every process should serve, and the digests of each file's pieces."""

    info: ModelInfo
    files: dict[str, list[str]]


async def published(db: Database) -> Published | None:
    """Describe the model in the database, if there is one."""
    async with db.read() as connection:
        note = await notes.read(connection, NOTE)
    return Published.model_validate_json(note) if note else None


async def publish(db: Database, settings: Settings, info: ModelInfo) -> None:
    """Store a saved model's files, then announce it and drop the one before in one transaction."""
    async with db.read() as connection:
        stored = await model_files.stored(connection)
    files: dict[str, list[str]] = {}
    for path in (settings.models_folder / info.folder).iterdir():
        files[path.name] = []
        for digest, content in _pieces(path):
            files[path.name].append(digest)
            if digest not in stored:
                async with db.write() as connection:
                    await model_files.put(connection, digest, content)
    async with db.write() as connection:
        await notes.write(connection, NOTE, Published(info=info, files=files).model_dump_json())
        await model_files.keep_only(connection, {d for pieces in files.values() for d in pieces})


async def fetch(settings: Settings) -> None:
    """Make the published model the current one in this machine's models folder."""
    with model_folder.locked(settings):
        async with open_database(settings) as db:
            # A newer model can replace this one while it is being fetched.
            while (model := await published(db)) and not await _assemble(db, settings, model):
                if model == await published(db):
                    raise OSError("pieces of the published model are missing from the database")
        if model:
            model_folder.make_current(settings, model.info)


async def _assemble(db: Database, settings: Settings, model: Published) -> bool:
    folder = settings.models_folder / model.info.folder
    folder.mkdir(mode=0o700, exist_ok=True)
    for name, digests in model.files.items():
        path = folder / name
        if path.exists() and _digests(path) == digests:
            continue
        path.unlink(missing_ok=True)
        earlier = settings.models_folder.glob(f"*/{name}")
        if same := next((old for old in earlier if _digests(old) == digests), None):
            path.hardlink_to(same)
            continue
        with path.open("wb") as file:
            for digest in digests:
                async with db.read() as connection:
                    content = await model_files.get(connection, digest)
                if content is None:
                    return False
                file.write(content)
    return True


def _pieces(path: Path) -> Iterator[tuple[str, bytes]]:
    with path.open("rb") as file:
        while content := file.read(_PIECE_BYTES):
            yield hashlib.sha256(content).hexdigest(), content


def _digests(path: Path) -> list[str]:
    return [digest for digest, _ in _pieces(path)]
