import numpy as np
import pandas as pd
import pytest
from scipy import stats

from engine.evaluation.bootstrap import Bootstrap


def by_rater(values):
    return pd.DataFrame(values).stack()


@pytest.mark.parametrize("raters", [3, 5, 200])
def test_the_margin_is_students_over_raters_however_many_ratings_each_has(raters):
    means = np.random.default_rng(0).normal(size=raters)
    estimate = Bootstrap().mean(by_rater(means[:, None].repeat(20, axis=1)))
    assert estimate.value == pytest.approx(means.mean())
    assert estimate.margin == pytest.approx(stats.t.ppf(0.975, raters - 1) * stats.sem(means), 0.07)


def test_equal_methods_are_called_different_about_one_time_in_twenty():
    rng = np.random.default_rng(0)

    def errors():
        return by_rater((rng.normal(size=(6, 10)) * rng.uniform(0.5, 1.5, (6, 1))) ** 2)

    gaps = [Bootstrap().difference(errors(), errors(), root=True) for _ in range(150)]
    assert 0.01 < np.mean([gap.beyond_noise for gap in gaps]) < 0.1


def test_pairing_finds_a_small_steady_gap_on_the_rows_that_both_answered():
    first = by_rater(np.random.default_rng(0).normal(size=(30, 5)))
    gap = Bootstrap().difference((first + 0.01).iloc[::-2], first)
    assert gap.value == pytest.approx(0.01)
    assert gap.beyond_noise
    assert Bootstrap().mean(first).margin > 0.1


def test_too_few_raters_give_no_interval_or_no_figure():
    values = by_rater([[1.0, 3.0], [np.nan, np.nan], [5.0, 7.0]])
    alone = Bootstrap().mean(values.loc[[0]])
    assert alone.value == 2
    assert not alone.beyond_noise
    assert Bootstrap(quorum=2).mean(values).value == 4
    assert np.isnan(Bootstrap(quorum=3).mean(values).value)
    table = Bootstrap(quorum=3).quorate(pd.DataFrame({"two": values, "three": values.fillna(0)}))
    assert table.count().to_dict() == {"two": 0, "three": 6}
