"""The optional port that answers `/health` and Prometheus's `/metrics`."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import prometheus_client as prometheus
from aiohttp import web
from sqlalchemy.exc import SQLAlchemyError

from bot.app import Matinee
from data.errors import RefusalError
from data.store import notes

_DATABASE_SECONDS = 3
_BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 3, 10)


@asynccontextmanager
async def health_port(bot: Matinee, host: str, port: int) -> AsyncIterator[None]:
    """Listen until the block ends."""
    registry = _measure(bot)

    async def health(_: web.Request) -> web.Response:
        checks = {"discord": _connected(bot), "database": await _database_answers(bot)}
        return web.json_response(checks, status=200 if all(checks.values()) else 503)

    async def metrics(_: web.Request) -> web.Response:
        headers = {"Content-Type": prometheus.CONTENT_TYPE_LATEST}
        return web.Response(body=prometheus.generate_latest(registry), headers=headers)

    app = web.Application()
    app.add_routes([web.get("/health", health), web.get("/metrics", metrics)])
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise RefusalError(
                f"Cannot listen on {host} port {port}: {error.strerror}. Check MATINEE_HEALTH_PORT."
            ) from None
        yield
    finally:
        await runner.cleanup()


def _connected(bot: Matinee) -> bool:
    live = [shard for shard in bot.shards.values() if not shard.is_closed()]
    return len(live) == len(bot.core.settings.shard_ids)


async def _database_answers(bot: Matinee) -> bool:
    try:
        async with asyncio.timeout(_DATABASE_SECONDS), bot.core.db.read() as connection:
            await notes.read(connection, "")
    except (SQLAlchemyError, OSError):
        return False
    return True


def _measure(bot: Matinee) -> prometheus.CollectorRegistry:
    """Set up the metrics. None names a member, a server or a title."""
    registry = prometheus.CollectorRegistry()
    prometheus.ProcessCollector(registry=registry)
    seconds = prometheus.Histogram(
        "matinee_interaction_seconds",
        "From an interaction's arrival to the end of its handler",
        ["name", "outcome"],
        buckets=_BUCKETS,
        registry=registry,
    )
    bot.observers.append(lambda name, outcome, took: seconds.labels(name, outcome).observe(took))
    models = bot.core.models
    for name, meaning, read in (
        ("connected", "1 while every shard is connected", lambda: _connected(bot)),
        ("servers", "Servers on this process's shards", lambda: len(bot.guilds)),
        ("titles", "Confirmed titles", lambda: len(bot.core.library.catalogue)),
        ("interactions_running", "Handlers at work", lambda: bot.admission.running),
        ("fit_failed", "1 while the last fit has a problem", lambda: models.problem is not None),
        (
            "model_fitted_timestamp_seconds",
            "When the model in service was fitted, or 0",
            lambda: models.info.fitted_at.timestamp() if models.info else 0,
        ),
    ):
        prometheus.Gauge(f"matinee_{name}", meaning, registry=registry).set_function(read)
    return registry
