"""Work on a SQLite file as a whole: copying, checking and rebuilding it. All of it blocks."""

import os
import sqlite3
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

_READER_PATIENCE_SECONDS = 2


class DamagedError(Exception):
    """The file is not a whole Matinee database."""


def snapshot(source: Path, target: Path, notes: Mapping[str, str]) -> None:
    """Copy one moment of a database that may be in use, for its owner's eyes, adding `notes`.

    The copy is rebuilt row by row, so it has nothing that was deleted. It appears whole or not at
    all. A fault in `source` raises DamagedError; any other raises OSError.
    """
    partial = target.with_name(f"{target.name}.partial")
    partial.unlink(missing_ok=True)
    partial.touch(mode=0o600)
    try:
        with closing(_connect(source)) as original:
            tables = original.execute("SELECT name FROM sqlite_master").fetchall()
            if not {("alembic_version",), ("notes",)} <= set(tables):
                raise DamagedError("it has none of Matinee's tables")
            original.execute("VACUUM INTO ?", [str(partial.absolute())])
        with closing(_connect(partial)) as copy:
            if (verdict := copy.execute("PRAGMA quick_check").fetchone()[0]) != "ok":
                raise DamagedError(verdict)
            copy.executemany("INSERT OR REPLACE INTO notes VALUES (?, ?)", notes.items())
        with partial.open("rb+") as file:
            os.fsync(file)
        partial.replace(target)
    except sqlite3.OperationalError as error:  # a full disk or a lock, rather than the content
        raise OSError(str(error)) from error
    except sqlite3.DatabaseError as error:
        raise DamagedError(str(error)) from error
    finally:
        partial.unlink(missing_ok=True)


def salvage(path: Path, query: str) -> list[Any]:
    """Read a query's first column from a file that may be absent, damaged or of an older format."""
    values: list[Any] = []
    with suppress(sqlite3.DatabaseError), closing(_connect(path)) as connection:
        values.extend(row[0] for row in connection.execute(query))
    return values


def scrub(path: Path) -> bool:
    """Rid a database and its write-ahead log of deleted bytes. False means a reader was in the way.

    `secure_delete` is not enough: rows that SQLite has moved between pages leave copies behind.
    """
    with closing(_connect(path)) as connection:
        connection.execute("VACUUM")
        connection.execute(f"PRAGMA busy_timeout = {_READER_PATIENCE_SECONDS * 1000}")
        busy, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not busy


def with_logs(path: Path) -> list[Path]:
    """List the files that make up a database."""
    parts = (path.with_name(path.name + suffix) for suffix in ("", "-wal", "-shm"))
    return [part for part in parts if part.exists()]


def _connect(path: Path) -> sqlite3.Connection:
    address = f"{path.absolute().as_uri()}?mode=rw"  # which never creates a file
    return sqlite3.connect(address, uri=True, timeout=30, isolation_level=None)
