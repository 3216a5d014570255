"""The named queries' answers, worked out in pandas from one table of engagements."""

from collections import Counter
from itertools import combinations

import pandas as pd
import pytest
from scipy.stats import binomtest


def joined(news, shares):
    """Columns: user, story, post, kind, at, domain, label."""
    shares = pd.DataFrame(shares).rename(columns={"user_id": "user", "news_id": "story", "post_id": "post"})
    return shares.merge(pd.DataFrame(news).rename(columns={"id": "story"})[["story", "domain", "label"]], on="story")


def compare(project, table, story, user, domain, other):
    """Asserts that each query gives these rows. Returns the names of those it tried."""
    table = table.assign(fake=table.label == "fake", real=table.label == "real", at=table["at"].astype(float))
    pairs, everything = table.drop_duplicates(["user", "story"]), {"top": 10**7}
    expected = {
        "common-users": ({}, _common_users(pairs)),
        "domain-overlap": ({}, _overlap(pairs)),
        "fake-share-transfer": ({}, _transfer(pairs)),
        "top-spreaders": (everything, _spreaders(pairs)),
        "bridge-users": ({"domain": domain, "other": other}, _bridges(pairs, domain, other)),
        "early-sharers": (everything, _early(table)),
        "user-history": ({"user": user}, table[table.user == user][["story", "domain", "label", "kind", "post"]]),
        "story-sharers": ({"story": story}, _sharers(table, pairs, story)),
        "story-timeline": ({"story": story}, _timeline(table[table.story == story].dropna(subset="at"))),
        "audience-stories": ({"story": story}, _audience(pairs, story)),
        "coordinated-sharing": ({"seconds": 5, "stories": 2}, _coordinated(table, 5, 2)),
    }
    for name, (params, answer) in expected.items():
        found = project.query(name, params)
        assert len(found) == len(answer), name
        if len(answer):
            assert _cells(found[answer.columns]) == pytest.approx(_cells(answer), abs=1e-4), name
    return list(expected)


def _cells(rows):
    cells = rows.astype(object).where(rows.notna(), None).values.tolist()
    order = sorted(cells, key=lambda row: [(cell, 0) if isinstance(cell, str) else ("", cell or 0) for cell in row])
    return [cell for row in order for cell in row]


def _common_users(pairs):
    placed = pairs.dropna(subset="domain")
    common = placed[placed.groupby("user").domain.transform("nunique") > 1]
    rows = common.groupby("user").agg(domains=("domain", "nunique"), stories=("story", "size"))
    for name, own in common.groupby("domain"):
        counts = own.groupby("user").agg(stories=("story", "size"), fake=("fake", "sum"), real=("real", "sum"))
        rows[f"{name}_stories"] = counts.stories.reindex(rows.index, fill_value=0)
        rows[f"{name}_fake_share"] = counts.fake / (counts.fake + counts.real)
    return rows.reset_index()


def _overlap(pairs):
    users = {name: set(own) for name, own in pairs.groupby("domain").user}
    return pd.DataFrame(
        {
            "domain": a,
            "other": b,
            "users": len(one),
            "common": len(one & two),
            "jaccard": len(one & two) / len(one | two),
        }
        | {"share_of_smaller": len(one & two) / min(len(one), len(two))}
        for (a, one), (b, two) in combinations(sorted(users.items()), 2)
    )


def _transfer(pairs):
    shares = pairs[pairs.fake | pairs.real].groupby(["user", "domain"]).fake.mean().unstack()
    both = {names: shares[list(names)].dropna() for names in combinations(sorted(shares.columns), 2)}
    return pd.DataFrame(
        {"domain": a, "other": b, "users": len(own), "correlation": own.corr().iloc[0, 1]}
        for (a, b), own in both.items()
        if len(own)
    )


def _spreaders(pairs):
    rows = pairs[pairs.fake | pairs.real].groupby("user").fake.agg(fake="sum", checked="size").query("fake > 0")
    records = list(zip(rows.fake, rows.checked, strict=True))
    wilson = {record: binomtest(*record).proportion_ci(method="wilson").low for record in set(records)}
    return rows.assign(at_least=[wilson[record] for record in records]).reset_index()


def _bridges(pairs, domain, other):
    here, there = (
        pairs[pairs.domain == name]
        .groupby("user")
        .agg(stories=("fake", "size"), fake=("fake", "sum"), real=("real", "sum"))
        for name in (domain, other)
    )
    return here.join(there.add_prefix("other_"), how="inner").reset_index()


def _early(table):
    early = table[table["at"] <= table.groupby("story")["at"].transform("min") + 3600].drop_duplicates(
        ["user", "story"]
    )
    return early.groupby("user")[["fake", "real"]].sum().query("fake > 0").add_prefix("early_on_").reset_index()


def _sharers(table, pairs, story):
    rows = table[table.story == story].groupby("user").size().to_frame("engagements")
    return rows.join(pairs[pairs.story != story].groupby("user")[["fake", "real"]].sum()).fillna(0).reset_index()


def _timeline(own):
    counts = pd.crosstab((own["at"] - own["at"].min()) // 3600, own.kind)
    return counts.reindex(columns=["post", "repost", "reply"], fill_value=0).set_axis(
        ["posts", "reposts", "replies"], axis=1
    )


def _audience(pairs, story):
    reached = pairs[pairs.user.isin(pairs.user[pairs.story == story]) & (pairs.story != story) & pairs.label.isna()]
    return reached.groupby("story").size().to_frame("common_sharers").reset_index()


def _coordinated(table, seconds, stories):
    met = Counter()
    for _, own in table[table.kind != "reply"].dropna(subset="at").sort_values("at").groupby("story"):
        posts, together = list(zip(own["at"], own.user, strict=True)), set()
        for place, (at, user) in enumerate(posts):
            while (place := place + 1) < len(posts) and posts[place][0] - at <= seconds:
                together.add(tuple(sorted((user, posts[place][1]))))
        met.update(pair for pair in together if pair[0] != pair[1])
    return pd.DataFrame(
        {"user": user, "other": other, "stories": count} for (user, other), count in met.items() if count >= stories
    )
