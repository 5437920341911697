"""A decision tree for one history, classing titles High or Low (Breiman and others, 1984).

It asks about year, runtime, episodes, genres and kind; an unknown number counts as the history's
median. Its depth is chosen by cross-validation, and the accuracy it reports comes from a second,
outer cross-validation, so the choice of depth cannot flatter it. Memory: the tree.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self, get_args

import numpy as np
import pandas as pd

from engine.arrays import Floats, Ints, Mask
from engine.catalogue import FACETS, Catalogue
from engine.dataset import Dataset, History, Query, Scale
from engine.models.base import Scorer

Criterion = Literal["gini", "entropy"]
NUMBERS = ("year", "runtime", "episodes")
FOLDS = 5
_DEEPEST = 40


class Question(NamedTuple):
    """Either "is `facet` above `threshold`?" or, for a genre or kind, "is it `label`?"."""

    facet: str  # one of NUMBERS, "genre" or "kind"
    label: str | None = None
    threshold: float = 0.5


class Node(NamedTuple):
    """How many High and Low titles reach a point. A leaf has no question and no branches."""

    high: int
    low: int
    impurity: float
    question: Question | None = None
    yes: "Node | None" = None
    no: "Node | None" = None


class Confusion(NamedTuple):
    """Counts of titles by what they were called, and whether that was true."""

    true_high: int
    true_low: int
    false_high: int
    false_low: int

    @property
    def accuracy(self) -> float:
        """The share classed rightly."""
        return (self.true_high + self.true_low) / sum(self) if sum(self) else np.nan

    @property
    def misclassification(self) -> float:
        """The share classed wrongly."""
        return 1 - self.accuracy

    @property
    def majority_rate(self) -> float:
        """The accuracy of always guessing the commoner class."""
        high = self.true_high + self.false_low
        return max(high, sum(self) - high) / sum(self) if sum(self) else np.nan


class Tree(NamedTuple):
    """A history's tree, and how it classed titles that it was not grown on."""

    root: Node
    depth: int
    confusion: Confusion


def high_threshold(scale: Scale) -> float:
    """Return the rating above which a title is High: 3 of 5, or 6 of 10."""
    floor = 0 if 0 <= scale[0] <= scale[1] / 2 else scale[0]
    return round(floor + 0.6 * (scale[1] - floor), 6)


def impurity(high: int, low: int, criterion: Criterion = "gini") -> float:
    """Return a node's Gini impurity, or its entropy in bits."""
    shares = np.array([count / (high + low) for count in (high, low) if count])
    return float(shares @ (1 - shares if criterion == "gini" else np.log2(1 / shares)))


