"""query, draw and export."""

from typing import Any

import click

from graphfnd.cli import common
from graphfnd.cli.common import open_project, say
from graphfnd.cli.output import show


@click.command()
@click.argument("name", required=False)
@click.option("--cypher", metavar="TEXT", help="Your own read-only query.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=30,
    show_default=True,
    help="Seconds, for --cypher.",
)
@common.param_option
@common.namespace_option
@common.format_option
@common.limit_option
@common.project_options
def query(form: str, limit: int | None, params: dict[str, str], **options: Any) -> None:
    """Run the query NAME, or your own Cypher. With neither, list the named ones."""
    rows = open_project().query(params=params if options["name"] else common.typed(params), **options)
    show(rows, form, limit, hide=("other_namespace",))


@click.command()
@click.argument("path", metavar="FILE.svg")
@click.option("--story", metavar="ID", help="Draw this story's sharer network.")
@common.namespace_option
@common.project_options
def draw(**options: Any) -> None:
    """Draw the overlap of the domains, or one story's sharers, into FILE.svg."""
    open_project().draw(**options)
    say(f"Wrote {options['path']}.")


@click.command()
@click.argument("path")
@click.option(
    "--format",
    type=click.Choice(["parquet", "csv", "graphml", "pyg", "dgl", "claimreview"]),
    default="parquet",
    show_default=True,
    help="A folder for parquet, csv and dgl; a file for the others. claimreview holds people's verdicts.",
)
@click.option("--pseudonymise", is_flag=True, help="Hash account and post ids; drop post texts and profiles.")
@common.project_options
def export(**options: Any) -> None:
    """Write the graph to PATH, for other tools."""
    show([open_project().export(**options)], "table")


COMMANDS = (query, draw, export)
