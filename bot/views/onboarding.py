"""The screens of /start. Each title has its own buttons, so an answer is one tap."""

import discord

from bot.services.onboarding import Place, Screen, Section
from bot.views import text
from bot.views.reply import Argument, Button, Passage, Reply, Row
from data.catalogue.title import Title
from data.store.tastes import Taste
from engine.onboarding import SCREENS

_STORED = (
    "-# I store your answers with your Discord id.\n-# They are private, and `/forget` erases them."
)
_WELCOME = "## Teach me your taste"
_HAVE_RATINGS = "Have ratings on Letterboxd, IMDb or MyAnimeList? `/import` brings them all."
_IMPORT = Button("Import", "start-import")
_ENOUGH_RATINGS = 5
_CHOSEN, _OTHER = discord.ButtonStyle.primary, discord.ButtonStyle.secondary


def written(place: Place) -> tuple[Argument, ...]:
    """Write a place as a button's arguments, which `read` takes."""
    lists = ("-".join(map(str, ids)) for ids in (place.title_ids, place.before))
    return (place.section, place.number, *lists)


def read(section: Section, number: int, title_ids: str, before: str) -> Place:
    """Read a place back."""
    lists = (tuple(map(int, filter(str.isdecimal, ids.split("-")))) for ids in (title_ids, before))
    return Place(section, number, *lists)


def which_section() -> Reply:
    """Ask whether the member watches films, anime or both."""
    choices = [
        Button(section.capitalize(), "start-at", written(Place(section, 0)), _CHOSEN)
        for section in Section
    ]
    question = Passage(f"{_WELCOME}\nWhat do you watch?")
    return Reply(rows=[question, choices, _offer_of_import(), Passage(_STORED)])


def questions(screen: Screen) -> Reply:
    """Ask about a screen's titles."""
    place = screen.place
    progress = f"{'●' * (place.number + 1)}{'○' * (SCREENS - place.number - 1)}"
    advice = "Tap the stars for each. “Haven't seen” never counts against a title."
    heading = f"{progress}  **{place.number + 1} of {SCREENS}**"
    rows: list[Row] = [Passage(heading if place.number else f"{_WELCOME}\n{advice}\n{heading}")]
    for title in screen.titles:
        rows += _question(screen, title)
    back = Place(place.section, place.number - 1, place.before)
    rest = "Seen none" if screen.unanswered == screen.titles else "Not seen the rest"
    controls = [
        *([Button("Back", "start-at", written(back))] if place.before else []),
        Button(rest if screen.unanswered else "Next", "start-skip", written(place)),
        Button("Finish now", "start-end", (place.section,)),
    ]
    if place.number:
        return Reply(rows=[*rows, Passage("-# Your answers are saved as you go."), controls])
    return Reply(rows=[*rows, Passage(f"-# {_HAVE_RATINGS}\n{_STORED}"), [*controls, _IMPORT]])


def ending(section: Section, taste: Taste, *, more_to_ask: bool) -> Reply:
    """Close a round, above the picks that follow it."""
    rated = len(taste.ratings)
    if not more_to_ask:
        state = "I have nothing more to ask. `/rate` adds any other title."
    elif not rated:
        state = "You rated nothing, so your picks are simply well-loved titles."
    else:
        verdict = "A few more would help." if rated < _ENOUGH_RATINGS else "Your picks are below."
        state = f"I have {text.count(rated, 'rating')} of yours. {verdict}"
    again = Button("Ask me more", "start-at", written(Place(section, 0)))
    closing = Passage(f"## Done\n{state}", again if more_to_ask else None)
    return Reply(rows=[closing, _offer_of_import()])


def _offer_of_import() -> Passage:
    return Passage(_HAVE_RATINGS, _IMPORT)


def _question(screen: Screen, title: Title) -> list[Row]:
    def button(label: str, stars: int | None, chosen: bool) -> Button:
        args = (*written(screen.place), title.id, stars)
        return Button(label, "start-tap", args, _CHOSEN if chosen else _OTHER)

    given = screen.taste.ratings.get(title.id)
    genres = [genre for genre in title.genres if genre != "Animation" or not title.kind.is_anime]
    about = text.escape(", ".join([*title.directors[:1], *genres[:3]]))
    return [
        Passage(
            f"**{text.name(title)}**" + (f"\n-# {about}" if about else ""),
            button("Haven't seen", None, screen.said_unseen(title)),
        ),
        [button(f"{stars}★", stars, stars == given) for stars in range(1, 6)],
    ]
