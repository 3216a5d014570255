import os
import time
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import (
    assert_refused,
    configure,
    contents,
    die_in,
    emptied,
    load,
    load_sample,
    only_on,
    stories,
    write,
)
from tests.ingest import layouts
from tests.jobs.projects import JOB, trained

FIRST = {
    "id": "1",
    "title": "Minister did not resign",
    "text": "The minister did not resign on Monday, her office sa",
    "domain": "politics",
    "url": "https://a.example/1",
    "published_at": "2026-03-01T00:00:00Z",
    "label": "fake",
}
SECOND = {
    "id": "1",
    "title": "Minister did resign",
    "text": "The minister did resign on Monday.",
    "domain": "cabinet",
    "url": "https://a.example/2",
    "published_at": "2026-03-02T00:00:00Z",
    "label": "real",
}


def test_a_later_ingest_corrects_every_field_and_keeps_the_old_value(either, new_project):
    load(either, [FIRST])
    assert len(load(either, [SECOND], dry_run=True).corrections) == 6 and stories(either)["1"]["label"] == "fake"
    report = load(either, [SECOND])
    expected = {name: (FIRST[name], SECOND[name]) for name in FIRST if name != "id"}
    for changes in (report.corrections, either.story("1")["corrections"]):
        assert {change["field"]: (change["old"], change["new"]) for change in changes} == expected
    assert not report.conflicts and either.triage()["domains"] == ["cabinet"]
    load(direct := new_project(), [SECOND])
    assert contents(either) == contents(direct) and stories(either) == stories(direct)
    assert not load(either, [SECOND]).corrections
    assert not load(either, [{"id": "1", "text": "", "label": ""}]).corrections and stories(either) == stories(direct)


@settings(max_examples=6)
@given(
    st.lists(
        st.fixed_dictionaries(
            {name: st.sampled_from([FIRST[name], SECOND[name], None]) for name in ("text", "domain", "url", "label")}
        ),
        min_size=2,
        max_size=5,
    )
)
@only_on("embedded")
def test_each_field_ends_at_the_last_value_given(either, versions):
    emptied(either)
    for version in versions:
        load(either, [{"id": "1"} | version])
    story, kept = stories(either)["1"], either.story("1")["corrections"]
    for name in versions[0]:
        values = [version[name] for version in versions if version[name]]
        assert story[name] == (values or [None])[-1]
        changed = [old for old, new in pairwise(values) if old != new]
        assert [change["old"] for change in reversed(kept) if change["field"] == name] == changed


def test_a_verdict_stands_over_a_corrected_label(either):
    load(either, [FIRST])
    either.label("1", "unsure")
    load(either, [SECOND])
    assert stories(either)["1"]["label"] == "unsure"
    either.label("1", "undo")
    assert stories(either)["1"]["label"] == "real"


def test_a_load_that_disagrees_with_itself_corrects_nothing(project):
    load(project, [FIRST])
    report = load(project, [FIRST | {"label": None}, SECOND | {"label": None}])
    assert not report.corrections and len(report.conflicts) == 5 and stories(project)["1"]["title"] == FIRST["title"]


@pytest.mark.parametrize(
    ("stored", "offered"),
    [
        ({"text": "The harbour bridge is closed for repairs"}, {"text": "A singer has married in secret"}),
        ({"title": "Onion socks cure measles"}, {"title": "Rail line reopens", "text": "Trains will run again."}),
        ({"title": "Onion socks cure measles"}, {"text": "Trains will run again after six weeks of repairs."}),
        ({"text": "Trains will run again after six weeks of repairs."}, {"title": "Onion socks cure measles"}),
        ({"title": "洋葱袜子能治麻疹"}, {"text": "山谷铁路经过六周维修后恢复运行"}),
    ],
)
def test_an_unrelated_story_overwrites_only_when_told_to(project, stored, offered):
    load(project, [{"id": "1"} | stored])
    [(place, reason)] = load(project, [{"id": "1", "label": "real"} | offered]).rejected
    assert "news.parquet, row 1" in place and "--replace" in reason and stories(project)["1"]["label"] is None
    assert not load(project, [{"id": "1"} | offered], replace=True).rejected
    assert offered.items() <= stories(project)["1"].items()


def test_a_body_joins_its_title_and_of_two_files_the_first_stands(project, tmp_path):
    load(project, [{"id": "0", "title": "Valley railway reopens"}])
    first = write(
        tmp_path / "a.csv",
        "id,text,label\n0,Trains run on the railway again after repairs,\n1,Bridge shut for a month,real\n",
    )
    report = project.ingest(
        "table", first, write(tmp_path / "b.csv", "id,text,label\n1,A singer weds in secret,fake\n")
    )
    assert [place for place, _ in report.rejected] == [f"{tmp_path}/b.csv, line 2"]
    found = stories(project)
    assert found["0"]["text"] and (found["1"]["text"], found["1"]["label"]) == ("Bridge shut for a month", "real")


