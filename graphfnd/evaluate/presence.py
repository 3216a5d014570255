"""Which fields a story comes with. A collection that gives a field for one class only gives the label away."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from graphfnd.graph import Array, Graph

EVERY_DOMAIN = "*"
_LEAST_PER_CLASS = 10
_ALMOST_NEVER, _USUALLY = 0.05, 0.5


def presence(graph: Graph) -> dict[str, Array]:
    """For each field that a detector could notice, whether each story has it."""

    def engaged(rows: pl.Series | Array) -> Array:
        return np.bincount(graph.engagements["story"].filter(rows), minlength=len(graph)) > 0

    has_profile = graph.users["followers"].is_not_null().gather(graph.engagements["user"])
    return {
        "sharers": graph.sharer_counts > 0,
        "engagement times": engaged(graph.engagements["at"].is_not_null()),
        "reply texts": engaged(graph.engagements["text"].is_not_null()),
        "profiles": engaged(has_profile),
        "picture": graph.stories["image"].is_not_null().to_numpy(),
    }


@dataclass(frozen=True)
class Lopsided:
    field: str
    domain: str
    of_fake: float
    of_real: float

    def __str__(self) -> str:
        where = "" if self.domain == EVERY_DOMAIN else f" in {self.domain or 'no domain'}"
        return f"{self.of_fake:.0%} of fake and {self.of_real:.0%} of real stories{where} come with {self.field}"


def lopsided(graph: Graph) -> list[Lopsided]:
    """The fields that one class usually has and the other almost never, overall or within a domain."""
    found = []
    scopes = {name: graph.domains == name for name in sorted(set(graph.domains[graph.labelled].tolist()))}
    for field, present in presence(graph).items():
        for domain, scope in ({EVERY_DOMAIN: np.ones(len(graph), bool)} | scopes).items():
            fake, real = (present[scope & (graph.labels == label)] for label in (1, 0))
            if min(len(fake), len(real)) < _LEAST_PER_CLASS:
                continue
            shares = float(fake.mean()), float(real.mean())
            if min(shares) <= _ALMOST_NEVER and max(shares) >= _USUALLY:
                found.append(Lopsided(field, domain, *shares))
                if domain == EVERY_DOMAIN:
                    break
    return found


def without(graph: Graph, fields: list[Lopsided]) -> Graph:
    """The graph as if those fields had never been collected."""
    for gap in fields:
        in_scope = pl.lit(pl.Series((graph.domains == gap.domain) | (gap.domain == EVERY_DOMAIN)))
        elsewhere = ~in_scope.gather(pl.col("story"))
        if gap.field == "sharers":
            graph = graph.keeping(elsewhere)
        elif gap.field == "picture":
            graph = replace(graph, stories=graph.stories.with_columns(image=pl.when(~in_scope).then("image")))
        elif gap.field == "profiles":
            touched = pl.int_range(pl.len()).is_in(
                graph.engagements.filter(~elsewhere)["user"].cast(pl.Int64).implode()
            )
            graph = replace(graph, users=graph.users.with_columns(pl.when(~touched).then(pl.exclude("key"))))
        else:
            column = "at" if gap.field == "engagement times" else "text"
            graph = replace(graph, engagements=graph.engagements.with_columns(pl.when(elsewhere).then(column)))
    return graph
