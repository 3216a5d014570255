"""Which domain a story is in, and what a domain is called."""

import polars as pl

from graphfnd.store.base import Session


def spelled(session: Session, names: pl.Series) -> dict[str, str]:
    """The domain that each name means. `Health` and `health` are one, spelled as the graph has it or else as the
    earliest of `names` does, and a former name means the domain that took it over."""
    own = pl.concat([session.read("read/domains")["name"], names]).to_frame("name").with_columns(domain="name")
    rows = pl.concat([session.read("read/aliases"), own])
    return dict(
        rows.select("name", pl.first("domain").over(pl.col("name").str.normalize("NFKC").str.to_lowercase())).rows()
    )


def put(session: Session, stories: pl.DataFrame, leaving: pl.Series) -> None:
    """`stories` has `key` and `domain`. Those in `leaving` are in another one now."""
    session.write_each("write/leave-domain", leaving)
    names = stories.select(name=pl.col("domain").unique())
    session.load("add-domains", names.join(session.read("read/domains"), on="name", how="anti"))
    session.load("add-in-domain", stories)
    if len(leaving):
        session.write("write/drop-empty-domains")


def rename(session: Session, old: str, new: str) -> int:
    """Returns how many stories moved. It can be repeated, since each joins the new domain before the old one goes."""
    moved = session.read("pools/domain", domain=old)
    session.script("write/alias", old=old, new=new)
    session.write_each("write/outdate-scores", moved["key"])
    joining = moved.join(session.read("pools/domain", domain=new), on="key", how="anti")
    put(session, joining.with_columns(domain=pl.lit(new)), leaving=moved["key"].clear())
    session.write("write/drop-domain", name=old)
    return moved.height
