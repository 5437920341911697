"""Which titles continue which, so that nobody is offered part 2 before part 1.

Each title is linked to at most one other: by Wikidata's order where that is known, and otherwise
by the rules in `sequels`.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from data.catalogue.catalogue import Catalogue
from data.catalogue.sequels import Link, NameRules
from data.catalogue.title import Title

_LONGEST_STORY = 12  # a longer Wikidata series is a studio's output, or James Bond


class Offer(NamedTuple):
    """A title to offer, and the later part whose place it takes, if any."""

    title_id: int
    stands_in_for: int | None = None


class SeriesOrder:
    """The series in one catalogue. Links are worked out when first asked for."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._in_series: dict[str, list[Title]] = defaultdict(list)
        self._names = NameRules(catalogue)
        self._lineages: dict[int, tuple[int, tuple[int, ...]]] = {}
        for title in catalogue:
            if title.series:
                self._in_series[title.series].append(title)

    def franchise(self, title_id: int) -> int:
        """Give a key that the titles of one franchise share."""
        return self._lineage(title_id)[0]

    def earlier(self, title_id: int) -> list[int]:
        """List the parts to watch before this one, earliest first."""
        return list(self._lineage(title_id)[1])

    def offers(
        self,
        ranked: Iterable[int],
        watched: Container[int],
        rejected: Container[int],
        allowed: Callable[[int], bool] = lambda _: True,
    ) -> Iterator[Offer]:
        """Turn ranked titles into offers: one a franchise, each the earliest part not watched.

        Sequels of `rejected` titles are dropped, and so are those whose stand-in is not `allowed`.
        """
        offered: set[int] = set()
        for title_id in ranked:
            franchise, earlier = self._lineage(title_id)
            if franchise in offered or any(part in rejected for part in earlier):
                continue
            unseen = next((part for part in earlier if part not in watched), None)
            if unseen is None or allowed(unseen):
                offered.add(franchise)
                yield Offer(title_id) if unseen is None else Offer(unseen, title_id)

    def _lineage(self, title_id: int) -> tuple[int, tuple[int, ...]]:
        if known := self._lineages.get(title_id):
            return known
        if (title := self._catalogue.get(title_id)) is None:
            return title_id, ()
        path, earlier, needed = [title.id], [], True
        while (link := self._link(title)) and link.title.id not in path:
            title, needed = link.title, needed and link.comes_first
            path.append(title.id)
            if needed:
                earlier.append(title.id)
        self._lineages[title_id] = title.id, tuple(reversed(earlier))
        return self._lineages[title_id]

    def _link(self, title: Title) -> Link | None:
        story = self._story(title)
        if story and (position := title.series_position) is not None:
            # A prequel has an early position, but nobody needs it before the original.
            before = [
                part
                for part in story
                if part.series_position is not None
                and part.series_position < position
                and (part.year or 0) <= (title.year or part.year or 0)
            ]
            if before:
                return Link(max(before, key=lambda part: part.series_position or 0))
        opens_story = bool(story) and title.series_position == 1
        if not opens_story and (link := self._names.link(title)):
            return link
        first = min(story, key=lambda p: (p.year or 9999, p.series_position or 0), default=title)
        return None if first is title else Link(first, comes_first=False)

    def _story(self, title: Title) -> list[Title]:
        parts = self._in_series.get(title.series or "", [])
        length = max([len(parts), *(part.series_position or 0 for part in parts)])
        return parts if length <= _LONGEST_STORY else []


@lru_cache(maxsize=1)
def series_order(catalogue: Catalogue) -> SeriesOrder:
    """Give a catalogue's series. The first call for each catalogue belongs off the event loop."""
    return SeriesOrder(catalogue)
