import io

import polars as pl
import pytest

from graphfnd.analysis.pools import pool_rows
from graphfnd.detect import experiment
from graphfnd.detect.adose import AdoseLearner
from graphfnd.errors import InputError
from graphfnd.project import workspace_of
from tests.helpers import QUICK, assert_refused, load, load_sample, sample, stories, write

STORMS = pl.col("domain") == "storms"


@pytest.mark.parametrize(("either", "model"), [("embedded", "adose"), ("neo4j", "fusion")], indirect=["either"])
def test_the_loop_from_no_labels_in_the_target(either, cli, tmp_path, model):
    truth = load_sample(either, unlabelled=STORMS)
    train = [
        "train",
        "--model",
        model,
        "--target",
        "storms",
        *(f"--set={name}={value}" for name, value in QUICK[model].items()),
    ]
    assert cli(either, *train).exit_code == 0
    assert set(either.detect("storms").caution) == {"no labels in this domain"}

    batch = pl.read_csv(io.StringIO(cli(either, "select", "--domain", "storms", "-n", 12, "--format", "csv").stdout))
    assert batch.height == 12 and set(batch["domain"]) == {"storms"} and batch["label"].null_count() == 12
    assert batch["learning_value"].is_sorted(descending=True) and batch["text"].str.contains("made-up").all()
    answers = [truth[id].upper() for id in batch["id"][:10]] + ["cannot tell", None]
    batch.with_columns(label=pl.Series(answers)).write_csv(tmp_path / "batch.csv")
    assert either.label(tmp_path / "batch.csv") == {"recorded": 11, "unchanged": 0, "blank": 1}
    assert either.label(tmp_path / "batch.csv")["unchanged"] == 11

    assert cli(either, *train).exit_code == 0
    assert not set(either.select("storms", 500).id) & set(batch["id"][:11])
    scores = either.detect("storms")
    assert len(scores) == sample()[0].filter(STORMS).height - 11
    assert ((scores.p_fake > 0.5) == (scores.id.map(truth) == "fake")).mean() > 0.7


def test_a_batch_holds_no_two_near_copies(project):
    load_sample(project)
    claim = "The old lighthouse was sold overnight to a buyer nobody has met"
    texts = [
        claim,
        f"RT @someone: {claim.upper()} http://a.example/x",
        f"{claim}!!",
        "Bus fares stay the same this winter",
    ]
    load(project, [{"id": f"c{number}", "text": text, "domain": "new"} for number, text in enumerate(texts)])
    project.train()
    chosen = set(project.select("new", 4).id)
    assert len(chosen) == 2 and "c3" in chosen


def test_pools_agree_with_pandas(either):
    load_sample(either)
    load(either, [{"id": "lonely", "text": "Only one account saw this"}], [{"news_id": "lonely", "user_id": "x"}])
    either.label("sample-1", "real")
    news, shares = (table.to_pandas() for table in sample())
    first, sharers = shares.groupby("news_id")["at"].min(), shares.groupby("news_id").user_id.nunique()
    domains = shares.merge(news, left_on="news_id", right_on="id").groupby("user_id").domain.nunique()
    expected = [
        ("domain", {"domain": "storms"}, news.id[news.domain == "storms"]),
        ("other-domains", {"domain": "storms"}, news.id[news.domain != "storms"]),
        ("checked", {}, ["sample-1"]),
        ("min-sharers", {"sharers": 20}, sharers.index[sharers >= 20]),
        ("time-window", {"since": "2026-01-01", "until": "2026-01-11"}, first.index[first < 1_767_225_600 + 864_000]),
        ("common-users", {}, shares.news_id[shares.user_id.map(domains) > 1]),
        ("MATCH (n:News) WHERE n.id = $id RETURN n.key AS key", {"id": "sample-7"}, ["sample-7"]),
    ]
    graph = workspace_of(either).graph()
    with workspace_of(either).store.reading(unbounded=True) as session:
        for pool, params, ids in expected:
            [rows] = pool_rows(session, graph, [pool], None, params)
            assert set(graph.stories["id"][rows]) == set(ids), pool


def test_pools_narrow_training_and_selection(project):
    load_sample(project)
    project.train(source="other-domains", params={"domain": "health"})
    assert set(workspace_of(project).models.get().card.labels) == {"elections", "storms"}
    popular = sample()[1].group_by("news_id").agg(pl.n_unique("user_id")).filter(pl.col("user_id") >= 20)["news_id"]
    assert set() < set(project.select(n=40, pool="min-sharers", params={"sharers": 20}).id) <= set(popular)
    with pytest.raises(InputError, match="may only read"):
        project.select(pool="MATCH (n:News) DELETE n")


@pytest.mark.parametrize(
    ("row", "cause"),
    [("nowhere,fake", "nowhere"), ("2,perhaps", "perhaps"), ("1,real", "another label"), ("1.2E+18,fake", "rounded")],
)
def test_a_file_with_one_bad_row_is_refused_whole(project, cli, tmp_path, row, cause):
    load(project, [{"id": "1", "text": "One"}, {"id": "2", "text": "Two"}])
    assert_refused(cli(project, "label", write(tmp_path / "a.csv", f"id,label\n1,fake\n{row}\n")), "line 3", cause)
    assert stories(project)["1"]["label"] is None


def test_a_batch_survives_a_spreadsheet_that_mangles_its_ids(project, tmp_path):
    ids = {"552783238415265793": "5,52783E+17", "552783238415265795": "552783238415266000", "007": "7"}
    load(project, [{"id": id, "text": f"Story {id}"} for id in ids])
    project.label(
        write(tmp_path / "a.csv", "id;label;key\n" + "".join(f"{shown};fake;own:{id}\n" for id, shown in ids.items()))
    )
    assert [story["label"] for story in stories(project).values()] == ["fake"] * 3


def test_the_experiment_reveals_only_what_is_asked_for_and_resumes(project, monkeypatch, tmp_path):

    load_sample(project)
    shown, steps, learn = [], [], AdoseLearner.learn

    def watched(self, graph, last):
        learn(self, graph, last)
        shown.append(len(graph.labelled))
        steps.extend([self.trainer.steps_done] * last)

    monkeypatch.setattr(AdoseLearner, "learn", watched)
    options = {
        "strategies": ["lus-mdc"],
        "settings": QUICK["adose"] | {"steps": 3},
        "budget": 0.2,
        "rounds": 2,
        "plot": tmp_path / "a.svg",
    }
    first = project.experiment(seeds=1, **options)
    assert set(first.summary.strategy) == {"lus-mdc", "random", "majority class", "no target labels"}
    rounds = first.rounds[first.rounds.strategy != experiment.MAJORITY]
    assert rounds[rounds["round"] == 0].groupby("target").accuracy.nunique().eq(1).all()
    labels = rounds[rounds["round"] > 0].labels.tolist()
    sources = [seen - revealed for seen, revealed in zip(shown, labels, strict=True)]
    assert all(len(set(sources[start : start + 6])) == 1 for start in (0, 6, 12)) and sum(sources[::6]) == 2 * 140
    assert len(steps) == 3 * 3 and len(set(steps)) == 1  # With no labels it trains as long as with them.
    assert "<svg" in (tmp_path / "a.svg").read_text()

    shown.clear()
    second = project.experiment(seeds=2, **options)
    assert len(shown) == len(labels) and second.summary.accuracy_sd.notna().all()
    assert second.rounds[second.rounds.seed == 0].equals(first.rounds)
