"""Keeping a fitted model in service, and replacing it whole when a better one is ready."""

import asyncio
import logging
import uuid
from collections.abc import Callable
from contextlib import nullcontext
from datetime import datetime, timedelta
from pathlib import Path
from time import perf_counter

import engine
from bot.services import fitting, memory_guard, model_sharing
from bot.services.library import Library
from bot.services.model_folder import ModelInfo, current_info
from bot.services.worker import WorkerDiedError, ran_out_of_memory, run_in_worker
from bot.settings import Settings
from data import corpora
from data.errors import RefusalError
from data.store import notes
from data.store.database import Database

log = logging.getLogger(__name__)

_KILLED = f"The fit was killed, most likely for lack of memory. {memory_guard.ADVICE}"
_WANTED = "refit wanted"  # a note from a follower: a ticket, which the leader clears when done
_OUTCOME = "refit outcome"  # a note from the leader: why that refit failed, or nothing
_RETRY = "retry "  # opens a ticket that asks for `retry_corpus`
_ANSWER_SECONDS = 600  # within the 15 minutes for which a command can be answered


def _load_ready(folder: Path) -> engine.Hybrid:
    """Load a model and have it build its indexes, which would otherwise slow someone's reply."""
    model = engine.load(folder)
    model.recommend(dict.fromkeys(model.items[:1].tolist(), model.scale[1]))
    return model


class ModelKeeper:
    """Holds `current`. Read it once per reply: a refit can swap it between two awaits."""

    current: engine.Hybrid

    def __init__(
        self, settings: Settings, db: Database, library: Library, clock: Callable[[], datetime]
    ) -> None:
        self.info: ModelInfo | None = None
        self.problem: str | None = None  # why the last fit failed, for the operator
        self._settings = settings
        self._db = db
        self._library = library
        self._clock = clock
        self._turn = asyncio.Lock()
        self._first_fit: asyncio.Task[bool] | None = None
        self._checked_at: datetime | None = None
        self._started = self._finished = 0  # the numbers of the latest refits to do so
        self._failed_on: str | None = None  # the corpora of the last fit, if it failed
        self._unusable: ModelInfo | None = None

    async def open(self, patience: float | None = 30) -> None:
        """Load the last model. With none, wait that many seconds for a fit and then start anyway.

        A model of other corpora serves while theirs is fitted, unless `patience` is None.
        """
        await self.adopt()
        await self._catch_up(patience)
        if self.info is None:
            stand_in = await asyncio.to_thread(
                lambda: fitting.titles_only_model(self._library.catalogue.frame())
            )
            if self.info is None:
                self.current = stand_in

    async def close(self) -> None:
        """Stop a fit that `open` left running."""
        if self._first_fit is not None:
            self._first_fit.cancel()
            await asyncio.wait([self._first_fit])

    async def maintain(self) -> None:
        """Take up what other processes have changed, and refit if that is due."""
        await self._library.refresh()
        if self._turn.locked():
            return
        await self.adopt()
        if not self._db.is_sqlite and (ticket := await self._ticket()):
            await self.refit(retry_corpus=ticket.startswith(_RETRY))
            async with self._db.write() as connection:
                await notes.write(connection, _OUTCOME, self.problem or "")
                if await notes.read(connection, _WANTED) == ticket:
                    await notes.write(connection, _WANTED, "")
        elif await self._is_due():
            await self.refit()

    async def refit(self, *, retry_corpus: bool = False) -> bool:
        """Fit on all that is stored now and swap the result in. False leaves `problem` set.

        Corpora that once ran the worker out of memory are tried again only with `retry_corpus`.
        """
        asked_after = self._started
        async with self._turn:
            # Everyone who waited for one fit to end can share the next.
            if self._finished <= asked_after or retry_corpus:
                self._started += 1
                await self._fit(retry_corpus)
                self._finished = self._started
            return self._failed_on is None

    async def adopt(self) -> None:
        """Swap in the model on disk if it is not the one in service."""
        info = current_info(self._settings)
        if info is None or info in (self.info, self._unusable):
            return
        try:
            model = await asyncio.to_thread(_load_ready, self._settings.models_folder / info.folder)
        except engine.ModelFileError as error:
            self._unusable = info
            log.warning("The saved model cannot be used and will be rebuilt: %s", error)
        else:
            self.current, self.info = model, info
            log.info("Serving the model fitted at %s", f"{info.fitted_at:%Y-%m-%d %H:%M} UTC")

    async def _catch_up(self, patience: float | None) -> None:
        if await self._is_urgent():
            self._first_fit = asyncio.create_task(self.refit())
            if self.info is None or patience is None:
                await asyncio.wait([self._first_fit], timeout=patience)
        elif await self._corpus_to_use() != self._installed():
            self.problem = _KILLED
            log.warning("The installed corpora are not in use. %s", _KILLED)

    async def _fit(self, retry_corpus: bool) -> None:
        self._checked_at, started = self._clock(), perf_counter()
        corpus = self._installed()
        try:
            if retry_corpus:
                await memory_guard.forgive(self._db, corpus)
            if (usable := await self._corpus_to_use()) is None:
                raise MemoryError
            slow = self.info is None or self.info.corpus != usable
            if slow:
                log.info("Fitting the model on the installed corpora")
            async with memory_guard.attempt(self._db, usable) if slow else nullcontext():
                await run_in_worker(fitting.fit_model, self._settings, self._checked_at, usable)
        except Exception as error:
            self._failed_on = corpus
            self.problem = _KILLED if ran_out_of_memory(error) else f"The fit failed: {error}."
            foreseen = isinstance(error, WorkerDiedError | MemoryError | OSError | RefusalError)
            trace = None if foreseen else error
            log.error("%s The last good model keeps serving.", self.problem, exc_info=trace)
            return
        self.problem, self._failed_on = None if usable == corpus else _KILLED, None
        await self._library.refresh()
        await self.adopt()
        log.info("Refitted in %.1f s", perf_counter() - started)

    async def _is_due(self) -> bool:
        urgent = await self._is_urgent()
        if urgent and self._failed_on != self._installed():
            return True
        last = self._checked_at or (self.info and self.info.fitted_at)
        wait = timedelta(minutes=self._settings.refit_minutes)
        if last and last <= self._clock() < last + wait:
            return False
        self._checked_at = self._clock()
        inputs = await fitting.inputs_signature(self._db)
        return urgent or (self.info is not None and self.info.inputs != inputs)

    async def _is_urgent(self) -> bool:
        """Say whether a fit should not wait: there is no model, or not the right one."""
        corpus = await self._corpus_to_use()
        if self.info is None:
            return corpus is not None and len(self._library.catalogue) > 0
        if self.info.corpus != corpus or self.info != current_info(self._settings):
            return True
        return not self._db.is_sqlite and await self._published() != self.info

    async def _corpus_to_use(self) -> str | None:
        """Give the installed corpora's fingerprint or, if they are too big, the last fit's."""
        installed, fitted = self._installed(), self.info.corpus if self.info else None
        too_big = installed != fitted and await memory_guard.given_up(self._db, installed)
        return fitted if too_big else installed

    def _installed(self) -> str:
        return corpora.fingerprint(self._settings.corpora_folder)

    async def _published(self) -> ModelInfo | None:
        model = await model_sharing.published(self._db)
        return model.info if model else None

    async def _ticket(self) -> str | None:
        async with self._db.read() as connection:
            return await notes.read(connection, _WANTED)


