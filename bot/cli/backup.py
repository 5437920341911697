"""`matinee backup` and `matinee restore`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from data.errors import RefusalError


def register(app: typer.Typer) -> None:
    """Add the commands."""
    app.command()(backup)
    app.command()(restore)


def backup(
    path: Annotated[
        Path | None, typer.Argument(help="A folder or a new file. By default, the backups folder.")
    ] = None,
) -> None:
    """Copy the database safely, even while the bot runs."""
    from bot.services import backups
    from bot.settings import read_settings

    settings = read_settings()
    written = backups.take(settings, datetime.now(UTC), "manual", path)
    typer.echo(written)
    if any(written.samefile(entry.path) for entry in backups.listed(settings)):
        typer.echo(f"The bot deletes it after {settings.backup_days} days.", err=True)
    else:
        typer.echo(
            f"Delete it within {settings.backup_days} days, as the privacy policy promises.",
            err=True,
        )


def restore(
    path: Annotated[
        Path | None, typer.Argument(help="The backup. Leave it out to list them.")
    ] = None,
) -> None:
    """Go back to a backup. The bot must be stopped; the replaced database is kept."""
    import asyncio

    from bot.services import backups, restoring
    from bot.settings import read_settings

    settings = read_settings()
    backups.require_sqlite(settings)
    if path is None:
        if not (listed := backups.listed(settings)):
            raise RefusalError(f"There are no backups in {settings.backups_folder}.")
        names = "\n".join(f"  {entry.path.name}" for entry in listed)
        raise RefusalError(
            f"Say which backup to restore. In {settings.backups_folder}, newest first:\n{names}"
        )
    if not path.exists() and (settings.backups_folder / path).exists():
        path = settings.backups_folder / path
    done = asyncio.run(restoring.restore(settings, path, datetime.now(UTC)))
    typer.echo(f"Restored {path}.")
    if done.kept:
        typer.echo(f"The database it replaced is kept as {done.kept}.")
    if done.erased:
        typer.echo(f"Members and servers erased since then, and left out: {done.erased}.")
    if done.set_aside:
        typer.echo(f"Set aside, as they do not match its titles: {', '.join(done.set_aside)}.")
    if names := ", ".join(sorted({*done.set_aside, *done.missing})):
        typer.echo(f"To learn from {names} again, install each with `matinee corpus add`.")
    typer.echo("The model is fitted afresh at the next `matinee run`.")
