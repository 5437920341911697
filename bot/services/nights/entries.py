"""Nominations."""

from bot.services.core import Core
from bot.services.moods import Mood
from bot.services.nights.changes import changing, touch
from bot.services.nights.voting import admit, require_time_left
from data.catalogue.title import Title
from data.errors import RefusalError
from data.store import night_votes, nights
from data.store.night_votes import Entry, Reason
from data.store.nights import WATCHED, Night, Stage

PER_MEMBER = 2
PER_NIGHT = 8  # with the suggestions and runners-up, three rows of buttons


def misfit(night: Night, title: Title) -> str | None:
    """Say how a title is known to break a night's theme. What is unknown about it is forgiven."""
    theme = Mood(**night.theme)
    first, last = theme.years or (None, None)
    broken = {
        "genres": title.genres and not set(theme.genres) & set(title.genres),
        "kinds": theme.kind and title.owner_id is None and title.kind not in theme.kind.kinds,
        "years": title.year and not (first or 0) <= title.year <= (last or title.year),
        "max_runtime": (title.runtime or 0) > (theme.max_runtime or 0),
    }
    if title.adult and not night.adult:
        return "no adult titles"
    return next((phrase for name, phrase in theme.phrases().items() if broken.get(name)), None)


async def nominate(
    core: Core, server_id: int, night_id: int, member_id: int, title: Title
) -> Night:
    """Put a title on the shortlist, and its nominator on the guest list."""
    stages = Stage.GATHERING, Stage.VOTING
    async with changing(core, server_id, night_id, *stages) as (connection, night):
        require_time_left(core, night)
        if broken := misfit(night, title):
            raise RefusalError(f"{title.label} does not fit this night's theme: {broken}.")
        for past in await nights.of_server(connection, server_id, WATCHED):
            if past.winner_id == title.id:
                raise RefusalError(f"{title.label} was already watched at night {past.number}.")
        listed = await night_votes.entries_of(connection, night_id)
        nominated = [entry for entry in listed if entry.reason == Reason.NOMINATED]
        if any(entry.title_id == title.id for entry in listed):
            raise RefusalError(f"{title.label} is on the shortlist already.")
        if sum(entry.nominator_id == member_id for entry in nominated) >= PER_MEMBER:
            raise RefusalError(f"You have used your {PER_MEMBER} nominations for this night.")
        if len(nominated) >= PER_NIGHT:
            raise RefusalError(f"This night has its {PER_NIGHT} nominations already.")
        number = listed[-1].number + 1 if listed else 1
        entry = Entry(number, title.id, Reason.NOMINATED, member_id)
        await night_votes.put_entries(connection, night_id, [entry])
        await admit(core, connection, night, member_id)
        await touch(core, connection, night)
    return night


async def withdraw(
    core: Core, server_id: int, night_id: int, member_id: int, title: Title
) -> Night:
    """Take back a nomination, which is possible until voting opens."""
    async with changing(core, server_id, night_id, Stage.GATHERING) as (connection, night):
        own = [
            entry.number
            for entry in await night_votes.entries_of(connection, night_id)
            if (entry.title_id, entry.nominator_id) == (title.id, member_id)
        ]
        await night_votes.drop_entries(connection, night_id, own)
        await touch(core, connection, night)
    return night
