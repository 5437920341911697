import pytest

from engine.evaluation.plan import Entry, Plan, read_protocol
from engine.methods import METHODS, MIXES


def test_parameters_are_read_as_their_own_types():
    assert Entry.parse("SVD: k=20, clip=False").parameters == {"k": 20, "clip": False}
    assert Entry.parse("cbf-mmr:lambda=0.75").parameters == {"diversity": 0.25}
    tree = Entry.parse("tree:criterion=entropy,high_above=3.5")
    assert tree.parameters == {"criterion": "entropy", "high_above": 3.5}


def test_slow_methods_are_opt_in():
    assert not any(entry.slow for entry in Plan().entries())
    assert {entry.method for entry in Plan(("all",)).entries()} >= {*METHODS, *MIXES}
    assert Entry.parse("svd+user-regression").slow


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("Holdout", {"protocol": "hold-out"}),
        ("time", {"protocol": "by-time"}),
        ("k_fold", {"protocol": "k-fold"}),
        ("10-fold", {"protocol": "k-fold", "folds": 10}),
        ("given 5", {"protocol": "given-n", "given": 5}),
    ],
)
def test_protocols_are_read_as_people_write_them(text, fields):
    assert read_protocol(text) == fields


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"methods": ("svd:rank=3",)}, "no parameter 'rank'; it has k"),
        ({"methods": ("ubcf:offsets=2",)}, "no parameter 'offsets'"),
        ({"methods": ("svd:k=2.5",)}, "k must be a whole number"),
        ({"methods": ("baseline:damping=nan",)}, "damping must be a number"),
        ({"methods": ("svd:clip=maybe",)}, "true or false"),
        ({"methods": ("cbf-mmr:lambda=2",)}, "lambda must be from 0 to 1"),
        ({"methods": ()}, "at least one method"),
        ({"sweeps": ("depth",)}, "unknown sweep"),
        ({"folds": 1}, "2 to 50 folds"),
        ({"given": 0}, "at least one rating"),
    ],
)
def test_a_wrong_plan_is_refused_before_any_work(fields, complaint):
    with pytest.raises(ValueError, match=complaint):
        Plan(**fields)
