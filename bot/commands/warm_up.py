"""Doing, just after start-up, the one-off work that would otherwise slow someone's first reply."""

import asyncio
import importlib
from typing import TYPE_CHECKING

from bot.dispatch.jobs import job
from bot.services.core import Core
from data.catalogue.series import series_order

if TYPE_CHECKING:
    from bot.app import Matinee

_SLOW_IMPORTS = ("matplotlib.figure", "matplotlib.backends.backend_agg", "sklearn.tree")


@job(seconds=24 * 3600, at_start=True)
async def warm_up(bot: "Matinee") -> None:
    """Index the series and import what /taste needs, leaving the compute threads to members."""
    await asyncio.to_thread(_prepare, bot.core)


def _prepare(core: Core) -> None:
    series_order(core.library.catalogue)
    for module in _SLOW_IMPORTS:
        importlib.import_module(module)
