"""Deciding which title a row from another site means. A wrong match is worse than none."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from data.catalogue import names
from data.catalogue.catalogue import Catalogue
from data.catalogue.title import UNSAVED, Kind, OutsideIds, Title

_MOST_CANDIDATES = 5


class Mention(NamedTuple):
    """A title as a file or a person gives it. `kind` is None where the source does not say."""

    name: str
    year: int | None = None
    ids: OutsideIds = OutsideIds()
    kind: Kind | None = None
    other_names: tuple[str, ...] = ()

    @classmethod
    def of(cls, title: Title) -> "Mention":
        """Describe a title that may be in the catalogue under another id."""
        return cls(title.name, title.year, title.ids, title.kind, title.other_names)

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
    found = namesakes(catalogue, mention)
    if len(found) == 1:
        return Match(Status.MATCHED, found[0])
    if found:
        return Match(Status.UNSURE, None, tuple(found[:_MOST_CANDIDATES]))
    return Match(Status.NEW)


def namesakes(catalogue: Catalogue, mention: Mention) -> list[Title]:
    """List the titles that have the mention's name and fit its year equally well."""
    found = {
        title.id: title
        for name in (mention.name, *mention.other_names)
        for title in catalogue.named(names.key(name))
        if mention.year is None or (title.year and abs(title.year - mention.year) <= 1)
    }
    return [title for title in found.values() if title.year == mention.year] or [*found.values()]
