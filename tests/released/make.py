"""Makes format-1.tar.xz: a made-up project on each engine, with its backup, splits and scores.

Run it in a checkout of the release, 474b19a, with `python -c "$(cat THIS_FILE)" OUTPUT.tar.xz`.
"""

import json
import os
import shutil
import string
import sys
import tarfile
import tempfile
from contextlib import chdir
from pathlib import Path

import polars as pl
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from graphfnd import Project, sample
from tests import neo4j_server
from tests.helpers import QUICK, contents, load, picture

TABLES = ("forgotten", "stories", "users", "engagements", "follows", "verdicts", "runs", "scores", "alerts")
SMALL = {"mmht": QUICK["mmht"] | {"width": 16}, "adose": QUICK["adose"] | {"width": 8}, "fusion": {}}


def encoder():
    letters = string.ascii_lowercase
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    BertTokenizer({token: number for number, token in enumerate(tokens)}).save_pretrained("encoder")
    shape = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(tokens), **shape)).save_pretrained("encoder")


def fill(name, uri, models):
    Path(name).mkdir()
    Path(name, "graphfnd.toml").write_text("encoder = 'encoder'\n[jobs.daily]\n")
    project = Project(name, uri)
    news, shares = sample.make(stories=160, users=150, sharers=5, seed=3)
    load(project, news.with_columns(label=pl.when(pl.int_range(pl.len()) < 140).then("label")), shares)
    load(project, [{"id": "shown", "text": "With a picture", "image": str(picture(Path("a.jpg").absolute()))}])
    project.forget("account-0")
    for id, label in ((140, "fake"), (141, "unsure"), (142, "real"), (142, "undo")):
        project.label(f"sample-{id}", label, by="ann")
    for model in models:
        project.train(model, settings=SMALL[model])
    project.train(holdout=0.2, target="storms", settings={"experts": "wording+replies+sharers+cascade"})
    scores = {model: project.detect(model=model) for model in reversed(project.models().model)}
    project.run_job("daily")
    expected = {
        "current": project.models().query("current").model.item(),
        "scores": {model: dict(zip(rows.id, rows.p_fake, strict=True)) for model, rows in scores.items()},
        "tables": contents(project, *TABLES),
    }
    Path(f"{name}.json").write_text(json.dumps(expected))
    shutil.rmtree(Path(name, "reports"))
    return project


output = Path(sys.argv[1]).absolute()
with tempfile.TemporaryDirectory(prefix="made-up-") as scratch, chdir(scratch), neo4j_server.running() as server:
    encoder()
    embedded = fill("embedded", None, SMALL)
    embedded.backup("backup.zip")
    embedded.evaluate(folds=2, settings={"experts": "wording"}, save_splits="splits.json")
    os.environ["NEO4J_PASSWORD"] = server.password
    fill("neo4j", server.uri, []).close()
    nodes = server.run("MATCH (n) RETURN id(n), labels(n)[0], properties(n)")
    edges = server.run("MATCH (a)-[e]->(b) RETURN id(a), id(b), type(e), properties(e)")
    Path("neo4j-graph.json").write_text(json.dumps({"nodes": nodes, "edges": edges}))
    with tarfile.open(output, "w:xz", preset=9) as archive:
        for path in sorted(Path().iterdir()):
            archive.add(path)
