"""Options that several commands share, and turning errors into one line and an exit status."""

import atexit
import errno
import gc
import json
import logging
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from graphfnd.errors import BusyError, GraphfndError

if TYPE_CHECKING:
    from graphfnd.project import Project

F = TypeVar("F", bound=Callable[..., Any])

EXIT_FAILED = 1
EXIT_PARTIAL = 3  # the work was done, but some input was rejected
EXIT_BUSY = 4


class _ToStderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(self.format(record))


class Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        # Imports and readers make millions of lasting objects, which the collector would search over and over.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        log = logging.getLogger("graphfnd")
        log.setLevel(logging.INFO)
        log.handlers = [_ToStderr()]
        try:
            return super().invoke(context)
        except GraphfndError as error:
            say(f"Error: {error}")
            context.exit(EXIT_BUSY if isinstance(error, BusyError) else EXIT_FAILED)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # `| head` has seen enough.
        except OSError as error:
            fix = (
                "Free some space and run it again."
                if error.errno == errno.ENOSPC
                else "Check the path and its permissions."
            )
            say(f"Error: {error.strerror or error}{f': {error.filename}' if error.filename else ''}. {fix}")
            context.exit(EXIT_FAILED)


def printable(text: str) -> str:
    """Text from a file must not move the cursor or recolour the terminal."""
    return text.translate(_CONTROL_CHARACTERS)


_CONTROL_CHARACTERS = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F)], " ")


def say(text: str) -> None:
    click.echo(printable(text), err=True)


def stacked(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def _for_project(*names: str, **details: Any) -> Callable[[F], F]:
    """An option of `Project`, allowed before or after the command's name."""

    def remember(context: click.Context, option: click.Parameter, value: str | None) -> None:
        if value is not None:
            context.meta.setdefault("project", {})[option.name] = value

    return click.option(*names, callback=remember, expose_value=False, **details)


def open_project(**overrides: Any) -> "Project":
    from graphfnd.project import Project

    context = click.get_current_context()
    return context.with_resource(Project(**context.meta.get("project", {}) | overrides))


def typed(params: dict[str, str]) -> dict[str, Any]:
    """For a user's own Cypher: a value is read as JSON if it can be, so 5 is a number and '"5"' is text."""

    def value(text: str) -> Any:
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            return text

    return {name: value(text) for name, text in params.items()}


def pairs(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    for pair in given:
        if "=" not in pair:
            raise click.BadParameter(f"write {pair!r} as NAME=VALUE.")
    return dict(pair.split("=", 1) for pair in given)


project_options = stacked(
    _for_project(
        "--project",
        "folder",
        metavar="DIR",
        help="The project's folder [GRAPHFND_PROJECT; ./graphfnd-project].",
    ),
    _for_project("--neo4j", metavar="URI", help="Keep the graph in Neo4j [GRAPHFND_NEO4J_URI]."),
)
compute_options = stacked(
    _for_project("--device", metavar="NAME", help="auto (the default), cpu, cuda or cuda:N."),
    _for_project("--ray", metavar="ADDRESS", help="Spread the work over this Ray cluster."),
)
format_option = click.option(
    "--format",
    "form",
    type=click.Choice(["table", "csv", "json"]),
    default="table",
    show_default=True,
    help="How to print the result.",
)
limit_option = click.option("--limit", type=click.IntRange(min=0), help="Print only this many rows.")
seed_option = click.option(
    "--seed",
    type=click.IntRange(0, 2**31 - 1),
    default=0,
    show_default=True,
    help="The same one gives the same result.",
)
TASKS = click.Choice(["default", "veracity"])
task_option = click.option("--task", type=TASKS, default="default", help="veracity: PHEME's true/false labels.")
namespace_option = click.option("--namespace", help="Needed only where the id is in several namespaces.")
widen_option = click.option(
    "--widen",
    type=click.IntRange(min=1),
    default=2,
    show_default=True,
    help="Two-stage selectors shortlist this many times more.",
)
param_option = click.option(
    "--param",
    "-p",
    "params",
    multiple=True,
    callback=pairs,
    metavar="NAME=VALUE",
    help="A query's parameter.",
)
as_of_option = click.option("--as-of", metavar="TIME", help="Use only what was known at this time.")
settings_options = stacked(
    click.option("--preset", help="paper: the settings of the method's paper."),
    click.option("--set", "settings", multiple=True, callback=pairs, metavar="NAME=VALUE", help="Change one setting."),
    click.option("--variant", help="Short for --set variant=NAME."),
    click.option("--encoder", metavar="NAME|DIR", help="The text encoder: a Hugging Face name or a folder."),
)


def fold_settings(options: dict[str, Any]) -> dict[str, Any]:
    """Move --variant and --encoder in with the other settings."""
    options["settings"] |= {name: value for name in ("variant", "encoder") if (value := options.pop(name))}
    return options
