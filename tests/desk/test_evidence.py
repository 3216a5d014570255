"""The Story page's account of a score."""

import re

import numpy as np
import pytest

from graphfnd.detect.fusion.expert import Column
from graphfnd.detect.fusion.movers import Movers
from graphfnd.detect.fusion.registry import EXPERTS
from graphfnd.project import workspace_of
from graphfnd.workflows import explaining
from tests.desk.desks import client_for, words


def test_the_points_add_up_and_the_list_gives_the_same_reason(trained):
    client, first = client_for(trained), trained.triage()["stories"][0]
    table = re.search(r'<table class="evidence">.*?</table>', client.get(f"/story?id={first['id']}").text, re.S)[0]
    *parts, total = (float(cell.replace("−", "-")) for cell in re.findall(r'<td class="number">(.*?)<', table))
    assert sum(parts) == pytest.approx(total, abs=0.5) and total == pytest.approx(100 * first["p_fake"], abs=0.06)
    reason = explaining.reason(trained.explain(first["id"])["experts"])
    assert "Towards fake" in reason and f'reason">{reason}<' in client.get("/?limit=1").text


@pytest.mark.parametrize("domain", ["storms", "health"])
def test_words_and_replies_add_up_to_the_models_own_terms(trained, monkeypatch, domain):
    monkeypatch.setattr("graphfnd.detect.fusion.movers.SHOWN", None)
    monkeypatch.setattr("graphfnd.detect.fusion.movers._LEAST_PULL", 0)
    space = workspace_of(trained)
    fusion, graph = space.models.get().detector, space.graph()
    rows = graph.in_domain(domain)
    rows = rows[[np.argmax(graph.sharer_counts[rows])]]
    reckoning = fusion.reckon(graph, rows, space.encoders)
    terms = dict(zip(reckoning.scores, reckoning.terms[0], strict=True))
    movers = Movers(reckoning, fusion.experts, fusion.own, rows, space.encoders)
    wording = terms[Column("wording", "words")] + terms[Column("wording", "characters")]
    assert sum(part["log_odds"] for part in movers.words()) == pytest.approx(wording, abs=1e-4) != 0
    assert sum(part["log_odds"] for part in movers.replies()) == pytest.approx(terms[Column("replies")], abs=1e-4) != 0
    assert all(part["words"] in " ".join(graph.texts[rows[0]].lower().split()) for part in movers.words())


def test_every_expert_has_plain_words():
    assert set(EXPERTS) < set(explaining.MEANINGS)


def test_cited_stories_carry_todays_labels(trained):
    id = trained.triage()["stories"][0]["id"]
    before = trained.explain(id)["nearest"]
    trained.label(before["id"], now := {"fake": "real", "real": "fake"}[before["label"]])
    assert trained.explain(id)["nearest"] == before | {"label": now, "learned": before["label"]}
    assert f"the model learned it as {before['label']}" in words(client_for(trained).get(f"/story?id={id}"))


def test_a_damaged_model_is_called_so(trained):
    next(trained.folder.glob("models/*/*.safetensors")).write_bytes(b"torn")
    client = client_for(trained)
    page = words(client.get("/story?id=sample-1"))
    assert "cannot be scored" in page and "damaged" in page and "no model" not in page
    assert client.get("/?sort=reach").status_code == 200
