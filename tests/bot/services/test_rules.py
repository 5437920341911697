import pandas as pd
import pytest

from bot.services.rules import Rules, Worth, grow
from bot.views.taste import wording
from engine.catalogue import Catalogue
from engine.models.tree import Confusion, Node, Question

TITLES = pd.DataFrame({"item": range(90), "year": range(1930, 2020), "genres": "Drama"})


def test_the_line_suits_a_generous_rater_and_two_cuts_read_as_one_range():
    history = {item: 5.0 if 30 <= item < 70 else 4.0 for item in range(90)}
    rules = grow(Catalogue.from_frame(TITLES), history, adult=False)
    assert (rules.high_from, rules.worth) == (5, Worth.BETTER)
    assert sorted(map(wording.rule, rules)) == [
        "From 1960 to 1999: 40 of 40",
        "From 2000 on: 20 of 20",
        "Up to 1959: 30 of 30",
    ]


def test_adult_and_unknown_titles_are_left_out():
    catalogue = Catalogue.from_frame(TITLES.assign(adult=TITLES["item"] > 4))
    history = dict.fromkeys([*range(12), *range(500, 520)], 3.0)
    assert grow(catalogue, history, adult=False) is None
    assert sum(grow(catalogue, history, adult=True).confusion) == 12


@pytest.mark.parametrize(
    ("right", "worth"), [(25, Worth.NO_BETTER), (27, Worth.TOO_CLOSE), (30, Worth.BETTER)]
)
def test_a_small_lead_over_guessing_is_called_luck(right, worth):
    root = Node(50, 50, 0.5, Question("genre", "Drama"), Node(50, 0, 0), Node(0, 50, 0))
    assert Rules(root, 4, Confusion(right, right, 50 - right, 50 - right)).worth is worth
