"""Turn a method's answers into figures that are pooled over raters."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from engine.evaluation import metrics
from engine.evaluation.bootstrap import Bootstrap, Estimate
from engine.evaluation.metrics import HEADLINE, LENGTHS
from engine.evaluation.trial import Answers
from engine.models.tree import Confusion


@dataclass(frozen=True)
class Marking:
    """What all methods' answers are judged by. Arrays have a row for each title."""

    high_above: float
    share_rated: np.ndarray
    genres: np.ndarray
    bootstrap: Bootstrap


@dataclass(frozen=True)
class Figures:
    """One method's figures."""

    answers: Answers
    marking: Marking

    @cached_property
    def errors(self) -> pd.DataFrame:
        """A row for each hidden rating."""
        errors = metrics.rating_errors(self.answers.cells, self.marking.high_above)
        return self.marking.bootstrap.quorate(errors)

    @cached_property
    def counts(self) -> dict[int, pd.DataFrame]:
        """For each list length, a row for each list."""
        lists = self.answers.lists
        if lists.empty:
            return {}
        listed, unrated = (self._picks >= 0).sum(axis=1), len(self.marking.genres) - lists.shown
        known = (self._hits, listed, lists.wanted.to_numpy(), unrated.to_numpy())
        quorate = self.marking.bootstrap.quorate
        return {n: quorate(metrics.confusion(*known, n).set_axis(lists.index)) for n in LENGTHS}

    @cached_property
    def ndcg(self) -> pd.Series:
        """One value for each list."""
        lists = self.answers.lists
        return pd.Series(metrics.ndcg(self._hits, lists.wanted.to_numpy()), lists.index)

    @cached_property
    def _hits(self) -> np.ndarray:
        return np.stack(self.answers.lists.hits.tolist())

    @cached_property
    def _picks(self) -> np.ndarray:
        return np.stack(self.answers.lists.picks.tolist())

    def row(self, reference: "Figures") -> dict[str, float]:
        """Return the method's row. A `_gap` is its figure minus the reference's, on shared rows."""
        raters = self.answers.cells.index.get_level_values(0).nunique()
        row = {"raters": raters, **self._rating_figures(reference)}
        return {**row, **self._list_figures(reference)} if self.counts else row

    def _rating_figures(self, reference: "Figures") -> dict[str, float]:
        errors, cells, bootstrap = self.errors, self.answers.cells, self.marking.bootstrap
        confusion = Confusion(*errors[list(Confusion._fields)].sum().astype(int).tolist())
        gap = bootstrap.difference(errors.mse, reference.errors.mse, root=True)
        return {
            "predicted": errors.predicted.mean(),
            **_named("rmse", bootstrap.mean(errors.mse, root=True)),
            **_named("rmse_gap", gap),
            "mse": errors.mse.mean(),
            **_named("mae", bootstrap.mean(errors.mae)),
            **_named("mae_gap", bootstrap.difference(errors.mae, reference.errors.mae)),
            "r2": metrics.r_squared(cells.truth, cells.rating.where(errors.mse.notna())),
            "range_coverage": errors.range_coverage.mean(),
            **{name: n if sum(confusion) else np.nan for name, n in confusion._asdict().items()},
            "accuracy": confusion.accuracy,
            "misclassification": confusion.misclassification,
            "majority_rate": confusion.majority_rate,
        }

    def _list_figures(self, reference: "Figures") -> dict[str, float]:
        marking, bootstrap, lists = self.marking, self.marking.bootstrap, self.answers.lists
        picks, counts = self._picks[:, :HEADLINE], self.counts[HEADLINE]
        theirs = reference.counts[HEADLINE]
        return {
            **_named("precision", bootstrap.mean(counts.precision)),
            **_named("precision_gap", bootstrap.difference(counts.precision, theirs.precision)),
            **_named("recall", bootstrap.mean(counts.recall)),
            **_named("ndcg", bootstrap.mean(self.ndcg)),
            **_named("ndcg_gap", bootstrap.difference(self.ndcg, reference.ndcg)),
            "catalogue_coverage": len(np.unique(picks[picks >= 0])) / len(marking.genres),
            "novelty": pd.Series(metrics.novelty(picks, marking.share_rated)).mean(),
            "diversity": pd.Series(metrics.diversity(picks, marking.genres)).mean(),
            "fit_s": self.answers.fit_seconds,
            "predict_ms": 1000 * lists.predict_s.median(),
            "recommend_ms": 1000 * lists.recommend_s.median(),
        }

    def by_length(self) -> pd.DataFrame:
        """Return the mean counts and rates at each list length."""
        means = {length: counts.mean() for length, counts in self.counts.items()}
        return pd.DataFrame(means).T.rename_axis("length").reset_index()

    def calibration(self) -> pd.DataFrame:
        """Return the mean real rating in each band of predictions."""
        return metrics.calibration(self.answers.cells, self.marking.bootstrap.quorum)


def _named(name: str, estimate: Estimate) -> dict[str, float]:
    return {name: estimate.value, f"{name}_margin": estimate.margin}
