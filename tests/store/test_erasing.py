import polars as pl

from graphfnd.graph import fingerprints
from graphfnd.project import workspace_of
from tests.helpers import contents, load, sample

NAME = "someone-who-asked-to-go"


def test_a_forgotten_account_leaves_no_trace_and_stays_away(either, new_project):
    news, shares = sample()
    shares = shares.with_columns(pl.col("user_id").replace("account-0", NAME))
    load(either, news, shares)
    either.train(holdout=0.2)
    either.detect()
    traces = NAME.encode(), fingerprints([f"own:{NAME}"]).tobytes()
    assert traces[1] in (workspace_of(either).models.get().folder / "weights.safetensors").read_bytes()
    assert either.forget(NAME) == {"engagements": (shares["user_id"] == NAME).sum()}
    never_there = new_project()
    load(never_there, news, shares.filter(pl.col("user_id") != NAME))

    for _ in ("after forgetting", "after a later ingest"):
        assert contents(either) == contents(never_there)
        assert either.stats() == never_there.stats()
        files = [path for path in either.folder.rglob("*") if path.is_file()]
        assert not [path for path in files for trace in traces if trace in path.read_bytes()]
        load(either, news, shares)
    assert either.triage(status="all")["stories"][0]["p_fake"] > 0.5
