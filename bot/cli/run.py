"""`matinee run`."""

import typer


def register(app: typer.Typer) -> None:
    """Add the command."""

    @app.command()
    def run() -> None:
        """Connect to Discord and serve until stopped. Needs DISCORD_TOKEN."""
        from bot.running import main

        main()
