from datetime import UTC, datetime

import pytest

from graphfnd.errors import InputError
from graphfnd.jobs import cron


def times(expression, timezone, start, count):
    now = datetime.fromisoformat(start).replace(tzinfo=UTC)
    return [f"{(now := cron.next_time(expression, timezone, now)):%m-%d %H:%M}" for _ in range(count)]


@pytest.mark.parametrize(
    ("expression", "days"),
    [
        ("0 6 * * 0", [7, 14, 21]),
        ("0 6 * * 7", [7, 14, 21]),
        ("0 6 * * 1-5", [1, 2, 3, 4, 5, 8]),
        ("0 6 * * FRI-SUN", [5, 6, 7, 12]),
        ("0 6 * * */3", [3, 6, 7, 10]),
        ("0 6 10 * 1", [1, 8, 10, 15]),
    ],
)
def test_days_mean_what_they_mean_to_cron(expression, days):
    assert times(expression, "America/New_York", "2024-01-01", len(days)) == [f"01-{day:02} 11:00" for day in days]


@pytest.mark.parametrize(
    ("expression", "start", "expected"),
    [
        ("30 2 * * *", "2024-10-26 12:00", ["10-27 00:30", "10-28 01:30"]),  # The clocks go back at 01:00 UTC.
        ("30 2 * * *", "2024-10-27 01:10", ["10-28 01:30"]),
        ("30 * * * *", "2024-10-27 00:00", ["10-27 00:30", "10-27 01:30", "10-27 02:30"]),
        ("30 2 * * *", "2024-03-30 12:00", ["03-31 01:00", "04-01 00:30"]),  # They go forward.
        ("0 6 1 jan-dec/3 *", "2024-01-02", ["04-01 04:00", "07-01 04:00", "10-01 04:00"]),
        ("@yearly", "2024-01-02", ["12-31 23:00"]),
    ],
)
def test_months_and_changes_of_the_clocks(expression, start, expected):
    assert times(expression, "Europe/Berlin", start, len(expected)) == expected


@pytest.mark.parametrize("expression", ["daily", "61 * * * *", "0 6 * * 8", "0 6 * * x", "0 0 30 2 *", "* * * * * *"])
def test_a_bad_expression_is_refused(expression):
    with pytest.raises(InputError, match="five fields"):
        times(expression, "UTC", "2024-01-01", 1)
