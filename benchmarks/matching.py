"""Matching stories with 200,000 fact-checks, against encoding those stories."""

import csv
import os
from unittest import mock

import numpy as np
import polars as pl

from benchmarks.timing import loaded, seconds
from graphfnd import Project
from graphfnd.encode import likeness
from graphfnd.encode.pretrained import TextModel
from graphfnd.project import workspace_of
from graphfnd.workflows import matching

_CHECKS, _STORIES = 200_000, 2_000


def many_checks(data, scratch):
    """Each fact-check joins halves of two of CLEF's. To spare an hour, its vector is the sum of theirs."""
    with (data / "factchecks/clef2020/verified_claims.docs.tsv").open(encoding="utf-8", newline="") as file:
        real = likeness.plain([f"{claim}\n{title}" for _, claim, title in list(csv.reader(file, delimiter="\t"))[1:]])
    texts = "MATCH (n:News) RETURN n.id AS id, n.text AS text ORDER BY id"
    stories = pl.from_pandas(loaded(data, scratch, "pheme-veracity").query(cypher=texts)).sample(_STORIES, seed=0)
    stories.write_csv(scratch / "stories.csv")
    (project := Project(scratch / "checks")).ingest("table", scratch / "stories.csv")
    space = workspace_of(project)
    model = TextModel(space.encoder, likeness.LEAD_TOKENS)
    vectors, words = space.encoders.texts(real.to_list(), model), [text.split() for text in real]
    pairs = np.random.default_rng(0).integers(len(real), size=(_CHECKS, 2))
    made = {" ".join(words[a][: len(words[a]) // 2] + words[b][len(words[b]) // 2 :]): (a, b) for a, b in pairs}
    pl.DataFrame({"claim": list(made)}).write_csv(scratch / "checks.csv")
    project.ingest("factchecks", scratch / "checks.csv")
    (scratch / "one.csv").write_text("claim\nOne more claim has been checked\n")

    with mock.patch.dict(os.environ, GRAPHFND_CACHE=str(scratch / "cache")):
        space.encoders.texts(["Warming up"], model)
        encoding = seconds(lambda: space.encoders.texts(likeness.plain(stories["text"]).to_list(), model))
        likeness.Leads.of(pl.Series(["Warming up"]), space.encoder, space.encoders)
        (project.folder / "graphfnd.toml").write_text("reranker = ''\n")
        with mock.patch(
            "graphfnd.encode.encoders._encode_texts",
            lambda texts, *_: np.stack([vectors[list(made.get(text, (0, 1)))].sum(0) for text in texts]),
        ):
            Project(project.folder).match("Warming up")
        times = {"alone": seconds(Project(project.folder).match, 2)}
        (project.folder / "graphfnd.toml").unlink()
        Project(project.folder).match(next(iter(made)))
        keys, space = "own:" + stories["id"], workspace_of(Project(project.folder))
        project.ingest("factchecks", scratch / "one.csv")  # So that all are due again.
        times["as a job does"] = seconds(lambda: matching.refresh(space, keys))
        times["with the cross-encoder"] = seconds(Project(project.folder).match)
    for how, time in times.items():
        print(f"Match {_STORIES:,} stories, {how}: {time:.1f} s, {time / encoding:.2f} of encoding ({encoding:.1f} s)")
