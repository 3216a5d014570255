"""SVG drawings of the graph. They load nothing, so they open offline."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from graphfnd import pages
from graphfnd.graph import UNLABELLED, Graph
from graphfnd.records import bare_id, headline

_SHARERS = 30
_STORIES = 48
_STEPS = 60
_UNITS = (("days", 86_400), ("hours", 3_600), ("minutes", 60))


def overlap(pairs: pl.DataFrame, link: Callable[[str, str], str] | None = None) -> str:
    """A grid of the domains, darker where more of the smaller one's accounts are in the other too.
    `link` gives the address that a pair's cell opens."""
    names = sorted({*pairs["domain"], *pairs["other"]})
    cells = [
        {"row": names.index(row), "column": names.index(column), "link": link and link(row, column)} | pair
        for pair in pairs.to_dicts()
        for row, column in ((pair["domain"], pair["other"]), (pair["other"], pair["domain"]))
    ]
    return pages.render("drawings/overlap.svg", names=names, cells=cells, darkest=pairs["share_of_smaller"].max() or 1)


def sharer_network(graph: Graph, row: int) -> str:
    """The story, its sharers with the longest records around it, and outside them their checked stories."""
    checked = np.flatnonzero((graph.labels != UNLABELLED) & (np.arange(len(graph)) != row))
    sharers = graph.shares[[row]].indices
    history = graph.shares[:, sharers][checked].tocsc()
    records = history.sum(axis=0)
    shown = np.argsort(-records, kind="stable")[:_SHARERS]
    links = history[:, shown].toarray() > 0  # checked stories × shown sharers
    fake = graph.labels[checked] @ links.astype(int)
    around = np.argsort((fake + 0.5) / (records[shown] + 1), kind="stable")
    shown, links, fake = shown[around], links[:, around], fake[around]
    angles = np.arange(len(shown)) * 2 * math.pi / max(1, len(shown))
    users = [
        {"name": name or bare_id(key), "fake": int(fakes), "real": int(record - fakes)} | _at(angle, 120)
        for (key, name), fakes, record, angle in zip(
            graph.users.select("key", "name")[sharers[shown]].rows(),
            fake,
            records[shown],
            angles,
            strict=True,
        )
    ]

    # Each sharer's most widely shared story first, so that nobody with a record stands unlinked.
    popularity = links.sum(1)
    own_best = (links * popularity[:, None]).argmax(0) if len(checked) else []
    wanted = dict.fromkeys([*own_best, *np.argsort(-popularity, kind="stable")[:_STORIES]])
    picked = np.array([place for place in wanted if popularity[place]][:_STORIES], int)
    picked = picked[np.argsort(np.angle(links[picked] @ np.exp(1j * angles)) % (2 * math.pi), kind="stable")]
    titles = graph.stories[checked[picked]].select(pl.coalesce(headline(), "id")).to_series()
    stories = [
        {
            "headline": title,
            "is_fake": graph.labels[checked[place]] == 1,
            "sharers": np.flatnonzero(links[place]).tolist(),
        }
        | _at(number * 2 * math.pi / len(picked), 215)
        for number, (place, title) in enumerate(zip(picked, titles, strict=True))
    ]
    return pages.render(
        "drawings/network.svg", users=users, stories=stories, total=len(sharers), crowded=links[picked].sum() > 150
    )


def spread(times: pl.Series) -> str | None:
    """Engagements so far against time since the first, up to the moment that 95% had happened."""
    delays = np.sort(times.drop_nulls().to_numpy())
    if len(delays) < 2 or delays[0] == delays[-1]:
        return None
    delays = delays - delays[0]
    span = max(60, int(np.quantile(delays, 0.95, method="higher")))
    unit, seconds = next((unit for unit in _UNITS if span >= 3 * unit[1]), _UNITS[-1])
    counts = np.searchsorted(delays, np.linspace(0, span, _STEPS + 1), "right")
    return pages.render("drawings/spread.svg", counts=counts.tolist(), span=span / seconds, unit=unit)


def _at(angle: float, radius: float) -> dict[str, Any]:
    return {"x": round(radius * math.sin(angle), 1), "y": round(-radius * math.cos(angle), 1)}
