import os
import subprocess
import sys
import time

from graphfnd.scratch import scratch_folder
from tests.helpers import configure, contents, days_ago, load_sample, only_on, write
from tests.jobs.projects import JOB


@only_on("neo4j")
def test_only_what_is_old_and_asked_for_is_pruned(either, cli):
    load_sample(either)
    project = configure(either, JOB)
    with days_ago(40):
        names = [project.train(seed=seed, settings={"experts": "wording"}).model for seed in range(3)]
    write(project.folder / "inbox/a.csv", "id,text\nnew,Words\n")
    write(project.folder / "inbox/bad.csv", "what\n")
    project.run_job("daily")
    project.detect("health")
    mine = [write(project.folder / folder / "mine.csv", "") for folder in ("reports", "inbox/done")]
    for path in project.folder.glob("[ri]*/**/*.*"):
        os.utime(path, (0, time.time() - 40 * 86_400))
    everything, listed = set(project.folder.rglob("*.*")), project.triage(limit=50)

    assert "Nothing was removed" in cli(project, "prune").stderr
    assert not any(project.prune(reports=50, models=50, scores=50, inbox=50).values())
    expected = {"reports": 2, "inbox": 1, "models": 1, "scores": project.triage(domain="health")["total"]}
    assert project.prune(reports=30, models=30, scores=0, inbox=30, dry_run=True) == expected
    assert set(project.folder.rglob("*.*")) == everything

    project = configure(project, "[keep]\nreports = 30\nmodels = 30\nscores = 0\n")
    assert project.prune(inbox=30) == expected
    assert len(everything - set(project.folder.rglob("*.*"))) == 6 and all(path.exists() for path in mine)
    assert project.triage(limit=50) == listed and len(contents(project, "scores")["scores"]) == 41
    assert set(project.models().model) == set(names[1:]) and project.rollback() == names[1]
    project.run_job("daily")
    assert len(contents(project, "scores")["scores"]) == 41


def test_a_killed_runs_temporary_folder_is_cleared_and_a_live_ones_is_not(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    script = "import os, graphfnd.scratch as s\nwith s.scratch_folder() as f: (f / 'rows').touch(); os._exit(9)"
    with scratch_folder() as live:
        subprocess.run([sys.executable, "-c", script], env=os.environ | {"TMPDIR": str(tmp_path)})
        assert live.exists() and list(tmp_path.glob("*/rows"))
    with scratch_folder():
        pass
    assert not list(tmp_path.iterdir())
