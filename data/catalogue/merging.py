"""Fitting a source's titles into the catalogue, so that each film is there once."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from data.catalogue import names
from data.catalogue.catalogue import Catalogue
from data.catalogue.genres import ADULT
from data.catalogue.matching import Mention, match_name
from data.catalogue.title import UNSAVED, Kind, OutsideIds, Title

_IDS_CHECKED = 1000
_FACTS = ("year", "runtime", "directors", "cast", "picture", "series")


def fit_in(catalogue: Catalogue, incoming: Sequence[Title], *, overrule: bool) -> list[Title]:
    """Give each incoming title as it should be stored: joined to its entry, or else `UNSAVED`.

    Incoming titles that are one film come back as the same object. With `overrule`, the source's
    names and facts replace the stored ones; otherwise they only fill gaps.
    """
    by_id = [_by_id(catalogue, title.ids) for title in incoming]
    # The source lists these under ids of their own, so none of its other titles is one of them.
    claimed = {title.id for title in by_id if title}
    planned: dict[object, Title] = {}  # by place: a stored title's id, or a new one's identity
    holders: dict[tuple[int, object], object] = {}  # each outside id's place
    places = []
    for title, identified in zip(incoming, by_id, strict=True):
        marks = [mark for mark in enumerate(title.ids) if mark[1]]
        known = identified or _by_name(catalogue, title, claimed, near=overrule or not marks)
        if known and marks:
            claimed.add(known.id)
        held = next((holders[mark] for mark in marks if mark in holders), None)
        if held in planned and _other_season(title.ids, planned[held].ids):
            held = None
        place = known.id if known else held or (title.name, title.year, title.ids)
        free = OutsideIds._make(
            None if (site, value) in holders or catalogue.knows(site, value) else value
            for site, value in enumerate(title.ids)
        )
        entry = replace(title, id=UNSAVED, ids=free)
        if earlier := planned.get(place, known):
            # Two Wikidata items can share an IMDb id; the first to claim a title speaks for it.
            speaks = overrule and earlier.ids.wikidata in (None, title.ids.wikidata)
            entry = combine(earlier, entry, speaks)
        planned[place] = entry
        for mark in marks:
            holders.setdefault(mark, place)
        places.append(place)
    return [planned[place] for place in places]


def _by_id(catalogue: Catalogue, ids: OutsideIds) -> Title | None:
    found = [title for title in catalogue.identified(ids) if not _other_season(ids, title.ids)]
    return min(
        found, key=lambda t: not ids.wikidata or t.ids.wikidata != ids.wikidata, default=None
    )


def _other_season(ours: OutsideIds, theirs: OutsideIds) -> bool:
    """Tell an anime's seasons apart: IMDb gives them all one id, and MyAnimeList one each."""
    if not ours.mal or (ours.wikidata and ours.wikidata == theirs.wikidata):
        return False
    return ours.mal != theirs.mal if theirs.mal else bool(ours.wikidata and theirs.wikidata)


def _by_name(catalogue: Catalogue, title: Title, claimed: set[int], *, near: bool) -> Title | None:
    namesakes = [
        other
        for key in {*map(names.key, title.names if catalogue else ())}
        for other in catalogue.named(key)
        if other.id not in claimed
    ]
    if not (namesakes or near):
        return None
    listed = any(title.ids)
    for other in namesakes:
        if not listed and (other.name, other.year) == (title.name, title.year):
            return other
    if title.year or not listed:
        found = match_name(catalogue, Mention.of(title), near=near, without=claimed).title
        if found:
            return found
    twins = {o.id: o for o in namesakes if _anime_twin(title, o) or _anime_twin(o, title)}
    return next(iter(twins.values())) if len(twins) == 1 else None


def _anime_twin(anime: Title, film: Title) -> bool:
    """Say whether an undated anime film and an animated film of the same name are one.

    The anime set has no years, so the name must be too particular to be a coincidence: an original
    name, or one of several words.
    """
    key = names.key(anime.name)
    return (
        anime.kind is Kind.ANIME_FILM
        and anime.year is None
        and film.kind is Kind.FILM
        and "Animation" in film.genres
        and (key in map(names.key, film.other_names) or " " in names.standard_name(anime.name))
    )


def confirmations(catalogue: Catalogue, private: Iterable[Title]) -> dict[int, int]:
    """Map each private title that the catalogue now has to its confirmed id."""
    moves = {}
    for title in private:
        found = next(iter(catalogue.identified(title.ids)), None)
        if not found and title.year:  # a bare name could be any film of that name
            found = match_name(catalogue, Mention.of(title), near=False).title
        if found:
            moves[title.id] = found.id
    return moves


def anime_twins(
    catalogue: Catalogue, incoming: Sequence[Title], stored: Sequence[Title]
) -> dict[int, int]:
    """Map each title known only to MyAnimeList to the title that a source says it is."""
    return {
        twin.id: kept.id
        for title, kept in zip(incoming, stored, strict=True)
        for twin in catalogue.identified(OutsideIds(mal=title.ids.mal))
        if twin.id != kept.id and twin.ids == OutsideIds(mal=title.ids.mal) and not kept.ids.mal
    }


def ids_disagree(catalogue: Catalogue, incoming: Sequence[Title]) -> bool:
    """Say whether a source's MovieLens ids mostly point to other films than it says."""
    same = [
        names.key(title.name) in map(names.key, known.names)
        for title in incoming[:: len(incoming) // _IDS_CHECKED + 1]
        for known in catalogue.identified(OutsideIds(title.ids.movielens))
    ]
    return sum(same) < len(same) / 2


def combine(stored: Title, incoming: Title, overrule: bool) -> Title:
    """Join two accounts of one title. It keeps its id and every name it has had."""
    first, second = (incoming, stored) if overrule else (stored, incoming)
    spellings = {names.plain(name): name for name in reversed((*first.names, *second.names))}
    others = [name for name in dict.fromkeys((*first.names, *second.names)) if name != first.name]
    return replace(
        stored,
        name=first.name,
        other_names=tuple(name for name in others if spellings[names.plain(name)] == name),
        kind=second.kind if second.kind.is_anime and not first.kind.is_anime else first.kind,
        genres=stored.genres or incoming.genres,
        ids=OutsideIds._make(old or new for old, new in zip(stored.ids, incoming.ids, strict=True)),
        adult=incoming.adult or (ADULT in stored.genres if overrule else stored.adult),
        episodes=stored.episodes or incoming.episodes,  # Wikidata may count every season
        sitelinks=incoming.sitelinks or stored.sitelinks,
        series_position=(first if first.series else second).series_position,
        **{fact: getattr(first, fact) or getattr(second, fact) for fact in _FACTS},
    )
