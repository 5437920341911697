"""Fetching the published rating sets by name."""

import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pooch
from filelock import FileLock
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

from data.corpora.rating_set import RatingSet
from data.corpora.readers import read
from data.errors import RefusalError

_GROUPLENS = "https://files.grouplens.org/datasets/movielens"
_TWEETS = "https://raw.githubusercontent.com/sidooms/MovieTweetings/master/latest"
_KAGGLE = "https://www.kaggle.com/api/v1/datasets/download"
_TIMEOUT_SECONDS = 30

# Each set's files, as an address and a SHA-256 sum. Files that their publishers replace have no
# sum; damage to them shows when they are read.
SOURCES: dict[str, Mapping[str, str | None]] = {
    "ml-latest-small": {f"{_GROUPLENS}/ml-latest-small.zip": None},
    "ml-32m": {
        f"{_GROUPLENS}/ml-32m.zip": (
            "e4a68655d7386b8f95f2f2424b2ff975dfdd15ffd59e0d864a14dca43e99d6ee"
        )
    },
    "movietweetings": {f"{_TWEETS}/movies.dat": None, f"{_TWEETS}/ratings.dat": None},
    "anime": {
        f"{_KAGGLE}/CooperUnion/anime-recommendations-database": (
            "49595ab309d1d773ae66464379dc23d813466199816ae6b24e38bc73b8f2cd12"
        )
    },
}


class _Bar:
    """A Rich progress bar with the interface that Pooch drives."""

    def __init__(self, progress: Progress, label: str) -> None:
        self.total = 0
        self._progress = progress
        self._task = progress.add_task(label, total=None)

    def update(self, size: int) -> None:
        self._progress.update(self._task, total=self.total or None, advance=size)

    def reset(self) -> None:
        self._progress.reset(self._task)

    def close(self) -> None:
        self._progress.stop_task(self._task)


def download(name: str, folder: Path, *, progress: bool = False) -> RatingSet:
    """Fetch and read one of `SOURCES`. The files lie under `folder` only until they are read."""
    scratch = folder / f".{name}"
    with FileLock(folder / f".{name}.lock"):
        shutil.rmtree(scratch, ignore_errors=True)  # what a killed process left
        try:
            files = [_fetch(*source, scratch, progress) for source in SOURCES[name].items()]
            rating_set = read(files[0] if len(files) == 1 else scratch)
            if rating_set.ratings.empty:
                raise RefusalError("It holds no ratings.")
            return replace(rating_set, name=name)
        except RefusalError as refusal:
            raise RefusalError(
                f"{name} could not be downloaded, and nothing was installed. {refusal} Try again, "
                "or fetch it yourself and run `matinee corpus add PATH`."
            ) from refusal
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _fetch(address: str, checksum: str | None, scratch: Path, shown: bool) -> Path:
    file_name = address.rpartition("/")[2]
    pooch.get_logger().setLevel("WARNING")
    parts = ("{task.description}", BarColumn(), DownloadColumn(), TimeRemainingColumn())
    with Progress(*parts, console=Console(stderr=True), disable=not shown) as progress:
        bar = _Bar(progress, f"Downloading {file_name}")
        downloader = pooch.HTTPDownloader(bar, chunk_size=1 << 16, timeout=_TIMEOUT_SECONDS)
        try:
            return Path(
                pooch.retrieve(address, checksum, file_name, scratch, downloader=downloader)
            )
        except OSError as error:
            raise RefusalError(f"Fetching {address} failed: {_cause(error)}.") from error
        except ValueError as error:
            raise RefusalError(f"{address} came with the wrong checksum.") from error


def _cause(error: BaseException) -> str:
    """Find the plain reason under the layers that the HTTP libraries wrap around it."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or str(error).partition(" for url")[0]
