"""What every detector must do."""

import hashlib
import json
import shutil

import numpy as np
import polars as pl
import pytest

from graphfnd import Project
from graphfnd.detect.registry import DETECTORS, detector_class
from graphfnd.detect.scoring import score_table
from graphfnd.errors import ModelError
from graphfnd.project import workspace_of
from graphfnd.store import graphs
from tests.helpers import QUICK, load, load_sample, sample

pytestmark = pytest.mark.parametrize("model", DETECTORS)

UNLABELLED = pl.int_range(pl.len()) >= 200


@pytest.fixture(scope="module")
def trained_once():
    return {}


@pytest.fixture
def trained(new_project, model, trained_once, tmp_path_factory):
    """A copy of the sample's project, with a model that was trained with a holdout of 0.2 and seed 0."""
    project = new_project()
    if model in trained_once:
        shutil.copytree(trained_once[model], project.folder, dirs_exist_ok=True)
    else:
        load_sample(project)
        project.train(model, holdout=0.2, settings=QUICK[model])
        trained_once[model] = shutil.copytree(project.folder, tmp_path_factory.mktemp(model) / "project")
    return project


@pytest.fixture(params=["embedded", "neo4j"])
def trained_on_either(request, new_project, model):
    if request.param == "embedded":
        return request.getfixturevalue("trained")
    load_sample(project := new_project(request.getfixturevalue("neo4j")))
    project.train(model, holdout=0.2, settings=QUICK[model])
    return project


def scores(project, model=None, **options):
    if model:
        project.train(model, settings=QUICK[model], **options)
    return dict(project.detect()[["id", "p_fake"]].itertuples(index=False))


def test_it_learns_and_its_scores_reach_the_graph_and_a_neighbourhood_gives_the_same(trained_on_either, model):
    either, truth = trained_on_either, dict(sample()[0].select("id", "label").rows())
    found = either.detect()
    assert len(found) == 80 and found.p_fake.is_monotonic_decreasing
    assert ((found.p_fake > 0.5) == (found.id.map(truth) == "fake")).mean() > 0.75
    stored = either.query(
        cypher="MATCH (r:Run)-[s:SCORED]->(n:News) RETURN n.id AS id, s.p_fake AS p, r.model AS model"
    )
    assert dict(zip(stored.id, stored.p, strict=True)) == dict(zip(found.id, found.p_fake, strict=True))
    assert set(stored.model) == {workspace_of(either).models.get().name}
    assert_a_neighbourhood_gives_the_scores_of_a_full_read(either, dict(zip(found.id, found.p_fake, strict=True)))


def test_a_seed_gives_the_same_scores(trained, model):
    first = scores(trained)
    other = scores(trained, model, holdout=0.2, seed=1)
    assert any(other[id] != first[id] for id in other.keys() & first.keys())
    assert scores(trained, model, holdout=0.2, seed=0) == first


def test_ids_row_order_and_the_calendar_do_not_reach_a_score(trained, new_project, model):
    def renamed(name):
        return hashlib.md5(name.encode()).hexdigest()

    disguised = new_project()
    news, shares = sample()
    news = news.with_columns(
        pl.col("id").map_elements(renamed), pl.col("published_at") - 10**8, label=pl.when(~UNLABELLED).then("label")
    )
    shares = shares.with_columns(pl.col("news_id", "user_id", "post_id").map_elements(renamed), pl.col("at") - 10**8)
    load(disguised, news.sample(fraction=1, shuffle=True, seed=0), shares.sample(fraction=1, shuffle=True, seed=0))
    expected = {renamed(id): p_fake for id, p_fake in scores(trained).items()}
    assert scores(disguised, model, holdout=0.2) == pytest.approx(expected, abs=1e-4)


def test_a_storys_own_label_does_not_reach_its_score(trained, model):
    project = trained
    saved, graph = workspace_of(project).models.get(), workspace_of(project).graph()
    rows = np.arange(len(graph))
    flipped = graph.relabelled(np.where(graph.labels < 0, 1, 1 - graph.labels))
    assert (
        saved.detector.score(graph, rows, workspace_of(project).encoders)
        == saved.detector.score(flipped, rows, workspace_of(project).encoders)
    ).all()


