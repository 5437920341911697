"""Phrases that several of a night's messages share."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from bot.services.moods import Mood
from bot.views import text
from data.catalogue.title import Title
from data.store.night_votes import Entry, Reason
from data.store.nights import Ending, Night, Post, Stage

_FEW_RATINGS = 10
_WELL_LOVED = 3.8
_ENDINGS = {
    Ending.CANCELLED: "It was cancelled.",
    Ending.NOBODY_JOINED: "Nobody joined, so it is off.",
    Ending.NOTHING_FITS: "No title fitted the theme and the group, so it is off. "
    "Try a looser theme, or a higher `seen`.",
    Ending.NOT_WATCHED: "The winner was not watched, so it can come up again.",
    Ending.UNCONFIRMED: "Nobody confirmed the show, so the winner can come up again.",
}
_STATES = {
    Stage.GATHERING: "People are joining.",
    Stage.VOTING: "Voting is open.",
    Stage.DECIDED: "The result is in.",
    Stage.RATING: "It has been watched, and ratings are coming in.",
    Stage.REVEALED: "The verdict is in.",
}


def heading(night: Night) -> str:
    """Name a night."""
    return f"Movie night {night.number}"


def state(night: Night) -> str:
    """Say in a sentence where a night stands."""
    return _ENDINGS[Ending(night.ending)] if night.ending else _STATES[Stage(night.stage)]


def when(moment: datetime) -> str:
    """Write a time in full and from now, in each reader's own zone."""
    return f"{text.moment(moment, 'F')} ({text.moment(moment)})"


def timetable(night: Night) -> list[str]:
    """List the times that are still to come."""
    lines = [f"**Show:** {when(night.show_at) if night.show_at else 'straight after the vote'}"]
    if night.stage == Stage.GATHERING:
        lines.append(f"**Voting** opens {text.moment(night.opens_at)}")
        lines[-1] += f" and closes {text.moment(night.closes_at, 'f')}"
    elif night.stage == Stage.VOTING:
        lines.append(f"**Voting** closes {text.moment(night.closes_at)}")
    return lines


def theme(night: Night) -> list[str]:
    """Give the line that states a night's theme, if it has one."""
    phrases = list(Mood(**night.theme).phrases().values())
    if night.most_seen is not None:
        phrases.append(
            f"seen by at most {night.most_seen}" if night.most_seen else "new to everyone"
        )
    return [f"**Theme:** {text.escape(' · '.join(phrases), 300)}"] if phrases else []


def mentions(member_ids: Sequence[int], most: int = 30) -> str:
    """List members, as far as there is room."""
    more = [f"and {len(member_ids) - most} more"] if len(member_ids) > most else []
    return " ".join([*(f"<@{member_id}>" for member_id in member_ids[:most]), *more])


def short_name(title: Title | None) -> str:
    """Give a title's escaped name and year, short enough for fifteen to fit a message."""
    return "a title that has been erased" if title is None else text.escape(text.label(title, 70))


def reason(entry: Entry, titles: Mapping[int, Title]) -> str:
    """Say why a title is on a shortlist."""
    title, because = titles[entry.title_id], titles.get(entry.because_id or 0)
    if entry.reason == Reason.NOMINATED:
        return f"Nominated by <@{entry.nominator_id}>" if entry.nominator_id else "Nominated"
    if entry.reason == Reason.RUNNER_UP:
        return "Runner-up last time"
    if entry.reason == Reason.WATCHLIST:
        return "On a watchlist here"
    if because is not None:
        return f"Like {text.escape(because.name, 40)}, a hit here"
    if title.public_stars is None or title.public_count < _FEW_RATINGS:
        return "Little known, and worth a gamble"
    if title.public_stars < _WELL_LOVED:
        return "A good fit for this group"
    return (
        f"{text.count(title.public_count, 'viewer')} gave it {text.predicted(title.public_stars)}"
    )


def facts(title: Title) -> list[str]:
    """Give what helps most in choosing: the genres and the length."""
    length = f"{title.runtime} min" if title.runtime else ""
    if title.kind.is_series:
        length = text.count(title.episodes, "episode") if title.episodes else "series"
    return [fact for fact in (text.escape(", ".join(title.genres[:2]), 40), length) if fact]


def address(night: Night, post: Post) -> str:
    """Give the link to a posted message."""
    return f"https://discord.com/channels/{night.server_id}/{post.channel_id}/{post.message_id}"
