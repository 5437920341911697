"""The count: vetoes, then Schulze's method (Schulze, 2011) with winning votes as link strength.

A path's strength is that of its weakest link, and an entry wins when its strongest path to every
rival is at least as strong as the rival's back. Time is ballots x entries^2 + entries^3.
"""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from engine.arrays import Ints


class Ballot(NamedTuple):
    """Entries by position, best first. Those left out tie for last place."""

    ranking: Sequence[int] = ()
    veto: int | None = None


class Rule(StrEnum):
    """What decided the winner."""

    UNOPPOSED = "unopposed"  # the vetoes left one entry, or there only was one
    NO_BALLOTS = "no ballots"
    HEAD_TO_HEAD = "head to head"  # it beat every rival
    STRONGEST_PATH = "strongest path"
    TIE_BREAK = "tie break"


class Count(NamedTuple):
    """`order` is the entries left after vetoes, winner first.

    `preferred[a, b]` is how many ballots put a above b. `firsts` and `vetoes` are by entry.
    """

    order: list[int]
    rule: Rule
    preferred: Ints
    firsts: Ints
    vetoes: Ints


def count(ballots: Sequence[Ballot], tie_break: Sequence[float]) -> Count:
    """Count ballots over `len(tie_break)` entries.

    A veto rules an entry out; if that leaves none, those with the fewest vetoes stay in. A tie
    goes to the highest `tie_break`, and then to the earliest entry.
    """
    size = len(tie_break)
    if not size:
        raise ValueError("there is nothing to choose from")
    places = _places(ballots, size)
    preferred = (places[:, :, None] < places[:, None, :]).sum(axis=0)
    vetoes = np.bincount([b.veto for b in ballots if b.veto is not None], minlength=size)
    standing = np.flatnonzero(vetoes == vetoes.min())
    duels = preferred[np.ix_(standing, standing)]
    paths = strongest_paths(duels)
    beats = paths > paths.T

    left, order = list(range(len(standing))), []
    while left:
        unbeaten = [entry for entry in left if not beats[left, entry].any()]
        best = max(unbeaten, key=lambda entry: tie_break[int(standing[entry])])
        left.remove(best)
        order.append(best)

    if len(standing) == 1:
        rule = Rule.UNOPPOSED
    elif not any(ballot.ranking for ballot in ballots):
        rule = Rule.NO_BALLOTS
    elif (duels > duels.T)[order[0]].sum() == len(standing) - 1:
        rule = Rule.HEAD_TO_HEAD
    else:
        rule = Rule.STRONGEST_PATH if (~beats.any(axis=0)).sum() == 1 else Rule.TIE_BREAK
    return Count(standing[order].tolist(), rule, preferred, (places == 0).sum(axis=0), vetoes)


def strongest_paths(preferred: Ints) -> Ints:
    """Return the (entries, entries) strength of the strongest path from each to each."""
    paths = np.where(preferred > preferred.T, preferred, 0)
    for via in range(len(paths)):
        paths = np.maximum(paths, np.minimum(paths[:, [via]], paths[[via]]))
    return paths


def disappointment(ballot: Ballot, winner: int) -> float:
    """Say how badly a ballot lost, from 0 (its first choice won, or it had none) to 1."""
    if ballot.veto == winner:
        return 1.0
    if winner in ballot.ranking:
        return min(1.0, ballot.ranking.index(winner) / 3)
    return float(bool(ballot.ranking))


def _places(ballots: Sequence[Ballot], size: int) -> Ints:
    """Return each (ballot, entry) place from 0, with `size` for an entry that is left out."""
    places = np.full((len(ballots), size), size)
    for row, (ranking, veto) in zip(places, ballots, strict=True):
        named = [*ranking, *([] if veto is None else [veto])]
        if len(set(named)) < len(named) or not all(0 <= entry < size for entry in named):
            raise ValueError(f"a ballot must name entries from 0 to {size - 1}, each once")
        row[list(ranking)] = range(len(ranking))
    return places
