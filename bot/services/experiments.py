"""Experiments: a stable random split of a server's members between two variants of /recommend."""

import hashlib
from dataclasses import dataclass, replace
from enum import StrEnum
from weakref import WeakKeyDictionary

import pandas as pd

import engine
from bot.services.caller import Caller
from bot.services.core import Core
from bot.services.worker import run_in_worker
from bot.settings import Settings
from data import corpora
from data.errors import RefusalError
from data.store import experiments as store
from data.store.experiments import Experiment
from engine.evaluation.splits import sample_raters
from engine.methods import METHODS, MIXES

HYBRID = "hybrid"
# The slow methods fit a model for every request, which no member should have to wait for.
SERVABLE = (HYBRID, *(name for name, method in METHODS.items() if not method.slow), *MIXES)

_MOST_RATINGS = 1_000_000  # of the corpus, for a classic method that lives beside the hybrid


@dataclass(frozen=True)
class Variant:
    """How /recommend behaves for one member. Outside an experiment it has no name."""

    name: str | None = None
    reasons: bool = True
    favourites: bool = True
    trending: bool = False
    mood_first: bool = False
    method: str = HYBRID

    @property
    def compares_methods(self) -> bool:
        """Whether this is one side of an experiment with two methods."""
        return self.name == self.method


class Question(StrEnum):
    """What an experiment can compare."""

    REASONS = "reasons shown or hidden"
    FAVOURITES = "favourites weighted or not"
    TRENDING = "trending mixed in or not"
    MOOD = "a mood question first or not"
    METHODS = "two methods"


_PAIRS = {
    Question.REASONS: (Variant("reasons shown"), Variant("reasons hidden", reasons=False)),
    Question.FAVOURITES: (
        Variant("favourites weighted"),
        Variant("favourites not weighted", favourites=False),
    ),
    Question.TRENDING: (Variant("no trending"), Variant("trending mixed in", trending=True)),
    Question.MOOD: (Variant("picks at once"), Variant("mood question first", mood_first=True)),
}
_VARIANTS = {variant.name: variant for pair in _PAIRS.values() for variant in pair} | {
    method: Variant(method, method=method) for method in SERVABLE
}

# By method: the corpus that it was fitted on, and the model once the fit has ended.
_rankers: WeakKeyDictionary[Core, dict[str, tuple[str, engine.Model | None]]] = WeakKeyDictionary()


async def start(
    core: Core, server_id: int, question: Question, first: str | None, second: str | None
) -> Experiment:
    """Start an experiment. `first` and `second` name the methods, when it compares those."""
    if question is not Question.METHODS:
        if first or second:
            raise RefusalError("Methods can only be named when comparing “two methods”.")
        first, second = (variant.name for variant in _PAIRS[question])
    first = first or HYBRID
    if second is None or second == first:
        raise RefusalError("Name a second method that differs from the first.")
    started = Experiment(server_id, first, second, core.clock())
    async with core.db.write() as connection:
        if (last := await store.latest(connection, server_id)) and last.stopped_at is None:
            raise RefusalError("An experiment is running. End it with /admin experiment stop.")
        await store.put(connection, started)
    for name in (first, second):
        ranker_for(core, variant_named(name))
    return started


async def stop(core: Core, server_id: int) -> None:
    """End the running experiment, keeping its result."""
    async with core.db.write() as connection:
        running = await store.latest(connection, server_id)
        if running is None or running.stopped_at is not None:
            raise RefusalError("No experiment is running.")
        await store.put(connection, running._replace(stopped_at=core.clock()))


async def variant_for(core: Core, caller: Caller) -> Variant:
    """Give the variant that a member gets in this server."""
    if caller.server_id is None:
        return Variant()
    async with core.db.read() as connection:
        running = await store.latest(connection, caller.server_id)
    if running is None or running.stopped_at is not None:
        return Variant()
    # The start time is in the hash so that each experiment deals the members afresh.
    key = f"{caller.server_id} {running.started_at.timestamp()} {caller.member_id}"
    coin = hashlib.sha256(key.encode()).digest()[0] % 2
    return variant_named(running.second if coin else running.first)


def variant_named(name: str | None) -> Variant:
    """Look up a variant by the name stored with a list."""
    return _VARIANTS.get(name, Variant())


def ranker_for(core: Core, variant: Variant) -> tuple[engine.Model | None, Variant]:
    """Give the model that ranks for a variant, or None for the hybrid. It starts any fit needed.

    Until that fit ends the hybrid ranks, and the variant loses its name so that it is not counted.
    """
    if variant.method == HYBRID:
        return None, variant
    rankers = _rankers.setdefault(core, {})
    corpus = core.models.info.corpus if core.models.info else ""
    fitted_on, model = rankers.get(variant.method, (None, None))

    async def fit() -> None:
        titles = await core.compute(core.library.catalogue.frame)
        fitted = await run_in_worker(_fit_method, core.settings, titles, variant.method)
        rankers[variant.method] = corpus, fitted

    if fitted_on != corpus:
        rankers[variant.method] = corpus, model
        core.in_background(fit())
    return model, replace(variant, name=None) if model is None else variant


def _fit_method(settings: Settings, titles: pd.DataFrame, method: str) -> engine.Model:
    public = corpora.load_ratings(settings.corpora_folder)
    sample = public[sample_raters(public["user"].to_numpy(), _MOST_RATINGS)]
    return engine.fit(sample, titles, method=method)
