import gzip
import json

import pytest

from graphfnd.ingest.request import Options
from graphfnd.ingest.scrubbing import scrub
from graphfnd.jobs import inbox
from graphfnd.links import canonical, story_key
from graphfnd.project import workspace_of
from graphfnd.settings import Job
from graphfnd.store.runs import Run
from tests.helpers import engagements, stories, write
from tests.posts import exports
from tests.posts.exports import EXPORTS, LINK, lines, tweet


def test_the_inbox_tells_exports_from_tables_and_keeps_its_mappings_for_those(project):
    folder = project.folder / "inbox"
    write(folder / "news.csv", "id,Body\nn1,A story of our own\n")
    write(folder / "reddit.csv", exports.reddit_table())
    write(folder / "stream.gz", gzip.compress(exports.x_v2().encode()))
    job, run = Job(inbox="inbox", settle_seconds=0, by="thread", columns={"text": "Body"}), Run("job")
    inbox.empty(workspace_of(project), job, run)
    assert not run.errors
    assert {row["story"] for row in engagements(project)} == {"reddit:11", "twitter:11"}
    assert stories(project)["n1"]["text"] == "A story of our own"


@pytest.mark.parametrize("name", EXPORTS)
def test_a_kept_export_loses_a_forgotten_account_and_then_a_story(name, tmp_path):
    make, namespace, user_id, _ = EXPORTS[name]
    path, layout = write(tmp_path / name, make()), "posts" if namespace == "own" else None
    assert not scrub(path, Options(), lambda *_: False, layout)
    if namespace != "facebook":
        assert scrub(path, Options(), lambda *pair: pair == ("user", f"{namespace}:{user_id(4)}"), layout)
        assert [word in path.read_text() for word in ("Hard to believe", "name4", "Agreed")] == [False, False, True]
    assert scrub(path, Options(), lambda *pair: pair == ("story", story_key(canonical(LINK))), layout)
    assert exports.TITLE not in path.read_text()


def test_scrubbing_leaves_other_lines_as_they_are(tmp_path):
    kept = json.dumps(tweet(1, 1), separators=(" , ", " : ")) + "\n{broken\n"
    path = write(tmp_path / "a.jsonl", kept + lines([tweet(2, 77)]) + '{"user": {"id": 77, "scr')
    assert scrub(path, Options(), lambda *pair: pair == ("user", "twitter:77"))
    assert path.read_text() == kept
