"""Accuracy of ratings and of lists.

Nearly every figure is the mean of a column that is NaN where the figure is undefined. The columns
are indexed by rater, which is all that pooling, intervals and paired comparisons need.
"""

import numpy as np
import pandas as pd

LENGTHS = (5, 10, 20, 30, 40)
LONGEST = LENGTHS[-1]
HEADLINE = 10  # the length at which nDCG, coverage, novelty and diversity are taken


def rating_errors(cells: pd.DataFrame, high_above: float) -> pd.DataFrame:
    """Score each hidden rating, from columns truth, rating, low, high and p_like.

    A title is classed High when its predicted rating is above `high_above` or, for a method that
    gives no rating, when it is more likely liked than not.
    """
    error = cells.rating - cells.truth
    called_high = (cells.rating > high_above) | (cells.rating.isna() & (cells.p_like > 0.5))
    classed = cells.rating.notna() | cells.p_like.notna()
    is_high = cells.truth > high_above
    columns = {
        "predicted": cells.rating.notna(),
        "mse": error**2,
        "mae": error.abs(),
        "range_coverage": cells.truth.between(cells.low, cells.high).where(cells.low.notna()),
        "true_high": (called_high & is_high).where(classed),
        "false_high": (called_high & ~is_high).where(classed),
        "false_low": (~called_high & is_high).where(classed),
        "true_low": (~called_high & ~is_high).where(classed),
    }
    return pd.DataFrame(columns).astype(float)


def r_squared(truth: pd.Series, predicted: pd.Series) -> float:
    """Return the share of variance explained, over the cells that got a prediction."""
    variance = truth[predicted.notna()].var(ddof=0)
    return float(1 - ((predicted - truth) ** 2).mean() / variance) if variance > 0 else np.nan


def confusion(
    hits: np.ndarray, listed: np.ndarray, wanted: np.ndarray, unrated: np.ndarray, length: int
) -> pd.DataFrame:
    """Count each list's first `length` picks. Every pick that is not a hit is a false positive.

    hits: (lists, LONGEST) booleans. The others are (lists,): how many picks were made, how many
    hidden ratings are good, and how many titles could have been picked.
    """
    tp = hits[:, :length].sum(axis=1)
    fp, fn = np.minimum(listed, length) - tp, wanted - tp
    counts = pd.DataFrame({"tp": tp, "fp": fp, "fn": fn, "tn": unrated - tp - fp - fn})
    return counts.assign(
        precision=counts.tp / (counts.tp + counts.fp),
        recall=counts.tp / (counts.tp + counts.fn),
        fpr=counts.fp / (counts.fp + counts.tn),
    )


def ndcg(hits: np.ndarray, wanted: np.ndarray, length: int = HEADLINE) -> np.ndarray:
    """Return each list's normalised discounted gain; NaN for a rater with no good hidden rating."""
    discount = 1 / np.log2(np.arange(2, length + 2))
    ideal = np.r_[np.nan, discount.cumsum()][np.minimum(wanted, length)]
    return hits[:, :length] @ discount / ideal


def novelty(picks: np.ndarray, share_rated: np.ndarray) -> np.ndarray:
    """Return each list's mean surprise in bits: -log2 of the share of raters who rated a pick.

    picks: (lists, length) positions in the catalogue, -1 where a list ran short.
    """
    bits = np.where(picks >= 0, -np.log2(share_rated[picks]), np.nan)
    return pd.DataFrame(bits).mean(axis=1).to_numpy()


def diversity(picks: np.ndarray, genres: np.ndarray) -> np.ndarray:
    """Return each list's mean cosine distance between pairs of picks that have genres.

    genres: (titles, genres), each row of length one or zero.
    """
    vectors = genres[picks] * (picks >= 0)[:, :, None]
    count = vectors.any(axis=2).sum(axis=1)
    alike = (vectors.sum(axis=1) ** 2).sum(axis=1) - count
    return 1 - alike / np.where(count > 1, count * (count - 1), np.nan)


def calibration(cells: pd.DataFrame, quorum: int, bands: int = 10) -> pd.DataFrame:
    """Average predicted and real ratings over bands of predictions of about equal size.

    A band with fewer than `quorum` raters is left out.
    """
    cells = cells[cells.rating.notna()]
    bands = max(1, min(bands, len(cells) // 15))
    band = np.ceil(cells.rating.rank(method="max") * bands / max(len(cells), 1))
    table = (
        cells.assign(rater=cells.index.get_level_values(0))
        .groupby(band.to_numpy())
        .agg(
            predicted=("rating", "mean"),
            actual=("truth", "mean"),
            ratings=("truth", "size"),
            raters=("rater", "nunique"),
        )
    )
    return table[table.raters >= quorum].drop(columns="raters").reset_index(drop=True)
