import sys

import pytest

from benchmarks.club import titles_by_fame
from benchmarks.kills import Killings
from benchmarks.standin.server import StandIn

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it uses Linux's process limits")


async def test_one_process_survives_every_mishap(settings):
    from benchmarks import mishaps

    assert "full disk" in await mishaps.survive_all(settings.home, quick=True)


async def test_no_acknowledged_write_is_lost_to_a_kill(settings):
    async with StandIn() as discord:
        killings = Killings(discord, settings.home, await titles_by_fame(settings.home), seed=0)
        await killings.run(["importing", "voting", "migrating", "refitting"])
    assert all(killings.promised.values())
    assert not killings.lost
