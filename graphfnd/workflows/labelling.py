"""Recording people's verdicts."""

import getpass
import time
import uuid
from pathlib import Path

from graphfnd.errors import InputError, require_known
from graphfnd.ingest.verdict_file import read_verdicts, verdict_word
from graphfnd.records import TASKS, VERDICTS, WITHDRAWN, bare_id, frame
from graphfnd.store import questions, verdicts
from graphfnd.workspace import Workspace


def label(
    space: Workspace,
    story: str,
    word: str | None,
    by: str | None,
    namespace: str | None,
    task: str | None,
    encoding: str,
) -> dict[str, int]:
    require_known("task", task := task or space.models.viewpoint().task, TASKS)
    by = by or getpass.getuser()
    with space.store.reading() as session:
        if word is None:
            given, blank = read_verdicts(session, Path(story), namespace, encoding)
        else:
            given, blank = {questions.resolve(session, "story", story, namespace): verdict_word(word)}, 0
        earlier = verdicts.read(session, list(given))
    own = set(verdicts.standing(earlier.filter(by=by), task)["story"])
    for key in (key for key, word in given.items() if word == WITHDRAWN and key not in own):
        raise InputError(f"{by} has no verdict on {bare_id(key)} to undo. Give a label to correct another's.")
    standing = dict(verdicts.standing(earlier, task).filter(by=by).select("story", "label").rows())
    # Later than every earlier verdict, even if another machine's clock is ahead.
    now = max([time.time(), *(earlier["at"].drop_nulls() + 0.001)])
    new = [
        {"key": uuid.uuid4().hex, "story": key, "label": word}
        for key, word in given.items()
        if standing.get(key) != word
    ]
    if new:
        space.store.add_verdicts(
            frame(VERDICTS, (row | {"task": task, "source": "person", "by": by, "at": now} for row in new))
        )
    return {"recorded": len(new), "unchanged": len(given) - len(new), "blank": blank}
