"""Replies about importing and exporting."""

from collections.abc import Sequence

import discord

from bot.services import import_summary as summary
from bot.services.exports import Exported
from bot.services.import_reviews import Question, ReviewPage
from bot.services.imports import UNDO_DAYS, Imported
from bot.views import text
from bot.views.reply import CHOICE, Button, Menu, Option, Reply, Row, Upload, card, page_buttons
from bot.views.titles import details
from data.catalogue.title import Title
from data.exchange.entries import QuestionError
from data.exchange.files import File
from data.exchange.placing import Status
from data.store.imports import Import, Undone

_SOURCES = [
    "**Letterboxd**: the zip from <https://letterboxd.com/settings/data/>, or one CSV from it",
    "**IMDb**: press Export on your ratings or your watchlist, and send the CSV",
    "**MyAnimeList**: the .xml.gz from <https://myanimelist.net/panel.php?go=export>",
    "**Trakt**: the zip from <https://trakt.tv/settings/data>, or one JSON file from it",
    "**MovieLens** or **Criticker**: the CSV of your ratings",
    "**Your own spreadsheet**: CSV or xlsx, with the headings Title, Year and Rating",
]
_LARGEST_MESSAGE = 24 << 20  # of Discord's 25 MiB, leaving room for the rest of the request


def guide(made: Sequence[Import], to_review: int) -> Reply:
    """Say where to get a file, and offer what is left to do about earlier imports."""
    lines = ["Run `/import` with your file attached. Zip it if Discord finds it too large.", ""]
    footer = "I keep titles, ratings and dates. I do not keep your file, reviews or profile."
    undoable = [
        Option(f"{each.site[0].upper()}{each.site[1:]}, {each.at:%d %b %Y, %H:%M} UTC", each.id)
        for each in made
    ]
    rows: list[Row] = [
        *([Menu("Undo an import", "import-undo", (CHOICE,), undoable)] if made else []),
        _review_button(to_review),
    ]
    return Reply(card("Bring your history", [*lines, *_SOURCES], footer=footer), rows)


def question(asked: QuestionError, ticket: int) -> Reply:
    """Ask what the file leaves open."""
    options = [Option(label, answer) for answer, label in asked.choices.items()]
    menu = Menu("Choose one", "import-answer", (ticket, asked.topic, CHOICE), options)
    return Reply(text=text.escape(asked.question, 600), rows=[menu])


def imported(result: Imported, unmatched: File | None, most_bytes: int) -> Reply:
    """Account for every row, and offer to review, to undo and to see picks."""
    changed = result.import_id is not None
    lines = [text.escape(note, 400) for note in result.notes]
    fields = [
        ("What changed" if changed else "Nothing changed", _counted(summary.effect_counts(result))),
        ("How the rows matched", _counted(summary.row_counts(result))),
    ]
    footer = []
    if result.counts[Status.NEW]:
        footer.append("Only you see your own titles, until a source confirms them.")
    if changed:
        footer.append(f"For {UNDO_DAYS} days, /import without a file can undo this.")
    buttons = _review_button(result.to_review)
    if result.counts[Status.MATCHED]:
        buttons.append(Button("Show my picks", "import-picks"))
    if changed:
        buttons.append(Button("Undo", "import-undo", (result.import_id,)))
    fits = unmatched is not None and len(unmatched.content) <= min(most_bytes, _LARGEST_MESSAGE)
    return Reply(
        card(summary.heading(result), lines, fields=fields, footer=" ".join(footer)),
        [buttons],
        files=[Upload(*unmatched)] if unmatched and fits else [],
    )


def _counted(counts: Sequence[tuple[int, str]]) -> str:
    return "\n".join(f"**{number:,}** {words}" for number, words in counts)


def _review_button(to_review: int) -> list[Button]:
    label = f"Review {text.count(to_review, 'unsure title')}"
    return [Button(label, "import-review", style=discord.ButtonStyle.primary)] if to_review else []


def review(page: ReviewPage, settled: Title | None = None, *, separate: bool = False) -> Reply:
    """Offer a menu for each unsure row of a page. `settled` is the title that was just chosen."""
    lines = []
    if settled is not None:
        done = "Matched to {}." if settled.owner_id is None else "Kept {} as your own title."
        lines.append(done.format(text.name(settled)))
    if not page.questions:
        lines.append("Nothing is left to review.")
        return Reply(card("Unsure titles", lines), separate=separate)
    lines.append(
        "Each menu is a row from your file. Choose the title that you meant; any that you leave "
        "stay your own, with their ratings."
    )
    menus = [_menu(each, page.number) for each in page.questions]
    footer = f"{text.count(page.total, 'title')} left · page {page.number + 1} of {page.pages}"
    rows: list[Row] = [*menus, page_buttons("import-review", page.number, page.pages)]
    return Reply(card("Unsure titles", lines, footer=footer), rows, separate=separate)


def _menu(asked: Question, page: int) -> Menu:
    own, stars = text.label(asked.title), "" if asked.stars is None else text.stars(asked.stars)
    options = [
        Option(text.label(title), title.id, _told_apart(title)) for title in asked.candidates
    ]
    options.append(Option("None of these", asked.title.id, f"Keep {own} as my own title"))
    return Menu(f"{own} {stars}", "import-match", (asked.title.id, CHOICE, page), options)


def _told_apart(title: Title) -> str:
    """Add what separates two films of one name and year, when no director is known."""
    known = text.count(title.public_count, "rating") if title.public_count else ""
    return " · ".join(filter(None, [details(title), *title.other_names[:1], known]))


def undone(result: Undone) -> Reply:
    """Confirm an Undo."""
    lines = [
        sentence.format(text.count(number, *noun))
        for number, sentence, *noun in (
            (result.removed, "Removed {}.", "rating"),
            (result.restored, "Put back {} that it had replaced.", "rating"),
            (result.unmarked, "Took {} off your lists.", "entry", "entries"),
            (result.left, "Left {} that you have changed since.", "rating"),
        )
        if number
    ]
    return Reply(card("Import undone", lines))


def exported(result: Exported, most_bytes: int) -> list[Reply]:
    """Hand over an export: one message, or one for each archive if it is very large."""
    first, *others = result.archives
    lines = [
        f"{text.count(result.ratings, 'rating')}, "
        f"{text.count(result.marks, 'entry', 'entries')} on your lists, and every other record "
        "that I hold about you. In the zip:",
        "`history.csv`: your ratings and lists. `/import` takes it, or the whole zip, back.",
    ]
    for_letterboxd = [file for file in result.contents if file.name.startswith("letterboxd")]
    if for_letterboxd:
        listed = ", ".join(f"`{file.name}`" for file in for_letterboxd)
        lines.append(f"{listed}: your films, for <https://letterboxd.com/import/>.")
    lines.append("`everything.json`: every record, as I store it.")
    # A phone cannot easily open a zip, so the file that most people came for is attached too.
    loose = [file for file in for_letterboxd if file.name == "letterboxd.csv"]
    if any(
        file.name == "letterboxd-2.csv" or len(file.content) > most_bytes for file in for_letterboxd
    ):
        loose = []
    return [
        Reply(card("Your data", lines), files=[Upload(*file) for file in (first, *loose)]),
        *(Reply(files=[Upload(*file)], separate=True) for file in others),
    ]
