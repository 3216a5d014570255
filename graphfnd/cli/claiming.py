"""claims, merge-claims, split-claim and match."""

from typing import Any

import click

from graphfnd.cli import common
from graphfnd.cli.common import open_project, say
from graphfnd.cli.output import show

_by_option = click.option("--by", metavar="NAME", help="Who decides this [your login name].")


@click.command()
@common.format_option
@common.limit_option
@common.compute_options
@common.project_options
def claims(form: str, limit: int | None) -> None:
    """Group new stories by the claim that they tell, and list every story's."""
    show(open_project().claims(), form, limit, hide=("namespace",), hide_empty=True)


@click.command()
@click.argument("ids", nargs=-1, metavar="CLAIM|STORY...")
@_by_option
@common.namespace_option
@common.project_options
def merge_claims(ids: tuple[str, ...], **options: Any) -> None:
    """Make these claims one, under the first's id. A STORY stands for its CLAIM."""
    merged = open_project().merge_claims(*ids, **options)
    say(f"{merged['claim']} now has {merged['stories']:,} stories.")


@click.command()
@click.argument("story")
@_by_option
@common.namespace_option
@common.project_options
def split_claim(**options: Any) -> None:
    """Take STORY out of its claim, into one of its own."""
    say(f"The story's claim is now {open_project().split_claim(**options)['claim']}.")


@click.command()
@click.option("-n", type=click.IntRange(min=1), default=3, show_default=True, help="How many for each story.")
@click.option("--text", help="Match this text instead of the unchecked stories.")
@common.format_option
@common.limit_option
@common.compute_options
@common.project_options
def match(form: str, limit: int | None, **options: Any) -> None:
    """List the nearest published fact-checks of each unchecked story."""
    show(open_project().match(**options), form, limit, hide=("namespace", "title"), hide_empty=True)


COMMANDS = (claims, merge_claims, split_claim, match)
