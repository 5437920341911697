"""How good the methods are: on a rating set, on what is installed, or for one server's members."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import StrEnum
from math import ceil
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from bot.services.core import Core
from bot.services.library import Library
from bot.services.storage import open_database
from bot.services.worker import WorkerDiedError, report_progress, run_in_worker
from bot.settings import Settings
from data import corpora
from data.corpora.folder import in_use
from data.corpora.rating_set import HIGHEST_STARS, LOWEST_STARS, RatingSet
from data.errors import RefusalError
from data.store import servers
from data.store.dated import dated_ratings
from engine.evaluation.plan import Plan
from engine.evaluation.splits import Protocol, TooFewRatingsError, sample_raters
from engine.evaluation.suite import Evaluation, Progress, evaluate

GOOD_STARS = 4.0
PRIVATE_QUORUM = 5  # fewer, and a pooled error would say too much about one member
SHARING_QUORUM = 3  # fewer, and there is no interval worth giving
FEWEST_HIDDEN = 20
MOST_RATINGS = 1_500_000
MOST_TESTED_IN_DISCORD = 400
COOLDOWN = timedelta(minutes=5)
_PATIENCE_SECONDS = 13 * 60  # Discord takes no answer after 15 minutes
_SECONDS_BETWEEN_NEWS = 2.5


class Subject(StrEnum):
    """Whose ratings were hidden and predicted."""

    RATERS = "raters"
    MEMBERS = "members"
    SHARING_MEMBERS = "sharing members"
    CORPUS_INSTEAD = "corpus instead"  # the server has too few ratings


@dataclass(frozen=True)
class Report:
    """An evaluation and what it was run on. `left_out` counts ratings that sampling dropped."""

    evaluation: Evaluation
    source: str
    subject: Subject = Subject.RATERS
    left_out: int = 0


@dataclass(frozen=True)
class Request:
    """A plan, and the part of the data to run it on. `good` overrides the data's own hit."""

    plan: Plan = field(default_factory=Plan)
    most_ratings: int = MOST_RATINGS
    good: float | None = None
    min_per_title: int = 0
    min_per_rater: int = 0


@contextmanager
def refusing(complaint: type[ValueError] = ValueError) -> Iterator[None]:
    """Treat the engine's complaints about a plan or its data as refusals."""
    try:
        yield
    except complaint as error:
        message = str(error).rstrip(".")
        raise RefusalError(f"{message[:1].upper()}{message[1:]}.") from error


def evaluate_set(rating_set: RatingSet, request: Request, progress: Progress) -> Report:
    """Evaluate on a rating set as it was published, on its own scale."""
    rating_set = rating_set.with_minimum(request.min_per_title, request.min_per_rater)
    sample = _sampled(rating_set.ratings, request)
    good = rating_set.good if request.good is None else request.good
    with refusing():
        found = evaluate(
            sample, rating_set.frame(), rating_set.scale, good, request.plan, progress=progress
        )
    return Report(found, rating_set.name, left_out=len(rating_set.ratings) - len(sample))


