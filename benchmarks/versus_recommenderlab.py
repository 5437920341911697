"""The classic methods beside R's recommenderlab, under given-15 with predictions unclipped.

    python benchmarks/versus_recommenderlab.py ANIME_FOLDER --keep DIR

It needs `Rscript` with recommenderlab (conda-forge has r-recommenderlab). recommenderlab's UBCF
takes minutes, so its answers stay in DIR and are used again for the same split.
"""

import argparse
import hashlib
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import engine
from data import corpora
from engine.evaluation.splits import Protocol, Split, split
from engine.evaluation.trial import ask

LENGTH = 30


def figures(errors: pd.Series, precision: float, wall: float, cpu: float) -> dict[str, float]:
    """Lay out one side's figures."""
    rmse, share = np.sqrt((errors**2).mean()), errors.notna().mean()
    return {"RMSE": rmse, "cells": share, "P@30": precision, "wall s": wall, "CPU s": cpu}


def ours(fit: Callable[[], engine.Model], part: Split, good: float) -> dict[str, float]:
    """Time the fit, the ratings and the lists, through the engine's public API."""
    wall, cpu = time.perf_counter(), time.process_time()
    said = ask(fit(), part, good, lambda done: None)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    precision = np.stack(said.lists.hits.tolist())[:, :LENGTH].mean()
    return figures(said.cells.rating - said.cells.truth, precision, wall, cpu)


def theirs(method: str, part: Split, good: float, keep: Path, rscript: str) -> dict[str, float]:
    """Run recommenderlab on the split, unless it has been, and score its answers."""
    sheets = {
        name: getattr(part, name)[["user", "item", "rating"]].to_csv(index=False)
        for name in ("train", "shown", "hidden")
    }
    folder = keep / hashlib.sha256("".join(sheets.values()).encode()).hexdigest()[:12]
    if not (folder / f"{method}-time.csv").exists():
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in sheets.items():
            (folder / f"{name}.csv").write_text(text)
        subprocess.run([rscript, Path(__file__).with_suffix(".R"), folder, method], check=True)
    stars, lists, times = (
        pd.read_csv(folder / f"{method}-{name}.csv") for name in ("stars", "lists", "time")
    )
    hits = lists.merge(part.hidden[part.hidden.rating >= good], on=["user", "item"])
    errors = stars.predicted - part.hidden.rating.to_numpy()
    return figures(errors, len(hits) / len(lists), times.wall.sum(), times.cpu.sum())


def main() -> None:
    """Print both sides' figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--keep", type=Path, required=True)
    parser.add_argument("--rscript", default="Rscript")
    args = parser.parse_args()
    data = corpora.read(args.folder)
    (part,), titles = split(data.ratings, Protocol.GIVEN_N), data.frame().sort_values("item")
    by_id, rows = part.train.sort_values("user"), {}  # R's order, which decides UBCF's many ties
    for method in ("popular", "svd", "ubcf"):
        rows[method, "recommenderlab"] = theirs(method, part, data.good, args.keep, args.rscript)
        fit = partial(engine.fit, by_id, titles, data.scale, method, clip=False)
        rows[method, "Matinee"] = ours(fit, part, data.good)
    table = pd.DataFrame(rows).T
    print(table.round(4))
    speed = (table.loc["ubcf", "recommenderlab"] / table.loc["ubcf", "Matinee"])[
        ["wall s", "CPU s"]
    ]
    print("UBCF is {:.0f} times faster by the clock, {:.0f} by CPU time".format(*speed))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
