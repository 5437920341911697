"""Which titles a request allows."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from engine.arrays import Mask
from engine.catalogue import Catalogue
from engine.dataset import Items


@dataclass(frozen=True)
class Filters:
    """Limits on picks. A title passes `genres` and `kinds` by having any one of them.

    A title whose year or length is unknown fails a limit on it, except that a film counts as
    one episode. Either end of `years` may be None.
    """

    genres: Collection[str] = ()
    avoid_genres: Collection[str] = ()
    kinds: Collection[str] = ()
    years: tuple[float | None, float | None] | None = None
    max_runtime: float | None = None
    max_episodes: float | None = None
    adult: bool = False
    among: Items | None = None
    exclude: Items = ()

    def masks(self, catalogue: Catalogue) -> dict[str, Mask]:
        """Return, for each filter in force, the titles it lets through."""
        masks = {}
        if not self.adult:
            masks["adult"] = ~catalogue.adult
        if self.among is not None:
            masks["among"] = _marked(catalogue, self.among)
        if len(self.exclude):
            masks["exclude"] = ~_marked(catalogue, self.exclude)
        if self.kinds:
            masks["kinds"] = _having(catalogue, "kind", self.kinds)
        if self.genres:
            masks["genres"] = _having(catalogue, "genre", self.genres)
        if self.avoid_genres:
            masks["avoid_genres"] = ~_having(catalogue, "genre", self.avoid_genres)
        if self.years is not None and any(end is not None for end in self.years):
            first, last = self.years[0] or -np.inf, self.years[1] or np.inf
            masks["years"] = (catalogue.year >= first) & (catalogue.year <= last)
        if self.max_runtime is not None:
            masks["max_runtime"] = catalogue.runtime <= self.max_runtime
        if self.max_episodes is not None:
            films = catalogue.having("kind", "film", "anime film")
            masks["max_episodes"] = films | (catalogue.episodes <= self.max_episodes)
        return masks

    def allowed(self, catalogue: Catalogue) -> Mask:
        """Mark the titles that pass every filter."""
        allowed = np.ones(len(catalogue), bool)
        for mask in self.masks(catalogue).values():
            allowed &= mask
        return allowed

    def lacking(self, catalogue: Catalogue) -> list[str]:
        """Name the filters in force that the catalogue has no data for."""
        has_genres = len(catalogue.columns("genre")) > 0
        has_data = {
            "genres": has_genres,
            "avoid_genres": has_genres,
            "kinds": len(catalogue.columns("kind")) > 0,
            "years": np.isfinite(catalogue.year).any(),
            "max_runtime": np.isfinite(catalogue.runtime).any(),
            "max_episodes": np.isfinite(catalogue.episodes).any(),
        }
        return [name for name in self.masks(catalogue) if not has_data.get(name, True)]

    def blocking(self, catalogue: Catalogue, spent: Items = ()) -> list[str]:
        """Name the filters to blame when no title outside `spent` passes; otherwise none.

        First come filters that leave nothing on their own, failing that those whose removal
        would leave something, and failing that all that remove anything.
        """
        unspent = ~_marked(catalogue, spent)
        masks = {name: mask[unspent] for name, mask in self.masks(catalogue).items()}
        failures = np.sum([~mask for mask in masks.values()], axis=0)
        if not unspent.any() or (failures == 0).any():
            return []
        alone = [name for name, mask in masks.items() if not mask.any()]
        decisive = [name for name, mask in masks.items() if (failures[~mask] == 1).any()]
        return alone or decisive or [name for name, mask in masks.items() if not mask.all()]


def _having(catalogue: Catalogue, facet: str, labels: Collection[str]) -> Mask:
    return catalogue.having(facet, *([labels] if isinstance(labels, str) else labels))


def _marked(catalogue: Catalogue, items: Items) -> Mask:
    mask = np.zeros(len(catalogue), bool)
    mask[catalogue.ids.known(items)] = True
    return mask
