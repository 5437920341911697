"""Which titles continue which, so that nobody is offered part 2 before part 1.

Each title is linked to at most one other: by Wikidata's order where that is known, and otherwise
by its name. A wrong link hides a good title behind an unrelated one, so the name rules also ask
that the two are close in years, genres and renown.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from data.catalogue import names
from data.catalogue.catalogue import Catalogue
from data.catalogue.sequel_names import Numbered, clues
from data.catalogue.title import Title

_LONGEST_STORY = 12  # a longer Wikidata series is a studio's output, or James Bond
_YEARS_TO_A_NUMBERED_PART = 36
_YEARS_TO_A_SUBTITLED_PART = 7
_LESS_FAMOUS = 0.15  # how far an earlier part's fame may fall short of a later one's


class Offer(NamedTuple):
    """A title to offer, and the later part whose place it takes, if any."""

    title_id: int
    stands_in_for: int | None = None


class _Link(NamedTuple):
    title: Title
    comes_first: bool = True  # False for a relative that need not be watched beforehand


class SeriesOrder:
    """The series in one catalogue. Links are worked out when first asked for."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._in_series: dict[str, list[Title]] = defaultdict(list)
        self._numbered: dict[str, list[tuple[int, Title]]] = defaultdict(list)
        self._subtitled: dict[str, list[Title]] = defaultdict(list)
        self._lineages: dict[int, tuple[int, tuple[int, ...]]] = {}
        for title in catalogue:
            if title.series:
                self._in_series[title.series].append(title)
            for stem in clues(title.name).stems:
                self._subtitled[stem].append(title)
            for part in _numberings(title):
                self._numbered[part.stem].append((part.number, title))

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

    def _link(self, title: Title) -> _Link | None:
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
                return _Link(max(before, key=lambda part: part.series_position or 0))
        opens_story = bool(story) and title.series_position == 1
        if not opens_story and (link := self._link_by_name(title)):
            return link
        first = min(story, key=lambda p: (p.year or 9999, p.series_position or 0), default=title)
        return None if first is title else _Link(first, comes_first=False)

    def _story(self, title: Title) -> list[Title]:
        parts = self._in_series.get(title.series or "", [])
        length = max([len(parts), *(part.series_position or 0 for part in parts)])
        return parts if length <= _LONGEST_STORY else []

    def _link_by_name(self, title: Title) -> _Link | None:
        found = next(filter(None, (self._by_number(title, n) for n in _numberings(title))), None)
        if found is None and title.ids.mal and (link := self._by_anime_name(title)):
            return link
        found = found or self._by_subtitle(title)
        return _Link(found) if found else None

    def _by_number(self, title: Title, own: Numbered) -> Title | None:
        """Find the nearest lower part: for "Halloween II", the last "Halloween" before it."""
        firsts = [*self._catalogue.named(own.stem), *self._subtitled.get(own.stem, ())]
        parts = [(1, first) for first in firsts if not _has_number(first, own.stem)]
        parts += self._numbered[own.stem]
        # A bare number counts parts only if the one before exists: "Apollo 13" follows nothing.
        lowest = max(1, own.number - 1 if own.bare else 1)
        fitting = [
            (number, part)
            for number, part in parts
            if lowest <= number < own.number and self._may_follow(part, title)
        ]
        if own.bare and own.number > 2:  # noqa: PLR2004
            fitting = [pair for pair in fitting if _shared_genres(pair[1], title) > 0]
        if not fitting:
            return None
        nearest = max(number for number, _ in fitting)
        namesakes = [part for number, part in fitting if number == nearest]
        return max(namesakes, key=lambda part: self._likelihood(part, title, own.stem))

    def _may_follow(self, part: Title, title: Title) -> bool:
        if part is title or part.adult != title.adult:
            return False
        if part.ids.mal and title.ids.mal:
            return part.kind.is_series == title.kind.is_series and _shared_genres(part, title) > 0
        return _is_within(part, title, 0, _YEARS_TO_A_NUMBERED_PART) and (
            _shared_genres(part, title) > 0 or not (part.genres and title.genres)
        )

    def _likelihood(self, part: Title, title: Title, stem: str) -> float:
        """Weigh namesakes: a sequel follows one that is like it, recent and well known."""
        years = title.year - part.year if title.year and part.year else 0
        exact = names.key(part.name) == stem or _has_number(part, stem)
        fame = min(self._catalogue.fame(part), self._catalogue.fame(title) + _LESS_FAMOUS)
        return _shared_genres(part, title) + 3 * fame + exact / 2 - (years or 2) / 10

    def _by_subtitle(self, title: Title) -> Title | None:
        """Find the latest earlier film with the same words before its subtitle."""
        if "Documentary" in title.genres:
            return None
        least_fame = self._catalogue.fame(title) - _LESS_FAMOUS
        for stem in clues(title.name).stems:
            relatives = [*self._catalogue.named(stem), *self._subtitled[stem]]
            relatives += [part for _, part in self._numbered.get(stem, ())]
            fitting = [
                part
                for part in relatives
                if _is_within(part, title, 1, _YEARS_TO_A_SUBTITLED_PART)
                and _shared_genres(part, title) >= 1 / 2
                and self._catalogue.fame(part) >= least_fame
            ]
            if fitting:
                return max(fitting, key=lambda part: (part.year, self._catalogue.fame(part)))
        return None

    def _by_anime_name(self, title: Title) -> _Link | None:
        """Find the anime whose name this one extends. Anime seldom number their sequels."""
        words = names.plain(title.name).split()
        for length in range(len(words), 0, -1):
            stem = names.key(" ".join(words[:length]))
            relatives = [
                part
                for part in self._catalogue.named(stem)
                if part.ids.mal and part.adult == title.adult and _shared_genres(part, title) > 0.5
            ]
            # MyAnimeList's ids rise with time, and stand in for the year that the set lacks.
            older = [part for part in relatives if (part.ids.mal or 0) < (title.ids.mal or 0)]
            if older:
                part = max(older, key=lambda part: part.public_count)
                # Fewer people reach a sequel than its start, so one with more is a fresh start.
                return _Link(part, comes_first=part.public_count >= title.public_count)
        return None


@lru_cache(maxsize=1)
def series_order(catalogue: Catalogue) -> SeriesOrder:
    """Give a catalogue's series. The first call for each catalogue belongs off the event loop."""
    return SeriesOrder(catalogue)


def _numberings(title: Title) -> list[Numbered]:
    return [numbered for name in title.names if (numbered := clues(name).numbered)]


def _has_number(title: Title, stem: str) -> bool:
    return any(part.stem == stem for part in _numberings(title))


def _shared_genres(one: Title, other: Title) -> float:
    """Give the share of the shorter list of genres that is in the longer."""
    ours, theirs = ({*title.genres} - {"Animation"} or {*title.genres} for title in (one, other))
    return len(ours & theirs) / min(len(ours), len(theirs)) if ours and theirs else 0.0


def _is_within(part: Title, title: Title, least: int, most: int) -> bool:
    """Say whether `part` is the same sort of work as `title`, and that many years older."""
    return (
        part.year is not None
        and title.year is not None
        and least <= title.year - part.year <= most
        and (part.kind.is_series, part.adult) == (title.kind.is_series, title.adult)
        and all(
            (sort in part.genres) == (sort in title.genres) for sort in ("Animation", "Documentary")
        )
    )
