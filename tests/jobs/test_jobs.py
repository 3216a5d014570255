import json
import os
import re
import signal
import subprocess
import sys
import time
from datetime import UTC, datetime

import polars as pl
import pytest

from graphfnd import Project
from graphfnd.project import workspace_of
from graphfnd.store.runs import Run
from tests.helpers import assert_refused, configure, days_ago, only_on, running, sample, stories, wait_until, write
from tests.jobs.projects import JOB, LURID, trained


@only_on("embedded")
def test_a_job_ingests_scores_only_what_changed_and_reports(either, cli):
    project, _ = trained(either)
    assert project.run_job("daily").counts["scored"] == 40
    assert project.run_job("daily").counts["scored"] == 0

    inbox = project.folder / "inbox"
    write(inbox / "a-shares.csv", "news_id,user_id\nnew,account-0\nsample-230,account-2\n")
    write(inbox / "b-news.csv", f"id,title,text,domain,url\nnew,=<script>,{LURID},health,javascript:x\n")
    write(inbox / "broken.csv", "what,is\nthis,file\n")
    result = cli(project, "job", "run", "daily", "--format", "json")
    run = json.loads(result.stdout)
    assert (result.exit_code, run["status"], run["files"], run["scored"]) == (3, "partial", 2, 2)
    assert sorted(path.name for path in inbox.iterdir()) == ["done", "failed"]
    assert "no column called text" in next(inbox.glob("failed/*.reason.txt")).read_text()

    ranked = pl.read_csv(project.folder / "reports/daily-latest.csv")
    assert ranked.height == 41 and ranked["p_fake"].is_sorted(descending=True)
    new = ranked.filter(id="new").row(0, named=True)
    assert (new["run"], new["model"], new["headline"]) == (
        run["run"],
        workspace_of(project).models.get().name,
        "'=<script>",
    )
    assert new["p_fake"] == pytest.approx(project.detect().set_index("id").p_fake["new"], abs=1e-5)
    html = (project.folder / "reports/daily-latest.html").read_text()
    assert html.count("Why:") == 20 and "<script>" not in html and "javascript:" not in html
    history = project.job_history()
    assert history.status.tolist() == ["partial", "ok", "ok"] and "broken.csv" in history.error[0]

    project.train(seed=1)
    assert project.run_job("daily").counts["scored"] == 41


def test_a_file_still_being_written_waits(project):
    project, _ = trained(project, JOB.replace("= 0", "= 60"), experts="wording")
    fresh, partial = (
        write(project.folder / f"inbox/{name}", "id,text\nheld,Words") for name in ("a.csv", "b.csv.part")
    )
    os.utime(partial, (0, 0))
    assert project.run_job("daily").counts["files"] == 0
    partial.rename(partial.with_suffix(""))
    assert project.run_job("daily").counts["files"] == 1
    assert "held" in stories(project) and fresh.exists()


@only_on("neo4j")
def test_a_story_alerts_once_and_a_failed_alert_is_retried_with_its_key(either, receiver):
    project, _ = trained(either, JOB + "webhook = { url_env = 'HOOK', threshold = 0.9 }\n")
    receiver.answers += [500, 200, 503, 503, 503]
    failed = project.run_job("daily")
    assert (failed.status, failed.counts["alerts"]) == ("partial", 1)
    assert project.run_job("daily").status == "ok"
    project.train(seed=1)
    before = len(receiver.calls)
    project.rollback()
    project.run_job("daily")
    assert len(receiver.calls) == before

    found = project.detect()
    assert sorted(body["id"] for status, _, body in receiver.calls if status == 200) == sorted(
        found.id[found.p_fake >= 0.9]
    )
    assert len({(key, body["id"]) for _, key, body in receiver.calls}) == (found.p_fake >= 0.9).sum()
    assert "s3cret" not in project.job_history().to_csv()


