"""Fitting a model and putting it on disk. This runs in a worker process."""

import uuid
from datetime import datetime
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

import engine
from bot.services import model_folder, model_sharing
from bot.services.model_folder import ModelInfo
from bot.services.storage import open_database
from bot.settings import Settings
from data import corpora
from data.catalogue.title import title_frame
from data.errors import RefusalError
from data.store import merges, ratings, tastes
from data.store import titles as stored_titles
from data.store.database import Database

_STAR_SCALE = (ratings.HALF_STARS[0], ratings.HALF_STARS[-1])


async def inputs_signature(db: Database) -> str:
    """Give a text that changes whenever a refit would have something new to learn."""
    async with db.read() as connection:
        return f"{await stored_titles.revision(connection)} {await ratings.signature(connection)}"


def titles_only_model(titles: pd.DataFrame) -> engine.Hybrid:
    """Fit on no ratings at all, which is instant and still predicts from content."""
    return engine.fit(pd.DataFrame(columns=["user", "item", "rating"]), titles, scale=_STAR_SCALE)


async def fit_model(settings: Settings, now: datetime, corpus: str) -> ModelInfo:
    """Refit on the corpus fit with the fingerprint `corpus`, making that first if it is missing."""
    models = settings.models_folder
    with model_folder.locked(settings):
        async with open_database(settings) as db:
            name = f"refit-{uuid.uuid4().hex}"
            info = ModelInfo(folder=name, fitted_at=now, corpus=corpus, inputs="")
            model_folder.sweep(settings, model_folder.current_info(settings), info)
            corpus_model = await _corpus_fit(db, settings, corpus, models / info.corpus_folder)
            # Read after the slow part, so that whoever asked to be forgotten during it is left out.
            info = info.model_copy(update={"inputs": await inputs_signature(db)})
            titles = await _titles(db)
            async with db.read() as connection:
                members = await tastes.all_ratings(connection)
            with threadpool_limits(1):  # its products are small, and the bot is serving
                engine.save(engine.refit(corpus_model, members, titles), models / name)
            if not db.is_sqlite:
                await model_sharing.publish(db, settings, info)
        model_folder.make_current(settings, info)
        return info


async def _corpus_fit(db: Database, settings: Settings, corpus: str, folder: Path) -> engine.Hybrid:
    try:
        return engine.load(folder)
    except engine.ModelFileError:
        if corpora.fingerprint(settings.corpora_folder) != corpus:
            raise RefusalError("the corpora that it started from have been changed") from None
    titles = await _titles(db)
    fitted = engine.fit(corpora.load_ratings(settings.corpora_folder), titles, scale=_STAR_SCALE)
    engine.save(fitted, folder)
    return engine.load(folder)


async def _titles(db: Database) -> pd.DataFrame:
    """Read the confirmed titles, without the cost of indexing their names."""
    async with db.read() as connection:
        titles = await stored_titles.changed_since(connection, 0)
        merged = await merges.merged(connection)
    return title_frame(title for title in titles if title.id not in merged)
