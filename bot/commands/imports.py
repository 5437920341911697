"""/import and /export."""

import asyncio
from dataclasses import replace
from typing import TYPE_CHECKING

import aiohttp
import discord
from discord import app_commands

from bot.dispatch.access import caller_of
from bot.dispatch.actions import action, perform
from bot.dispatch.delivery import defer, respond
from bot.dispatch.handling import Interaction, replies
from bot.dispatch.jobs import job
from bot.services import exports, import_reviews, import_summary
from bot.services import imports as service
from bot.views import imports as view
from bot.views.reply import Reply
from data.catalogue.title import Title
from data.errors import RefusalError
from data.exchange.entries import Answers, QuestionError, Topic
from data.exchange.files import File, check_size

if TYPE_CHECKING:
    from bot.app import Matinee

_LARGEST_UPLOAD = 23 << 20  # a message may weigh 25 MiB, whatever the server's boosts allow a file


@app_commands.command(name="import")
@app_commands.describe(
    file="An export or a spreadsheet. Leave it out to see how to get one, or to review or undo",
    scale="For a spreadsheet or Criticker: what the ratings are out of. I ask if it is unclear",
)
@replies
async def import_(
    interaction: Interaction,
    file: discord.Attachment | None = None,
    scale: app_commands.Range[int, 1, 1000] | None = None,
) -> Reply:
    """Bring your ratings from Letterboxd, IMDb, MyAnimeList, Trakt or a spreadsheet."""
    if file is None:
        return await guide(interaction)
    check_size(file.filename, file.size)
    await defer(interaction)
    async with interaction.client.core.uploads.turn(interaction.user.id):
        try:
            upload = File(file.filename, await file.read())
        except (discord.HTTPException, aiohttp.ClientError, TimeoutError):
            raise RefusalError("Discord did not give me that file. Please send it again.") from None
        return await _import(interaction, upload, {Topic.SCALE: str(scale)} if scale else {})


@action("imports")
async def guide(interaction: Interaction) -> Reply:
    """Show how to get a file, and the member's earlier imports."""
    standing = await service.standing(interaction.client.core, interaction.user.id)
    return replace(view.guide(*standing), separate=interaction.message is not None)


@action("import-answer")
async def answer(interaction: Interaction, ticket: int, topic: Topic, choice: str) -> Reply:
    """Go on with a file that was waiting for this answer."""
    core = interaction.client.core
    await defer(interaction)
    async with core.uploads.turn(interaction.user.id):
        waiting = core.uploads.claim(interaction.user.id, ticket, core.clock())
        return await _import(interaction, waiting.file, {**waiting.answers, topic: choice})


async def _import(interaction: Interaction, file: File, answers: Answers) -> Reply:
    core, caller = interaction.client.core, await caller_of(interaction)
    try:
        result = await service.import_file(core, caller, file, answers)
    except QuestionError as asked:
        return view.question(
            asked, core.uploads.hold(caller.member_id, file, answers, core.clock())
        )
    unmatched = await asyncio.to_thread(import_summary.unmatched_file, result)
    return view.imported(result, unmatched, _upload_limit(interaction))


@action("import-picks")
async def picks(interaction: Interaction) -> Reply | None:
    """Show picks under the import's account, which stays for its other buttons."""
    reply = await perform(interaction, "picks-mood", [])
    return reply and replace(reply, separate=True)


@action("import-review")
async def review(interaction: Interaction, number: int | None = None) -> Reply:
    """Open the unsure rows under the import's account, or turn to a page of them."""
    caller = await caller_of(interaction)
    page = await import_reviews.page(interaction.client.core, caller, number or 0)
    return view.review(page, separate=number is None)


@action("import-match")
async def settle(interaction: Interaction, own_id: int, chosen: Title, number: int) -> Reply:
    """Say which title an unsure row meant."""
    core, caller = interaction.client.core, await caller_of(interaction)
    await import_reviews.answer(core, caller.member_id, own_id, chosen)
    return view.review(await import_reviews.page(core, caller, number), chosen)


@action("import-undo")
async def undo(interaction: Interaction, import_id: int) -> Reply:
    """Take an import back."""
    return view.undone(await service.undo(interaction.client.core, interaction.user.id, import_id))


@app_commands.command()
@replies
async def export(interaction: Interaction) -> None:
    """Download everything that I hold about you, with a file for Letterboxd."""
    core, limit = interaction.client.core, _upload_limit(interaction)
    await defer(interaction)
    async with core.uploads.turn(interaction.user.id):
        result = await exports.export(core, interaction.user.id, limit)
    for reply in view.exported(result, limit):
        await respond(interaction, reply)


def _upload_limit(interaction: Interaction) -> int:
    return min(interaction.filesize_limit, _LARGEST_UPLOAD)


@job(seconds=300)
async def expire_uploads(bot: "Matinee") -> None:
    """Let go of files whose question was never answered."""
    bot.core.uploads.expire(bot.core.clock())


@job(seconds=6 * 3600, leader=True)
async def prune_imports(bot: "Matinee") -> None:
    """Make old imports final."""
    await service.prune(bot.core)
