"""The named queries in cypher/.

A file starts with comments: what it answers, a line for each parameter, and the columns it returns.

    // Which accounts share in several domains?
    // $domain (text): a parameter that must be given
    // $least = 2: a parameter with a default
    // Returns: user text, domains int
"""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from graphfnd.errors import InputError, require_known
from graphfnd.records import BOOL, FLOAT, INT, TEXT, Schema, moment

_PACKAGE = Path(__file__).parents[1]
# The wheel carries cypher/ inside the package; a checkout has it alongside.
_ROOT = _PACKAGE / "cypher" if (_PACKAGE / "cypher").is_dir() else _PACKAGE.parent / "cypher"

_PARAMETER = re.compile(r"\$(\w+)(?: \((\w+)\)| = (.+?)): (.*)")
_PER_ACCOUNT = re.compile(r"^// So far each account stands alone, with (.*)\.$", re.MULTILINE)
_TALLIES = pl.List(pl.Struct({"domain": TEXT, "stories": INT, "fake": INT, "real": INT}))
_COLUMN_TYPES = {
    "text": TEXT,
    "int": INT,
    "float": FLOAT,
    "bool": BOOL,
    "category": pl.Categorical,
    "tallies": _TALLIES,
}
_CONVERSIONS: dict[str, Callable[[Any], Any]] = {"int": int, "time": moment}


@dataclass(frozen=True)
class Parameter:
    kind: str  # text, int, time, or the name or key of a domain, story or user
    default: Any  # None: it must be given
    help: str


@dataclass(frozen=True)
class Query:
    name: str
    question: str
    parameters: Mapping[str, Parameter]
    columns: Schema
    text: str

    def split_by_account(self) -> tuple[str, str] | None:
        """An aggregate over all accounts would hold them all in memory. So a comment may mark how far a query that
        starts from `(u:User)` can run for each by itself. Returns that part, and the rest to run on its rows."""
        if len(parts := _PER_ACCOUNT.split(self.text)) == 1:
            return None
        own, columns, rest = parts
        return f"{own}RETURN {columns}", f"WITH {columns}{rest}"

    def bind(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Check and convert a user's parameters, and add the defaults."""
        for name in given:
            require_known(f"parameter of {self.name} called", name, self.parameters)
        bound = {}
        for name, parameter in self.parameters.items():
            value = given.get(name, parameter.default)
            if value is None:
                raise InputError(f"{self.name} needs {name} ({parameter.help}). Add --param {name}=VALUE.")
            try:
                bound[name] = _CONVERSIONS.get(parameter.kind, str)(value)
            except (ValueError, TypeError):
                raise InputError(f"{name} must be a whole number ({parameter.help}), not {value!r}.") from None
        return bound


@cache
def load(name: str) -> Query:
    """The query at cypher/NAME.cypher."""
    question, parameters = [], {}
    columns: dict[str, Any] = {}
    body: list[str] = []
    for line in (_ROOT / f"{name}.cypher").read_text(encoding="utf-8").splitlines():
        comment = line.removeprefix("// ")
        if comment == line or body:
            body.append(line)
        elif comment.startswith("Returns: "):
            pairs = (pair.split() for pair in comment.removeprefix("Returns: ").split(", "))
            columns |= {column: _COLUMN_TYPES[kind] for column, kind in pairs}
        elif found := _PARAMETER.fullmatch(comment):
            default = None if found[3] is None else json.loads(found[3])
            kind = found[2] or ("int" if isinstance(default, int) else "text")
            parameters[found[1]] = Parameter(kind, default, found[4])
        elif not columns:
            question.append(comment)
    return Query(name.rpartition("/")[2], " ".join(question), parameters, columns, "\n".join(body))


def names(folder: str) -> list[str]:
    return sorted(path.stem for path in (_ROOT / folder).glob("*.cypher"))


def statements(name: str) -> list[str]:
    """The statements of a file that holds several."""
    return [statement.strip() for statement in load(name).text.split(";") if statement.strip()]
