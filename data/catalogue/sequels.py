"""Telling from names which title a sequel follows.

A wrong link hides a good title behind an unrelated one, so a shared name is never enough: the two
must also be close in years, genres and renown.
"""

from bisect import bisect_left
from collections import defaultdict
from typing import NamedTuple

from data.catalogue import names
from data.catalogue.catalogue import Catalogue
from data.catalogue.sequel_names import Numbered, clues
from data.catalogue.title import Title

_ANY_WAIT = 36  # years from "Top Gun" to its sequel
_SHORT_WAIT = 7  # after a longer one, a film with no number is more often a fresh start
_SLIGHTLY_LESS_FAMOUS = 0.15
_FAR_LESS_FAMOUS = 0.4
_FAMOUS = 0.75
_SEASON = 10  # episodes


class Link(NamedTuple):
    """The title that another hangs from."""

    title: Title
    comes_first: bool = True  # False for a relative that need not be watched beforehand


class NameRules:
    """An index of a catalogue's numbers and subtitles, and the rules that read it."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._named = catalogue.named
        self._fame = catalogue.fame
        self._numbered: dict[str, list[tuple[int, Title]]] = defaultdict(list)
        self._subtitled: dict[str, list[Title]] = defaultdict(list)
        self._seasons: list[tuple[str, int, Title]] = []
        for title in catalogue:
            for stem in clues(title.name).stems:
                self._subtitled[stem].append(title)
            for part in _numberings(title):
                self._numbered[part.stem].append((part.number, title))
            if _is_anime_season(title):
                self._seasons.append((names.plain(title.name), title.id, title))
        self._seasons.sort()

    def link(self, title: Title) -> Link | None:
        """Find the title that this one follows or belongs with."""
        for numbered in _numberings(title):
            if part := self._by_number(title, numbered):
                return Link(part)
        return (self._by_anime_name(title) if title.ids.mal else None) or self._by_subtitle(title)

    def _by_number(self, title: Title, own: Numbered) -> Title | None:
        """Find the nearest lower part: for "Halloween II", the last "Halloween" before it."""
        firsts = [*self._named(own.stem), *self._subtitled.get(own.stem, ())]
        parts = [(1, first) for first in firsts if not _has_number(first, own.stem)]
        parts = [
            (number, part)
            for number, part in parts + self._numbered[own.stem]
            if 1 <= number < own.number and _may_precede(part, title)
        ]
        if not parts or (own.bare and not _is_a_count(title, own.number, parts)):
            return None
        # An unofficial "Alien 2" must not come between "Alien" and "Alien 3".
        least_fame = self._fame(title) - _FAR_LESS_FAMOUS
        parts = [pair for pair in parts if self._fame(pair[1]) >= least_fame] or parts
        nearest = max(number for number, _ in parts)
        namesakes = [part for number, part in parts if number == nearest]
        return max(namesakes, key=lambda part: self._likelihood(part, title, own.stem))

    def _likelihood(self, part: Title, title: Title, stem: str) -> float:
        """Weigh namesakes: a sequel follows one that is like it, recent and well known."""
        years = title.year - part.year if title.year and part.year else 0
        exact = names.key(part.name) == stem or _has_number(part, stem)
        fame = min(self._fame(part), self._fame(title) + _SLIGHTLY_LESS_FAMOUS)
        return _shared_genres(part, title) + 3 * fame + exact / 2 - (years or 2) / 10

    def _by_subtitle(self, title: Title) -> Link | None:
        """Find the latest earlier film with the same words before its subtitle."""
        if "Documentary" in title.genres:
            return None
        least_fame = self._fame(title) - _SLIGHTLY_LESS_FAMOUS
        for stem in clues(title.name).stems:
            bare = self._named(stem)
            numbered = [part for _, part in self._numbered.get(stem, ())]
            relatives = [
                part
                for part in [*bare, *self._subtitled[stem], *numbered]
                if _is_older(part, title, 1, _ANY_WAIT)
                and _is_alike(part, title)
                and self._fame(part) >= least_fame
            ]
            if relatives:
                part = max(relatives, key=lambda part: (part.year, self._fame(part)))
                # Stand-up shows are named "Comedian: Show", and can be watched in any order.
                stand_up = title.genres == ("Comedy",) and not bare and self._fame(part) < _FAMOUS
                return Link(part, _is_older(part, title, 1, _SHORT_WAIT) and not stand_up)
        return None

    def _by_anime_name(self, title: Title) -> Link | None:
        """Find the anime whose name this one extends. Anime seldom number their sequels."""
        words = names.plain(title.name).split()
        for length in range(len(words), 0, -1):
            opening = " ".join(words[:length])
            stem = names.key(opening)
            relatives = [*self._named(stem), *self._named(f"{stem}tv")]
            if not relatives and stem in clues(title.name).stems:
                relatives = self._subtitled[stem]
            if older := [part for part in relatives if _is_older_anime(part, title)]:
                first = max(older, key=lambda part: part.public_count)
                # Fewer people reach a sequel than its start, so one with more is a fresh start.
                # A series that is still running has few ratings and no episode count.
                running = first.kind.is_series and first.episodes is None
                if first.public_count < title.public_count and not running:
                    return Link(first, comes_first=False)
                return Link(self._season_before(title, opening) or first)
        return None

    def _season_before(self, title: Title, opening: str) -> Title | None:
        """Find a season between the first and this one: it is older, and more people rated it."""
        if not _is_anime_season(title):
            return None
        start, end = (bisect_left(self._seasons, (opening + after,)) for after in ("", "!"))
        between = [
            part
            for _, _, part in self._seasons[start:end]
            if _is_older_anime(part, title) and part.public_count > title.public_count
        ]
        return max(between, key=lambda part: part.ids.mal or 0, default=None)


def _numberings(title: Title) -> list[Numbered]:
    return [numbered for name in title.names if (numbered := clues(name).numbered)]


def _has_number(title: Title, stem: str) -> bool:
    return any(part.stem == stem for part in _numberings(title))


def _is_a_count(title: Title, number: int, lower: list[tuple[int, Title]]) -> bool:
    """Say whether a bare number counts parts, as the one in "Apollo 13" does not."""
    just_before = [part for found, part in lower if found == number - 1]
    if not any(found == 1 for found, _ in lower):  # "Ocean's Twelve"
        return any(_is_older(part, title, 1, 4) and _is_alike(part, title) for part in just_before)
    if number == 3 and not just_before:  # "Jurassic Park III", whose part 2 has no number
        return any(_is_older(part, title, 1, 15) and _is_alike(part, title) for _, part in lower)
    return bool(just_before)


def _may_precede(part: Title, title: Title) -> bool:
    shares_a_genre = _shared_genres(part, title) > 0 or not (part.genres and title.genres)
    if part.ids.mal and title.ids.mal:
        return part is not title and _is_same_sort(part, title) and shares_a_genre
    return part is not title and _is_older(part, title, 0, _ANY_WAIT) and shares_a_genre


def _shared_genres(one: Title, other: Title) -> float:
    """Give the share of the shorter list of genres that is in the longer."""
    ours, theirs = ({*title.genres} - {"Animation"} or {*title.genres} for title in (one, other))
    return len(ours & theirs) / min(len(ours), len(theirs)) if ours and theirs else 0.0


def _is_alike(one: Title, other: Title) -> bool:
    # A spoof shares half its genres with what it spoofs.
    shared, same_tone = _shared_genres(one, other), _agree_on(one, other, "Comedy")
    return shared > 1 / 2 or (shared == 1 / 2 and same_tone)


def _agree_on(one: Title, other: Title, *genres: str) -> bool:
    return all((genre in one.genres) == (genre in other.genres) for genre in genres)


def _is_same_sort(one: Title, other: Title) -> bool:
    return (one.kind.is_series, one.adult) == (other.kind.is_series, other.adult) and (
        _agree_on(one, other, "Animation", "Documentary") or not (one.genres and other.genres)
    )


def _is_older(part: Title, title: Title, least: int, most: int) -> bool:
    """Say whether `part` is the same sort of work as `title`, and that many years older."""
    if part.year is None or title.year is None:
        return False
    return least <= title.year - part.year <= most and _is_same_sort(part, title)


def _is_older_anime(part: Title, title: Title) -> bool:
    # MyAnimeList's ids rise with time, and stand in for the year that the anime set lacks.
    return (
        0 < (part.ids.mal or 0) < (title.ids.mal or 0)
        and part.adult == title.adult
        and _shared_genres(part, title) > 1 / 2
    )


def _is_anime_season(title: Title) -> bool:
    return bool(title.ids.mal) and (title.episodes or 0) >= _SEASON
