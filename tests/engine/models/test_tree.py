import numpy as np
import pandas as pd
import pytest

import engine
from engine.catalogue import Catalogue
from engine.models.tree import Confusion, Question, TreeGrower, high_threshold, impurity

RNG = np.random.default_rng(0)
TITLES = pd.DataFrame(
    {
        "item": range(200),
        "year": RNG.integers(1950, 2020, 200),
        "runtime": np.where(RNG.random(200) < 0.2, np.nan, RNG.integers(80, 180, 200)),
        "genres": RNG.choice(["Horror", "Comedy", "Drama|Horror", "Drama"], 200),
    }
)
CATALOGUE = Catalogue.from_frame(TITLES)
OLD_HORROR = TITLES.genres.str.contains("Horror") & (TITLES.year < 1995)
HISTORY = dict(enumerate(np.where(OLD_HORROR, 4.5, 3.0)))


def nodes(node):
    return [node, *nodes(node.yes), *nodes(node.no)] if node else []


def test_reference_values():
    assert Confusion(114, 166, 39, 147).misclassification == pytest.approx(0.399, abs=5e-4)
    assert impurity(423, 494) == pytest.approx(0.497, abs=5e-4)
    assert impurity(423, 494, "entropy") == pytest.approx(0.996, abs=5e-4)
    assert impurity(0, 9) == impurity(9, 0, "entropy") == 0


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_it_finds_a_planted_rule_and_grows_no_deeper(criterion):
    tree = TreeGrower(CATALOGUE, criterion=criterion).grow(HISTORY)
    assert tree.depth == 2
    assert tree.root.question == Question("genre", "Horror")
    assert tree.root.yes.question.facet == "year"
    assert tree.root.yes.question.threshold == pytest.approx(1994.5, abs=1.5)
    assert (tree.root.yes.no.high, tree.root.yes.no.low) == (OLD_HORROR.sum(), 0)
    assert tree.confusion.accuracy > 0.97
    assert tree.confusion.majority_rate == pytest.approx(1 - OLD_HORROR.mean())
    for node in nodes(tree.root):
        assert node.impurity == impurity(node.high, node.low, criterion)
        assert not node.question or node.yes.high + node.no.high == node.high


def test_accuracy_on_noise_is_that_of_a_coin():
    rng, grower = np.random.default_rng(1), TreeGrower(CATALOGUE)
    histories = [dict(enumerate(rng.choice([1.0, 5.0], 40))) for _ in range(15)]
    assert np.mean([grower.grow(history).confusion.accuracy for history in histories]) < 0.56


@pytest.mark.parametrize("history", [{}, {0: 5}, {0: 5, 1: 1}, dict.fromkeys(range(9), 1), {-1: 4}])
def test_a_history_with_nothing_to_split_gives_one_leaf(history):
    tree = TreeGrower(CATALOGUE).grow(history)
    assert (tree.depth, tree.root.question) == (0, None)
    assert tree.root.high + tree.root.low == len(history.keys() - {-1})


def test_as_a_method_it_classes_unseen_titles_and_the_line_can_move():
    nobody, known = pd.DataFrame(columns=["user", "item", "rating"]), dict([*HISTORY.items()][:150])
    guess = engine.fit(nobody, TITLES, method="tree").predict(known, range(150, 200))
    assert ((guess.p_like > 0.5) == OLD_HORROR[150:].to_numpy()).mean() > 0.95
    lenient = engine.fit(nobody, TITLES, method="tree", high_above=2.5)
    assert (lenient.predict(known, range(150, 200)).p_like == 1).all()


def test_high_means_above_three_of_five_on_any_scale():
    scales = [(0.5, 5), (1, 5), (1, 10), (0, 10), (-10, 10)]
    assert [high_threshold(scale) for scale in scales] == [3, 3, 6, 6, 2]
