from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.services.nights import schedule
from data.errors import RefusalError

NEW_YORK = ZoneInfo("America/New_York")
NOW = datetime(2026, 3, 2, 15, tzinfo=UTC)  # the clocks go forward on the 8th


@given(st.timedeltas(schedule.SHORTEST, schedule.LONGEST), st.booleans())
def test_steps_fall_in_order(span, is_show):
    times = (NOW + span, None) if is_show else (None, NOW + span)
    opens_at, closes_at, _ = schedule.plan(NOW, NEW_YORK, *times)
    assert NOW < opens_at < closes_at <= NOW + span


def test_over_several_days_every_step_is_at_the_shows_time_of_day():
    show = datetime(2026, 3, 10, 20, tzinfo=NEW_YORK).astimezone(UTC)
    planned = schedule.plan(NOW, NEW_YORK, show, None)
    assert [f"{at.astimezone(NEW_YORK):%d %H}" for at in planned] == ["06 20", "09 20", "10 20"]


@pytest.mark.parametrize(
    ("show", "closes", "cause"),
    [
        (-5, None, "already passed"),
        (None, 1, "2 minutes"),
        (10**6, None, "12 weeks"),
        (9, 20, "before the show"),
    ],
)
def test_impossible_times_are_refused(show, closes, cause):
    times = [minutes and NOW + timedelta(minutes=minutes) for minutes in (show, closes)]
    with pytest.raises(RefusalError, match=cause):
        schedule.plan(NOW, NEW_YORK, *times)


def test_a_weekly_time_that_the_clocks_skip_does_not_drift():
    slot, skipped = schedule.next_week("2026-03-01T02:30:00", NOW, NEW_YORK)
    _, after = schedule.next_week(slot, skipped.show_at, NEW_YORK)
    assert f"{skipped.show_at.astimezone(NEW_YORK):%d %H:%M}" == "08 03:30"
    assert f"{after.show_at.astimezone(NEW_YORK):%d %H:%M}" == "15 02:30"


def test_weeks_lost_to_an_outage_are_skipped():
    slot, _ = schedule.next_week("2026-01-02T20:00:00", NOW, NEW_YORK)
    assert slot == "2026-03-06T20:00:00"
