"""The replies to /admin evaluate."""

from bot.services.evaluation import Report
from bot.views import text
from bot.views.evaluation import plots, tables
from bot.views.evaluation.report import html
from bot.views.evaluation.verdict import method_notes, verdict
from bot.views.reply import Reply, Upload, card

_BAR = 12


def progress(done: float, method: str) -> Reply:
    """Show how far the evaluation has got."""
    filled = round(done * _BAR)
    doing = f"Testing {text.escape(method)}" if method else "Gathering ratings"
    return Reply(text=f"{'▰' * filled}{'▱' * (_BAR - filled)} {done:.0%} {doing}…")


async def result(report: Report) -> Reply:
    """Give the verdict, then the table, the charts and the full report."""
    found = report.evaluation
    pictures = await plots.pictures(found)
    table = tables.aligned(tables.rows(found, tables.BRIEF), gutter=1)
    meanings = [tables.COLUMNS[figure] for figure in tables.BRIEF]
    key = [f"**{column.heading}** {column.meaning}" for column in meanings]
    notes = f"Learned from {text.escape(report.source)}. " + text.escape(
        " ".join(method_notes(report)), 900
    )
    first, *rest = verdict(report)
    return Reply(
        card(
            "Every method on the same hidden ratings",
            [f"```\n{table}\n```"],
            fields=[("Reading it", "\n".join([*key, tables.key(found)])), ("The test", notes)],
        ),
        text="\n".join([f"**{first}**", *rest]),
        chart=pictures.errors,
        files=[pictures.curves, Upload("matinee-evaluation.html", await html(report, pictures))],
    )
