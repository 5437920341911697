"""Receipts for erasures, which let an older copy of the database be brought up to date.

A receipt is a salted hash: it can confirm an id that an old copy still holds, but does not spell
one. It is stored in the transaction that erases, so a copy has a receipt exactly when it was made
after that erasure. Whatever a returning member has added to such a copy is therefore left alone.
"""

import hashlib
import os
import re
import secrets
from collections.abc import Collection
from pathlib import Path

from sqlalchemy import Boolean, Column, String, Table, select

from data.store import personal
from data.store.database import Connection, upsert
from data.store.schema import metadata

erasures = Table(
    "erasures",
    metadata,
    Column("receipt", String, primary_key=True),
    Column("scrubbed", Boolean, nullable=False),  # whether the file's bytes are clean of it
)

_RECEIPT = re.compile(r"(member|server)-[0-9a-f]{32}-[0-9a-f]{64}")


async def erase(connection: Connection, subject: str, discord_id: int) -> str:
    """Erase a "member" or a "server", and give the receipt."""
    await personal.erase(connection, subject, discord_id)
    receipt = _receipt(subject, secrets.token_hex(16), discord_id)
    await _store(connection, [receipt])
    return receipt


async def catch_up(connection: Connection, known: Collection[str]) -> int:
    """Repeat the erasures that this database is too old to have had. Count those that applied."""
    missing = set(known) - await stored(connection)
    held: dict[str, list[int]] = {}
    erased = set()
    for receipt in missing:
        subject, salt, _ = receipt.split("-")
        if subject not in held:
            held[subject] = await personal.everyone(connection, subject)
        erased |= {(subject, i) for i in held[subject] if _receipt(subject, salt, i) == receipt}
    for subject, discord_id in erased:
        await personal.erase(connection, subject, discord_id)
    await _store(connection, missing)
    return len(erased)


async def stored(connection: Connection, *, unscrubbed: bool = False) -> set[str]:
    """Read the receipts, or only those whose bytes may still be in the file."""
    query = select(erasures.c.receipt)
    return set(await connection.scalars(query.where(~erasures.c.scrubbed) if unscrubbed else query))


async def note_scrubbed(connection: Connection, receipts: Collection[str]) -> None:
    """Record that the file has been rebuilt since these erasures."""
    done = erasures.update().where(erasures.c.receipt.in_(receipts))
    await connection.execute(done.values(scrubbed=True))


def is_receipt(text: object) -> bool:
    """Say whether something has a receipt's form."""
    return isinstance(text, str) and _RECEIPT.fullmatch(text) is not None


def filed(folder: Path) -> set[str]:
    """Read the receipts kept outside the database, where each is the name of an empty file."""
    return {path.name for path in folder.glob("*") if is_receipt(path.name)}


def file_away(folder: Path, receipts: Collection[str]) -> None:
    """Keep receipts outside the database, so that they survive its loss."""
    for receipt in set(receipts) - filed(folder):
        for directory in (folder.parent, folder):
            directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / receipt).touch(mode=0o600)
        with (folder / receipt).open("wb") as file:
            os.fsync(file)


async def _store(connection: Connection, receipts: Collection[str]) -> None:
    if rows := [{"receipt": receipt, "scrubbed": False} for receipt in receipts]:
        await connection.execute(upsert(connection, erasures), rows)


def _receipt(subject: str, salt: str, discord_id: int) -> str:
    return f"{subject}-{salt}-{hashlib.sha256(f'{salt}{discord_id}'.encode()).hexdigest()}"
