"""`matinee run`."""

import gc

import typer


def register(app: typer.Typer) -> None:
    """Add the command."""

    @app.command()
    def run() -> None:
        """Connect to Discord and serve until stopped. Needs DISCORD_TOKEN."""
        gc.disable()  # until the bot serves: starting makes a million objects and no garbage
        from bot.running import main

        main()
