"""The `matinee` command. Every other module here adds its subcommands through `register`.

Those modules import the bot and the engine inside their commands, to keep `--help` quick.
"""

import gc
import importlib
import pkgutil
from typing import Any

import typer
from typer.core import TyperGroup

from data.errors import RefusalError


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """Print a refusal as its one line, where a bug gets its traceback."""
        try:
            return super().invoke(ctx)
        except RefusalError as refusal:
            typer.echo(refusal, err=True)
            raise typer.Exit(1) from None


app = typer.Typer(
    cls=_Commands,
    help="A Discord bot that learns each member's taste and runs movie night.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they print local variables, the token among them
)


@app.callback()
def _group() -> None:
    # Loading the catalogue makes a million objects and no garbage.
    gc.set_threshold(1_000_000)


for _module in pkgutil.iter_modules(__path__, f"{__name__}."):
    if register := getattr(importlib.import_module(_module.name), "register", None):
        register(app)
