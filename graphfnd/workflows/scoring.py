"""Scoring the unchecked stories, and explaining one score."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl
from scipy.special import expit

from graphfnd.detect.models import SavedModel
from graphfnd.detect.scoring import cautions, score_table
from graphfnd.graph import Graph
from graphfnd.records import ENGAGEMENTS, STORIES, frame, headline, moment
from graphfnd.results import Explanation, Listed
from graphfnd.store import graphs, questions, runs
from graphfnd.workspace import Workspace

_VISIBLE_GAP = 0.001


def detect(space: Workspace, domain: str | None, model_name: str | None, as_of: str | None) -> pl.DataFrame:
    model = space.models.get(model_name)
    if domain is not None:
        with space.store.reading() as session:
            questions.domains(session, required=domain)
    wanted = pl.lit(True) if domain is None else pl.col("domain") == domain
    if as_of is None:
        with runs.recorded(space.store, runs.Run("detect")) as run:
            scores = score_and_store(space, run, model, wanted)
    else:
        graph = space.graph(as_of=as_of)
        begun = pl.col("key").is_in(graph.keys_of(graph.begun_by(moment(as_of))))
        scores = score_table(graph, graph.rows_of(_unchecked(space, model, wanted & begun)[0]), model, space.encoders)
    return scores.drop("key", "engagements").with_columns(model=pl.lit(model.name))


def score_and_store(space: Workspace, run: runs.Run, model: SavedModel, wanted: pl.Expr) -> pl.DataFrame:
    """`wanted` picks among the statuses of the unchecked stories."""
    keys, revision = _unchecked(space, model, wanted)
    graph = space.graph_around(keys)
    scores = score_table(graph, graph.rows_of(keys), model, space.encoders)
    run.model, run.counts["scored"] = model.name, scores.height
    if scores.height:
        with space.store.writing() as session:
            run.save(session)
            runs.add_scores(session, scores.with_columns(story="key", run=pl.lit(run.key), seen=revision))
    return scores


def explain(space: Workspace, id: str, namespace: str | None, model_name: str | None) -> Explanation:
    model = space.models.get(model_name)
    with space.store.reading() as session:
        key = questions.resolve(session, "story", id, namespace)
        stored, stale = questions.statuses(session, model.viewpoint, [key]).select("p_fake", "stale").row(0)
    explained = _explained(space, space.graph_around([key]), key, model)
    if stored is not None and abs(stored - explained["p_fake"]) >= _VISIBLE_GAP:
        explained["listed"] = Listed(p_fake=stored, why=stale or "older records of its sharers")
    return explained


def explain_posted(
    space: Workspace, story: Mapping[str, str | None], engagements: Sequence[Mapping[str, Any]], user_namespace: str
) -> Explanation:
    key = ":posted"  # No stored story has an empty namespace.
    rows = ({"kind": "post", **row, "user": f"{user_namespace}:{row['user_id']}", "story": key} for row in engagements)
    with space.store.reading() as session:
        graph = graphs.surroundings(session, frame(STORIES, [{"key": key, **story}]), frame(ENGAGEMENTS, rows))
    return _explained(space, graph.as_of(time.time()), key, space.models.get())


def _unchecked(space: Workspace, model: SavedModel, wanted: pl.Expr) -> tuple[list[str], float]:
    """With the revision, which is read first: the graph that is read afterwards holds at least that much."""
    with space.store.reading() as session:
        revision = session.revision()
        return questions.statuses(session, model.viewpoint).filter("unchecked", wanted)["key"].to_list(), revision


def _explained(space: Workspace, graph: Graph, key: str, model: SavedModel) -> Explanation:
    rows = graph.rows_of([key])
    evidence = model.detector.evidence(graph, int(rows[0]), space.encoders)
    if nearest := evidence["nearest"]:
        with space.store.reading() as session:
            stored = questions.stories(session, [f"{nearest['namespace']}:{nearest['id']}"])
        nearest["headline"] = next(iter(stored["headline"]), None)
    id, namespace, domain, title = graph.stories[rows].select("id", "namespace", "domain", headline()).row(0)
    return {
        "id": id,
        "namespace": namespace,
        "domain": domain,
        "headline": title,
        "p_fake": float(expit(sum(part["log_odds"] for part in evidence["experts"]))),
        "caution": cautions(graph, rows, model).item(),
        "model": model.name,
        "listed": None,
        **evidence,
    }
