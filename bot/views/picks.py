"""A list of picks, with its menu and buttons."""

import discord

from bot.services.choosing import Pick, Reason
from bot.services.picks import Shown
from bot.views import text
from bot.views.ratings import GETTING_STARTED, star_menu
from bot.views.reply import CHOICE, Button, Menu, Option, Reply, Row, card
from data.store.marks import Mark

DIAL = {"Safe bets": 0.0, "Balanced": None, "Off the beaten track": 0.65, "Hidden gems": 1.0}
MOODS = {
    "Something funny": "Comedy",
    "Something tense": "Thriller, Crime, Mystery",
    "Something moving": "Drama, Romance",
    "An adventure": "Adventure, Action",
    "Another world": "Sci-Fi, Fantasy",
    "A fright": "Horror",
    "Anything": "any",
}

_FEW_RATINGS = 10
# The button, the button that undoes it, and the note beside the title.
_MARKS = {
    Mark.SEEN: ("Seen it", "Undo seen", "seen"),
    Mark.WATCHLIST: ("Watchlist", "Undo watchlist", "on your watchlist"),
    Mark.DISMISSED: ("Not interested", "Undo not interested", "not interested"),
}


def picks(shown: Shown, chosen: int = 0, *, rating: bool = False) -> Reply:
    """Show a list whose buttons act on the `chosen` pick; with `rating`, ask for its stars."""
    lines = [*_introduction(shown)]
    for position, pick in enumerate(shown.picks):
        notes = " · ".join(_notes(shown, pick))
        lines.append(f"**{position + 1}. {text.name(pick.title)}** · {notes}")
        if shown.variant.reasons:
            lines.append(text.escape(reason(pick), 300))
    avoided = shown.always_avoided
    footer = f"Always avoiding {text.listing(avoided)}" if avoided else ""
    heading = "Picks for you" if shown.taste.ratings else "Well-loved picks"
    rows = _rating_rows(shown, chosen) if rating else _rows(shown, chosen)
    return Reply(card(heading, lines, footer=footer), rows, share=not rating)


def reason(pick: Pick) -> str:
    """Word a pick's reason on one line, unescaped."""
    if pick.sequel is not None:
        return f"Comes before {text.label(pick.sequel)}, which should suit you"
    return _worded(pick.reason)


def mood_question() -> Reply:
    """Ask what kind of thing the member wants before picking."""
    options = [Option(label, genres) for label, genres in MOODS.items()]
    menu = Menu("Choose a mood", "picks-mood", (CHOICE,), options)
    return Reply(text="What do you feel like?", rows=[menu])


def _worded(reason: Reason) -> str:
    average = text.predicted(reason.mean)
    match reason.source:
        case "title" if reason.because is not None:
            return f"Because you liked {text.label(reason.because)}"
        case "title":
            return "Close to a title that you liked"
        case "seen":
            seen = "a title" if reason.because is None else f"{text.label(reason.because)},"
            return f"Goes with {seen} which you have seen"
        case "director":
            return f"You give {reason.feature}'s work {average} on average"
        case "cast":
            return f"You give titles with {reason.feature} {average} on average"
        case "genre":
            return f"You give {reason.feature} {average} on average"
        case "raters":
            return f"{reason.ratings:,.0f} people with your taste gave it {average}"
        case "loved":
            return "Well loved by those who have seen it"
        case "popular":
            return "A widely watched title that you have not rated"
    return "Few have rated it yet, but it looks like your kind of thing"


def _introduction(shown: Shown) -> list[str]:
    asked = list(shown.mood.phrases().values())
    if shown.like is not None:
        asked.append(f"like {text.label(shown.like)}")
    if shown.mood.adventure is not None:
        asked += [name.lower() for name, value in DIAL.items() if value == shown.mood.adventure]
    lines = [text.escape(" · ".join(asked), 400)] if asked else []
    if not shown.taste.ratings:
        lines.append(f"For picks of your own, teach me your taste: {GETTING_STARTED}")
    elif (rated := len(shown.taste.ratings)) < _FEW_RATINGS:
        lines.append(f"From only {text.count(rated, 'rating')}; each new one sharpens them.")
    return [*lines, ""] if lines else []


def _notes(shown: Shown, pick: Pick) -> list[str]:
    if (given := shown.taste.ratings.get(pick.title.id)) is not None:
        return [f"you rated it {text.stars(given)}"]
    marked = [
        note for mark, (*_, note) in _MARKS.items() if pick.title.id in shown.taste.marks[mark]
    ]
    return [text.predicted(pick.stars), *marked]


def _rows(shown: Shown, chosen: int) -> list[Row]:
    pick, place = shown.picks[chosen], (shown.id, chosen)
    options = [
        Option(
            f"{position + 1}. {text.label(each.title, 95)}",
            position,
            ", ".join(each.title.genres[:4]),
            chosen=position == chosen,
        )
        for position, each in enumerate(shown.picks)
    ]
    feedback = []
    for mark, (do, undo, _) in _MARKS.items():
        on = pick.title.id in shown.taste.marks[mark]
        feedback.append(Button(undo if on else do, "pick-mark", (*place, mark, int(not on))))
    if pick.sequel is not None:
        feedback.append(Button("Seen the earlier ones", "pick-catch-up", (*place, 1)))
    elif chosen in shown.caught_up:
        feedback.append(Button("Undo earlier ones", "pick-catch-up", (*place, 0)))
    main = [
        Button("Undo rating", "pick-rate", (*place, None))
        if pick.title.id in shown.taste.ratings
        else Button("Rate", "pick-stars", place),
        Button("Why?", "pick-why", place),
        Button("More", "picks-more", (shown.id,), discord.ButtonStyle.primary),
    ]
    if set(shown.mood.avoid_genres) - set(shown.always_avoided):
        main.append(Button("Always avoid", "picks-avoid", (*place, 1)))
    elif shown.always_avoided:
        main.append(Button("Stop avoiding", "picks-avoid", (*place, 0)))
    return [Menu("Choose a pick", "pick", (shown.id, CHOICE), options), feedback, main]


def _rating_rows(shown: Shown, chosen: int) -> list[Row]:
    question = f"Your rating of {text.label(shown.picks[chosen].title)}"
    return [
        star_menu(question, "pick-rate", shown.id, chosen),
        [Button("Back", "pick", (shown.id, chosen))],
    ]
