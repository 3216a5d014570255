"""Reading a pickled pandas table of plain values without letting the pickle run anything.

Every name that such a pickle asks for is answered with an inert stand-in that only remembers its
arguments, so neither pandas nor numpy is handed bytes from the file.
"""

import io
import pickle
from typing import Any

from graphfnd.errors import InputError, first_line

_ALLOWED = {
    ("pandas.core.frame", "DataFrame"),
    ("pandas.core.internals.managers", "BlockManager"),
    ("pandas.core.indexes.base", "_new_Index"),
    ("pandas.core.indexes.base", "Index"),
    ("pandas.core.indexes.range", "RangeIndex"),
    ("numpy.core.multiarray", "_reconstruct"),
    ("numpy._core.multiarray", "_reconstruct"),
    ("numpy", "ndarray"),
    ("numpy", "dtype"),
    ("builtins", "slice"),
}


class _StandIn:
    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        if (module, name) not in _ALLOWED:
            raise InputError(f"the pickle asks for {module}.{name}, which is not allowed")
        return type(name, (_StandIn,), {})


def pickled_rows(content: bytes) -> list[dict[str, Any]]:
    try:
        state = _Unpickler(io.BytesIO(content)).load().state
        _, blocks, block_columns, _ = (state.get("_mgr") or state["_data"]).state
        columns: dict[str, list[Any]] = {}
        for block, index in zip(blocks, block_columns, strict=True):
            # An array's state ends with its items, a list where they are Python objects.
            names, cells = index.arguments[1]["data"].state[-1], block.state[-1]
            _, length = block.state[1]
            if not isinstance(cells, list):
                raise TypeError("a column is not of Python objects")
            columns |= {name: cells[place * length : (place + 1) * length] for place, name in enumerate(names)}
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    except InputError:
        raise
    except Exception as error:  # A damaged pickle can fail in any way.
        raise InputError(f"not a table pickled as Weibo21's are ({first_line(error)})") from None
