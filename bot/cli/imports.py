"""`matinee import`, `matinee recommend` and `matinee export`."""

import asyncio
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from data.errors import RefusalError

if TYPE_CHECKING:
    from bot.services.imports import Imported
    from data.catalogue.title import OutsideIds
    from data.exchange.entries import Answers
    from data.exchange.placing import Row

_FILE = typer.Argument(help="An export or a spreadsheet, or the folder of an unpacked export.")
_USER = typer.Option(min=1, max=2**63 - 1, metavar="ID", help="The member's Discord user id.")
List = Annotated[
    str | None,
    typer.Option("--list", metavar="watched|watchlist", help="What the unrated titles are."),
]
Scale = Annotated[str | None, typer.Option(metavar="TOP", help="What the ratings are out of.")]
Column = Annotated[str | None, typer.Option(help="The heading of the ratings, or `none`.")]
Sheet = Annotated[str | None, typer.Option(help="The workbook's tab to read, or `all`.")]


def register(app: typer.Typer) -> None:
    """Add the three commands."""
    app.command("import")(import_)
    app.command()(recommend)
    app.command()(export)


def import_(
    file: Annotated[Path | None, _FILE] = None,
    user: Annotated[int | None, _USER] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Match, but store nothing.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON object per row.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Undo the member's last import.")] = False,
    which_list: List = None,
    scale: Scale = None,
    column: Column = None,
    sheet: Sheet = None,
) -> None:
    """Import a member's ratings and lists. The bot may be running."""
    if (file is None) != undo or (undo and dry_run):
        raise RefusalError("Give a file to import, or else --undo with --user alone.")
    if user is None and not dry_run:
        raise RefusalError("Say whose ratings these are with --user ID, or look with --dry-run.")
    from bot.services import imports
    from bot.services.caller import Caller
    from bot.services.core import open_core
    from bot.settings import read_settings
    from data.exchange.files import load

    member_id = user or imports.NOBODY

    async def run() -> None:
        upload = load(file) if file else None
        answers = _answers(which_list, scale, column, sheet)
        async with open_core(read_settings()) as core:
            if upload is None:
                undone = await imports.undo(core, member_id)
                typer.echo(
                    f"Undone. Ratings removed: {undone.removed:,}; put back: {undone.restored:,}; "
                    f"changed since and left: {undone.left:,}. Off lists: {undone.unmarked:,}."
                )
                return
            if dry_run:
                found = await imports.preview(core.library, upload, member_id, answers)
            else:
                found = await imports.import_file(core, Caller(member_id), upload, answers)
        if as_json:
            sys.stdout.writelines(json.dumps(_facts(row)) + "\n" for row in found.rows)
        _account(found, aside=as_json)

    asyncio.run(run())


def recommend(
    file: Annotated[Path, _FILE],
    count: Annotated[int, typer.Option("--count", "-n", min=1, max=100, help="How many.")] = 10,
    genre: Annotated[str, typer.Option(help="Only these genres, such as `crime, drama`.")] = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON object per pick.")] = False,
    which_list: List = None,
    scale: Scale = None,
    column: Column = None,
    sheet: Sheet = None,
) -> None:
    """Pick titles straight from an export, storing nothing from it."""
    from bot.services import imports
    from bot.services.choosing import Request, choose
    from bot.services.core import open_core
    from bot.services.moods import Mood, read_genres
    from bot.settings import read_settings
    from bot.views.picks import reason
    from bot.views.text import predicted
    from data.exchange.files import load

    async def run() -> None:
        upload, answers = load(file), _answers(which_list, scale, column, sheet)
        async with open_core(read_settings()) as core:
            catalogue = core.library.catalogue
            if not catalogue:
                raise RefusalError("There are no titles. Run `matinee corpus add ml-latest-small`.")
            found = await imports.preview(core.library, upload, answers=answers)
            request = Request(Mood(genres=read_genres(genre, catalogue.genres)))
            _account(found, aside=True)
            await core.models.open(patience=None)
            model, taste = core.models.current, imports.taste_in(found, core)
        if not taste.ratings:
            typer.echo("No rating in the file matched, so these are hardly personal.", err=True)
        picks = choose(model, catalogue, taste, request, count)
        for rank, pick in enumerate(picks, 1):
            title = pick.title
            if as_json:
                facts = {"name": title.name, "year": title.year, "rating": round(pick.stars, 2)}
                typer.echo(json.dumps(facts | {"reason": reason(pick), "ids": _ids(title.ids)}))
            else:
                typer.echo(f"{rank:>2}. {title.label}  {predicted(pick.stars)}  {reason(pick)}")

    asyncio.run(run())


def export(
    file: Annotated[Path, typer.Argument(help="The zip file to write. It must not exist yet.")],
    user: Annotated[int, _USER],
) -> None:
    """Write everything held about a member, as /export does."""
    from bot.services import exports
    from bot.services.core import open_core
    from bot.settings import read_settings

    async def run() -> bytes:
        async with open_core(read_settings()) as core:
            return (await exports.export(core, user, sys.maxsize)).archives[0].content

    content = asyncio.run(run())
    try:
        file.touch(mode=0o600, exist_ok=False)
        file.write_bytes(content)
    except OSError as error:
        raise RefusalError(f"{file} cannot be written: {error.strerror}.") from None
    typer.echo(f"Wrote {file}.")


def _answers(*given: str | None) -> "Answers":
    from data.exchange.entries import Topic

    return {topic: answer for topic, answer in zip(Topic, given, strict=True) if answer}


def _account(found: "Imported", *, aside: bool) -> None:
    from bot.services import import_summary as summary

    lines = [f"{summary.heading(found)}:"]
    lines += [f"{number:>9,} {words}" for number, words in summary.row_counts(found)]
    if effects := summary.effect_counts(found):
        lines.append("What changed:" if found.import_id else "Nothing changed:")
        lines += [f"{number:>9,} {words}" for number, words in effects]
    if found.to_review:
        lines.append("The member can review unsure titles by running /import without a file.")
    typer.echo("\n".join([*lines, *found.notes]), err=aside)


def _facts(row: "Row") -> dict[str, Any]:
    entry, matched = row.entry, row.title if row.status == "matched" else None
    return {
        "name": entry.mention.name,
        "year": entry.mention.year,
        "rating": entry.score and entry.score.stars,
        "status": row.status,
        "ids": _ids(entry.mention.ids) | (_ids(matched.ids) if matched else {}),
        "match": matched and matched.label,
        "list": entry.mark,
        "date": entry.when.at.date().isoformat() if entry.when.dated else None,
        "reason": entry.skipped,
    }


def _ids(ids: "OutsideIds") -> dict[str, Any]:
    return {site: value for site in ("movielens", "imdb", "mal") if (value := getattr(ids, site))}
