"""Excel workbooks."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from data.errors import RefusalError
from data.exchange.entries import Answers, History, QuestionError, Topic, check_rows
from data.exchange.files import Archive, check_pieces, zipped
from data.exchange.spreadsheets import read_table
from data.exchange.tables import NO_HEADER, Table, find_table
from data.sheets import Row

WORKBOOK = "xl/workbook.xml"

_ALL = "all"
_LAST_ROW = 1_048_576  # Excel's own
_LAST_COLUMN = 60
_MOST_TABS = 50


def read_workbook(archive: Archive, answers: Answers) -> History:
    """Read the tab that lists titles. If several do, their owner says which, or all."""
    tables = _tables(archive)
    if not tables:
        raise RefusalError(NO_HEADER.format(archive.name))
    tables = [table for table in tables if table.rows] or tables[:1]
    if len(tables) == 1:
        tables[0].name = archive.name
    elif (answer := answers.get(Topic.SHEET, "").casefold()) != _ALL:
        choices = {table.name: table.name for table in tables[:24]} | {_ALL: "All of them"}
        if not (tables := [table for table in tables if table.name.casefold() == answer]):
            question = f"{archive.name} has several tabs of titles. Which is yours?"
            raise QuestionError(Topic.SHEET, question, choices)
    return History.joined(read_table(table, answers) for table in tables)


def _tables(archive: Archive) -> list[Table]:
    import openpyxl  # slow to import, and few files need it

    # Repacked, because openpyxl would unpack its parts without any limit.
    parts = archive.unpack(path for path in archive.paths if path.endswith((".xml", ".rels")))
    check_pieces(archive.name, sum(part.content.count(b"<") for part in parts))
    check_rows(sum(part.content.count(b"</row>") for part in parts))
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
            book = openpyxl.load_workbook(
                io.BytesIO(zipped(parts, zipfile.ZIP_STORED)),
                read_only=True,
                data_only=True,
                keep_links=False,
            )
        tabs = [tab for tab in book.worksheets if tab.sheet_state == "visible"]
        if len(tabs) > _MOST_TABS:
            raise RefusalError(f"{archive.name} has more than {_MOST_TABS} tabs. Send just yours.")
        return [table for tab in tabs if (table := find_table(tab.title, _rows(tab)))]
    except RefusalError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a malformed part
        raise RefusalError(
            f"{archive.name} is damaged, or holds XML that I do not read. Save it again, or as CSV."
        ) from error


def _rows(tab: Any) -> Iterator[Row]:
    tab.reset_dimensions()  # some programs state them wrongly
    gap = None
    for number, row in enumerate(tab.iter_rows(max_row=_LAST_ROW, max_col=_LAST_COLUMN), 1):
        if row is gap:  # openpyxl gives one and the same tuple for every row that is absent
            continue
        gap = row
        cells = ["" if cell.value is None else _text(cell) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(number, cells)


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, int | float) and "%" in cell.number_format:
        return f"{value * 100:g}%"
    return f"{value:.12g}" if isinstance(value, float) else str(value).strip()
