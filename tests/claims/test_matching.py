import shutil

import pytest

from tests.claims.test_claims import STORIES, fill
from tests.helpers import assert_refused, configure, contents, write

CHECKS = """id;claim;rating;url;publisher;published_at
1;A ferry firm hid a safety report about its oldest boat.;False;https://checks.example/1;Checks;31.01.2024
2;Tap water cures flu.;False;https://checks.example/2;Checks;
3;The council banned postal ballots.;True;https://checks.example/3;Checks;
"""
REVIEW = {
    "@type": "ClaimReview",
    "claimReviewed": "Fares will double in secret next year, a leaked memo says",
    "url": "https://checks.example/4",
    "datePublished": "2024-01-31",
    "author": [{"@type": "Organization", "name": "Checks"}],
    "reviewRating": {"alternateName": {"@value": "Unbelegt", "@language": "de"}},
}


def test_a_story_matches_its_fact_check_and_its_denial_does_not(either, tmp_path):
    fill(either).ingest("factchecks", write(tmp_path / "checks.csv", CHECKS))
    found = either.match(n=2)
    assert sorted(found["id"]) == sorted(2 * [*STORIES])
    assert set(map(tuple, found[found["confident"]][["id", "factcheck"]].to_numpy())) == {
        (f"a{n}", "1") for n in (1, 2, 3)
    }
    assert found[found["id"] == "no"]["factcheck"].iloc[0] == "1"
    assert either.explain("a3")["factcheck"]["url"] == "https://checks.example/1"
    assert either.score(STORIES["a3"])["factcheck"] == pytest.approx(either.explain("a3")["factcheck"])

    either.ingest("factchecks", write(tmp_path / "later.json", REVIEW))
    assert either.explain("b1")["factcheck"]["rating"] == "Unbelegt"
    listed = either.detect()
    assert list(listed["rating"].fillna("")) == ["False"] * 3 + ["Unbelegt"] + [""] * 4
    assert listed["reason"][0].startswith("Checks has checked a claim like it: False")
    assert either.query(cypher="MATCH (:News)-[m:MATCHES]->(:FactCheck) RETURN count(m) AS n")["n"].item() == 4


def test_each_form_of_claimreview_gives_the_same_fact_check(new_project, tmp_path):
    google = {"publisher": {"name": "Checks"}, "url": REVIEW["url"], "reviewDate": "2024-01-31T00:00:00Z"}
    forms = [
        {"@graph": [{"@type": "WebPage"}, REVIEW]},
        {"dataFeedElement": [{"item": None}, {"item": [REVIEW]}]},
        {"claims": [{"text": REVIEW["claimReviewed"], "claimReview": [google | {"textualRating": "Unbelegt"}]}]},
    ]
    project = new_project()
    counts = [project.ingest("factchecks", write(tmp_path / "a.json", form)).counts["factchecks"] for form in forms]
    assert [(own["added"], own["updated"], own["skipped"]) for own in counts] == [(1, 0, 0), (0, 0, 1), (0, 0, 1)]
    [check] = contents(project, "factchecks")["factchecks"]
    assert (check["publisher"], check["rating"], check["published_at"]) == ("Checks", "Unbelegt", 1_706_659_200)


def test_a_later_table_corrects_a_fact_check_but_cannot_take_its_id(project, cli, tmp_path):
    assert_refused(cli(fill(project), "match"), "ingest factchecks")
    project.ingest("factchecks", write(tmp_path / "a.csv", CHECKS))
    later = "id,claim,rating\n2,Tap water cures flu.,Pants on fire\n3,Ghost ships follow night ferries,False\n"
    report = project.ingest("factchecks", write(tmp_path / "b.csv", later))
    assert [place[-13:] for place, _ in report.rejected] == ["b.csv, line 3"]
    assert [row["rating"] for row in contents(project, "factchecks")["factchecks"]] == [
        "False",
        "Pants on fire",
        "True",
    ]


def test_a_cross_encoder_orders_the_close_calls(project, encoder, tmp_path):
    import torch
    from transformers import AutoModelForSequenceClassification

    claims = [f"The ferry firm hid a safety report about its {what}" for what in ("boat", "crew")]
    project.ingest("factchecks", write(tmp_path / "a.csv", "\n".join(["claim", *claims])))
    network, firsts = AutoModelForSequenceClassification.from_pretrained(encoder, num_labels=1), set()
    for sign in (1, -1):  # Whichever one prefers, the other does not.
        network.classifier.weight.data = sign * torch.linspace(-1e4, 1e4, 32)[None]
        network.save_pretrained(shutil.copytree(encoder, folder := tmp_path / f"reranker{sign}"))
        write(project.folder / "graphfnd.toml", f"encoder = '{encoder}'\n")
        firsts.add(
            configure(project, f"reranker = '{folder}'\n")
            .match("The ferry firm hid a safety report", 1)["checked"]
            .item()
        )
    assert firsts == set(claims)
