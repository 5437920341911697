"""Which corpus `matinee run` learns from: a small one at once, the large one if there is room."""

import logging
import shutil
from contextlib import suppress
from pathlib import Path

import psutil

from bot.services import corpora, memory_guard
from bot.services.core import Core
from bot.services.storage import open_database
from bot.services.worker import WorkerDiedError, ran_out_of_memory, run_in_worker
from bot.settings import Settings
from data.corpora import Corpus, installed
from data.errors import RefusalError
from data.store import notes

log = logging.getLogger(__name__)

SMALL, LARGE = "ml-latest-small", "ml-32m"

_GB = 10**9
_MEMORY_NEEDED = 3 * _GB  # the fit's peak, with a margin
_DISK_NEEDED = 4 * _GB  # the download, the installed arrays and two models while they swap
_CGROUPS = (
    ("memory.max", "memory.stat", "anon"),
    ("memory/memory.limit_in_bytes", "memory/memory.stat", "total_rss"),
)


async def install_first(core: Core) -> None:
    """Install the corpus that the settings ask for, unless it is there, and fit on it.

    Without any corpus there is nothing to serve, so only then does a failure stop the start.
    """
    names = _installed_names(core.settings)
    setting = core.settings.corpus
    source = SMALL if setting == "auto" else setting
    if setting == "none" or (setting == "auto" and names):
        return
    if (await _installed_as(core, source) or source.lower()) in names:
        return
    try:
        corpus = await _install(core, source, progress=True)
    except RefusalError as refusal:
        if not names:
            raise
        log.error("%s", refusal)
        return
    print(f"Installed {corpus.name}. {corpus.credit}", flush=True)
    await core.library.refresh()
    await core.models.open()


async def upgrade(core: Core) -> None:
    """Fetch and fit the large corpus while the bot serves, or log why not."""
    if reason := await _reason_to_stay(core):
        names = ", ".join(_installed_names(core.settings))
        log.info("Corpus: %s, because %s.", names or "none", reason)
        return
    log.info("Corpus: fetching %s in the background, because there is room for it.", LARGE)
    try:
        log.info("Installed %s. %s", LARGE, (await _install(core, LARGE, progress=False)).credit)
    except RefusalError as refusal:
        log.warning("Staying on %s. %s", SMALL, refusal)
        return
    if await core.models.refit() and core.models.problem is None:
        log.info("Corpus: switched to %s.", LARGE)


def spare_memory(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """Give the bytes free for use, within the limit of the container or service if it has one."""
    spare = psutil.virtual_memory().available
    for group in {cgroup, cgroup / _own_cgroup()}:
        for limit_file, usage_file, used in _CGROUPS:
            with suppress(OSError, ValueError, KeyError):  # no such cgroup, or a limit of "max"
                usage = dict(line.split() for line in (group / usage_file).read_text().splitlines())
                spare = min(spare, int((group / limit_file).read_text()) - int(usage[used]))
    return spare


def _own_cgroup() -> str:
    """Give this process's place under the root: none in a container, its unit under systemd."""
    with suppress(OSError):
        return Path("/proc/self/cgroup").read_text().partition("0::/")[2].partition("\n")[0]
    return ""


async def _reason_to_stay(core: Core) -> str | None:
    settings = core.settings
    names = _installed_names(settings)
    if settings.corpus != "auto":
        return f"MATINEE_CORPUS is {settings.corpus}"
    if LARGE in names or SMALL not in names:
        return "that is what is installed"
    if await _installed_as(core, LARGE):
        return f"{LARGE} was removed; `matinee corpus add {LARGE}` brings it back"
    if await memory_guard.given_up(core.db, LARGE):
        return _killed(LARGE)
    for what, spare, needed in (
        ("memory", spare_memory(), _MEMORY_NEEDED),
        ("disk", shutil.disk_usage(settings.home).free, _DISK_NEEDED),
    ):
        if spare < needed:
            return f"{LARGE} needs {needed / _GB:g} GB of {what} and {spare / _GB:.1f} GB is spare"
    return None


async def _install(core: Core, source: str, *, progress: bool) -> Corpus:
    """Install in a worker, which gives its memory back and which a signal can stop at once."""
    killed = RefusalError(f"Gave up, because {_killed(source)}.")
    if await memory_guard.given_up(core.db, source):
        raise killed
    try:
        async with memory_guard.attempt(core.db, source):
            corpus = await run_in_worker(_add, core.settings, source, progress)
    except (WorkerDiedError, MemoryError) as death:
        if ran_out_of_memory(death):
            raise killed from None
        raise RefusalError(f"Installing {source} stopped: {death}.") from None
    async with core.db.write() as connection:
        await notes.write(connection, f"corpus from {source}", corpus.name)
    return corpus


def _killed(source: str) -> str:
    return (
        f"installing {source} was killed, most likely for lack of memory. Either give Matinee 4 GB "
        f"and run `matinee corpus add {source}`, or set MATINEE_CORPUS={SMALL}"
    )


async def _add(settings: Settings, source: str, progress: bool) -> Corpus:
    async with open_database(settings) as db:
        return await corpora.add(db, settings, source, progress)


async def _installed_as(core: Core, source: str) -> str | None:
    """Name the corpus that an earlier start made from this source, be it there still or not."""
    async with core.db.read() as connection:
        return await notes.read(connection, f"corpus from {source}")


def _installed_names(settings: Settings) -> list[str]:
    return [corpus.name for corpus in installed(settings.corpora_folder)]
