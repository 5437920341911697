"""Bringing a database to this version's format.

Migrations are the files in `migrations/versions`, each named after its revision: `0002_why.py`.
Alembic takes a fifth of a second to import, so it is loaded only when there is one to apply.
"""

import importlib
import pkgutil
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, MetaData, inspect, text

import data.store
from data.errors import RefusalError
from data.store.schema import metadata

if TYPE_CHECKING:
    from alembic.config import Config

SCRIPTS = Path(__file__).parent / "migrations"


def all_tables() -> MetaData:
    """Return the metadata with the tables of every store module in it."""
    for module in pkgutil.iter_modules(data.store.__path__, "data.store."):
        importlib.import_module(module.name)
    return metadata


def formats() -> list[str]:
    """List the formats that this version can open, its own last."""
    return sorted(path.name.partition("_")[0] for path in SCRIPTS.glob("versions/[0-9]*.py"))


def applied(connection: Connection) -> str | None:
    """Name the last migration applied to a database."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT max(version_num) FROM alembic_version"))


def is_behind(found: str | None) -> bool:
    """Say whether a database in this format needs migrating. A newer format is refused."""
    known = formats()
    if found is not None and found not in known:
        raise RefusalError(
            f"The database was written by a newer Matinee (format {found}; this one reads up to "
            f"{known[-1]}). It has not been changed. Upgrade Matinee to open it."
        )
    return found != known[-1]


def alembic_config(connection: Connection) -> "Config":
    """Point Alembic at the packaged migrations and an open connection."""
    from alembic.config import Config

    config = Config(attributes={"connection": connection, "metadata": all_tables()})
    config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
    return config


def upgrade(connection: Connection) -> None:
    """Apply the missing migrations in the caller's transaction, so a crash changes nothing."""
    from alembic import command

    command.upgrade(alembic_config(connection), "head")
