"""Reading columns of ratings from CSV files of any size."""

import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from data.errors import RefusalError
from data.sheets import Sheet, column_name

File = Path | zipfile.Path

HEADINGS = {
    "user": ("userid", "user", "rater", "raterid", "critic", "reviewer", "member", "username"),
    "item": ("movieid", "animeid", "itemid", "filmid", "item", "movie", "film", "title"),
    "rating": ("rating", "score", "stars"),
    "timestamp": ("timestamp", "time", "date"),
    "year": ("year",),
}
NUMBERS = {"user": np.int32, "item": np.int32, "rating": np.float32, "timestamp": np.uint32}

_HEAD_BYTES = 4 << 20
_CHUNK_ROWS = 1_000_000
NO_RATING = ("", "-", "?", "na", "n/a", "nan", "null", "none")


class Layout(NamedTuple):
    """Where a file's columns are."""

    columns: Mapping[str, int]
    separator: str
    skip: int = 0  # rows before the first row of data
    encoding: str = "utf_8"


def head(file: File) -> Sheet:
    """Read a file's first megabytes, to see how it is laid out."""
    with file.open("rb") as stream:
        return Sheet(stream.read(_HEAD_BYTES) + stream.readline(_HEAD_BYTES), file.name)


def find_layout(
    sheet: Sheet, headings: Mapping[str, tuple[str, ...]], required: tuple[str, ...]
) -> Layout | None:
    """Find the first row that has a heading for each required column."""
    for row in sheet.first_rows():
        cells = [column_name(cell) for cell in row.cells]
        columns = {
            column: cells.index(found)
            for column, choices in headings.items()
            if (found := next((name for name in choices if name in cells), None))
        }
        if all(column in columns for column in required):
            return layout_of(sheet, columns, row.number)
    return None


def layout_of(sheet: Sheet, columns: Mapping[str, int], skip: int) -> Layout:
    """Describe a file whose head is `sheet`."""
    return Layout(columns, sheet.separator, skip, sheet.encoding)


def chunks(file: File, layout: Layout, dtype: Any = None) -> Iterator[pd.DataFrame]:
    """Read the layout's columns a million rows at a time."""
    names = {position: column for column, position in layout.columns.items()}
    try:
        with file.open("rb") as stream:
            for chunk in pd.read_csv(
                stream,
                sep=layout.separator,
                header=None,
                names=range(max(names) + 1),
                usecols=list(names),
                index_col=False,
                skiprows=layout.skip,
                encoding=layout.encoding,
                dtype=dtype,
                keep_default_na=False,
                na_values=[""],
                skipinitialspace=True,
                chunksize=_CHUNK_ROWS,
                low_memory=False,
            ):
                yield chunk.rename(columns=names)
    except ValueError as error:
        raise RefusalError(f"{file.name} cannot be read: {str(error).strip()}") from error


def numbers(cells: pd.Series, file_name: str) -> pd.Series:
    """Read a column as numbers, with a decimal point or comma. Empty cells are NaN."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells
    text = cells.fillna("").astype(str).str.strip()
    values = pd.to_numeric(text.str.replace(",", "."), errors="coerce")
    wrong = text[~np.isfinite(values) & ~text.str.lower().isin(NO_RATING)]
    if len(wrong):
        raise RefusalError(
            f'{file_name} has "{wrong.iloc[0][:40]}" as a {cells.name}, which is not a number.'
        )
    return values


def numbered_ratings(file: File, layout: Layout) -> dict[str, Any]:
    """Read ratings whose raters and items are numbers into compact arrays, by column."""
    # A bytearray grows in place, where joining the chunks at the end would hold them all twice.
    parts = {name: bytearray() for name in NUMBERS if name in layout.columns}
    for chunk in chunks(file, layout):
        chunk = chunk[list(parts)].apply(numbers, file_name=file.name).dropna(subset="rating")
        for name in list(parts):
            values = chunk[name].to_numpy()
            with np.errstate(invalid="ignore"):
                compact = values.astype(NUMBERS[name])
            if name == "rating" or ((compact == values) & (values >= 0)).all():
                parts[name] += compact.data
            elif name == "timestamp":
                del parts[name]
            else:
                raise RefusalError(f"{file.name} has a rating whose {name} id is missing or odd.")
    return {name: np.frombuffer(part, NUMBERS[name]) for name, part in parts.items()}
