"""Ways of collecting that give the label away to any detector, and that training cannot leave out."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from graphfnd.evaluate.metrics import ALL_DOMAINS, domain_masks
from graphfnd.graph import Array, Graph
from graphfnd.records import FAKE, REAL, bare_id

_LEAST_PER_CLASS = 10
_NEARLY_ALL, _HARDLY_ANY = 0.8, 0.05


def giveaways(graph: Graph) -> Iterator[str]:
    rows, posts = graph.labelled, graph.keeping(pl.col("kind") == "post").shares
    scopes = {name: rows[mask] for name, mask in domain_masks(graph.domains[rows]).items()}
    named = set()
    for domain, own in scopes.items():
        real, fake = (own[graph.labels[own] == label] for label in (0, 1))
        if min(len(real), len(fake)) < _LEAST_PER_CLASS or not posts.nnz:
            continue
        shares = {REAL: posts[real].sum(axis=0) / len(real), FAKE: posts[fake].sum(axis=0) / len(fake)}
        for label, other in ((REAL, FAKE), (FAKE, REAL)):
            user = int(np.argmax(np.where(shares[other] <= _HARDLY_ANY, shares[label], 0)))
            if shares[label][user] >= _NEARLY_ALL and shares[other][user] <= _HARDLY_ANY and user not in named:
                named.add(user)
                where = "" if domain == ALL_DOMAINS or len(scopes) == 1 else f" in {domain}"
                yield (
                    f"One account, {bare_id(graph.users['key'][user])}, posted {shares[label][user]:.0%} of the "
                    f"{label} stories{where} and {shares[other][user]:.0%} of the {other}. "
                    "A detector may learn only to know it."
                )
    domains = [own for name, own in scopes.items() if name != ALL_DOMAINS and len(own) >= _LEAST_PER_CLASS / 2]
    pure = [own for own in domains if min(share := graph.labels[own].mean(), 1 - share) <= _HARDLY_ANY]
    if len(pure) > 1 and len(set(graph.labels[rows])) > 1 and sum(map(len, pure)) >= _NEARLY_ALL * len(rows):
        which = "Each domain holds" if len(pure) == len(domains) else f"{len(pure)} of {len(domains)} domains hold"
        yield f"{which} one class only, which gives the label away. Merge those that only name a source."


def first_posters(graph: Graph) -> Array:
    """A user's row for each story; -1 where nobody posted it, or one who was first on no other."""
    posts = (
        graph.engagements.filter(pl.col("kind") == "post")
        .sort("at", "user", nulls_last=True)
        .unique("story", keep="first")
    )
    posts = posts.filter(pl.col("user").is_duplicated())
    users = np.full(len(graph), -1)
    users[posts["story"].to_numpy()] = posts["user"].to_numpy()
    return users
