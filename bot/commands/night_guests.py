"""A night's buttons for everyone: joining, nominating, voting and rating."""

from bot.dispatch.access import require_server
from bot.dispatch.actions import action
from bot.dispatch.delivery import respond
from bot.dispatch.handling import Interaction
from bot.dispatch.titles import with_title
from bot.services import sharing
from bot.services.nights import changes, entries, scenes, verdicts, voting
from bot.services.nights.voting import Move
from bot.views import text
from bot.views.nights import posts
from bot.views.nights import replies as view
from bot.views.reply import Reply
from bot.views.sharing import counted_in
from data.catalogue.title import Title
from data.store.nights import Night, PostKind, Stage


@action("night-join")
async def join(interaction: Interaction, night_id: int) -> Reply | None:
    """Join a night."""
    bot, member_id = interaction.client, interaction.user.id
    night, new = await voting.join(bot.core, require_server(interaction), night_id, member_id)
    if not new:
        return Reply(text="You are in already.")
    await _show_guests(interaction, night, "You are in.")
    if night.stage == Stage.GATHERING and not (await bot.core.taste(member_id)).ratings:
        return Reply(text=view.NO_TASTE, separate=True)
    return None


@action("night-leave")
async def leave(interaction: Interaction, night_id: int) -> None:
    """Leave a night."""
    core, server_id = interaction.client.core, require_server(interaction)
    night = await voting.leave(core, server_id, night_id, interaction.user.id)
    withdrawn = " Any ballot of yours is withdrawn." if night.stage == Stage.VOTING else ""
    await _show_guests(interaction, night, f"You have left this night.{withdrawn}")


@action("night-vote")
async def vote(interaction: Interaction, night_id: int, move: Move, number: int = 0) -> Reply:
    """Change the member's ballot, and show it to them."""
    bot, server_id = interaction.client, require_server(interaction)
    paper = await voting.vote(bot.core, server_id, night_id, interaction.user.id, move, number)
    bot.nights.expect(paper.night)
    return view.ballot(paper, await scenes.titles_of(bot.core, paper.entries))


@action("night-nominate-form")
async def ask_for_title(interaction: Interaction, night_id: int) -> None:
    """Open the form for a nomination."""
    night = await changes.find(interaction.client.core, require_server(interaction), night_id)
    changes.require(night, Stage.GATHERING, Stage.VOTING)
    await interaction.response.send_modal(view.nomination_form(night_id, interaction.user.id))


@action("night-nominate-typed")
async def take_title(interaction: Interaction, night_id: int) -> Reply | None:
    """Nominate the title on the form."""
    typed = view.answers(interaction.data)["title"]
    return await with_title(interaction, typed, "night-nominate", night_id)


@action("night-nominate")
async def nominate(interaction: Interaction, title: Title, night_id: int) -> Reply:
    """Nominate a title."""
    bot, server_id = interaction.client, require_server(interaction)
    night = await entries.nominate(bot.core, server_id, night_id, interaction.user.id, title)
    bot.nights.expect(night)
    return view.nominated(night, title)


@action("night-withdraw")
async def withdraw(interaction: Interaction, title: Title, night_id: int) -> Reply:
    """Take a nomination back."""
    bot, server_id = interaction.client, require_server(interaction)
    night = await entries.withdraw(bot.core, server_id, night_id, interaction.user.id, title)
    bot.nights.expect(night)
    return Reply(text=f"**{text.name(title)}** is withdrawn.")


@action("night-rate")
async def rate(interaction: Interaction, night_id: int, stars: float) -> Reply:
    """Hold the member's rating for the reveal."""
    bot, server_id, member_id = interaction.client, require_server(interaction), interaction.user.id
    night, title = await verdicts.rate(bot.core, server_id, night_id, member_id, stars)
    bot.nights.expect(night)
    return view.rated(title, stars, member_id in await sharing.sharers(bot.core, server_id))


@action("night-shared")
async def show_in_reveal(interaction: Interaction, night_id: int) -> Reply:
    """Add someone who has just begun to share to a reveal."""
    bot = interaction.client
    bot.nights.expect(await verdicts.show_again(bot.core, require_server(interaction), night_id))
    return counted_in()


async def _show_guests(interaction: Interaction, night: Night, said: str) -> None:
    """Answer by redrawing the invitation, which no rate limit counts, or else with `said`."""
    bot = interaction.client
    bot.nights.expect(night)
    if night.stage == Stage.GATHERING:
        scene = await scenes.scene_of(bot.core, night, bot.nights.roll)
        await respond(interaction, posts.post(scene, PostKind.INVITE))
    else:
        await respond(interaction, Reply(text=said))
