import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import engine
from data import corpora
from engine.evaluation import suite
from engine.evaluation.plan import Plan
from engine.evaluation.splits import Protocol, TooFewRatingsError, split
from engine.evaluation.suite import AVERAGE, OWN_AVERAGE, evaluate
from engine.evaluation.trial import ask
from tests.engine.made_up import SCALE, history_of, made_up

RATINGS, TITLES = made_up()


def run(*methods, ratings=RATINGS, **fields):
    return evaluate(ratings, TITLES, SCALE, 4, Plan(methods, **fields))


@pytest.mark.parametrize("protocol", Protocol)
def test_hidden_ratings_cannot_reach_any_model(protocol, monkeypatch):
    """Turn the hidden ratings upside down, and no prediction, range or pick may move.

    The hybrid's corpus fit and the weights of its blends are behind its answers too. Changing
    ratings that may be learned from does move them, so the comparison can fail.
    """
    plan = Plan(("usual", "user-regression", "tree"), protocol=protocol, folds=2, most_tested=3)
    (part, *_) = split(RATINGS, protocol, folds=2, most_tested=3)
    seen, ask = [], suite.ask

    def spy(model, asked, *rest):
        said = ask(model, asked, *rest)
        if asked.fold == 0:
            picks = np.stack(said.lists.picks.tolist()).ravel()
            seen.append(np.r_[said.cells.drop(columns="truth").to_numpy().ravel(), picks])
        return said

    def answers(flipped):
        seen.clear()
        rating = RATINGS.rating.mask(RATINGS.index.isin(flipped.index), 5.5 - RATINGS.rating)
        evaluate(RATINGS.assign(rating=rating), TITLES, SCALE, 4, plan)
        return np.concatenate(seen)

    monkeypatch.setattr(suite, "ask", spy)
    honest = answers(RATINGS[:0])
    np.testing.assert_array_equal(answers(part.hidden), honest)
    assert not np.array_equal(answers(part.train[:20]), honest, equal_nan=True)


def test_a_repeated_rating_is_not_both_hidden_and_learned():
    twice = run("baseline", ratings=pd.concat([RATINGS, RATINGS]))
    assert twice.table.rmse.equals(run("baseline").table.rmse)


def test_the_figures_are_those_of_asking_the_model_by_hand():
    (part,) = split(RATINGS, Protocol.GIVEN_N)
    model = engine.fit(part.train, TITLES, SCALE, "popular")
    errors, hits, listed = [], [], set()
    for user, hidden in part.hidden.groupby("user"):
        history = history_of(part.shown, user)
        errors += list(model.predict(history, hidden["item"]).rating - hidden.rating.to_numpy())
        picks = set(model.recommend(history, n=10)["item"])
        hits.append(len(picks & set(hidden["item"][hidden.rating >= 4])))
        listed |= picks

    found = run("popular", protocol=Protocol.GIVEN_N)
    row, at_ten = found.table.loc["popular"], found.by_length.set_index("length").loc[10]
    assert row.rmse == pytest.approx(np.sqrt(np.mean(np.square(errors))))
    assert row.precision == pytest.approx(np.mean(hits) / 10)
    assert row.catalogue_coverage == len(listed) / 60
    assert at_ten[["tp", "fp", "fn", "tn"]].sum() == pytest.approx(60 - 15)
    off = (part.hidden.rating - part.train.rating.mean()).abs().mean()
    assert found.table.mae[AVERAGE] == pytest.approx(off)
    assert (found.tested, found.hidden) == (12, 120)


def test_a_run_is_repeatable_and_its_progress_climbs_to_the_end():
    done, plan = [], Plan(("random", "svd"), protocol=Protocol.K_FOLD, folds=2, most_tested=9)
    first = evaluate(RATINGS, TITLES, SCALE, 4, plan, progress=lambda share, _: done.append(share))
    assert done == sorted(done)
    assert done[-1] == 1
    assert first.hidden == 9 * 25
    assert_frame_equal(first.by_length, evaluate(RATINGS, TITLES, SCALE, 4, plan).by_length)


def test_gaps_tell_a_real_difference_from_noise():
    table = run("baseline", "baseline:damping=5.5", "random").table
    real = table.rmse_gap > table.rmse_gap_margin
    assert real[["random", AVERAGE, OWN_AVERAGE]].all()
    assert not real["baseline"]
    assert abs(table.rmse_gap["baseline:damping=5.5"]) < 0.01


def test_a_sweep_tries_each_value_without_crowding_the_table():
    found = run("svd", sweeps=("svd:k=10,2", "lambda"), most_tested=15)
    assert list(found.table.index) == ["svd", AVERAGE, OWN_AVERAGE]
    ranks = found.sweeps[found.sweeps.parameter == "k"].set_index("value").rmse
    assert ranks[10] == found.table.rmse["svd"] != ranks[2]
    variety = found.sweeps[found.sweeps.parameter == "lambda"].diversity
    assert variety.iloc[0] > variety.iloc[-1]


def test_a_slow_method_is_tested_on_a_sample():
    table = run("baseline", "tree", most_tested=20, most_tested_slowly=4).table
    assert table.raters[["baseline", "tree"]].tolist() == [20, 4]
    assert 0 < table.accuracy["tree"] <= 1


def test_below_the_quorum_nothing_is_run_or_the_figure_is_withheld():
    with pytest.raises(TooFewRatingsError, match="5 or more raters"):
        run("baseline", most_tested=4, quorum=5)
    found = run("baseline", "user-regression", most_tested=5, most_tested_slowly=4, quorum=5)
    withheld = ["rmse", "mse", "mae", "r2", "accuracy", "precision", "recall", "ndcg", "rmse_gap"]
    assert found.table.loc["user-regression", withheld].isna().all()
    assert found.table.loc["baseline", ["rmse", "precision"]].notna().all()
    assert found.by_length.query("method == 'user-regression'").tp.isna().all()
    assert "user-regression" not in set(found.calibration.method)


def test_the_methods_agree_with_recommenderlab_on_the_anime_ratings(shared):
    """The figures are recommenderlab 1.0.7's; benchmarks/versus_recommenderlab.py remakes them."""
    anime = corpora.read(shared / "data" / "anime")
    [part], titles = split(anime.ratings, Protocol.GIVEN_N), anime.frame().sort_values("item")
    by_id = part.train.sort_values("user")  # R's order, which decides UBCF's many ties
    theirs = {"popular": (1.2476, 0.2507), "svd": (1.3046, 0.0003), "ubcf": (1.5088, 0.0538)}
    for method, (rmse, precision) in theirs.items():
        model = engine.fit(by_id, titles, anime.scale, method, clip=False)
        said = ask(model, part, anime.good, lambda done: None)
        errors = said.cells.rating - said.cells.truth
        assert np.sqrt((errors**2).mean()) == pytest.approx(rmse, abs=0.01), method
        hits = np.stack(said.lists.hits.tolist())[:, :30]
        assert hits.mean() == pytest.approx(precision, abs=0.003), method
