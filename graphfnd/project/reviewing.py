"""What a reviewer looks at: the ranked list, one story, one account, and a story that is not in the graph."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from graphfnd.errors import require_known
from graphfnd.project.asking import Asking
from graphfnd.project.labelling import Labelling
from graphfnd.records import (
    ENGAGEMENTS,
    FAKE,
    OWN_NAMESPACE,
    REAL,
    STORIES,
    UNSURE,
    frame,
    headline,
    key_parts,
    moment,
)
from graphfnd.store import verdicts

STATUSES = ("unchecked", FAKE, REAL, UNSURE, "all")

_REPLIES_SHOWN = 50
_HISTORY_SHOWN = 100


class Reviewing(Asking, Labelling):
    def triage(
        self,
        search: str = "",
        *,
        domain: str | None = None,
        status: str = "unchecked",
        since: str | None = None,
        until: str | None = None,
        limit: int = 20,
        offset: int = 0,
    ) -> dict[str, Any]:
        """A page of the stories by their latest stored score, with how many match, and the domains."""
        require_known("status", status, STATUSES)
        with self.store.reading() as session:
            found = session.read("read/triage", words=search.strip().lower())
            if (pending := session.pending_verdicts()) is not None:
                fresh = verdicts.standing(verdicts.read(session, pending["story"].unique()))
                changed = (
                    pending.select(key="story").unique().join(fresh.select("label", key="story"), on="key", how="left")
                )
                found = found.update(changed, on="key", include_nulls=True)
            conditions = [
                pl.lit(status == "all") | (pl.col("label").fill_null("unchecked") == status),
                pl.col("domain") == domain if domain else pl.lit(True),
                pl.col("at") >= moment(since) if since else pl.lit(True),
                pl.col("at") < moment(until) if until else pl.lit(True),
            ]
            found = found.filter(conditions).sort("p_fake", "sharers", "key", descending=True, nulls_last=True)
            page = found.slice(offset, limit)
            content = session.read_each("read/stories-of", page["key"]).select("key", headline=headline())
        page = page.join(content, on="key", how="left", maintain_order="left").with_columns(*key_parts())
        return {"total": found.height, "stories": page.drop("key").to_dicts(), "domains": self.domains()}

    def story(self, id: str, *, namespace: str | None = None, drawings: bool = False) -> dict[str, Any]:
        """A story with its label, verdicts and first replies and, if asked, SVG of its spread and sharers."""
        from graphfnd.analysis import pictures
        from graphfnd.store.reading import resolve

        with self.store.reading() as session:
            key = resolve(session, "story", id, namespace)
            story = (
                session.read_each("read/stories-of", [key])
                .with_columns(*key_parts(), headline=headline())
                .row(0, named=True)
            )
            given = verdicts.read(session, [key]).sort("at", descending=True, nulls_last=True)
        story["label"] = next(iter(verdicts.standing(given)["label"]), None)
        story["verdicts"] = given.drop("key", "story").to_dicts()
        graph = self.labelled_graph_around(key) if drawings else self.graph_around([key])
        row = int(graph.rows_of([key])[0])
        own = graph.engagements.filter(pl.col("story") == row)
        replies = own.drop_nulls("text").sort("at", "text", nulls_last=True).head(_REPLIES_SHOWN)
        authors = graph.users[replies["user"]].select(*key_parts(), "name")
        story["replies"] = authors.hstack(replies.select("at", "text")).to_dicts()
        if drawings:
            story["spread"] = pictures.spread(own["at"])
            story["network"] = pictures.sharer_network(graph, row) if own.height else None
        return story

    def picture(self, id: str, *, namespace: str | None = None) -> Path | None:
        """The file of the story's picture."""
        from graphfnd.store.reading import resolve

        with self.store.reading() as session:
            name = session.read_each("read/stories-of", [resolve(session, "story", id, namespace)])["image"].item()
        return path if name and (path := self.images_folder / Path(name).name).is_file() else None

    def user(self, id: str, *, namespace: str | None = None) -> dict[str, Any]:
        """An account's profile, its record in each domain, and its latest engagements."""
        from graphfnd.store.reading import resolve

        with self.store.reading() as session:
            key = resolve(session, "user", id, namespace)
            profile = session.read_each("read/users-of", [key]).with_columns(*key_parts()).row(0, named=True)
            history = session.read("analysis/user-history", user=key)
        record = (
            history.unique("story")
            .group_by("domain")
            .agg(stories=pl.len(), fake=(pl.col("label") == FAKE).sum(), real=(pl.col("label") == REAL).sum())
        )
        latest = history.head(_HISTORY_SHOWN).with_columns(*key_parts("story")).drop("story")
        return profile | {"domains": record.sort("domain").to_dicts(), "history": latest.to_dicts()}

    def score(
        self,
        text: str | None = None,
        *,
        title: str | None = None,
        domain: str | None = None,
        engagements: Sequence[Mapping[str, Any]] = (),
        user_namespace: str = OWN_NAMESPACE,
    ) -> dict[str, Any]:
        """Score and explain a story without storing it. An engagement has `user_id`, and may have `kind`,
        `at` (epoch seconds) and `text`."""
        from graphfnd.store.reading import surroundings

        key = ":posted"  # No stored story has an empty namespace.
        story = frame(
            {**STORIES, "engagements": pl.Int64},
            [{"key": key, "domain": domain, "title": title, "text": text}],
        )
        rows = (
            {"kind": "post", **given, "user": f"{user_namespace}:{given['user_id']}", "story": key}
            for given in engagements
        )
        with self.store.reading() as session:
            graph = surroundings(session, story, frame(ENGAGEMENTS, rows))
        return self.explained(graph.as_of(time.time()), key, None)
