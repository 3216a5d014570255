"""What a user's own Cypher may be: one statement that only reads the graph."""

import re
from collections.abc import Mapping
from typing import Any

import polars as pl
import polars.selectors as cs

from graphfnd.errors import InputError

MAX_QUERY_LENGTH = 100_000
MAX_QUERY_NESTING = 50

_NOT_CODE = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|//[^\r\n]*|/\*.*?\*/""", re.DOTALL)
# After a dot, colon or dollar these words are a property, a label or a parameter. `1.` may be a number.
_NAMES = re.compile(r"(?<=[^\W\d])\w*\.[^\W\d]\w*|\$\w+")
_FORBIDDEN = re.compile(
    r"(?<![^\W\d])(CREATE|INSERT|MERGE|SET|DELETE|DETACH|REMOVE|DROP|ALTER|FOREACH|CALL|LOAD|COPY|INSTALL"
    r"|UNINSTALL|ATTACH|IMPORT|EXPORT|USE|CHECKPOINT|BEGIN|COMMIT|SHOW|TERMINATE)\b",
    re.IGNORECASE,
)
_OPENING = re.compile(r"\s*(MATCH|OPTIONAL|WITH|UNWIND|RETURN)\b", re.IGNORECASE)
# Plugins such as APOC add functions with dotted names that run queries or fetch files.
_PLUGIN_FUNCTION = re.compile(r"[\w`]\s*\.\s*(?!(?:AND|OR|XOR|IN)\b)[\w`]+\s*\(", re.IGNORECASE)


def check(text: str, parameters: Mapping[str, Any]) -> None:
    if len(text) > MAX_QUERY_LENGTH:
        raise InputError(f"The query is over {MAX_QUERY_LENGTH:,} characters. Pass long values as parameters.")
    code = _code(text)
    # Engines read these differently, so text could hide code from this check.
    if re.search(r"\\[uU]|\*\*/", text) or re.search(r"""['"]|/\*""", code):
        raise InputError("The query has an unclosed quote or comment, or a \\u escape. Use a parameter.")
    if found := _FORBIDDEN.search(_NAMES.sub(" ", code)):
        raise InputError(
            f"{found[1].upper()} is not allowed: a query may only read the graph. "
            "If it is a name of yours, put it in backticks."
        )
    if _PLUGIN_FUNCTION.search(code):
        raise InputError("Functions with a dot in their name are not allowed. Use the built-in ones.")
    if not _OPENING.match(code) or ";" in code.rstrip().rstrip(";"):
        raise InputError("Give one statement that starts with MATCH, WITH, UNWIND or RETURN.")
    depth = 0
    for bracket in re.findall(r"[][(){}]", code):
        depth += 1 if bracket in "[({" else -1
        if depth > MAX_QUERY_NESTING:
            raise InputError(f"The query nests more than {MAX_QUERY_NESTING} brackets. Flatten it.")
    # The embedded engine would quietly read a missing parameter as NULL.
    if missing := sorted(set(re.findall(r"\$(\w+)", code)) - set(parameters)):
        raise InputError(f"The query uses ${missing[0]}. Add --param {missing[0]}=VALUE.")


def sorts_midway(text: str) -> bool:
    """Whether an ORDER BY comes before the last clause."""
    code = _NAMES.sub(" ", _code(text))
    return bool(re.search(r"ORDER\s+BY\b.*(RETURN|WITH)\b", code, re.IGNORECASE | re.DOTALL))


def too_slow(seconds: float) -> InputError:
    return InputError(f"The query was stopped after {seconds:g} s. Narrow it, or raise --timeout.")


def plain(rows: pl.DataFrame) -> pl.DataFrame:
    """The embedded engine sums integers into decimals; Neo4j keeps them integers."""
    whole = [name for name, kind in rows.schema.items() if isinstance(kind, pl.Decimal) and not kind.scale]
    return rows.with_columns(pl.col(whole).cast(pl.Int64)).with_columns(cs.decimal().cast(pl.Float64))


def _code(text: str) -> str:
    """The query with comments blanked, strings as 0 and quoted names as an empty pair of backticks."""
    return _NOT_CODE.sub(lambda found: {"/": " ", "`": "``"}.get(found[0][0], " 0 "), text)
