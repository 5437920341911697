"""Each classic method against a slow, obvious version of its definition."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import ElasticNetCV

import engine
from data import corpora
from engine.models.regression import ALPHAS
from tests.engine.made_up import SCALE, UNRATED, history_of, made_up

EVERYONE, TITLES = made_up()
HISTORY, RATINGS = history_of(EVERYONE, 1), EVERYONE[EVERYONE.user != 1]
ITEMS = TITLES["item"].tolist()
WIDE = RATINGS.pivot(index="user", columns="item", values="rating").reindex(columns=ITEMS)
CENTRED = WIDE.sub(WIDE.mean(axis=1), axis=0)
MINE = pd.Series(HISTORY).reindex(ITEMS)


def fit(method, ratings=RATINGS, **parameters):
    return engine.fit(ratings, TITLES, SCALE, method, clip=False, **parameters)


def stars(method, **parameters):
    return fit(method, **parameters).predict(HISTORY, ITEMS).rating.to_numpy()


def scores(method, ratings=RATINGS, user=None, **parameters):
    picks = fit(method, ratings, **parameters).recommend(HISTORY, n=100, user=user)
    return picks.set_index("item").score.sort_index()


def test_the_undamped_baseline_gives_the_published_figure_for_the_critics(shared):
    critics = corpora.read(shared / "data" / "critics")
    item = next(title.id for title in critics.titles if title.name == "PitchPerfect2")
    model = engine.fit(critics.ratings, critics.frame(), critics.scale, "baseline", damping=0)
    predicted = model.predict(history_of(critics.ratings, "Critic I"), [item]).rating[0]
    assert predicted == pytest.approx(2.2798594848, abs=1e-9)


def test_popular():
    assert_allclose(stars("popular"), MINE.mean() + CENTRED.mean(), atol=1e-5)
    assert_allclose(scores("popular"), CENTRED.sum(min_count=1).drop(HISTORY), atol=1e-4)


def test_random_is_uniform_and_differs_by_seed_and_by_person():
    model = fit("random")
    drawn = np.array([model.predict({item: 3}, ITEMS).rating for item in ITEMS])
    assert_allclose(np.quantile(drawn, [0, 0.25, 0.5, 1]), [0.5, 1.625, 2.75, 5], atol=0.1)
    assert len(np.unique(drawn)) == drawn.size
    assert not np.allclose(stars("random", seed=1), stars("random", seed=2))


def test_ubcf_uses_the_nearest_raters_by_co_rated_cosine():
    mine = MINE - MINE.mean()
    both = CENTRED.notna() & mine.notna()
    norms = ((CENTRED**2)[both].sum(axis=1) * (both * mine**2).sum(axis=1)) ** 0.5
    weights = (((CENTRED * mine).sum(axis=1) / norms + 1) / 2).nlargest(7)
    near = CENTRED.loc[weights.index]
    lift = near.mul(weights, axis=0).sum() / near.notna().mul(weights, axis=0).sum()
    assert_allclose(stars("ubcf", neighbours=7), MINE.mean() + lift, atol=1e-5)


def test_neighbours_vote_and_nobody_is_their_own_neighbour():
    filled = WIDE.fillna(0)
    nearness = filled @ MINE.fillna(0) / np.linalg.norm(filled, axis=1)
    near = WIDE.loc[nearness.nlargest(9).index]
    votes = ((near >= 4).sum() - (near <= 2).sum()).drop(HISTORY)
    assert_allclose(scores("neighbour-vote", neighbours=9), votes)
    assert_allclose(scores("neighbour-vote", EVERYONE, user=1, neighbours=9), votes)


def test_cbf_weighs_own_ratings_by_genre_cosine_and_mmr_trades_that_for_variety():
    genres = TITLES.set_index("item").genres.str.get_dummies()
    unit = genres.div(np.linalg.norm(genres, axis=1), axis=0).fillna(0)
    alike = unit @ unit.T
    expected = alike @ MINE.fillna(0) / (alike @ MINE.notna().astype(float))
    assert_allclose(stars("cbf"), expected, atol=1e-5)

    picks = fit("cbf-mmr").recommend(HISTORY, n=8)["item"].tolist()
    for place, pick in enumerate(picks):
        worth = 0.7 * expected - 0.3 * alike[picks[:place]].max(axis=1).fillna(0)
        assert worth[pick] == pytest.approx(worth.drop([*HISTORY, *picks[:place]]).max(), abs=1e-5)


@pytest.mark.parametrize("k", [2, 5])
def test_svd_matches_a_dense_decomposition(k):
    fill = CENTRED.mean().fillna(CENTRED.min(axis=None))
    vectors = np.linalg.svd(CENTRED.fillna(fill))[2][:k].T
    expected = MINE.mean() + (MINE - MINE.mean()).fillna(fill).to_numpy() @ vectors @ vectors.T
    assert_allclose(stars("svd", k=k), expected, atol=2e-3)


def test_a_mix_is_renormalised_over_the_members_that_answered():
    ubcf, popular = stars("ubcf", neighbours=2), stars("popular")
    assert np.isnan(ubcf[~np.isnan(popular)]).any()
    expected = np.where(np.isnan(ubcf), popular, 0.7 * ubcf + 0.3 * popular)
    assert_allclose(stars("ubcf+popular", neighbours=2), expected)
    assert_allclose(stars("7*ubcf + 3*popular", neighbours=2), expected)
    both = (0.8 * stars("ubcf") + 0.2 * stars("random"))[0]
    assert stars("ubcf+random")[0] == pytest.approx(both)


def standardised(table):
    spread = np.sqrt(0.1 + table.var(ddof=0))
    return ((table - table.mean()) / spread).fillna(0), table.mean(), spread


def test_user_regression():
    z, mean, spread = standardised(WIDE)
    rated = sorted(HISTORY)
    net = ElasticNetCV(alphas=ALPHAS, cv=3).fit(z.T.loc[rated], ((MINE - mean) / spread)[rated])
    assert net.coef_.any()
    assert_allclose(stars("user-regression"), mean + spread * net.predict(z.T), atol=1e-3)


def test_a_rater_cannot_be_regressed_on_themselves():
    model, rated = fit("user-regression", EVERYONE), list(HISTORY)
    error = {
        user: (model.predict(HISTORY, rated, user=user).rating - MINE[rated].to_numpy()).std()
        for user in (None, 1)
    }
    assert error[None] < 0.5 * error[1]


def test_title_regression():
    item = next(item for item in ITEMS if item not in HISTORY)
    z = standardised(WIDE.T)[0].T[WIDE[item].notna()]
    net = ElasticNetCV(alphas=ALPHAS, cv=3).fit(z.drop(columns=item), z[item])
    mine, mean, spread = standardised(MINE.to_frame())
    expected = mean[0] + spread[0] * net.predict(mine.drop(item).T)[0]
    guess = fit("title-regression").predict(HISTORY, [item, UNRATED]).rating
    assert_allclose(guess, [expected, np.nan], atol=1e-3)


@pytest.mark.parametrize(
    ("method", "parameters", "complaint"),
    [
        ("magic", {}, "unknown method 'magic'; choose from hybrid, baseline"),
        ("svd+", {}, "unknown method '' in a mix"),
        ("-1*svd+cbf", {}, "weight of svd must be a number above 0"),
        ("x*svd", {}, "weight of svd"),
        ("svd", {"rank": 3}, "svd has no parameter 'rank'"),
        ("svd", {"k": 0}, "k must be at least 1"),
        ("neighbour-vote", {"neighbours": 0}, "neighbours must be at least 1"),
        ("user-regression", {"neighbours": 0}, "neighbours must be at least 1"),
        ("tree", {"criterion": "vibes"}, "gini or entropy"),
    ],
)
def test_a_wrong_method_or_parameter_is_named(method, parameters, complaint):
    with pytest.raises(ValueError, match=complaint):
        fit(method, **parameters)
