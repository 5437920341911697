"""The live scorecard and an experiment's result."""

from collections.abc import Sequence

import discord

from bot.services.scorecard import KEPT, QUORUM, TAKEN_UP_FROM, Result, Side, Week
from bot.views import text
from bot.views.reply import Button, Reply, card
from data.store.experiments import Experiment

_TOO_FEW = f"Too few members to report on: it takes {QUORUM}, or some who share."


def report(weeks: Sequence[Week], channel_id: int | None) -> Reply:
    """Show the scorecard to an admin, with the switch for posting it weekly."""
    if channel_id is None:
        note, button = "", Button("Post here every week", "report-weekly", (1,))
    else:
        note = f"Posted every Monday in <#{channel_id}>."
        button = Button("Stop posting weekly", "report-weekly", (0,))
    return Reply(report_card(weeks), [[button]], text=note)


def report_card(weeks: Sequence[Week]) -> discord.Embed:
    """Give real error, range coverage and uptake, a week to a field."""
    about = "Each new rating is checked against what I had predicted just before it."
    empty = "Nothing to report yet. It fills in as members use `/rate` and `/recommend`."
    return card(
        "How Matinee is doing here",
        [about if weeks else empty],
        fields=[(f"Week of {week.start.day} {week.start:%B}", _week(week)) for week in weeks],
        footer=f"The range should hold about 80% of ratings. Records are kept {KEPT.days} days.",
    )


def started(experiment: Experiment) -> Reply:
    """Confirm that an experiment has begun."""
    lines = [
        f"Half the members get **{experiment.first}** and half get **{experiment.second}** in "
        "`/recommend`. Each keeps their side until you stop it.",
        "See how it goes with `/admin experiment status`.",
    ]
    return Reply(card("Experiment started", lines))


def result(found: Result) -> Reply:
    """Give an experiment's verdict and each side's uptake."""
    experiment = found.experiment
    span = f"Started {text.moment(experiment.started_at)}"
    if experiment.stopped_at is not None:
        span += f", stopped {text.moment(experiment.stopped_at)}"
    footer = (
        f"Uptake is the share of a member's picks that they watchlisted or later rated "
        f"{TAKEN_UP_FROM}★ or more. Ranges are 95% intervals."
    )
    fields = [(side.name.capitalize(), _side(side)) for side in found.sides]
    return Reply(card("Experiment", [_verdict(found), f"{span}."], fields=fields, footer=footer))


def _week(week: Week) -> str:
    lines = []
    if accuracy := week.accuracy:
        lines.append(
            f"{text.count(accuracy.ratings, 'rating')}: **{accuracy.mean_error:.2f}★** off on "
            f"average (RMSE {accuracy.rmse:.2f}), {accuracy.covered:.0%} inside the range"
        )
    if uptake := week.uptake:
        lines.append(
            f"{text.count(uptake.shown, 'pick')}: {uptake.opened:.0%} opened, "
            f"{uptake.watchlisted:.0%} watchlisted, {uptake.dismissed:.0%} dismissed, "
            f"{uptake.rated:.0%} rated since"
        )
    return "\n".join(lines) or _TOO_FEW


def _verdict(found: Result) -> str:
    if found.lead is None or found.margin is None:
        return f"**Too early to tell.** Each side needs {QUORUM} members and a few lists each."
    ahead = found.sides[found.lead > 0].name
    gap = f"{100 * abs(found.lead):.0f} ± {100 * found.margin:.0f} points"
    if abs(found.lead) <= found.margin:
        return f"**Too early to tell.** The difference, {gap}, is within noise."
    return f"**{ahead.capitalize()}** is ahead by {gap} of uptake."


def _side(side: Side) -> str:
    counts = f"{text.count(side.members, 'member')}, {text.count(side.picks, 'pick')}"
    if side.uptake is None or side.margin is None:
        return counts
    low, high = max(0, side.uptake - side.margin), min(1, side.uptake + side.margin)
    return f"{counts}\nUptake {side.uptake:.0%} ({low:.0%} to {high:.0%})"
