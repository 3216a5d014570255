"""The shape and pace of a story's spread, and the kind of accounts in it. Times enter only as differences."""

import numpy as np
import polars as pl

from graphfnd.detect.fusion.expert import Column, Columns, Expert
from graphfnd.detect.fusion.plan import Plan
from graphfnd.encode.encoders import Encoders
from graphfnd.graph import Array, Graph

_HOUR, _DAY = 3600, 86_400
_PROFILE = ("followers", "following", "posts", "verified", "created_at")


class Cascade(Expert):
    def fit(self, graph: Graph, plan: Plan, encoders: Encoders) -> Columns:
        views = [self.columns(view, plan.rows, encoders) for view in plan.views(graph)]
        measured = {name: np.stack([view[name] for view in views]) for name in views[0]}
        return {name: values[..., None] for name, values in measured.items() if len(np.unique(values)) > 1}

    def columns(self, graph: Graph, rows: Array, encoders: Encoders) -> Columns:
        own = graph.engagements.filter(pl.col("story").is_in(rows))
        profiles = graph.users.select(_PROFILE)[own["user"]]
        own = own.hstack(profiles).with_columns(delay=pl.col("at") - pl.min("at").over("story"))
        delay, is_post = pl.col("delay"), pl.col("kind") == "post"
        account = {
            "followers": pl.col("followers"),
            "following": pl.col("following"),
            "posts": pl.col("posts"),
            "reach": pl.col("followers") / (pl.col("following") + 1),
            "account_age": pl.col("at") - pl.col("created_at"),
        }
        measures = {
            "size": pl.len(),
            "distinct": pl.col("user").n_unique() / pl.len(),
            "posts": is_post.sum(),
            "repost_share": (pl.col("kind") == "repost").mean(),
            "reply_share": (pl.col("kind") == "reply").mean(),
            "worded_share": pl.col("text").is_not_null().mean(),
            "reply_length": pl.col("text").str.len_chars().median(),
            "asking_share": pl.col("text").str.contains("[?？]").mean(),
            **{f"delay_{share}": delay.quantile(share, "linear") for share in (0.1, 0.25, 0.5, 0.75, 0.9, 1.0)},
            "first_hour": (delay <= _HOUR).mean(),
            "first_day": (delay <= _DAY).mean(),
            "middle_half": delay.quantile(0.75, "linear") - delay.quantile(0.25, "linear"),
            "usual_gap": delay.sort().diff().median(),
            "simultaneous": (delay.sort().diff() <= 2).mean(),
            "verified_share": pl.col("verified").mean(),
            "poster_verified": pl.col("verified").filter(is_post).mean(),
            **{f"usual_{name}": value.median() for name, value in account.items()},
            **{f"poster_{name}": value.filter(is_post).median() for name, value in account.items()},
        }
        asked = pl.DataFrame({"story": rows}, schema={"story": own["story"].dtype})
        table = asked.join(own.group_by("story").agg(**measures), on="story", how="left", maintain_order="left")
        return {
            Column("cascade", name, is_score=False): table[name].cast(pl.Float32).to_numpy().astype(np.float64)
            for name in measures
        }