@dataclass(frozen=True, eq=False)
class TreeGrower(Scorer):
    """Grows a tree for any history. It needs the catalogue only, not other people's ratings."""

    catalogue: Catalogue
    high_above: float = 3.0
    criterion: Criterion = "gini"
    max_depth: int = 4
    seed: int = 0

    def __post_init__(self) -> None:
        if self.criterion not in get_args(Criterion):
            raise ValueError(f"criterion must be gini or entropy, not {self.criterion}")
        if not 1 <= self.max_depth <= _DEEPEST:
            raise ValueError(f"max_depth must be from 1 to {_DEEPEST}, not {self.max_depth}")

    @classmethod
    def fit(
        cls,
        data: Dataset,
        high_above: float | None = None,
        criterion: Criterion = "gini",
        max_depth: int = 4,
        seed: int = 0,
    ) -> Self:
        """Set the line between High and Low on the data's scale."""
        line = high_threshold(data.scale) if high_above is None else high_above
        return cls(data.catalogue, line, criterion, max_depth, seed)

    def grow(self, history: History) -> Tree:
        """Grow a history's tree and cross-validate it. Unknown titles are left out."""
        query = Query.from_history(history, self.catalogue.ids, (-np.inf, np.inf))
        x, y, _ = self._examples(query)
        if len(y) < 2:
            return Tree(Node(int(y.sum()), int((~y).sum()), 0.0), 0, Confusion(0, 0, 0, 0))
        called = np.empty(len(y), bool)
        for test in self._folds(len(y)):
            tree, depth = self._best(x[~test], y[~test])
            called[test] = _high_shares(tree, x[test], depth)[-1] > 0.5
        outcomes = (called & y, ~called & ~y, called & ~y, ~called & y)
        root = self._node(*self._best(x, y))
        return Tree(root, _depth(root), Confusion(*(int(kind.sum()) for kind in outcomes)))

    def scores(self, query: Query, titles: Ints) -> Floats:
        """Rank by the chance of being High."""
        return self.likes(query, titles)

    def likes(self, query: Query, titles: Ints) -> Floats:
        """Give the share of High titles in the leaf that each title reaches."""
        x, y, typical = self._examples(query)
        if not len(y):
            return np.full(len(titles), np.nan)
        tree, depth = self._best(x, y)
        return _high_shares(tree, self._describe(titles, typical), depth)[-1]

    @cached_property
    def _flags(self) -> Ints:
        return self.catalogue.columns("genre", "kind")

    def _describe(self, titles: Ints, typical: Floats) -> Floats:
        """Return (titles, NUMBERS + flags), with `typical` in place of unknown numbers."""
        numbers = self._numbers(titles)
        flags = self.catalogue.features[titles][:, self._flags].toarray()
        return np.hstack([np.where(np.isnan(numbers), typical, numbers), flags], dtype=np.float32)

    def _numbers(self, titles: Ints) -> Floats:
        return np.column_stack([getattr(self.catalogue, name)[titles] for name in NUMBERS])

    def _examples(self, query: Query) -> tuple[Floats, Mask, Floats]:
        order = np.argsort(query.titles)
        titles = query.titles[order]
        typical = pd.DataFrame(self._numbers(titles)).median().fillna(0).to_numpy()
        return self._describe(titles, typical), query.ratings[order] > self.high_above, typical

    def _folds(self, count: int) -> Iterator[Mask]:
        fold = np.random.default_rng(self.seed).permutation(count) % FOLDS
        return (fold == number for number in range(min(FOLDS, count)))

    def _grown(self, x: Floats, y: Mask) -> Any:
        # Imported here because it takes half a second, which only trees should pay.
        from sklearn.tree import DecisionTreeClassifier

        grower = DecisionTreeClassifier(
            criterion=self.criterion,
            max_depth=self.max_depth,
            min_samples_leaf=max(2, len(y) // 40),
            random_state=self.seed,
        )
        return grower.fit(x, y, check_input=False)

    def _best(self, x: Floats, y: Mask) -> tuple[Any, int]:
        """Grow a full tree and say at what depth to stop reading it; the shallowest wins a tie."""
        right = np.zeros(self.max_depth)
        for test in self._folds(len(y)) if len(y) > 1 else ():
            shares = _high_shares(self._grown(x[~test], y[~test]), x[test], self.max_depth)
            right += ((shares > 0.5) == y[test]).sum(axis=1)
        return self._grown(x, y), int(right.argmax()) + 1

    def _node(self, grown: Any, depth: int, at: int = 0) -> Node:
        tree = grown.tree_
        count = int(tree.n_node_samples[at])
        high = round(float(_node_shares(grown)[at]) * count)
        leaf = Node(high, count - high, impurity(high, count - high, self.criterion))
        if depth == 0 or tree.children_left[at] < 0:
            return leaf
        column = tree.feature[at]
        if column < len(NUMBERS):
            question = Question(NUMBERS[column], threshold=float(tree.threshold[at]))
        else:
            flag = self._flags[column - len(NUMBERS)]
            question = Question(FACETS[self.catalogue.facets[flag]], self.catalogue.labels[flag])
        return leaf._replace(
            question=question,
            yes=self._node(grown, depth - 1, tree.children_right[at]),
            no=self._node(grown, depth - 1, tree.children_left[at]),
        )


def _depth(node: Node) -> int:
    return max((1 + _depth(branch) for branch in (node.yes, node.no) if branch), default=0)


def _node_shares(grown: Any) -> Floats:
    return grown.tree_.value[:, 0, :] @ grown.classes_


def _high_shares(grown: Any, x: Floats, depth: int) -> Floats:
    """Return (depth, titles): the share of High at each title's node after 1, 2, ... questions."""
    tree, at = grown.tree_, np.zeros(len(x), np.intp)
    reached = []
    for _ in range(depth):
        above = x[np.arange(len(x)), tree.feature[at]] > tree.threshold[at]
        branch = np.where(above, tree.children_right[at], tree.children_left[at])
        at = np.where(branch < 0, at, branch)
        reached.append(at)
    return _node_shares(grown)[np.array(reached)]
