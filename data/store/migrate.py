"""Bringing a database to this version's format."""

import importlib
import pkgutil
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, MetaData, func, select

import data.store
from data.errors import RefusalError
from data.store.schema import metadata

_MIGRATION_LOCK = 0x4D41_5449  # any number that every Matinee process agrees on


def all_tables() -> MetaData:
    """Return the metadata with the tables of every store module in it."""
    for module in pkgutil.iter_modules(data.store.__path__, "data.store."):
        importlib.import_module(module.name)
    return metadata


def alembic_config(connection: Connection) -> Config:
    """Point Alembic at the packaged migrations and an open connection."""
    config = Config(attributes={"connection": connection, "metadata": all_tables()})
    scripts = str(Path(__file__).parent / "migrations")
    config.set_main_option("script_location", scripts.replace("%", "%%"))
    return config


def migrate(connection: Connection) -> None:
    """Apply the missing migrations in one transaction, so that a crash leaves the old format."""
    config = alembic_config(connection)
    scripts = ScriptDirectory.from_config(config)
    found = MigrationContext.configure(connection).get_current_revision()
    if found is not None and found not in {script.revision for script in scripts.walk_revisions()}:
        raise RefusalError(
            f"The database was written by a newer Matinee (format {found}; this one reads up to "
            f"{scripts.get_current_head()}). It has not been changed. Upgrade Matinee to open it."
        )
    on_sqlite = connection.dialect.name == "sqlite"
    if on_sqlite:
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    if found == scripts.get_current_head():
        return
    if on_sqlite:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
    command.upgrade(config, "head")
    connection.commit()
