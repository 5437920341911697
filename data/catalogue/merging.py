"""Fitting a source's titles into the catalogue, so that each film is there once."""

from collections.abc import Sequence
from dataclasses import replace

from data.catalogue import names
from data.catalogue.catalogue import Catalogue
from data.catalogue.matching import Mention, namesakes
from data.catalogue.title import UNSAVED, OutsideIds, Title

_FACTS = ("year", "runtime", "episodes", "directors", "cast", "picture", "series")


def fit_in(catalogue: Catalogue, incoming: Sequence[Title], *, overrule: bool) -> list[Title]:
    """Give each incoming title as it should be stored: joined to its entry, or else `UNSAVED`.

    Incoming titles that are one film come back as the same object. With `overrule`, the source's
    names and facts replace the stored ones; otherwise they only fill gaps.
    """
    by_id = [next(iter(catalogue.identified(title.ids)), None) for title in incoming]
    # The source lists these under ids of their own, so no other title of its is one of them.
    claimed = {title.id for title in by_id if title}
    stored: dict[object, Title] = {}
    owners: dict[object, object] = {}
    places: list[object] = []
    for title, known in zip(incoming, by_id, strict=True):
        marks = [mark for mark in enumerate(title.ids) if mark[1]]
        known = known or _by_name(catalogue, title, claimed)
        if known and marks:
            claimed.add(known.id)
        unknown = next((owners[mark] for mark in marks if mark in owners), None)
        place = known.id if known else unknown or (title.name, title.year, title.ids)
        if earlier := stored.get(place, known):
            free = (
                value
                if _is_free(catalogue, source, value) and (source, value) not in owners
                else None
                for source, value in enumerate(title.ids)
            )
            stored[place] = combine(earlier, replace(title, ids=OutsideIds(*free)), overrule)  # type: ignore[arg-type]
        else:
            stored[place] = replace(title, id=UNSAVED)
        owners.update((mark, place) for mark in marks if mark not in owners)
        places.append(place)
    return [stored[place] for place in places]


def _is_free(catalogue: Catalogue, source: int, value: object) -> bool:
    ids = OutsideIds(**{OutsideIds._fields[source]: value})  # type: ignore[arg-type]
    return value is not None and not catalogue.identified(ids)


def _by_name(catalogue: Catalogue, title: Title, claimed: set[int]) -> Title | None:
    found = [other for other in namesakes(catalogue, Mention.of(title)) if other.id not in claimed]
    return found[0] if len(found) == 1 else None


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
        ids=OutsideIds(*(old or new for old, new in zip(stored.ids, incoming.ids, strict=True))),  # type: ignore[arg-type]
        adult=stored.adult or incoming.adult,
        sitelinks=incoming.sitelinks or stored.sitelinks,
        series_position=(first if first.series else second).series_position,
        **{fact: getattr(first, fact) or getattr(second, fact) for fact in _FACTS},
    )
