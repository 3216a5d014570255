"""Made-up stories and accounts, for the demo, the tests and the benchmarks. Nothing here is real."""

from pathlib import Path

import numpy as np
import polars as pl

_TOPICS = {
    "health": (
        ["The river clinic", "A county hospital", "The vaccine trial", "A sleep study", "The water board"],
        ["flu cases", "waiting times", "a new inhaler", "tap water", "school meals", "blood pressure"],
    ),
    "elections": (
        [
            "The town council",
            "A polling station",
            "The election office",
            "A mayoral candidate",
            "The audit panel",
        ],
        ["postal ballots", "voter rolls", "the recount", "campaign funds", "ward boundaries", "turnout"],
    ),
    "storms": (
        [
            "The harbour office",
            "A weather station",
            "The rescue service",
            "The power company",
            "A ferry line",
        ],
        ["flood barriers", "the coast road", "power cuts", "shelter beds", "the high tide", "bridge repairs"],
    ),
}
_SOBER = ["publishes figures on", "reviews its plan for", "reports a small change in", "answers questions on"]
_LURID = ["is hiding the truth about", "secretly faked", "was caught lying about", "banned all talk of"]
_SOBER_LINES = [
    "The report lists its sources and its margin of error.",
    "A spokesperson confirmed the figures in writing.",
    "Two independent reviewers reached similar results.",
    "The full minutes are open to the public.",
    "Officials said that a second count will follow.",
]
_LURID_LINES = [
    "Share this before it gets deleted!",
    "An insider who cannot be named has seen the proof.",
    "They do not want you to know this.",
    "No newspaper dares to print it.",
    "Everyone is talking about the leaked memo.",
]
_REPLIES = np.array(["Thanks for the update.", "Good to know.", "Is there a source for this?", "This was debunked."])
_START = 1_767_225_600  # 2026-01-01


def make(stories: int, users: int, sharers: int, seed: int = 0) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A news table and an engagement table. Wording and audience each follow the label, noisily."""
    random = np.random.default_rng(seed)
    is_fake = random.random(stories) < 0.4
    started = _START + np.sort(random.integers(0, 60 * 86_400, stories))
    news = []
    for number, fake in enumerate(is_fake):
        domain = str(random.choice(list(_TOPICS)))
        who, what = (random.choice(words) for words in _TOPICS[domain])
        lurid = random.random(4) < (0.7 if fake else 0.2)
        lines = [random.choice(_LURID_LINES if tone else _SOBER_LINES) for tone in lurid[1:]]
        district = 10 * number + random.integers(1, 10 * stories) % 10  # Its own, so that no story retells another.
        news.append(
            {
                "id": f"sample-{number}",
                "domain": domain,
                "label": "fake" if fake else "real",
                "title": f"{who} {random.choice(_LURID if lurid[0] else _SOBER)} {what}",
                "text": f"This made-up story is about {what} in district {district}. " + " ".join(lines),
                "published_at": int(started[number]),
            }
        )

    story = np.repeat(np.arange(stories), 1 + random.geometric(1 / sharers, stories))
    # Even accounts lean towards fake stories, and low numbers share the most.
    leaning = np.where(random.random(len(story)) < 0.75, is_fake[story], ~is_fake[story])
    user = (users // 2 * random.random(len(story)) ** 2).astype(int) * 2 + ~leaning
    kind = random.choice(3, len(story), p=[0.5, 0.35, 0.15])
    doubts = random.random(len(story)) < np.where(is_fake[story], 0.6, 0.25)
    engagements = pl.DataFrame(
        {
            "news_id": story,
            "user_id": user,
            "post_id": np.arange(len(story)),
            "kind": pl.Series(["post", "repost", "reply"]).gather(kind),
            "at": started[story] + random.lognormal(8, 1.5, len(story)).astype(int),
            "text": pl.Series(_REPLIES).gather(2 * doubts + random.integers(0, 2, len(story))),
        }
    ).with_columns(
        pl.format("sample-{}", "news_id").alias("news_id"),
        pl.format("account-{}", "user_id").alias("user_id"),
        pl.format("post-{}", "post_id").alias("post_id"),
        pl.when(pl.col("kind") == "reply").then("text").alias("text"),
    )
    return pl.DataFrame(news), engagements


def write_demo(folder: Path) -> None:
    """300 stories as `posts.csv`, with `ratings.csv` for their sites and `checks.csv` for some of their claims.
    `checked.csv` has the labels of all but the latest 60."""
    news, engagements = make(stories=300, users=900, sharers=25)
    # The worse a site, the more of the fake stories it carries.
    site = (np.random.default_rng(0).normal(5.5, 2, news.height) - 3 * (news["label"] == "fake").to_numpy()).clip(0, 9)
    news = news.with_columns(url=pl.format("https://site-{}.example/{}", pl.Series(site.astype(int)), "id"))
    is_first = pl.col("at").rank("ordinal").over("news_id") == 1
    firsts = news.join(engagements.filter(is_first), left_on="id", right_on="news_id", maintain_order="left").select(
        "user_id", "title", "text", "url", post_id="id", at="published_at", topic="domain", kind=pl.lit("post")
    )
    answers = engagements.filter(~is_first).rename({"news_id": "parent_id"})
    checks = news[-60::15].select(
        claim=pl.format("{}. {}", "title", "text"),
        rating=pl.col("label").replace({"fake": "False", "real": "True"}),
        publisher=pl.lit("Made-up Checks"),
    )
    tables = {
        "posts": pl.concat([firsts, answers.with_columns(pl.col("kind").replace("post", "repost"))], how="diagonal"),
        "ratings": pl.DataFrame({"host": f"site-{rank}.example", "quality": (rank + 1) / 10} for rank in range(10)),
        "checks": checks,
        "checked": news[:-60].select("id", "title", "label"),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in tables.items():
        rows.write_csv(folder / f"{name}.csv")
