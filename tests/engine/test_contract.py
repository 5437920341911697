"""What every method promises, the hybrid and its parts among them."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import engine
from engine.methods import METHODS, MIXES
from tests.engine.made_up import SCALE, UNRATED, history_of, made_up

RATINGS, TITLES = made_up(raters=40, each=8)
TITLES = TITLES[TITLES["item"].isin(RATINGS["item"][:60]) | (TITLES["item"] == UNRATED)]
RATINGS = RATINGS[RATINGS["item"].isin(TITLES["item"])]
ITEMS = TITLES["item"].tolist()
HISTORY = dict(zip(ITEMS[:12:2], [5.0, 1.0, 4.0, 2.5, 4.5, 0.5], strict=True))
EVERY = ["hybrid", *METHODS, *MIXES, "0.6*svd+0.4*cbf", *(f"part {p}" for p in engine.PARTS)]
ONLY_RANK = {"neighbour-vote", "tree", "part ease"}

pytestmark = pytest.mark.parametrize("method", EVERY)


def fit(method, ratings=RATINGS, titles=TITLES, scale=SCALE, **options):
    name, _, part = method.partition(" ")
    model = engine.fit(ratings, titles, scale, "hybrid" if part else name, **options)
    return model.part(part) if part else model


fitted = cache(fit)


def test_predictions_come_in_the_order_asked_and_stay_on_the_scale(method):
    asked = [*ITEMS[::-1], ITEMS[3]]
    guess = fitted(method).predict(HISTORY, asked)
    assert list(guess.columns[:5]) == ["item", "rating", "low", "high", "p_like"]
    assert guess["item"].tolist() == asked
    assert guess.rating.dropna().between(*SCALE).all()
    assert guess.p_like.dropna().between(0, 1).all()
    assert guess.rating.isna().all() == (method in ONLY_RANK)


def test_a_prediction_does_not_depend_on_what_else_is_asked(method):
    together = fitted(method).predict(HISTORY, ITEMS).rating
    alone = [fitted(method).predict(HISTORY, [item]).rating[0] for item in ITEMS[:6]]
    np.testing.assert_allclose(alone, together[:6], atol=1e-4)


def test_the_order_of_a_history_does_not_matter(method):
    backwards = dict(reversed(HISTORY.items()))
    first, second = (fitted(method).predict(history, ITEMS) for history in (HISTORY, backwards))
    assert_frame_equal(first, second, atol=1e-4)


def test_picks_are_distinct_and_never_something_rated_or_marked(method):
    marks = {"seen": [ITEMS[1]], "dismissed": [ITEMS[3]], "favourites": [ITEMS[5]]}
    picks = fitted(method).recommend(HISTORY, n=1000, **marks)
    assert list(picks.columns[:3]) == ["item", "score", "rating"]
    assert sorted(picks["item"]) == sorted(set(ITEMS) - set(HISTORY) - set(ITEMS[1:6:2]))
    assert len(fitted(method).recommend(HISTORY, n=3)) == 3


def test_picks_come_best_first_with_their_predicted_ratings(method):
    picks = fitted(method).recommend(HISTORY, n=10)
    predicted = fitted(method).predict(HISTORY, picks["item"]).rating
    np.testing.assert_allclose(picks.rating, predicted, atol=1e-3)
    diversified = method in {"hybrid", "cbf-mmr"}
    assert picks.score[0] == picks.score.max()
    assert diversified or picks.score.dropna().is_monotonic_decreasing


def test_filters_apply(method):
    comedies = set(TITLES["item"][TITLES.genres.str.contains("Comedy")]) - set(HISTORY)
    assert set(fitted(method).recommend(HISTORY, n=1000, genres=["comedy"])["item"]) == comedies


def test_an_explanation_sums_to_the_unclipped_prediction(method):
    model = fitted(method, clip=False)
    for item in ITEMS[1:8:2]:
        terms = model.explain(HISTORY, item)
        assert list(terms.columns[:3]) == ["source", "item", "contribution"]
        predicted = model.predict(HISTORY, [item]).rating[0]
        total = terms.contribution.sum(skipna=False)
        assert total == pytest.approx(predicted, abs=1e-3, nan_ok=True)


@pytest.mark.parametrize("history", [{}, {ITEMS[0]: 5.0}, {-7: 3.0}, dict.fromkeys(ITEMS, 3.0)])
def test_odd_histories_and_unknown_titles_are_answered(method, history):
    guess = fitted(method).predict(history, [ITEMS[1], UNRATED, -1])
    assert guess["item"].tolist() == [ITEMS[1], UNRATED, -1]
    assert method != "hybrid" or guess.rating.notna().all()
    assert len(fitted(method).recommend(history, n=5)) == min(5, len(set(ITEMS) - set(history)))
    assert fitted(method).predict(history, []).empty


def test_a_rating_off_the_scale_is_refused(method):
    with pytest.raises(ValueError, match="not on the scale"):
        fitted(method).predict({ITEMS[0]: 9.0}, ITEMS)


def test_a_seed_fixes_the_fit_whatever_the_ids_are_and_inputs_are_left_alone(method):
    ratings = RATINGS.assign(user="r" + RATINGS.user.astype(str), item=RATINGS["item"].astype(str))
    titles = TITLES.assign(item=TITLES["item"].astype(str))
    before = ratings.copy(), titles.copy()
    history = history_of(RATINGS, 2)
    named = {str(item): stars for item, stars in history.items()}
    again = fit(method, ratings, titles).predict(named, map(str, ITEMS[:5]), user="r2")
    first = fitted(method).predict(history, ITEMS[:5], user=2)
    assert_frame_equal(again.drop(columns="item"), first.drop(columns="item"), atol=1e-4)
    assert_frame_equal(ratings, before[0])
    assert_frame_equal(titles, before[1])


@pytest.mark.parametrize("rows", [0, 1])
def test_almost_no_data_still_gives_a_model(method, rows):
    model = fit(method, RATINGS[:rows], pd.DataFrame({"item": ITEMS}))
    assert len(model.recommend(HISTORY, n=4)) == 4
    assert model.predict(HISTORY, ITEMS).rating.dropna().between(*SCALE).all()
