"""The one place where callers' ids become array positions."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engine.arrays import Ints


@dataclass(frozen=True, eq=False)
class Ids:
    """Distinct ids of any hashable type, in array order."""

    values: NDArray[Any]

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        return {value: position for position, value in enumerate(self.values.tolist())}

    def __len__(self) -> int:
        return len(self.values)

    def __contains__(self, value: Hashable) -> bool:
        return value in self._positions

    def find(self, value: Hashable) -> int | None:
        """Return one id's position, or None."""
        return self._positions.get(value)

    def positions(self, values: Iterable[Hashable]) -> Ints:
        """Return each id's position, with -1 for an unknown one."""
        return np.fromiter(map(self._positions.get, values, repeat(-1)), np.intp)

    def known(self, values: Iterable[Hashable]) -> Ints:
        """Return the positions of the known ids only."""
        positions = self.positions(values)
        return positions[positions >= 0]

    def column(self, values: pd.Series) -> Ints:
        """Do what `positions` does, for a column of millions."""
        index = pd.Index(self.values, tupleize_cols=False)
        found = np.empty(len(values), np.int32)
        step = 1 << 21
        for start in range(0, len(values), step):
            found[start : start + step] = index.get_indexer(values.iloc[start : start + step])
        return found
