import pandas as pd
import pytest

from engine.evaluation.splits import Protocol, TooFewRatingsError, sample_raters, split
from tests.engine.made_up import made_up

RATINGS, _ = made_up()


def rows(frame):
    return set(frame.index)


@pytest.mark.parametrize("protocol", Protocol)
@pytest.mark.parametrize("among", [None, range(10)])
def test_hidden_ratings_are_neither_trained_on_nor_shown(protocol, among):
    for part in split(RATINGS, protocol, among=among, most_tested=8):
        assert not rows(part.hidden) & (rows(part.train) | rows(part.shown))
        assert set(part.hidden.user) == set(part.shown.user) <= set(among or RATINGS.user)
        assert 0 < part.hidden.user.nunique() <= 8
        assert part.shown.user.isin(part.train.user).all() == part.in_training


@pytest.mark.parametrize("protocol", Protocol)
def test_the_seed_and_not_the_ratings_decides_what_is_hidden(protocol):
    def hidden(ratings, seed):
        return rows(split(ratings, protocol, seed=seed, most_tested=5)[0].hidden)

    assert hidden(RATINGS, 1) == hidden(RATINGS.assign(rating=1.0), 1) != hidden(RATINGS, 2)


def test_hold_out_hides_a_fifth_and_leaves_other_raters_whole():
    assert len(split(RATINGS, Protocol.HOLD_OUT)[0].hidden) == len(RATINGS) // 5
    (part,) = split(RATINGS, Protocol.HOLD_OUT, among=[0, 1])
    assert len(part.hidden) == 10
    assert len(part.train) == len(RATINGS) - 10


def test_k_fold_hides_every_rating_once():
    parts = split(RATINGS, Protocol.K_FOLD, folds=3)
    assert len(parts) == 3
    assert sorted(pd.concat(part.hidden for part in parts).index) == list(RATINGS.index)


def test_by_time_trains_on_nobodys_future_and_counts_undated_ratings_as_old():
    dated = RATINGS.assign(timestamp=RATINGS.timestamp.where(RATINGS.user > 0))
    (part,) = split(dated, Protocol.BY_TIME, among=range(1, 20))
    assert part.train.timestamp.max() < part.hidden.timestamp.min()
    assert (part.train.user == 0).sum() == 25
    with pytest.raises(ValueError, match="no dates"):
        split(RATINGS.drop(columns="timestamp"), Protocol.BY_TIME)


def test_given_n_shows_n_ratings_of_a_fifth_of_the_raters():
    (part,) = split(RATINGS, Protocol.GIVEN_N, given=7)
    assert part.shown.groupby("user").size().tolist() == [7] * 12
    assert len(part.hidden) == 12 * 18


@pytest.mark.parametrize("protocol", Protocol)
@pytest.mark.parametrize("few", [RATINGS[:0], RATINGS.drop_duplicates("user")])
def test_with_nobody_to_test_it_says_so(protocol, few):
    with pytest.raises(TooFewRatingsError):
        split(few, protocol)


def test_a_sample_keeps_whole_raters():
    sample = RATINGS[sample_raters(RATINGS.user.to_numpy(), 260)]
    assert sample.groupby("user").size().tolist() == [25] * 10
