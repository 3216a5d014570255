import numpy as np
import polars as pl
import pytest
from scipy import sparse
from scipy.special import expit

from graphfnd import sample as made_up
from graphfnd.detect.base import Goal
from graphfnd.detect.fusion import evidence, guest, ridge
from graphfnd.detect.fusion.detector import Fusion
from graphfnd.detect.fusion.expert import Column
from graphfnd.detect.fusion.plan import Plan
from graphfnd.detect.fusion.registry import EXPERTS, FusionSettings
from graphfnd.detect.registry import settings_for
from graphfnd.evaluate.metrics import measure
from graphfnd.project import workspace_of
from tests.helpers import QUICK, load, load_sample, picture, sample, write


def test_the_ridge_solver_agrees_with_solving_each_fit_directly(project, monkeypatch):
    monkeypatch.setattr(ridge, "_TOLERANCE", 1e-6)
    load_sample(project)
    plan = Plan.make(workspace_of(project).graph(), FusionSettings(), Goal(target="storms"))
    x = np.random.default_rng(0).standard_normal((200, 30), np.float32) / 6

    def blocks(x):
        return {"dense": x[:, :10], "sparse": sparse.csr_array(x[:, 10:])}

    solution = ridge.solve(blocks(x), plan, ridge=0.7, own=2, young=[blocks(x[::-1])])
    pairing = 1 + 2 * (plan.domains[:, None] == plan.domains)
    for fit, trains in enumerate(plan.trains.T):
        kernel = ((x @ x.T + ridge._INTERCEPT**2) * pairing + np.diag(0.7 / plan.weights))[trains][:, trains]
        signs, domains = plan.signs[trains], plan.domains[trains]
        means = [np.mean([*signs[domains == name], *[signs.mean()] * 5]) for name in domains]
        duals = np.linalg.solve(kernel, signs - means)
        for scores, asked in zip(sum(solution.scores.values()), (x, x[::-1]), strict=True):
            np.testing.assert_allclose(scores[:, fit], (asked @ x.T * pairing)[:, trains] @ duals, atol=1e-3)


def test_random_labels_validate_at_chance(project):
    news, shares = sample()
    load(project, news.with_columns(pl.col("label").shuffle(0)), shares)
    assert project.train().figures.auc.iloc[0] < 0.6


def test_scores_are_calibrated_and_beat_each_kind_of_evidence_alone(project):
    news, shares = made_up.make(stories=2400, users=3000, sharers=4, seed=2)
    load(project, news.with_columns(label=pl.when(pl.int_range(pl.len()) % 2 == 0).then("label")), shares)
    figures = {}
    for experts in ("wording", "sharers", FusionSettings().experts):
        project.train(settings={"experts": experts})
        found = project.detect()
        figures[experts] = measure(
            found.id.map(dict(news.select("id", pl.col("label") == "fake").rows())).to_numpy(), found.p_fake.to_numpy()
        )
    *alone, fused = figures.values()
    assert fused["calibration_error"] < 0.04 and fused["auc"] > max(single["auc"] for single in alone)


def test_an_explanation_adds_up_and_counts_each_sharers_record(project, monkeypatch):
    truth = load_sample(project)
    project.train()
    found, shares = project.detect().set_index("id"), sample()[1].to_pandas()
    for id in ("sample-205", "sample-222"):
        explained = project.explain(id)
        assert expit(sum(part["log_odds"] for part in explained["experts"])) == pytest.approx(found.p_fake[id])
        assert {"wording", "meaning", "sharers", "cascade", "replies", "base rate"} < {
            part["expert"] for part in explained["experts"]
        }
        assert explained["sharers"] and explained["nearest"]["label"] == truth[explained["nearest"]["id"]]
        for sharer in explained["sharers"]:
            shared = set(shares.news_id[shares.user_id == sharer["id"]])
            checked = [truth[other] for other in shared - set(found.index)]
            assert id in shared and (sharer["fake"], sharer["real"]) == (checked.count("fake"), checked.count("real"))
            assert {story["id"] for story in sharer["stories"]} <= shared
    assert project.explain("sample-3")["nearest"]["id"] != "sample-3"

    monkeypatch.setattr(evidence, "_SHARERS_SHOWN", 1000)
    monkeypatch.setattr(evidence, "_LEAST_PULL", 0)
    space = workspace_of(project)
    reckoning = space.models.get().detector.reckon(space.graph(), space.graph().rows_of([f"own:{id}"]), space.encoders)
    linear = reckoning.terms[0, [column.expert == "sharers" for column in reckoning.scores]].sum()
    assert sum(sharer["log_odds"] for sharer in project.explain(id)["sharers"]) == pytest.approx(linear, abs=1e-4)


