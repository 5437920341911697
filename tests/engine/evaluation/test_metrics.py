import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

from engine.evaluation import metrics

RNG = np.random.default_rng(0)
TRUTH = RNG.integers(1, 11, 300) / 2
GUESS = np.where(RNG.random(300) < 0.2, np.nan, TRUTH + RNG.normal(0, 1, 300))
CELLS = pd.DataFrame(
    {"truth": TRUTH, "rating": GUESS, "low": GUESS - 1, "high": GUESS + 1, "p_like": np.nan},
    index=np.arange(300) // 10,
)
ANSWERED = CELLS.dropna(subset="rating")
GOOD = RNG.random((30, 100)) < 0.1  # (raters, titles in the order picked)
WANTED = GOOD.sum(axis=1)


def test_rating_errors_agree_with_scikit_learn_on_the_cells_that_got_a_prediction():
    errors, pair = metrics.rating_errors(CELLS, 3), (ANSWERED.truth, ANSWERED.rating)
    assert errors.mse.mean() == pytest.approx(reference.mean_squared_error(*pair))
    assert errors.mae.mean() == pytest.approx(reference.mean_absolute_error(*pair))
    assert metrics.r_squared(CELLS.truth, CELLS.rating) == pytest.approx(reference.r2_score(*pair))
    assert errors.predicted.mean() == len(ANSWERED) / len(CELLS)
    assert errors.range_coverage.mean() == ((pair[0] - pair[1]).abs() <= 1).mean()
    counts = errors[["true_low", "false_high", "false_low", "true_high"]].sum()
    assert list(counts) == list(reference.confusion_matrix(pair[0] > 3, pair[1] > 3).ravel())


def test_a_method_with_no_ratings_is_classed_by_its_chances():
    errors = metrics.rating_errors(CELLS.assign(rating=np.nan, p_like=TRUTH / 6), 3)
    assert errors.true_high.sum() + errors.true_low.sum() == len(CELLS)
    assert errors.mse.isna().all()


@pytest.mark.parametrize("length", metrics.LENGTHS)
def test_list_counts_agree_with_scikit_learn_even_for_short_lists(length):
    listed = np.arange(30) + 11
    hits = (np.arange(100) < listed[:, None])[:, :40] & GOOD[:, :40]
    found = metrics.confusion(hits, listed, WANTED, np.full(30, 100), length)
    for good, count, row in zip(GOOD, listed, found.itertuples(), strict=True):
        picked = np.arange(100) < min(count, length)
        tn, fp, fn, tp = reference.confusion_matrix(good, picked).ravel()
        assert (row.tp, row.fp, row.fn, row.tn) == (tp, fp, fn, tn)
        assert (row.precision, row.recall) == (tp / (tp + fp), tp / (tp + fn))
        assert row.fpr == pytest.approx(reference.roc_curve(good, picked)[0][1])


def test_ndcg_agrees_with_scikit_learn():
    scores = np.tile(-np.arange(100.0), (30, 1))
    expected = reference.ndcg_score(GOOD, scores, k=10)
    assert metrics.ndcg(GOOD[:, :40], WANTED).mean() == pytest.approx(expected)


def test_undefined_figures_are_nan_rather_than_zero():
    none, zero = np.zeros((1, 40), bool), np.zeros(1, int)
    assert np.isnan(metrics.ndcg(none, zero)).all()
    assert (
        metrics.confusion(none, zero, zero, zero + 9, 10)[["precision", "recall"]]
        .isna()
        .all(axis=None)
    )
    assert np.isnan(metrics.r_squared(pd.Series([3.0, 3.0]), pd.Series([3.0, 4.0])))


def test_novelty_and_diversity_skip_padding_and_titles_without_genres():
    genres = np.array([[1, 0], [0, 1], [0.6, 0.8], [0, 0], [1, 0]])
    picks = np.array([[0, 1, 2, 3, -1], [4, -1, -1, -1, -1]])
    distances = [1 - a @ b for a, b in itertools.combinations(genres[:3], 2)]
    np.testing.assert_allclose(metrics.diversity(picks, genres), [np.mean(distances), np.nan])
    shares = np.array([0.5, 0.25, 0.5, 0.25, 1 / 8])
    np.testing.assert_allclose(metrics.novelty(picks, shares), [1.5, 3])


def test_calibration_accounts_for_every_prediction_but_hides_a_band_of_few_raters():
    bands = metrics.calibration(CELLS, quorum=1)
    assert bands.predicted.is_monotonic_increasing
    assert np.average(bands.actual, weights=bands.ratings) == pytest.approx(ANSWERED.truth.mean())
    one_rater_a_band = CELLS.assign(rating=CELLS.index // 3)
    assert len(metrics.calibration(one_rater_a_band, quorum=3)) == 10
    assert metrics.calibration(one_rater_a_band, quorum=4).empty
