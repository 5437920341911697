"""Small facts about the installation as a whole, by name."""

from sqlalchemy import Column, String, Table, select

from data.store.database import Connection, upsert
from data.store.schema import metadata

notes = Table(
    "notes",
    metadata,
    Column("name", String, primary_key=True),
    Column("value", String, nullable=False),
)


async def read(connection: Connection, name: str) -> str | None:
    """Read a note, if it has been written."""
    return await connection.scalar(select(notes.c.value).where(notes.c.name == name))


async def write(connection: Connection, name: str, value: str) -> None:
    """Write or replace a note."""
    await connection.execute(upsert(connection, notes, ["value"]), {"name": name, "value": value})
