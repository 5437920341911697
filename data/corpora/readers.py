"""Recognising a rating set in a folder, a zip archive or one CSV file."""

import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

from anyascii import anyascii

from data.corpora import published
from data.corpora.columns import File
from data.corpora.rating_set import RatingSet
from data.corpora.tables import read_table
from data.errors import RefusalError

_LAYOUTS: dict[str, Callable[[str, published.Files], RatingSet]] = {
    "movies.csv": published.movielens,
    "u.item": published.movielens_100k,
    "movies.dat": published.double_colon,
    "anime.csv": published.anime,
}
# Naming either file of a published set means the whole set.
_TITLES_OF = {
    "ratings.csv": "movies.csv",
    "u.data": "u.item",
    "ratings.dat": "movies.dat",
    "rating.csv": "anime.csv",
    **{name: name for name in _LAYOUTS},
}


def read(path: Path | str) -> RatingSet:
    """Read MovieLens, MovieTweetings, the anime set, or a long or wide CSV file of ratings."""
    path = Path(path).expanduser().resolve()
    name = corpus_name(path.name if path.is_dir() else path.stem)
    try:
        if path.is_dir():
            return _read_folder(name, path)
        if path.suffix.lower() == ".zip" or zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                return _read_folder(name, zipfile.Path(archive), path.name)
        if path.exists() and _TITLES_OF.get(path.name.lower()) in _files(path.parent):
            return read(path.parent)
        return read_table(name, path)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise RefusalError(f"{path.name} is damaged or not a zip archive ({error}).") from error
    except OSError as error:
        raise RefusalError(f"{path} cannot be read: {error.strerror or error}.") from error


def corpus_name(text: str) -> str:
    """Make a name that is safe as a file's and easy to type."""
    return re.sub(r"[^a-z0-9_]+", "-", anyascii(text).lower()).strip("-")[:60] or "corpus"


def _files(folder: File) -> dict[str, File]:
    return {
        entry.name.lower(): entry
        for entry in folder.iterdir()
        if not entry.name.startswith((".", "__MACOSX"))
    }


def _read_folder(name: str, folder: File, shown: str = "") -> RatingSet:
    files = _files(folder)
    for titles_file, reader in _LAYOUTS.items():
        if titles_file in files:
            return reader(name, files)
    tables = [file for file_name, file in files.items() if file_name.endswith((".csv", ".tsv"))]
    inner = [entry for entry in files.values() if entry.is_dir()]
    if len(tables) == 1:
        return read_table(name, tables[0])
    if len(inner) == 1 and not tables:
        return _read_folder(corpus_name(inner[0].name), inner[0], shown)
    raise RefusalError(
        f"{shown or folder} holds no rating set. Expected one of {', '.join(_LAYOUTS)}, "
        "or a single CSV file of ratings."
    )
