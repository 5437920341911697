"""Keeping a fitted model in service, and replacing it whole when a better one is ready."""

import asyncio
import logging
from collections.abc import Callable
from datetime import datetime, timedelta

import engine
from bot.services import fitting
from bot.services.fitting import ModelInfo
from bot.services.library import Library
from bot.services.worker import WorkerDiedError, run_in_worker
from bot.settings import Settings
from data import corpora
from data.store import notes
from data.store.database import Database

log = logging.getLogger(__name__)

MEMORY_ADVICE = (
    "Either give Matinee 4 GB of memory and run /admin refit, or set "
    "MATINEE_CORPUS=ml-latest-small and drop any larger corpus with `matinee corpus remove`."
)

_KILLED = f"The fit was killed, most likely for lack of memory. {MEMORY_ADVICE}"
_TOO_BIG = "corpus too big"  # a note: the fingerprint of corpora that ran out of memory


class ModelKeeper:
    """Holds `current`. Read it once per reply: a refit can swap it between two awaits."""

    current: engine.Model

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

    async def open(self, patience: float | None = 30) -> None:
        """Load the last model. If a fit is needed, wait that many seconds and then start anyway."""
        await self._adopt()
        if await self._needs_corpus_fit():
            self._first_fit = asyncio.create_task(self.refit())
            await asyncio.wait([self._first_fit], timeout=patience)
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
        await self._adopt()
        if await self._is_due():
            await self.refit()

    async def refit(self, *, retry_corpus: bool = False) -> bool:
        """Fit on all that is stored now and swap the result in. False leaves `problem` set.

        Corpora that once ran the worker out of memory are tried again only with `retry_corpus`.
        """
        async with self._turn:
            self._checked_at = self._clock()
            if retry_corpus:
                await self._note_too_big("")
            corpus = await self._corpus_to_use()
            if corpus is None:
                return self._failed(_KILLED)
            try:
                await run_in_worker(fitting.fit_model, self._settings, self._checked_at, corpus)
            except (WorkerDiedError, MemoryError) as death:
                if isinstance(death, WorkerDiedError) and not death.out_of_memory:
                    return self._failed(f"The fit stopped: {death}.")
                if self.info is None or self.info.corpus != corpus:
                    await self._note_too_big(corpus)
                return self._failed(_KILLED)
            except Exception as error:
                return self._failed(f"The fit failed: {error}.", error)
            self.problem = None
            await self._library.refresh()
            await self._adopt()
            return True

    async def _adopt(self) -> None:
        """Swap in the model on disk if it is not the one in service."""
        info = fitting.current_info(self._settings)
        if info is None or info == self.info:
            return
        try:
            self.current = await asyncio.to_thread(
                engine.load, self._settings.models_folder / info.folder
            )
        except engine.ModelFileError as error:
            log.warning("The saved model cannot be used and will be rebuilt: %s", error)
        else:
            self.info = info
            log.info("Serving the model fitted at %s", f"{info.fitted_at:%Y-%m-%d %H:%M} UTC")

    async def _is_due(self) -> bool:
        new_corpus = await self._needs_corpus_fit()
        if new_corpus and self.problem is None:
            return True
        last = self._checked_at or (self.info and self.info.fitted_at)
        wait = timedelta(minutes=self._settings.refit_minutes)
        if last and last <= self._clock() < last + wait:
            return False
        self._checked_at = self._clock()
        inputs = await fitting.inputs_signature(self._db, self._library)
        return new_corpus or (self.info is not None and self.info.inputs != inputs)

    async def _needs_corpus_fit(self) -> bool:
        if self.info is None:
            return len(self._library.catalogue) > 0
        return self.info.corpus != await self._corpus_to_use()

    async def _corpus_to_use(self) -> str | None:
        """Give the installed corpora's fingerprint or, if they are too big, the last that fitted."""
        installed = corpora.fingerprint(self._settings.corpora_folder)
        if self.info is not None and self.info.corpus == installed:
            return installed
        async with self._db.read() as connection:
            if await notes.read(connection, _TOO_BIG) != installed:
                return installed
        return None if self.info is None else self.info.corpus

    async def _note_too_big(self, corpus: str) -> None:
        async with self._db.write() as connection:
            await notes.write(connection, _TOO_BIG, corpus)

    def _failed(self, problem: str, error: Exception | None = None) -> bool:
        self.problem = problem
        log.error("%s The last good model keeps serving.", problem, exc_info=error)
        return False
