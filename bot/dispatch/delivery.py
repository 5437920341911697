"""Sending a `Reply`: to an interaction within its deadline, or to a channel."""

import asyncio
import io
from typing import Any

import discord

from bot.views.components import Address, build_view, with_share_button
from bot.views.reply import Reply
from bot.views.text import clip


async def respond(interaction: discord.Interaction[Any], reply: Reply) -> None:
    """Answer an interaction. Calling it again replaces the answer, which suits showing progress."""
    async with _turn(interaction):
        owner_id = None if reply.public else interaction.user.id
        message = _message(reply, owner_id, in_server=interaction.guild_id is not None)
        response = interaction.response
        if not response.is_done():
            if _replaces_source(interaction, reply):
                await response.edit_message(**_as_edit(message))
            else:
                await response.send_message(**message, ephemeral=not reply.public)
        elif _replaces_original(interaction, reply):
            await interaction.edit_original_response(**_as_edit(message))
        elif response.type is discord.InteractionResponseType.deferred_channel_message:
            # The placeholder is private for good, and a first follow-up would only fill it.
            await interaction.edit_original_response(content="Posted.")
            await interaction.followup.send(**message)
        else:
            await interaction.followup.send(**message, ephemeral=not reply.public)


async def defer(interaction: discord.Interaction[Any]) -> None:
    """Tell Discord that the answer is coming, unless it has gone already."""
    async with _turn(interaction):
        if not interaction.response.is_done():
            await interaction.response.defer(ephemeral=True)


async def post(
    channel: discord.abc.Messageable, reply: Reply, nonce: str | None = None
) -> discord.Message:
    """Post in a channel. For a few minutes Discord drops a repeat that has the same `nonce`."""
    message = _message(reply, None, in_server=False)
    message["nonce"] = nonce
    return await channel.send(**message)


async def revise(message: discord.PartialMessage, reply: Reply) -> None:
    """Replace a posted message by its id, which works after any interaction token has expired."""
    await message.edit(**_as_edit(_message(reply, None, in_server=False)))


def _turn(interaction: discord.Interaction[Any]) -> asyncio.Lock:
    # A deferral can be on its way when the answer is ready, and only one of them may be first.
    return interaction.extras.setdefault("turn", asyncio.Lock())


def _replaces_source(interaction: discord.Interaction[Any], reply: Reply) -> bool:
    if interaction.message is None or reply.separate:
        return False
    address = Address.parse(interaction.custom_id or "")
    return reply.public == (address.owner_id is None)


def _replaces_original(interaction: discord.Interaction[Any], reply: Reply) -> bool:
    kinds = discord.InteractionResponseType
    if interaction.response.type in (kinds.deferred_message_update, kinds.message_update):
        return _replaces_source(interaction, reply)
    if interaction.response.type is kinds.deferred_channel_message:
        return not reply.public
    return not reply.separate


def _message(reply: Reply, owner_id: int | None, *, in_server: bool) -> dict[str, Any]:
    rows = with_share_button(reply.rows) if reply.share and in_server else reply.rows
    uploads = list(reply.files)
    if reply.embed is not None and reply.chart is not None:
        reply.embed.set_image(url=f"attachment://{reply.chart.filename}")
        uploads.append(reply.chart)
    mentions = discord.AllowedMentions.none()
    mentions.users = [discord.Object(member_id) for member_id in reply.ping[:100]] or False
    return {
        "content": clip(reply.text, 2000) or None,
        "embeds": [] if reply.embed is None else [reply.embed],
        "view": build_view(rows, owner_id),
        "files": [
            discord.File(io.BytesIO(content), filename, description=clip(alt, 1024) or None)
            for filename, content, alt in uploads
        ],
        "allowed_mentions": mentions,
    }


def _as_edit(message: dict[str, Any]) -> dict[str, Any]:
    return {"attachments" if key == "files" else key: value for key, value in message.items()}
