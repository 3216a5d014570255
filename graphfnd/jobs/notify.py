"""Sending an alert to a chat or a mailbox, through Apprise."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from graphfnd.errors import InputError
from graphfnd.jobs.delivery import Failure, Send, in_time

if TYPE_CHECKING:
    from apprise import Apprise

# What some service reads as a mention, a link, an emoji or a style. None does so with an underscore inside a word.
_MARKUP = re.compile(r"[@#<>\[\]*~`|\\]|:(?=\S)|(?<![a-zA-Z0-9])_|_(?![a-zA-Z0-9])")
_UNSEEN = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
_TO_FULL_WIDTH = ord("＠") - ord("@")
_LONGEST_LINK = 500  # Teams takes 1,000 characters in all.


@contextmanager
def connected(address: str) -> Iterator[Send]:
    from apprise import Apprise, AppriseAsset

    logging.getLogger("apprise").propagate = False  # It quotes an address that it cannot read.
    # Without threads and timeouts of its own. A redirect would turn the POST into a GET that seems to succeed.
    asset = AppriseAsset(app_id="graphfnd", async_mode=False, service_timeout=0, http_redirects=False)
    asset.image_url_mask = asset.image_url_logo = ""
    if not (service := Apprise(asset=asset)).add(address) or len(service) != 1:
        raise InputError("it does not hold one address that Apprise knows; docs/jobs.md shows some")
    yield lambda alert: in_time(partial(_send, service, alert))


def _send(service: "Apprise", alert: dict[str, Any]) -> Failure | None:
    title = f"Likely fake ({alert['p_fake']:.0%}), from the job {_inert(alert['job'])}"
    facts = [f"Story {alert['id']}", alert["domain"], f"{alert['sharers'] or 0:,} sharers", alert["caution"]]
    lines = [f"“{_inert(alert['headline'] or '')}”", _inert(", ".join(filter(None, facts))), _link(alert["url"] or "")]
    with service.notify("\n".join(filter(None, lines)), title, body_format="text") as result:
        if result:
            return None
        # Only the status is taken from Apprise's log, whose words may quote the address.
        found = re.search(r"error=(\d{3})\b", " ".join(entry.message for entry in result.logs()))
    return Failure(f"status {found[1]}", int(found[1])) if found else Failure("not reached, or not let in")


def _inert(text: str) -> str:
    """On one line, with markup as its full-width twin: each service escapes differently, and some not at all."""
    return _MARKUP.sub(lambda found: chr(ord(found[0]) + _TO_FULL_WIDTH), _UNSEEN.sub(" ", text).strip())


def _link(url: str) -> str:
    if not (found := re.fullmatch(r"(https?://[a-z0-9.-]+(?::\d+)?)([/?#].*)?", url, re.IGNORECASE)):
        return ""
    link = found[1] + quote(found[2] or "", safe="/?#&=%+,;").replace("_", "%5F").replace("~", "%7E")
    return link if len(link) <= _LONGEST_LINK else ""
