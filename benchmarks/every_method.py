"""One Markdown table of every method on some rating sets, under hold-out.

python benchmarks/every_method.py FOLDER...
"""

import argparse
from pathlib import Path

import pandas as pd

from bot.services.evaluation import Request, evaluate_set
from bot.views.evaluation import tables
from data import corpora
from engine.evaluation.plan import Plan


def main() -> None:
    """Print RMSE, the share of cells predicted and nDCG@10 for each set."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    blocks = []
    for folder in parser.parse_args().folders:
        report = evaluate_set(corpora.read(folder), Request(Plan(("all",))), lambda *news: None)
        (_, rmse, *others), *rows = tables.rows(report.evaluation, ("rmse", "predicted", "ndcg"))
        headings = ["Method", f"{report.source} {rmse}", *others]
        blocks.append(pd.DataFrame(rows, columns=headings).set_index("Method"))
    table = pd.concat(blocks, axis=1).fillna("–").reset_index()
    rule = ["---", *["--:"] * (table.shape[1] - 1)]
    for cells in [table.columns, rule, *table.to_numpy()]:
        print("|", " | ".join(cells).replace("*", r"\*"), "|")


if __name__ == "__main__":
    main()
