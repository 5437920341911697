"""The card that `/title` shows."""

from urllib.parse import quote

from bot.services.predictions import Prediction
from bot.views import text
from bot.views.ratings import star_menu
from bot.views.reply import Button, Link, Reply, Row, card
from data.catalogue.title import Title
from data.store.marks import Mark

_LONGEST_ID = 150  # bytes, which keeps a link under Discord's 512 characters
_PRIVATE = "Only you can see this title, until a public source confirms it."


def title_card(prediction: Prediction, members: tuple[str, str]) -> Reply:
    """Show a title's facts, its public rating, the member's prediction and `members`' ratings."""
    title = prediction.title
    lines = [_facts(title), text.escape(", ".join(title.genres), 300)]
    if title.directors:
        lines.append(f"Directed by {_people(title.directors)}")
    if title.cast:
        lines.append(f"With {_people(title.cast)}")
    if title.other_names:
        lines.append(f"Also known as {' · '.join(map(text.escape, title.other_names[:2]))}")
    fields = [("Public rating", _public(title)), ("You", _personal(prediction)), members]
    footer = _PRIVATE if title.owner_id else ""
    embed = card(text.name(title), filter(None, lines), fields=fields, footer=footer)
    if title.picture:
        embed.set_thumbnail(url=title.picture)
    buttons = [
        Button("Watchlist", "list-add", (title.id, Mark.WATCHLIST, 1)),
        Button("Why?", "why", (title.id,)),
        Button("Similar", "similar", (title.id,)),
    ]
    rows: list[Row] = [star_menu("Rate it", "rate", title.id), _links(title), buttons]
    return Reply(embed, [row for row in rows if row], share=not title.owner_id)


def _facts(title: Title) -> str:
    facts = [title.kind.capitalize()]
    if title.episodes:
        facts.append(text.count(title.episodes, "episode"))
    if title.runtime:
        hours, minutes = divmod(title.runtime, 60)
        facts.append(f"{hours} h {minutes} min" if hours else f"{minutes} min")
    return " · ".join(facts)


def _people(people: tuple[str, ...]) -> str:
    return text.listing([text.escape(person, 60) for person in people])


def _public(title: Title) -> str:
    if title.public_stars is None:
        return "No ratings yet"
    return f"{text.predicted(title.public_stars)} from {text.count(title.public_count, 'rating')}"


def _personal(prediction: Prediction) -> str:
    if prediction.given is not None:
        guess = text.predicted(prediction.stars)
        return f"You rated it {text.stars_out_of_ten(prediction.given)}. I would have said {guess}."
    line = f"I predict **{text.predicted(prediction.stars)}**"
    return f"{line}, with little to go on." if prediction.thin else f"{line}."


def _links(title: Title) -> list[Link]:
    ids, pages = title.ids, {}
    if ids.letterboxd:
        pages["Letterboxd"] = "https://letterboxd.com/film/{}/", ids.letterboxd
    elif ids.imdb and not title.kind.is_series:
        pages["Letterboxd"] = "https://letterboxd.com/imdb/{}/", ids.imdb
    if ids.imdb:
        pages["IMDb"] = "https://www.imdb.com/title/{}/", ids.imdb
    if ids.mal:
        pages["MyAnimeList"] = "https://myanimelist.net/anime/{}", str(ids.mal)
    if not pages and not title.owner_id:
        pages["Find on Letterboxd"] = "https://letterboxd.com/search/{}/", title.name
    return [
        Link(site, address.format(quote(part.encode()[:_LONGEST_ID], safe="")))
        for site, (address, part) in pages.items()
    ]
