"""`matinee corpus`: the public rating sets that the engine learns from."""

import asyncio
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from data.corpora import Corpus

corpus = typer.Typer(help="Add, list and remove public rating sets.", no_args_is_help=True)


def register(app: typer.Typer) -> None:
    """Add `corpus` and its subcommands."""
    app.add_typer(corpus, name="corpus")


@corpus.command()
def add(
    source: Annotated[
        str,
        typer.Argument(
            metavar="NAME|PATH",
            help="ml-latest-small, ml-32m, movietweetings or anime; or a folder, zip or CSV file.",
        ),
    ],
    name: Annotated[str | None, typer.Option(help="Install it under this name.")] = None,
    min_per_title: Annotated[
        int, typer.Option(min=0, help="Keep only titles with this many ratings.")
    ] = 0,
    min_per_rater: Annotated[
        int, typer.Option(min=0, help="Keep only raters with this many ratings.")
    ] = 0,
) -> None:
    """Install a rating set, or replace the one of the same name. The bot may be running."""
    from dataclasses import replace

    from bot.services import corpora
    from bot.services.storage import open_database
    from bot.settings import read_settings
    from data.corpora.readers import corpus_name

    settings = read_settings()
    ratings = corpora.obtain(settings, source, progress=True)
    ratings = ratings.with_minimum(min_per_title, min_per_rater)
    ratings = replace(ratings, name=corpus_name(name or ratings.name))

    async def install() -> "Corpus":
        async with open_database(settings) as db:
            return await corpora.install(db, settings, ratings)

    added = asyncio.run(install())
    typer.echo(f"Installed {_describe(added)}")
    if added.credit:
        typer.echo(added.credit)


@corpus.command("list")
def list_installed() -> None:
    """Show the installed rating sets and their terms."""
    from bot.settings import read_settings
    from data.corpora import installed

    corpora = installed(read_settings().corpora_folder)
    if not corpora:
        typer.echo("No corpus is installed. Try `matinee corpus add ml-latest-small`.")
    for each in corpora:
        typer.echo(_describe(each))
    for credit in dict.fromkeys(each.credit for each in corpora if each.credit):
        typer.echo(f"\n{credit}")


@corpus.command()
def remove(name: Annotated[str, typer.Argument(help="A name from `matinee corpus list`.")]) -> None:
    """Remove a rating set. Its titles and members' ratings of them stay."""
    from bot.services import corpora
    from bot.services.storage import open_database
    from bot.settings import read_settings

    settings = read_settings()

    async def run() -> None:
        async with open_database(settings) as db:
            await corpora.remove(db, settings, name)

    asyncio.run(run())
    typer.echo(f"Removed {name}. Its titles and members' ratings of them stay.")


def _describe(corpus: "Corpus") -> str:
    from bot.views.text import count

    text = f"{corpus.name}: {count(corpus.titles, 'title')}, {count(corpus.ratings, 'rating')}"
    if corpus.ratings:
        text += f" by {count(corpus.raters, 'rater')}"
    if corpus.superseded_by:
        text += f" (not learned from: {corpus.superseded_by} shares its raters and is used instead)"
    return text
