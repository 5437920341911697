"""Time the default /admin evaluate, from the request to the finished reply, on MATINEE_HOME.

    python benchmarks/admin_evaluate.py

It asks for a server with no members, so the corpus is tested: the most raters that a run takes.
"""

import asyncio
import resource
import time

from bot.services.core import open_core
from bot.services.evaluation import evaluate_server
from bot.settings import read_settings
from bot.views.evaluation import message
from engine.evaluation.plan import Plan


async def main() -> None:
    """Print the reply, its time and the worker's peak memory."""
    async with open_core(read_settings()) as core:
        start = time.perf_counter()

        async def show(done: float, method: str) -> None:
            print(f"{time.perf_counter() - start:5.1f} s  {message.progress(done, method).text}")

        reply = await message.result(await evaluate_server(core, 0, Plan(), show))
        seconds = time.perf_counter() - start
    worker = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(reply.text, reply.embed.description, reply.embed.fields[-1].value, sep="\n")
    print(
        f"{seconds:.1f} s in all. The worker took {worker.ru_utime + worker.ru_stime:.1f} s of CPU "
        f"and {worker.ru_maxrss / 1024:.0f} MB."
    )


if __name__ == "__main__":
    asyncio.run(main())
