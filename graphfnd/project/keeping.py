"""Keeping a project safe and running: backups, erasure and jobs."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from graphfnd.errors import InputError, NotFoundError
from graphfnd.project.base import PathLike, ProjectBase, to_pandas
from graphfnd.store import runs

if TYPE_CHECKING:
    import pandas as pd


class Keeping(ProjectBase):
    def backup(self, path: PathLike) -> dict[str, int]:
        """Write the graph, verdicts, scores, models, pictures and settings to one file. Returns the row counts."""
        from graphfnd.store import backups

        return backups.write(self.store, self.folder, Path(path))

    def restore(self, path: PathLike, *, replace: bool = False) -> dict[str, int]:
        """Load a backup into an empty project. With `replace`, what the project holds is backed up, then removed."""
        from graphfnd.progress import log
        from graphfnd.store import backups

        with backups.opened(Path(path)) as backup:
            if not backups.is_empty(self.store, self.folder):
                if not replace:
                    raise InputError("The project is not empty. Restore into another, or add --replace.")
                self.backup(earlier := self.folder / f"replaced-{runs.stamp()}.zip")
                log.info(f"What the project held is kept in {earlier}.")
                backups.clear(self.store, self.folder)
            return backup.restore(self.store, self.folder)

    def forget(self, user: str, *, namespace: str | None = None) -> dict[str, int]:
        """Erase an account, and keep later ingests from bringing it back."""
        from graphfnd.store import erasing
        from graphfnd.store.reading import resolve

        with self.store.writing() as session:
            try:
                key = f"{namespace}:{user}" if namespace else resolve(session, "user", user)
            except NotFoundError:
                raise NotFoundError(
                    f"There is no user {user!r}. To bar one that is not here yet, add --namespace."
                ) from None
            erased = erasing.forget(session, key)
        self.saved_models.forget(key)
        self.store.compact()
        self._in_memory = None
        return {"engagements": erased}

    def job_history(self, name: str | None = None, *, everything: bool = False) -> "pd.DataFrame":
        """Past runs of the jobs, latest first. With `everything`, ingests and `detect` runs too."""
        with self.store.reading() as session:
            past = session.read("read/runs")
        past = past.filter(
            pl.lit(everything) | (pl.col("kind") == "job"),
            pl.lit(name is None) | pl.col("name").eq_missing(name),
        )
        details = [json.loads(text) for text in past["details"]]
        counts = {count: pl.Series([run.get(count) for run in details], dtype=pl.Int64) for count in _COUNTS}
        return to_pandas(
            past.select(
                pl.col("key").alias("run"),
                "kind",
                "name",
                "status",
                (pl.col("started_at") * 1000).cast(pl.Int64).cast(pl.Datetime("ms", "UTC")).dt.truncate("1s"),
                "seconds",
                **counts,
                model="model",
                source=pl.Series([", ".join(run.get("source", [])) or None for run in details], dtype=pl.String),
                error=pl.Series([" ".join(run.get("errors", [])) or None for run in details], dtype=pl.String),
            )
        )


_COUNTS = ("files", "news", "engagements", "rejected", "scored", "alerts")
