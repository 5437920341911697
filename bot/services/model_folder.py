"""The models folder.

It holds the slow corpus fit, the latest refit on top of it, and `current.json`, which names that
refit and is replaced last, so a crash at any point leaves a whole model.
"""

import shutil
from datetime import datetime

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from bot.settings import Settings

_CURRENT = "current.json"


class ModelInfo(BaseModel, frozen=True):
    """Where a model is, and what it was fitted on."""

    folder: str
    fitted_at: datetime
    corpus: str  # the corpora's fingerprint
    inputs: str  # the titles' and members' ratings' signature

    @property
    def corpus_folder(self) -> str:
        """Where the corpus fit that it was built on is."""
        return f"corpus-{self.corpus}"


def current_info(settings: Settings) -> ModelInfo | None:
    """Describe the latest model on disk, if there is one."""
    try:
        return ModelInfo.model_validate_json((settings.models_folder / _CURRENT).read_bytes())
    except (OSError, ValidationError):
        return None


def locked(settings: Settings) -> FileLock:
    """Give the lock that a process holds while it changes the folder."""
    settings.models_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(settings.models_folder / "lock")


def make_current(settings: Settings, info: ModelInfo) -> None:
    """Name the model to serve, and delete the others. A process that has one mapped keeps it."""
    draft = settings.models_folder / f"{_CURRENT}.draft"
    draft.write_text(info.model_dump_json())
    draft.replace(draft.with_name(_CURRENT))
    sweep(settings, info)


def sweep(settings: Settings, *kept: ModelInfo | None) -> None:
    """Delete every model but these, and whatever a killed fit left half written."""
    names = {name for info in kept if info for name in (info.folder, info.corpus_folder)}
    for folder in settings.models_folder.iterdir():
        if folder.is_dir() and folder.name not in names:
            shutil.rmtree(folder, ignore_errors=True)
