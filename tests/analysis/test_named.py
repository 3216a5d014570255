"""Every named query against pandas, on both engines."""

import itertools
from xml.etree import ElementTree

import networkx
import pytest
from hypothesis import given, settings
from pandas.testing import assert_frame_equal

from graphfnd.errors import GraphMemoryError
from graphfnd.project import workspace_of
from graphfnd.store import queries
from tests.analysis import answers
from tests.helpers import assert_refused, emptied, load, load_sample, small_graphs


@settings(max_examples=5)
@given(small_graphs())
def test_queries_agree_with_pandas(either, graph):
    news, shares = graph
    news = [*news, {"id": "x", "text": "X", "domain": "a"}, {"id": "y", "text": "Y", "domain": "b"}]
    load(emptied(either), news, shares)
    checked = answers.compare(either, answers.joined(news, shares), story="s0", user="u0", domain="a", other="b")
    assert sorted(checked) == queries.names("analysis")


@settings(max_examples=4)
@given(small_graphs())
def test_coordinated_links_are_those_of_the_cypher_with_groups_and_posts(either, graph):
    load(emptied(either), *graph)
    params, posts = {"seconds": 12, "stories": 2, "examples": 10}, {post["post_id"]: post for post in graph[1]}
    links = either.query("coordinated-sharing", params)
    with workspace_of(either).store.reading() as session:
        by_cypher = session.read("analysis/coordinated-sharing", seconds=12, stories=2).rows()
    assert sorted(zip("own:" + links.user, "own:" + links.other, links.stories, strict=True)) == sorted(by_cypher)
    groups = [{*own.user, *own.other} for _, own in links.groupby("group")]
    assert sorted(map(sorted, groups)) == sorted(
        map(sorted, networkx.connected_components(networkx.from_pandas_edgelist(links, "user", "other")))
    )
    for link in links.itertuples():
        assert len({pair["story"] for pair in link.posts}) == link.stories
        for pair in link.posts:
            one, other = posts[pair["post"]], posts[pair["other_post"]]
            assert (one["user_id"], other["user_id"], abs(one["at"] - other["at"])) == (
                link.user,
                link.other,
                pair["seconds"],
            )


def test_answers_are_the_same_when_the_accounts_are_counted_in_slices(project, monkeypatch):
    load_sample(project)
    names = [name for name in queries.names("analysis") if queries.load(f"analysis/{name}").split_by_account()]
    given = {"bridge-users": {"domain": "health", "other": "storms"}}
    whole = {name: project.query(name, given.get(name)) for name in names}
    monkeypatch.setattr("graphfnd.store.embedded_session.EmbeddedSession._slices", lambda _: 3)
    assert len(names) == 6 and project.query("common-users", {"domains": 4}).empty
    for name, rows in whole.items():
        assert len(rows) > 2
        assert_frame_equal(project.query(name, given.get(name)), rows)


def test_a_query_that_outgrows_the_usual_memory_is_still_answered(project, monkeypatch):
    load_sample(project)
    expected = project.query("fake-share-transfer")
    monkeypatch.setattr("graphfnd.store.memory._LEAST_POOL", 14 << 20)
    with pytest.raises(GraphMemoryError), workspace_of(project).store.reading() as session:
        session.read("analysis/fake-share-transfer", stories=1)
    assert_frame_equal(project.query("fake-share-transfer"), expected)


def test_one_of_one_does_not_beat_ninety_of_a_hundred(project):
    news = [
        {"id": str(number), "text": f"Story {number}", "label": "fake" if number < 90 else "real"}
        for number in range(100)
    ]
    shares = [{"news_id": story["id"], "user_id": "steady"} for story in news] + [{"news_id": "0", "user_id": "once"}]
    load(project, news, shares)
    assert project.query("top-spreaders").user.tolist() == ["steady", "once"]


def test_the_library_is_listed_and_mistakes_are_named(project, cli):
    load_sample(project)
    listed = project.query()
    assert listed.name.tolist() == queries.names("analysis") and listed.question.str.contains(r"\?").all()
    assert_refused(cli(project, "query", "nonesuch"), "common-users")
    assert_refused(cli(project, "query", "user-history"), "--param user=")
    assert_refused(cli(project, "query", "top-spreaders", "-p", "top=many"), "whole number")
    assert_refused(cli(project, "query", "bridge-users", "-p", "domain=health", "-p", "other=sport"), "storms")


@pytest.mark.parametrize("story", [None, "<b>\x01"])
def test_drawings_are_well_formed_whatever_the_names(project, story):
    news = [
        {"id": "<b>\x01", "text": "</title>&", "domain": "<a>\x02"},
        {"id": "2", "text": "<x>\x03", "domain": "两", "label": "fake"},
    ]
    load(
        project,
        news,
        [{"news_id": story["id"], "user_id": user} for story, user in itertools.product(news, ["<u>", "v"])],
    )
    words = "".join(ElementTree.fromstring(project.draw(story)).itertext())
    assert ("<u>: 1 fake, 0 real" if story else "100.0%") in words
