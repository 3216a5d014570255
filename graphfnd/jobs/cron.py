"""When a cron expression is next due. cronsim follows Debian's cron, also when the clocks change."""

from datetime import UTC, datetime

from cronsim import CronSim, CronSimError

from graphfnd.errors import InputError
from graphfnd.ingest.tables.times import zone

_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


def next_time(expression: str, timezone: str, after: datetime) -> datetime:
    """In UTC, because Python compares two times of one zone by what the clock shows."""
    fields = _SHORTHANDS.get(written := expression.strip().lower(), written).replace("-sun", "-7")
    try:
        if len(fields.split()) != 5:
            raise CronSimError("Wrong number of fields")
        times = (time.astimezone(UTC) for time in CronSim(fields, after.astimezone(zone(timezone))))
        # Asked during a repeated hour, cronsim may answer with a time in the first of the two.
        return next(time for time in times if time > after)
    except (CronSimError, StopIteration) as error:
        raise InputError(
            f"{expression!r} is not a cron expression ({str(error).lower() or 'it is never due'}). "
            "Write five fields, such as '30 6 * * 1-5'."
        ) from None
