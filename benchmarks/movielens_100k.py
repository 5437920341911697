"""R² on MovieLens 100K, where Coelho and Richert's book prints 0.323 for user regression.

    python benchmarks/movielens_100k.py ML_100K_FOLDER

The hidden cells are `random.Random(12).sample` of a tenth of the rated cells in row-major order.
"""

import argparse
import random
from pathlib import Path

import engine
from data import corpora
from engine.evaluation.metrics import r_squared
from engine.evaluation.splits import Split
from engine.evaluation.trial import ask


def main() -> None:
    """Print each method's R²."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    data = corpora.read(parser.parse_args().folder)
    ratings = data.ratings.sort_values(["user", "item"], ignore_index=True)
    hidden = random.Random(12).sample(range(len(ratings)), len(ratings) // 10)
    train = ratings.drop(hidden)
    part = Split(train, train, ratings.loc[hidden], in_training=True)
    for method in ("hybrid", "user-regression", "title-regression"):
        model = engine.fit(train, data.frame(), data.scale, method, clip=method == "hybrid")
        cells = ask(model, part, data.good, lambda done: None).cells
        score, share = r_squared(cells.truth, cells.rating), cells.rating.notna().mean()
        print(f"{method:<17} R² {score:.3f} on {share:.1%} of the cells", flush=True)


if __name__ == "__main__":
    main()
