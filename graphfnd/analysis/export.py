"""The graph in other tools' formats."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl

from graphfnd.analysis.pseudonyms import pseudonymised
from graphfnd.errors import InputError
from graphfnd.pages import NOT_XML
from graphfnd.records import FAKE, REAL, Viewpoint, key_parts
from graphfnd.spreadsheet import as_csv
from graphfnd.store import questions
from graphfnd.store import tables as stored
from graphfnd.store.base import Session

Tables = dict[str, pl.DataFrame]

_ROWS_AT_ONCE = 200_000
_GRAPHML_TYPES = {pl.String(): "string", pl.Int64(): "long", pl.Float64(): "double", pl.Boolean(): "boolean"}


def read(session: Session, pseudonymise: bool) -> Tables:
    parts: dict[str, list[pl.DataFrame]] = {}
    for name, rows in stored.dump(session):
        parts.setdefault(name, []).append(rows)
    tables = {
        name: pl.concat(parts[name]) for name in ("stories", "users", "engagements", "follows", "verdicts", "scores")
    }
    tables["verdicts"], tables["scores"] = tables["verdicts"].drop("added_at"), tables["scores"].drop("seen")
    latest = questions.statuses(session, Viewpoint()).select("key", "label", "p_fake")
    tables["stories"] = tables["stories"].join(latest, on="key", how="left", maintain_order="left")
    tables = pseudonymised(tables) if pseudonymise else tables
    return tables | {name: tables[name].select(*reversed(key_parts()), pl.all()) for name in ("stories", "users")}


def _parquet(tables: Tables, folder: Path) -> None:
    folder.mkdir()
    for name, rows in tables.items():
        rows.write_parquet(folder / f"{name}.parquet")


def _csv(tables: Tables, folder: Path) -> None:
    folder.mkdir()
    for name, rows in tables.items():
        (folder / f"{name}.csv").write_text(as_csv(rows), encoding="utf-8", newline="")


def _graphml(tables: Tables, path: Path) -> None:
    def escaped(text: pl.Expr) -> pl.Expr:
        entities = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
        return text.cast(pl.String).str.replace_all(NOT_XML, " ").str.replace_many(entities)

    story, user = "story:" + pl.col("key"), "user:" + pl.col("key")
    # Gephi shows the attribute called `label` as a node's caption.
    elements = [
        (
            "node",
            {"id": story},
            tables["stories"]
            .rename({"label": "verdict"})
            .with_columns(label=pl.coalesce("title", "id"), type=pl.lit("story")),
        ),
        ("node", {"id": user}, tables["users"].with_columns(label="id", type=pl.lit("user"))),
        (
            "edge",
            {"source": "user:" + pl.col("user"), "target": "story:" + pl.col("story")},
            tables["engagements"],
        ),
        (
            "edge",
            {"source": "user:" + pl.col("follower"), "target": "user:" + pl.col("followed")},
            tables["follows"].with_columns(kind=pl.lit("follows")),
        ),
    ]
    structural = {"key", "id", "user", "story", "follower", "followed"}
    keys = {
        (tag, name): kind for tag, _, rows in elements for name, kind in rows.schema.items() if name not in structural
    }
    with path.open("w", encoding="utf-8") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        for (tag, name), kind in keys.items():
            file.write(f'<key id="{tag}-{name}" for="{tag}" attr.name="{name}" attr.type="{_GRAPHML_TYPES[kind]}"/>\n')
        file.write('<graph edgedefault="directed">\n')
        for tag, attributes, rows in elements:
            opening = [pl.format(f' {name}="{{}}"', escaped(value)) for name, value in attributes.items()]
            data = [
                pl.format(f'<data key="{tag}-{name}">{{}}</data>', escaped(pl.col(name)))
                for name in rows.columns
                if name not in structural
            ]
            line = pl.concat_str(
                pl.lit(f"<{tag}"), *opening, pl.lit(">"), *data, pl.lit(f"</{tag}>\n"), ignore_nulls=True
            )
            for part in rows.iter_slices(_ROWS_AT_ONCE):
                file.write(part.select(line.str.join()).item())
        file.write("</graph>\n</graphml>\n")


def _tensors(tables: Tables) -> dict[Any, dict[str, Any]]:
    """The stores of a `HeteroData`. Nodes are numbered as the rows of their tables."""
    import torch

    stories, users = tables["stories"], tables["users"]
    domains = stories.select(key=pl.col("domain").drop_nulls().unique().sort())

    def edges(rows: pl.DataFrame, **ends: pl.DataFrame) -> Any:
        numbers = [rows[name].cast(pl.Enum(nodes["key"])).to_physical().cast(pl.Int64) for name, nodes in ends.items()]
        return torch.stack([torch.tensor(column.to_numpy()) for column in numbers])

    labels = stories["label"].replace_strict({FAKE: 1, REAL: 0}, default=-1, return_dtype=pl.Int64)
    engagements = tables["engagements"]
    return {
        "news": {
            "num_nodes": stories.height,
            "key": stories["key"].to_list(),
            "y": torch.tensor(labels.to_numpy()),
        },
        "user": {"num_nodes": users.height, "key": users["key"].to_list()},
        "domain": {"num_nodes": domains.height, "key": domains["key"].to_list()},
        ("user", "engaged", "news"): {
            "edge_index": edges(engagements, user=users, story=stories),
            "time": torch.tensor(engagements["at"].fill_null(-1).to_numpy()),
        },
        ("user", "follows", "user"): {"edge_index": edges(tables["follows"], follower=users, followed=users)},
        ("news", "in_domain", "domain"): {
            "edge_index": edges(stories.drop_nulls("domain"), key=stories, domain=domains)
        },
    }


def _pyg(tables: Tables, path: Path) -> None:
    """Tensors, lists and dicts only, so that `torch.load` needs no unrestricted unpickling."""
    import torch

    with path.open("wb") as file:
        torch.save(_tensors(tables), file)


def _dgl(tables: Tables, folder: Path) -> None:
    os.environ.setdefault("DGLBACKEND", "pytorch")
    try:
        import dgl
    except ImportError:
        raise InputError("This needs the dgl extra, on Python 3.11. Install it with: pip install '.[dgl]'") from None
    stores = _tensors(tables)
    nodes = {name: store for name, store in stores.items() if isinstance(name, str)}
    edges = {name: tuple(store["edge_index"]) for name, store in stores.items() if name not in nodes}
    graph = dgl.heterograph(edges, {name: store["num_nodes"] for name, store in nodes.items()})
    graph.nodes["news"].data["y"] = stores["news"]["y"]
    graph.edges["engaged"].data["time"] = stores["user", "engaged", "news"]["time"]
    # DGL stores no strings, so the keys lie beside the graph.
    _parquet({name: pl.DataFrame({"key": store["key"]}) for name, store in nodes.items()}, folder)
    dgl.save_graphs(str(folder / "graph.bin"), [graph])


WRITERS: dict[str, Callable[[Tables, Path], None]] = {
    "parquet": _parquet,
    "csv": _csv,
    "graphml": _graphml,
    "pyg": _pyg,
    "dgl": _dgl,
}
