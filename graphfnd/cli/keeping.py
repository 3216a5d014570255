"""job, schedule, serve, and the upkeep of a project."""

import os
import signal
import threading
from typing import Any

import click

from graphfnd.cli import common
from graphfnd.cli.common import open_project, say
from graphfnd.cli.loading import report_as_json, say_findings
from graphfnd.cli.output import show, show_json

_DAYS = click.FloatRange(min=0)


@click.group()
def job() -> None:
    """Run a job from graphfnd.toml once, or see past runs."""


@job.command()
@click.argument("name")
@common.format_option
@common.compute_options
@common.project_options
def run(name: str, form: str) -> None:
    """Run the job NAME once. Exit status: 0 done, 3 done with errors, 4 already running, 1 failed."""
    _yield_to_people()
    result = open_project().run_job(name)
    row = {"run": result.run, "status": result.status, **result.counts, "model": result.model}
    if form == "json":
        ingest = result.ingest and report_as_json(result.ingest)
        show_json(row | {"errors": result.errors, "retraining": result.retraining, "ingest": ingest})
    else:
        show([row], form)
    if result.ingest:
        say_findings(result.ingest)
    for message in filter(
        None, [result.retraining, *result.errors, result.report and f"The report is {result.report}."]
    ):
        say(str(message))
    if result.errors:
        click.get_current_context().exit(common.EXIT_PARTIAL)


@job.command()
@click.argument("name", required=False)
@click.option("--all", "everything", is_flag=True, help="Ingests and `detect` runs too.")
@common.format_option
@common.limit_option
@common.project_options
def history(form: str, limit: int | None, **options: Any) -> None:
    """List past runs, of all jobs or of NAME, with durations, counts and errors."""
    show(open_project().job_history(**options), form, limit, hide=("model", "source"))


@click.command()
@common.compute_options
@common.project_options
def schedule() -> None:
    """Run the jobs on their cron expressions. SIGTERM lets a running job finish."""
    _yield_to_people()
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    open_project().schedule(stop)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs a token.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free one.")
@click.option("--allow-host", "names", multiple=True, metavar="NAME", help="A name by which browsers reach the desk.")
@common.compute_options
@common.project_options
def serve(**options: Any) -> None:
    """Open the review desk in the browser."""
    from graphfnd.desk.server import serve

    serve(open_project(), **options)


@click.command()
@click.argument("path", metavar="FILE")
@common.project_options
def backup(path: str) -> None:
    """Write the whole project to one FILE."""
    show([open_project().backup(path)], "table")


@click.command()
@click.argument("path", metavar="FILE")
@click.option("--replace", is_flag=True, help="Replace what the project holds, after backing that up.")
@common.project_options
def restore(path: str, replace: bool) -> None:
    """Load the backup in FILE into an empty project, on either engine."""
    show([open_project().restore(path, replace=replace)], "table")


@click.command()
@click.option("--user", metavar="ID", help="The account to erase.")
@click.option("--story", metavar="ID", help="The story to erase.")
@common.namespace_option
@common.project_options
def forget(**options: Any) -> None:
    """Erase an account or a story, and keep it from coming back."""
    result, what = open_project().forget(**options), "account" if options["user"] else "story"
    if result.get("barred"):
        say(f"No such {what} is here, so nothing was erased. It is barred from now on.")
    else:
        say(f"Erased the {what} and its {result['engagements']:,} engagements.")
        say("Earlier backups and exports still hold it.")


@click.command()
@click.argument("old")
@click.argument("new")
@click.option("--merge", is_flag=True, help="Join OLD to NEW, which already exists.")
@common.project_options
def rename_domain(**options: Any) -> None:
    """Rename the domain OLD to NEW, or merge it into that. Later ingests follow."""
    say(f"Moved {open_project().rename_domain(**options)['stories']:,} stories.")


@click.command()
@click.option("--reports", type=_DAYS, metavar="DAYS", help="Past reports and lists of rejected rows.")
@click.option("--models", type=_DAYS, metavar="DAYS", help="Models, except the current one and the one before.")
@click.option("--scores", type=_DAYS, metavar="DAYS", help="Scores, except each story's latest.")
@click.option("--inbox", type=_DAYS, metavar="DAYS", help="The files in an inbox's done/.")
@click.option("--dry-run", is_flag=True, help="Count, and remove nothing.")
@common.format_option
@common.project_options
def prune(form: str, **options: Any) -> None:
    """Remove what is older than these options, or [keep] in graphfnd.toml, say."""
    if not (removed := open_project().prune(**options)):
        say("Nothing was removed. Say how many days to keep, with an option or under [keep] in graphfnd.toml.")
        return
    show_json(removed) if form == "json" else show([removed], form)
    if options["dry_run"]:
        say("Dry run: nothing was removed.")


@click.command()
@click.argument("address")
@click.option("--abandon", is_flag=True, help="The present place is lost: start without its models and pictures.")
@common.project_options
def share(**options: Any) -> None:
    """Move the models and pictures to ADDRESS: a folder or fsspec address that the whole team reaches."""
    say(f"Moved {open_project().share(**options)['files']:,} files. Restart any desk that is running.")


def _yield_to_people() -> None:
    """Unattended work runs at a lower priority than the desk's pages."""
    if hasattr(os, "setpriority"):
        os.setpriority(os.PRIO_PROCESS, 0, max(10, os.getpriority(os.PRIO_PROCESS, 0)))


COMMANDS = (job, schedule, serve, backup, restore, forget, rename_domain, prune, share)
