"""The Share button, which posts a copy of a private reply for the channel to see."""

from bot.dispatch.actions import action
from bot.dispatch.handling import Interaction
from bot.views.reply import Reply, Upload
from data.errors import RefusalError


@action("share")
async def share(interaction: Interaction) -> Reply:
    """Post the message that holds the button, without its controls."""
    if interaction.message is None or not interaction.message.embeds:
        raise RefusalError("There is nothing here to share.")
    embed, chart = interaction.message.embeds[0], None
    if embed.image.url:
        # A private reply's picture is deleted with it, so the copy needs its own. Discord may
        # list the upload as an attachment, or only give its address in the embed.
        address = next((upload.url for upload in interaction.message.attachments), embed.image.url)
        chart = Upload("chart.png", await interaction.client.http.get_from_cdn(address))
    return Reply(embed, text=f"Shared by {interaction.user.mention}", chart=chart, public=True)
