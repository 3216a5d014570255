import json

import pytest

from graphfnd.errors import InputError
from tests.helpers import contents, load, load_sample, sample


def test_nothing_but_reading_gets_through(either, tmp_path):
    load(either, [{"id": "1", "text": "Words"}])
    secret = tmp_path / "secret.csv"
    secret.write_text("a\n1\n")
    before = contents(either)
    for text in [
        "MATCH (n:News) SET n.text = 'x'",
        "match (n:News) detach/**/delete n",
        "MATCH (n:News) WITH n, 1.0 AS x WHERE x = 1.SET n.text = 'x'",
        "CREATE (:Domain {name: 'x'})",
        "MATCH (n:News) RETURN n.key; DROP TABLE ENGAGED",
        f"LOAD FROM '{secret}' RETURN *",
        f"WITH 1 AS x LOAD CSV FROM 'file://{secret}' AS row RETURN row",
        f"WITH 1 AS x /* ' */ LOAD FROM '{secret}' RETURN * // '",
        f"WITH 1 AS x // \rLOAD FROM '{secret}' RETURN *",
        f"WITH 1 AS x WHERE x = 1LOAD FROM '{secret}' RETURN *",
        f"COPY (MATCH (n:News) RETURN n.key) TO '{tmp_path / 'out.csv'}'",
        "INSTALL json",
        "CALL dbms.listConfig()",
        "RETURN apoc.cypher.runFirstColumnSingle('RETURN 1', {})",
        "RETURN '\\u0027 AS x CREATE (:Domain) //'",
        "RETURN " + "(" * 5000 + "1" + ")" * 5000,
    ]:
        with pytest.raises(InputError):
            either.query(cypher=text)
    assert contents(either) == before and not (tmp_path / "out.csv").exists()


def test_keywords_in_strings_names_and_parameters_are_only_text(either, cli):
    load(either, [{"id": "007", "text": "CREATE; ' DELETE"}])
    text = "MATCH (n:News) WHERE n.text = $set AND n.text <> 'LOAD' RETURN n.id AS `delete`, sum($n) AS total;"
    result = cli(either, "query", "--cypher", text, "-p", "set=CREATE; ' DELETE", "-p", "n=5", "--format", "json")
    assert json.loads(result.stdout) == [{"delete": "007", "total": 5}]
    assert either.query(cypher="MATCH (n:News) RETURN n").n[0]["id"] == "007"
    with pytest.raises(InputError, match="--param id="):
        either.query(cypher="MATCH (n:News {id: $id}) RETURN n.id")
    with pytest.raises(InputError, match="failed"):
        either.query(cypher="MATCH (n:News RETURN n")


@pytest.mark.parametrize("ending", ["RETURN sum(k) AS total", "WITH sum(k) AS total RETURN total"])
def test_a_sort_before_an_aggregate_is_kept(either, ending):
    load_sample(either)
    text = f"MATCH (u:User)-[:ENGAGED]->(n:News) WITH u.key AS user, count(*) AS k ORDER BY k DESC LIMIT 3 {ending}"
    assert either.query(cypher=text).total[0] == sample()[1]["user_id"].value_counts()["count"].top_k(3).sum()


def test_a_slow_query_is_stopped(either):
    load_sample(either)
    slow = "MATCH (a:User), (b:User), (c:User), (d:User) WHERE a.id + b.id < c.id + d.id RETURN count(*) AS n"
    with pytest.raises(InputError, match="--timeout"):
        either.query(cypher=slow, timeout=0.3)
