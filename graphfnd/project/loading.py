"""Getting data in, and seeing what is there."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import polars as pl

from graphfnd.files import write_text
from graphfnd.project.base import PathLike, ProjectBase, as_paths
from graphfnd.records import FAKE, REAL
from graphfnd.spreadsheet import as_csv

if TYPE_CHECKING:
    from graphfnd.ingest.pipeline import IngestReport


class Loading(ProjectBase):
    def ingest(
        self,
        layout: str,
        *paths: PathLike,
        engagements: PathLike | Sequence[PathLike] | None = None,
        images: PathLike | None = None,
        dry_run: bool = False,
        **options: Any,
    ) -> "IngestReport":
        """Load folders, files or archives of `fakenewsnet`, `pheme`, `weibo` or `table` data.

        `without_labels` lists domains to load unlabelled. For tables, the other `options` are `namespace`,
        `user_namespace`, `domain`, `columns`, `labels`, `timezone`, `day_first`, `encoding` and `sheet`.
        """
        from graphfnd.ingest.pipeline import Request, ingest
        from graphfnd.ingest.source import Options

        pictures = as_paths(images)[0] if images else None
        request = Request(layout, as_paths(paths), Options(**options), as_paths(engagements), pictures, dry_run)
        report = ingest(self.store, self.images_folder, request)
        if not report.rejected or dry_run:
            return report
        path = self.folder / "rejected" / f"{report.run}.csv"
        write_text(path, as_csv(pl.DataFrame(report.rejected, schema=["place", "reason"], orient="row")))
        return replace(report, rejected_file=path)

    def stats(self) -> dict[str, Any]:
        """The totals, and under `coverage` what the stories of each domain and label come with."""
        with self.store.reading() as session:
            coverage = session.read("read/coverage").sort("domain", "label", nulls_last=True)
            users = session.read("read/user-count").item()
        return {
            "news": coverage["news"].sum(),
            "users": users,
            "engagements": coverage["engagements"].sum(),
            "domains": coverage["domain"].drop_nulls().n_unique(),
            "labelled": coverage.filter(pl.col("label").is_in([FAKE, REAL]))["news"].sum(),
            "coverage": coverage.to_dicts(),
        }
