"""What the store knows of stories and accounts. "Label", "unchecked" and "fresh" are decided here alone."""

import time
from collections.abc import Sequence

import polars as pl

from graphfnd import links
from graphfnd.errors import InputError, NotFoundError, require_known
from graphfnd.records import CLAIM, FAKE, HOUR, REAL, UNSURE, Viewpoint, bare_id, headline, key_parts, ranked, words_of
from graphfnd.store import claims, factchecks, verdicts
from graphfnd.store.base import Session

OTHER_MODEL, OLDER_DATA = "another model", "older data"
# Of a status:
IS_DUE = pl.col("p_fake").is_null() | pl.col("stale").is_not_null()  # it has no fresh score
IS_REPEAT = pl.col("unchecked") & pl.col("checked_as").is_not_null()
IS_WAITING = pl.col("unchecked") & pl.col("checked_as").is_null()  # it is on the list of things to check

_YOUNG_SECONDS = 6 * HOUR
_LEAST_GROWTH = 3  # to count as speeding up


def statuses(session: Session, viewpoint: Viewpoint, keys: Sequence[str] | None = None) -> pl.DataFrame:
    """These stories or, without `keys`, all, in rank order, with their latest stored scores.

    A story is `unchecked` until a person judges it, unless its data calls it fake or real and the model was
    allowed to learn that. `stale` says what a score came from if that is not this model and the story as it is now.
    `checked_as`, `stories`, `reach`, `growth`, `age`, `young` and `speeding_up` are those of its claim.
    """
    rows = session.read("read/statuses") if keys is None else session.read_each("read/statuses-of", keys)
    wanted, is_all = rows["key"], keys is None
    if not is_all:
        others = claims.tellings(session, rows["claim"].drop_nulls().unique()).filter(
            ~pl.col("story").is_in(wanted.implode())
        )
        rows = pl.concat([rows, session.read_each("read/statuses-of", others["story"])])
    rows = rows.join(session.read_each("read/run-models", rows["run"].drop_nulls().unique()), on="run", how="left")
    labels = verdicts.labels(session, viewpoint.task, None if keys is None else rows["key"])
    rows = rows.join(labels, left_on="key", right_on="story", how="left")
    from_data = pl.col("by").is_null()
    held_out = from_data & pl.col("key").is_in(pl.Series(viewpoint.held_out, dtype=pl.String).implode())
    saw_all = (pl.col("seen") >= pl.col("changed_at").fill_null(0)) & (pl.col("scored_on") == pl.col("engagements"))
    stale = pl.when(pl.col("model").ne_missing(viewpoint.model)).then(pl.lit(OTHER_MODEL))
    rows = rows.with_columns(
        held_out=held_out,
        unchecked=held_out | (from_data & (pl.col("label").fill_null(UNSURE) == UNSURE)),
        stale=pl.when(pl.col("run").is_not_null()).then(stale.when(~saw_all.fill_null(False)).then(pl.lit(OLDER_DATA))),
        reason=pl.when(pl.lit(viewpoint.model is None)).then("reason"),
    )
    of_claims = _of_claims(rows, session.read("read/clock", now=int(time.time())).item())
    rows = rows.join(of_claims, left_on=CLAIM, right_on="group")
    return ranked(rows if is_all else rows.filter(pl.col("key").is_in(wanted.implode()))).select(
        *("key", "domain", "label", "p_fake", "caution", "sharers", "at", "changed_at", "run", "model", "held_out"),
        *("unchecked", "stale", "has_text", "reason", "claim", *of_claims.columns[1:]),
    )


def _of_claims(rows: pl.DataFrame, clock: int | None) -> pl.DataFrame:
    """Time is counted back from the `clock` of the latest engagement, so that an archive reads as it did on its last
    day. Checks that call a claim both fake and real settle nothing."""
    now, judged = pl.lit(clock, pl.Int64), pl.col("label").filter(~pl.col("unchecked"))
    is_fake, is_real = (judged == FAKE).any(), (judged == REAL).any()
    agreed = pl.when(is_fake != is_real).then(pl.when(is_fake).then(pl.lit(FAKE)).otherwise(pl.lit(REAL)))
    is_live = (now - pl.col("last_at")).abs() < HOUR
    growth, earlier = ((pl.col(name) * is_live).sum() for name in ("recent", "earlier"))
    return rows.group_by(group=CLAIM).agg(
        checked_as=agreed.when(~is_fake & (judged == UNSURE).any()).then(pl.lit(UNSURE)),
        stories=pl.len().cast(pl.Int64),
        reach=pl.sum("sharers"),
        growth=growth,
        age=(now - pl.min("at")).clip(0),
        young=(now - pl.min("at") < _YOUNG_SECONDS).fill_null(False),
        speeding_up=(growth > earlier) & (growth >= _LEAST_GROWTH),
    )


def stories(session: Session, keys: Sequence[str] | pl.Series | None = None) -> pl.DataFrame:
    """records.STORIES, with the tallies, the rated `source` and its `quality`, `namespace`, `id` and `headline`."""
    rows = session.read("read/stories") if keys is None else session.read_each("read/stories-of", keys)
    return rows.with_columns(*key_parts(), headline=headline())


