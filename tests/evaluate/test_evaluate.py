import itertools
import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from graphfnd import Detector, GraphfndError, Project
from graphfnd.evaluate import statistics
from graphfnd.evaluate.baselines import baselines
from graphfnd.evaluate.metrics import Ranked, measure
from graphfnd.evaluate.protocols import Protocol
from graphfnd.project import workspace_of
from tests.helpers import load, load_sample, sample

MODELS = ["fusion", "majority", "text-only", "sharer-vote", "simple-stack"]


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    load_sample(project := Project(tmp_path_factory.mktemp("project")))
    return workspace_of(project).graph()


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 10), st.integers(1, 3)), max_size=40))
def test_figures_agree_with_scikit_learn(rows):
    labels, p_fake, weights = np.array([(0, 3, 1), (1, 8, 1), *rows]).T
    figures = Ranked(labels, p_fake / 10).measure(weights)
    labels, p_fake = np.repeat(labels, weights), np.repeat(p_fake / 10, weights)
    by_class = metrics.precision_recall_fscore_support(labels, p_fake > 0.5, zero_division=0)
    for (place, name), (label, kind) in itertools.product(
        enumerate(["precision", "recall", "f1"]), enumerate(["real", "fake"])
    ):
        assert figures[f"{kind}_{name}"] == pytest.approx(by_class[place][label])
    assert figures["macro_f1"] == pytest.approx(by_class[2].mean())
    assert figures["auc"] == pytest.approx(metrics.roc_auc_score(labels, p_fake))


def test_calibration_error_and_precision_at_k_by_hand():
    figures = measure(np.array([1, 1, 0, 0]), np.array([0.95, 0.65, 0.65, 0.15]), k=2)
    assert figures["precision_at_k"] == 0.75
    assert figures["calibration_error"] == pytest.approx((0.05 + 2 * 0.15 + 0.15) / 4)


def test_the_paired_test_agrees_with_trying_every_swap():
    labels = np.array([1, 0] * 10)
    ours, theirs = labels.copy(), labels.copy()
    ours[:2], theirs[2:8] = 1 - labels[:2], 1 - labels[2:8]

    def gap(swap):
        swap = np.r_[swap, np.zeros(12, bool)]
        one, other = (
            metrics.f1_score(labels, np.where(swap, b, a), average="macro") for a, b in ((ours, theirs), (theirs, ours))
        )
        return one - other

    gaps = np.array([gap(swap) for swap in itertools.product([False, True], repeat=8)])
    table = {"seed": 0, "row": np.arange(20), "label": labels, "domain": "d"}
    predictions = pl.concat(
        pl.DataFrame(table | {"model": name, "p_fake": said * 1.0}) for name, said in (("a", ours), ("b", theirs))
    )
    test = statistics.paired_tests(predictions, np.arange(20)).row(0, named=True)
    assert test["macro_f1_gain"] == pytest.approx(gaps[0])
    assert test["p_value"] == pytest.approx((np.abs(gaps) >= gaps[0] - 1e-9).mean(), abs=0.03)


def test_copies_stay_on_one_side_unless_the_papers_folds_are_asked_for(project):
    news = sample()[0].select("id", "text", "label")
    load(
        project,
        pl.concat(
            [news, news.with_columns(pl.col("id") + "-copy", pl.col("text").str.to_uppercase() + " http://a.example")]
        ),
    )
    graph = workspace_of(project).graph()

    def straddling(protocol):
        splits = Protocol(protocol).splits(graph, graph.labelled, seed=0)
        assert sorted(np.concatenate([split.test for split in splits])) == list(range(480))
        assert all(abs(graph.labels[split.test].mean() - graph.labels.mean()) < 0.03 for split in splits)
        ids = graph.stories["id"].str.strip_suffix("-copy")
        return sum(len(set(ids[split.train]) & set(ids[split.test])) for split in splits)

    assert straddling("grouped") == 0 and straddling("random") > 200


