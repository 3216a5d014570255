"""train, retrain, detect, models and rollback."""

from typing import TYPE_CHECKING, Any

import click

from graphfnd.cli import common
from graphfnd.cli.common import open_project, say
from graphfnd.cli.output import show

if TYPE_CHECKING:
    import pandas as pd

    from graphfnd.results import TrainReport

_MINOR_FIGURES = ("fake_precision", "fake_recall", "real_precision", "real_recall", "precision_at_k")


@click.command()
@click.option("--model", default="fusion", show_default=True, help="fusion, mmht or adose.")
@click.option("--target", metavar="DOMAIN", help="Adapt to this domain, with or without labels in it.")
@click.option("--holdout", type=float, default=0.0, metavar="SHARE", help="Keep this share of the labels for `detect`.")
@click.option("--source", metavar="POOL", help="Learn only from this pool: a name or read-only Cypher.")
@click.option("--pool", metavar="POOL", help="Adapt only to this pool of the target's stories.")
@common.param_option
@common.settings_options
@common.seed_option
@common.task_option
@common.as_of_option
@common.format_option
@common.compute_options
@common.project_options
def train(form: str, **options: Any) -> None:
    """Train a detector on the labelled stories and make it current."""
    options["params"] = common.typed(options["params"])
    show_training(open_project().train(**common.fold_settings(options)), form)


@click.command()
@common.format_option
@common.compute_options
@common.project_options
def retrain(form: str) -> None:
    """Train again just as the current model was trained, on today's labels."""
    show_training(open_project().retrain(), form)


@click.command()
@click.option("--domain", help="Only the stories of this domain.")
@click.option("--model", metavar="NAME", help="A saved model other than the current one.")
@click.option(
    "--sort",
    type=click.Choice(["score", "reach", "growth"]),
    default="score",
    show_default=True,
    help="What comes first: the most suspect, the most shared, or the fastest spreading.",
)
@common.as_of_option
@common.format_option
@common.limit_option
@common.compute_options
@common.project_options
def detect(form: str, limit: int | None, **options: Any) -> None:
    """Score the unchecked stories, highest first. With no model, rank them by what else is known."""
    scores = open_project().detect(**options)
    if scores.empty:
        say("Nothing to score: every story is checked. Ingest new ones, or train with --holdout.")
    elif scores["model"].isna().all():
        say("There is no model yet, so p_fake is empty. The reason says what each story is ranked by.")
    show_scores(scores, form, limit)


@click.command()
@common.format_option
@common.project_options
def models(form: str) -> None:
    """List the saved models and their validation figures."""
    show(open_project().models(), form, cap=None)


@click.command()
@click.argument("model", required=False)
@common.project_options
def rollback(model: str | None) -> None:
    """Make the previous model, or MODEL, current again."""
    say(f"The current model is {open_project().rollback(model)}.")


def show_training(report: "TrainReport", form: str) -> None:
    show(report.figures, form, hide=_MINOR_FIGURES, cap=None)
    for note in report.notes:
        say(f"Note: {note}")
    say(f"The current model is {report.model}.")


def show_scores(scores: "pd.DataFrame", form: str, limit: int | None) -> None:
    """A table has room for only some of the context, as marks."""
    if form == "table" and "claim" in scores:
        scores = scores.assign(marks=[_marks(story) for story in scores.itertuples()])
        scores = scores[["id", "domain", "p_fake", "caution", "reach", "growth", "marks", "headline", "reason"]]
    show(scores, form, limit, hide=("namespace", "model"), hide_empty=True)


def _marks(story: Any) -> str | None:
    marks = {
        f"repeat: {story.checked_as}": isinstance(story.checked_as, str),
        "fact-checked": isinstance(story.factcheck, str),
        "young": story.young,
        "speeding up": story.speeding_up,
    }
    return ", ".join(mark for mark, holds in marks.items() if holds) or None


COMMANDS = (train, retrain, detect, models, rollback)
