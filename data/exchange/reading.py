"""Recognising a member's file by its content, and reading it."""

import re
from pathlib import PurePosixPath

from data.errors import RefusalError
from data.exchange.entries import Answers, History, Site, Topic
from data.exchange.files import Archive, File, check_pieces, check_size, gunzipped
from data.exchange.mal import read_mal
from data.exchange.spreadsheets import read_table
from data.exchange.tables import NO_HEADER, find_table
from data.exchange.trakt import read_trakt
from data.exchange.workbooks import WORKBOOK, read_workbook
from data.sheets import Sheet
from data.store.marks import Mark

HISTORY = "history.csv"  # in Matinee's own export
FORMATS = (
    "I read exports from Letterboxd, IMDb, MyAnimeList, Trakt, MovieLens and Criticker, and "
    "spreadsheets saved as CSV or xlsx."
)

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_GZIP = b"\x1f\x8b"
_OTHER_KINDS = {
    (b"\x89PNG", b"\xff\xd8\xff", b"GIF8"): "a picture",
    (b"%PDF",): "a PDF",
    (b"\xd0\xcf\x11\xe0",): "an old or password-protected Office file",
    (b"Rar!", b"7z\xbc\xaf", b"\xfd7zXZ"): "an archive other than zip or gzip",
    (*_ZIP, _GZIP): "an archive inside an archive",
}
_WEB_PAGE = re.compile(r"<(!doctype\s+)?html", re.IGNORECASE)
_JSON = re.compile(r'\[\s*[\[{\]]|\{\s*["}]')

_LETTERBOXD = ("ratings.csv", "diary.csv", "watched.csv", "watchlist.csv", "likes/films.csv")
_TRAKT = re.compile(r"(ratings-|watched-(movies|shows)|(lists-)?watchlist)[\w-]*\.json")
_NEVER_READ = re.compile(r"(^|/)((deleted|orphaned|lists)/|(profile|reviews|comments)\.csv$)")
_SUFFIXES = (".csv", ".tsv", ".txt", ".xml", ".json", ".gz")


def read(file: File, answers: Answers | None = None) -> History:
    """Read any file that a member may bring. This can take seconds: keep it off the event loop."""
    check_size(file.name, len(file.content))
    if file.content.startswith(_ZIP):
        history = _read_archive(Archive(file), answers or {})
    else:
        history = _read_single(file, answers or {})
    if not history.entries:
        raise RefusalError(f"{file.name} lists no titles.")
    return history


def _read_single(file: File, answers: Answers) -> History:
    name, content = gunzipped(file) if file.content.startswith(_GZIP) else file
    if not content.strip():
        raise RefusalError(f"{name} is empty.")
    for signatures, kind in _OTHER_KINDS.items():
        if content.startswith(signatures):
            raise RefusalError(f"{name} is {kind}. {FORMATS}")
    try:
        sheet = Sheet(content, name)
    except RefusalError as refusal:
        raise RefusalError(f"{refusal} {FORMATS}") from None
    text = sheet.text.lstrip()
    if _WEB_PAGE.match(text):
        raise RefusalError(f"{name} is a web page, not the export itself. {FORMATS}")
    if text.startswith("<"):
        check_pieces(name, sum(map(text.count, "<=")))
        return read_mal(name, text)
    if _JSON.match(text):
        check_pieces(name, sum(map(text.count, ",[{")))
        return read_trakt(name, text)
    check_pieces(name, sum(map(text.count, f"{sheet.separator}\n\r")))
    if table := find_table(name, sheet.rows()):
        return read_table(table, answers)
    raise RefusalError(NO_HEADER.format(name))


def _read_archive(archive: Archive, answers: Answers) -> History:
    if WORKBOOK in archive.paths:
        return read_workbook(archive, answers)
    paths = [path for path in archive.paths if not _NEVER_READ.search(path.lower())]
    own = [path for path in paths if _is_called(path, HISTORY)]
    letterboxd = [path for name in _LETTERBOXD for path in paths if _is_called(path, name)]
    trakt = [path for path in archive.paths if _TRAKT.fullmatch(PurePosixPath(path).name.lower())]
    if len(letterboxd) > 1 and not own:
        return _read_letterboxd(archive.unpack(letterboxd), answers)
    readable = [path for path in paths if path.lower().endswith(_SUFFIXES)]
    if "word/document.xml" in paths or "content.xml" in paths:
        raise RefusalError(f"{archive.name} is a Word or OpenDocument file. {FORMATS}")
    if not (chosen := own or trakt or letterboxd or readable[: len(readable) == 1]):
        holds = "several files, so unpack it and import one" if readable else "no export"
        raise RefusalError(f"{archive.name} holds {holds}. {FORMATS}")
    return History.joined(_read_single(file, answers) for file in archive.unpack(chosen))


def _is_called(path: str, name: str) -> bool:
    """Allow for the folder that appears when an export is unpacked and zipped again."""
    return f"/{path.lower()}".endswith(f"/{name}")


def _read_letterboxd(files: list[File], answers: Answers) -> History:
    rated = any(_is_called(file.name, "ratings.csv") for file in files)
    parts = []
    for file in files:
        if not file.content.strip():
            continue
        listed = "watchlist" if _is_called(file.name, "watchlist.csv") else "watched"
        part = _read_single(file, {**answers, Topic.LIST: listed})
        if rated and part.site is Site.LETTERBOXD and _is_called(file.name, "diary.csv"):
            # The diary keeps what each viewing got; ratings.csv has the rating that stands now.
            part.entries = [
                entry._replace(score=None, mark=Mark.SEEN) if entry.score else entry
                for entry in part.entries
            ]
        parts.append(part)
    return History.joined(parts)
