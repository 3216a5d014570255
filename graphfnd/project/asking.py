"""Questions to the graph, drawings of it, and exports."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from graphfnd.errors import InputError, require_known
from graphfnd.files import replacing, write_text
from graphfnd.project.base import PathLike, ProjectBase, to_pandas
from graphfnd.store import verdicts

if TYPE_CHECKING:
    import pandas as pd

    from graphfnd.graph import Graph


class Asking(ProjectBase):
    def query(
        self,
        name: str | None = None,
        params: Mapping[str, Any] | None = None,
        *,
        cypher: str | None = None,
        timeout: float = 30,
        namespace: str | None = None,
    ) -> "pd.DataFrame":
        """Run a named query, or your own read-only `cypher` for up to `timeout` seconds. With neither, list them."""
        from graphfnd.analysis import named

        if name and cypher is not None:
            raise InputError("Give a query's name or --cypher, not both.")
        if not name and cypher is None:
            return to_pandas(named.catalogue())
        if name:
            return to_pandas(self.named_query(name, params, namespace))
        with self.store.reading() as session:
            return to_pandas(session.fetch_untrusted(cypher or "", params or {}, timeout))

    def named_query(
        self, name: str, params: Mapping[str, Any] | None = None, namespace: str | None = None
    ) -> pl.DataFrame:
        from graphfnd.analysis import named

        with self.store.reading() as session:
            return named.run(session, name, params or {}, namespace)

    def draw(self, story: str | None = None, path: PathLike | None = None, *, namespace: str | None = None) -> str:
        """As SVG: one story's sharer network or, with no story, the overlap of the domains."""
        from graphfnd.analysis import pictures
        from graphfnd.store.reading import resolve

        if story is None:
            drawing = pictures.overlap(self.named_query("domain-overlap"))
        else:
            with self.store.reading() as session:
                key = resolve(session, "story", story, namespace)
            graph = self.labelled_graph_around(key)
            drawing = pictures.sharer_network(graph, int(graph.rows_of([key])[0]))
        if path:
            write_text(Path(path), drawing)
        return drawing

    def export(self, path: PathLike, format: str = "parquet", *, pseudonymise: bool = False) -> dict[str, int]:
        """Write the graph as parquet, csv or dgl (a folder), or graphml or pyg (a file). Returns the row counts."""
        from graphfnd.analysis import export

        require_known("export format", format, export.WRITERS)
        target = Path(path).absolute()
        if target.exists() and (target.is_file() or any(target.iterdir()) or format in ("graphml", "pyg")):
            raise InputError(f"{path} already exists. Name a new one, or remove it.")
        with self.store.reading() as session:
            tables = export.read(session, pseudonymise)
        with replacing(target) as draft:
            export.WRITERS[format](tables, draft)
        return {name: rows.height for name, rows in tables.items()}

    def labelled_graph_around(self, key: str) -> "Graph":
        graph = self.graph_around([key])
        with self.store.reading() as session:
            return graph.labelled_by(verdicts.standing(verdicts.read(session)))
