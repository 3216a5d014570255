"""Telling a webhook about stories over the threshold, once each."""

import hashlib
import os
import time
from typing import Any

import httpx
import polars as pl

from graphfnd.jobs.report import COLUMNS
from graphfnd.settings import Webhook
from graphfnd.store import runs
from graphfnd.store.base import Store

WAITS = (0, 1, 4)  # seconds before each attempt

_TRY_AGAIN = {408, 425, 429}


def alert(store: Store, webhook: Webhook, run: runs.Run, listed: pl.DataFrame) -> None:
    """What cannot be delivered is tried again by the next run, with the same key. The address may hold
    a secret, so no message repeats it."""
    if not (url := os.environ.get(webhook.url_env)):
        run.errors.append(f"The webhook's address is missing. Set {webhook.url_env}.")
        return
    with store.reading() as session:
        sent = runs.sent_alerts(session)
    delivered: list[str] = []
    try:
        with httpx.Client(timeout=10) as client:
            for story in listed.filter(pl.col("p_fake") >= webhook.threshold).select(COLUMNS).iter_rows(named=True):
                key = hashlib.sha256(f"{run.name}\n{story['namespace']}:{story['id']}".encode()).hexdigest()[:32]
                if key in sent:
                    continue
                failure, may_go_on = _post(client, url, key, story | {"job": run.name, "key": key})
                if failure is None:
                    delivered.append(key)
                    continue
                run.errors.append(f"The webhook failed for {story['id']} ({failure}); the next run tries again.")
                if not may_go_on:
                    break
    finally:
        run.counts["alerts"] += len(delivered)
        if delivered:
            with store.writing() as session:
                runs.add_alerts(session, delivered)


def _post(client: httpx.Client, url: str, key: str, payload: dict[str, Any]) -> tuple[str | None, bool]:
    """Why it failed, if it did, and whether other alerts are still worth trying."""
    for wait in WAITS:
        time.sleep(wait)
        try:
            response = client.post(url, json=payload, headers={"Idempotency-Key": key})
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            failure = type(error).__name__
            continue
        if response.is_success:
            return None, True
        failure = f"status {response.status_code}"
        if not response.is_server_error and response.status_code not in _TRY_AGAIN:
            return failure, response.status_code in (400, 413, 422)
    return failure, False
