"""`matinee search`: find titles as the bot's autocomplete does."""

import asyncio
import json
from typing import TYPE_CHECKING, Annotated

import typer

from data.errors import RefusalError

if TYPE_CHECKING:
    from data.catalogue.title import Title

_NOBODY = 0  # no Discord user has this id, so no private titles are shown


def register(app: typer.Typer) -> None:
    """Add `search`."""
    app.command()(search)


def search(
    text: Annotated[
        list[str], typer.Argument(help="A name or part of one, and a year if you like.")
    ],
    limit: Annotated[int, typer.Option(min=1, max=200, help="The most titles to show.")] = 10,
    adult: Annotated[bool, typer.Option("--adult", help="Include adult titles.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON object per title.")] = False,
) -> None:
    """Find titles in the catalogue, likeliest first."""
    typed = " ".join(text)
    titles = asyncio.run(_find(typed, limit, adult))
    if not titles:
        raise RefusalError(f'No title is like "{typed}".')
    for title in titles:
        ids = {site: value for site, value in title.ids._asdict().items() if value}
        if as_json:
            facts = {"name": title.name, "year": title.year, "kind": title.kind, "ids": ids}
            typer.echo(json.dumps(facts | {"genres": title.genres}, ensure_ascii=False))
        else:
            typer.echo(f"{title.label}  [{', '.join((title.kind, *title.genres))}]")


async def _find(text: str, limit: int, adult: bool) -> "list[Title]":
    from bot.services.library import Library, Viewer
    from bot.services.storage import open_database
    from bot.settings import read_settings

    settings = read_settings()
    async with open_database(settings) as db:
        library = Library(db, settings)
        await library.refresh()
        if not library.catalogue:
            raise RefusalError("The catalogue is empty. Run `matinee corpus add ml-latest-small`.")
        return await library.suggest(Viewer(_NOBODY, adult), text, limit)
