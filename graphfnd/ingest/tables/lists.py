"""Several ids in one cell."""

import polars as pl

_MARKS = r"[\s,;|]"
# What cannot be one id: brackets round quotes, commas or a number, a tight separator, or a run of like ids.
_LIST = "|".join(
    [
        r"""^[\[{(](.*[,'"].*|[\d\s]*)[\]})]$""",
        r"^[^\s,;]+([,;\t][^\s,;]+)+[,;]?$",
        *(rf"^{id}({_MARKS}+{id})+$" for id in (r"\d+", r"@\w+", r"[A-Za-z_-]+\d+")),
    ]
)


def is_list(column: str, is_plural: bool) -> pl.Expr:
    """`is_plural` says that the column's name promises lists."""
    return pl.col(column).str.contains(rf"(?s)[,;|\t\[]|{_LIST}" if is_plural else f"(?s){_LIST}").fill_null(False)


def ids(column: str) -> pl.Expr:
    quoted = pl.col(column).str.extract_all(r"""("[^"]*")|'[^']*'""")
    bare = pl.col(column).str.extract_all(r"[^\s,;|\[\]{}()]+")
    found = pl.when(quoted.list.len() > 0).then(quoted).otherwise(bare)
    return found.list.eval(pl.element().str.strip_chars("'\" ").replace("", None).drop_nulls())
