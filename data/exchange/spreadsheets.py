"""What the rows of a table mean: Letterboxd, IMDb, MovieLens, Criticker, Matinee or one's own."""

import json
import re
from pathlib import PurePosixPath

from data.catalogue import names
from data.catalogue.matching import Mention
from data.catalogue.title import Kind, OutsideIds
from data.errors import RefusalError
from data.exchange import cells, scores
from data.exchange.dates import read_dates
from data.exchange.entries import Answers, Entry, History, QuestionError, Score, Site, Skip, Topic
from data.exchange.tables import Table
from data.sheets import column_name
from data.store.marks import Mark

LISTS = {"watched": Mark.SEEN, "watchlist": Mark.WATCHLIST}

_SCALES = {Site.LETTERBOXD: 5, Site.MOVIELENS: 5, Site.MATINEE: 5, Site.IMDB: 10}
_LIST_NAMES = {
    Mark.SEEN: re.compile(r"watched|\bseen\b|diary"),
    Mark.WATCHLIST: re.compile(r"watch ?list|to watch|to see|unwatched|not watched|not seen"),
}
_TOTAL = re.compile(r"((grand )?totals?|sum|average|avg|mean)( rating| score)?\W?", re.IGNORECASE)
_MOST_OTHER_NAMES = 30


def read_table(table: Table, answers: Answers) -> History:
    """Turn each row into an entry, asking about whatever would otherwise be a guess."""
    notes: list[str] = []
    totals = _take_totals(table)
    given = _scores(table, answers, notes)
    dated = table.cells("date")
    if "added" in table.columns:
        dated = [date or added for date, added in zip(dated, table.cells("added"), strict=True)]
    times, ambiguous = read_dates(dated)
    if ambiguous:
        notes.append(
            f"A date such as {ambiguous} can be read two ways and the other dates do not settle "
            "it, so I took the earlier reading."
        )
    rows = zip(
        table.rows,
        _mentions(table),
        given,
        _marks(table, answers),
        times,
        map(cells.read_number, table.cells("id")),
        strict=True,
    )
    entries = []
    for row, (mention, unwanted), score, mark, when, title_id in rows:
        if isinstance(score, Skip):
            unwanted, score = unwanted or score, None
        if len(row.cells) > len(table.header) and any(row.cells[len(table.header) :]):
            # A separator inside an unquoted title has pushed the cells after it along.
            unwanted = unwanted or (Skip.BROKEN if _is_shifted(table, row.cells) else None)
        entry = Entry(
            table.name,
            row.number,
            mention,
            score,
            None if score else mark,
            when,
            unwanted,
            title_id,
        )
        entries.append(entry.checked())
    return History(table.site, entries + totals, notes)


def _take_totals(table: Table) -> list[Entry]:
    """Take sums off the foot of a table, before they can pass for ratings on a larger scale."""
    totals: list[Entry] = []
    while table.rows and _TOTAL.fullmatch(name := next(filter(None, table.rows[-1].cells))):
        last = table.rows[-1]
        if any(len(cell) == 4 and cells.read_year(cell) for cell in last.cells):
            break  # a film of that name
        totals.insert(0, Entry(table.name, last.number, Mention(name), skipped=Skip.TOTAL))
        table.rows.pop()
    return totals


def _is_shifted(table: Table, row: list[str]) -> bool:
    """Tell a row whose cells are out of place from one with a remark at its end."""
    year = row[table.columns["year"]] if "year" in table.columns else ""
    return bool(year and not cells.read_year(year)) or row[len(table.header)][:1].isdigit()


def _mentions(table: Table) -> list[tuple[Mention, Skip | None]]:
    fields = ("name", "year", "type", "original", "others", "address", *OutsideIds._fields)
    mentions = []
    for row in zip(*map(table.cells, fields), strict=True):
        written, year, form, original, others, address, movielens, imdb, mal, wikidata, slug = row
        name, bracketed = names.split_year(cells.read_name(written))
        ids = OutsideIds(
            cells.read_number(movielens),
            cells.read_imdb(imdb or (address if "imdb.com" in address.lower() else "")),
            cells.read_number(mal),
            cells.read_wikidata(wikidata),
            cells.read_letterboxd(f"letterboxd.com/film/{slug}" if slug else address),
        )
        kind = cells.read_type(form)
        if table.site is Site.CRITICKER:
            kind = Kind.SERIES if "/tv/" in address.lower() else None
        if table.site not in (Site.OWN, Site.MOVIELENS):
            name, bracketed = cells.read_name(written), None  # there, brackets are the title's own
        also = [cells.read_name(original), *_listed(others)]
        mention = Mention(
            name,
            cells.read_year(year) or bracketed,
            ids,
            kind if isinstance(kind, Kind) else None,
            tuple(other[:400] for other in also if other and other != name),
        )
        mentions.append((mention, kind if isinstance(kind, Skip) else None))
    return mentions


def _listed(cell: str) -> list[str]:
    """Read the other names that `writing` puts in one cell."""
    if not cell.startswith('["'):
        return []
    try:
        return [cells.read_name(str(name)) for name in json.loads(cell)[:_MOST_OTHER_NAMES]]
    except (ValueError, RecursionError):
        return []


