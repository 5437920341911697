"""Which corpus `matinee run` learns from: a small one at once, the large one if there is room."""

import logging
import shutil
from contextlib import suppress
from pathlib import Path

import psutil

from bot.services import corpora
from bot.services.core import Core
from bot.services.models import MEMORY_ADVICE
from bot.services.storage import open_database
from bot.services.worker import WorkerDiedError, run_in_worker
from bot.settings import Settings
from data.corpora import installed
from data.errors import RefusalError
from data.store import notes

log = logging.getLogger(__name__)

SMALL, LARGE = "ml-latest-small", "ml-32m"

_GB = 10**9
_MEMORY_NEEDED = 3 * _GB  # the fit's peak, with a margin
_DISK_NEEDED = 4 * _GB  # the download, the installed arrays and two models while they swap
_LARGE_TRIED = "large corpus tried"  # so that neither a kill nor `corpus remove` starts it again
_CGROUPS = (
    ("memory.max", "memory.stat", "anon"),
    ("memory/memory.limit_in_bytes", "memory/memory.stat", "total_rss"),
)


async def install_first(core: Core) -> None:
    """Install the corpus that the settings ask for, unless it is there, and fit on it."""
    settings = core.settings
    names = {corpus.name for corpus in installed(settings.corpora_folder)}
    if settings.corpus == "none" or (settings.corpus == "auto" and names):
        return
    source = SMALL if settings.corpus == "auto" else settings.corpus
    async with core.db.read() as connection:
        if (await notes.read(connection, f"corpus from {source}") or source) in names:
            return
    corpus = await corpora.add(core.db, settings, source, progress=True)
    async with core.db.write() as connection:
        await notes.write(connection, f"corpus from {source}", corpus.name)
    print(f"Installed {corpus.name}. {corpus.credit}", flush=True)
    await core.library.refresh()
    await core.models.open()


async def upgrade(core: Core) -> None:
    """Fetch and fit the large corpus while the bot serves, or log why not."""
    if reason := await _reason_to_stay(core):
        names = ", ".join(corpus.name for corpus in installed(core.settings.corpora_folder))
        log.info("Corpus: %s, because %s.", names or "none", reason)
        return
    log.info("Corpus: fetching %s in the background, because there is room for it.", LARGE)
    try:
        log.info("Installed %s. %s", LARGE, await run_in_worker(_add_large, core.settings))
    except RefusalError as refusal:
        log.warning("Staying on %s until the next start. %s", SMALL, refusal)
        return
    except (WorkerDiedError, MemoryError):
        log.error("Installing %s was killed. %s", LARGE, MEMORY_ADVICE)
        await _never_again(core)
        return
    await _never_again(core)
    if await core.models.refit():
        log.info("Corpus: switched to %s.", LARGE)


def spare_memory(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """Give the bytes free for use, within the container's limit if there is one."""
    spare = psutil.virtual_memory().available
    for limit_file, usage_file, used in _CGROUPS:
        with suppress(OSError, ValueError, KeyError):  # no such cgroup, or a limit of "max"
            usage = dict(line.split() for line in (cgroup / usage_file).read_text().splitlines())
            spare = min(spare, int((cgroup / limit_file).read_text()) - int(usage[used]))
    return spare


async def _reason_to_stay(core: Core) -> str | None:
    settings = core.settings
    names = {corpus.name for corpus in installed(settings.corpora_folder)}
    if settings.corpus != "auto":
        return f"MATINEE_CORPUS is {settings.corpus}"
    if LARGE in names or SMALL not in names:
        return "that is what is installed"
    async with core.db.read() as connection:
        if await notes.read(connection, _LARGE_TRIED):
            return f"{LARGE} has been tried before; `matinee corpus add {LARGE}` tries again"
    for what, spare, needed in (
        ("memory", spare_memory(), _MEMORY_NEEDED),
        ("disk", shutil.disk_usage(settings.home).free, _DISK_NEEDED),
    ):
        if spare < needed:
            return f"{LARGE} needs {needed / _GB:g} GB of {what} and {spare / _GB:.1f} GB is spare"
    return None


async def _never_again(core: Core) -> None:
    async with core.db.write() as connection:
        await notes.write(connection, _LARGE_TRIED, "yes")


async def _add_large(settings: Settings) -> str:
    async with open_database(settings) as db:
        return (await corpora.add(db, settings, LARGE)).credit