def test_the_evidence_for_several_stories_is_that_of_each(project):
    load_sample(project)
    project.train()
    space, rows = workspace_of(project), np.array([5, 90, 17])
    graph, fusion = space.graph(), space.models.get().detector
    for row, together in zip(rows, fusion.evidence(graph, rows, space.encoders), strict=True):
        alone = project.explain(graph.stories["id"][int(row)])
        assert together["nearest"]["id"] == alone["nearest"]["id"]
        for part in ("experts", "sharers", "words"):
            ours, theirs = ([one["log_odds"] for one in found[part]] for found in (together, alone))
            assert ours and ours == pytest.approx(theirs, abs=1e-4)


def test_engagements_that_arrive_after_training_do_not_upset_a_fitted_weight(project):
    def fitted():
        graph = workspace_of(project).graph()
        expert = workspace_of(project).models.get().detector.experts["sharers"]
        pairs = expert.pairs(graph, graph.rows_of(["own:sample-210"]))
        return dict(zip(graph.users["key"][pairs.user], pairs.terms[Column("sharers", "fitted")], strict=True))

    truth = load_sample(project)
    project.train()
    before = fitted()
    latecomer = [id for id, label in truth.items() if label == "real"] + ["sample-210"]
    load(project, engagements=[{"news_id": id, "user_id": "latecomer"} for id in latecomer])
    assert fitted() == pytest.approx(before | {"own:latecomer": 0}, rel=0.1)


def test_a_field_that_only_one_class_has_is_left_out(new_project):
    news = sample()[0].with_columns(pl.col("text", "title").shuffle(0))
    authors = news.filter(label="fake").select(news_id="id", user_id=pl.format("author-{}", pl.int_range(pl.len()) % 7))
    with_authors, without = new_project(), new_project()
    load(with_authors, news, authors)
    load(without, news)
    report = with_authors.train()
    assert "100% of fake and 0% of real stories come with sharers" in report.notes[0]
    assert (
        report.figures.auc.iloc[0] == pytest.approx(without.train().figures.auc.iloc[0])
        and report.figures.auc.iloc[0] < 0.65
    )


def test_a_domain_where_nothing_carries_over_gets_no_confidence(project):
    words = {
        ("a", "fake"): "red",
        ("a", "real"): "blue",
        ("b", "fake"): "blue",
        ("b", "real"): "red",
        ("c", None): "red",
    }
    news = [
        {
            "id": f"{domain}{label}{number}",
            "domain": domain,
            "label": label,
            "text": f"All is {word} in the {letters} district today",
        }
        for (domain, label), word in words.items()
        for number, letters in enumerate(one + two for one in "klmnop" for two in "qrstu")
    ]
    load(project, [*news, {"id": "known", "domain": "a", "text": "All is red in the northern district today"}])
    project.train(settings={"experts": "wording"})
    found = project.detect()
    assert found.p_fake[found.domain == "a"].item() > 0.85 and found.p_fake[found.domain == "c"].between(0.3, 0.7).all()


