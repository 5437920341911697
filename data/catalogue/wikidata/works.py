"""Turning rows of facts into titles. Anyone can edit Wikidata, so each value is checked."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from data.catalogue import names
from data.catalogue.genres import ADULT, described_genres
from data.catalogue.title import UNSAVED, Kind, OutsideIds, Title
from data.catalogue.wikidata.queries import ANIMATED, CLASSES, ENGLISH

Row = Mapping[str, Mapping[str, str]]  # a SPARQL result: variable, then "value" or "xml:lang"

_MAIN_CAST = 5
_DIRECTORS = 3
_OTHER_NAMES = 4
_FAMOUS = 40  # sitelinks; every name costs memory, so only famous titles get many
_ITEM = re.compile(r"http://www\.wikidata\.org/entity/(Q[0-9]+)")
# A studio's output is filed as a numbered series too, but nobody watches one in order.
_NOT_A_STORY = re.compile(r"\b(list of|studios?|pixar|feature films|productions|universe)\b", re.I)


class Work(NamedTuple):
    """A title as Wikidata has it, and the name of its English Wikipedia article."""

    title: Title
    article: str | None


class _Fact(NamedTuple):
    value: str
    language: str
    about: str | None
    number: float | None


def items_in(rows: Iterable[Row]) -> list[str]:
    """List the ids in the `item` column, in order."""
    return list(dict.fromkeys(item for row in rows if (item := _item(_cell(row, "item")))))


def works_in(rows: Iterable[Row]) -> list[Work]:
    """Assemble the films and series that the rows describe, best known first."""
    facts: defaultdict[str, defaultdict[str, list[_Fact]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        item, value = _item(_cell(row, "item")), names.tidy(_cell(row, "value"))
        if item and value:
            about, number = _item(_cell(row, "about")), _number(_cell(row, "number"))
            fact = _Fact(value, row["value"].get("xml:lang", ""), about, number)
            facts[item][_cell(row, "fact")].append(fact)
    works = (_work(item, known) for item, known in sorted(facts.items()))
    return sorted(filter(None, works), key=lambda work: -work.title.sitelinks)


def _work(item: str, facts: Mapping[str, list[_Fact]]) -> Work | None:
    def values(fact: str, pattern: str = ".{1,300}") -> list[str]:
        return sorted(each.value for each in facts[fact] if re.fullmatch(pattern, each.value))

    def least(fact: str, low: float, high: float) -> Any:
        numbers = (_number(value) for value in values(fact))
        return min((round(n) for n in numbers if n and low <= n <= high), default=None)

    classes = set(map(_item, values("class")))
    kind = next((kind for kind, group in CLASSES.items() if classes.intersection(group)), None)
    english = [each.value for code in ENGLISH for each in facts["label"] if each.language == code]
    if kind is None or not english:
        return None
    mal = least("mal", 1, 10**9)
    if mal:
        kind = Kind.ANIME_SERIES if kind.is_series else Kind.ANIME_FILM
    sitelinks = least("sitelinks", 1, 10**4) or 0
    others = [*values("original"), *english[1:], *sorted(values("alias"), key=len)]
    famous = sitelinks >= _FAMOUS
    others = [*others[: 3 * _OTHER_NAMES], *values("label")] if famous else others[:_OTHER_NAMES]
    spellings = {names.plain(name): name for name in reversed([english[0], *others])}
    described = values("genre")
    if kind.is_anime or classes & ANIMATED:
        described.append("animated")
    if "Q93204" in classes:
        described.append("documentary")
    genres = described_genres(described)
    seconds = least("seconds", 60, 60_000)
    series, position = _series(facts["series"])
    title = Title(
        UNSAVED,
        english[0],
        year=next((int(day[:4]) for day in values("date", r"(18|19|20)\d\d-.*")), None),
        kind=kind,
        genres=genres,
        other_names=tuple(name for name in reversed(spellings.values()) if name != english[0]),
        ids=OutsideIds(
            imdb=next(iter(values("imdb", r"tt[0-9]{7,9}")), None),
            mal=mal,
            wikidata=item,
            letterboxd=next(iter(values("letterboxd", r"[a-z0-9-]{1,200}")), None),
        ),
        runtime=seconds and round(seconds / 60),
        episodes=least("episodes", 1, 10**5) if kind.is_series else None,
        directors=_people(facts["director"], _DIRECTORS),
        cast=_people(facts["cast"], _MAIN_CAST),
        adult=ADULT in genres,
        series=series,
        series_position=position,
        sitelinks=sitelinks,
    )
    return Work(title, next(iter(values("article")), None))


def _people(facts: list[_Fact], limit: int) -> tuple[str, ...]:
    """Name the best-known people. The order of the credits is not in the query service."""
    named: dict[str | None, str] = {}
    for fact in sorted(facts, key=lambda fact: (-(fact.number or 0), fact.language, fact.value)):
        named.setdefault(fact.about, fact.value.replace("|", "/"))
    return tuple(named.values())[:limit]


def _series(facts: list[_Fact]) -> tuple[str | None, float | None]:
    """Choose the narrowest series, which is the one in which the title comes earliest."""
    stories = [fact for fact in facts if fact.about and not _NOT_A_STORY.search(fact.value)]
    if not stories:
        return None, None
    first = min(stories, key=lambda fact: (fact.number is None, fact.number or 0, fact.about))
    return first.about, first.number


def _cell(row: Row, variable: str) -> str:
    return row.get(variable, {}).get("value", "")


def _item(address: str) -> str | None:
    found = _ITEM.fullmatch(address)
    return found[1] if found else None


def _number(text: str) -> float | None:
    return float(text) if re.fullmatch(r"\+?[0-9]{1,12}(\.[0-9]+)?", text) else None