class ModelFollower(ModelKeeper):
    """The keeper in a process that does not lead: it serves what the leader has published."""

    async def maintain(self) -> None:
        """Take up the leader's latest titles and model."""
        await self._library.refresh()
        await self._catch_up(None)

    async def refit(self, *, retry_corpus: bool = False) -> bool:
        """Ask the leader for a refit, wait for it, and swap it in. False leaves `problem` set."""
        async with self._db.write() as connection:
            retry_corpus |= (await notes.read(connection, _WANTED) or "").startswith(_RETRY)
            await notes.write(connection, _WANTED, _RETRY * retry_corpus + uuid.uuid4().hex)
        for _ in range(_ANSWER_SECONDS):
            await asyncio.sleep(1)
            if not await self._ticket():
                await self.maintain()
                async with self._db.read() as connection:
                    self.problem = await notes.read(connection, _OUTCOME) or None
                return self.problem is None
        self.problem = "The process with shard 0, which does the refits, has not finished one."
        return False

    async def _catch_up(self, patience: float | None) -> None:
        async with self._turn:
            await self.adopt()
            if await self._published() in (None, self.info):
                return
            try:
                await run_in_worker(model_sharing.fetch, self._settings)
            except (WorkerDiedError, OSError) as error:
                log.error("The leader's model could not be fetched: %s", error)
            else:
                self._unusable = None
                await self.adopt()