async def evaluate_installed(
    settings: Settings, request: Request, progress: Progress, server_id: int | None = None
) -> Report:
    """Evaluate on the installed corpora and members' ratings. This blocks for many seconds.

    With a server, its members are the ones tested and no other server's ratings are read. Every
    model is fitted afresh, since the one that serves has learned from the ratings to be hidden.
    """
    async with open_database(settings) as db:
        library = Library(db, settings)
        await library.refresh()
        async with db.read() as connection:
            members = await dated_ratings(connection, server_id)
            sharing = await servers.members_of(connection, server_id or 0, sharing=True)
    titles = list(library.catalogue)
    members = members[members["item"].isin([title.id for title in titles])]
    members = members.assign(user=-1 - members.user)  # a corpus numbers its raters from 0
    folder, plan = settings.corpora_folder, request.plan
    public = corpora.load_ratings(folder, timestamps=plan.protocol is Protocol.BY_TIME)
    source = ", ".join(corpus.name for corpus in in_use(folder)) or "members' ratings"
    scale = (LOWEST_STARS, HIGHEST_STARS)

    if server_id is None:
        if members.user.nunique() >= PRIVATE_QUORUM:
            public = pd.concat([public, members], join="inner" if len(public) else "outer")
            request = replace(request, plan=replace(plan, quorum=PRIVATE_QUORUM))
        if public.empty:
            raise RefusalError(
                "No corpus is installed and fewer than five members have rated anything. Give a "
                "path, or run `matinee corpus add ml-latest-small`."
            )
        return evaluate_set(RatingSet(source, public, titles, scale, GOOD_STARS), request, progress)

    sample = _sampled(public, request)
    left_out, frame = len(public) - len(sample), library.catalogue.frame()
    del public

    def run(subject: Subject, among: Collection[int] | None, quorum: int) -> Report:
        # A corpus is older than what members rate now, so its dates are not needed beside theirs.
        both = pd.concat([sample[["user", "item", "rating"]], members])
        strict = replace(plan, quorum=quorum, fewest_hidden=FEWEST_HIDDEN)
        good = GOOD_STARS if request.good is None else request.good
        rated = sample if among is None else both
        found = evaluate(rated, frame, scale, good, strict, among=among, progress=progress)
        return Report(found, source, subject, left_out)

    with refusing(TooFewRatingsError):
        with suppress(TooFewRatingsError):
            return run(Subject.MEMBERS, members.user.unique(), PRIVATE_QUORUM)
        with suppress(TooFewRatingsError):
            return run(Subject.SHARING_MEMBERS, -1 - np.array(sharing, int), SHARING_QUORUM)
        if sample.empty:
            raise RefusalError(
                "This server has too few ratings to judge by, and no corpus is installed. It takes "
                "five members and about a hundred ratings."
            )
        return run(Subject.CORPUS_INSTEAD, None, 1)


def _sampled(rated: pd.DataFrame, request: Request) -> pd.DataFrame:
    if not 0 < request.most_ratings < len(rated):
        return rated
    return rated[sample_raters(rated.user.to_numpy(), request.most_ratings, request.plan.seed)]


@dataclass
class _Turns:
    running: bool = False
    finished: dict[int, datetime] = field(default_factory=dict)  # by server


_turns: WeakKeyDictionary[Core, _Turns] = WeakKeyDictionary()


async def evaluate_server(
    core: Core, server_id: int, plan: Plan, on_progress: Callable[[float, str], Awaitable[None]]
) -> Report:
    """Evaluate for one server in a worker process: one run at a time, and not too often."""
    turns = _turns.setdefault(core, _Turns())
    last = turns.finished.get(server_id)
    if last and (wait := last + COOLDOWN - core.clock()) > timedelta():
        raise RefusalError(
            "This server was evaluated a moment ago. Try again in "
            f"{ceil(wait.total_seconds() / 60)} min."
        )
    if turns.running:
        raise RefusalError("An evaluation is running already. Try again in a minute or two.")
    turns.running = True
    request = Request(replace(plan, most_tested=MOST_TESTED_IN_DISCORD))
    try:
        await on_progress(0, "")
        async with asyncio.timeout(_PATIENCE_SECONDS):
            return await run_in_worker(
                _work, core.settings, request, server_id, on_progress=lambda n: on_progress(*n)
            )
    except TimeoutError:
        raise RefusalError(
            "The evaluation took longer than Discord waits. Try it with the default options."
        ) from None
    except WorkerDiedError as error:
        if not error.out_of_memory:
            raise
        raise RefusalError("The evaluation ran out of memory. The bot is unharmed.") from None
    finally:
        turns.running = False
        turns.finished[server_id] = core.clock()


async def _work(settings: Settings, request: Request, server_id: int) -> Report:
    told = time.monotonic()

    def progress(done: float, method: str) -> None:
        nonlocal told
        if time.monotonic() - told >= _SECONDS_BETWEEN_NEWS:
            told = time.monotonic()
            report_progress((done, method))

    return await evaluate_installed(settings, request, progress, server_id)
