"""What a member's file says, whichever site wrote it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from itertools import islice
from typing import NamedTuple, TypeVar

from data.catalogue.matching import Mention
from data.errors import RefusalError
from data.store.marks import Mark

UNDATED = datetime(1970, 1, 1, tzinfo=UTC)  # earlier than anything, so it never counts as newer
MOST_ROWS = 250_000  # 50,000 films, each in all five of Letterboxd's files

_LONGEST_NAME = 400

Item = TypeVar("Item")


class Site(StrEnum):
    """Where a file came from."""

    LETTERBOXD = "Letterboxd"
    IMDB = "IMDb"
    MAL = "MyAnimeList"
    TRAKT = "Trakt"
    MOVIELENS = "MovieLens"
    CRITICKER = "Criticker"
    MATINEE = "Matinee"
    OWN = "your spreadsheet"


class Skip(StrEnum):
    """Why a row was left out."""

    EPISODE = "single episodes or seasons"
    GAME = "video games"
    OTHER = "neither film nor series"
    NO_NAME = "no title"
    LONG_NAME = "title too long to be one"
    BAD_RATING = "unreadable rating"
    OFF_SCALE = "rating outside the scale"
    TOTAL = "a total or an average"
    BROKEN = "damaged row"
    NO_OPINION = "not rated, watched or on the watchlist"


class Score(NamedTuple):
    """A rating as it was given, and the top of its scale."""

    value: float
    scale: float

    @property
    def stars(self) -> float:
        """The nearest half star, from 0.5 to 5."""
        return max(1, int(10 * self.value / self.scale + 0.5)) / 2


class When(NamedTuple):
    """The time of a row. Unless it is `exact`, the file did not say in which time zone."""

    at: datetime = UNDATED
    exact: bool = False

    @property
    def dated(self) -> bool:
        """Whether the row has a date at all."""
        return self.at != UNDATED


NO_DATE = When()


class Entry(NamedTuple):
    """One row: a `score`, or else a `mark`, or the reason why it is `skipped`."""

    file: str
    row: int  # as a spreadsheet counts; in XML and JSON, the entry's position
    mention: Mention
    score: Score | None = None
    mark: Mark | None = None
    when: When = NO_DATE
    skipped: Skip | None = None
    title_id: int | None = None  # in the installation that exported it

    def checked(self) -> "Entry":
        """Give this entry, skipped if its name or its rating cannot be right."""
        name, skipped = self.mention.name, self.skipped
        if len(name) > _LONGEST_NAME:
            short = Mention(name[:_LONGEST_NAME])
            return Entry(self.file, self.row, short, skipped=Skip.LONG_NAME)
        if not (skipped or name.strip("`") or any(self.mention.ids)):
            skipped = Skip.NO_NAME
        if not skipped and self.score and not 0 <= self.score.value <= self.score.scale:
            skipped = Skip.OFF_SCALE
        return self._replace(score=None, mark=None, skipped=skipped) if skipped else self


@dataclass
class History:
    """A whole file. `notes` are sentences about how it was read."""

    site: Site
    entries: list[Entry]
    notes: list[str] = field(default_factory=list)

    @classmethod
    def joined(cls, parts: Iterable["History"]) -> "History":
        """Put the files of one archive, or the tabs of one workbook, together."""
        whole = cls(Site.OWN, [])
        for part in parts:
            whole.site = part.site
            whole.entries = within_limit([*whole.entries, *part.entries])
            whole.notes += [note for note in part.notes if note not in whole.notes]
        return whole


class Topic(StrEnum):
    """What a file can leave open. Each is also an option of `matinee import`."""

    LIST = "list"
    SCALE = "scale"
    COLUMN = "column"
    SHEET = "sheet"


Answers = Mapping[Topic, str]


class QuestionError(RefusalError):
    """The file cannot be read until its owner picks one of `choices` (answer to label)."""

    def __init__(self, topic: Topic, question: str, choices: Mapping[str, str]) -> None:
        options = " or ".join(f'"{c}"' if " " in c else c for c in choices)
        super().__init__(f"{question} Nothing was imported: run it again with --{topic} {options}.")
        self.topic = topic
        self.question = question
        self.choices = choices


def within_limit(rows: Iterable[Item]) -> list[Item]:
    """List rows, refusing as soon as there are too many."""
    listed = list(islice(rows, MOST_ROWS + 1))
    check_rows(len(listed))
    return listed


def check_rows(rows: int) -> None:
    """Refuse a file by its number of rows."""
    if rows > MOST_ROWS:
        raise RefusalError(
            f"That file has more than {MOST_ROWS:,} rows. Split it and import the parts."
        )
