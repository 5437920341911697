"""Files and archives, unpacked only as far as the limits allow."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from data.errors import RefusalError

MOST_BYTES = 80_000_000  # packed or unpacked; MyAnimeList takes 50 MB for 50,000 titles

_MOST_PIECES = 6_000_000
_MOST_MEMBERS = 10_000
_MEMBER_SIGNATURE = b"PK\x01\x02"
_READABLE = (".csv", ".json")


class File(NamedTuple):
    """A file's name, which is only ever a hint, and its content."""

    name: str
    content: bytes


def check_size(name: str, size: int, verb: str = "is") -> None:
    """Refuse a file by its size, before it is read."""
    if size > MOST_BYTES:
        raise RefusalError(
            f"{name} {verb} more than {MOST_BYTES // 10**6} MB, which is the most that I read. "
            "Split it and import the parts."
        )


def check_pieces(name: str, pieces: int) -> None:
    """Refuse a file by its cells, tags or values, which cost far more memory than their bytes."""
    if pieces > _MOST_PIECES:
        raise RefusalError(
            f"{name} has more than {_MOST_PIECES:,} cells. Split it and import the parts."
        )


def load(path: Path) -> File:
    """Read a file from disk. A folder, such as an unpacked export, is taken as its archive."""
    try:
        if not path.is_dir():
            check_size(path.name, path.stat().st_size)
            with path.open("rb") as stream:  # a pipe has no size to check
                return File(path.name, stream.read(MOST_BYTES + 1))
        found = [p for p in (*path.glob("*"), *path.glob("*/*")) if p.suffix.lower() in _READABLE]
        check_size(path.name, sum(each.stat().st_size for each in found))
        files = (File(each.relative_to(path).as_posix(), each.read_bytes()) for each in found)
        return File(path.name, zipped(files, zipfile.ZIP_STORED))
    except OSError as error:
        raise RefusalError(f"{path} cannot be read: {error.strerror}.") from None


def zipped(files: Iterable[File], compression: int = zipfile.ZIP_DEFLATED) -> bytes:
    """Make a zip archive."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", compression) as archive:
        for name, content in files:
            archive.writestr(name, content)
    return packed.getvalue()


def gunzipped(file: File) -> File:
    """Unpack a gzip file."""
    with _unpacking(file.name), gzip.open(io.BytesIO(file.content)) as stream:
        content = stream.read(MOST_BYTES + 1)
    check_size(file.name, len(content), "unpacks to")
    return File(file.name.removesuffix(".gz"), content)


class Archive:
    """A zip file. Only the members that are asked for are ever unpacked."""

    def __init__(self, file: File) -> None:
        self.name = file.name
        if file.content.count(_MEMBER_SIGNATURE) > _MOST_MEMBERS:
            raise RefusalError(f"{self.name} holds more than {_MOST_MEMBERS:,} files.")
        with _unpacking(self.name):
            self._zip = zipfile.ZipFile(io.BytesIO(file.content))
        self.paths = [
            path
            for path in dict.fromkeys(self._zip.namelist())
            if not any(part.startswith((".", "__MACOSX")) or not part for part in path.split("/"))
        ]

    def unpack(self, paths: Iterable[str]) -> list[File]:
        """Read members, refusing before any is read if together they are too large."""
        members = [self._zip.getinfo(path) for path in paths]
        check_size(self.name, sum(member.file_size for member in members), "unpacks to")
        return [File(member.filename, self._read(member)) for member in members]

    def _read(self, member: zipfile.ZipInfo) -> bytes:
        if member.flag_bits & 1:
            raise RefusalError(f"{self.name} has a password. Zip it again without one.")
        # Python can stop only these two methods short when a member lies about its size.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise RefusalError(f"{self.name} is compressed unusually. Save it as an ordinary zip.")
        with _unpacking(self.name), self._zip.open(member) as stream:
            return stream.read(member.file_size + 1)


@contextmanager
def _unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError):
        raise RefusalError(f"{name} is damaged or cut short. Download it again.") from None
