"""Finding the header and the columns of a table, and which site's table it is."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from anyascii import anyascii

from data.exchange.entries import Site, within_limit
from data.sheets import Row, column_name

NO_HEADER = (
    "{} has no column of titles that I can find. A spreadsheet of your own needs a header row "
    "such as Title, Year, Rating."
)

# Each field's headings, the most telling first.
_HEADINGS = {
    "name": "title filmname movietitle filmtitle moviename film movie name animetitle anime show "
    "series titles films movies titel titre titulo titolo pelicula filme",
    "original": "originaltitle",
    "year": "year releaseyear yearreleased yearofrelease filmyear movieyear released jahr annee "
    "ano anno jaar releasedate",
    "rating": "yourrating yourated myrating myscore mystars yourscore personalrating rating score "
    "stars starrating ratings bewertung note nota voto puntuacion valoracion grade",
    "date": "daterated ratedat ratedon watcheddate datewatched watchedon watchedat dateseen date "
    "datum fecha data timestamp",
    "added": "created date dateadded added",
    "type": "titletype kind type",
    "imdb": "const imdbid tconst imdb imdburl imdblink",
    "mal": "myanimelistid malid",
    "movielens": "movielensid",
    "wikidata": "wikidataid",
    "letterboxd": "letterboxdid",
    "address": "letterboxduri url link",
    "list": "list",
    "value": "originalrating",
    "scale": "outof",
    "others": "othernames",
    "id": "matineeid",
}
_SIGNATURES = [
    (Site.MATINEE, {"matineeid", "list"}),
    (Site.LETTERBOXD, {"letterboxduri"}),
    (Site.IMDB, {"const"}),
    (Site.MOVIELENS, {"movieid", "averagerating"}),
    (Site.MOVIELENS, {"movieid", "imdbid", "tmdbid"}),
    (Site.CRITICKER, {"score", "filmname", "daterated"}),
    (Site.LETTERBOXD, {"title", "year", "imdbid", "watcheddate"}),  # the form that it imports
]
_QUALIFIER = re.compile(r"\(.*|\[.*|/.*|out of.*|[\d\s%.–-]+(stars?)?$", re.IGNORECASE)
_HEADER_ROWS = 60
_LONGEST_HEADING = 60


@dataclass
class Table:
    """The rows under a header. `name` is the file's, or the tab's."""

    name: str
    site: Site
    header: list[str]
    columns: dict[str, int]  # the position of each field that is there
    rows: list[Row]

    def cells(self, field: str) -> list[str]:
        """Give a field's cell in each row, empty where there is none."""
        return self.column(self.columns[field]) if field in self.columns else [""] * len(self.rows)

    def column(self, position: int) -> list[str]:
        """Give the cell at a position in each row."""
        return [cells[position] if position < len(cells) else "" for _, cells in self.rows]

    def has(self, heading: str) -> bool:
        """Say whether there is a column with this heading, as `column_name` reduces it."""
        return heading in map(column_name, self.header)


def find_table(name: str, rows: Iterator[Row]) -> Table | None:
    """Take as the header the row near the top that names a title column and the most others."""
    top = list(islice(rows, _HEADER_ROWS))
    headers = [(row, found) for row in top if _is_header(row, found := _columns(row.cells))]
    if not headers:
        return None
    # A line such as "Films, 2024" above the real header names fewer; a repeat of it names no more.
    header, columns = max(headers, key=lambda each: len(set(each[1].values())))
    headings = [column_name(cell) for cell in header.cells]
    site = next((site for site, marks in _SIGNATURES if marks <= set(headings)), Site.OWN)
    if site is Site.MOVIELENS:
        columns["movielens"] = headings.index("movieid")
    if site is Site.OWN and "imdb" in columns and headings[columns["imdb"]] == "imdb":
        columns["address"] = columns.pop("imdb")  # it may hold IMDb's rating, which is no id
    below = chain(top[top.index(header) + 1 :], rows)
    body = within_limit(row for row in below if row.cells != header.cells)
    return Table(name, site, header.cells, columns, body)


def _is_header(row: Row, columns: dict[str, int]) -> bool:
    """Tell a header from a row of data that happens to have "Film" in a cell."""
    if any(cell.endswith("{") for cell in row.cells):  # a line of JSON
        return False
    numbers = any(cell[:1].isdigit() for cell in row.cells)
    return "name" in columns and (len(columns) > 1 or not numbers)


def _columns(cells: Iterable[str]) -> dict[str, int]:
    short = [anyascii(cell) if len(cell) <= _LONGEST_HEADING else "" for cell in islice(cells, 200)]
    whole = [column_name(cell) for cell in short]
    bare = [column_name(_QUALIFIER.sub("", cell)) for cell in short]  # "Rating (1-10)"
    columns = {}
    for field, headings in _HEADINGS.items():
        for heading in headings.split():
            if heading in whole or heading in bare:
                columns[field] = (whole if heading in whole else bare).index(heading)
                break
    return columns
