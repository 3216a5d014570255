import json

import pytest

from graphfnd.errors import InputError
from tests.helpers import configure, contents, load, traces

STORIES = {
    "a1": "The ferry firm hid a safety report about its oldest boat according to one worker",
    "a2": "RT @someone: The ferry firm hid a safety report about its oldest boat according to one worker http://t.example/1",
    "a3": "BREAKING: the ferry firm hid a safety report about its oldest boat says one worker",
    "no": "FALSE: the ferry firm hid a safety report about its oldest boat according to one worker",
    "b1": "A leaked memo says fares will double in secret next year",
    "c1": "The harbour board opened a new pier on Friday",
    "q1": "Is it true?",
    "q2": "Is it true?",
}
LATER = "One worker says the ferry firm hid a safety report about its oldest boat"


def fill(project):
    news = [{"id": id, "text": text, "published_at": 1_700_000_000 + n} for n, (id, text) in enumerate(STORIES.items())]
    shares = [{"news_id": id, "user_id": f"{id}-{n}"} for id in ("a1", "a2", "a3") for n in range(int(id[1]))]
    load(project, news, shares)
    return project


def grouped(project):
    return dict(project.claims()[["id", "claim"]].to_numpy())


def together(claims):
    return sorted(
        own for claim in set(claims.values()) if len(own := sorted(id for id in claims if claims[id] == claim)) > 1
    )


def test_retellings_share_a_claim_which_stays_put_as_people_merge_and_split(either, tmp_path):
    first = grouped(fill(either))
    assert together(first) == [["a1", "a2", "a3"]]
    assert either.merge_claims("b1", first["c1"]) == {"claim": first["b1"], "stories": 2}
    apart = either.split_claim("a1")["claim"]
    load(either, [{"id": "a4", "text": LATER}, {"id": "c1", "text": STORIES["c1"] + " morning"}])
    then = grouped(either)
    assert then.pop("a4") in (first["a1"], apart)
    assert then == first | {"c1": first["b1"], "a1": apart}
    assert apart not in first.values()
    before = contents(either, "tellings")
    either.backup(tmp_path / "backup.zip")
    either.restore(tmp_path / "backup.zip", replace=True)
    assert contents(either, "tellings") == before
    with pytest.raises(InputError, match="two or more"):
        either.merge_claims("b1")


def test_a_story_whose_words_change_is_grouped_again(project):
    first = grouped(fill(project))
    load(project, [{"id": "c1", "text": LATER}], replace=True)
    assert grouped(project) == first | {"c1": first["a1"]}
    assert project.query(cypher="MATCH (c:Claim) RETURN count(c) AS n")["n"].item() == len(set(first.values())) - 1


def test_one_verdict_takes_the_retellings_off_every_list_but_labels_none_of_them(either):
    fill(either).detect()
    assert sum(id in ("a1", "a2", "a3") for id in either.select()["id"]) == 1
    assert [(row["stories"], row["reach"]) for row in either.triage(sort="reach", limit=1)["stories"]] == [(3, 6)]
    either.label("a2", "fake")
    waiting = {"no", "b1", "c1", "q1", "q2"}
    assert {row["id"] for row in either.triage()["stories"]} == set(either.select()["id"]) == waiting
    assert [(row["checked_as"], row["reach"]) for row in either.triage("breaking", status="repeats")["stories"]] == [
        ("fake", 6)
    ]
    assert dict(either.detect().dropna(subset="checked_as")[["id", "checked_as"]].to_numpy()) == {
        "a1": "fake",
        "a3": "fake",
    }
    assert either.stats()["labelled"] == 1
    either.label("a3", "real")  # Now the checks disagree.
    assert {row["id"] for row in either.triage()["stories"]} == waiting | {"a1"}


def test_a_job_with_no_model_reports_by_claim_and_keeps_every_story_in_its_table(project):
    project = configure(fill(project), "[jobs.morning]\nretrain_after = 1\n")
    project.label("b1", "real")
    done = project.run_job("morning")
    assert (done.status, done.model) == ("ok", None)
    assert done.report.read_text().count("hid a safety report") == 2  # The claim, and its denial.
    assert len(done.report.with_suffix(".csv").read_text().splitlines()) == len(STORIES)
    project.label("a1", "fake")
    assert "Repeats of checked claims" in project.run_job("morning").report.read_text()
    project.forget(story="c1")
    assert not traces(project, b"new pier")


def test_the_desks_standing_verdicts_export_as_claimreview_and_load_again(project, new_project, tmp_path):
    project = configure(fill(project), "publisher = 'The Desk'\n")
    project.label("a1", "real", by="one")
    project.label("a1", "fake", rating="Mostly false", url="https://desk.example/1", note="Private", by="two")
    path = tmp_path / "reviews.json"
    assert project.export(path, "claimreview") == {"reviews": 1}
    [review] = json.loads(path.read_text())
    assert (review["@type"], review["reviewRating"]["ratingValue"], "Private" in str(review)) == (
        "ClaimReview",
        1,
        False,
    )
    (other := new_project()).ingest("factchecks", path)
    found = other.match(LATER).iloc[0]
    assert list(found[["checked", "rating", "publisher", "url"]]) == [
        STORIES["a1"],
        "Mostly false",
        "The Desk",
        "https://desk.example/1",
    ]
