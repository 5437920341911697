from itertools import combinations
from statistics import fmean

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.services.matches import agreements
from data.store.ratings import HALF_STARS

stars = st.sampled_from(HALF_STARS)


def rated_by(user, given):
    return pd.DataFrame({"user": user, "item": range(len(given)), "rating": given})


def credit(first, second):
    own, theirs = first[0] - second[0], first[1] - second[1]
    if own == theirs == 0:
        return abs(first[0] - first[1]) < 1.5
    return 0.5 if own * theirs == 0 else own * theirs > 0


@given(st.lists(st.tuples(stars, stars), min_size=5, max_size=30))
def test_agreement_equals_a_count_over_every_pair_of_titles(both):
    own, theirs = zip(*both, strict=True)
    [found] = agreements(dict(enumerate(own)), rated_by(7, [*theirs, 5]))
    assert found.same_order == pytest.approx(fmean(credit(*two) for two in combinations(both, 2)))
    assert found.gap == pytest.approx(fmean(abs(own - theirs) for own, theirs in both))


def test_a_long_good_record_beats_a_short_perfect_one():
    own = HALF_STARS * 10
    others = pd.concat([rated_by(1, own[:5]), rated_by(2, [5, 5, *own[2:]]), rated_by(3, own[:4])])
    assert [each.member_id for each in agreements(dict(enumerate(own)), others)] == [2, 1]
