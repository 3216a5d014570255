import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphfnd import links

SAME = {
    "news.example/world/a": [
        "http://WWW.News.example:80/world/a/#top",
        "https://m.news.example//world/a/amp/?utm_source=x&amp;fbclid=1&amp=1",
        "https://amp.news.example/amp/world/a.amp?outputType=amp&CMP=share&m=1",
        "https://www.google.com/amp/s/www.news.example/world/a",
        "https://www-news-example.cdn.ampproject.org/c/s/www.news.example/world/a?amp_js_v=1",
        "https://web.archive.org/web/20161108id_/http:/news.example/world/a",
        "https://archive.ph/2020.01.01-101010/https://news.example/world/%61",
        "https://l.facebook.com/l.php?u=https%3A%2F%2Fnews.example%2Fworld%2Fa%3Fgclid%3D2&h=AT0",
        "news.example/world/a/index.html",
    ],
    "news.example/show?id=3&lang=de": ["https://news.example/show?lang=de&ref=tw&id=3"],
    "news.example/dam-holds-says-mayor": ["https://news.example/dam-holds-says-mayor?r=7x&st=ab"],
    "youtube.com/watch?v=aB_1": ["https://youtu.be/aB_1?si=x&t=3", "https://m.youtube.com/watch?app=d&v=aB_1"],
    "x.com/a/status/1": ["https://mobile.twitter.com/a/status/1?s=46&t=ab"],
}
DIFFERENT = [
    "news.example/?p=1",
    "news.example/?p=2",
    "news.example/?s=12",
    "news.example/story.php?sid=1",
    "news.example/story.php?sid=2",
    "news.example/dam-holds-says-mayor?id=1",
    "news.example/dam-holds-says-mayor?id=2",
    "news.example/#/story/1",
    "news.example/#/story/2",
    "news.example/Ab",
    "news.example/ab",
    "news.example/example",
    "news.example/check?url=https://other.example/a",
    "other.example/a",
    "blog.news.example/ab",
    "amp.example/ab",
    "m.example/ab",
    "archive.ph/Ab1",
]


@pytest.mark.parametrize("wanted", SAME)
def test_spellings_of_one_link_agree(wanted):
    assert {links.canonical(url) for url in SAME[wanted]} == {wanted}


def test_other_articles_stay_apart():
    assert len({links.canonical(url) for url in DIFFERENT} - {None}) == len(DIFFERENT)


def test_a_story_id_stays_as_it_was_stored():
    assert links.story_key("news.example/world/a") == "link:aa71f717561b6156"


@pytest.mark.parametrize("url", ["", "two words", "https://[a/b", "javascript:alert(1)", "mailto:a@b.example"])
def test_what_is_no_web_address_is_no_link(url):
    assert links.canonical(url) is None


@given(st.lists(st.sampled_from([*"/?&#=:.%[@ \ud83d", "http", "amp", "a.b", "web.archive.org/web/1/"])).map("".join))
def test_any_text_can_be_given(text):
    if link := links.canonical(text):
        assert "." in links.host_of(link)
