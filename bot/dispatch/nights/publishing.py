"""Sending a night's promised posts once each, and keeping the sent ones up to date."""

import asyncio
import logging
from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING

import aiohttp
import discord

from bot.dispatch import delivery
from bot.dispatch.nights.events import update_event
from bot.services.nights import outbox
from bot.services.nights.outbox import CARDS
from bot.services.nights.scenes import Scene, scene_of
from bot.services.nights.steps import RollCall
from bot.views.nights import posts as view
from data.errors import RefusalError
from data.store import servers
from data.store.nights import OPEN, Post, PostKind, Stage

if TYPE_CHECKING:
    from bot.app import Matinee

log = logging.getLogger(__name__)

_PATIENCE = outbox.CLAIM * 0.75
_NONCE_LASTS = timedelta(minutes=2)  # Discord says "a few minutes"
_CLOCK_SKEW = timedelta(minutes=1)
_NOTICES = PostKind.MOVED, PostKind.REMINDER, PostKind.CALLED_OFF  # never edited


async def publish(bot: "Matinee", night_id: int, roll: RollCall) -> None:
    """Bring Discord up to date with a night, if that is due. A failure is tried again later."""
    if (claimed := await outbox.claim(bot.core, night_id)) is None:
        return
    night, posts = claimed
    done = False
    try:
        async with asyncio.timeout(_PATIENCE.total_seconds()):
            scene = await scene_of(bot.core, night, roll)
            await _Round(bot, scene, posts).run()
            if night.event_stale:
                await outbox.note_event(bot.core, night, await update_event(bot, scene))
        done = True
    except (discord.HTTPException, aiohttp.ClientError, OSError, RefusalError) as error:
        log.warning("Could not bring night %d up to date: %r", night_id, error)
    finally:
        await outbox.release(bot.core, night, done=done)


class _Round:
    """One pass over a night's posts. New ones go first, as edits have the tighter rate limit."""

    def __init__(self, bot: "Matinee", scene: Scene, posts: list[Post]) -> None:
        self.bot, self.core, self.scene, self.night = bot, bot.core, scene, scene.night
        self.posts = {post.serial: post for post in posts}
        self.just_sent: set[int] = set()

    async def run(self) -> None:
        for post in [post for post in self.posts.values() if post.message_id is None]:
            await self._deliver(post)
        for post in [post for post in self.posts.values() if post.message_id][::-1]:
            if post.kind in _NOTICES:
                await self._drop(post)
            elif not self._is_live(post):
                await self._retire(post)
            elif post.serial not in self.just_sent:
                await self._redraw(post)

    def _is_live(self, post: Post) -> bool:
        newest = max(other.serial for other in self.posts.values() if other.kind == post.kind)
        return post.serial == newest and outbox.is_current(self.night, post.kind)

    async def _deliver(self, post: Post) -> None:
        if post.tried_at is not None and await self._find_in_history(post):
            return
        if not self._is_live(post):
            await self._drop(post)
        elif not (self._may_repeat(post) and await self._do_without(post)):
            await self._send(post)

    async def _send(self, post: Post) -> None:
        night, first_try = self.night, post.tried_at is None
        if first_try:
            post = await self._note(post, tried_at=self.core.clock(), channel_id=night.channel_id)
        reply = view.post(self.scene, post.kind)
        try:
            message = await delivery.post(
                self._channel(night.channel_id),
                replace(reply, ping=()) if post.quiet else reply,
                nonce=f"{night.id:x}-{post.serial}",
            )
        except (discord.NotFound, discord.Forbidden) as refusal:
            post = await self._note(post, tried_at=None) if first_try else post
            if isinstance(refusal, discord.NotFound):
                if not await self._move_to_night_channel():
                    raise
                await self._send(post)
            elif not await self._do_without(post):
                raise
        else:
            await self._note(post, channel_id=night.channel_id, message_id=message.id)
            self.just_sent.add(post.serial)

    async def _find_in_history(self, post: Post) -> bool:
        """Look for a post that was sent, but not recorded because the process died."""
        if post.tried_at is None or post.channel_id is None:
            return False
        known = {other.message_id for other in self.posts.values()}
        wanted = [view.signature(self.night, post.kind)]
        history = self._channel(post.channel_id).history(
            after=post.tried_at - _CLOCK_SKEW, limit=300
        )
        try:
            async for message in history:
                ours = message.author == self.bot.user and message.id not in known
                if ours and [embed.footer.text for embed in message.embeds] == wanted:
                    await self._note(post, message_id=message.id)
                    return True
        except (discord.NotFound, discord.Forbidden):
            log.info("Could not read the history of night %d's channel", self.night.id)
        return False

    def _may_repeat(self, post: Post) -> bool:
        """Say whether a post might be in the channel already, with no way to tell."""
        if post.tried_at is None or self.core.clock() - post.tried_at < _NONCE_LASTS:
            return False
        guild = self.bot.get_guild(self.night.server_id)
        channel = guild and guild.get_channel_or_thread(post.channel_id or 0)
        return bool(
            guild and channel and not channel.permissions_for(guild.me).read_message_history
        )

    async def _do_without(self, post: Post) -> bool:
        """Skip a notice, or edit a card into the previous card's message. Say whether it worked."""
        if post.kind in _NOTICES or post.kind not in CARDS.values():
            await self._drop(post)
            return True
        cards = [p for p in self.posts.values() if p.message_id and p.kind in CARDS.values()]
        if cards:
            await self._note(post, channel_id=cards[-1].channel_id, message_id=cards[-1].message_id)
            await self._drop(cards[-1])
        return bool(cards)

    async def _move_to_night_channel(self) -> bool:
        async with self.core.db.read() as connection:
            usual = (await servers.settings_of(connection, self.night.server_id)).night_channel_id
        if usual is None or usual == self.night.channel_id or self.night.adult:
            return False
        await outbox.note_channel(self.core, self.night, usual)
        return True

    async def _redraw(self, post: Post) -> None:
        try:
            await delivery.revise(self._message(post), view.post(self.scene, post.kind))
        except discord.NotFound:
            needed = self.night.stage in OPEN and post.kind in CARDS.values()
            await self._drop(post, replace=needed)

    async def _retire(self, post: Post) -> None:
        kind = CARDS[Stage(self.night.stage)]
        cards = [p for p in self.posts.values() if p.kind == kind and p.message_id and p != post]
        reply = view.retired(self.scene, post.kind, cards[-1] if cards else None)
        try:
            await delivery.revise(self._message(post), reply)
        except (discord.NotFound, discord.Forbidden):
            log.info("An old message of night %d is out of reach", self.night.id)
        await self._drop(post)

    async def _note(self, post: Post, **values: object) -> Post:
        self.posts[post.serial] = await outbox.note(self.core, self.night, post, **values)
        return self.posts[post.serial]

    async def _drop(self, post: Post, *, replace: bool = False) -> None:
        await outbox.drop(self.core, self.night, post, replace=replace)
        self.posts[post.serial] = post._replace(message_id=None)

    def _channel(self, channel_id: int) -> discord.PartialMessageable:
        return self.bot.get_partial_messageable(channel_id, guild_id=self.night.server_id)

    def _message(self, post: Post) -> discord.PartialMessage:
        return self._channel(post.channel_id or 0).get_partial_message(post.message_id or 0)
