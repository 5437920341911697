"""What a night still has to say in Discord. One process at a time may act on it."""

from datetime import timedelta
from typing import Any

from bot.services.core import Core
from data.store import nights
from data.store.nights import BEFORE_THE_SHOW, Night, Post, PostKind, Stage, Step

# The message that carries a night at each stage.
CARDS = {
    Stage.GATHERING: PostKind.INVITE,
    Stage.VOTING: PostKind.VOTE,
    Stage.DECIDED: PostKind.RESULT,
    Stage.RATING: PostKind.RATING,
    Stage.REVEALED: PostKind.REVEAL,
    Stage.CALLED_OFF: PostKind.CALLED_OFF,
}
CLAIM = timedelta(seconds=60)  # so also the longest that a killed process holds a night up

_FIRST_RETRY = timedelta(seconds=15)
_SLOWEST_RETRY = timedelta(hours=1)
_MOST_FAILURES = 30  # about a day's worth; a night that is still open never gives up


def is_current(night: Night, kind: str) -> bool:
    """Say whether a kind of post is still worth sending, or keeping up to date."""
    if kind == PostKind.MOVED:
        return night.stage in BEFORE_THE_SHOW
    steps = {PostKind.REMINDER: Step.ASK, PostKind.QUESTION: Step.LAPSE}
    if kind in steps:
        return night.step == steps[PostKind(kind)]
    return kind == CARDS[Stage(night.stage)]


async def claim(core: Core, night_id: int) -> tuple[Night, list[Post]] | None:
    """Take the sole right to publish a night, if that is due and nobody else has it."""
    now = core.clock()
    async with core.db.write() as connection:
        night = await nights.find(connection, night_id)
        if not (
            night and night.publish_at and max(night.publish_at, night.claimed_until or now) <= now
        ):
            return None
        night.claimed_until = now + CLAIM
        await nights.save(connection, night, "claimed_until")
        return night, await nights.posts_of(connection, night_id)


async def release(core: Core, claimed: Night, *, done: bool) -> None:
    """Give up a claim. What failed is tried again, less and less often."""
    async with core.db.write() as connection:
        night = await nights.find(connection, claimed.id)
        if night is None or night.claimed_until != claimed.claimed_until:
            return
        now, night.claimed_until = core.clock(), None
        night.failures = 0 if done else night.failures + 1
        if night.revision != claimed.revision:
            posts = await nights.posts_of(connection, night.id)
            news = any(post.serial > claimed.revision for post in posts)
            pause = 0 if news else core.settings.night_edit_seconds
            night.publish_at = now + timedelta(seconds=pause)
        elif done or (night.due_at is None and night.failures >= _MOST_FAILURES):
            night.publish_at = None
        else:
            wait = min(_FIRST_RETRY * 2 ** min(night.failures - 1, 10), _SLOWEST_RETRY)
            night.publish_at = now + wait
        await nights.save(connection, night)


async def note(core: Core, night: Night, post: Post, **values: Any) -> Post:
    """Record an attempt at a post, or where it arrived."""
    async with core.db.write() as connection:
        await nights.change_post(connection, night.id, post.serial, **values)
    return post._replace(**values)


async def drop(core: Core, night: Night, post: Post, *, replace: bool = False) -> None:
    """Forget a post that is finished with, or `replace` one that someone deleted."""
    async with core.db.write() as connection:
        await nights.drop_post(connection, night.id, post.serial)
        if replace and (current := await nights.find(connection, night.id)):
            await nights.queue_post(connection, current, post.kind, quiet=True)
            await nights.save(connection, current, "revision")


async def note_channel(core: Core, night: Night, channel_id: int) -> None:
    """Record that a night has moved, because its channel is gone."""
    night.channel_id = channel_id
    async with core.db.write() as connection:
        await nights.save(connection, night, "channel_id")


async def note_event(core: Core, night: Night, event_id: int | None) -> None:
    """Record the scheduled event that now matches `night`."""
    async with core.db.write() as connection:
        if current := await nights.find(connection, night.id):
            current.event_id, current.event_stale = event_id, current.revision != night.revision
            await nights.save(connection, current, "event_id", "event_stale")
