"""A table of people's verdicts. One bad row refuses the whole file, so that none is half applied."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from graphfnd.errors import InputError
from graphfnd.ingest.request import Options
from graphfnd.ingest.tables.header import LINE, Shape, Wanted
from graphfnd.ingest.tables.table import ROUNDED, clean_id, open_table
from graphfnd.progress import log
from graphfnd.records import FAKE, REAL, UNSURE, WITHDRAWN, bare_id
from graphfnd.settings import FILE_NAME
from graphfnd.store.base import Session
from graphfnd.store.questions import candidates, stories, stories_holding

_WORDS = {FAKE: FAKE, REAL: REAL} | dict.fromkeys([UNSURE, "cannottell", "canttell", "?"], UNSURE) | {"undo": WITHDRAWN}


_BATCH_COLUMNS = {"text", "p_fake", "learning_value", "domain"}  # `select` wrote them


class Judgement(NamedTuple):
    label: str
    rating: str | None = None
    note: str | None = None
    url: str | None = None


def judgement(
    ratings: Mapping[str, str],
    label: str | None,
    rating: str | None,
    note: str | None,
    url: str | None,
    place: str = "",
) -> Judgement:
    """`ratings` gives the desk's own words their labels. One of those may stand in the label's place."""
    own = {_plain(word): meant for word, meant in ratings.items()}
    if label and _plain(label) in own and _plain(label) not in (FAKE, REAL, UNSURE):
        label, rating = own[_plain(label)], rating or label
    meant = own.get(_plain(rating or "")) if rating else None
    if (word := _WORDS.get(_plain(label)) if label else meant) is None:
        raise InputError(
            f"{place}{(label or rating or '')[:40]!r} is not a label. Write fake, real or unsure, "
            f"or say which it means under [ratings] in {FILE_NAME}."
        )
    if meant not in (None, word):
        raise InputError(f"{place}The rating {rating!r} means {meant}, not {word}. Correct one of them.")
    if url and not url.lower().startswith(("http://", "https://")):
        raise InputError(f"{place}{url[:60]!r} is not a web address. Give the check's, starting with https://.")
    return Judgement(word, rating or None, note or None, url or None)


def _plain(word: str) -> str:
    return re.sub(r"[\s_'’-]", "", word.lower())


def read_verdicts(
    session: Session, path: Path, namespace: str | None, encoding: str, ratings: Mapping[str, str]
) -> tuple[dict[str, Judgement], int]:
    """The judgement of each story key, and how many rows have none yet."""

    def refuse(place: str, reason: str) -> None:
        raise InputError(f"{place}: {reason}. Nothing was recorded.")

    if not path.is_file():
        raise InputError(f"There is no file {path}. For a single story, give its id and then the label.")
    columns = ["label", "key", "namespace", "rating", "note", "check_url", "url"]
    with open_table(path, Wanted([Shape(["id", *columns], [["id"]])]), Options(encoding=encoding), refuse) as table:
        rows = [row for part in table.parts() for row in part.select(LINE, clean_id("id"), *columns).rows()]
    if not {"label", "rating"} & table.found:
        raise InputError(f"{path} has no column called label or rating. Rename one.")
    if ignored := [name for name in table.header.ignored if name not in _BATCH_COLUMNS]:
        log.warning(
            f"Note: {path}: ignored the columns {', '.join(ignored[:20])}. A verdict keeps rating, note and check_url."
        )
    filled = [row for row in rows if row[2] or row[5]]
    keys_by_id = defaultdict(list)
    for key in candidates(
        session, "story", [name for row in filled for name in (row[1], bare_id(row[3] or "")) if name]
    )["key"]:
        keys_by_id[bare_id(key)].append(key)

    own_urls = dict(stories(session, [key for keys in keys_by_id.values() for key in keys]).select("key", "url").rows())
    given: dict[str, Judgement] = {}
    for line, id, label, own_key, own_namespace, rating, note, check_url, url in filled:
        place = table.place(line)
        if own_key and _could_become(bare_id(own_key), id or ""):
            own_namespace, _, id = own_key.partition(":")
        wanted = own_namespace or namespace
        keys = [key for key in keys_by_id[id] if not wanted or key == f"{wanted}:{id}"]
        # A post that was a story when the file was written may since have joined another.
        if not keys and id and (keys := stories_holding(session, id, wanted)):
            own_urls.update(stories(session, keys).select("key", "url").rows())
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
        # In a batch or a report, `url` is the story's own.
        check_url = check_url or (None if own_key or url == own_urls.get(keys[0]) else url)
        judged = judgement(ratings, label, rating, note, check_url, f"{place}: ")
        if given.setdefault(keys[0], judged).label != judged.label:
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
