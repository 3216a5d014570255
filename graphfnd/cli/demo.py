"""demo."""

from pathlib import Path

import click

from graphfnd.cli.common import open_project
from graphfnd.cli.loading import show_report
from graphfnd.cli.modelling import show_scores, show_training


@click.command()
@click.option(
    "--keep",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="Keep the project in this new folder, and the files that it loaded in DIR/sample.",
)
@click.option("--model", default="fusion", show_default=True, help="The one to train: fusion, mmht or adose.")
def demo(keep: Path | None, model: str) -> None:
    """Go from made-up posts to a morning list with no labels, and then to a trained model."""
    from graphfnd import sample
    from graphfnd.project import workspace_of
    from graphfnd.scratch import scratch_folder

    if keep and keep.exists() and (keep.is_file() or any(keep.iterdir())):
        raise click.BadParameter(f"{keep} is not empty; name a new folder.", param_hint="--keep")
    with scratch_folder() as scratch:
        project = open_project(folder=keep or scratch / "project")
        workspace_of(project).neo4j = None  # Made-up stories must never reach a server named in the environment.
        sample.write_demo(files := project.folder / "sample")
        click.echo("Every story and account below is made up, so the figures say nothing about real news.")
        _announce("ingest posts posts.csv --by thread --column domain=topic")
        show_report(project.ingest("posts", files / "posts.csv", by="thread", columns={"domain": "topic"}), "table")
        for layout, name in (("sources", "ratings.csv"), ("factchecks", "checks.csv")):
            _announce(f"ingest {layout} {name}")
            show_report(project.ingest(layout, files / name), "table")
        _announce("detect --limit 5")
        show_scores(project.detect(), "table", 5)
        _announce("ingest table checked.csv")
        show_report(project.ingest("table", files / "checked.csv"), "table")
        _announce(f"train --model {model}")
        show_training(project.train(model), "table")
        _announce("detect --limit 10")
        show_scores(project.detect(), "table", 10)


def _announce(command: str) -> None:
    click.echo(f"\n$ graphfnd {command}")


COMMANDS = (demo,)
