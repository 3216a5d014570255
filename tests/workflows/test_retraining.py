import pytest

from graphfnd.project import workspace_of
from tests.helpers import configure, load_sample, only_on, sample, write

RECIPE = {
    "target": "storms",
    "holdout": 0.2,
    "seed": 3,
    "source": "time-window",
    "params": {"since": "2026-01-01", "until": "2026-02-01"},
    "settings": {"experts": "wording+sharers", "ridge": 2},
}
IN_TARGET = sample()[0][200:].filter(domain="storms")["id"].to_list()


def scores(project):
    return dict(project.detect()[["id", "p_fake"]].values)


def test_retraining_gives_what_the_same_train_command_would(project, cli):
    truth = load_sample(project)
    project.train(**RECIPE)
    project.label(IN_TARGET[0], truth[IN_TARGET[0]])
    assert cli(project, "retrain").exit_code == 0
    retrained = scores(project)
    project.train(**RECIPE)
    assert retrained == scores(project)
    again, retrained, first = project.models().itertuples()
    assert retrained.target == "storms" and retrained.labels == again.labels <= first.labels + 1 < 140


@only_on("embedded")
def test_a_job_retrains_by_the_recipe_on_labels_from_its_inbox(either):
    truth = load_sample(either)
    either.train(**RECIPE)
    project = configure(either, "[jobs.daily]\ninbox = 'inbox'\nsettle_seconds = 0\nretrain_after = 20\n")
    rows = [f"sample-{number},{truth[f'sample-{number}']}\n" for number in range(200, 220)]
    for count, is_due in ((19, False), (20, True), (20, False)):
        write(project.folder / "inbox/labels.csv", "id,label\n" + "".join(rows[:count]))
        assert bool(project.run_job("daily").retraining) == is_due
    first, second = (model.card for model in workspace_of(project).models.all())
    assert second.recipe == first.recipe and sum(second.labels.values()) < 150


@pytest.mark.parametrize("narrowing", [{"as_of": "2026-02-10"}, {"source": "domain", "params": {"domain": "health"}}])
def test_verdicts_that_the_recipe_leaves_out_are_counted_aloud(project, narrowing):
    load_sample(project)
    assert not project.train(**narrowing).notes
    project.label(IN_TARGET[0], "fake")
    assert "left out 1 of people's verdicts" in project.retrain().notes[0]
