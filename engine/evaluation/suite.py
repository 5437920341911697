"""Run a plan: split the ratings, fit and question each method, and pool the figures."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import engine
from engine.catalogue import Catalogue
from engine.dataset import Dataset, Scale
from engine.evaluation.bootstrap import Bootstrap
from engine.evaluation.figures import Figures, Marking
from engine.evaluation.plan import HYBRID, PARTS, Entry, Plan, Sweep
from engine.evaluation.splits import Split, TooFewRatingsError, split
from engine.evaluation.trial import Answers, ask, guess
from engine.models.base import Model
from engine.models.cbf import content_vectors
from engine.models.tree import high_threshold

AVERAGE, OWN_AVERAGE = "guess: mean", "guess: own mean"

Progress = Callable[[float, str], None]
"""Told the share of the work that is done, and the method in hand."""


@dataclass(frozen=True)
class Evaluation:
    """Pooled figures. Nothing here names a rater or a title."""

    plan: Plan
    scale: Scale
    good: float
    high_above: float
    ratings: int
    raters: int
    titles: int
    tested: int
    hidden: int
    seconds: float
    table: pd.DataFrame  # by method, with the two guesses last
    by_length: pd.DataFrame  # method, length, tp, fp, fn, tn, precision, recall, fpr
    calibration: pd.DataFrame  # method, predicted, actual, ratings
    sweeps: pd.DataFrame  # method, parameter, value, and the table's columns

    @property
    def reference(self) -> str:
        """The method that the others are compared with."""
        return str(self.table.index[0])


def evaluate(
    ratings: pd.DataFrame,
    titles: pd.DataFrame,
    scale: Scale,
    good: float,
    plan: Plan | None = None,
    *,
    among: Collection[Any] | None = None,
    progress: Progress = lambda done, method: None,
) -> Evaluation:
    """Evaluate methods on ratings as `engine.fit` takes them, with `timestamp` if by time.

    A hit is a hidden rating of `good` or more. With `among`, only those raters are tested.
    """
    started, plan = time.perf_counter(), plan or Plan()
    if not scale[0] <= good <= scale[1]:
        raise ValueError(f"a hit of {good:g} is not on the scale {scale[0]:g} to {scale[1]:g}")
    data = Dataset.from_frame(ratings, Catalogue.from_frame(titles), scale)
    if data.matrix.nnz < len(ratings):
        # A repeated pair could be hidden and trained on at once.
        ratings = ratings.drop_duplicates(["user", "item"], keep="last")
    options = {name: getattr(plan, name) for name in ("seed", "folds", "given", "most_tested")}
    splits = split(ratings, plan.protocol, among=among, **options)
    hidden = pd.concat([part.hidden.user for part in splits])
    if hidden.nunique() < plan.quorum or len(hidden) < plan.fewest_hidden:
        raise TooFewRatingsError(
            f"Too few ratings to judge by: that takes {plan.fewest_hidden} hidden ratings "
            f"from {plan.quorum} or more raters."
        )
    # The work is thousands of small products, and BLAS threads would only spin between them.
    with threadpool_limits(1):
        answers = answer(splits, data.catalogue, scale, good, plan, progress)

    genres = content_vectors(data.catalogue, {"genre": 1.0})[:, data.catalogue.columns("genre")]
    share_rated = np.maximum(data.title_counts, 1) / len(data.raters)
    bootstrap = Bootstrap(plan.seed, plan.quorum)
    marking = Marking(high_threshold(scale), share_rated, genres.toarray(), bootstrap)
    figures = {label: Figures(said, marking) for label, said in answers.items()}
    reference = next(iter(figures.values()))
    rows = pd.DataFrame.from_dict({k: v.row(reference) for k, v in figures.items()}, "index")
    only_swept = {e.label for e in plan.everything()} - {e.label for e in plan.entries()}
    listed = {label: found for label, found in figures.items() if label not in only_swept}
    return Evaluation(
        plan,
        scale,
        good,
        marking.high_above,
        ratings=len(ratings),
        raters=len(data.raters),
        titles=len(titles),
        tested=hidden.nunique(),
        hidden=len(hidden),
        table=rows.loc[list(listed)].rename_axis("method"),
        by_length=_stacked({k: v.by_length() for k, v in listed.items() if v.counts}),
        calibration=_stacked({k: v.calibration() for k, v in listed.items() if v.counts}),
        sweeps=_swept(plan, rows),
        seconds=time.perf_counter() - started,
    )


def answer(
    splits: list[Split],
    catalogue: Catalogue,
    scale: Scale,
    good: float,
    plan: Plan,
    progress: Progress = lambda done, method: None,
) -> dict[str, Answers]:
    """Fit every method of the plan afresh on each split's training ratings, and question it."""
    entries = plan.everything()
    steps = len(splits) * sum(len(engine.PARTS) if e.method == PARTS else 1 for e in entries)
    tested = np.unique(np.concatenate([part.hidden.user.unique() for part in splits]))
    few = np.random.default_rng(plan.seed).permutation(tested)[: plan.most_tested_slowly]
    answers: dict[str, list[Answers]] = defaultdict(list)
    step = 0

    def advance(label: str, share: float) -> None:
        progress((step + share) / steps, label)

    for part in splits:
        train = part.train[["user", "item", "rating"]]
        fit = partial(engine.fit, train, catalogue, scale=scale, seed=plan.seed)
        for entry, model, seconds in _fitted(entries, fit, partial(advance, share=0)):
            asked = part.testing(few) if entry.slow else part
            if len(asked.hidden):
                said = ask(model, asked, good, partial(advance, entry.label))
                answers[entry.label].append(replace(said, fit_seconds=seconds))
            step += 1
    answers[AVERAGE] = [guess(part, personal=False) for part in splits]
    answers[OWN_AVERAGE] = [guess(part, personal=True) for part in splits]
    return {label: Answers.joined(folds) for label, folds in answers.items()}


def _fitted(
    entries: list[Entry], fit: Callable[..., Any], announce: Callable[[str], None]
) -> Iterator[tuple[Entry, Model, float]]:
    """Yield each entry with its model and the seconds its fit took. The parts share one fit."""
    hybrid = None
    for entry in entries:
        announce(entry.label)
        if entry.method == PARTS:
            hybrid = hybrid or fit(method=HYBRID, **entry.parameters)
            for name in engine.PARTS:
                yield replace(entry, label=f"part: {name}"), hybrid.part(name), np.nan
            continue
        start = time.perf_counter()
        model = fit(method=entry.method, **entry.parameters)
        if entry.method == HYBRID:
            hybrid = model
        yield entry, model, time.perf_counter() - start


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["method", None]).reset_index("method").reset_index(drop=True)


def _swept(plan: Plan, rows: pd.DataFrame) -> pd.DataFrame:
    points = [
        {"method": sweep.method, "parameter": sweep.parameter, "value": value}
        | rows.loc[entry.label].to_dict()
        for sweep in map(Sweep.parse, plan.sweeps)
        for value, entry in sweep.entries.items()
    ]
    return pd.DataFrame(points, columns=["method", "parameter", "value", *rows.columns])
