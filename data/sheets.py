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
        readings = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=1)
        # Text that is valid UTF-8 is UTF-8, however odd its letters look.
        found = next((r for r in readings if "utf_8" in r.could_be_from_charset), readings.best())
        if found is None or (text := str(found)).count("\0") > len(text) // 1000:
            raise RefusalError(f"{name} is not a text file.")
        self.name = name
        self.text = text
        self.encoding = found.encoding
        self.separator = max(_SEPARATORS, key=self._regularity)

    def _regularity(self, separator: str) -> tuple[int, int]:
        """Count the first rows that split into the same number of cells, then those cells."""
        rows = islice(self._rows(self.text[:_SAMPLE_CHARACTERS], separator), _SAMPLE_ROWS)
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    def rows(self) -> Iterator[Row]:
        """Give every row that has something in it."""
        return self._rows(self.text, self.separator)

    def first_rows(self) -> list[Row]:
        """Give the rows among which to look for the header."""
        return list(islice(self.rows(), _SAMPLE_ROWS))

    def _rows(self, text: str, separator: str) -> Iterator[Row]:
        for number, row in enumerate(_records(text, separator), 1):
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield Row(number, cells)


def _records(text: str, separator: str) -> Iterator[list[str]]:
    """Split text into rows. A stray quotation mark spoils at most the line that it is on."""
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while (start := lines.tell()) < len(text):
        try:
            yield next(reader)
        except csv.Error:
            lines.seek(start)
            line = lines.readline()[: csv.field_size_limit()]
            if line.count('"') % 2:
                line = line.replace('"', "")
            yield next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def column_name(cell: str) -> str:
    """Reduce a header cell to what matters: "Movie ID" and "movie_id" are "movieid"."""
    return "".join(filter(str.isalnum, cell.casefold()))
