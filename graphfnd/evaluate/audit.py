"""Shortcuts in the data: how well the label follows from things that say nothing about truth."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from graphfnd.evaluate.giveaways import first_posters, giveaways
from graphfnd.evaluate.metrics import domain_masks
from graphfnd.evaluate.presence import lopsided, presence
from graphfnd.evaluate.splits import copy_groups, folds
from graphfnd.graph import Array, Graph
from graphfnd.records import bare_id, headline

_FOLDS = 5
_LEAST_PER_CLASS = 10
_SHORTCUT = 0.7  # balanced accuracy; guessing gives 0.5
_IDS_SHOWN = 10


def shortcuts(graph: Graph) -> pl.DataFrame:
    """For each clue and domain, the cross-validated accuracy of a guess from that clue alone."""
    rows, clues = graph.labelled, _clues(graph)
    found = []
    for domain, mask in domain_masks(graph.domains[rows]).items():
        own, labels = rows[mask], graph.labels[rows[mask]]
        if np.bincount(labels, minlength=2).min() < _LEAST_PER_CLASS:
            continue
        fold = folds(graph, own, _FOLDS, seed=0, copies_together=False)
        for name, clue in clues.items():
            right = _guesses(clue[own], labels, fold) == labels
            balanced = (right[labels == 1].mean() + right[labels == 0].mean()) / 2
            found.append((name, domain, len(own), right.mean(), max(labels.mean(), 1 - labels.mean()), balanced))
    columns = ["clue", "domain", "stories", "accuracy", "majority", "balanced_accuracy"]
    table = pl.DataFrame(found, schema=columns, orient="row").cast({"balanced_accuracy": pl.Float64})
    return table.with_columns(shortcut=pl.col("balanced_accuracy") >= _SHORTCUT).sort(
        "balanced_accuracy", descending=True
    )


def copies(graph: Graph, conflicting: list[str]) -> pl.DataFrame:
    """Groups of stories with the same text or picture, and single stories filed under both labels."""
    stories = graph.stories.select(
        "id",
        "key",
        headline=headline(),
        text=copy_groups(graph, by_picture=False),
        picture="image",
        label=graph.labels,
    )
    summary: dict[str, Any] = {
        "stories": pl.len(),
        "fake": (pl.col("label") == 1).sum(),
        "real": (pl.col("label") == 0).sum(),
        "ids": pl.col("id").head(_IDS_SHOWN).str.join(" "),
        "headline": pl.first("headline"),
    }
    kinds = [
        stories.drop_nulls(trait)
        .group_by(trait)
        .agg(**summary)
        .filter(pl.col("stories") > 1)
        .with_columns(kind=pl.lit(f"same {trait}"))
        for trait in ("text", "picture")
    ]
    both = stories.filter(pl.col("key").is_in(conflicting)).group_by("key").agg(**summary)
    table = pl.concat(part.select("kind", *summary) for part in (*kinds, both.with_columns(kind=pl.lit("both labels"))))
    torn = (pl.col("kind") == "both labels") | (pl.min_horizontal("fake", "real") > 0)
    return table.with_columns(conflict=torn).sort("conflict", "stories", "ids", descending=[True, True, False])


def findings(graph: Graph, clues: pl.DataFrame, groups: pl.DataFrame) -> Iterator[str]:
    for row in clues.filter("shortcut").unique("clue", keep="first", maintain_order=True).iter_rows(named=True):
        yield (
            f"The {row['clue']} alone gives {row['accuracy']:.0%} accuracy in {row['domain']}, "
            f"where the majority class gives {row['majority']:.0%}."
        )
    yield from giveaways(graph)
    if (strays := graph.engagements.filter(graph.is_stray).sort("at")).height:
        story, user, at = strays.select("story", "user", pl.from_epoch("at").dt.date()).row(0)
        yield (
            f"{strays.height:,} engagements are from over 30 days before their story was published, such as "
            f"{bare_id(graph.users['key'][user])}'s with {graph.stories['id'][story]} on {at}. "
            "Splits by time ignore them."
        )
    yield from (f"{gap}; the default detector leaves that out." for gap in lopsided(graph))
    for (kind,), same in groups.group_by("kind", maintain_order=True):
        if kind == "both labels":
            yield f"{same.height:,} stories are filed under both labels and count as unlabelled."
        else:
            yield (
                f"{same['stories'].sum():,} stories fall in {same.height:,} groups with the {kind}; "
                f"{same['conflict'].sum():,} of the groups carry both labels."
            )


def _clues(graph: Graph) -> dict[str, Array]:
    """Numbers are guessed from by thresholds, and words by the majority among equal ones."""
    stories = graph.stories
    has = presence(graph) | {
        name: stories[name].is_not_null().to_numpy() for name in ("title", "text", "url", "published_at")
    }
    host = pl.col("url").str.to_lowercase().str.extract(r"^(?:\w+://)?(?:www\.)?([^/:?#]+)").fill_null("")
    by_length = stories.select(pl.struct(pl.col("id").str.len_chars().alias("length"), "id").rank("dense"))
    return {
        "id": by_length.to_series().to_numpy().astype(float),
        "id's letters": stories["id"].str.replace_all(r"\d+", "0").to_numpy(),
        "date": graph.started_at.fill_null(0).to_numpy().astype(float) / 86_400,
        "domain": graph.domains,
        "first poster": first_posters(graph).astype(str),
        "URL host": stories.select(host).to_series().to_numpy(),
        "set of missing fields": (2 ** np.arange(len(has)) @ np.array(list(has.values()))).astype(str),
    }


def _guesses(clue: Array, labels: Array, fold: Array) -> Array:
    from sklearn.tree import DecisionTreeClassifier

    guesses = np.zeros(len(labels), int)
    value = np.unique(clue, return_inverse=True)[1]
    for number in np.unique(fold):
        known, asked = fold != number, fold == number
        if clue.dtype.kind == "f":
            tree = DecisionTreeClassifier(max_leaf_nodes=16, min_samples_leaf=5, random_state=0)
            guesses[asked] = tree.fit(value[known, None], labels[known]).predict(value[asked, None])
        else:
            votes = np.bincount(value[known], 2.0 * labels[known] - 1, value.max() + 1)
            guesses[asked] = votes[value[asked]] + labels[known].mean() - 0.5 > 0
    return guesses
