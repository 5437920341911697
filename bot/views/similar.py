"""The reply to /similar."""

from bot.services.similar import Alike, Similar
from bot.views import text
from bot.views.reply import CHOICE, Button, Menu, Option, Reply, Row, card
from data.store.marks import Mark
from data.store.tastes import Taste


def similar(found: Similar) -> Reply:
    """List the similar titles, closest first, with what the member makes of each."""
    taste = found.taste
    lines = [f"**{text.name(alike.title)}** · {_note(alike, taste)}" for alike in found.alike]
    relatives = ("In the same series", "\n".join(map(text.name, found.relatives)))
    whose = "my prediction for you" if taste.ratings else "the crowd's; /start makes them yours"
    spent = taste.watched | taste.watchlist
    options = [
        Option(text.label(title), title.id) for title, _ in found.alike if title.id not in spent
    ]
    rows: list[Row] = [[Button("Picks like this for me", "picks-like", (found.title.id,))]]
    if options:
        rows.insert(0, Menu("Add to watchlist", "list-add", (CHOICE, Mark.WATCHLIST, 1), options))
    footer = f"Closest first. Stars are {whose}."
    embed = card(f"Like {text.name(found.title)}", lines, fields=[relatives], footer=footer)
    return Reply(embed, rows, share=True)


def _note(alike: Alike, taste: Taste) -> str:
    title_id = alike.title.id
    if title_id in taste.ratings:
        return f"you gave {text.stars(taste.ratings[title_id])}"
    if title_id in taste.watched:
        return "seen"
    return text.predicted(alike.stars) + (" · on your watchlist" * (title_id in taste.watchlist))