def texts(session: Session, keys: pl.Series) -> pl.Series:
    """The title and text of each, in their order."""
    found = keys.to_frame("key").join(stories(session, keys.unique()), on="key", how="left", maintain_order="left")
    return found.select(words_of("title", "text")).to_series()


def described(session: Session, rows: pl.DataFrame) -> pl.DataFrame:
    """`rows` with what a list shows of each story, and the fact-check that it matches."""
    content = stories(session, rows["key"]).select("key", "namespace", "id", "headline", "url")
    content = content.join(factchecks.matches(session, rows["key"]).drop("similarity"), on="key", how="left")
    return rows.join(content, on="key", maintain_order="left")


def retellings(session: Session, key: str) -> list[str]:
    """The stories of this one's claim."""
    claim = claims.of(session, key)
    return claims.tellings(session, [claim])["story"].to_list() if claim else [key]


def names(session: Session, users: pl.Series) -> pl.Series:
    """In their order."""
    found = session.read_each("read/names-of", users.unique())
    return users.to_frame("key").join(found, on="key", how="left", maintain_order="left")["name"]


def corrections(session: Session, key: str | None = None) -> pl.DataFrame:
    """records.CORRECTIONS, oldest first."""
    return session.read("read/corrections") if key is None else session.read_each("read/corrections-of", [key])


def pictures(session: Session) -> pl.DataFrame:
    """Each `story` and `image`, with those that a correction replaced."""
    former = corrections(session).filter(field="image").select("story", image="old")
    return pl.concat([stories(session).select(story="key", image="image").drop_nulls(), former])


def is_empty(session: Session) -> bool:
    """People's verdicts alone do not count. They are what outlives a lost engine file."""
    content = session.read("read/coverage").select(pl.sum_horizontal("with_text", "with_image", "engagements").sum())
    return not (content.item() or session.read("read/any-user").height)


def account(session: Session, key: str, task: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Its profile, and its engagements, latest first."""
    history = session.read("analysis/user-history", user=key).drop("label")
    labels = verdicts.labels(session, task, history["story"].unique()).select("story", "label")
    profile = session.read_each("read/users-of", [key]).with_columns(*key_parts())
    return profile, history.join(labels, on="story", how="left", maintain_order="left")


def coverage(session: Session) -> tuple[pl.DataFrame, int]:
    """By domain and label, how many stories have each kind of evidence; and how many users there are."""
    by_domain = session.read("read/coverage").sort("domain", "label", nulls_last=True)
    return by_domain, session.read("read/user-count").item()


def domains(session: Session, required: str | None = None) -> list[str]:
    names = session.read("read/domains")["name"].sort().to_list()
    if required is not None:
        require_known("domain", required, names)
    return names


def resolve(session: Session, what: str, id: str, namespace: str | None = None) -> str:
    """The key of the story or user that a person knows by its bare id. A story is also known by its link, and by
    the id of any of its posts."""
    found = candidates(session, what, [id], namespace)["key"].sort().to_list()
    if not found and what == "story":
        found = stories_holding(session, id, namespace)
    if not found:
        raise NotFoundError(f"There is no {what} with the id {id!r}. Check its spelling, or ingest it first.")
    if len(found) > 1:
        raise _ambiguous(what, found, "--namespace")
    return found[0]


def stories_holding(session: Session, id: str, namespace: str | None) -> list[str]:
    """The keys of the stories with this post, or else this link."""
    spaces = [namespace] if namespace else {*namespaces(session, "user"), *namespaces(session, "story")}
    homes = session.read_each("read/homes", [f"{space}:{id}" for space in spaces])["story"].unique().to_list()
    linked = [links.story_key(link)] if (link := links.canonical(id)) else []
    return session.read_each("read/story-keys", homes or linked)["key"].sort().to_list()


def resolve_users(session: Session, ids: Sequence[str], namespace: str | None) -> dict[str, str]:
    """The keys of those that are known."""
    found = candidates(session, "user", ids, namespace).with_columns(*key_parts()).sort("key")
    for own in found.filter(pl.col("id").is_duplicated()).partition_by("id"):
        raise _ambiguous("user", own["key"].to_list(), "user_namespace")
    return dict(found.select("id", "key").rows())


def _ambiguous(what: str, keys: Sequence[str], option: str) -> InputError:
    listed = ", ".join(key.partition(":")[0] for key in keys)
    return InputError(f"The {what} id {bare_id(keys[0])!r} is in several namespaces ({listed}). Add {option}.")


def candidates(session: Session, what: str, ids: Sequence[str], namespace: str | None = None) -> pl.DataFrame:
    spaces = [namespace] if namespace else namespaces(session, what)
    return session.read_each(f"read/{what}-keys", [f"{space}:{id}" for space in spaces for id in set(ids)])


def namespaces(session: Session, what: str) -> list[str]:
    return session.read(f"read/{what}-namespaces")["namespace"].to_list()
