"""Deciding which title a row from another site means. A wrong match is worse than none."""

import html
from collections.abc import Collection, Iterable
from enum import StrEnum
from typing import NamedTuple

from data.catalogue import names
from data.catalogue.catalogue import Catalogue
from data.catalogue.likeness import Likeness, likeness
from data.catalogue.title import NO_IDS, UNSAVED, Kind, OutsideIds, Title

_MOST_CANDIDATES = 5
_NEAR_NAMES = 12  # names compared in full when none is equal
_FAR_BETTER_KNOWN = 20  # times the ratings
_NEIGHBOURS = 30
_PARTICULAR = 3  # words in a name that two works are unlikely to share by chance
_ANIME_SET_ENDS = 2016
_FAMOUS = 0.6  # more fame than any spin-off or featurette has


class Mention(NamedTuple):
    """A title as a file or a person gives it. `kind` is None where the source does not say."""

    name: str
    year: int | None = None
    ids: OutsideIds = NO_IDS
    kind: Kind | None = None
    other_names: tuple[str, ...] = ()

    @classmethod
    def of(cls, title: Title) -> "Mention":
        """Describe a title that may be in the catalogue under another id."""
        kind = title.kind if _kind_is_known(title) else None
        return cls(title.name, title.year, title.ids, kind, title.other_names)

    def as_title(self, owner_id: int | None = None) -> Title:
        """Make the unsaved title that this describes."""
        return Title(
            UNSAVED,
            names.tidy(self.name),
            self.year,
            self.kind or Kind.FILM,
            other_names=tuple(filter(None, map(names.tidy, self.other_names))),
            ids=self.ids,
            owner_id=owner_id,
        )


class Status(StrEnum):
    """How a mention fared."""

    MATCHED = "matched"
    UNSURE = "unsure"
    NEW = "new"


class Match(NamedTuple):
    """The `title` if matched, or the `candidates` to ask about, likeliest first, if unsure."""

    status: Status
    title: Title | None = None
    candidates: tuple[Title, ...] = ()


def match_all(catalogue: Catalogue, mentions: Iterable[Mention]) -> list[Match]:
    """Match each mention, in order. Run this off the event loop."""
    rows = list(mentions)
    matches = {mention: match(catalogue, mention) for mention in set(rows)}
    return [matches[mention] for mention in rows]


def match(catalogue: Catalogue, mention: Mention) -> Match:
    """Match by id, then by name and year (one off is allowed), then by a near name."""
    if known := catalogue.identified(mention.ids):
        return Match(Status.MATCHED, known[0])
    return match_name(catalogue, mention)


def match_name(
    catalogue: Catalogue, mention: Mention, *, near: bool = True, without: Collection[int] = ()
) -> Match:
    """Match by name and year alone, leaving out the titles whose ids are in `without`."""
    found = _by_name(catalogue, mention, near, without)
    title = found.title
    # MovieLens lists short series among its films, but also films that share a series' name.
    if title and _other_form(mention, title) and not _is_particular(mention.name):
        return _unsure([title])
    return found


def _by_name(catalogue: Catalogue, mention: Mention, near: bool, without: Collection[int]) -> Match:
    spellings = [html.unescape(name) for name in (mention.name, *mention.other_names)]
    if mention.year is None:
        spellings[0], year = names.split_year(spellings[0])
        mention = mention._replace(year=year)
    spellings = [names.restore_article(name) for name in spellings if name.strip()]

    def possible(titles: Iterable[Title]) -> list[Title]:
        unique = {title.id: title for title in titles if title.id not in without}
        return [title for title in unique.values() if _could_be(mention, title)]

    namesakes = possible(title for name in spellings for title in catalogue.named(names.key(name)))
    if not namesakes and spellings and spellings[0].endswith(")"):
        spellings = [names.parse_listing(spellings[0]).name]
        namesakes = possible(catalogue.named(names.key(spellings[0])))
    found = _among_namesakes(catalogue, mention, spellings, namesakes)
    if not (near and spellings) or any(_in_time(mention, title) for title in namesakes):
        return found
    years = None if mention.year is None else range(mention.year - 1, mention.year + 2)
    alike = catalogue.resembling(names.standard_name(spellings[0]), _NEAR_NAMES, years)
    others = possible(title for title in alike if title not in namesakes)
    nearby = _among_near_names(catalogue, mention, spellings[0], others)
    return nearby if nearby.title else _unsure([*found.candidates, *nearby.candidates])


def _is_particular(name: str) -> bool:
    return len(names.standard_name(name).split()) >= _PARTICULAR


def _other_form(mention: Mention, title: Title) -> bool:
    """Say whether one is known to be a series and the other a film."""
    if mention.kind is None or not _kind_is_known(title):
        return False
    return mention.kind.is_series != title.kind.is_series


def _in_time(mention: Mention, title: Title) -> bool:
    return mention.year is None or title.year is None or abs(title.year - mention.year) <= 1


def _kind_is_known(title: Title) -> bool:
    """Say whether a title's kind is a fact: a private one is a film for want of knowing better."""
    return title.owner_id is None or title.kind is not Kind.FILM


