import pytest

from tests.desk.desks import client_for
from tests.helpers import load, write

_TYPES = {"string": str, "integer": int, "number": (int, float), "boolean": bool, "null": type(None)}


def fits(value, schema, named):
    """A field that the schema does not name is a misfit too."""
    if "$ref" in schema:
        return fits(value, named[schema["$ref"].rpartition("/")[2]], named)
    if "anyOf" in schema:
        return any(fits(value, option, named) for option in schema["anyOf"])
    if "enum" in schema:
        return value in schema["enum"]
    if schema["type"] == "array":
        return all(fits(item, schema["items"], named) for item in value)
    if schema["type"] != "object" or not isinstance(value, dict):
        return isinstance(value, _TYPES.get(schema["type"], dict))
    if "properties" not in schema:
        return True
    fields = schema["properties"]
    assert set(schema["required"]) <= set(value) <= set(fields), schema["title"]
    return all(fits(value[name], fields[name], named) for name in value)


def test_openapi_describes_the_token_and_every_response(trained, tmp_path):
    trained.ingest("factchecks", write(tmp_path / "checks.csv", "claim,rating\nThe tide is high,False\n"))
    client = client_for(trained)
    document = client.get("/api/openapi.json").json()
    assert document["components"]["securitySchemes"]["token"]["scheme"] == "bearer"
    given = {
        **dict.fromkeys(["/api/story", "/api/explain"], {"params": {"id": "sample-1"}}),  # noqa: RUF024
        "/api/user": {"params": {"id": "account-0"}},
        "/api/match": {"params": {"text": "High tide"}},
        "/api/verdicts": {"json": {"id": "sample-1", "label": "fake", "by": "ann"}},
        "/api/score": {"json": {"text": "High tide"}},
    }
    for path, methods in document["paths"].items():
        [(method, operation)] = methods.items()
        answer = client.request(method, path.format(name="top-spreaders"), **given.get(path, {}))
        schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
        assert answer.is_success and answer.json() and fits(answer.json(), schema, document["components"]["schemas"]), (
            path
        )
        assert path == "/health" or (operation["security"] == [{"token": []}] and "401" in operation["responses"])


def test_the_api_gives_the_librarys_answers(trained):
    client = client_for(trained)
    assert client.get("/api/stories?limit=5&offset=5").json()["stories"] == trained.triage()["stories"][5:10]
    assert client.get("/api/explain?id=sample-210").json() == trained.explain("sample-210")
    selected = client.get("/api/select?domain=storms&n=3").json()
    assert [story["id"] for story in selected] == trained.select("storms", 3).id.tolist()
    assert len(client.get("/api/queries/top-spreaders?top=3").json()) == 3
    assert client.post("/api/verdicts", json={"id": "sample-210", "label": "fake", "by": "ann"}).json()["recorded"] == 1
    assert client.get("/api/story?id=sample-210").json()["verdicts"][0]["by"] == "ann"
    assert client.post("/api/verdicts", json={"id": "sample-210", "label": "odd"}).status_code == 422


def test_a_posted_story_scores_as_it_would_once_ingested(trained):
    load(trained, engagements=[{"news_id": "sample-1", "user_id": "elsewhere"}], user_namespace="x")
    client = client_for(trained)
    story = {"text": "They do not want you to know this about the tap water.", "domain": "health"}
    ids = ["account-0", "account-2", "elsewhere", "account-9999"]
    shares = [{"user_id": id, "at": 1_770_000_000 + number} for number, id in enumerate(ids)]
    posted = client.post("/api/score", json=story | {"engagements": shares}).json()
    assert trained.stats()["news"] == 240 and posted["unknown_users"] == ["account-9999"]
    shares = [share | {"news_id": "new"} for share in shares]
    load(trained, engagements=[shares.pop(2)], user_namespace="x")
    load(trained, [story | {"id": "new"}], shares)
    assert posted["p_fake"] == pytest.approx(trained.explain("new")["p_fake"]) and posted["sharers"]

    load(trained, engagements=[{"news_id": "sample-1", "user_id": "account-0"}], user_namespace="x")
    assert "user_namespace" in client.post("/api/score", json={"engagements": [{"user_id": "account-0"}]}).text


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("score", "{}"),
        ("score", '{"text": " "}'),
        ("score", '{"text": "a \\ud800"}'),
        ("score", '{"\\ud800": 1}'),
        ("score", '{"engagements": [{"user_id": "7", "text": "\\udc00"}]}'),
        ("verdicts", '{"id": "1", "label": "fake", "by": "ann", "note": "\\ud800"}'),
    ],
)
def test_bad_bodies_are_refused(project, path, body):
    answer = client_for(project).post(f"/api/{path}", content=body, headers={"Content-Type": "application/json"})
    assert answer.status_code in (400, 422) and answer.json()["detail"]
