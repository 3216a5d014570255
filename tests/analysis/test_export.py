import csv
import sys

import networkx
import polars as pl
import pytest
import torch
from torch_geometric.data import HeteroData

from tests.helpers import assert_refused, load, stories, write
from tests.ingest import layouts

NEWS = [
    {"id": "=1+1", "text": '@SUM(A1) <b>&"\x01', "domain": "d", "label": "fake"},
    {"id": "'-2", "text": "两", "domain": "e"},
]
SHARES = [
    {"news_id": "=1+1", "user_id": "ann", "at": 1_700_000_000},
    {"news_id": "''-2", "user_id": "ann"},
    {"news_id": "''-2", "user_id": "bo"},
]
EDGES = {("own:ann", "own:=1+1"), ("own:ann", "own:'-2"), ("own:bo", "own:'-2")}


@pytest.fixture
def loaded(either):
    load(either, [NEWS[0], NEWS[1] | {"id": "''-2"}], SHARES)
    return either


def test_tables_and_graphml(loaded, cli, tmp_path):
    for form in ("parquet", "csv", "graphml"):
        assert cli(loaded, "export", tmp_path / form, "--format", form).exit_code == 0
    assert set(pl.read_parquet(tmp_path / "parquet/engagements.parquet").select("user", "story").rows()) == EDGES
    graph = networkx.read_graphml(tmp_path / "graphml")
    assert set(graph.edges) == {(f"user:{user}", f"story:{story}") for user, story in EDGES}
    assert (graph.nodes["story:own:=1+1"]["text"], graph.nodes["story:own:=1+1"]["verdict"]) == (
        '@SUM(A1) <b>&" ',
        "fake",
    )
    assert_refused(cli(loaded, "export", tmp_path / "csv"), "already exists")

    with (tmp_path / "csv/stories.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert not any(cell.startswith(("=", "+", "-", "@")) for row in rows for cell in row.values())
    loaded.label(write(tmp_path / "labels.csv", "id,label\n" + "".join(f"{row['id']},real\n" for row in rows)))
    assert {id: story["label"] for id, story in stories(loaded).items()} == {"=1+1": "real", "'-2": "real"}


def test_pyg(loaded, tmp_path):
    loaded.export(tmp_path / "graph", "pyg")
    data = HeteroData.from_dict(torch.load(tmp_path / "graph", weights_only=True))
    assert data.validate()
    assert {(data["user"].key[user], data["news"].key[story]) for user, story in data["engaged"].edge_index.T} == EDGES
    assert dict(zip(data["news"].key, data["news"].y.tolist(), strict=True)) == {"own:=1+1": 1, "own:'-2": -1}


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="DGL has a working wheel only for Python 3.11")
def test_dgl(loaded, tmp_path):
    loaded.export(tmp_path / "out", "dgl")
    import dgl

    [graph], _ = dgl.load_graphs(str(tmp_path / "out/graph.bin"))
    users, news = (pl.read_parquet(tmp_path / f"out/{name}.parquet")["key"] for name in ("user", "news"))
    assert {
        (users[int(user)], news[int(story)]) for user, story in zip(*graph.edges(etype="engaged"), strict=True)
    } == EDGES


def test_pseudonyms_keep_the_structure_and_nothing_that_names_an_account(project, tmp_path, monkeypatch):
    def exported(name):
        project.export(tmp_path / name, "csv", pseudonymise=True)
        return pl.read_csv(tmp_path / name / "engagements.csv")

    project.ingest("fakenewsnet", layouts.crawl(tmp_path / "crawl"))
    project.label("politifact9", "real", by="reviewer-name")
    first = exported("first")
    assert first["user"].n_unique() == 2 and set(first["parent"].drop_nulls()) < set(first["post"])
    assert set(first["user"]) == set(pl.read_csv(tmp_path / "first/users.csv")["key"])
    everything = "".join(path.read_text() for path in (tmp_path / "first").iterdir())
    assert not [
        trace
        for trace in ("twitter", "politifact9", "user1", "Made up", "made-up", str(layouts.BIG), "reviewer-name")
        if trace in everything
    ]
    assert not set(first["user"]) & set(exported("second")["user"])
    monkeypatch.setenv("GRAPHFND_PSEUDONYM_KEY", "a shared secret")
    assert exported("third").equals(exported("fourth"))


@pytest.mark.parametrize("form", ["csv", "graphml"])
def test_a_pseudonymised_export_holds_no_id_or_address(project, tmp_path, form):
    post = "552783238415265793"
    traces = ["t.co/Ab1", "pic.twitter.com/xyz", "www.site.example", "ann@mail.example", "ann_k", "u/bo_r", post]
    text = f"RT @ann_k: 看http://t.co/Ab1这里 pic.twitter.com/xyz www.site.example ann@mail.example u/bo_r {post} ends"
    load(project, [{"id": post, "text": text, "label": "fake"}], [{"news_id": post, "user_id": "7", "post_id": post}])
    load(project, [{"id": post, "text": f"{text}!"}])
    project.label(post, "real", note="ann_k admits it", url="https://t.co/Ab1", rating="accurate")
    project.export(tmp_path / "out/graph", form, pseudonymise=True)
    everything = "".join(path.read_text("utf-8") for path in (tmp_path / "out").rglob("*") if path.is_file())
    assert not [trace for trace in traces if trace in everything] and "这里" in everything and "ends" in everything
    if form == "csv":
        keys = (pl.read_csv(tmp_path / f"out/graph/{name}.csv") for name in ("stories", "engagements", "verdicts"))
        assert len({*next(keys)["key"], *next(keys)["story"], *next(keys)["story"]}) == 1