@pytest.mark.parametrize("protocol", ["random", "time", "job", "latest", "domain", "early"])
def test_a_protocol_tests_every_model_on_the_same_stories(project, protocol):
    load_sample(project)
    result = project.evaluate(protocol=protocol, folds=2, minutes=60 if protocol in ("early", "job") else None)
    tested = result.predictions.groupby("model", sort=False).id.apply(frozenset)
    assert list(tested.index) == MODELS and tested.nunique() == 1
    assert len(tested.iloc[0]) == pytest.approx(40 if protocol in ("time", "job", "latest") else 200, abs=4)
    overall = result.figures.iloc[0]
    assert overall.macro_f1_low <= overall.macro_f1 <= overall.macro_f1_high and overall.auc > 0.8


@pytest.mark.parametrize(
    "options",
    [
        {"protocol": "time", "cut_off": "2026-02-05", "as_of": "2026-02-15"},
        {"protocol": "early", "minutes": 600, "folds": 2},
        {"protocol": "job", "minutes": 600, "settings": {"folds": 2}},
    ],
)
def test_the_future_moves_no_score(new_project, tmp_path, options):
    def scores(project, **more):
        return project.evaluate(**options, **more).predictions.set_index(["model", "id"]).p_fake.to_dict()

    plain, tampered = new_project(), new_project()
    news, shares = sample()
    load(plain, news, shares)
    expected = scores(plain, save_splits=tmp_path / "splits.json")
    if options["protocol"] != "early":
        is_tested = pl.col("id").is_in([id for _, id in expected])
        news = news.with_columns(label=pl.when(is_tested).then(pl.col("label").shuffle(0)).otherwise("label"))
    later = shares.with_columns(pl.col("news_id").shuffle(0), pl.col("post_id") + "-later", at=1_780_000_000)
    load(tampered, news, pl.concat([shares, later], how="vertical_relaxed"))
    assert scores(tampered, splits=tmp_path / "splits.json") == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("minutes", [0, 90])
def test_the_job_protocol_shows_the_past_whole_and_later_stories_young(graph, minutes):
    [split] = Protocol("job", minutes=minutes).splits(graph, graph.labelled, seed=0)
    shares = sample()[1].with_columns(start=pl.min("at").over("news_id"))
    past = shares.filter(pl.col("at") <= split.cut_off)
    young = shares.filter(pl.col("start") > split.cut_off, pl.col("at") < pl.col("start") + 60 * minutes)
    assert bool(young.height) == bool(minutes)
    for seen, expected in ((split.training_graph(graph), past), (split.scoring_graph(graph), pl.concat([past, young]))):
        assert sorted(seen.engagements["at"]) == sorted(expected["at"])


def test_a_baseline_is_pooled_or_by_domain_whichever_serves_the_domain(graph):
    def accuracies(labels, known):
        rows = np.setdiff1d(graph.in_domain("storms"), known)
        scores = baselines(graph.relabelled(labels).labelled_only(known), rows)
        return {name: np.mean((p_fake > 0.5) == labels[rows]) for name, p_fake in scores.items() if name != "majority"}

    graph = graph.labelled_by(sample()[0].select("label", story="own:" + pl.col("id")))
    storms, others = graph.shuffled(graph.in_domain("storms"), 0), np.flatnonzero(graph.domains != "storms")
    contrary = np.where(graph.domains == "storms", graph.labels, 1 - graph.labels)
    alone, beside = accuracies(graph.labels, storms[:50]), accuracies(contrary, np.r_[storms[:50], others])
    assert min(alone.values()) > 0.6 and all(beside[name] >= alone[name] - 0.05 for name in alone)
    assert min(accuracies(graph.labels, others).values()) > 0.6


def test_a_detector_of_ones_own_sees_only_training_labels_and_is_checked(either):
    class Counting(Detector):
        @classmethod
        def fit(cls, graph, settings, goal, encoders):
            return cls(), None

        def score(self, graph, rows, encoders):
            assert len(graph.labelled) == 100 and (graph.labels[rows] == -1).all()
            return graph.sharer_counts[rows] / 1000

    class Logits(Counting):
        def score(self, graph, rows, encoders):
            return super().score(graph, rows, encoders) - 1

    load_sample(either)
    found = either.evaluate(Counting, protocol="random", folds=2).predictions.query("model == 'Counting'")
    sharers = dict(sample()[1].group_by("news_id").agg(pl.n_unique("user_id")).rows())
    assert len(found) == 200 and (found.p_fake == found.id.map(sharers) / 1000).all()
    with pytest.raises(GraphfndError, match=r"Logits\.score must return one probability"):
        either.evaluate(Logits, protocol="random", folds=2)
    with pytest.raises(GraphfndError, match=r"subclass of graphfnd\.Detector"):
        either.evaluate(Counting())


