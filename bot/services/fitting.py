"""Fitting a model and putting it on disk. This runs in a worker process.

The models folder holds the slow corpus fit, the latest refit on top of it, and `current.json`,
which names that refit and is replaced last, so a crash at any point leaves a whole model.
"""

import shutil
import uuid
from datetime import datetime
from pathlib import Path

import pandas as pd
from filelock import FileLock
from pydantic import BaseModel, ValidationError

import engine
from bot.services.library import Library
from bot.services.storage import open_database
from bot.settings import Settings
from data import corpora
from data.store import ratings
from data.store.database import Database

_CURRENT = "current.json"
_STAR_SCALE = (ratings.HALF_STARS[0], ratings.HALF_STARS[-1])


class ModelInfo(BaseModel, frozen=True):
    """Where a model is, and what it was fitted on."""

    folder: str
    fitted_at: datetime
    corpus: str  # the corpora's fingerprint
    inputs: str  # the titles' and members' ratings' signature


def current_info(settings: Settings) -> ModelInfo | None:
    """Describe the latest model on disk, if there is one."""
    try:
        return ModelInfo.model_validate_json((settings.models_folder / _CURRENT).read_bytes())
    except (OSError, ValidationError):
        return None


async def inputs_signature(db: Database, library: Library) -> str:
    """Give a text that changes whenever a refit would have something new to learn."""
    async with db.read() as connection:
        return f"{library.version} {await ratings.signature(connection)}"


def titles_only_model(titles: pd.DataFrame) -> engine.Model:
    """Fit on no ratings at all, which is instant and still predicts from content."""
    return engine.fit(pd.DataFrame(columns=["user", "item", "rating"]), titles, scale=_STAR_SCALE)


async def fit_model(settings: Settings, now: datetime, corpus: str) -> ModelInfo:
    """Refit on the corpus fit with the fingerprint `corpus`, making that first if it is missing."""
    models = settings.models_folder
    models.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(models / "lock"):
        async with open_database(settings) as db:
            library = Library(db, settings)
            await library.refresh()
            inputs = await inputs_signature(db, library)
            async with db.read() as connection:
                members = await ratings.all_ratings(connection)
        titles = library.catalogue.frame()
        corpus_folder = models / f"corpus-{corpus}"
        try:
            corpus_model = engine.load(corpus_folder)
        except engine.ModelFileError:
            public = corpora.load_ratings(settings.corpora_folder)
            _save(engine.fit(public, titles, scale=_STAR_SCALE), corpus_folder)
            del public
            corpus_model = engine.load(corpus_folder)
        confirmed = members[members["item"].isin(titles["item"])]
        info = ModelInfo(
            folder=f"refit-{uuid.uuid4().hex}", fitted_at=now, corpus=corpus, inputs=inputs
        )
        _save(engine.refit(corpus_model, confirmed, titles), models / info.folder)
        draft = models / f"{_CURRENT}.draft"
        draft.write_text(info.model_dump_json())
        draft.replace(models / _CURRENT)
        for folder in models.iterdir():
            if folder.is_dir() and folder.name not in (corpus_folder.name, info.folder):
                shutil.rmtree(folder, ignore_errors=True)
        return info


def _save(model: engine.Model, folder: Path) -> None:
    draft = folder.with_name("draft")
    for stale in (draft, folder):
        shutil.rmtree(stale, ignore_errors=True)
    engine.save(model, draft)
    draft.rename(folder)
