"""Telling a job's receivers about the claims over their thresholds, once each."""

import hashlib
import os
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import polars as pl

from graphfnd.errors import InputError
from graphfnd.jobs import notify, webhook
from graphfnd.jobs.delivery import Failure, Send
from graphfnd.jobs.report import COLUMNS
from graphfnd.records import CLAIM
from graphfnd.settings import Job, Receiver
from graphfnd.store import questions
from graphfnd.store.alerts import Ledger
from graphfnd.store.base import Store
from graphfnd.store.runs import Run

_REFUSALS = 3  # of one story before it is given up; and as many stories, with none taken, blame the receiver
_SECONDS_PER_RUN = 300  # for each receiver
_LONGEST_PAUSE = 86_400


def send(store: Store, job: Job, run: Run, scored: pl.DataFrame) -> None:
    """`scored` holds the unchecked stories, in rank order, and says which are `quiet`."""
    # The first part is what sets a receiver's keys apart.
    receivers = [(f"{run.name}\n{receiver.url_env}", receiver, notify.connected) for receiver in job.notify]
    if job.webhook:
        receivers.insert(0, (f"{run.name}", job.webhook, webhook.connected))
    ledger = Ledger(store)
    for scope, receiver, connected in receivers:
        outbox = _Outbox(ledger, run, scope, receiver)
        outbox.deliver(outbox.due(store, scored), connected)


@dataclass
class _Outbox:
    ledger: Ledger
    run: Run
    scope: str
    receiver: Receiver

    def due(self, store: Store, scored: pl.DataFrame) -> list[dict[str, Any]]:
        """One for each claim. An alert stays owed when its story goes quiet. Those that have failed go last, and so
        block no other."""
        times = self.ledger.times
        over = scored.filter(pl.col("p_fake") >= self.receiver.threshold, "has_text", questions.IS_WAITING)
        of_those_claims = scored.filter(pl.col("claim").is_in(over["claim"].implode())).select("key", "claim")
        told = {claim for story, claim in of_those_claims.rows() if times(self._key(story), "delivered")}
        keys: dict[str, str] = {}
        # A story whose alert has been tried speaks for its claim, so that a retry has the same key.
        for story, claim, is_quiet in sorted(
            over.select("key", CLAIM.alias("group"), "quiet").rows(),
            key=lambda row: not times(self._key(row[0]), "owed"),
        ):
            key = self._key(story)
            is_done = claim in told or times(key, "delivered") or len(times(key, "refused")) >= _REFUSALS
            if not is_done and (times(key, "owed") or not is_quiet):
                keys[story] = key
                told.add(claim)
        self.ledger.add([key for key in keys.values() if not times(key, "owed")], "owed")
        with store.reading() as session:
            stories = questions.described(session, over.filter(pl.col("key").is_in(list(keys))))
        alerts = [
            {column: story[column] for column in COLUMNS} | {"job": self.run.name, "key": keys[story["key"]]}
            for story in stories.iter_rows(named=True)
        ]
        return sorted(alerts, key=lambda alert: len(times(alert["key"], "failed")))

    def deliver(self, alerts: list[dict[str, Any]], connected: Callable[[str], AbstractContextManager[Send]]) -> None:
        self.run.counts["alerts"] += 0
        if not (address := os.environ.get(self.receiver.url_env)):
            self._report_waiting(alerts, "that variable is not set")
        elif alerts and (until := max(self.ledger.times(self._key(""), "paused"), default=0)) > time.time():
            self._report_waiting(alerts, f"it asked for a pause until {datetime.fromtimestamp(until, UTC):%F %R} UTC")
        else:
            try:
                with connected(address) as send:
                    self._send_each(alerts, send)
            except InputError as error:
                self._report_waiting(alerts, str(error))

    def _send_each(self, alerts: list[dict[str, Any]], send: Send) -> None:
        refused, taken, deadline = [], 0, time.monotonic() + _SECONDS_PER_RUN
        for place, alert in enumerate(alerts):
            if time.monotonic() > deadline:
                self._report_waiting(alerts[place:], f"a run gives it {_SECONDS_PER_RUN} s")
                break
            if (failure := send(alert)) is None:
                self.ledger.add([alert["key"]], "delivered")
                self.run.counts["alerts"] += 1
                taken += 1
            elif failure.is_refusal:
                refused.append((alert, failure))
            else:
                self.ledger.add([alert["key"]], "failed")
                if failure.retry_after > 0:
                    self.ledger.add([self._key("")], "paused", time.time() + min(failure.retry_after, _LONGEST_PAUSE))
                self._report_waiting(alerts[place:], failure.reason)
                break
        if len(refused) >= _REFUSALS and not taken:
            self._report_waiting([alert for alert, _ in refused], f"{refused[0][1].reason} for all; check the address")
        else:
            self._record_refusals(refused)

    def _record_refusals(self, refused: list[tuple[dict[str, Any], Failure]]) -> None:
        self.ledger.add([alert["key"] for alert, _ in refused], "refused")
        for alert, failure in refused:
            is_last = len(self.ledger.times(alert["key"], "refused")) >= _REFUSALS
            self.run.errors.append(
                f"{self.receiver.url_env} refused the alert for {alert['id']} ({failure.reason}); "
                + ("it is given up." if is_last else "the next run tries again.")
            )

    def _report_waiting(self, alerts: list[dict[str, Any]], reason: str) -> None:
        self.run.errors.append(
            f"Alerts to {self.receiver.url_env} are held up ({reason}). Waiting for a later run: {len(alerts):,}."
        )

    def _key(self, story: str) -> str:
        return hashlib.sha256(f"{self.scope}\n{story}".encode()).hexdigest()[:32]
