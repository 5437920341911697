"""Write commands.md and settings.md from the code: `python docs/reference.py`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer.main
from discord import app_commands

from bot.app import create_bot
from bot.cli import app
from bot.settings import Settings
from bot.views.help import SECTIONS

_NOTE = "<!-- Written by docs/reference.py. -->"


def commands_page() -> str:
    """List every slash command with its options, then the command line."""
    tree = create_bot(Settings.model_construct()).tree
    lines = [
        "# Commands",
        "",
        _NOTE,
        "",
        "Options in brackets may be left out. Commands marked † need a server; the rest also work "
        "in a direct message with the bot. `/help` gives the short list.",
    ]
    for heading, names in SECTIONS.items():
        lines += ["", f"## {heading}", "", "| Command | What it does | Options |", "|---|---|---|"]
        lines += [_row(command) for name in names for command in _leaves(tree.get_command(name))]
    lines += ["", "## Command line", "", "Add `--help` to any of these for its options.", ""]
    lines += ["| Command | What it does |", "|---|---|"]
    return "\n".join([*lines, *_shell_rows("matinee", typer.main.get_command(app))]) + "\n"


def settings_page() -> str:
    """List every setting with its default."""
    lines = [
        "# Settings",
        "",
        _NOTE,
        "",
        "Settings come from the environment, or from a `.env` file in the folder where Matinee "
        "starts. A server's own choices are in `/admin settings`.",
        "",
        "| Name | Default | Meaning |",
        "|---|---|---|",
    ]
    for name, field in Settings.model_fields.items():
        variable = field.validation_alias or f"MATINEE_{name.upper()}"
        default = "" if field.default in (None, (), "") else f"`{field.default}`"
        if field.default_factory:
            default = "the user's data folder"
        lines.append(f"| `{variable}` | {default} | {field.description} |")
    return "\n".join(lines) + "\n"


PAGES = {"commands.md": commands_page, "settings.md": settings_page}


def _leaves(command: Any) -> list[app_commands.Command[Any, ..., Any]]:
    everything = command.walk_commands() if isinstance(command, app_commands.Group) else [command]
    leaves = [each for each in everything if isinstance(each, app_commands.Command)]
    # Subcommands join their group in the order of import, which varies.
    return sorted(leaves, key=lambda leaf: leaf.qualified_name)


def _row(command: app_commands.Command[Any, ..., Any]) -> str:
    contexts = (command.root_parent or command).allowed_contexts
    mark = " †" if contexts and not contexts.dm_channel else ""
    options = "<br>".join(
        f"`{each.display_name if each.required else f'[{each.display_name}]'}` {each.description}"
        for each in command.parameters
    )
    return f"| `/{command.qualified_name}`{mark} | {command.description} | {options} |"


def _shell_rows(name: str, command: Any) -> Iterator[str]:
    if not hasattr(command, "commands"):
        yield f"| `{name}` | {' '.join(command.help.split(chr(10) * 2)[0].split())} |"
        return
    for child, details in sorted(command.commands.items()):
        yield from _shell_rows(f"{name} {child}", details)


if __name__ == "__main__":
    for filename, page in PAGES.items():
        Path(__file__).with_name(filename).write_text(page(), encoding="utf-8")
