"""The live scorecard: how predictions and picks really fared in one server."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from bot.services.core import Core
from data.errors import RefusalError
from data.store import experiments, forecasts, picks, servers, weekly_reports
from data.store.experiments import Experiment

KEPT = timedelta(days=180)
QUORUM = 5  # private members are pooled only from this many up
TAKEN_UP_FROM = 3.5  # stars

_WEEK = timedelta(weeks=1)
_WEEKS_SHOWN = 8
_PICKS_NEEDED = 50  # on each side of an experiment


class Accuracy(NamedTuple):
    """Forecasts against the ratings that followed."""

    ratings: int
    mean_error: float
    rmse: float
    covered: float  # the share inside the 80% range


class Uptake(NamedTuple):
    """The distinct picks shown, and the share of them that each thing happened to."""

    shown: int
    opened: float
    watchlisted: float
    dismissed: float
    rated: float


class Week(NamedTuple):
    """A week from Monday, UTC. A figure is None where it would rest on too few members."""

    start: datetime
    accuracy: Accuracy | None
    uptake: Uptake | None


class Side(NamedTuple):
    """One variant's members and picks, and their mean uptake once there is a quorum."""

    name: str
    members: int
    picks: int
    uptake: float | None = None
    margin: float | None = None  # of the 95% interval


@dataclass(frozen=True)
class Result:
    """An experiment so far. `lead` is the second side's uptake minus the first's."""

    experiment: Experiment
    sides: tuple[Side, Side]
    lead: float | None
    margin: float | None


def week_of(moment: datetime) -> datetime:
    """Give the start of the week that holds `moment`."""
    monday = moment.date() - timedelta(days=moment.weekday())
    return datetime.combine(monday, time(), moment.tzinfo)


async def weeks(core: Core, server_id: int) -> list[Week]:
    """Score the last weeks that had any activity, newest first."""
    since = week_of(core.clock()) - (_WEEKS_SHOWN - 1) * _WEEK
    async with core.db.read() as connection:
        sharers = await servers.members_of(connection, server_id, sharing=True)
        judged = await forecasts.with_outcomes(connection, server_id, since)
        outcomes = await picks.outcomes(connection, server_id, since)

    def work() -> list[Week]:
        errors = pd.DataFrame(
            [(*forecast, given) for forecast, given in judged],
            columns=[*forecasts.Forecast._fields, "given"],
        )
        shown = pd.DataFrame(outcomes, columns=picks.Outcome._fields)
        errors_by_week, shown_by_week = _by_week(errors, sharers), _by_week(shown, sharers)
        return [
            Week(start, _accuracy(errors_by_week.get(start)), _uptake(shown_by_week.get(start)))
            for start in sorted({*errors_by_week, *shown_by_week}, reverse=True)
        ]

    return await core.compute(work)


async def experiment_result(core: Core, server_id: int) -> Result:
    """Compare the two sides of a server's latest experiment, with the member as the unit."""
    async with core.db.read() as connection:
        experiment = await experiments.latest(connection, server_id)
        if experiment is None:
            raise RefusalError(
                "No experiment has run here. Begin one with /admin experiment start."
            )
        outcomes = await picks.outcomes(connection, server_id, experiment.started_at)
    return await core.compute(_compare, experiment, outcomes)


async def set_weekly_channel(core: Core, server_id: int, channel_id: int | None) -> None:
    """Choose where the report is posted each week, or with None stop that."""
    async with core.db.write() as connection:
        await servers.change_settings(connection, server_id, report_channel_id=channel_id)


async def weekly_channel(core: Core, server_id: int) -> int | None:
    """Give the channel that the report is posted in, if any."""
    async with core.db.read() as connection:
        return (await servers.settings_of(connection, server_id)).report_channel_id


async def reports_due(core: Core) -> list[tuple[int, int]]:
    """List the server and channel ids that have not had this week's report."""
    async with core.db.read() as connection:
        return await weekly_reports.due(connection, week_of(core.clock()))


async def note_reported(core: Core, server_id: int) -> None:
    """Record that a server has had this week's report."""
    async with core.db.write() as connection:
        await weekly_reports.note(connection, server_id, week_of(core.clock()))


async def prune(core: Core) -> None:
    """Delete the records that are older than `KEPT`."""
    async with core.db.write() as connection:
        await forecasts.prune(connection, core.clock() - KEPT)
        await picks.prune(connection, core.clock() - KEPT)


def _by_week(rows: pd.DataFrame, sharers: Collection[int]) -> dict[datetime, pd.DataFrame]:
    """Split rows by week, leaving out private members where they are too few to hide in a pool."""
    weekly = {}
    for start, week in rows.groupby(rows["at"].map(week_of)):
        shared = week["member_id"].isin(sharers)
        pooled = week.loc[~shared, "member_id"].nunique() >= QUORUM
        weekly[start] = week if pooled else week[shared]
    return weekly


def _accuracy(rows: pd.DataFrame | None) -> Accuracy | None:
    if rows is None or rows.empty:
        return None
    errors = rows["stars"] - rows["given"]
    covered = rows["given"].between(rows["low"], rows["high"]).mean()
    return Accuracy(len(rows), errors.abs().mean(), np.sqrt((errors**2).mean()), covered)


def _uptake(rows: pd.DataFrame | None) -> Uptake | None:
    if rows is None or rows.empty:
        return None
    events = rows.assign(rated=rows["stars"].notna()).groupby(["member_id", "title_id"])
    happened = events[list(Uptake._fields[1:])].any()
    return Uptake(len(happened), *happened.mean())


def _compare(experiment: Experiment, outcomes: list[picks.Outcome]) -> Result:
    rows = pd.DataFrame(outcomes, columns=picks.Outcome._fields)
    rows["taken"] = rows["watchlisted"] | (rows["stars"].astype(float) >= TAKEN_UP_FROM)
    sides, spreads = [], []
    for name in (experiment.first, experiment.second):
        taken = rows[rows["variant"] == name].groupby(["member_id", "title_id"])["taken"].any()
        rates = taken.groupby("member_id").mean()
        side = Side(name, len(rates), len(taken))
        if side.members >= QUORUM:
            # Members who agree by chance would give an interval of no width, so the variance is
            # at least that of independent picks at the (smoothed) pooled rate.
            pooled = (taken.sum() + 1) / (side.picks + 2)
            variance = max(rates.var() / side.members, pooled * (1 - pooled) / side.picks)
            side = side._replace(uptake=rates.mean(), margin=_margin([(variance, side.members)]))
            spreads.append((variance, side.members))
        sides.append(side)
    first, second = sides
    if (
        first.uptake is None
        or second.uptake is None
        or min(first.picks, second.picks) < _PICKS_NEEDED
    ):
        return Result(experiment, (first, second), None, None)
    return Result(
        experiment, (first, second), float(second.uptake - first.uptake), _margin(spreads)
    )


def _margin(means: list[tuple[float, int]]) -> float:
    """Give Welch's 95% half-width for a sum of means, each as its variance and sample size."""
    total = sum(variance for variance, _ in means)
    freedom = total**2 / sum(variance**2 / (size - 1) for variance, size in means)
    return float(stdtrit(freedom, 0.975) * np.sqrt(total))
