"""Finding the title that each row of a file stands on."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from data.catalogue import names
from data.catalogue.catalogue import Catalogue
from data.catalogue.matching import Mention, match, match_name
from data.catalogue.title import Title
from data.exchange.entries import Entry, History, Site
from data.store.reviews import Review

_TO_THE_LETTER = (True, False, False)  # the `_distance` of the same name and year


class Status(StrEnum):
    """How a row fared."""

    MATCHED = "matched"
    NEW = "new"
    UNSURE = "unsure"
    SKIPPED = "skipped"


@dataclass(eq=False, slots=True)
class Place:
    """Where the rows about one title go. Unless it is matched, `title` is the member's own."""

    status: Status
    title: Title  # UNSAVED until the import stores it
    key: str
    candidates: tuple[Title, ...] = ()  # to put up for review


class Row(NamedTuple):
    """A row of the file, and its place unless it is skipped."""

    entry: Entry
    place: Place | None

    @property
    def status(self) -> Status:
        """How the row fared."""
        return self.place.status if self.place else Status.SKIPPED

    @property
    def title(self) -> Title | None:
        """The title that the row stands on."""
        return self.place.title if self.place else None


def key_of(mention: Mention) -> str:
    """Sum up a mention, so that another file's row about the same title has the same key."""
    if any(mention.ids):
        return " ".join(str(value or "-") for value in mention.ids)
    series = " series" if mention.kind and mention.kind.is_series else ""
    return f"{names.plain(mention.name)[:500]} ({mention.year or ''}){series}"


class Placer:
    """Places rows in the catalogue, or else among one member's private titles."""

    def __init__(
        self, catalogue: Catalogue, shelf: Catalogue, reviews: Iterable[Review], member_id: int
    ) -> None:
        self._catalogue = catalogue
        self._shelf = shelf
        self._reviews: Mapping[str, Review] = {review.key: review for review in reviews}
        self._own = {key_of(Mention.of(title)): title for title in shelf}
        self._member_id = member_id
        self._unsaved: dict[str, Place] = {}

    def rows(self, history: History) -> list[Row]:
        """Place every entry, in order. Run this off the event loop."""
        asked = dict.fromkeys((e.mention, e.title_id) for e in history.entries if not e.skipped)
        places = {each: self._place(*each) for each in asked}
        if history.site is not Site.OWN:
            self._part_rivals(places)
        return [
            Row(entry, None if entry.skipped else places[entry.mention, entry.title_id])
            for entry in history.entries
        ]

    def _place(self, mention: Mention, exported_id: int | None) -> Place:
        key = key_of(mention)
        if exported_id and (title := self._known(exported_id)) and _is_same(title, mention):
            return _on(title, key)
        if (review := self._reviews.get(key)) and (title := self._known(review.title_id)):
            waiting = review.candidates and title.owner_id is not None
            return Place(Status.UNSURE, title, key) if waiting else _on(title, key)
        found = match(self._catalogue, mention)
        if found.title:
            return _on(found.title, key)
        return self._private(mention, key, found.candidates)

    def _private(self, mention: Mention, key: str, candidates: tuple[Title, ...]) -> Place:
        if title := self._own.get(key) or self._shelved(mention):
            return _on(title, key)
        if key not in self._unsaved:
            named = mention._replace(name=mention.name or str(next(filter(None, mention.ids))))
            status = Status.UNSURE if candidates else Status.NEW
            self._unsaved[key] = Place(status, named.as_title(self._member_id), key, candidates)
        return self._unsaved[key]

    def _part_rivals(self, places: dict[tuple[Mention, int | None], Place]) -> None:
        """Doubt the looser of two rows on one title, since a site lists each film one way."""
        claims = defaultdict(list)
        for asked, place in places.items():
            if place.status is Status.MATCHED and place.key not in self._reviews:
                claims[place.title.id].append(asked)
        for rivals in (rivals for rivals in claims.values() if len(rivals) > 1):
            title = places[rivals[0]].title
            closest = min(_distance(mention, title) for mention, _ in rivals)
            for asked in rivals:
                if _distance(asked[0], title) > max(closest, _TO_THE_LETTER):
                    places[asked] = self._private(asked[0], places[asked].key, (title,))

    def _known(self, title_id: int) -> Title | None:
        return self._catalogue.get(title_id) or self._shelf.get(title_id)

    def _shelved(self, mention: Mention) -> Title | None:
        """Find the private title that another site's file brought in, with other ids or none."""
        if not self._own:
            return None
        identified = next(iter(self._shelf.identified(mention.ids)), None)
        title = identified or match_name(self._shelf, mention, near=False).title
        return title if title and (identified or title.year == mention.year) else None


def _on(title: Title, key: str) -> Place:
    return Place(Status.MATCHED if title.owner_id is None else Status.NEW, title, key)


def _distance(mention: Mention, title: Title) -> tuple[bool, bool, bool]:
    """Say whether a mention lacks the title's ids, its name and its year."""
    if any(ours and ours == theirs for ours, theirs in zip(mention.ids, title.ids, strict=True)):
        return False, False, False
    named = names.key(mention.name) in map(names.key, title.names)
    return True, not named, mention.year != title.year


def _is_same(title: Title, mention: Mention) -> bool:
    """Check an exported id, which another installation gives to another title."""
    return mention.name in title.names and (mention.year, mention.ids) == (title.year, title.ids)
