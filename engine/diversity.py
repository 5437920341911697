"""Maximal marginal relevance (Carbonell and Goldstein, 1998)."""

import numpy as np

from engine.arrays import Floats, Ints


def mmr(relevance: Floats, similarity: Floats, n: int, diversity: float) -> Ints:
    """Choose n of the candidates one at a time, and return their positions in that order.

    Each maximises (1 - diversity) * relevance - diversity * greatest similarity to an earlier
    pick. `relevance` is (candidates,) and `similarity` is (candidates, candidates); the caller
    puts them on one scale.
    """
    if not 0 <= diversity <= 1:
        raise ValueError(f"diversity must be from 0 to 1, not {diversity}")
    # The floor keeps the best title first when diversity is 1.
    worth = max(1 - diversity, 1e-6) * relevance
    after = worth - diversity * np.maximum(similarity, 0)
    np.fill_diagonal(after, -np.inf)
    picks = np.empty(min(n, len(relevance)), np.intp)
    for place in range(len(picks)):
        picks[place] = pick = worth.argmax()
        np.minimum(worth, after[pick], out=worth)
    return picks
