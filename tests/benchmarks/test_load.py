import sys

import pytest

from benchmarks import load


@pytest.mark.skipif(sys.platform != "linux", reason="it watches Linux processes")
async def test_under_load_everyone_is_answered_and_every_rating_is_kept(settings):
    size = load.Size(
        4, 40, 2000, nights=1, count=200, at_once=8, burst=150, import_rows=300, soak=0
    )
    figures = await load.measure(settings.home, size)
    assert [figures[name] for name in ("late", "failed", "ratings_missing")] == [0, 0, 0]
    assert figures["ratings_acknowledged"] > 10
    assert figures["refits"] >= 1
    assert figures["burst_answered"] + figures["burst_busy"] == size.burst
    assert figures["others_busy_in_flood"] == 0
