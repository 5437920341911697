"""The replies to /trending and /top."""

from bot.services.server_lists import DAMPING, PAGE_SIZE, Chart, Period
from bot.views import text
from bot.views.reply import Argument, Button, Reply, Row, card, page_buttons
from bot.views.sharing import MEANING, count_me_in


def trending(chart: Chart, period: Period) -> Reply:
    """List what has been rated lately."""
    other = Period.MONTH if period == Period.WEEK else Period.WEEK
    return _reply(
        f"Trending here this {period}",
        chart,
        empty=f"Nothing has been rated this {period}. `/rate` what you watched last.",
        note="Imports and /start do not count.",
        buttons=[Button(f"This {other}", "trending", (other,))],
        again=("trending", period),
    )


def top(chart: Chart, unseen: bool) -> Reply:
    """List the server's best."""
    switch = Button("All titles" if unseen else "Ones I haven't seen", "top", (0, int(not unseen)))
    nothing = "Nothing is rated yet. `/start` or `/import` gets the list going."
    return _reply(
        "Best here that you haven't seen" if unseen else "This server's best",
        chart,
        empty="You have seen them all. Try `/recommend`." if unseen else nothing,
        note=f"Ranked as if each title also had {DAMPING} average ratings.",
        buttons=[
            *page_buttons("top", chart.number, chart.pages, int(unseen)),
            *([switch] if chart.entries or unseen else []),
        ],
        again=("top", None),
    )


def _reply(
    heading: str,
    chart: Chart,
    *,
    empty: str,
    note: str,
    buttons: list[Button],
    again: tuple[str, Argument],
) -> Reply:
    lines = [
        f"**{place}. {text.name(title)}**\n"
        f"{text.predicted(tally.mean)} from {text.count(tally.raters, 'member')}"
        for place, (title, tally) in enumerate(chart.entries, chart.number * PAGE_SIZE + 1)
    ]
    who = f"From the {text.count(chart.sharers, 'member')} sharing here."
    if not chart.sharers:
        empty, buttons = "This list only counts members who share, and nobody here does yet.", []
    embed = card(heading, lines or [empty], footer=f"{who} {note}" if lines else "")
    if chart.caller_shares:
        return Reply(embed, [buttons], share=bool(lines))
    rows: list[Row] = [[count_me_in(*again)], buttons]
    return Reply(embed, rows, f"-# You are not counted. {MEANING}", share=bool(lines))
