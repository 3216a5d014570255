"""The Python API: one object with the verbs of the command line."""

from __future__ import annotations

import os
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from graphfnd import workflows as flows
from graphfnd.records import DEFAULT_TASK, to_pandas
from graphfnd.workspace import Workspace

if TYPE_CHECKING:
    from pandas import DataFrame

    from graphfnd import results
    from graphfnd.detect.base import Detector

PathLike: TypeAlias = str | os.PathLike[str]
Values: TypeAlias = Mapping[str, Any] | None


class Project:
    """A folder with settings, models and, unless `neo4j` names a server, the graph. `ingest` and `restore` make it."""

    def __init__(
        self, folder: PathLike | None = None, neo4j: str | None = None, device: str = "auto", ray: str | None = None
    ) -> None:
        """`folder` and `neo4j`, a server's address, default to GRAPHFND_PROJECT and GRAPHFND_NEO4J_URI. The networks
        run on `device`: auto, cpu, cuda or cuda:N. `ray` is the address of a cluster to spread the work over."""
        self.folder = Path(folder or os.environ.get("GRAPHFND_PROJECT") or "graphfnd-project").expanduser().absolute()
        self._space = Workspace(self.folder, neo4j or os.environ.get("GRAPHFND_NEO4J_URI"), device, ray)

    def ingest(
        self,
        layout: str,
        *paths: PathLike,
        engagements: PathLike | Sequence[PathLike] | None = None,
        images: PathLike | None = None,
        dry_run: bool = False,
        **options: Any,
    ) -> results.IngestReport:
        """Load `paths`: folders, files or archives whose `layout` is posts, sources, factchecks, table, fakenewsnet,
        pheme or weibo. `engagements` are tables of who engaged with a table's stories, and `images` are PHEME's
        pictures. A `dry_run` reports what would change, and writes nothing.

        The other `options` are those of the layout's command: `without_labels`, `namespace`, `user_namespace`,
        `domain`, `columns`, `labels`, `file_labels`, `header`, `offsets`, `timezone`, `day_first`, `encoding`,
        `sheet`, `replace` and `by`. One that the command repeats as NAME=VALUE is a dict.
        """
        from graphfnd.ingest.request import Options, Request

        request = Request(layout, _paths(paths), Options(**options), _paths(engagements), _paths(images), dry_run)
        return flows.loading.ingest(self._space, request)

    def stats(self) -> results.Stats:
        """The totals, and under `coverage` what the stories of each domain and label come with."""
        return flows.asking.stats(self._space)

    def train(
        self,
        model: str = "fusion",
        *,
        target: str | None = None,
        seed: int = 0,
        holdout: float = 0.0,
        task: str = DEFAULT_TASK,
        preset: str | None = None,
        settings: Values = None,
        source: str | None = None,
        pool: str | None = None,
        params: Values = None,
        as_of: str | None = None,
    ) -> results.TrainReport:
        """Train a `model` (fusion, mmht or adose) on the labelled stories, less a `holdout` share, and make it
        current. `task` picks the labels: default, or veracity for PHEME's true/false. `preset` names a bundle of
        settings, such as paper, and `settings` changes single ones. The same `seed` gives the same model. With
        `as_of`, only what was known at that time is used.

        `source` narrows the stories to learn from, and `pool` the unlabelled stories of the `target` domain to adapt
        to. Each is a pool's name or read-only Cypher, and takes `params`.
        """
        from graphfnd.detect.cards import Recipe

        chosen = flows.training.settings_for(self._space, model, preset, settings)
        recipe = Recipe(model, chosen, task, seed, target, holdout, source, pool, dict(params or {}), as_of)
        return flows.training.train(self._space, recipe)

    def retrain(self) -> results.TrainReport:
        """Train again just as the current model was trained, on today's labels."""
        return flows.training.retrain(self._space)

    def detect(
        self, domain: str | None = None, *, model: str | None = None, as_of: str | None = None, sort: str = "score"
    ) -> DataFrame:
        """Score the unchecked stories, or those of one `domain`, with the current `model` or a named one. The
        highest come first, unless `sort` is reach or growth. With no model, `p_fake` is empty and `reason` says why
        a story is where it is. With `as_of`, only what was known at that time is used, and no score is stored."""
        return to_pandas(flows.scoring.detect(self._space, domain, model, as_of, sort))

    def claims(self) -> DataFrame:
        """Group the new stories by the claim that they tell. Returns a row for every story."""
        return to_pandas(flows.claiming.listing(self._space))

    def merge_claims(self, *ids: str, by: str | None = None, namespace: str | None = None) -> dict[str, str | int]:
        """Make the claims with these `ids` one, under the first's id. A story's id stands for its claim. `by` is who
        decides this; by default, your login name. `namespace` is needed only where the id is in several."""
        return flows.claiming.merge(self._space, ids, by, namespace)

    def split_claim(self, story: str, *, by: str | None = None, namespace: str | None = None) -> dict[str, str | int]:
        """Take a `story` out of its claim, into one of its own. `by` is who decides this. `namespace` is needed only
        where the id is in several."""
        return flows.claiming.split(self._space, story, by, namespace)

    def match(self, text: str | None = None, n: int = 3) -> DataFrame:
        """The `n` nearest published fact-checks of `text` or, without one, of each unchecked story."""
        return to_pandas(flows.matching.match(self._space, n, text))

    def explain(self, id: str, *, namespace: str | None = None, model: str | None = None) -> results.Explanation:
        """The score that the current `model`, or a named one, now gives the story with this `id`: each expert's
        share of its log-odds, the sharers, words and replies that moved it, and the nearest checked story. Only a
        fusion model has more than the score to give. `namespace` is needed only where the id is in several."""
        return flows.explaining.with_todays_labels(
            self._space, flows.scoring.explain(self._space, id, namespace, model)
        )

    def score(
        self,
        text: str | None = None,
        *,
        title: str | None = None,
        domain: str | None = None,
        engagements: Sequence[Mapping[str, Any]] = (),
        user_namespace: str | None = None,
    ) -> results.Explanation:
        """Score and explain a story with this `text`, `title` and `domain`, without storing it. Each of its
        `engagements` has `user_id`, and may have `kind`, `at` (epoch seconds) and `text`. Ids that no account has
        are returned as `unknown_users`. `user_namespace` is needed only where an id is in several."""
        story = {"text": text, "title": title, "domain": domain}
        explained = flows.scoring.explain_posted(self._space, story, engagements, user_namespace)
        return flows.explaining.with_todays_labels(self._space, explained)

    def models(self) -> DataFrame:
        """The saved models, latest first, with their validation figures over all domains."""
        return to_pandas(self._space.models.listing())

    def rollback(self, model: str | None = None) -> str:
        """Make the previous model current again, or the named `model`. Returns its name."""
        return self._space.models.make_current(model)

    def select(
        self,
        domain: str | None = None,
        n: int = 20,
        *,
        strategy: str | None = None,
        pool: str | None = None,
        params: Values = None,
        seed: int = 0,
        widen: int = 2,
    ) -> DataFrame:
        """The `n` stories most worth labelling next, of one `domain` or of all, with an empty `label` column to fill
        in. `learning_value` is a story's rank among the candidates, from 1 down towards 0.

        `strategy` names the selector, which draws with `seed`; one of two stages shortlists `widen` times more.
        `pool` narrows the candidates. It is a pool's name or read-only Cypher, and takes `params`.
        """
        ask = flows.selecting.Ask(n, seed, widen)
        return to_pandas(flows.selecting.select(self._space, domain, ask, strategy, pool, params))

    def label(
        self,
        story: PathLike,
        label: str | None = None,
        *,
        rating: str | None = None,
        note: str | None = None,
        url: str | None = None,
        by: str | None = None,
        namespace: str | None = None,
        task: str | None = None,
        encoding: str = "utf-8-sig",
    ) -> dict[str, int]:
        """Record one verdict on the `story` with this id or, without `label`, those in this file, read in
        `encoding`. `namespace` is needed only where the id is in several.

        A label is fake, real, unsure (or "cannot tell"), or undo to take back one's own latest. It may carry a
        `rating` in the desk's own words, a `note`, and the `url` of the published check. `by` defaults to your login
        name, and `task` to the current model's. Returns how many were recorded, were already so, and were left
        blank.
        """
        return flows.labelling.label(self._space, str(story), label, (rating, note, url), by, namespace, task, encoding)

    def triage(
        self,
        search: str = "",
        *,
        domain: str | None = None,
        status: str = "unchecked",
        since: str | None = None,
        until: str | None = None,
        sort: str = "score",
        limit: int = 20,
        offset: int = 0,
        after: str | None = None,
        before: str | None = None,
    ) -> results.Triage:
        """A page of `limit` stories by their latest stored score, or as `sort` says, with how many match, and the
        domains. They match the words of `search`, are in `domain`, and began between the times `since` and `until`.
        Their `status` is unchecked, unscored, repeats (of checked claims), fake, real, unsure or all; the first three
        have one row for each claim.

        A page `after` or `before` a story, given as `namespace:id`, stays in place when others are judged; one at an
        `offset` does not.
        """
        page = flows.triaging.Page(limit, offset, after, before)
        return flows.triaging.triage(self._space, search, domain, status, since, until, sort, page)

    def story(self, id: str, *, namespace: str | None = None, drawings: bool = False) -> results.Story:
        """The story with this `id`: its label, verdicts and first replies and, with `drawings`, SVG of its spread
        and sharers. `namespace` is needed only where the id is in several."""
        return flows.reviewing.story(self._space, id, namespace, drawings)

    def user(self, id: str, *, namespace: str | None = None, limit: int = 100, offset: int = 0) -> results.Account:
        """The account with this `id`: its profile, its record in each domain, and `limit` of its engagements from
        `offset` on, latest first. `namespace` is needed only where the id is in several."""
        return flows.reviewing.account(self._space, id, namespace, slice(offset, offset + limit))

    def add_token(self, name: str) -> str:
        """A new token with which the person of this `name` signs in to the desk. It cannot be shown again."""
        return flows.admitting.add(self._space, name)

    def revoke_token(self, name: str) -> None:
        """End the token, and the sessions, of the person of this `name`."""
        flows.admitting.revoke(self._space, name)

    def tokens(self) -> DataFrame:
        """Who has a token, and since when."""
        return to_pandas(flows.admitting.listing(self._space))

    def evaluate(
        self,
        *models: str | type[Detector],
        protocol: str = "grouped",
        folds: int = 5,
        first_folds: int | None = None,
        seed: int = 0,
        seeds: int = 1,
        minutes: float | None = None,
        cut_off: str | None = None,
        as_of: str | None = None,
        domains: Sequence[str] = (),
        having: Sequence[str] = (),
        k: int = 20,
        task: str = DEFAULT_TASK,
        preset: str | None = None,
        settings: Values = None,
        splits: PathLike | None = None,
        save_splits: PathLike | None = None,
        report: PathLike | None = None,
    ) -> results.Evaluation:
        """Train and test `models` beside the baselines: fusion, a name like mmht:microhd, or your own class.
        `preset` names a bundle of settings, such as paper, and `settings` changes single ones. Only stories in
        `domains` take part, and only those `having` text, sharers or a picture. `task` is default, or veracity for
        PHEME's true/false labels.

        `protocol` says how they are divided: into `folds`, of which the `first_folds` run, or at the time `cut_off`.
        Stories are seen for their first `minutes`, and the graph `as_of` a time. Figures are averaged over as many
        `seeds`, from `seed` on, and include precision at `k`. The files `splits` and `save_splits` give and keep the
        division, and `report` gets an HTML page with plots.
        """
        trial = flows.measuring.Trial(self._space, task, domains, having, range(seed, seed + seeds), preset, settings)
        plan = flows.measuring.Protocol.of(protocol, folds, first_folds, minutes, cut_off, as_of)
        return trial.evaluate(
            models, plan, as_of, k, *(Path(path) if path else None for path in (splits, save_splits, report))
        )

    def experiment(
        self,
        model: str = "adose",
        *,
        strategies: Sequence[str] = (),
        domains: Sequence[str] = (),
        having: Sequence[str] = (),
        budget: float = 0.1,
        rounds: int = 5,
        widen: int = 2,
        seed: int = 0,
        seeds: int = 3,
        on_validation: bool = False,
        task: str = DEFAULT_TASK,
        preset: str | None = None,
        settings: Values = None,
        plot: PathLike | None = None,
    ) -> results.ExperimentReport:
        """Hold out each domain, label a `budget` share of it in `rounds`, and compare how `model` learns with each
        of the `strategies`; by default, all. One of two stages shortlists `widen` times more. It resumes if
        interrupted. `preset` names a bundle of settings, such as paper, and `settings` changes single ones. Only
        stories in `domains` take part, and only those `having` text, sharers or a picture. `task` is default, or
        veracity for PHEME's true/false labels.

        Figures are averaged over as many `seeds`, from `seed` on. `on_validation` measures on a part of the training
        split, to choose settings. The file `plot` gets an SVG of accuracy against budget.
        """
        trial = flows.measuring.Trial(self._space, task, domains, having, range(seed, seed + seeds), preset, settings)
        return trial.experiment(model, strategies, budget, rounds, widen, on_validation, Path(plot) if plot else None)

    def audit(self, task: str = DEFAULT_TASK) -> results.Audit:
        """How well ids, dates, hosts and missing fields give away the labels of this `task`, and which stories are
        copies."""
        return flows.measuring.audit(self._space, task)

    def query(
        self,
        name: str | None = None,
        params: Values = None,
        *,
        cypher: str | None = None,
        timeout: float = 30,
        namespace: str | None = None,
    ) -> DataFrame:
        """Run the query of this `name`, or your own read-only `cypher` for up to `timeout` seconds, with `params`.
        With neither, list the named ones. `namespace` is needed only where an id is in several."""
        return to_pandas(flows.asking.query(self._space, name, params, cypher, timeout, namespace))

    def draw(self, story: str | None = None, path: PathLike | None = None, *, namespace: str | None = None) -> str:
        """As SVG, also written to `path`: the sharer network of one `story` or, with none, the overlap of the
        domains. `namespace` is needed only where the id is in several."""
        return flows.reviewing.draw(self._space, story, Path(path) if path else None, namespace)

    def export(self, path: PathLike, format: str = "parquet", *, pseudonymise: bool = False) -> dict[str, int]:
        """Write the graph to `path`, in the `format` parquet, csv or dgl (a folder), or graphml or pyg (a file); or
        people's verdicts as claimreview. `pseudonymise` hashes ids, and drops post texts and profiles. Returns the
        row counts."""
        return flows.keeping.export(self._space, Path(path), format, pseudonymise)

    def backup(self, path: PathLike) -> dict[str, int]:
        """Write the graph, verdicts, scores, models, pictures and settings to one file at `path`. Returns the row
        counts."""
        return flows.keeping.backup(self._space, Path(path))

    def restore(self, path: PathLike, *, replace: bool = False) -> dict[str, int]:
        """Load the backup at `path` into an empty project. With `replace`, what the project holds is backed up, then
        removed."""
        return flows.keeping.restore(self._space, Path(path), replace)

    def forget(
        self, user: str | None = None, *, story: str | None = None, namespace: str | None = None
    ) -> dict[str, int]:
        """Erase the `user` or the `story` with this id, and keep later ingests and restores from bringing it back.
        `namespace` is needed only where the id is in several.

        Returns how many `engagements` went with it, and `barred` if it was not here yet.
        """
        return flows.erasing.forget(self._space, user, story, namespace)

    def rename_domain(self, old: str, new: str, *, merge: bool = False) -> dict[str, int]:
        """Rename the domain `old` to `new` or, with `merge`, join it to that one. Returns how many `stories` moved."""
        return flows.keeping.rename_domain(self._space, old, new, merge)

    def prune(self, *, dry_run: bool = False, **days: float | None) -> dict[str, int]:
        """Remove the `reports`, `models`, `scores` and `inbox` copies older than so many `days`. Each defaults to
        its `[keep]` setting, and with neither it stays. Returns how many of each went, or in a `dry_run` would go."""
        return flows.leftovers.prune(self._space, days, dry_run)

    def share(self, address: PathLike, *, abandon: bool = False) -> dict[str, int]:
        """Move the models and pictures of a project on Neo4j to `address`: a folder or fsspec address that the team
        can reach. With `abandon`, they are lost, and the project starts there without them."""
        return flows.keeping.share(self._space, str(address), abandon)

    def run_job(self, name: str) -> results.JobReport:
        """Run the job of this `name` in the settings once. Raises BusyError if it is already running."""
        from graphfnd.jobs.running import run_job

        return run_job(self._space, name)

    def job_history(self, name: str | None = None, *, everything: bool = False) -> DataFrame:
        """Past runs of all jobs, or of the one of this `name`, latest first. With `everything`, ingests and `detect`
        runs too."""
        return to_pandas(flows.asking.history(self._space, name, everything))

    def schedule(self, stop: threading.Event | None = None) -> None:
        """Run the jobs on their cron expressions until `stop` is set."""
        from graphfnd.jobs.scheduler import schedule

        schedule(self._space, stop or threading.Event())

    def close(self) -> None:
        """Let go of the connections to a server. Leaving a `with` block does the same."""
        self._space.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def workspace_of(project: Project) -> Workspace:
    """For the desk, which also runs workflows that are not verbs."""
    return project._space


def _paths(paths: PathLike | Sequence[PathLike] | None) -> list[Path]:
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths or []
    return [Path(path).expanduser() for path in listed if path]
