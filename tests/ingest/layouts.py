"""Made-up data in each public layout, with the quirks of the real sets."""

import pickle

from tests.helpers import picture, write
from tests.posts.exports import EXPORTS

BIG = 552_783_238_415_265_793  # past 2**53, and odd, so a float would change it
NOON = 1_420_632_000  # 2015-01-07 12:00 UTC


def tweet(id, user, text="Made up &amp; harmless", reply_to=None, **more):
    author = {"id": user, "screen_name": f"user{user}", "followers_count": user, "verified": False}
    created = "Wed Jan 07 12:00:00 +0000 2015"
    return {"id": id, "user": author, "text": text, "created_at": created, "in_reply_to_status_id": reply_to} | more


def node(kind, user, id, time=NOON, *children):
    return {"type": kind, "user": user, "tweet_id": id, "time": time} | ({"children": children} if children else {})


def fakenewsnet(root):
    articles, trees = root / "fakenewsnet_dataset", root / "nx_network_data"
    article = {"title": "A title", "text": "A made-up article.", "publish_date": NOON + 0.0}
    for filed in ("politifact/fake/politifact1", "politifact/fake/politifact2", "politifact/real/politifact2"):
        write(articles / filed / "news content.json", article)
    write(articles / "gossipcop/real/gossipcop-3/news content.json", {"title": "", "text": "", "publish_date": None})
    retweet = node(3, 6, BIG + 1, NOON + 60 + 7 * 3600)
    write(
        trees / "politifact_fake/politifact1.json",
        node(1, 99, "politifact1", None, node(2, 5, BIG, NOON, retweet, retweet)),
    )
    write(
        trees / "gossipcop_real/gossipcop-4.json", node(1, 99, "gossipcop-4", None, node(2, 5, 7, NOON, node(4, 5, 8)))
    )
    write(trees / "gossipcop_real/._gossipcop-4.json", b"\0\5\26\7")
    return root


def crawl(root):
    story = root / "politifact/fake_subset/politifact9"
    for name in (f"{BIG}.json", f"{BIG} 2.json"):
        write(story / "tweets" / name, tweet(BIG, 1))
    write(story / f"retweets/{BIG}.json", {"retweets": [tweet(BIG + 1, 2, "RT made up")]})
    write(root / "user_profiles/1.json", {"id": 1, "description": "A made-up account", "followers_count": 50})
    return root


def id_lists(root):
    many = "\t".join([str(BIG)] * 31_000)
    write(
        root / "dataset/politifact_fake.csv",
        f"id,news_url,title,tweet_ids\npolitifact1,,Title one,{many}\npolitifact2,a.example,Two,\n",
    )
    return root


def release_2017(root, flat=False):
    for outlet, users in (("BuzzFeed", "aa\nbb\n"), ("PolitiFact", "cc\naa\n")):
        folder, prefix = (root, outlet) if flat else (root / "Data" / outlet, "")
        write(folder / f"{prefix}News.txt", f"{outlet}_Real_1\n{outlet}_Fake_1\n")
        write(folder / f"{prefix}User.txt", users)
        write(folder / f"{outlet}NewsUser.txt", "1\t1\t3\n2\t2\t1\n" if outlet == "BuzzFeed" else "1\t2\n2\t1\n")
        write(folder / f"{outlet}UserUser.txt", "1\t2\n")
        for label in ("Real", "Fake"):
            if flat:
                inside = "Real" if outlet == "PolitiFact" else label
                row = f"{inside}_1-Webpage,{inside} title,{inside} text,,,{{'$date': {NOON * 1000}}}"
                write(
                    folder / f"{outlet}_{label.lower()}_news_content.csv",
                    f"id,title,text,url,top_img,publish_date\n{row}\n",
                )
            else:
                article = {"title": f"{label} title", "text": f"{label} text", "publish_date": {"$date": NOON * 1000}}
                write(folder / f"{label}NewsContent/{outlet}_{label}_1-Webpage.json", article)
    return root


def pheme_nine(root):
    rumour, other = root / f"storm-all-rnr-threads/rumours/{BIG}", root / "quake-all-rnr-threads/non-rumours/20"
    for folder in ("source-tweets", "reactions"):
        write(rumour / folder / f"{BIG}.json", tweet(BIG, 1))
    write(rumour / "reactions/11.json", tweet(11, 2, "Really?", BIG))
    write(rumour / "reactions/12.json", tweet(12, 3, "No parent"))
    write(rumour / "reactions/._12.json", b"\0\5")
    write(rumour / "annotation.json", {"is_rumour": "rumour", "misinformation": "0", "true": 1})
    write(other / "source-tweets/20.json", tweet(20, 2))
    write(other / "annotation.json", {"is_rumour": "unclear"})
    write(root / ".DS_Store", b"\0")
    return root


def pheme_five(root):
    write(root / "storm/non-rumours/30/source-tweet/30.json", tweet(30, 1))
    write(root / "README", "Made up.")
    return root


def pheme_scheme(root):
    thread = root / "threads/de/storm/40"
    write(thread / "source-tweets/40.json", tweet(40, 1))
    write(thread / "annotation.json", {"is_rumour": "rumour", "misinformation": 0})
    write(thread / "who-follows-whom.dat", "2\t1\n2\t1\n")
    retweet = write(thread / "retweets.json", tweet(41, 2, retweeted_status={"id": 40})).read_text()
    write(thread / "retweets.json", f"{retweet}\n{retweet.replace('41', '42')}\n")
    write(thread / "images.dat", "40\tabcdef\n")
    picture(thread / "images/abcdef")
    write(root / "annotations/de-scheme-annotations.json", "# a comment\n{}\n")
    return root


