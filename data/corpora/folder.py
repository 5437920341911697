"""The folder of installed corpora: one array file each, written whole and renamed into place."""

import hashlib
import json
import os
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from filelock import FileLock

from data.corpora.rating_set import RatingSet, last_of_each_pair
from data.errors import RefusalError

_FORMAT = 1
_ROWS_AT_ONCE = 1 << 21  # bincount copies its input at twice the width
_COLUMNS = {"user": np.int32, "item": np.int32, "rating": np.float32}


@dataclass(frozen=True)
class Corpus:
    """An installed rating set."""

    name: str
    ratings: int
    raters: int
    titles: int
    credit: str
    family: str
    checksum: str
    timed: bool  # whether its ratings have timestamps
    superseded_by: str | None = None  # a larger corpus with the same raters, used in its place


def installed(folder: Path) -> list[Corpus]:
    """List the installed corpora by name."""
    corpora = [_describe(path) for path in sorted(folder.glob("*.npz"))]

    def rival(corpus: Corpus) -> str | None:
        kin = (
            other
            for other in corpora
            if other.checksum == corpus.checksum or (other.family and other.family == corpus.family)
        )
        largest = max(kin, key=lambda other: other.ratings)
        return largest.name if corpus.ratings and largest is not corpus else None

    return [replace(corpus, superseded_by=rival(corpus)) for corpus in corpora]


def checksums(folder: Path) -> dict[Path, str]:
    """Give the checksum of each corpus file that can be read. It covers the title ids."""
    found = {}
    for path in sorted(folder.glob("*.npz")):
        with suppress(RefusalError):
            found[path] = _describe(path).checksum
    return found


def in_use(folder: Path) -> list[Corpus]:
    """List the corpora whose ratings are learned from."""
    return [corpus for corpus in installed(folder) if corpus.ratings and not corpus.superseded_by]


def fingerprint(folder: Path) -> str:
    """Give a short text that changes whenever the result of `load_ratings` would."""
    checksums = " ".join(corpus.checksum for corpus in in_use(folder))
    return hashlib.sha256(checksums.encode()).hexdigest()[:16]


def load_ratings(folder: Path, *, timestamps: bool = False) -> pd.DataFrame:
    """Load every corpus in use: raters numbered from 0, internal title ids, stars from 0.5 to 5.

    `timestamps` adds that column, in seconds, if every corpus has it.
    """
    corpora = in_use(folder)
    types: dict[str, Any] = dict(_COLUMNS)
    if timestamps and corpora and all(corpus.timed for corpus in corpora):
        types["timestamp"] = np.uint32
    total = sum(corpus.ratings for corpus in corpora)
    columns = {column: np.empty(total, dtype) for column, dtype in types.items()}
    row = raters = 0
    for corpus in corpora:
        rows = slice(row, row + corpus.ratings)
        for column, values in columns.items():
            values[rows] = _array(_path(folder, corpus.name), column)
        columns["user"][rows] += raters
        row, raters = rows.stop, raters + corpus.raters
    return pd.DataFrame(columns, copy=False)


def public_ratings(folder: Path) -> dict[int, tuple[int, float]]:
    """Give each rated title's number of ratings and mean stars over the corpora in use."""
    parts = [_array(_path(folder, corpus.name), "totals") for corpus in in_use(folder)]
    if not parts:
        return {}
    totals = pd.DataFrame(np.concatenate(parts)).groupby(0).sum()
    return {
        int(item): (int(count), round(stars / count, 3))
        for item, count, stars in totals.itertuples()
    }


