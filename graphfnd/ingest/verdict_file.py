"""A table of people's verdicts. One bad row refuses the whole file, so that none is half applied."""

import re
from collections import defaultdict
from pathlib import Path

from graphfnd.errors import InputError
from graphfnd.ingest.readers.table import LABELS
from graphfnd.ingest.request import Options
from graphfnd.ingest.tables.cells import LINE
from graphfnd.ingest.tables.table import ROUNDED, clean_id, open_table
from graphfnd.records import UNSURE, WITHDRAWN, bare_id
from graphfnd.store.base import Session
from graphfnd.store.questions import candidates

_WORDS = LABELS | dict.fromkeys([UNSURE, "cannottell", "canttell", "?"], UNSURE) | {"undo": WITHDRAWN}


def verdict_word(given: str, place: str = "") -> str:
    if (word := _WORDS.get(re.sub(r"[\s_'’-]", "", given.lower()))) is None:
        raise InputError(f"{place}{given[:40]!r} is not a label. Write fake, real or unsure.")
    return word


def read_verdicts(session: Session, path: Path, namespace: str | None, encoding: str) -> tuple[dict[str, str], int]:
    """The label for each story key, and how many rows have none yet."""

    def refuse(place: str, reason: str) -> None:
        raise InputError(f"{place}: {reason}. Nothing was recorded.")

    if not path.is_file():
        raise InputError(f"There is no file {path}. For a single story, give its id and then the label.")
    with open_table(
        path, ["id", "label", "key", "namespace"], ["id", "label"], Options(encoding=encoding), refuse
    ) as table:
        rows = [
            row
            for part in table.parts()
            for row in part.select(LINE, clean_id("id"), "label", "key", "namespace").rows()
        ]
    filled = [row for row in rows if row[2] is not None]
    keys_by_id = defaultdict(list)
    for key in candidates(
        session, "story", [name for row in filled for name in (row[1], bare_id(row[3] or "")) if name]
    )["key"]:
        keys_by_id[bare_id(key)].append(key)

    given: dict[str, str] = {}
    for line, id, label, own_key, own_namespace in filled:
        place = table.place(line)
        if own_key and _could_become(bare_id(own_key), id or ""):
            own_namespace, _, id = own_key.partition(":")
        wanted = own_namespace or namespace
        keys = [key for key in keys_by_id[id] if not wanted or key == f"{wanted}:{id}"]
        if not keys:
            rounded = re.search(ROUNDED, id or "")
            refuse(
                place,
                f"a spreadsheet has rounded the id {id}; save the column as text"
                if rounded
                else f"no story has the id {id!r}",
            )
        if len(keys) > 1:
            refuse(place, f"the id {id!r} is in several namespaces; add --namespace")
        word = verdict_word(label, f"{place}: ")
        if given.setdefault(keys[0], word) != word:
            refuse(place, f"an earlier row gives {id} another label; remove one of them")
    return given, len(rows) - len(filled)


def _could_become(original: str, shown: str) -> bool:
    """A batch carries each story's key too, which survives a spreadsheet that rounds ids or drops their zeros."""
    if original == shown or not original.isdecimal():
        return original == shown
    if re.search(ROUNDED, shown):
        return abs(float(shown.replace(",", ".")) - float(original)) <= 0.01 * float(original)
    digits = original.lstrip("0")
    return (
        len(shown) == len(digits)
        and shown[:14] == digits[:14]
        and not shown[15:].strip("0")
        and (len(digits) > 15 or shown == digits)
    )
