import numpy as np
import pytest

import engine
from engine import groups
from engine.groups import Appraisal, Guest
from tests.engine.made_up import history_of, made_up

RATINGS, TITLES = made_up()
GUESTS = [Guest(history_of(RATINGS, user)) for user in range(3)]


@pytest.fixture(scope="module")
def model():
    return engine.fit(RATINGS[RATINGS.user >= 3], TITLES)


def appraisal(*stars):
    stars = np.array(stars, float)
    return Appraisal([*range(stars.shape[1])], stars, np.zeros(stars.shape[1]), np.ones(len(stars)))


def test_a_title_that_one_guest_would_hate_is_left_out_however_high_its_mean():
    assert appraisal([5, 3.5, 3], [5, 3.5, 3], [2, 3.5, 3]).ranking([1, 1, 1]).tolist() == [1, 2]


def test_a_guest_who_hates_everything_cannot_empty_the_list():
    assert appraisal([4, 5, 4], [1, 1, 1.5]).ranking([1, 1]).tolist() == [2]


def test_a_recent_loss_tips_the_choice_and_fades():
    torn = appraisal([4.5, 3.5], [3.6, 4.4])
    assert torn.ranking([1, 1])[0] == 0
    assert torn.ranking([1, groups.weight_after([1])])[0] == 1
    weights = [groups.weight_after([0] * nights + [1]) for nights in range(groups.MEMORY + 1)]
    assert weights == sorted(set(weights), reverse=True)
    assert weights[-1] == 1


def test_guests_without_ratings_change_nothing(model):
    alone, joined = (groups.appraise(model, g, model.items) for g in (GUESTS, [*GUESTS, Guest({})]))
    np.testing.assert_allclose(alone.group_stars, joined.group_stars)


def test_candidates_respect_who_has_seen_or_dismissed_what(model):
    everything = np.ones(len(model.items), bool)
    seen = [sum(item in guest.history for guest in GUESTS) for item in model.items]
    for most in (0, 1):
        wanted = model.items[np.array(seen) <= most].tolist()
        assert groups.candidates(model, GUESTS, everything, most) == wanted
    fussy = [*GUESTS, Guest({}, dismissed=wanted[:1])]
    assert groups.candidates(model, fussy, everything, 1) == wanted[1:]


def test_a_watchlist_lifts_a_title(model):
    keen = [GUESTS[0]._replace(watchlist={1030}), *GUESTS[1:]]
    plain, lifted = (groups.appraise(model, g, [1030, 1031]).worth([1] * 3) for g in (GUESTS, keen))
    assert lifted[0] > plain[0] + 0.2
    assert lifted[1] == plain[1]
