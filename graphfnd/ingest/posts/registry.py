"""The platforms, and telling whose a JSON value or a table is."""

from collections.abc import Iterator
from typing import Any

from graphfnd.ingest.posts import bluesky, crowdtangle, mastodon, reddit, table, x_v1, x_v2, x_web
from graphfnd.ingest.posts.platform import Json, Platform
from graphfnd.ingest.tables.header import Wanted

PLATFORMS = (
    x_v1.PLATFORM,
    x_v2.PLATFORM,
    x_web.PLATFORM,
    bluesky.PLATFORM,
    mastodon.PLATFORM,
    reddit.PLATFORM,
    crowdtangle.PLATFORM,
    table.PLATFORM,
)
BY_SHAPE = {platform.table: platform for platform in PLATFORMS if platform.table}
TABLES = Wanted(
    list(BY_SHAPE),
    lambda names, options, _: next((shape for shape in BY_SHAPE if not shape.lacking(names, options)), table.TABLE),
)


def recognised(value: Any) -> Iterator[tuple[Platform, Json]]:
    """The platforms' objects in `value`, however a collector or an API has wrapped them."""
    if isinstance(value, dict):
        for platform in PLATFORMS:
            if platform.fits(value):
                yield platform, value
                return
        value = list(value.values())
    for inner in value if isinstance(value, list) else ():
        if isinstance(inner, dict | list):
            yield from recognised(inner)


def own_hosts(namespace: str) -> set[str]:
    """A table that names no platform may be any one's."""
    own = [platform for platform in PLATFORMS if platform.namespace == namespace and platform is not table.PLATFORM]
    return {host for platform in own or PLATFORMS for host in platform.own_hosts}
