"""Recording people's verdicts."""

import getpass
import time
import uuid
from pathlib import Path
from typing import TypeAlias

from graphfnd.errors import InputError, require_known
from graphfnd.ingest.verdict_file import Judgement, judgement, read_verdicts
from graphfnd.records import TASKS, VERDICTS, WITHDRAWN, bare_id, frame
from graphfnd.store import questions, verdicts
from graphfnd.workspace import Workspace

Remarks: TypeAlias = tuple[str | None, str | None, str | None]  # the rating, the note and the published check's address

NO_REMARKS: Remarks = (None, None, None)

_JOINERS = dict.fromkeys((0x200C, 0x200D))  # Persian and Indic names need them.


def person(name: str) -> str:
    """A name as it is recorded."""
    if not (name := " ".join(name.split())) or not name.translate(_JOINERS).isprintable():
        raise InputError("A name may not be blank, or hold invisible characters. Give the person's.")
    return name


def label(
    space: Workspace,
    story: str,
    word: str | None,
    remarks: Remarks,
    by: str | None,
    namespace: str | None,
    task: str | None,
    encoding: str,
) -> dict[str, int]:
    by, ratings = person(by or getpass.getuser()), space.settings.ratings
    with space.viewing() as (session, viewpoint):
        require_known("task", task := task or viewpoint.task, TASKS)
        if word is None and not any(remarks):
            given, blank = read_verdicts(session, Path(story), namespace, encoding, ratings)
        else:
            given, blank = (
                {questions.resolve(session, "story", story, namespace): judgement(ratings, word, *remarks)},
                0,
            )
        earlier = verdicts.read(session, list(given))
    own = set(verdicts.standing(earlier.filter(by=by), task)["story"])
    for key in (key for key, judged in given.items() if judged.label == WITHDRAWN and key not in own):
        raise InputError(f"{by} has no verdict on {bare_id(key)} to undo. Give a label to correct another's.")
    standing = verdicts.standing(earlier, task).filter(by=by).select("story", "by", at="since")
    said = {
        key: rest
        for key, *rest in earlier.join(standing, on=standing.columns).select("story", *Judgement._fields).rows()
    }
    # Later than every earlier verdict, even if another machine's clock is ahead.
    common = {
        "task": task,
        "source": "person",
        "by": by,
        "at": max([time.time(), *(earlier["at"].drop_nulls() + 0.001)]),
    }
    new = [
        {"key": uuid.uuid4().hex, "story": key, **judged._asdict(), **common}
        for key, judged in given.items()
        if key not in said or any(value and value != before for value, before in zip(judged, said[key], strict=True))
    ]
    if new:
        space.store.add_verdicts(frame(VERDICTS, new))
    return {"recorded": len(new), "unchanged": len(given) - len(new), "blank": blank}
