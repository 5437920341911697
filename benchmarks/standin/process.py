"""Starting, watching and ending one bot process."""

import asyncio
import os
import re
import signal
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from time import perf_counter
from typing import Any

import psutil

from benchmarks.standin.server import TOKEN, StandIn

_CHECKOUT = Path(__file__).resolve().parents[2]


async def eventually(check: Callable[[], Any], seconds: float = 120) -> Any:
    """Wait until `check` gives something true, and return that."""
    async with asyncio.timeout(seconds):
        while not (found := check()):  # noqa: ASYNC110 (other processes signal no event)
            await asyncio.sleep(0.01)
    return found


class BotProcess:
    """A running `matinee` command and all that it has printed."""

    def __init__(self, discord: StandIn, process: asyncio.subprocess.Process) -> None:
        self.started_at = perf_counter()
        self.output = ""
        self.pid = process.pid
        self._discord = discord
        self._process = process
        self._identified = discord.gateway.identified
        self._reader = asyncio.create_task(self._read())

    async def _read(self) -> None:
        while chunk := await self._process.stdout.read(1 << 16):
            self.output += chunk.decode(errors="replace")

    async def when(self, check: Callable[[], Any], seconds: float = 120) -> Any:
        """Wait as `eventually` does, but fail with the output if the process ends first."""
        with suppress(TimeoutError):
            found = await eventually(lambda: check() or self._reader.done(), seconds)
            if not self._reader.done() or (found := check()):
                return found
        raise AssertionError(f"The awaited state never came. The bot printed:\n{self.output}")

    async def connected(self, shard: int = 0, seconds: float = 120) -> None:
        """Wait until it can be sent interactions."""
        gateway = self._discord.gateway
        await self.when(
            lambda: gateway.identified > self._identified and gateway.has(shard), seconds
        )

    async def says(self, pattern: str, seconds: float = 120) -> re.Match[str]:
        """Wait until it has printed something."""
        return await self.when(lambda: re.search(pattern, self.output), seconds)

    def workers(self) -> list[psutil.Process]:
        """List its live worker processes."""
        found = []
        with suppress(psutil.Error):
            for child in psutil.Process(self.pid).children():
                with suppress(psutil.Error):
                    found += [child] * ("--multiprocessing-fork" in child.cmdline())
        return found

    def megabytes(self) -> float:
        """Measure its resident memory, the model's mapped files included."""
        return psutil.Process(self.pid).memory_info().rss / 1e6

    async def ended(self, seconds: float = 120) -> int:
        """Wait for it, and for any worker that shares its output, and give its exit code."""
        async with asyncio.timeout(seconds):
            await asyncio.shield(self._reader)
            return await self._process.wait()

    async def stop(self, how: signal.Signals = signal.SIGTERM, seconds: float = 30) -> int:
        """Send it a signal and give its exit code."""
        with suppress(ProcessLookupError):
            self._process.send_signal(how)
        return await self.ended(seconds)


@asynccontextmanager
async def launched(
    discord: StandIn, home: Path, *arguments: str, token: str = TOKEN, **settings: object
) -> AsyncIterator[BotProcess]:
    """Run `matinee run`, or other arguments, with only these settings. It is killed afterwards."""
    inherited = {name: v for name, v in os.environ.items() if not name.startswith("MATINEE_")}
    own = {f"MATINEE_{name.upper()}": str(v) for name, v in {"home": home, **settings}.items()}
    aimed = {"DISCORD_TOKEN": token, "STAND_IN_PORT": str(discord.port), "NO_PROXY": "127.0.0.1"}
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "benchmarks.standin.launcher", *(arguments or ["run"])),
        env=inherited | own | aimed | {"PYTHONPATH": str(_CHECKOUT)},
        cwd=home.parent,  # away from anyone's .env
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    bot = BotProcess(discord, process)
    try:
        yield bot
    finally:
        await bot.stop(signal.SIGKILL)
