"""The published model's files, by digest, for processes that share a database but no disk."""

from collections.abc import Collection

from sqlalchemy import Column, LargeBinary, String, Table, delete, select

from data.store.database import Connection, upsert
from data.store.schema import metadata

model_files = Table(
    "model_files",
    metadata,
    Column("digest", String, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)


async def stored(connection: Connection) -> set[str]:
    """List the digests of the pieces that are here."""
    return set(await connection.scalars(select(model_files.c.digest)))


async def put(connection: Connection, digest: str, content: bytes) -> None:
    """Store one piece of a file."""
    await connection.execute(
        upsert(connection, model_files), {"digest": digest, "content": content}
    )


async def get(connection: Connection, digest: str) -> bytes | None:
    """Fetch a piece, unless a later model has replaced it."""
    query = select(model_files.c.content).where(model_files.c.digest == digest)
    return await connection.scalar(query)


async def keep_only(connection: Connection, digests: Collection[str]) -> None:
    """Delete every other piece."""
    await connection.execute(delete(model_files).where(model_files.c.digest.not_in(digests)))
