import polars as pl
import pytest

from graphfnd.project import workspace_of
from tests.helpers import configure, days_ago, die_in, load, load_sample, only_on, sample, wait_until
from tests.jobs.projects import JOB, LURID


@only_on("embedded")
def test_a_new_model_wakes_no_quiet_story(either, receiver):
    with days_ago(8):
        load_sample(either)
    project = configure(either, JOB + "webhook = { url_env = 'HOOK', threshold = 0.5 }\n")
    for seed in (0, 1):
        project.train(seed=seed)
        assert project.run_job("daily").counts == {"scored": 40, "quiet": 40, "alerts": 0}
    assert "40 more are left out as quiet" in (project.folder / "reports/daily-latest.html").read_text()

    load_sample(project)  # Known rows are nothing new.
    load(
        project,
        [{"id": "new", "text": f"In district 9999: {LURID}", "domain": "health"}],
        [{"news_id": "sample-230", "user_id": "late"}],
    )
    for is_news in (True, False):
        assert project.run_job("daily").counts["quiet"] == 39
        assert set(pl.read_csv(project.folder / "reports/daily-latest.csv")["id"]) == {"new", "sample-230"}
        assert ("new or spreading" in (project.folder / "reports/daily-latest.html").read_text()) == is_news
        project.train(seed=2)
    assert "new" in {body["id"] for *_, body in receiver.calls} <= {"new", "sample-230"}


@pytest.mark.parametrize(
    ("either", "moment"),
    [  # The embedded engine writes all or nothing, so one moment there stands for the rest.
        ("neo4j", "graphfnd.store.merge:_plan_follows"),
        ("neo4j", "graphfnd.store.merge:touch"),
        ("embedded", "graphfnd.store.merge:touch"),
    ],
    indirect=["either"],
)
def test_a_killed_ingest_shows_and_leaves_no_wrong_score(either, tmp_path, moment):
    news, shares = sample()
    is_early = pl.col("news_id").is_in(news["id"][:200].implode())
    load(either, news[:200], shares.filter(is_early))
    project = configure(either, JOB)
    project.train()
    news[200:].drop("label").write_csv(tmp_path / "news.csv")
    shares.filter(~is_early).write_csv(tmp_path / "shares.csv")
    workspace_of(project).graph()  # As a desk does, which must not answer from this for stories that it lacks.

    die_in(project, moment, f"project.ingest('table', '{tmp_path}/news.csv', '{tmp_path}/shares.csv')")
    wait_until(lambda: project.job_history(everything=True).status[0] == "crashed")
    project.run_job("daily")
    assert project.stats()["engagements"] <= project.query(cypher="MATCH ()-[e:ENGAGED]->() RETURN count(e)").iloc[0, 0]
    project.ingest("table", tmp_path / "news.csv", tmp_path / "shares.csv")
    assert project.run_job("daily").counts["scored"] == 40
    stored = {story["id"]: story["p_fake"] for story in project.triage(limit=100)["stories"]}
    assert stored == pytest.approx(dict(project.detect()[["id", "p_fake"]].values), abs=1e-6)
    assert project.stats()["engagements"] == shares.height and project.run_job("daily").counts["scored"] == 0
