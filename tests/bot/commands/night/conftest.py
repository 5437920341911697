import pytest

from bot.commands.night import sweep_nights
from bot.dispatch import jobs
from tests.bot.commands.night.evening import Evening


@pytest.fixture(autouse=True)
def only_the_nights_job(monkeypatch):
    """Other features tick every minute, and simcord would run a week of those ticks."""
    monkeypatch.setattr(jobs, "_JOBS", [job for job in jobs._JOBS if job[0] is sweep_nights])


@pytest.fixture
def evening(club):
    return Evening(club)