def test_training_never_sees_a_held_out_label(project, model, monkeypatch):
    load_sample(project)
    kind, seen = detector_class(model), []
    fit = kind.fit
    monkeypatch.setattr(
        kind, "fit", lambda graph, *rest: seen.extend(graph.keys_of(graph.labelled)) or fit(graph, *rest)
    )
    project.train(model, holdout=0.2, settings=QUICK[model])
    held_out = workspace_of(project).models.get().card.held_out
    assert (len(seen), len(held_out)) == (160, 40) and not set(seen) & set(held_out)


def assert_a_neighbourhood_gives_the_scores_of_a_full_read(either, full):
    space = workspace_of(either)
    for keys in (["own:sample-200"], [f"own:sample-{number}" for number in range(210, 220)]):
        with workspace_of(either).store.reading() as session:
            near = graphs.neighbourhood(session, keys)
        assert near.engagements.height < len(sample()[1])
        found = dict(
            score_table(near, near.rows_of(keys), space.models.get(), space.encoders).select("id", "p_fake").rows()
        )
        assert found == pytest.approx({id: full[id] for id in found}, abs=1e-5)


def test_later_engagements_and_verdicts_do_not_move_an_as_of_score(new_project, model):
    def as_of_scores(project):
        project.train(model, settings=QUICK[model], as_of="2026-02-27")
        return project.detect(as_of="2026-02-27").set_index("id").p_fake.to_dict()

    then, now = new_project(), new_project()
    for project in (then, now):
        load_sample(project)
    later = sample()[1].with_columns(pl.col("news_id").shuffle(0), pl.col("post_id") + "-later", at=1_772_236_800)
    load(now, [{"id": "future", "text": "Not yet written", "label": "fake", "published_at": 1_772_236_800}], later)
    now.label("sample-5", "unsure")
    expected = as_of_scores(then)
    assert 10 < len(expected) < 40
    assert {id: p_fake for id, p_fake in as_of_scores(now).items() if id != "sample-5"} == pytest.approx(
        expected, abs=1e-5
    )


def test_a_saved_model_scores_what_it_has_never_seen(trained, new_project, model):
    home, abroad = trained, new_project()
    name = workspace_of(home).models.get().name
    assert {path.suffix for path in (home.folder / "models" / name).iterdir()} == {".json", ".safetensors"}
    (home.folder / "models").rename(abroad.folder / "models")
    news = [
        {
            "id": "lurid",
            "text": "They do not want you to know this. Share this before it gets deleted!",
            "domain": "health",
        },
        {
            "id": "sober",
            "text": "The full minutes are open to the public. A spokesperson confirmed the figures.",
            "domain": "health",
        },
        {"id": "title", "title": "只有标题"},
    ]
    load(abroad, news, [{"news_id": id, "user_id": "stranger"} for id in ("title", "blank")])
    found = abroad.detect().set_index("id")
    assert found.p_fake.between(0, 1).all() and len(found) == 4 and found.p_fake["lurid"] > found.p_fake["sober"]
    assert found.caution["blank"] == found.caution["title"] == "little evidence"
    assert abroad.explain("lurid")["p_fake"] == pytest.approx(found.p_fake["lurid"], abs=1e-5)

    card = abroad.folder / "models" / name / "model.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | {"version": 99}))
    with pytest.raises(ModelError, match="newer graphfnd"):
        Project(abroad.folder).detect()


def test_it_trains_on_the_fewest_labels_allowed_with_no_sharers_or_domains(project, model):
    news = sample()[0].select("id", "text", "label")
    few = pl.concat([news.filter(label="fake").head(5), news.filter(label="real").head(15)])
    load(project, pl.concat([few, news.tail(5).with_columns(label=None)]))
    assert len(scores(project, model)) == 5