def jin(root):
    rumours = [
        "\ufeff101|某人|http://weibo.example/1|null|2015-01-07 20:00|true|1|2|3|77|0|10|20|30|网页",
        "http://img.example/large/AbC.jpg|null",
        "",
        "102|某人|null|null|2015-01-07 20:00|true|1|2|3|77|0|10|20|30|网页",
        "http://img.example/large/same.jpg|null",
        "虚构的\u2028消息，一",
    ]
    write(root / "tweets/test_rumor.txt", "\n".join(rumours))
    real = f"103|null|null|null|{NOON * 1000}|true|1|2|3|null|0|null|null|null|网页\nhttp://img.example/large/same.jpg|null\n另外一条"
    write(root / "tweets/train_nonrumor.txt", real)
    picture(root / "rumor_images/AbC.jpg")
    return root


def jin_topics(root):
    rows = [("abc", "", "社会"), ("same", "另外一条", "健康"), ("same", "虚构的消息一", "教育")]
    lines = [
        f'1000.0,"http://img.example/large/{name}.jpg|null\n",{text},x,1,0,{topic},无领域' for name, text, topic in rows
    ]
    write(
        root / "weibo/val_2_domain.csv",
        "\r\n".join(["post_id,image_id,content,post_text,label,event_label,category,领域", *lines]),
    )
    return root


def weibo21(root):
    posts = [("一条", 1, "科技"), ("一条", 1, "科技"), ("两条", 0, "无法确定")]
    lines = (f'{{"content": "{text}", "label": {label}, "category": "{topic}"}}\n' for text, label, topic in posts)
    write(root / "derived/val.jsonl", "".join(lines))
    write(root / "data/val.pkl", _old_pandas_pickle(["content", "label", "category"], posts))
    return root


def _old_pandas_pickle(names, rows):
    """The opcodes that pandas 1.1 wrote for a table of objects. Today's pandas writes others."""

    def value(plain):
        return pickle.dumps(plain, 0)[:-1]

    def array(shape, items):
        state = b"(" + value(1) + value(shape) + b"cnumpy\ndtype\n(VO8\ntR" + value(False) + value(items) + b"tb"
        return b"cnumpy.core.multiarray\n_reconstruct\n(cnumpy\nndarray\ntR" + state

    index = (
        b"cpandas.core.indexes.base\n_new_Index\n(cpandas.core.indexes.base\nIndex\n(Vdata\n"
        + array((3,), names)
        + b"dtR"
    )
    block = array((len(names), len(rows)), [cell for column in zip(*rows, strict=True) for cell in column])
    manager = b"cpandas.core.internals.managers\nBlockManager\n)\x81(](" + block + b"l(" + index + b"l}tb"
    return b"\x80\x03cpandas.core.frame\nDataFrame\n)\x81(V_mgr\n" + manager + b"db."


def ced(root):
    post = {"text": "虚构", "user": "empty", "time": "Wed Dec 31 20:00:00 +0800 2014"}
    write(root / "original-microblog/0_zAb_77.json", post)
    repost = {"kids": [], "uid": "vanity", "parent": "", "text": "", "mid": "zAc", "date": "01月07日 20:00"}
    dated = repost | {"uid": "78", "parent": "zAc", "text": "真的吗", "mid": "zAd", "date": "2015-01-07 20:00:00"}
    write(root / "rumor-repost/0_zAb_77.json", [dated, repost, repost])
    write(
        root / "original-microblog/2601_yXy_79.json",
        {"text": "另一条", "user": {"followers": 5, "description": True}, "time": NOON},
    )
    write(root / "non-rumor-repost/2601_yXy_79.json", [])
    write(root / "rumor-repost/._.DS_Store", b"\0")
    return root


def ma(root):
    write(root / "Weibo.txt", "eid:55\tlabel:1\t55 56 \n")
    first = {"id": "55", "mid": "5500", "parent": None, "uid": 77, "t": NOON, "text": "虚构", "followers_count": 9}
    write(
        root / "Weibo/55.json",
        [first, first | {"id": "56", "mid": "5600", "parent": "5500", "uid": 80, "text": "转发微博"}],
    )
    return root


def posts(root):
    for name, (make, *_) in EXPORTS.items():
        write(root / name, make())
    return root


def sources(root):
    return write(root / "ratings.csv", "host,quality\na.example,0.5\nb.example,1\n").parent


def factchecks(root):
    write(root / "review.jsonld", {"claimReviewed": "The dam has burst"})
    return write(root / "checks.csv", "claim,rating\nFares will double,False\n").parent


ALL = {
    "posts": [posts],
    "sources": [sources],
    "factchecks": [factchecks],
    "fakenewsnet": [fakenewsnet, crawl, id_lists, release_2017],
    "pheme": [pheme_nine, pheme_five, pheme_scheme],
    "weibo": [jin, weibo21, ced, ma],
    "table": [lambda root: write(root / "news.csv", "id,text\n1,Words\n").parent],
}