def _could_be(mention: Mention, title: Title) -> bool:
    """Rule out a title that has another id on the same site, or is another sort of work."""
    for site in ("imdb", "mal", "wikidata"):  # MovieLens renumbers films, and Letterboxd renames
        ours, theirs = getattr(mention.ids, site), getattr(title.ids, site)
        if ours and theirs and ours != theirs:
            return False
    animated = title.kind.is_anime or "Animation" in title.genres or not _kind_is_known(title)
    if mention.kind and mention.kind.is_anime and not animated:
        return False
    if not _other_form(mention, title):
        return True
    in_movielens = title.ids.movielens or mention.ids.movielens
    return bool(in_movielens and title.year and title.year == mention.year)


def _among_namesakes(
    catalogue: Catalogue, mention: Mention, spellings: list[str], namesakes: list[Title]
) -> Match:
    if not namesakes:
        return Match(Status.NEW)
    if mention.year is None:
        return Match(Status.MATCHED, namesakes[0]) if len(namesakes) == 1 else _unsure(namesakes)
    year = mention.year
    ranked = [
        (rank, title)
        for title in namesakes
        if (rank := _rank(catalogue, year, _spelling(spellings, title), title)) is not None
    ]
    if not ranked:
        # Sites differ on a film that was shelved or toured festivals; one word is too common.
        slack = 3 if " " in names.standard_name(spellings[0]) else 2
        return _unsure([t for t in namesakes if t.year is None or abs(t.year - year) <= slack])
    best = min(rank for rank, _ in ranked)
    first, *equals = _by_fame(title for rank, title in ranked if rank == best)
    others = [title for rank, title in ranked if rank > best]
    if all(_overshadows(first, title) for title in equals) and not any(
        _overshadows(title, first) and _spelling(spellings, title) <= _spelling(spellings, first)
        for title in others
    ):
        return Match(Status.MATCHED, first)
    return _unsure([first, *equals, *others])


def _spelling(spellings: list[str], title: Title) -> int:
    """Grade how closely a namesake is spelled: 0 to the letter, 3 if an article was added."""
    if {*map(str.casefold, spellings)} & {*map(str.casefold, title.names)}:
        return 0
    ours, theirs = ({*map(names.plain, each)} for each in (spellings, title.names))
    if ours & theirs:
        return 1
    articles = (
        {name.startswith(("the ", "a ", "an ")) for name in each} for each in (ours, theirs)
    )
    return 2 if set.intersection(*articles) else 3


def _rank(catalogue: Catalogue, year: int, spelling: int, title: Title) -> tuple[int, int] | None:
    """Order namesakes by the evidence for them, lowest first. None is too little to match on."""
    if title.year is None:
        return (1, spelling) if spelling <= 1 and _may_date_from(catalogue, title, year) else None
    gap = abs(title.year - year)
    if spelling < 3:
        return (gap, spelling) if gap <= 1 else None
    # "Frozen" and "The Frozen" are different films; longer names seldom are.
    return (2, gap) if gap <= min(1, names.standard_name(title.name).count(" ")) else None


def _may_date_from(catalogue: Catalogue, title: Title, year: int) -> bool:
    """Say whether a title that has no year is likely to be from this one."""
    if title.kind.is_anime:
        return year <= _ANIME_SET_ENDS and _is_particular(title.name)
    # MovieLens lists films as they come out, so those just before it date it.
    before = map(catalogue.get, range(title.id - _NEIGHBOURS, title.id))
    newest = max((other.year or 0 for other in before if other and other.ids.movielens), default=0)
    return bool(title.ids.movielens) and abs(newest - year) <= 3


def _overshadows(title: Title, other: Title) -> bool:
    """Say whether nearly everyone who names one of these two namesakes means the first."""
    return (
        title.public_count >= _FAR_BETTER_KNOWN * max(other.public_count, 1)
        and title.sitelinks >= other.sitelinks
    )


def _among_near_names(
    catalogue: Catalogue, mention: Mention, name: str, titles: list[Title]
) -> Match:
    graded = [(max(likeness(name, other) for other in title.names), title) for title in titles]
    best = max((grade for grade, _ in graded), default=Likeness.NONE)
    found = [title for grade, title in graded if grade == best != Likeness.NONE]
    same_year = [title for title in found if mention.year and title.year == mention.year]
    if len(found) == len(same_year) == 1 and (
        best is Likeness.SAME
        or (best is Likeness.SHORTENED and _stands_alone(catalogue, name, found[0]))
    ):
        return Match(Status.MATCHED, found[0])
    return _unsure(same_year if best is Likeness.POSSIBLE and mention.year else found)


def _stands_alone(catalogue: Catalogue, name: str, title: Title) -> bool:
    """Say whether a subtitle is just a subtitle, and not the mark of a spin-off or a featurette."""
    ours, theirs = names.standard_name(name), names.standard_name(title.name)
    if len(ours) > len(theirs):
        if ours.startswith(theirs):
            return False  # a sequel or featurette that the catalogue lacks looks just like this
    elif catalogue.fame(title) >= _FAMOUS:
        return True
    elif "Documentary" in title.genres:
        return False
    stem = min(ours, theirs, key=len)
    return not any(
        other is not title and f"{names.standard_name(other.name)} ".startswith(f"{stem} ")
        for other in catalogue.resembling(stem, _NEAR_NAMES)
    )


def _by_fame(titles: Iterable[Title]) -> list[Title]:
    return sorted(titles, key=lambda title: (-title.public_count, -title.sitelinks))


def _unsure(titles: list[Title]) -> Match:
    candidates = tuple(_by_fame(titles)[:_MOST_CANDIDATES])
    return Match(Status.UNSURE if candidates else Status.NEW, None, candidates)
