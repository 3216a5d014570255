"""Posting an alert as plain JSON."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any

import httpx

from graphfnd.jobs.delivery import ANSWER_SECONDS, Failure, Send, in_time

WAITS = (1, 4)  # seconds before each further attempt

_LONGEST_WAIT = 30  # A receiver that asks for more is left to a later run.


@contextmanager
def connected(address: str) -> Iterator[Send]:
    with httpx.Client(timeout=ANSWER_SECONDS) as client:
        yield partial(_send, client, address)


def _send(client: httpx.Client, address: str, alert: dict[str, Any]) -> Failure | None:
    attempt = partial(_post, client, address, alert)
    for wait in WAITS:
        failure = in_time(attempt)
        if failure is None or not failure.may_pass or failure.retry_after > _LONGEST_WAIT:
            return failure
        time.sleep(max(wait, failure.retry_after))
    return in_time(attempt)


def _post(client: httpx.Client, address: str, alert: dict[str, Any]) -> Failure | None:
    """The status says it all, so the answer's body is never read."""
    with client.stream("POST", address, json=alert, headers={"Idempotency-Key": alert["key"]}) as response:
        if response.is_success:
            return None
        status = response.status_code
        return Failure(f"status {status}", status, _seconds(response.headers.get("Retry-After", "")))


def _seconds(retry_after: str) -> float:
    if retry_after.isdecimal():
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return 0
