"""Cron expressions as cron reads them. APScheduler counts weekdays from Monday, and wants both the day of
the month and the weekday to match where cron takes either."""

import re

from apscheduler.triggers.base import BaseTrigger
from apscheduler.triggers.combining import OrTrigger
from apscheduler.triggers.cron import CronTrigger

from graphfnd.errors import InputError
from graphfnd.ingest.tables.times import zone

_WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"]
_SHORTHANDS = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}


def trigger(expression: str, timezone: str) -> BaseTrigger:
    try:
        minute, hour, day, month, weekday = _SHORTHANDS.get(expression, expression).lower().split()
        times = {"minute": minute, "hour": hour, "month": month, "timezone": zone(timezone)}
        if day.startswith("*") or weekday.startswith("*"):
            return CronTrigger(day=day, day_of_week=_named(weekday), **times)
        return OrTrigger([CronTrigger(day=day, **times), CronTrigger(day_of_week=_named(weekday), **times)])
    except ValueError:
        raise InputError(
            f"{expression!r} is not a cron expression. Write five fields, such as '30 6 * * 1-5'."
        ) from None


def _named(weekdays: str) -> str:
    numeric = re.sub(
        "[a-z]+",
        lambda name: str(_WEEKDAYS.index(name[0])),
        weekdays.replace("-sun", "-7").replace("*", "0-6"),
    )
    days: set[int] = set()
    for part in numeric.split(","):
        found = re.fullmatch(r"([0-7])(?:-([0-7]))?(?:/(\d+))?", part)
        if not found:
            raise ValueError(part)
        days.update(range(int(found[1]), int(found[2] or (6 if found[3] else found[1])) + 1, int(found[3] or 1)))
    return ",".join(sorted({_WEEKDAYS[day % 7] for day in days}))
