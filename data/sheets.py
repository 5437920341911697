"""CSV files as people save them: any usual encoding and separator, with notes above the header."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import charset_normalizer

from data.errors import RefusalError

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
_SEPARATORS = ",;\t|"
_SAMPLE_ROWS = 60
_SAMPLE_CHARACTERS = 1_000_000


class Row(NamedTuple):
    """A row that is not empty, without the spaces around its cells."""

    number: int  # as a spreadsheet counts, from 1
    cells: list[str]


class Sheet:
    """The text of a CSV file. `name` is what errors call it."""

    def __init__(self, content: bytes, name: str) -> None:
        found = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=1).best()
        if found is None or "\0" in (text := str(found)):
            raise RefusalError(f"{name} is not a text file.")
        self.name = name
        self.text = text
        self.encoding = found.encoding
        self.separator = max(_SEPARATORS, key=self._regularity)

    def _regularity(self, separator: str) -> tuple[int, int]:
        """Count the first rows that split into the same number of cells, then those cells."""
        rows = islice(self._rows(self.text[:_SAMPLE_CHARACTERS], separator), _SAMPLE_ROWS)
        try:
            widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        except RefusalError:
            return 0, 0
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    def rows(self) -> Iterator[Row]:
        """Give every row that has something in it."""
        return self._rows(self.text, self.separator)

    def first_rows(self) -> list[Row]:
        """Give the rows among which to look for the header."""
        return list(islice(self.rows(), _SAMPLE_ROWS))

    def _rows(self, text: str, separator: str) -> Iterator[Row]:
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True
        )
        try:
            for number, row in enumerate(reader, 1):
                cells = [cell.strip() for cell in row]
                if any(cells):
                    yield Row(number, cells)
        except csv.Error as error:
            raise RefusalError(
                f"{self.name} cannot be read near line {reader.line_num}: {error}. "
                "Look for a quotation mark that is never closed."
            ) from error


def column_name(cell: str) -> str:
    """Reduce a header cell to what matters: "Movie ID" and "movie_id" are "movieid"."""
    return "".join(filter(str.isalnum, cell.casefold()))
