"""What a night says to one member."""

from collections.abc import Mapping
from datetime import tzinfo
from typing import Any

import discord
from discord import ButtonStyle
from discord.utils import as_chunks

from bot.services.nights.voting import Move, Paper
from bot.views import text
from bot.views.components import Address
from bot.views.nights import wording
from bot.views.nights.posts import hurry_button
from bot.views.reply import CHOICE, Button, Link, Menu, Option, Reply, Row, card
from bot.views.sharing import count_me_in
from data.catalogue.title import Title
from data.store.nights import Night, Post, Stage

NO_TASTE = "You are in. I have no ratings from you to shape the shortlist: `/start` takes a minute."


def started(night: Night, posted: Post | None, zone: tzinfo | None) -> Reply:
    """Confirm a new night, echoing the times. `zone` is given if any time was typed."""
    lines = [f"**{wording.heading(night)}** is on, and you are in.", *wording.timetable(night)]
    if zone is not None:
        lines.append(
            f"-# Read in this server's time zone, {text.escape(str(zone))} (`/admin settings`)."
        )
    rows = [[Link("Go to the night", wording.address(night, posted))]] if posted else []
    if posted is None:
        lines.append("I could not post it yet, and will keep trying.")
    return Reply(text="\n".join(lines), rows=rows)


def ballot(paper: Paper, titles: Mapping[int, Title]) -> Reply:
    """Show a member their ballot, with the buttons to change it."""
    night, (ranking, veto) = paper.night, paper.choices
    listed = {e.number: titles[e.title_id] for e in paper.entries if e.title_id in titles}
    lines = [
        f"**{place} ·** {wording.short_name(listed.get(n))}" for place, n in enumerate(ranking, 1)
    ]
    if veto is not None:
        lines.append(f"**Veto:** {wording.short_name(listed.get(veto))}")
    if not lines:
        lines.append("It is empty. Tap your favourite.")
    else:
        lines.append("\nSaved. Tap more to rank them next, or a blue one to take it off.")
    if paper.just_joined:
        lines.append("Voting has joined you to this night.")
    buttons = [
        Button(
            text.plain(title.name, 24),
            "night-vote",
            (night.id, Move.DROP if number in ranking else Move.RANK, number),
            ButtonStyle.primary if number in ranking else ButtonStyle.secondary,
        )
        for number, title in listed.items()
    ]
    vetoes = [Option(f"Veto {text.label(t, 90)}", n, chosen=n == veto) for n, t in listed.items()]
    rows: list[Row] = [
        *as_chunks(buttons, 5),
        Menu(
            "Veto one title",
            "night-vote",
            (night.id, Move.VETO, CHOICE),
            [*vetoes, Option("No veto", 0)],
        ),
        [
            Button(
                "Start again", "night-vote", (night.id, Move.CLEAR), disabled=not any(paper.choices)
            )
        ],
    ]
    footer = "Only you can see this. Titles you leave out tie for last."
    return Reply(card(f"Your ballot for night {night.number}", lines, footer=footer), rows)


def nominated(night: Night, title: Title) -> Reply:
    """Confirm a nomination."""
    said = f"**{text.name(title)}** is on the shortlist of night {night.number}, and you are in."
    withdraw = Button("Withdraw", "night-withdraw", (title.id, night.id))
    return Reply(text=said, rows=[[withdraw]] if night.stage == Stage.GATHERING else [])


def rated(title: Title, stars: float, sharing: bool) -> Reply:
    """Confirm a rating that is held for the reveal."""
    said = f"You gave **{text.name(title)}** {text.stars_out_of_ten(stars)}."
    said += " Choose again to change it."
    if sharing:
        return Reply(text=f"{said} It will be shown with your name at the reveal.")
    said += " You do not share here, so the reveal will not show it with your name."
    return Reply(text=said, rows=[[count_me_in()]])


def controls(night: Night) -> Reply:
    """Give the host what they can do with a night."""
    first = [hurry_button(night), Button("Reschedule", "night-reschedule-form", (night.id,))]
    if night.stage == Stage.DECIDED:
        first.insert(1, Button("We did not watch it", "night-not-watched", (night.id,)))
    lines = [wording.state(night), *wording.timetable(night)]
    return Reply(card(wording.heading(night), lines), [first, _cancel_buttons(night)])


def confirm_cancel(night: Night) -> Reply:
    """Ask before cancelling."""
    said = f"Cancel {wording.heading(night).lower()}? I will tell those who joined."
    return Reply(text=said, rows=[_cancel_buttons(night)])


def nomination_form(night_id: int, member_id: int) -> discord.ui.Modal:
    """Ask for a title."""
    address = Address("night-nominate-typed", member_id, [night_id])
    title: discord.ui.TextInput[discord.ui.Modal]
    title = discord.ui.TextInput(custom_id="title", placeholder="Heat 1995", max_length=200)
    return _form("Nominate a title", address, {"Title": title})


def reschedule_form(night: Night, member_id: int) -> discord.ui.Modal:
    """Ask for new times."""
    asked = {"when": ("Show time", "saturday 8pm"), "closes": ("Voting closes", "in 2 days")}
    if night.stage == Stage.DECIDED:
        del asked["closes"]
    inputs: dict[str, discord.ui.TextInput[discord.ui.Modal]] = {
        label: discord.ui.TextInput(
            custom_id=name, placeholder=example, required=False, max_length=60
        )
        for name, (label, example) in asked.items()
    }
    return _form("Reschedule", Address("night-reschedule", member_id, [night.id]), inputs)


def answers(submitted: Any) -> dict[str, str]:
    """Read a submitted form."""
    fields = [row["component"] for row in submitted["components"]]
    return {field["custom_id"]: (field.get("value") or "").strip() for field in fields}


def _form(
    heading: str, address: Address, inputs: Mapping[str, discord.ui.TextInput[discord.ui.Modal]]
) -> discord.ui.Modal:
    form = discord.ui.Modal(title=heading, custom_id=str(address))
    for label, field in inputs.items():
        form.add_item(discord.ui.Label(text=label, component=field))
    form.stop()
    return form


def _cancel_buttons(night: Night) -> list[Button]:
    labels = {0: "Cancel the night"}
    if night.weekly_slot:
        labels = {1: "Skip this week", 0: "Cancel and stop repeating"}
    return [
        Button(label, "night-cancel", (night.id, keep_series), ButtonStyle.danger)
        for keep_series, label in labels.items()
    ]