def test_a_verdict_given_after_the_cut_off_does_not_train(project, tmp_path):
    load_sample(project, unlabelled=pl.col("id") == "sample-0")
    project.label("sample-0", "fake")
    project.evaluate(protocol="time", save_splits=tmp_path / "splits.json")
    [split] = json.loads((tmp_path / "splits.json").read_text())["splits"]
    assert "own:sample-1" in split["train"] and "own:sample-0" not in split["train"]


def test_the_report_is_self_contained_and_the_json_is_whole(project, cli, tmp_path):
    news, shares = sample()
    load(project, news.with_columns(pl.col("domain").replace("health", "<script>x</script>")), shares)
    result = cli(
        project, "evaluate", "--folds", 2, "--seeds", 2, "--format", "json", "--report", tmp_path / "report.html"
    )
    assert {test["against"] for test in json.loads(result.stdout)["tests"]} == set(MODELS[1:])
    html = (tmp_path / "report.html").read_text()
    assert (
        "data:image/svg+xml" in html
        and "<script" not in html
        and "http" not in html.replace("http-equiv", "").split("base64")[0]
    )


def test_audit_finds_planted_shortcuts_and_no_others(new_project):
    news, shares = sample()
    clean, leaky = new_project(), new_project()
    load(clean, news, shares)
    assert not clean.audit().shortcuts.shortcut.any()

    fake, number = pl.col("label") == "fake", pl.int_range(pl.len())
    news = news.with_columns(
        id=(number + fake * 5000).cast(pl.String),
        url=pl.when(fake).then(pl.lit("http://www.a.example/x")).otherwise(pl.lit("b.example/y")),
        published_at=pl.col("published_at") - fake * 10**8,
        title=pl.when(fake).then("title"),
    )
    copies = [
        {"id": id, "text": "Twice told", "label": label}
        for id, label in (("x", "fake"), ("y", "real"), ("z", "fake"), ("z", "real"))
    ]
    load(leaky, pl.concat([news, pl.DataFrame(copies)], how="diagonal"))
    audit = leaky.audit()
    assert set(audit.shortcuts[audit.shortcuts.shortcut].clue) == {"id", "date", "URL host", "set of missing fields"}
    assert audit.copies[audit.copies.conflict][["kind", "ids"]].values.tolist() == [
        ["same text", "x y z"],
        ["both labels", "z"],
    ]


@pytest.mark.parametrize(
    "planted", ["One account, gazette, posted 100% of the real", "Each domain holds one class", None]
)
def test_audit_and_training_warn_of_one_author_and_of_pure_domains(project, planted):
    news, shares = sample()
    if planted and "account" in planted:
        shares = pl.concat(
            [shares, news.filter(label="real").select(news_id="id", user_id=pl.lit("gazette"), at="published_at")],
            how="diagonal",
        )
    elif planted:
        news = news.with_columns(domain=pl.col("domain") + "-" + pl.col("label"))
    load(project, news, shares)
    clues = project.audit().shortcuts
    assert (
        set(clues[clues.shortcut].clue) == {"One": {"first poster"}, "Eac": {"domain"}, "Non": set()}[str(planted)[:3]]
    )
    for said in (project.audit().findings, project.train(settings={"experts": "wording"}).notes):
        assert [line for line in said if "One account" in line or "one class" in line] == [
            line for line in said if planted and planted in line
        ]
        assert any(str(planted) in line for line in said) == bool(planted)


def test_a_stray_old_engagement_moves_no_story_and_is_named(project):
    news, shares = sample()
    load(project, news, shares)
    tested = set(project.evaluate(protocol="time", settings={"experts": "wording"}).predictions.id)
    load(project, engagements=[{"news_id": "sample-239", "user_id": "early-bird", "at": "2016-01-04"}])
    assert (
        "sample-239" in tested == set(project.evaluate(protocol="time", settings={"experts": "wording"}).predictions.id)
    )
    assert any("early-bird's with sample-239 on 2016-01-04" in line for line in project.audit().findings)
