"""A fitted hybrid as a folder of array files and one JSON manifest. Nothing is pickled."""

import json
import tempfile
import zlib
from contextlib import suppress
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from engine.catalogue import Catalogue
from engine.hybrid.audience import Audience
from engine.hybrid.model import Hybrid
from engine.hybrid.parts import Parts
from engine.hybrid.ranker import Ranker
from engine.hybrid.stars import Blend
from engine.ids import Ids
from engine.models.baseline import Baseline
from engine.models.cbf import CBF
from engine.models.ease import Ease
from engine.models.factors import Factors, Influence
from engine.models.ubcf import UBCF

# Raise this whenever a saved field, or the meaning of a learned weight, changes.
FORMAT = 1
_MANIFEST = "model.json"
_CLASSES = {
    kind.__name__: kind
    for kind in (
        Audience,
        Baseline,
        Blend,
        Catalogue,
        CBF,
        Ease,
        Factors,
        Hybrid,
        Ids,
        Influence,
        Parts,
        Ranker,
        UBCF,
    )
}


class ModelFileError(Exception):
    """The folder does not hold a whole model of this version. Fit it again."""


def save(model: Hybrid, folder: Path | str) -> None:
    """Write the model whole and rename it into place, replacing any model already there.

    Arrays that came unchanged from a loaded model are hard-linked instead of copied, so the
    result does not depend on that model's folder staying.
    """
    if not isinstance(model, Hybrid):
        raise ValueError("only the hybrid can be saved")
    folder = Path(folder)
    if folder.exists() and any(folder.iterdir()) and not any(folder.glob("model.*")):
        raise ValueError(f"{folder} holds something other than a model")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}.") as scratch:
        draft = Path(scratch, "new")
        draft.mkdir(mode=0o700)
        tree = json.dumps(_write(model, draft, "model"))
        manifest = {"format": FORMAT, "crc": zlib.crc32(tree.encode()), "tree": tree}
        (draft / _MANIFEST).write_text(json.dumps(manifest), encoding="utf-8")
        if folder.exists():
            folder.rename(Path(scratch, "old"))
        draft.rename(folder)


def load(folder: Path | str) -> Hybrid:
    """Check every file against its checksum, and map the arrays into memory."""
    folder = Path(folder)
    try:
        manifest = json.loads((folder / _MANIFEST).read_text(encoding="utf-8"))
        if manifest["format"] != FORMAT:
            raise ValueError(f"it has format {manifest['format']}, and this version reads {FORMAT}")
        if zlib.crc32(manifest["tree"].encode()) != manifest["crc"]:
            raise ValueError(f"{_MANIFEST} is damaged")
        return _read(json.loads(manifest["tree"]), folder, "model")
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise ModelFileError(f"cannot load the model in {folder}: {error}") from error


def _write(value: Any, folder: Path, name: str) -> Any:
    if is_dataclass(value):
        members = {
            f.name: _write(getattr(value, f.name), folder, f"{name}.{f.name}")
            for f in fields(value)
            if f.init
        }
        return {"type": type(value).__name__, "members": members}
    if isinstance(value, sparse.csr_array):
        arrays = _write((value.data, value.indices, value.indptr), folder, name)
        return {"type": "sparse", "arrays": arrays, "shape": [int(size) for size in value.shape]}
    if isinstance(value, tuple):
        members = {str(at): _write(each, folder, f"{name}.{at}") for at, each in enumerate(value)}
        return {"type": "tuple", "members": members}
    if isinstance(value, np.ndarray) and value.dtype == object:
        if not all(isinstance(each, int | str) for each in value):
            raise ValueError("only a model whose ids are integers or strings can be saved")
        return {"type": "ids", "values": value.tolist()}
    if isinstance(value, np.ndarray):
        return {"type": "array", "crc": _write_array(value, folder / f"{name}.npy")}
    return value.item() if isinstance(value, np.generic) else value


def _write_array(array: NDArray[Any], path: Path) -> int:
    source = array.base
    if isinstance(source, np.memmap) and source.filename:
        with suppress(OSError, ValueError):
            path.hardlink_to(source.filename)
            # The name may have passed to another model's file since this one was mapped.
            if np.array_equal(np.load(path, mmap_mode="r"), array):
                return _checksum(path)
        path.unlink(missing_ok=True)
    np.save(path, array, allow_pickle=False)
    return _checksum(path)


def _read(node: Any, folder: Path, name: str) -> Any:
    if not isinstance(node, dict):
        return node
    if node["type"] == "array":
        path = folder / f"{name}.npy"
        if _checksum(path) != node["crc"]:
            raise ValueError(f"{path.name} is damaged")
        return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
    if node["type"] == "ids":
        return np.array(node["values"], object)
    if node["type"] == "sparse":
        return sparse.csr_array(_read(node["arrays"], folder, name), shape=tuple(node["shape"]))
    members = {key: _read(each, folder, f"{name}.{key}") for key, each in node["members"].items()}
    return tuple(members.values()) if node["type"] == "tuple" else _CLASSES[node["type"]](**members)


def _checksum(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            crc = zlib.crc32(chunk, crc)
    return crc