def test_a_small_domain_gains_from_a_like_one_and_loses_nothing_to_a_contrary_one(project):
    random, words = np.random.default_rng(0), np.array([a + b + "ing" for a in "bcdfghjklm" for b in "aeiouy"])
    leanings = np.where(np.arange(60) < 30, 0.7, 0.3) / 30
    news = [
        {
            "id": f"{domain}{number}",
            "domain": domain,
            "label": ["real", "fake"][number % 2],
            "text": " ".join(random.choice(words, 8, p=leanings[:: 1 if (number + flip) % 2 else -1])),
        }
        for domain, flip in (("small", 0), ("like", 0), ("contrary", 1))
        for number in range(400)
    ]
    load(project, news)
    space = workspace_of(project)
    graph = space.graph()
    few, tests = np.split(graph.rows_of(f"own:small{number}" for number in range(400)), [40])

    def auc(*others):
        visible = graph.labelled_only(np.concatenate([few, *map(graph.in_domain, others)]))
        fusion, _ = Fusion.fit(visible, FusionSettings(experts="wording"), Goal(), space.encoders)
        return measure(graph.labels[tests], fusion.score(graph, tests, space.encoders))["auc"]

    alone = auc()
    assert auc("like") > alone + 0.03 and auc("contrary") > alone - 0.01
    adapted, _ = Fusion.fit(graph, FusionSettings(experts="wording"), Goal(target="small"), space.encoders)
    assert {own.domain for own in adapted.own} == {"like", "contrary"}


def test_one_model_is_calibrated_for_young_stories_and_for_finished_ones(project):
    """Fakes end with many sharers, but nothing tells the classes apart in the first minutes."""
    random = np.random.default_rng(0)
    news = [
        {"id": str(n), "text": f"The same few words in each story {n}", "label": ["real", "fake"][n % 2]}
        for n in range(200)
    ]
    shares = [
        {"news_id": str(n), "user_id": f"{n}-{k}", "at": 1_700_000_000 + k * int(random.integers(20_000, 30_000))}
        for n in range(200)
        for k in range(12 if n % 2 else 4)
    ]
    load(project, news, shares)
    space = workspace_of(project)
    graph, tests = space.graph(), np.arange(150, 200)
    fusion, _ = Fusion.fit(
        graph.labelled_only(np.arange(150)), FusionSettings(experts="cascade"), Goal(), space.encoders
    )
    assert np.abs(fusion.score(graph, tests, space.encoders) - graph.labels[tests]).max() < 0.15
    assert np.abs(fusion.score(graph.at_age(5), tests, space.encoders) - 0.5).max() < 0.15


@pytest.mark.parametrize("name", [name for name, entry in EXPERTS.items() if entry.by_default])
def test_each_expert_gives_when_saved_the_columns_that_it_was_fitted_on(project, tmp_path, name):
    load_sample(project)
    shown = [
        {"id": f"sample-{n}", "image": str(picture(tmp_path / f"{n}.jpg", n))} for n in range(12 * (name == "picture"))
    ]
    load(project, shown or [{"id": f"sample-{n}", "url": f"https://site{n % 2}.example/{n}"} for n in range(9)])
    if name == "sources":
        project.ingest("sources", write(tmp_path / "ratings.csv", "host,quality\nsite0.example,0.1\nsite1.example,1\n"))
    project.train(settings={"experts": f"wording+{name}"})
    space = workspace_of(project)
    fusion = space.models.get().detector
    columns = fusion.reckon(space.graph(), np.arange(5), space.encoders).columns
    assert {column.expert for column in columns} == {"wording", name}
    assert set(EXPERTS[name].priors) <= {column.name for column in fusion.facts.scores}
    assert all(np.isfinite(values).all() for column, values in columns.items() if column.is_score)


def test_the_networks_can_join_as_experts(project, monkeypatch):
    quick = lambda name, _, changes: settings_for(name, None, QUICK[name] | changes)  # noqa: E731
    monkeypatch.setattr(guest, "settings_for", quick)
    load_sample(project)
    project.train(settings={"experts": "mmht+adose", "folds": 2})
    weights = {part["expert"]: part["log_odds"] for part in project.explain("sample-210")["experts"]}
    assert weights["mmht"] and weights["adose"] and project.models().auc[0] > 0.75