@only_on("embedded")
def test_a_later_file_in_the_inbox_corrects_and_the_story_is_scored_again(either, cli):
    project, _ = trained(either)
    inbox, rumour = project.folder / "inbox", "id,text\nnew,The mayor {} resign after the leaked memo\n"
    write(inbox / "a.csv", rumour.format("did not"))
    project.run_job("daily")
    write(inbox / "a.csv", rumour.format("did"))
    os.utime(write(inbox / "z.csv", rumour.format("may perhaps")), (0, time.time() - 3600))
    assert "Corrected: new, text" in cli(project, "job", "run", "daily").stderr
    assert "mayor did resign" in project.story("new")["text"]
    assert project.job_history()[["corrections", "conflicts", "scored"]].values[0].tolist() == [1, 1, 1]


def test_a_correction_cut_short_is_finished_and_kept_once(either, tmp_path):
    load(either, [FIRST])
    path = write(tmp_path / "a.csv", ",".join(SECOND) + "\n" + ",".join(SECOND.values()))
    die_in(either, "graphfnd.store.nodes:add_stories", f"project.ingest('table', '{path}')")
    either.ingest("table", path)
    assert len(either.story("1")["corrections"]) == 6 and either.story("1")["text"] == SECOND["text"]


def test_a_profile_takes_its_newest_values_in_any_order(either, tmp_path):
    def thread(number, followers, day):
        user = {"id": 5, "screen_name": f"name{followers}", "followers_count": followers}
        tweet = {"id": number, "text": "Words", "created_at": f"Wed Jan {day:02} 11:00:00 +0000 2015", "user": user}
        write(tmp_path / f"{number}/event/rumours/{number}/source-tweets/{number}.json", tweet)
        return tmp_path / str(number)

    older, newer = thread(1, 900, 7), thread(2, 40, 9)
    for loads in ([[older], [newer]], [[newer], [older]], [[newer, older]]):
        emptied(either)
        for paths in loads:
            either.ingest("pheme", *paths)
        assert (either.user("5")["followers"], either.user("5")["name"]) == (40, "name40")


def test_a_second_copy_of_a_public_set_corrects_nothing(project, tmp_path):
    project.ingest("pheme", folder := layouts.pheme_nine(tmp_path / "first"))
    before = stories(project)
    event = next(folder.rglob("rumours")).parent
    event.rename(event.with_name("another-event"))
    assert project.ingest("pheme", folder).conflicts and stories(project) == before


@only_on("neo4j")
def test_a_renamed_domain_keeps_its_scores_its_recipe_and_later_rows(either, cli):
    load_sample(either)
    either.train(target="storms")
    before = either.detect()
    assert_refused(cli(either, "rename-domain", "storms", "Health"), "--merge")
    assert cli(either, "rename-domain", "storms", "weather").exit_code == 0
    assert dict(either.detect()[["id", "p_fake"]].values) == pytest.approx(dict(before[["id", "p_fake"]].values))
    load_sample(either)
    either.retrain()
    assert either.triage()["domains"] == ["elections", "health", "weather"] and either.models().target[0] == "weather"

    project = configure(either, JOB)
    project.run_job("daily")
    project.rename_domain("weather", "HEALTH", merge=True)
    load(project, [{"id": "late", "text": "Words", "domain": "Storms", "label": "real"}])
    assert project.stats()["domains"] == 2 and project.story("late")["domain"] == "health"
    assert project.run_job("daily").counts["scored"] == (before.domain == "storms").sum()


def test_a_verdict_carries_a_rating_a_note_and_the_published_check(either, cli, tmp_path):
    load(either, [{"id": str(n), "text": "Words", "url": f"https://story.example/{n}"} for n in range(5)])
    project = configure(either, "[ratings]\nmisleading = 'fake'\n'Mostly true' = 'real'\n")
    rows = "ID,Label,Rating,Note,URL,Desk\n1,,mostly true,=Fine,https://check.example/1,a\n2,Misleading,,,https://story.example/2,b\n"
    assert "ignored the columns Desk" in cli(project, "label", write(tmp_path / "a.csv", rows)).stderr
    cli(project, "label", "3", "unsure", "--rating", "satire", "--note", "Asked", "--url", "https://check.example/3")
    expected = {
        "1": ("real", "mostly true", "=Fine", "https://check.example/1"),
        "2": ("fake", "Misleading", None, None),
        "3": ("unsure", "satire", "Asked", "https://check.example/3"),
    }
    (project.folder / "graph.lbug").unlink(missing_ok=True)
    for id, said in expected.items():
        assert tuple(map(project.story(id)["verdicts"][0].get, ("label", "rating", "note", "url"))) == said
    assert project.label("3", "unsure")["unchanged"] and project.label("3", "unsure", note="Asked twice")["recorded"]
    assert_refused(cli(project, "label", "3", "satire"), "[ratings]")
    assert_refused(cli(project, "label", "3", "real", "--rating", "misleading"), "means fake")
    assert_refused(cli(project, "label", "3", "real", "--url", "javascript:x"), "web address")
