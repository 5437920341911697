"""Measure neighbour-vote's two known weaknesses, at its usual minimum counts.

    python benchmarks/neighbour_vote.py FOLDER

It is said to favour hits, and to fail someone who has seen much of the catalogue.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import engine
from data import corpora
from engine.evaluation import metrics
from engine.evaluation.splits import Protocol, split
from engine.evaluation.trial import ask


def main() -> None:
    """Print nDCG and the share of picks among the most rated tenth, by titles seen."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    data = corpora.read(parser.parse_args().folder).with_minimum(per_title=100, per_rater=20)
    (part,), titles = split(data.ratings, Protocol.HOLD_OUT, most_tested=5000), data.frame()
    fame = titles["item"].map(data.ratings["item"].value_counts()).rank(pct=True).to_numpy()
    for method in ("neighbour-vote", "hybrid"):
        model = engine.fit(part.train, titles, data.scale, method)
        lists = ask(model, part, data.good, lambda done: None).lists
        picks = np.stack(lists.picks.tolist())[:, : metrics.HEADLINE]
        found = lists.assign(
            ndcg=metrics.ndcg(np.stack(lists.hits.tolist()), lists.wanted.to_numpy()),
            famous=(fame[picks] > 0.9).mean(axis=1),
            seen=pd.cut(lists.shown / len(titles), [0, 0.05, 0.15, 0.3, 1]),
        )
        columns = {
            "raters": ("ndcg", "size"),
            "ndcg": ("ndcg", "mean"),
            "famous": ("famous", "mean"),
        }
        print(f"{method}, {len(titles)} titles\n{found.groupby('seen').agg(**columns).round(3)}\n")


if __name__ == "__main__":
    main()
