"""Finding titles from what a person types: a whole name, its beginning, or something near it."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from data.catalogue import names
from data.catalogue.catalogue import Catalogue
from data.catalogue.title import Title

# How well a name fits the text. Fame adds up to _FAME, so a famous title that begins with the text
# comes before an unknown one that equals it.
_EXACT = 1.0
_FIRST_WORDS = 0.86
_BEGINNING = 0.8
_INNER_WORDS = 0.76
_SOME_WORDS = 0.68
_MISSPELT = 0.76
_FAME = 0.3
_OTHER_NAME = 0.02  # taken off a name that is not the one displayed
_OTHER_YEAR = 0.3  # taken off a title from another year than the one typed

_BETTER_KNOWN = 4  # times the ratings
_LONGEST_TEXT = 400
_SURE_DESPITE_A_SLIP = 9  # letters; shorter names are often one slip from a different film


class Hit(NamedTuple):
    """A title that fits some text."""

    title: Title
    fit: float
    score: float  # the fit, with fame added
    dated: bool = False  # whether the text gave this title's year
    misdated: bool = False  # or another


class Found(list[Title]):
    """The titles that some text may mean, likeliest first. Unless `sure`, ask which.

    Unless `close`, none has the typed words as they stand, so the title may well be missing.
    """

    def __init__(
        self, titles: Iterable[Title] = (), *, sure: bool = False, close: bool = False
    ) -> None:
        super().__init__(titles)
        self.sure = sure
        self.close = sure or close


class _Name(NamedTuple):
    plain: str
    standard: str
    key: str


@lru_cache(maxsize=20_000)
def _forms(name: str) -> _Name:
    plain = names.plain(name)
    standard = names.standard(plain)
    return _Name(plain, standard, standard.replace(" ", ""))


def search(
    catalogue: Catalogue,
    text: str,
    limit: int = 25,
    allowed: Callable[[Title], bool] = lambda title: not title.adult,
) -> list[Hit]:
    """Rank the titles that fit `text`. No text gives the best-known titles."""
    text = names.tidy(text[:_LONGEST_TEXT])
    if not text:
        known = filter(allowed, catalogue.well_known)
        return [Hit(title, 0, catalogue.fame(title)) for title in known][:limit]
    hits: dict[int, Hit] = {}
    for typed, years in _readings(text):
        for title in filter(allowed, _candidates(catalogue, typed, years, limit)):
            fit, penalty = _best_fit(typed, title)
            dated = years is not None and title.year in years
            if years is not None and not dated:
                near = title.year is None or title.year in range(years.start - 1, years.stop + 1)
                fit -= _OTHER_YEAR / 3 if near else _OTHER_YEAR
            score = fit - penalty + _FAME * catalogue.fame(title)
            if fit > 0 and (title.id not in hits or score > hits[title.id].score):
                hits[title.id] = Hit(title, fit, score, dated, bool(years) and not dated)
    return best_hits(hits.values(), limit)


def best_hits(hits: Iterable[Hit], limit: int) -> list[Hit]:
    """Keep the best hits in order. A title named in full is never crowded out by famous ones."""
    kept = sorted(hits, key=lambda hit: (hit.fit < _EXACT, -hit.score, hit.title.id))[:limit]
    return sorted(kept, key=lambda hit: -hit.score)


def decide(text: str, hits: list[Hit]) -> Found:
    """Say which title the text means or, if it could mean several, which to ask about."""
    exact = [hit for hit in hits if hit.fit == _EXACT]
    if not exact:
        slips = [hit.title for hit in hits if _one_slip(text, hit.title)]
        if len(slips) == 1 and slips[0] is hits[0].title and hits[0].fit < _MISSPELT:
            return Found(slips, sure=True)
        close = any(hit.fit >= _INNER_WORDS and not hit.misdated for hit in hits)
        return Found((hit.title for hit in hits), close=close)
    labelled = [hit for hit in exact if hit.title.label.casefold() == names.tidy(text).casefold()]
    if len(labelled) == 1 and labelled[0].dated:
        return Found([labelled[0].title], sure=True)
    fitting = [hit.title for hit in hits if hit.fit >= _INNER_WORDS]
    # "lord of the rings" is one film's whole name, but most who type it mean a better-known one.
    most_rated = max(title.public_count for title in fitting)
    obvious = exact[0] is hits[0] and most_rated <= _BETTER_KNOWN * max(
        exact[0].title.public_count, 5
    )
    if len(exact) == 1 and (obvious or exact[0].dated):
        return Found([exact[0].title], sure=True)
    return Found(fitting, close=True)


def _readings(text: str) -> list[tuple[_Name, range | None]]:
    """Read a closing number both ways: "dune 2021" has a year and "blade runner 2049" has none."""
    readings: list[tuple[_Name, range | None]] = []
    if found := names.TYPED_YEAR.fullmatch(text):
        years = range(int(found[2].ljust(4, "0")), int(found[2].ljust(4, "9")) + 1)
        readings.append((_forms(names.restore_article(found[1])), years))
    if not (found and text.endswith(")")):
        readings.append((_forms(names.restore_article(text)), None))
    return readings


def _candidates(catalogue: Catalogue, typed: _Name, years: range | None, limit: int) -> list[Title]:
    found = catalogue.named(typed.key)
    if len(typed.key) > 3:
        found += catalogue.misspelt(typed.key)
    for form in {typed.plain, typed.standard}:
        found += catalogue.resembling(form, limit + 20, years)
    return list({title.id: title for title in found}.values())


def _best_fit(typed: _Name, title: Title) -> tuple[float, float]:
    """Give the fit of the title's best name, and a small penalty that orders equal fits."""
    best = 0.0, 0.0
    for position, spelled in enumerate(title.names):
        name = _forms(spelled)
        if (fit := _fit(typed, name)) > best[0]:
            spare = abs(len(name.plain) - len(typed.plain)) / (len(name.plain) + len(typed.plain))
            best = fit, _OTHER_NAME * (bool(position) + spare)
    return best


