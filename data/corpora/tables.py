"""A rating set in one CSV file: a row per rating, or a row per rater with a column per title."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from data.catalogue.names import parse_listing, tidy
from data.catalogue.title import Title
from data.corpora import columns
from data.corpora.columns import File, Layout
from data.corpora.rating_set import RatingSet, assemble
from data.errors import RefusalError
from data.exchange.dates import read_dates
from data.sheets import Sheet, column_name

_LONG = ("user", "item", "rating")
_TOPS = (5, 10, 20, 100)
_STRAY_SHARE = 0.02  # so few ratings above a usual scale are slips, not a larger scale
_GOOD = 0.8  # of the top of the scale
_NUMBER = re.compile(r"-?\d+([.,]\d+)?")
_SUMMARIES = ("total", "sum", "count", "average", "avg", "mean", "median")
_MILLISECONDS_FROM = 1e11
_SPREADSHEET_DAYS = (20_000, 70_000)  # 1954 to 2091


def read_table(name: str, file: File) -> RatingSet:
    """Read a long or a wide CSV file, and work out its scale from its ratings."""
    sheet = columns.head(file)
    layout = columns.find_layout(sheet, columns.HEADINGS, _LONG) or _unheaded_layout(sheet)
    if layout:
        table = pd.concat(columns.chunks(file, layout), ignore_index=True)
    else:
        table = _wide(Sheet(file.read_bytes(), file.name))
    table["rating"] = columns.numbers(table["rating"], file.name).astype(np.float32)
    table = table.dropna(subset="rating")
    if set(table["rating"][table["rating"] <= 0]) == {-1} and table["rating"].max() > 1:
        table = table[table["rating"] > 0]  # the usual mark for "watched, not rated"
    if table.empty:
        raise RefusalError(f"{file.name} has no ratings.")
    for column in ("user", "item"):
        if table[column].isna().any():
            raise RefusalError(f"{file.name} has a rating with no {column}.")
    ratings = {"user": _whole(table["user"]), "item": _whole(table["item"])}
    if ratings["user"].dtype == object:
        ratings["user"] = _one_spelling_each(ratings["user"])
    named = ratings["item"].dtype == object
    if named:
        ratings["item"], titles = _titles(table)
    else:
        titles = [Title(item, f"Item {item}") for item in np.unique(ratings["item"]).tolist()]
    ratings["rating"] = table["rating"].to_numpy()
    if "timestamp" in table and (seconds := _seconds(table["timestamp"])) is not None:
        ratings["timestamp"] = seconds
    low, high = _scale(ratings["rating"], file.name)
    good = _GOOD * high if low >= 0 else low + _GOOD * (high - low)
    return assemble(name, ratings, titles, (low, high), good, named=named)


def _unheaded_layout(sheet: Sheet) -> Layout | None:
    """Recognise user, item, rating under other headings or none: its raters repeat."""
    rows = [row for row in sheet.rows() if sum(map(bool, row.cells)) >= len(_LONG)]
    if not rows or any(any(row.cells[4:]) for row in rows):
        return None
    if len({row.cells[0] for row in rows}) == len(rows):
        return None
    first = rows[0]
    skip = first.number - bool(_NUMBER.fullmatch(first.cells[2]))
    timed = len(first.cells) > 3 and first.cells[3]
    places = dict(zip((*_LONG, "timestamp") if timed else _LONG, range(4), strict=False))
    return columns.layout_of(sheet, places, skip)


def _wide(sheet: Sheet) -> pd.DataFrame:
    """Read a grid whose raters are in its first column of text; later ones are notes."""
    rows = [row.cells for row in sheet.rows()]
    filled = [sum(map(bool, cells[1:])) for cells in rows]
    if max(filled, default=0) < 2:
        raise _unknown(sheet)
    grid = pd.DataFrame(rows[filled.index(max(filled)) :]).fillna("")
    headings, body = grid.iloc[0], grid.iloc[1:]
    if any(column_name(cell) in columns.HEADINGS["rating"] for cell in headings):
        raise _unknown(sheet)
    numeric = {place: _mostly_numbers(body[place]) for place in body}
    if not any(numeric.values()):
        raise _unknown(sheet)
    raters = next((place for place in body if numeric[place] is False), 0)
    body = body[~body[raters].map(column_name).isin(_SUMMARIES)]
    films = [
        place
        for place in body
        if numeric[place] and place != raters and column_name(headings[place]) not in _SUMMARIES
    ]
    _refuse_repeats(sheet, "column", filter(None, headings[films]))
    _refuse_repeats(sheet, "row", filter(None, body[raters]))
    cells = [
        (row[raters] or None, headings[place] or None, row[place])
        for row in body.to_numpy()
        for place in films
        if row[place]
    ]
    return pd.DataFrame(cells, columns=list(_LONG))


def _mostly_numbers(cells: Iterable[str]) -> bool | None:
    """Say whether a column is of numbers rather than text, or None if it is empty."""
    found = [bool(_NUMBER.match(cell)) for cell in cells if cell.lower() not in columns.NO_RATING]
    return 2 * sum(found) >= len(found) if found else None


def _unknown(sheet: Sheet) -> RefusalError:
    return RefusalError(
        f"{sheet.name} is not a rating set. It needs the columns user, item and rating, or a row "
        "for each rater and a column for each title."
    )


def _refuse_repeats(sheet: Sheet, direction: str, labels: Iterable[str]) -> None:
    listed = pd.Index(list(labels))
    if listed.has_duplicates:
        repeated = listed[listed.duplicated()][0]
        raise RefusalError(f'{sheet.name} has more than one {direction} for "{repeated[:60]}".')


def _whole(cells: pd.Series) -> np.ndarray:
    """Give a column as integers if that is what it holds, and otherwise as text."""
    if pd.api.types.is_numeric_dtype(cells) and ((cells % 1 == 0) & (cells.abs() < 2**53)).all():
        return cells.to_numpy(np.int64)
    return cells.astype(str).to_numpy(object)


def _one_spelling_each(raters: np.ndarray) -> np.ndarray:
    """Take "Ann" and "ANN " for one rater."""
    codes, spellings = pd.factorize(raters)
    first: dict[str, str] = {}
    usual = [first.setdefault(name.casefold(), name) for name in map(tidy, spellings)]
    return np.array(usual, object)[codes]


def _titles(table: pd.DataFrame) -> tuple[np.ndarray, list[Title]]:
    """Give each differently named title a number, from 1."""
    labels = table["item"].astype(str).str.strip()
    if "year" in table:
        years = pd.to_numeric(table["year"], errors="coerce")
        labels = labels.where(years.isna(), labels + years.map(" ({:.0f})".format))
    codes, spellings = pd.factorize(labels)
    titles: dict[object, Title] = {}
    items = []
    for name, year, others in map(parse_listing, spellings):
        title = Title(len(titles) + 1, name, year, other_names=others)
        items.append(titles.setdefault((name.casefold(), year, others), title).id)
    return np.array(items, np.int32)[codes], list(titles.values())


def _seconds(cells: pd.Series) -> np.ndarray | None:
    """Read Unix times or dates, unless one is missing or could be read two ways."""
    if (
        pd.api.types.is_numeric_dtype(cells)
        and not _SPREADSHEET_DAYS[0] < cells.max() < _SPREADSHEET_DAYS[1]
    ):
        seconds = cells // 1000 if cells.max() > _MILLISECONDS_FROM else cells
    else:
        times, ambiguous = read_dates(cells.fillna("").astype(str).str.strip().tolist())
        if ambiguous or not all(when.dated for when in times):
            return None
        seconds = pd.Series([when.at.timestamp() for when in times])
    return seconds.to_numpy().astype(np.uint32) if seconds.between(0, 2**32 - 1).all() else None


def _scale(ratings: np.ndarray, file_name: str) -> tuple[float, float]:
    lowest, highest = float(ratings.min()), float(ratings.max())
    if lowest < 0:
        reach = float(np.ceil(max(-lowest, highest)))
        return -reach, reach
    for top in _TOPS:
        above = ratings > top
        if not above.any():
            return (0 if lowest < 0.5 else 0.5 if (ratings % 1).any() else 1), top
        if above.sum() <= max(_STRAY_SHARE * len(ratings), len(ratings) >= 20) or top == _TOPS[-1]:
            break
    raise RefusalError(
        f"{file_name} has a rating of {highest:g}, above the scale of up to {top} that the others "
        "are on. Correct it or take it out."
    )
