"""evaluate, experiment and audit."""

from typing import Any

import click

from graphfnd.cli import common
from graphfnd.cli.common import open_project, say
from graphfnd.cli.output import records, show, show_json

_COUNT = click.IntRange(min=1)

_taking_part = common.stacked(
    click.option("--domain", "domains", multiple=True, help="Only the stories of this domain; may be repeated."),
    click.option("--having", multiple=True, metavar="FIELD", help="Only stories with text, sharers or a picture."),
)


@click.command()
@click.option(
    "--model",
    "models",
    multiple=True,
    help="fusion (the default), mmht, adose or mmht:VARIANT; repeat to compare.",
)
@click.option(
    "--protocol", default="grouped", show_default=True, help="grouped, random, time, job, latest, domain or early."
)
@click.option("--folds", type=click.IntRange(min=2), default=5, show_default=True, help="Each is tested once.")
@click.option("--first-folds", type=_COUNT, metavar="N", help="Run only this many of the folds.")
@click.option("--seeds", type=_COUNT, default=1, show_default=True, help="How many seeds to average.")
@click.option("--minutes", type=click.FloatRange(min=0), help="See only each story's first engagements.")
@click.option("--cut-off", metavar="TIME", help="For --protocol time [after the earliest 80%].")
@click.option("-k", type=_COUNT, default=20, show_default=True, help="For precision at k.")
@click.option("--splits", metavar="FILE", help="Use saved splits.")
@click.option("--save-splits", metavar="FILE", help="Save which stories were trained on and which tested.")
@click.option("--report", metavar="FILE", help="Write an HTML report with plots.")
@_taking_part
@common.settings_options
@common.seed_option
@common.task_option
@common.as_of_option
@common.format_option
@common.compute_options
@common.project_options
def evaluate(models: tuple[str, ...], form: str, **options: Any) -> None:
    """Measure detectors beside simple baselines, on the same splits."""
    result = open_project().evaluate(*models, **common.fold_settings(options))
    if form == "json":
        show_json(
            {
                "protocol": result.protocol,
                "figures": records(result.figures),
                "tests": records(result.tests),
                "notes": result.notes,
            }
        )
    elif form == "csv":
        show(result.figures, form)
    else:
        figures = result.figures.sort_values("domain", kind="stable")
        shown = figures[["model", "domain", "stories", "macro_f1"]].assign(
            interval=[f"{row['macro_f1_low']:.3f}-{row['macro_f1_high']:.3f}" for row in records(figures)],
            **{name: figures[name] for name in ("auc", "fake_precision", "fake_recall", "fake_f1", "real_f1")},
            **{name: figures[name] for name in ("calibration_error", "precision_at_k")},
        )
        show(shown, form, cap=None)
        click.echo()
        show(result.tests, form, cap=None)
    for note in result.notes:
        say(f"Note: {note}")


@click.command()
@click.option("--model", default="adose", show_default=True, help="The one that learns: adose, fusion or mmht.")
@click.option("--strategy", "strategies", multiple=True, help="A selector to compare with random [all].")
@click.option(
    "--budget",
    type=click.FloatRange(0, 1, min_open=True),
    default=0.1,
    show_default=True,
    help="The share of the new domain that gets labelled.",
)
@click.option("--rounds", type=_COUNT, default=5, show_default=True, help="Of selecting and training.")
@click.option("--seeds", type=_COUNT, default=3, show_default=True, help="How many seeds to average.")
@click.option("--on-validation", is_flag=True, help="Measure on a part of the training split, to choose settings.")
@click.option("--plot", metavar="FILE.svg", help="Where to draw accuracy against budget [in the project].")
@common.widen_option
@_taking_part
@common.settings_options
@common.seed_option
@common.task_option
@common.format_option
@common.compute_options
@common.project_options
def experiment(form: str, plot: str | None, **options: Any) -> None:
    """Run ADOSE's labelling protocol with a simulated annotator."""
    project = open_project()
    drawn = plot or project.folder / "experiments" / "accuracy.svg"
    result = project.experiment(plot=drawn, **common.fold_settings(options))
    if form == "json":
        show_json({"summary": records(result.summary), "rounds": records(result.rounds)})
    else:
        show(result.summary, form)
    say(f"Accuracy against budget is drawn in {drawn}.")


@click.command()
@click.option("--copies", is_flag=True, help="List the duplicate and conflicting stories instead.")
@common.task_option
@common.format_option
@common.limit_option
@common.project_options
def audit(copies: bool, task: str, form: str, limit: int | None) -> None:
    """Look for shortcuts that give the label away."""
    result = open_project().audit(task)
    if form == "json":
        show_json(
            {
                "findings": result.findings,
                "shortcuts": records(result.shortcuts[:limit]),
                "copies": records(result.copies[:limit]),
            }
        )
        return
    show(result.copies if copies else result.shortcuts, form, limit)
    for finding in result.findings:
        say(finding)


COMMANDS = (evaluate, experiment, audit)
