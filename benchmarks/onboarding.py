"""Replay real raters through /start's questions, beside asking about the most-rated titles.

The raters are the fifth that the given-15 split holds out of training. A random half of each one's
ratings answers the questions, and any other title is "haven't seen". The other half is scored,
less every title that either side asked about; those are kept out of both sides' picks too.
The last line is JSON: a ratio under 1 is better for RMSE, and over 1 for nDCG@10.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import engine
from benchmarks.synthetic import SHARED
from data import corpora
from engine.evaluation.metrics import ndcg
from engine.evaluation.splits import Protocol, split
from engine.onboarding import PER_SCREEN, SCREENS, next_questions

QUESTIONS = PER_SCREEN * SCREENS
PICKS = 10

Ratings = dict[int, float]


def halves(ratings: pd.DataFrame, seed: int) -> Iterator[tuple[Ratings, Ratings]]:
    """Yield each rater's answers and held-back ratings."""
    rng = np.random.default_rng(seed)
    for _, own in ratings.sort_values(["user", "item"]).groupby("user"):
        own = own.iloc[rng.permutation(len(own))]
        pairs = list(zip(own["item"].tolist(), own["rating"].tolist(), strict=True))
        yield dict(pairs[: len(pairs) // 2]), dict(pairs[len(pairs) // 2 :])


def interview(model: engine.Hybrid, answers: Ratings) -> list[int]:
    """Go through /start's screens, and list the titles shown."""
    asked: list[int] = []
    for _ in range(SCREENS):
        history = {item: answers[item] for item in asked if item in answers}
        asked += next_questions(model, history, [item for item in asked if item not in answers])
    return asked


def score(
    model: engine.Hybrid, history: Ratings, held: Ratings, asked: set[int], good: float
) -> dict[str, float]:
    """Score what one rater's answers taught the model."""
    held = {item: rating for item, rating in held.items() if item not in asked}
    errors = model.predict(history, list(held))["rating"].to_numpy() - list(held.values())
    liked = [item for item, rating in held.items() if rating >= good]
    hits = model.recommend(history, PICKS, exclude=asked)["item"].isin(liked).to_numpy()
    gain = ndcg(hits[None], np.array([len(liked)]))[0]
    return {"squares": errors @ errors, "scored": len(held), "ndcg": gain, "rated": len(history)}


def replay(rating_set: corpora.RatingSet, seed: int) -> pd.DataFrame:
    """Give RMSE, nDCG@10 and ratings gathered, by the baseline's length and by side."""
    [part] = split(rating_set.ratings, Protocol.GIVEN_N, seed=seed, given=15)
    model = engine.fit(part.train, rating_set.frame(), rating_set.scale, seed=seed)
    popular = part.train["item"].value_counts().index.tolist()
    rows = []
    for answers, held in halves(pd.concat([part.shown, part.hidden]), seed):
        ours = interview(model, answers)
        for length in (QUESTIONS, 2 * QUESTIONS):
            for side, asked in (("start", ours), ("popular", popular[:length])):
                history = {item: answers[item] for item in asked if item in answers}
                figures = score(model, history, held, {*ours, *popular[:length]}, rating_set.good)
                rows.append({"length": length, "side": side, **figures})
    means = pd.DataFrame(rows).groupby(["length", "side"]).mean()
    return means.assign(rmse=np.sqrt(means.squares / means.scored))[["rmse", "ndcg", "rated"]]


def main() -> None:
    """Print the comparison."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=SHARED / "data/ml-latest-small")
    parser.add_argument("--seed", type=int, nargs="+", default=[0], help="several are averaged")
    options = parser.parse_args()
    if not options.folder.exists():
        parser.error(f"{options.folder} does not exist; name a folder of ratings")
    rating_set = corpora.read(options.folder)
    runs = [replay(rating_set, seed) for seed in options.seed]
    for seed, run in zip(options.seed, runs, strict=True):
        print(f"Seed {seed}: /start's {QUESTIONS} questions against the most-rated `length`")
        print(run.round(4).to_string(), end="\n\n")
    both = sum(runs)
    ratios = both.xs("start", level="side") / both.xs("popular", level="side")
    summary = {
        f"{figure}_vs_{name}": round(float(ratios[figure][length]), 4)
        for length, name in ((QUESTIONS, "popular_questions"), (2 * QUESTIONS, "twice_as_many"))
        for figure in ("rmse", "ndcg")
    }
    print(json.dumps(summary))


if __name__ == "__main__":
    main()
