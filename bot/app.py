"""The bot: `create_bot` wires the services to every module in `bot.commands`."""

import asyncio
import hashlib
import importlib
import json
import logging
import pkgutil
from collections.abc import Callable
from typing import Any

import discord
from discord import app_commands
from discord.ext import commands, tasks

import bot.commands
from bot.dispatch.actions import route
from bot.dispatch.admission import Admission
from bot.dispatch.handling import Interaction, admit, report
from bot.dispatch.jobs import start_jobs
from bot.dispatch.nights.clock import NightClock
from bot.dispatch.roll import Roll
from bot.services.core import Core
from bot.settings import Settings
from data.errors import RefusalError
from data.store import notes

log = logging.getLogger(__name__)

# Private replies need no permission at all. These are for posts in channels, and a night's event.
PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,
    read_message_history=True,  # to see whether a post arrived before a crash
    create_events=True,
)


class _Tree(app_commands.CommandTree["Matinee"]):
    async def interaction_check(self, interaction: Interaction, /) -> bool:
        """Make commands and autocomplete wait their turn."""
        return await admit(interaction)

    async def on_error(
        self, interaction: Interaction, error: app_commands.AppCommandError, /
    ) -> None:
        """Report what fails before a handler runs; `answer` reports the rest."""
        outdated = app_commands.CommandNotFound | app_commands.CommandSignatureMismatch
        if isinstance(error, outdated):
            await report(interaction, RefusalError("That command has changed. Reload Discord."))
        else:
            await report(interaction, error)


class Matinee(commands.AutoShardedBot):
    """The Discord client. Handlers reach everything else through `core`."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(
            command_prefix=(),
            help_command=None,
            tree_cls=_Tree,
            intents=discord.Intents(guilds=True, voice_states=True),
            allowed_mentions=discord.AllowedMentions.none(),
            allowed_contexts=app_commands.AppCommandContext(guild=True, dm_channel=True),
            allowed_installs=app_commands.AppInstallationType(guild=True),
            max_messages=None,
            shard_count=settings.shard_count,
            shard_ids=list(settings.shard_ids),
            owner_ids=set(settings.operators),
        )
        # Looked up on each call, because simcord replaces `utcnow` to move time.
        self.core = Core(settings, lambda: discord.utils.utcnow())
        self.roll = Roll(self.core.clock)
        self.admission = Admission()
        # Each is told every interaction's name, outcome and seconds.
        self.observers: list[Callable[[str, str, float], object]] = []
        self.nights = NightClock(self)
        self._jobs: list[tasks.Loop[Any]] = []
        for command in _top_level_commands():
            self.tree.add_command(command)

    @property
    def invite_link(self) -> str:
        """The address that adds the bot to a server. It is known once logged in."""
        return discord.utils.oauth_url(
            self.application_id or 0, permissions=PERMISSIONS, scopes=["bot"]
        )

    def serves(self, server_id: int) -> bool:
        """Say whether a server is on one of this process's shards."""
        settings = self.core.settings
        return (server_id >> 22) % settings.shard_count in settings.shard_ids

    async def setup_hook(self) -> None:
        """Get ready to answer, between logging in and connecting."""
        await self.core.open()
        await self.core.models.open()
        if self.core.settings.leads:
            await self._sync_if_changed()
        self._jobs = start_jobs(self)

    async def close(self) -> None:
        """Stop the jobs, leave Discord, then close the database."""
        for job in self._jobs:
            job.cancel()
        try:
            running = [task for job in self._jobs if (task := job.get_task())]
            await asyncio.gather(*running, return_exceptions=True)
            await super().close()
        finally:
            await self.core.close()

    async def on_interaction(self, interaction: Interaction) -> None:
        """Pass buttons, menus and forms to their actions; the tree takes commands."""
        kinds = discord.InteractionType
        if interaction.type in (kinds.component, kinds.modal_submit) and await admit(interaction):
            await route(interaction)

    async def _sync_if_changed(self) -> None:
        described = [command.to_dict(self.tree) for command in self.tree.get_commands()]
        digest = hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()
        name = f"commands of {self.application_id}"
        async with self.core.db.read() as connection:
            unchanged = await notes.read(connection, name) == digest
        # The note alone is not enough: another program may have used the application since.
        if unchanged:
            registered = {command.name for command in await self.tree.fetch_commands()}
            if registered == {command["name"] for command in described}:
                return
        await self.tree.sync()
        async with self.core.db.write() as connection:
            await notes.write(connection, name, digest)
        log.info("Sent %d commands to Discord", len(described))


def create_bot(settings: Settings | None = None) -> Matinee:
    """Build the bot, not yet connected."""
    return Matinee(settings or Settings())


def _top_level_commands() -> list[app_commands.Command[Any, ..., Any] | app_commands.Group]:
    """Import every feature, which also registers its actions and jobs, and list its commands."""
    found = {
        value
        for module in pkgutil.iter_modules(bot.commands.__path__, "bot.commands.")
        for value in vars(importlib.import_module(module.name)).values()
        if isinstance(value, app_commands.Command | app_commands.Group) and value.parent is None
    }
    return sorted(found, key=lambda command: command.name)
