"""Moving an installation from SQLite to PostgreSQL."""

from collections.abc import Callable

from bot.services.instance import sole_use
from bot.services.storage import open_database
from bot.settings import Settings
from data.errors import RefusalError
from data.store.copying import copy_everything


async def copy_to_postgres(
    settings: Settings, on_table: Callable[[str, int], object] = lambda name, rows: None
) -> None:
    """Copy the home's SQLite database, which stays as it is, to the settings' PostgreSQL one."""
    if settings.database_url is None:
        raise RefusalError("Set MATINEE_DATABASE_URL to the new, empty PostgreSQL database first.")
    if not settings.database_file.exists():
        raise RefusalError(f"There is no database at {settings.database_file}. Check MATINEE_HOME.")
    before = settings.model_copy(update={"database_url": None})
    async with (
        sole_use(before),
        sole_use(settings),
        open_database(before) as source,
        open_database(settings) as target,
    ):
        await copy_everything(source, target, on_table)