@pytest.mark.parametrize("is_better", [True, False])
def test_a_retrained_model_becomes_current_only_if_no_worse(project, is_better):
    project, truth = trained(project, JOB + "retrain_after = 100\n", unlabelled=pl.int_range(pl.len()) >= 24)
    first, opposite = workspace_of(project).models.get().name, {"fake": "real", "real": "fake"}
    if not is_better:
        spoiled = sample()[0][124:].select("id", pl.col("label").replace(opposite))
        with days_ago(1):  # Before the model, so they do not count as new.
            project.ingest("table", write(project.folder / "spoiled.csv", spoiled.write_csv()))
    verdicts = [f"sample-{number},{truth[f'sample-{number}']}\n" for number in range(24, 124)]
    project.label(write(project.folder / "some.csv", "id,label\n" + "".join(verdicts[:99])))
    assert project.run_job("daily").retraining is None
    project.label(write(project.folder / "all.csv", "id,label\n" + "".join(verdicts)))
    assert "50 held-back verdicts" in project.run_job("daily").retraining
    assert (workspace_of(project).models.get().name != first) == is_better
    assert project.run_job("daily").retraining is None
    if is_better:
        assert project.rollback() == first


def test_runs_never_overlap_and_a_killed_holder_lets_go(either, cli):
    project, _ = trained(either, experts="wording")
    hold = """
import sys, time, graphfnd.jobs.running as running
running.inbox.empty = lambda *_: print("holding", flush=True) or time.sleep(600)
__import__("graphfnd").Project(sys.argv[1]).run_job("daily")
"""
    with running([sys.executable, "-c", hold, project.folder], stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        assert cli(project, "job", "run", "daily").exit_code == 4
        assert project.job_history().status.tolist() == ["running"]
    wait_until(lambda: project.job_history().status.tolist() == ["crashed"])
    assert cli(project, "job", "run", "daily").exit_code == 0
    assert project.job_history().status.tolist() == ["ok", "crashed"]


def test_failures_are_recorded_and_settings_are_checked(either, cli):
    project = configure(either, JOB)
    write(project.folder / "inbox", "A file in the folder's place")
    assert_refused(cli(project, "job", "run", "daily"), "inbox")
    assert project.job_history().status.tolist() == ["failed"]
    assert_refused(cli(project, "job", "run", "weekly"), "daily")
    write(project.folder / "graphfnd.toml", "[jobs.daily]\ninbux = 'x'\n")
    assert_refused(cli(project, "job", "run", "daily"), "graphfnd.toml", "inbux")
    write(project.folder / "graphfnd.toml", "[jobs.daily\n")
    assert_refused(cli(project, "job", "run", "daily"), "graphfnd.toml")
    assert_refused(cli(project, "stats"), "graphfnd.toml")
    history = Project(project.folder).job_history("daily")
    assert history.status.tolist() == ["failed"] * 3 and "inbux" in history.error[1]


def test_the_scheduler_catches_up_once_and_stops_on_sigterm(project):
    far_off = (datetime.now(UTC).hour + 12) % 24
    project, _ = trained(project, JOB + f"cron = '0 {far_off} * * *'\n", experts="wording")
    with days_ago(5), workspace_of(project).store.writing() as session:
        Run("job", "daily", started_at=time.time()).end(session)
    command = [sys.executable, "-m", "graphfnd", "--project", project.folder, "schedule"]
    for catches_up in (True, False):
        with running(command, stderr=subprocess.PIPE) as scheduler:
            assert (f"{far_off:02}:00" not in scheduler.stderr.readline()) == catches_up
            while len(project.job_history()) < 2 and scheduler.poll() is None:
                time.sleep(0.05)
            scheduler.send_signal(signal.SIGTERM)
            assert scheduler.wait(120) == 0
        assert project.job_history().status.tolist() == ["ok", "ok"]


def test_a_report_cites_a_story_as_the_team_has_corrected_it(project):
    project, _ = trained(project)

    def cited():
        return dict(re.findall(r"It resembles (\S+), checked as (\w+)", project.run_job("daily").report.read_text()))

    id, label = cited().popitem()
    project.label(id, corrected := {"fake": "real", "real": "fake"}[label])
    assert cited()[id] == corrected
