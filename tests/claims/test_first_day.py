"""The ranking with no labels."""

import numpy as np
import pytest

from graphfnd.claims.sources import reputation
from graphfnd.project import workspace_of
from tests.helpers import assert_refused, load, write

RATINGS = "Domain,Quality\nwww.sober.example,0.9\nlurid.example,0.1\nyoutube.com,0.1\nsober.example/blogs,0.2\n"
NOW = 1_700_000_000


def fill(project, urls, sharers):
    news = [{"id": id, "text": f"Story {id}", "url": url} for id, url in urls.items()]
    load(project, news, [{"news_id": id, "user_id": user} for id, users in sharers.items() for user in users])


def test_ratings_reach_unrated_stories_through_their_sharers(either, tmp_path):
    fill(either, {"lurid": "https://web.archive.org/web/2020/http://news.lurid.example/a"}, {"lurid": "ab"})
    either.ingest("sources", write(tmp_path / "ratings.csv", RATINGS))
    urls = {"sober": "https://m.sober.example/a", "video": "https://youtu.be/a", "doubted": None, "trusted": None}
    fill(either, urls, {"sober": "cd", "doubted": "ab", "trusted": "cd"})
    listed = either.detect()
    assert list(listed["id"]) == ["lurid", "doubted", "video", "trusted", "sober"]
    assert listed["p_fake"].isna().all()
    assert listed["reason"][0] == "Its source, lurid.example, is rated 0.10 of 1."
    assert (
        listed["reason"][1]
        == either.explain("doubted")["reason"]
        == "2 sharers' other sources and checked stories average 0.10 of 1."
    )
    assert [row["id"] for row in either.triage()["stories"]] == list(listed["id"])
    assert list(either.select(n=3)["id"]) == ["lurid", "doubted", "sober"]

    either.ingest("sources", write(tmp_path / "later.csv", "host;quality\nnews.lurid.example;1,0\n"))
    fill(either, {"sober": "https://lurid.example/b"}, {})
    joined = either.query(cypher="MATCH (n:News)-[:`FROM`]->(s:Source) RETURN n.id AS id, s.host AS host ORDER BY id")
    assert joined.to_numpy().tolist() == [["lurid", "news.lurid.example"], ["sober", "lurid.example"]]


def test_an_accounts_record_counts_each_other_source_once(project, tmp_path):
    random = np.random.default_rng(0)
    quality = {f"site{n}.example": n / 5 for n in range(5)}
    hosts = {f"s{n:02}": random.choice([*quality, "unrated.example"]) for n in range(20)}
    sharers = {id: set(random.choice(list("abcdefghij"), 3)) for id in hosts}
    fill(project, {id: f"https://{host}/{id}" for id, host in hosts.items()}, sharers)
    project.ingest(
        "sources", write(tmp_path / "a.csv", "host,quality\n" + "".join(f"{h},{q}\n" for h, q in quality.items()))
    )
    graph = workspace_of(project).graph()
    for id, found in zip(hosts, reputation(graph, np.arange(20)).audience, strict=True):
        records = [
            {hosts[other] for other in hosts if user in sharers[other]} & set(quality) - {hosts[id]}
            for user in sharers[id]
        ]
        assert found == pytest.approx(np.mean([np.mean([quality[host] for host in own]) for own in records if own]))


def test_with_no_ratings_reach_and_growth_rank_until_the_first_verdict(project):
    times = {
        "wide": [-90_000] * 12,
        "rising": [-4000, -30, -20, -10, 0],
        "fading": [-5000, -4500, -4000, -900],
        "odd": [-99_000],
    }
    shares = [{"news_id": id, "user_id": f"{id}{n}", "at": NOW + at} for id in times for n, at in enumerate(times[id])]
    load(
        project,
        [{"id": id, "text": f"Story {id}"} for id in (*times, "old")],
        [*shares, {"news_id": "old", "user_id": "odd0", "at": NOW - 10**6}],
    )
    listed = project.detect().set_index("id")
    assert list(listed.index[:3]) == ["rising", "wide", "fading"]
    assert listed["reason"]["wide"] == "No sources are rated, so it is ranked by reach (12) and growth (0)."
    assert list(listed.index[listed["young"]]) == ["rising", "fading"]
    assert list(listed.index[listed["speeding_up"]]) == ["rising"]
    assert [project.detect(sort=order)["id"][0] for order in ("reach", "growth")] == ["wide", "rising"]
    project.label("old", "fake")
    assert project.detect()["id"][0] == "odd"


def test_accounts_that_post_in_step_raise_their_stories(project):
    shares = [
        {"news_id": f"{kind}{story}", "user_id": f"{kind}-{user}", "at": NOW + 10**5 * story + gap * user}
        for kind, gap in (("step", 2), ("free", 600))
        for story in range(3)
        for user in range(2 + (kind == "free"))
    ]
    load(project, None, shares)
    listed = project.detect()
    assert [id[:4] for id in listed["id"]] == ["step"] * 3 + ["free"] * 3
    assert listed["reason"][0] == "2 of its sharers often post the same within seconds."


def test_ratings_on_another_scale_are_refused_whole(project, cli, tmp_path):
    path = write(tmp_path / "a.csv", "host,quality\na.example,1\nb.example,82.5\n")
    assert_refused(cli(project, "ingest", "sources", path), "a.csv, line 3", "82.5", "Rescale")
