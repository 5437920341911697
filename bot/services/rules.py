"""A member's decision tree, pruned to what is worth saying."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from bot.services.caller import Caller
from bot.services.core import Core
from engine.catalogue import Catalogue
from engine.models.tree import Confusion, Node, Question, TreeGrower

FEWEST_RATINGS = 10

_DEPTH = 3  # deeper rules cannot be read on a phone


class Worth(Enum):
    """How a tree did beside always guessing the commoner class."""

    BETTER = auto()
    TOO_CLOSE = auto()  # ahead, but by less than its standard error
    NO_BETTER = auto()


class Rule(NamedTuple):
    """The questions on the way to a leaf, each with its answer."""

    path: tuple[tuple[Question, bool], ...]
    leaf: Node


@dataclass(frozen=True)
class Rules:
    """A tree that calls a title high if it would get `high_from` stars or more."""

    root: Node
    high_from: float
    confusion: Confusion

    @property
    def worth(self) -> Worth:
        """Judge the tree by its cross-validated accuracy."""
        accuracy, guess = self.confusion.accuracy, self.confusion.majority_rate
        if accuracy <= guess or self.root.question is None:
            return Worth.NO_BETTER
        error = math.sqrt(guess * (1 - guess) / sum(self.confusion))
        return Worth.BETTER if accuracy - guess > error else Worth.TOO_CLOSE

    def __iter__(self) -> Iterator[Rule]:
        return _paths(self.root, ())


def is_high(node: Node) -> bool:
    """Say what the tree calls the titles that reach a node."""
    return node.high > node.low


async def rules(core: Core, caller: Caller, ratings: Mapping[int, float]) -> Rules | None:
    """Grow the member's tree, unless they have too few ratings of known titles."""
    return await core.compute(grow, core.models.current.catalogue, ratings, caller.adult)


def grow(catalogue: Catalogue, ratings: Mapping[int, float], adult: bool) -> Rules | None:
    """Grow a tree. Adult titles count only if allowed, as a rule could name their genre."""
    positions = catalogue.ids.positions(ratings)
    usable = positions >= 0
    usable[usable] = adult | ~catalogue.adult[positions[usable]]
    history = {
        item: stars for (item, stars), use in zip(ratings.items(), usable, strict=True) if use
    }
    if len(history) < FEWEST_RATINGS:
        return None
    # A fixed line would call nearly all of a generous rater's titles high, and teach nothing.
    given = sorted(history.values())
    line = min(sorted({*given}), key=lambda stars: abs(bisect_left(given, stars) - len(given) / 2))
    tree = TreeGrower(catalogue, high_above=line - 0.25, max_depth=_DEPTH).grow(history)
    return Rules(_pruned(tree.root), line, tree.confusion)


def _pruned(node: Node) -> Node:
    """Drop questions whose answer changes no verdict, which leaves the accuracy as it was."""
    if node.yes is None or node.no is None:
        return node
    yes, no = _pruned(node.yes), _pruned(node.no)
    if yes.question is None and no.question is None and is_high(yes) == is_high(no):
        return node._replace(question=None, yes=None, no=None)
    return node._replace(yes=yes, no=no)


def _paths(node: Node, path: tuple[tuple[Question, bool], ...]) -> Iterator[Rule]:
    if node.question is None or node.yes is None or node.no is None:
        yield Rule(path, node)
    else:
        yield from _paths(node.yes, (*path, (node.question, True)))
        yield from _paths(node.no, (*path, (node.question, False)))
