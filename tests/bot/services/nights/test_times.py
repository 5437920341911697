from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.services.nights.times import read_time
from data.errors import RefusalError

LONDON = ZoneInfo("Europe/London")
# A Wednesday. The clocks go forward on Sunday the 29th.
NOW = datetime(2026, 3, 25, 18, 0, tzinfo=UTC)
MEANINGS = {
    "03-27 20:00": (
        "friday 8pm|Fri 8 PM|FRIDAY at 20:00|8pm friday|friday|friday night|friday 8|fri at 8"
        "|this friday, 8 p.m.|next friday 20h|27 march 8pm|March 27th at 8pm|2026-03-27 20:00"
        "|2026-03-27T20:00|27/03 8pm|3/27/2026 8pm|27.03.2026 20:00|friday 27 march 20:00"
    ),
    "03-25 20:30": "8:30pm|8.30pm|20:30|8:30|tonight 8:30|today 20h30|in 2.5 hours|2h30m|150 min",
    "03-26 08:30": "8:30am|08:30|tomorrow 8:30 am",
    "03-26 12:00": "noon|12pm|thurs 12:00",
    "03-26 00:00": "midnight|12am|tonight at midnight",
    "03-25 19:00": "an hour|in 1 hour|wednesday 7pm|<t:1774465200:F>",
    "04-01 17:00": "wednesday 5pm|next wed 5pm|1 april 16:00 utc",
    "04-01 18:00": "1 week|in 7 days|a week",
    "03-30 20:00": "monday 8pm|5 days and 2 hours",
}


@pytest.mark.parametrize("expected", MEANINGS)
def test_times_as_people_type_them(expected):
    for typed in MEANINGS[expected].split("|"):
        local = read_time(typed, NOW, LONDON).astimezone(LONDON)
        assert f"{local:%Y-%m-%d %H:%M}" == f"2026-{expected}", typed


def test_a_date_that_has_gone_by_is_next_years():
    assert read_time("3 jan 8pm", NOW, LONDON).year == 2027


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("4/5 8pm", "could be two dates"),
        ("sunday 1:30am", "clocks skip 01:30"),
        ("friday 8pm EST", "this server's is Europe/London"),
        ("27 march 8pm EST", "this server's is Europe/London"),
        *(
            (text, "could not read")
            for text in ("soon", " ", "25:00", "13pm", "31 feb", "may", "8")
        ),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(typed, cause):
    with pytest.raises(RefusalError, match=cause):
        read_time(typed, NOW, LONDON)


WORDS = ["8", "99999", "0", "pm", "fri", "march", ":", "/", "-", ".", " ", "in ", "w", "at ", "٣"]


@given(st.lists(st.sampled_from(WORDS), max_size=7).map("".join) | st.text(max_size=60))
def test_any_text_gives_a_moment_or_a_refusal(typed):
    try:
        moment = read_time(typed, NOW, LONDON)
    except RefusalError:
        return
    assert moment.tzinfo is UTC
