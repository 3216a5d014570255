"""Scoring the unchecked stories, and explaining one score."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl
from scipy.special import expit

from graphfnd.detect.models import SavedModel
from graphfnd.detect.scoring import cautions, score_table
from graphfnd.errors import InputError, require_known
from graphfnd.graph import Graph
from graphfnd.records import (
    CONTEXT,
    ENGAGEMENTS,
    ORDERS,
    OWN_NAMESPACE,
    STORIES,
    Viewpoint,
    frame,
    headline,
    moment,
    sorted_by,
)
from graphfnd.results import Evidence, Explanation, Listed
from graphfnd.store import factchecks, graphs, questions, runs
from graphfnd.workflows import claiming, matching, ranking
from graphfnd.workspace import Workspace

_VISIBLE_GAP = 0.001
_SCORED = ("id", "domain", "p_fake", "caution", "sharers", "headline", "namespace", "model")


def detect(space: Workspace, domain: str | None, model_name: str | None, as_of: str | None, order: str) -> pl.DataFrame:
    require_known("order", order, ORDERS)
    model = space.models.get(model_name) if as_of else space.models.find(model_name)
    if domain is not None:
        with space.store.reading() as session:
            questions.domains(session, required=domain)
    wanted = pl.lit(True) if domain is None else pl.col("domain") == domain
    if model and as_of:
        if order != "score":
            raise InputError("Reach and growth are today's. Leave out --sort or --as-of.")
        graph = space.graph(as_of=as_of)
        begun = pl.col("key").is_in(graph.keys_of(graph.begun_by(moment(as_of))))
        keys = _unchecked(space, model, wanted & begun)[0]["key"]
        scores = score_table(graph, graph.rows_of(keys), model, space.encoders).with_columns(model=pl.lit(model.name))
        return scores.select(_SCORED)
    with runs.recorded(space.store, runs.Run("detect")) as run:
        score_and_store(space, run, model, wanted, wanted)
    with space.store.reading() as session:
        rows = questions.statuses(session, viewpoint_of(model)).filter("unchecked", wanted)
        return sorted_by(questions.described(session, rows), order).select(*_SCORED, *CONTEXT)


def score_and_store(space: Workspace, run: runs.Run, model: SavedModel | None, listed: pl.Expr, due: pl.Expr) -> None:
    """Both pick among the statuses of the unchecked stories: those to be `listed` get their claim and their match, and
    their rank if there is no model. A model scores those that are `due`."""
    claiming.group(space)
    unchecked, revision = _unchecked(space, model, listed | due)
    matching.refresh(space, unchecked.filter(listed)["key"])
    if model is None:
        ranking.rank_and_store(space, run, unchecked.filter(listed)["key"].to_list())
        return
    graph = space.graph_around(keys := unchecked.filter(due)["key"].to_list())
    scores = score_table(graph, graph.rows_of(keys), model, space.encoders)
    run.model, run.counts["scored"] = model.name, scores.height
    if scores.height:
        with space.store.writing() as session:
            run.save(session)
            runs.add_scores(session, scores.with_columns(story="key", run=pl.lit(run.key), seen=revision))


def viewpoint_of(model: SavedModel | None) -> Viewpoint:
    return model.viewpoint if model else Viewpoint()


def explain(space: Workspace, id: str, namespace: str | None, model_name: str | None) -> Explanation:
    model = space.models.find(model_name)
    with space.store.reading() as session:
        key = questions.resolve(session, "story", id, namespace)
        status = questions.statuses(session, viewpoint_of(model), [key]).row(0, named=True)
    explained = _explained(space, space.graph_around([key]), key, model)
    explained["claim"], explained["checked_as"] = status["claim"], status["checked_as"]
    if (p_fake := explained["p_fake"]) is None:
        explained["reason"] = ranking.rank(space, [key], explained["factcheck"])["reason"].item()
    elif status["p_fake"] is not None and abs(status["p_fake"] - p_fake) >= _VISIBLE_GAP:
        explained["listed"] = Listed(p_fake=status["p_fake"], why=status["stale"] or "older records of its sharers")
    return explained


def explain_posted(
    space: Workspace,
    story: Mapping[str, str | None],
    engagements: Sequence[Mapping[str, Any]],
    user_namespace: str | None,
) -> Explanation:
    key = ":posted"  # No stored story has an empty namespace.
    if not (engagements or any((story[part] or "").strip() for part in ("title", "text"))):
        raise InputError("There is nothing to score. Give a text, a title or engagements.")
    ids = [str(row["user_id"]) for row in engagements]
    with space.store.reading() as session:
        known = questions.resolve_users(session, ids, user_namespace)
        users = [known.get(id, f"{user_namespace or OWN_NAMESPACE}:{id}") for id in ids]
        rows = (
            {"kind": "post", **row, "user": user, "story": key} for row, user in zip(engagements, users, strict=True)
        )
        graph = graphs.surroundings(session, frame(STORIES, [{"key": key, **story}]), frame(ENGAGEMENTS, rows))
        has_checks = factchecks.edition(session) is not None
    model = space.models.find() if has_checks else space.models.get()
    explained = _explained(space, graph.as_of(time.time()), key, model)
    explained["unknown_users"] = [id for id in dict.fromkeys(ids) if id not in known]
    return explained


def _unchecked(space: Workspace, model: SavedModel | None, wanted: pl.Expr) -> tuple[pl.DataFrame, float]:
    """With the revision, which is read first: the graph that is read afterwards holds at least that much."""
    with space.store.reading() as session:
        revision = session.revision()
        return questions.statuses(session, viewpoint_of(model)).filter("unchecked", wanted), revision


def _explained(space: Workspace, graph: Graph, key: str, model: SavedModel | None) -> Explanation:
    rows, none = graph.rows_of([key]), Evidence(experts=[], sharers=[], nearest=None)
    evidence = model.detector.evidence(graph, rows, space.encoders)[0] if model else none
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
        "p_fake": float(expit(sum(part["log_odds"] for part in evidence["experts"]))) if model else None,
        "caution": cautions(graph, rows, model).item() if model else None,
        "model": model.name if model else None,
        "listed": None,
        "reason": None,
        "claim": None,
        "checked_as": None,
        "factcheck": matching.sure_match(space, key, graph.texts[rows[0]]),
        "unknown_users": [],
        **evidence,
    }
