"""A score's evidence for a person to read: with today's labels, on the score's own scale, and in plain words."""

import math
from collections.abc import Sequence
from contextlib import suppress

from graphfnd.errors import GraphfndError
from graphfnd.results import CheckedStory, Explanation, ListedStory, Share
from graphfnd.store import verdicts
from graphfnd.workspace import Workspace

# For each expert, what a checker would call it, and what it looks at.
MEANINGS = {
    "wording": ("its wording", "Words and spellings that checked stories used"),
    "meaning": ("what it says", "Its sense, beside that of checked stories"),
    "picture": ("its picture", "Beside the pictures of checked stories"),
    "nearest": ("similar stories", "The verdicts on the checked stories most like it"),
    "replies": ("the replies", "The words that people answered it with"),
    "sharers": ("who shared it", "What those accounts had shared before"),
    "cascade": ("how it spread", "How fast and far it went, and through what kinds of account"),
    "sources": ("its source", "The ratings of its site, and of the sites that its sharers link to"),
    "base rate": ("the starting point", "How often stories like this were fake, before any evidence"),
    **dict.fromkeys(("mmht", "adose", "network"), ("the neural network", "Its judgement has no parts to show")),
}

_LEAST_POINTS = 3  # to be worth naming as a reason
_REASONS = 2
_REASONS_KEPT = 50_000
_reasons: dict[tuple[str | None, str], str] = {}  # by the run that gave the score, and the story


def meaning(expert: str) -> tuple[str, str]:
    return MEANINGS.get(expert, (expert, ""))


def points_per_log_odds(experts: Sequence[Share]) -> float:
    """At this rate the parts add up to the distance of the score from 50, on its scale of 0 to 100."""
    total = sum(part["log_odds"] for part in experts)
    return 50 * math.tanh(total / 2) / total if total else 25


def reason(experts: Sequence[Share]) -> str:
    rate, said = points_per_log_odds(experts), []
    experts = [part for part in experts if part["expert"] != "base rate"]  # It says nothing of this story.
    for sign, side in ((1, "fake"), (-1, "real")):
        names = [meaning(part["expert"])[0] for part in experts if sign * rate * part["log_odds"] >= _LEAST_POINTS]
        said += [f"Towards {side}: {', '.join(names[:_REASONS])}."] if names else []
    return " ".join(said) or "Nothing points clearly either way."


def with_todays_labels(space: Workspace, explained: Explanation) -> Explanation:
    cited: list[CheckedStory] = [story for sharer in explained["sharers"] for story in sharer["stories"]]
    relabel(space, [*cited, explained["nearest"]] if explained["nearest"] else cited)
    return explained


def relabel(space: Workspace, cited: Sequence[CheckedStory]) -> None:
    """A model knows the labels that it learned. Where one has changed since, `learned` keeps the old one."""
    keys = [f"{story['namespace']}:{story['id']}" for story in cited]
    if keys:
        with space.viewing() as (session, viewpoint):
            today = dict(verdicts.labels(session, viewpoint.task, list(set(keys))).select("story", "label").rows())
        for key, story in zip(keys, cited, strict=True):
            if today.get(key) != story["label"]:
                story["learned"], story["label"] = story["label"], today.get(key)


def add_reasons(space: Workspace, stories: Sequence[ListedStory]) -> None:
    """To those whose score is fresh. A model that cannot be loaded leaves the list as it is."""
    fresh = {
        (row["scored_by"], f"{row['namespace']}:{row['id']}"): row
        for row in stories
        if row["p_fake"] is not None and not row["stale"]
    }
    if len(_reasons) > _REASONS_KEPT:
        _reasons.clear()
    if new := [score for score in fresh if score not in _reasons]:
        with suppress(GraphfndError):
            model = space.models.get()
            if model.card.recipe.detector == "fusion":  # A network's score has no parts.
                graph = space.graph_around(keys := [key for _, key in new])
                found = model.detector.evidence(graph, graph.rows_of(keys), space.encoders, parts=())
                _reasons.update(zip(new, (reason(one["experts"]) for one in found), strict=True))
    for score, row in fresh.items():
        row["reason"] = _reasons.get(score)
