"""`matinee evaluate`: every method's accuracy on a rating set or on the installed data."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.minimums import MinPerRater, MinPerTitle
from data.errors import RefusalError

if TYPE_CHECKING:
    from bot.services.evaluation import Report, Request


def register(app: typer.Typer) -> None:
    """Add `evaluate`."""
    app.command()(evaluate)


def evaluate(
    path: Annotated[
        Path | None,
        typer.Argument(help="A folder, zip or CSV of ratings. Without it, the installed data."),
    ] = None,
    method: Annotated[
        list[str] | None,
        typer.Option(
            help="Repeatable: usual (the default), all, parts, a name such as hybrid or svd, "
            "svd:k=20, or a mix such as 0.6*svd+0.4*cbf. The rest are compared with the first."
        ),
    ] = None,
    protocol: Annotated[
        str, typer.Option(help="hold-out, k-fold, by-time or given-n; also 10-fold or given-5.")
    ] = "hold-out",
    sweep: Annotated[
        list[str] | None,
        typer.Option(help="Repeatable: k, neighbours, lambda, or your own, as svd:k=5,10,20."),
    ] = None,
    good: Annotated[
        float | None, typer.Option(help="The lowest rating that counts as a hit.")
    ] = None,
    min_per_title: MinPerTitle = 0,
    min_per_rater: MinPerRater = 0,
    raters: Annotated[int, typer.Option(min=1, help="Test at most this many raters.")] = 1000,
    slow_raters: Annotated[
        int, typer.Option(min=1, help="The same, for the regressions and the tree.")
    ] = 100,
    sample: Annotated[
        int | None,
        typer.Option(
            min=0, help="Sample raters down to this many ratings: 1,500,000 unless set; 0 for all."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Fixes every random choice.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write report.html and CSV files here.")
    ] = None,
) -> None:
    """Hide some ratings, and see how well each method predicts and picks them."""
    from bot.services.evaluation import MOST_RATINGS, Request, refusing
    from bot.views.evaluation.report import as_json as to_json
    from engine.evaluation.plan import Plan, read_protocol

    with refusing():
        plan = Plan(
            tuple(method or ["usual"]),
            tuple(sweep or ()),
            most_tested=raters,
            most_tested_slowly=slow_raters,
            seed=seed,
            **read_protocol(protocol),
        )
    if out:
        _write(out, {})  # so that a wrong folder is refused before the work
    most = MOST_RATINGS if sample is None else sample
    report = _run(path, Request(plan, most, good, min_per_title, min_per_rater))
    typer.echo(to_json(report) if as_json else _text(report))
    if out:
        _write(out, asyncio.run(_files(report)))
        typer.echo(f"Wrote {out / 'report.html'} and the CSV files beside it.", err=True)


def _run(path: Path | None, request: "Request") -> "Report":
    from rich.console import Console
    from rich.progress import Progress

    from bot.services.evaluation import evaluate_installed, evaluate_set
    from bot.settings import read_settings
    from data import corpora

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Reading ratings", total=1)

        def progress(done: float, method: str) -> None:
            bar.update(task, completed=done, description=method.ljust(16))

        if path is None:
            return asyncio.run(evaluate_installed(read_settings(), request, progress))
        return evaluate_set(corpora.read(path), request, progress)


def _text(report: "Report") -> str:
    from textwrap import fill

    from bot.views.evaluation import tables
    from bot.views.evaluation.verdict import method_notes, verdict

    found = report.evaluation
    figures = ("rmse", "mae", "r2", "predicted", "accuracy", "precision", "recall", "ndcg")
    notes = [f"Data: {report.source}.", *method_notes(report), tables.key(found)]
    paragraphs = [
        fill(" ".join(verdict(report)), 80),
        tables.aligned(tables.rows(found, figures)),
        tables.aligned(tables.sweep_rows(found)) if len(found.sweeps) else "",
        fill(" ".join(notes), 80),
    ]
    return "\n\n".join(filter(None, paragraphs))


async def _files(report: "Report") -> dict[str, bytes]:
    from bot.views.evaluation.plots import pictures
    from bot.views.evaluation.report import html, sheets

    page = await html(report, await pictures(report.evaluation))
    return {"report.html": page, **sheets(report.evaluation)}


def _write(folder: Path, files: dict[str, bytes]) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (folder / name).write_bytes(content)
    except OSError as error:
        raise RefusalError(f"Could not write to {error.filename}: {error.strerror}.") from None