def _fit(typed: _Name, name: _Name) -> float:
    if typed.key == name.key:
        return _EXACT
    if name.plain.startswith(typed.plain) or name.key.startswith(typed.key):
        whole = f"{name.standard} ".startswith(f"{typed.standard} ")
        return _FIRST_WORDS if whole else _BEGINNING
    if f" {typed.standard} " in f" {name.standard} ":
        return _INNER_WORDS
    words = f" {name.plain} {name.standard}"
    missing = [word for word in typed.standard.split() if f" {word}" not in words]
    if not missing:
        return _SOME_WORDS
    return _misspelt_fit(typed, name, missing)


def _misspelt_fit(typed: _Name, name: _Name, missing: list[str]) -> float:
    """Forgive a slip in every four letters or so, in the whole name, its beginning or its words."""
    length = len(typed.key)
    allowed = min(length // 4, 4)
    if not allowed:
        return 0.0
    whole = min(OSA.distance(typed.key, name.key), OSA.distance(typed.plain, name.plain))
    if whole <= allowed:
        sequel = any(map(str.isdigit, missing))
        return _MISSPELT - 0.5 * whole / length - 0.15 * sequel
    slips = min(OSA.distance(typed.key, name.key[:end]) for end in (length, length + 1))
    if slips > allowed:
        words = name.standard.split()
        slips = sum(min(OSA.distance(lost, word) for word in words) for lost in missing)
    return _MISSPELT - 0.12 - 0.6 * slips / length if slips <= min(allowed, length // 5) else 0.0


def _one_slip(text: str, title: Title) -> bool:
    """Say whether the text is a long name with one wrong letter, and not in its ending."""
    typed = _forms(text)
    return len(typed.key) >= _SURE_DESPITE_A_SLIP and any(
        OSA.distance(typed.key, name.key) == 1
        and typed.key[-1] == name.key[-1]
        and re.findall(r"\d", typed.key) == re.findall(r"\d", name.key)
        for name in map(_forms, title.names)
    )