def _scores(table: Table, answers: Answers, notes: list[str]) -> list[Score | Skip | None]:
    if (position := _rating_column(table, answers)) is None:
        return [None] * len(table.rows)
    table.columns["rating"] = position
    column, heading = table.column(position), table.header[position]
    written = {cell: scores.read_rating(cell) for cell in set(column)}
    ratings = [rating for cell in column if (rating := written[cell])]
    if table.site in _SCALES:
        scale: float = 10 if column_name(heading) == "rating10" else _SCALES[table.site]
    else:
        answer = answers.get(Topic.SCALE)
        scale = scores.given_scale(answer) if answer else scores.settle_scale(heading, ratings)
        if any(rating.scale is None for rating in ratings):
            notes.append(f"I read the ratings as out of {scale:g}.")
    meanings: dict[str, Score | Skip | None] = {
        cell: Score(rating.value, rating.scale or scale)
        if rating
        else (None if scores.is_blank(cell) else Skip.BAD_RATING)
        for cell, rating in written.items()
    }
    if table.site is not Site.MATINEE:
        return [meanings[cell] for cell in column]
    originals = zip(column, table.cells("value"), table.cells("scale"), strict=True)
    return [_original(meanings[cell], value, top) for cell, value, top in originals]


def _original(stars: Score | Skip | None, value: str, top: str) -> Score | Skip | None:
    """Prefer an exported rating's original value, unless the stars beside it have been edited."""
    written = scores.read_rating(f"{value}/{top}") if value else None
    if isinstance(stars, Score) and written and written.scale:
        original = Score(written.value, written.scale)
        return original if original.stars == stars.stars else stars
    return stars


def _rating_column(table: Table, answers: Answers) -> int | None:
    """Find the ratings. Among columns of numbers with other headings, the owner must say which."""
    if table.site is not Site.OWN:
        return table.columns.get("rating")
    headings = [column_name(heading) for heading in table.header]
    if (answer := answers.get(Topic.COLUMN)) is not None:
        if column_name(answer) in headings:
            return headings.index(column_name(answer))
        if answer.lower() == "none":
            return None
        if "rating" not in table.columns:
            raise RefusalError(f'{table.name} has no column headed "{answer}".')
    position = table.columns.get("rating")
    if position is not None:
        # "Rating (Ann)" beside "Rating (Ben)", or "Rating" for a certificate beside "Stars"
        rivals = [p for p in _numeric(table) if p == position or _is_rival(table, p, position)]
        if rivals in ([position], []):
            return position
    elif not (rivals := _numeric(table)):
        return None
    choices = {table.header[p][:100]: table.header[p] for p in rivals[:24]}
    raise QuestionError(
        Topic.COLUMN, "Which column holds your ratings?", choices | {"none": "None of them"}
    )


def _is_rival(table: Table, position: int, chosen: int) -> bool:
    column = table.column(chosen)
    if not any(map(scores.read_rating, set(column))):
        return any(column)
    ours, theirs = (re.split(r"[(\[]", table.header[p])[0] for p in (chosen, position))
    return column_name(ours) == column_name(theirs)


def _numeric(table: Table) -> list[int]:
    """List the columns that could hold ratings and are not known to hold something else."""
    taken = {position for field, position in table.columns.items() if field != "rating"}
    found = []
    for position, heading in enumerate(table.header[:200]):
        if position in taken or not column_name(heading):
            continue
        filled = [cells[position] for _, cells in table.rows[:500] if position < len(cells)]
        ratings = [scores.read_rating(cell) for cell in filled if not scores.is_blank(cell)]
        values = [rating.value for rating in ratings if rating and 0 <= rating.value <= 100]
        numbering = len(values) > 2 and values == list(range(1, len(values) + 1))
        if len(values) > 0.8 * len(ratings) and not numbering:
            found.append(position)
    return found


def _marks(table: Table, answers: Answers) -> list[Mark | None]:
    """Say which list each row is on, should it have no rating."""
    if table.site is Site.MATINEE:
        by_name = {mark.value: mark for mark in Mark}
        return [by_name.get(cell.lower()) for cell in table.cells("list")]
    return [_list_of(table, answers)] * len(table.rows)


def _list_of(table: Table, answers: Answers) -> Mark:
    if answer := answers.get(Topic.LIST):
        if answer.lower() not in LISTS:
            raise RefusalError(f'The list is {" or ".join(LISTS)}, not "{answer}".')
        return LISTS[answer.lower()]
    if table.site is Site.IMDB and table.has("position"):
        return Mark.WATCHLIST
    words = names.plain(PurePosixPath(table.name).name)
    unwatched, rest = _LIST_NAMES[Mark.WATCHLIST].subn("", words)[::-1]
    watched = bool(_LIST_NAMES[Mark.SEEN].search(rest))
    if unwatched and not watched:
        return Mark.WATCHLIST
    if (watched and not unwatched) or "rating" in table.columns or not table.rows:
        return Mark.SEEN
    raise QuestionError(
        Topic.LIST,
        f"{table.name} lists titles without ratings, and its name does not say which list it is. "
        "Have you seen them, or are they still to watch?",
        {"watched": "I have seen them", "watchlist": "They are my watchlist"},
    )
