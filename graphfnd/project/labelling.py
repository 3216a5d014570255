"""The labelling loop: which stories to check next, people's verdicts, and the evidence behind a score."""

import getpass
import math
import time
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from graphfnd.errors import InputError, require_known
from graphfnd.project.base import PathLike, ProjectBase, to_pandas
from graphfnd.records import DEFAULT_TASK, TASKS, TEXT, VERDICTS, WITHDRAWN, bare_id, frame, headline
from graphfnd.store import verdicts

if TYPE_CHECKING:
    import pandas as pd

    from graphfnd.graph import Graph

_BATCH_CHARACTERS = 2000


class Labelling(ProjectBase):
    def select(
        self,
        domain: str | None = None,
        n: int = 20,
        *,
        strategy: str | None = None,
        pool: str | None = None,
        params: Mapping[str, Any] | None = None,
        seed: int = 0,
        widen: int = 2,
        leave_out: Sequence[str] = (),
    ) -> "pd.DataFrame":
        """The `n` stories most worth labelling next, with an empty `label` column to fill in.

        `learning_value` is a story's rank among the candidates, from 1 down towards 0.
        `leave_out` are the keys of stories that someone else is looking at.
        """
        import numpy as np

        from graphfnd.active.batch import without_near_copies
        from graphfnd.active.selectors import DEFAULT_SELECTOR, SELECTORS, Ask
        from graphfnd.analysis.pools import pool_rows

        require_known("strategy", strategy := strategy or DEFAULT_SELECTOR, SELECTORS)
        model = self.saved_models.get()
        graph = self.graph(model.card.task)
        rows = np.arange(len(graph)) if domain is None else graph.in_domain(domain)
        with self.store.reading() as session:
            judged = verdicts.standing(verdicts.read(session), model.card.task).drop_nulls("label")["story"]
            [pooled] = pool_rows(session, graph, [pool or (domain and "domain")], domain, params or {})
        rows = rows if pooled is None else np.intersect1d(rows, pooled)
        rows = graph.shuffled(np.setdiff1d(rows, graph.rows_of([*judged, *leave_out])), seed)
        p_fake, value = np.zeros(len(graph)), np.zeros(len(graph))
        if len(rows):
            candidates = model.detector.candidates(graph, rows, self.encoders)
            ranked = rows[SELECTORS[strategy](candidates, Ask(n, seed, widen))]
            p_fake[rows], value[ranked] = candidates.p_fake, 1 - np.arange(len(rows)) / len(rows)
            rows = without_near_copies(graph, ranked, n)
        batch = graph.stories[rows].select(
            "id",
            label=pl.lit(None, TEXT),
            text=pl.concat_str("title", "text", separator="\n", ignore_nulls=True).str.slice(0, _BATCH_CHARACTERS),
            p_fake=pl.Series(p_fake[rows]),
            learning_value=pl.Series(value[rows]),
            domain="domain",
            url="url",
            key="key",
        )
        return to_pandas(batch)

    def unjudged(self, keys: Sequence[str]) -> list[str]:
        """Those of the stories on which no label or verdict stands, for the current model's task."""
        with self.store.reading() as session:
            standing = verdicts.standing(verdicts.read(session, keys), self.saved_models.get().card.task)
        judged = set(standing.drop_nulls("label")["story"])
        return [key for key in keys if key not in judged]

    def label(
        self,
        story: PathLike,
        label: str | None = None,
        *,
        by: str | None = None,
        namespace: str | None = None,
        task: str = DEFAULT_TASK,
        encoding: str = "utf-8-sig",
    ) -> dict[str, int]:
        """Record one verdict on the story with this id or, without `label`, those in this file.

        A label is fake, real, unsure (or "cannot tell"), or undo to take back one's own latest.
        Returns how many were recorded, were already so, and were left blank.
        """
        from graphfnd.ingest.verdict_file import read_verdicts, verdict_word
        from graphfnd.store.reading import resolve

        require_known("task", task, TASKS)
        by = by or getpass.getuser()
        with self.store.reading() as session:
            if label is None:
                given, blank = read_verdicts(session, Path(story), namespace, encoding)
            else:
                given, blank = {resolve(session, "story", str(story), namespace): verdict_word(label)}, 0
            earlier = verdicts.read(session, list(given))
        own = verdicts.standing(earlier.filter(pl.col("by") == by), task)
        for key in (key for key, word in given.items() if word == WITHDRAWN and key not in own["story"]):
            raise InputError(f"{by} has no verdict on {bare_id(key)} to undo. Give a label to correct another's.")
        standing = {key: (word, person) for key, word, person in verdicts.standing(earlier, task).rows()}
        # Later than every earlier verdict, even if another machine's clock is ahead.
        now = max([time.time(), *(earlier["at"].drop_nulls() + 0.001)])
        new = [
            {
                "key": uuid.uuid4().hex,
                "story": key,
                "task": task,
                "label": word,
                "source": "person",
                "by": by,
                "at": now,
            }
            for key, word in given.items()
            if standing.get(key) != (word, by)
        ]
        if new:
            self.store.add_verdicts(frame(VERDICTS, new))
        return {"recorded": len(new), "unchanged": len(given) - len(new), "blank": blank}

    def explain(self, id: str, *, namespace: str | None = None, model: str | None = None) -> dict[str, Any]:
        """The story's score now, each expert's share of its log-odds, the sharers who moved it, and
        the nearest checked story. Only a fusion model has the last three to give."""
        from graphfnd.store.reading import resolve

        with self.store.reading() as session:
            key = resolve(session, "story", id, namespace)
        return self.explained(self.graph_around([key]), key, model)

    def explained(self, graph: "Graph", key: str, model: str | None) -> dict[str, Any]:
        from graphfnd.detect.scoring import cautions

        saved, rows = self.saved_models.get(model), graph.rows_of([key])
        evidence = saved.detector.evidence(graph, int(rows[0]), self.encoders)
        if nearest := evidence["nearest"]:
            with self.store.reading() as session:
                stored = session.read_each("read/stories-of", [f"{nearest['namespace']}:{nearest['id']}"])
            nearest["headline"] = next(iter(stored.select(headline()).to_series()), None)
        log_odds = sum(part["log_odds"] for part in evidence["experts"])
        story = graph.stories[rows].select("id", "namespace", "domain", headline=headline()).row(0, named=True)
        score = {"p_fake": (1 + math.tanh(log_odds / 2)) / 2, "caution": cautions(graph, rows, saved).item()}
        return story | score | {"model": saved.name} | evidence
