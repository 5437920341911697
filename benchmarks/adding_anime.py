"""Measure what installing the anime set does to film fans' predictions and picks.

    python benchmarks/adding_anime.py MOVIELENS_FOLDER ANIME_FOLDER

For each seed, a fifth of MovieLens's raters are left out of the fit. The model is shown some of
their ratings and scored on the rest, with and without the anime set. The last line is JSON.
"""

import argparse
import asyncio
import json
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import engine
from bot.services import corpora
from bot.services.core import open_core
from bot.settings import Settings
from data.catalogue.catalogue import Catalogue
from data.catalogue.title import Kind
from data.corpora import RatingSet, load_ratings, read

SHOWN = (0, 1, 5, 15)
PICKS = 10


def score(
    model: engine.Model, catalogue: Catalogue, tested: pd.DataFrame, shown: int, good: float
) -> dict[str, float]:
    """Score the raters in `tested`, the first `shown` of whose ratings are their history."""
    errors, hits, series = [], 0, 0
    for _, rows in tested.groupby("user"):
        history = dict(zip(rows["item"][:shown], rows["rating"][:shown], strict=True))
        hidden = rows[shown:]
        predicted = model.predict(history, hidden["item"])["rating"].to_numpy()
        errors.append(predicted - hidden["rating"].to_numpy())
        picks = model.recommend(history, PICKS)["item"]
        hits += picks.isin(hidden["item"][hidden["rating"] >= good]).sum()
        series += sum(catalogue.get(pick).kind is Kind.ANIME_SERIES for pick in picks)
    offered = PICKS * len(errors)
    rmse = np.sqrt(np.mean(np.concatenate(errors) ** 2))
    return {"rmse": rmse, "precision": hits / offered, "anime_series": series / offered}


async def trial(films: RatingSet, anime: RatingSet, seed: int) -> list[dict]:
    """Install each set in turn as `matinee corpus add` does, and score after each."""
    raters = films.ratings["user"].drop_duplicates().sample(frac=0.2, random_state=seed)
    left_out = films.ratings["user"].isin(raters)
    tested = films.ratings[left_out].sample(frac=1, random_state=seed)
    results = []
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=Path(home), database_url=None, wikidata=False)
        async with open_core(settings) as core:
            training = replace(films, ratings=films.ratings[~left_out])
            for corpus, rating_set in (("films", training), ("films and anime", anime)):
                await corpora.install(core.db, settings, rating_set)
                await core.library.refresh()
                catalogue = core.library.catalogue
                model = engine.fit(load_ratings(settings.corpora_folder), catalogue.frame())
                internal = {title.ids.movielens: title.id for title in catalogue}
                rows = tested.assign(item=tested["item"].map(internal))
                for shown in SHOWN:
                    figures = score(model, catalogue, rows, shown, films.good)
                    results.append({"shown": shown, "corpus": corpus, **figures})
    return results


def main() -> None:
    """Print the mean figures over the seeds."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("films", type=read)
    parser.add_argument("anime", type=read)
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    trials = (asyncio.run(trial(given.films, given.anime, seed)) for seed in range(given.seeds))
    table = pd.concat(map(pd.DataFrame, trials)).groupby(["corpus", "shown"]).mean()
    print(table.round(4).to_string())
    fans = table.drop(0, level="shown")  # with no ratings, nobody is a film fan yet
    before, after = fans.loc["films"].mean(), fans.loc["films and anime"].mean()
    summary = {f"{name}_ratio": after[name] / before[name] for name in ("rmse", "precision")}
    summary["anime_series_share"] = after["anime_series"]
    print(json.dumps({name: round(float(value), 4) for name, value in summary.items()}))


if __name__ == "__main__":
    main()
