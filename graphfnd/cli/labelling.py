"""select, label and explain."""

from typing import TYPE_CHECKING, Any

import click

from graphfnd.cli import common
from graphfnd.cli.common import open_project, printable, say
from graphfnd.cli.output import show, show_json

if TYPE_CHECKING:
    from graphfnd.results import Sharer


@click.command()
@click.option("--domain", help="Choose only from this domain.")
@click.option("-n", type=click.IntRange(min=1), default=20, show_default=True, help="How many stories.")
@click.option("--strategy", help="entropy, entropy-kmeans, lus-mdc, lus, mdc, clue or random.")
@click.option("--pool", metavar="POOL", help="Choose only from this pool: a name or read-only Cypher.")
@common.widen_option
@common.param_option
@common.seed_option
@common.format_option
@common.compute_options
@common.project_options
def select(form: str, **options: Any) -> None:
    """List the stories most worth labelling next."""
    options["params"] = common.typed(options["params"])
    batch = open_project().select(**options)
    if batch.empty:
        say("Every story there has a label. To try the loop on a labelled set, ingest it with --without-labels DOMAIN.")
    show(batch, form, hide=("label", "url", "key"), hide_empty=True, cap=None)


@click.command()
@click.argument("story", metavar="FILE|ID")
@click.argument("label", required=False, metavar="[fake|real|unsure|undo]")
@click.option("--rating", metavar="WORD", help="The verdict in the desk's own words.")
@click.option("--note", metavar="TEXT", help="Why, for the rest of the team.")
@click.option("--url", help="The address of the published check.")
@click.option("--by", metavar="NAME", help="Whose verdicts these are [your login name].")
@click.option("--encoding", default="utf-8-sig", help="If the file is not UTF-8.")
@common.namespace_option
@click.option("--task", type=common.TASKS, help="Which question they answer [the current model's].")
@common.format_option
@common.project_options
def label(form: str, **options: Any) -> None:
    """Record a verdict on the story ID, or those in FILE.

    A file has the columns id and label, and optionally rating, note and check_url. undo takes back your latest.
    """
    counts = open_project().label(**options)
    show_json(counts) if form == "json" else show([counts], form)


@click.command()
@click.argument("id")
@click.option("--model", metavar="NAME", help="A saved model other than the current one.")
@common.namespace_option
@common.format_option
@common.compute_options
@common.project_options
def explain(form: str, **options: Any) -> None:
    """Show the evidence behind the score of the story ID."""
    explained = open_project().explain(**options)
    if form == "json":
        show_json(explained)
        return
    if form == "csv":
        show(explained["experts"], form)
        return
    caution = f" ({explained['caution']})" if explained["caution"] else ""
    click.echo(printable(f"{explained['id']}: {explained['headline'] or '(no text)'}").encode())
    if explained["checked_as"]:
        click.echo(f"Its claim, {explained['claim']}, has been checked as {explained['checked_as']}.")
    if check := explained["factcheck"]:
        said = (check["publisher"], check["rating"], check["checked"], check["url"])
        click.echo(printable(f"It matches a published check: {' | '.join(filter(None, said))}").encode())
    if explained["p_fake"] is None:
        click.echo(printable(f"There is no model yet. {explained['reason']}").encode())
        return
    click.echo(f"p_fake {explained['p_fake']:.3f}{caution}, from {explained['model']}\n")
    if listed := explained["listed"]:
        say(f"Lists show {listed['p_fake']:.3f}, which came from {listed['why']}. `graphfnd detect` scores again.")
    show(explained["experts"], form)
    say("Positive log-odds point to fake. They add up to the score's.")
    if explained["sharers"]:
        click.echo("\nThe sharers who moved it most, and their other checked stories:")
        show([_sharer_row(sharer) for sharer in explained["sharers"]], form)
    if nearest := explained["nearest"]:
        click.echo("\nThe nearest checked story:")
        show([nearest], form, hide=("namespace",))


def _sharer_row(sharer: "Sharer") -> dict[str, Any]:
    examples = "; ".join(f"{story['label']}: {story['headline'] or story['id']}" for story in sharer["stories"])
    return (
        {"user": sharer["name"] or sharer["id"]}
        | {"log_odds": sharer["log_odds"], "fake": sharer["fake"], "real": sharer["real"]}
        | {"detail": examples}
    )


COMMANDS = (select, label, explain)
