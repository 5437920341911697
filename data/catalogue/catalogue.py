"""The titles in memory, with their indexes."""

import copy
import heapq
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from data.catalogue.index import NameIndex
from data.catalogue.title import OutsideIds, Title, title_frame

if TYPE_CHECKING:
    import pandas as pd

_MOST_SITELINKS = 150  # about what the best-known films have
_MOST_RECENT = 3000  # changed titles that are indexed apart before everything is indexed again
_WELL_KNOWN = 200


class Catalogue:
    """An immutable set of titles. `search` and `matching` find titles in it by name."""

    def __init__(
        self, titles: Iterable[Title] = (), merged: Mapping[int, int] | None = None
    ) -> None:
        self._titles = {title.id: title for title in titles}
        self.merged: Mapping[int, int] = merged or {}  # a former id to the id it became
        # Anime and films come from corpora of very different sizes, so each has its own yardstick.
        most: dict[str, int] = {}
        for title in self:
            if title.public_count >= most.get(title.kind, 0):
                most[title.kind] = title.public_count
        self._most_rated = {
            anime: max([10, *(count for kind, count in most.items() if ("anime" in kind) == anime)])
            for anime in (False, True)
        }
        self._indexes = [NameIndex(self, self.fame)]
        self._recent: dict[int, Title] = {}
        self._by_outside_id: list[dict[object, int]] = [{} for _ in OutsideIds._fields]
        self.genres: tuple[str, ...] = ()  # every one that a title has, in alphabetical order
        self.well_known: list[Title] = []  # best known first
        self._summarise(list(self))

    def _summarise(self, added: list[Title]) -> None:
        self._by_outside_id = [
            known | {value: title.id for title in added if (value := title.ids[source])}
            for source, known in enumerate(self._by_outside_id)
        ]
        self.genres = tuple(sorted(set(self.genres).union(*{title.genres for title in added})))
        leading = heapq.nlargest(_WELL_KNOWN, added, key=self.fame)
        contenders = self._all(title.id for title in (*self.well_known, *leading))
        self.well_known = heapq.nlargest(_WELL_KNOWN, contenders, key=self.fame)

    def updated(self, changed: Iterable[Title], merged: Mapping[int, int]) -> "Catalogue":
        """Make the catalogue that has these new or changed titles. A small change is quick."""
        changes = {title.id: title for title in changed}
        titles = self._titles | changes
        for former in merged.keys() & titles.keys():
            del titles[former]
        recent = self._recent | changes
        if len(recent) > min(_MOST_RECENT, len(self)):
            return Catalogue(titles.values(), merged)
        # A title never loses a name, so what the large index says stays true.
        new = copy.copy(self)
        new._titles, new.merged, new._recent = titles, merged, recent
        new._indexes = [self._indexes[0], NameIndex(recent.values(), self.fame)]
        new._summarise(list(changes.values()))
        return new

    def __len__(self) -> int:
        return len(self._titles)

    def __iter__(self) -> Iterator[Title]:
        return iter(self._titles.values())

    def get(self, title_id: int) -> Title | None:
        """Find a title by its id, or by the id of a title that was merged into it."""
        return self._titles.get(self.merged.get(title_id, title_id))

    def identified(self, ids: OutsideIds) -> list[Title]:
        """Find the titles that any of these outside ids point to."""
        return self._all(
            known[value]
            for known, value in zip(self._by_outside_id, ids, strict=True)
            if value in known
        )

    def knows(self, site: int, value: object) -> bool:
        """Say whether a title has this outside id. `site` is its position in `OutsideIds`."""
        return value in self._by_outside_id[site]

    def named(self, key: str) -> list[Title]:
        """Find the titles with a name that has this key."""
        return self._all(found for index in self._indexes for found in index.named(key))

    def misspelt(self, key: str) -> list[Title]:
        """Find the titles with a short name one slip away from this key."""
        return self._all(found for index in self._indexes for found in index.misspelt(key))

    def resembling(self, form: str, limit: int, years: range | None = None) -> list[Title]:
        """Find about `limit` titles with a name roughly like, or containing, this plain form."""
        return self._all(
            found for index in self._indexes for found in index.resembling(form, limit, years)
        )

    def _all(self, ids: Iterable[int]) -> list[Title]:
        return list({title.id: title for title in map(self.get, ids) if title}.values())

    def fame(self, title: Title) -> float:
        """Say how well known a title is, from 0 to 1."""
        if not (title.public_count or title.sitelinks):
            return 0.0
        rated = math.log1p(title.public_count) / math.log1p(self._most_rated["anime" in title.kind])
        return min(1.0, max(rated, math.sqrt(title.sitelinks / _MOST_SITELINKS)))

    def frame(self) -> "pd.DataFrame":
        """Lay the titles out for the engine."""
        return title_frame(self)
