"""One conversation, as each platform's collectors save it.

Account 1 posts a link, 2 replies, 3 reposts it, 4 quotes it, and 5 replies to the reply.
"""

import csv
import io
import json
from datetime import UTC, datetime

LINK = "https://www.news.example/2024/dam?utm_source=feed"
TITLE = "Dam holds"
START = 1_700_000_000
# id, account, what it is, what it answers, its words
THREAD = [
    (11, 1, "post", None, "Look at this"),
    (12, 2, "reply", 11, "Salt & water"),
    (13, 3, "repost", 11, None),
    (14, 4, "quote", 11, "Hard to believe"),
    (15, 5, "reply", 12, "Agreed"),
]


def iso(id):
    return datetime.fromtimestamp(START + id, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def tweet(id, user, kind="post", parent=None, text="Words", link=None, title=None):
    record = {
        "id": id,
        "id_str": str(id),
        "created_at": datetime.fromtimestamp(START + id, UTC).strftime("%a %b %d %H:%M:%S +0000 %Y"),
        "text": (text or "RT").replace("&", "&amp;"),
        "user": {"id": user, "screen_name": f"name{user}", "followers_count": 10 * user},
        "entities": {"urls": [{"expanded_url": link, "unwound": {"title": title}}] if link else []},
        "in_reply_to_status_id": parent if kind == "reply" else None,
    }
    return record | {"repost": {"retweeted_status": {"id": parent}}, "quote": {"quoted_status_id": parent}}.get(
        kind, {}
    )


def x_v1():
    first, *others = (tweet(*post, *((LINK, TITLE) if post[2] == "post" else ())) for post in THREAD)
    others[1]["retweeted_status"] = first  # The only place where it is.
    return lines([{"limit": {"track": 3}}, *others])


def _v2():
    types = {"reply": "replied_to", "repost": "retweeted", "quote": "quoted"}
    tweets = [
        {"id": str(id), "author_id": str(user), "created_at": iso(id), "text": (text or "RT").replace("&", "&amp;")}
        | {"conversation_id": "11" if kind == "reply" else str(id)}
        | ({"referenced_tweets": [{"type": types[kind], "id": str(parent)}]} if parent else {})
        for id, user, kind, parent, text in THREAD
    ]
    picture = {"expanded_url": "https://twitter.com/name1/status/11/photo/1"}
    tweets[0]["entities"] = {
        "urls": [picture, {"expanded_url": "https://sho.rt/a", "unwound_url": LINK, "title": TITLE}]
    }
    users = [{"id": str(n), "username": f"name{n}", "public_metrics": {"followers_count": 10 * n}} for n in range(1, 6)]
    return tweets, users


def x_v2():
    tweets, users = _v2()
    return lines(
        [{"data": tweets[1:], "includes": {"users": users, "tweets": tweets[:1]}}, {"meta": {"result_count": 0}}]
    )


def x_v2_flattened():
    tweets = [own | {"author": user} for own, user in zip(*_v2(), strict=True)]
    tweets[2]["referenced_tweets"][0] |= tweets[0]
    return lines(tweets[1:])


def x_web():
    def result(id, user, kind, parent, text):
        legacy = {name: value for name, value in tweet(id, user, kind, parent, text).items() if name != "user"}
        author = {
            "rest_id": str(user),
            "core": {"screen_name": f"name{user}"},
            "legacy": {"followers_count": 10 * user},
        }
        own = {"rest_id": str(id), "core": {"user_results": {"result": author}}, "legacy": legacy}
        legacy["full_text"] = legacy.pop("text")
        if kind == "post":
            legacy["entities"] = {"urls": [{"url": "https://t.co/a", "expanded_url": LINK}]}
            values = [{"key": "title", "value": {"string_value": TITLE}}]
            own["card"] = {"legacy": {"url": "https://t.co/a", "binding_values": values}}
        if kind == "repost":
            legacy["retweeted_status_result"] = {"result": {"tweet": result(*THREAD[0])}}
        return own

    return lines({"item_id": str(post[0]), "data": result(*post)} for post in THREAD[1:])


def at_uri(id):
    _, user, kind, *_ = THREAD[id - 11]
    return f"at://did:plc:{user}/app.bsky.feed.{'repost' if kind == 'repost' else 'post'}/{id}"


def _skeet(id, user, kind, parent, text):
    answered = parent and {"uri": at_uri(parent)}
    return {"$type": "app.bsky.feed.post", "createdAt": iso(id), "text": text} | {
        "post": {"embed": {"external": {"uri": LINK, "title": TITLE, "description": ""}}},
        "reply": {"reply": {"root": {"uri": at_uri(11)}, "parent": answered}},
        "repost": {"subject": answered},
        "quote": {"embed": {"record": answered}},
    }[kind]


def bluesky_feed():
    def author(user):
        return {"did": f"did:plc:{user}", "handle": f"name{user}", "followersCount": 10 * user}

    views = [
        {"uri": at_uri(post[0]), "author": author(post[1]), "record": _skeet(*post), "indexedAt": iso(post[0])}
        for post in THREAD
    ]
    feed = [{"post": view} for view in views[1:]]
    feed[1] = {"post": views[0], "reason": {"by": author(3), "uri": at_uri(13), "indexedAt": iso(13)}}
    return json.dumps({"feed": feed, "cursor": "next"}, indent=1)


def jetstream(id, operation="create", later=0, **changes):
    collection, record = at_uri(id).split("/")[3], _skeet(*THREAD[id - 11]) | changes
    commit = {"operation": operation, "collection": collection, "rkey": str(id)}
    commit |= {} if operation == "delete" else {"record": record}
    return {"did": f"did:plc:{id - 10}", "time_us": (START + id) * 10**6 + later, "kind": "commit", "commit": commit}


def bluesky_jetstream():
    like = {"did": "did:plc:9", "time_us": 1, "commit": {"collection": "app.bsky.feed.like"}}
    return lines(
        [like, {"did": "did:plc:9", "time_us": 2, "kind": "identity"}, *(jetstream(post[0]) for post in THREAD)]
    )


def status(id, user, kind, parent, text):
    account = {"acct": f"name{user}", "username": f"name{user}", "url": "https://toots.example/@a"}
    record = {"id": str(id), "created_at": iso(id), "content": f"<p>{(text or '').replace('&', '&amp;')}</p>"}
    return (
        record
        | {"account": account | {"followers_count": 10 * user}}
        | {
            "post": lambda: {"card": {"url": LINK, "title": TITLE}},
            "reply": lambda: {"in_reply_to_id": str(parent)},
            "repost": lambda: {"reblog": status(*THREAD[0])},
            "quote": lambda: {"quote": {"state": "accepted", "quoted_status_id": str(parent)}},
        }[kind]()
    )


def mastodon():
    private = status(16, 6, "reply", 11, "Between us") | {"visibility": "direct"}
    return json.dumps([*(status(*post) for post in THREAD[1:]), private])


def _reddit():
    for id, user, kind, parent, text in THREAD:
        record = {"id": str(id), "author": f"name{user}", "subreddit": "dams", "created_utc": START + id}
        if kind == "reply":
            answered = "t3_11" if parent == 11 else f"t1_{parent}"
            yield record | {"body": text.replace("&", "&amp;"), "link_id": "t3_11", "parent_id": answered}
        elif kind == "post":
            yield record | {"title": TITLE, "url": LINK, "domain": "news.example"}
        else:
            yield record | {"title": text or "[deleted]", "crosspost_parent": "t3_11", "url": "/r/dams/comments/11"}


def reddit():
    return lines(_reddit())


def table(rows):
    writer = csv.DictWriter(text := io.StringIO(), dict.fromkeys(name for row in rows for name in row))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def reddit_table():
    return table(list(_reddit()))


def any_table():
    names = ("id", "author", "kind", "in_reply_to_id", "content")
    rows = [dict(zip(names, post, strict=True)) | {"timestamp": iso(post[0])} for post in THREAD]
    rows[0] |= {"title": TITLE, "content": "", "link": LINK}
    return table(rows)


def crowdtangle():
    """It has first posts only."""
    row = {
        "Page Name": "name1",
        "Facebook Id": "1",
        "Followers at Posting": "10",
        "Post Created": "2023-11-14 19:13:31 BRT",
        "URL": "https://www.facebook.com/1/posts/11",
        "Message": "Look at this",
        "Link": "https://sho.rt/a",
        "Final Link": LINK,
        "Link Text": TITLE,
    }
    return "\ufeff" + table([row])


# The file's name and content, the namespace, and how the platform writes an account's and a post's id.
EXPORTS = {
    "v1.jsonl": (x_v1, "twitter", str, str),
    "v2.jsonl": (x_v2, "twitter", str, str),
    "flat.json": (x_v2_flattened, "twitter", str, str),
    "web.ndjson": (x_web, "twitter", str, str),
    "feed.json": (bluesky_feed, "bluesky", "did:plc:{}".format, at_uri),
    "jetstream.jsonl": (bluesky_jetstream, "bluesky", "did:plc:{}".format, at_uri),
    "toots.json": (mastodon, "mastodon", "name{}@toots.example".format, str),
    "RS_2023": (reddit, "reddit", "name{}".format, str),
    "reddit.csv": (reddit_table, "reddit", "name{}".format, str),
    "pages.csv": (crowdtangle, "facebook", str, str),
    "posts.csv": (any_table, "own", str, str),
}