def write(folder: Path, rating_set: RatingSet, title_ids: Sequence[int]) -> None:
    """Install or replace a corpus. `title_ids` holds the internal id of each of its titles."""
    ratings = rating_set.ratings
    own = pd.Index([title.id for title in rating_set.titles], dtype=ratings["item"].dtype)
    arrays = {
        "user": pd.factorize(ratings["user"])[0].astype(np.int32),
        "item": np.array(title_ids, np.int32)[own.get_indexer(ratings["item"])],
        "rating": rating_set.stars(),
    }
    if "timestamp" in ratings:
        arrays["timestamp"] = ratings["timestamp"].to_numpy(np.uint32)
    about = {
        "titles": len(set(title_ids)),
        "credit": rating_set.credit,
        "family": rating_set.family,
    }
    _store(_path(folder, rating_set.name), arrays, **about)


def repoint(folder: Path, moves: Mapping[int, int]) -> None:
    """Move the ratings of titles that are being merged to the titles that they become."""
    for corpus in installed(folder):
        path = _path(folder, corpus.name)
        if np.isin(_array(path, "totals")[:, 0], list(moves)).any():
            columns = [*_COLUMNS, "timestamp"] if corpus.timed else _COLUMNS
            arrays = {column: _array(path, column) for column in columns}
            moving = np.isin(arrays["item"], list(moves))
            arrays["item"][moving] = pd.Series(arrays["item"][moving]).map(moves)
            _store(path, arrays, titles=corpus.titles, credit=corpus.credit, family=corpus.family)


def _store(path: Path, arrays: dict[str, Any], **about: Any) -> None:
    keep = last_of_each_pair(arrays["user"], arrays["item"])  # two of its titles may be one
    checksum = hashlib.sha256()
    for column, values in arrays.items():
        arrays[column] = np.ascontiguousarray(values if keep.all() else values[keep])
        checksum.update(arrays[column])
    items = arrays["item"]
    totals = np.zeros((items.max(initial=0) + 1, 3))  # a title's id, count and sum of stars
    totals[:, 0] = np.arange(len(totals))
    for start in range(0, len(items), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        totals[:, 1] += np.bincount(items[rows], minlength=len(totals))
        totals[:, 2] += np.bincount(items[rows], arrays["rating"][rows], len(totals))
    corpus = Corpus(
        path.stem,
        ratings=len(items),
        raters=int(arrays["user"].max(initial=-1)) + 1,
        checksum=checksum.hexdigest(),
        timed="timestamp" in arrays,
        **about,
    )
    arrays["totals"] = totals[totals[:, 1] > 0]
    arrays["about"] = json.dumps({"format": _FORMAT, **asdict(corpus)})
    _write_whole(path, arrays)


def delete(folder: Path, name: str) -> None:
    """Remove a corpus, even a damaged one."""
    paths = {path.stem: path for path in sorted(folder.glob("*.npz"))}
    if name not in paths:
        listed = ", ".join(paths) or "none"
        raise RefusalError(f"No corpus named {name} is installed. Installed: {listed}.")
    paths[name].unlink()


def _write_whole(path: Path, arrays: dict[str, Any]) -> None:
    partial = path.with_suffix(".partial")
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(path.with_name(".writing.lock")):
        try:
            with partial.open("wb") as file:
                np.savez(file, **arrays)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        except OSError as error:
            raise RefusalError(f"{path} could not be written: {error.strerror}.") from error
        finally:
            partial.unlink(missing_ok=True)


def _path(folder: Path, name: str) -> Path:
    return folder / f"{name}.npz"


def _array(path: Path, name: str) -> Any:
    try:
        with path.open("rb") as file, np.load(file) as arrays:
            return arrays[name]
    except (zipfile.BadZipFile, ValueError, KeyError, EOFError) as error:
        raise _unreadable(path, "is damaged") from error


def _describe(path: Path) -> Corpus:
    about = json.loads(_array(path, "about").item())
    if about.pop("format") != _FORMAT:
        raise _unreadable(path, "was installed by another version of Matinee")
    return replace(Corpus(**about), name=path.stem)


def _unreadable(path: Path, reason: str) -> RefusalError:
    return RefusalError(
        f"The corpus {path.stem} {reason}. Run `matinee corpus remove {path.stem}`, then re-add it."
    )
