"""Which database the settings mean."""

from functools import partial

from bot.services.backups import before_migration
from bot.settings import Settings
from data.store.database import Database, sqlite_url


def open_database(settings: Settings) -> Database:
    """Give the installation's database, to be opened with `async with` or `open`."""
    if settings.database_url is not None:
        return Database(settings.database_url.get_secret_value())
    return Database(sqlite_url(settings.database_file), partial(before_migration, settings))
