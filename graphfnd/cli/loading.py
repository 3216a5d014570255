"""ingest and stats."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from graphfnd.cli.common import (
    EXIT_PARTIAL,
    format_option,
    open_project,
    pairs,
    project_options,
    say,
    stacked,
)
from graphfnd.cli.output import show, show_json

if TYPE_CHECKING:
    from graphfnd.results import IngestReport


@click.group()
def ingest() -> None:
    """Load stories, users and engagements into the graph.

    PATH is a folder, a file, or a .zip or .tar.* as downloaded. Loading twice changes nothing.
    The exit status is 3 if some rows or files were rejected and the rest was loaded.
    """


_ingest_options = stacked(
    click.argument("paths", nargs=-1, metavar="PATH..."),
    click.option("--dry-run", is_flag=True, help="Report what would change, and write nothing."),
    format_option,
    project_options,
)


_labelled_options = stacked(
    click.option("--without-labels", multiple=True, metavar="DOMAIN", help="Load this domain unlabelled."),
    _ingest_options,
)


def _ingest(layout: str, paths: tuple[str, ...], form: str, **options: Any) -> None:
    report = open_project().ingest(layout, *paths, **options)
    show_report(report, form)
    if report.rejected:
        click.get_current_context().exit(EXIT_PARTIAL)


@ingest.command()
@_labelled_options
def fakenewsnet(**options: Any) -> None:
    """Crawler folders, propagation trees, id lists, or the 2017 release (also Kaggle's)."""
    _ingest("fakenewsnet", **options)


@ingest.command()
@click.option("--images", metavar="PATH", help="A tweet_id,image table, or a folder of pictures named by id.")
@_labelled_options
def pheme(**options: Any) -> None:
    """The nine-event, five-event or rumour-scheme release."""
    _ingest("pheme", **options)


@ingest.command()
@_labelled_options
def weibo(**options: Any) -> None:
    """Jin/EANN and its topic labels, Weibo21, CED, or Ma 2016."""
    _ingest("weibo", **options)


_table_options = stacked(
    click.option(
        "--column",
        "columns",
        multiple=True,
        callback=pairs,
        metavar="OURS=YOURS",
        help="Map a column: a name, a position, or a nested field as in data.text.",
    ),
    click.option(
        "--no-header", "header", flag_value=False, default=True, help="The first row is data; --column counts from 1."
    ),
    click.option("--encoding", default="utf-8-sig", help="If the file is not UTF-8."),
    click.option("--sheet", help="Which sheet of a workbook."),
)
_time_options = stacked(
    click.option("--timezone", default="UTC", show_default=True, help="The zone of times that name none."),
    click.option("--day-first/--month-first", default=None, help="How to read 01/02/2024."),
)


@ingest.command()
@click.option(
    "--by",
    type=click.Choice(["link", "thread"]),
    default="link",
    show_default=True,
    help="Posts that share a link are one story, or each first post is its own.",
)
@click.option("--domain", help="The domain of their stories.")
@click.option("--namespace", help="The platform of a table whose shape does not say, such as twitter.")
@_table_options
@_time_options
@_ingest_options
def posts(**options: Any) -> None:
    """Posts as a collector saved them from X, Bluesky, Mastodon, Reddit or CrowdTangle, compressed or not.

    Any other table needs user_id, and text or url; optionally post_id, at, title, parent_id, kind.
    """
    _ingest("posts", **options)


@ingest.command()
@click.option("--engagements", metavar="FILE", multiple=True, help="A table of who engaged with which story.")
@_table_options
@click.option(
    "--label",
    "labels",
    multiple=True,
    callback=pairs,
    metavar="YOURS=OURS",
    help="Map a label to fake, real, unsure or nothing.",
)
@click.option(
    "--file-label",
    "file_labels",
    multiple=True,
    callback=pairs,
    metavar="FILE=LABEL",
    help="Label all rows of a file or folder; * matches any.",
)
@click.option("--offsets", metavar="UNIT", help="`at` counts seconds, minutes, hours or days from the story's time.")
@click.option("--domain", help="The domain of rows that name none.")
@click.option("--namespace", help="Keep these ids apart from those of your other tables.")
@click.option("--user-namespace", help="twitter or weibo joins the accounts with those of the public sets.")
@_time_options
@click.option("--replace", is_flag=True, help="Let an unrelated story overwrite the one that has its id.")
@_labelled_options
def table(**options: Any) -> None:
    """Your own CSV, TSV, JSON, JSON Lines, Parquet or xlsx, compressed or not.

    \b
    Stories:     text or title; optionally id, domain, label, published_at, image, url
    Engagements: news_id, user_id; optionally at, kind, text, post_id, parent_id
    Accounts:    user_id; any of name, description, followers, following, posts, verified, created_at
    """
    _ingest("table", **options)


@ingest.command()
@_table_options
@_ingest_options
def sources(**options: Any) -> None:
    """Ratings of news sites: a table of host, and quality from 0 (worst) to 1."""
    _ingest("sources", **options)


@ingest.command()
@_table_options
@_time_options
@_ingest_options
def factchecks(**options: Any) -> None:
    """Published fact-checks: ClaimReview JSON, or a table.

    A table needs claim; optionally id, title, rating, url, publisher, published_at.
    """
    _ingest("factchecks", **options)


@click.command()
@format_option
@project_options
def stats(form: str) -> None:
    """Show what the graph holds."""
    totals = open_project().stats()
    if form == "json":
        show_json(totals)
        return
    coverage = totals["coverage"]
    if form == "table":
        show([totals], form, hide=("coverage",))
        click.echo()
    if coverage or form == "csv":
        show(coverage, form, cap=None)
    else:
        say("The graph is empty. Load something with `graphfnd ingest`.")


def show_report(report: "IngestReport", form: str) -> None:
    if form == "json":
        show_json(report_as_json(report))
    else:
        show([{"table": name} | counts for name, counts in report.counts.items()], form)
    say_findings(report)


def report_as_json(report: "IngestReport") -> dict[str, Any]:
    return asdict(report) | {"rejected": [rejection._asdict() for rejection in report.rejected]}


def say_findings(report: "IngestReport") -> None:
    from graphfnd.ingest.findings import findings

    for line in findings(report):
        say(line)


COMMANDS = (ingest, stats)
