"""`matinee doctor` and `matinee copy-to-postgres`."""

import typer


def register(app: typer.Typer) -> None:
    """Add the commands."""
    app.command()(doctor)
    app.command()(copy_to_postgres)


def doctor() -> None:
    """Check the settings, storage, corpus and model, and say how to fix what is wrong."""
    import asyncio

    from bot.services.doctor import Grade, examine

    colours = {Grade.OK: "green", Grade.NOTE: "yellow", Grade.FAULT: "red"}
    findings = asyncio.run(examine())
    for grade, subject, text in findings:
        typer.echo(f"{typer.style(f'{grade:5}', colours[grade])} {subject:9}{text}")
    if any(finding.grade is Grade.FAULT for finding in findings):
        raise typer.Exit(1)


def copy_to_postgres() -> None:
    """Copy the SQLite database to the empty one at MATINEE_DATABASE_URL. Stop the bot first."""
    import asyncio

    from bot.services import moving
    from bot.settings import read_settings

    settings = read_settings()
    asyncio.run(moving.copy_to_postgres(settings, lambda name, n: typer.echo(f"{n:12,} {name}")))
    typer.echo(
        f"Copied. Once the bot runs well, delete {settings.database_file} and its backups: "
        "/forget no longer reaches them."
    )
