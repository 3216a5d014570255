"""What a table's labels mean. A pair such as 1 and 0, or true and false, is never guessed at."""

import re
from collections.abc import Mapping
from pathlib import Path

import polars as pl

from graphfnd.errors import InputError, require_known
from graphfnd.ingest.request import Options
from graphfnd.ingest.tables.header import plain_name
from graphfnd.ingest.tables.table import Table, optional
from graphfnd.records import FAKE, REAL, UNSURE

NO_LABEL = ""
WORD = optional("label").str.to_lowercase().str.replace(r"^(-?\d)[.,]0+$", "$1")

_PAIRS = (("1", "0"), ("true", "false"), ("yes", "no"))
_OPPOSITE = {FAKE: REAL, REAL: FAKE}
_ASKS_IF_FAKE = re.compile(r"(is)?(fake|false|rumou?r|hoax|[dm]isinfo(rmation)?)(news)?(label|flag)?")


def check_options(options: Options) -> None:
    for label in (*options.labels.values(), *options.file_labels.values()):
        require_known("label", label.lower() or UNSURE, (FAKE, REAL, UNSURE))


def meanings(table: Table, options: Options) -> dict[str, str]:
    """Fake, real, unsure or NO_LABEL for each WORD that has a meaning."""
    given = pl.DataFrame({"label": [theirs.strip() for theirs in options.labels]}, {"label": pl.String})
    known = {word: word for word in (FAKE, REAL, UNSURE)}
    known.update(zip(given.select(WORD)["label"], map(str.lower, options.labels.values()), strict=True))
    words = table.distinct(WORD, "label")
    for yes, no in _PAIRS:
        has_more_classes = yes.isdecimal() and any(word.lstrip("-").isdecimal() for word in words - {yes, no})
        if not has_more_classes:
            if not {yes, no} & set(known) and _ASKS_IF_FAKE.fullmatch(plain_name(table.header.theirs.get("label"))):
                known[yes] = FAKE
            for one, other in ((yes, no), (no, yes)):
                if known.get(one) in _OPPOSITE:
                    known.setdefault(other, _OPPOSITE[known[one]])
        if unsettled := {yes, no} & words - set(known):
            place, word = table.first(WORD.is_in(unsettled), "label") or ("", "")
            advice = f"--label {yes}=fake or --label {yes}=real"
            raise InputError(
                f"{place}: the label {word} could mean fake or real. Say which, with "
                + (
                    f"--label {word}=fake or =real for each class."
                    if has_more_classes or yes in known
                    else f"{advice}."
                )
            )
    if words and not words & set(known):
        place, word = table.first(WORD.is_not_null(), "label") or ("", "")
        raise InputError(f"{place}: no label here is fake or real. Add --label '{word[:40]}=fake' or =real, and so on.")
    return known


def of_file(path: Path, labels: Mapping[str, str]) -> tuple[str, str] | None:
    """The pattern and label that `--file-label` gives this file, or else the nearest folder that it is in."""
    matches = (
        pattern
        for part in (path, *path.parents)
        for pattern in labels
        if pattern and part.match(pattern.rstrip("/") or "/")
    )
    return next(((pattern, labels[pattern].lower()) for pattern in matches), None)
