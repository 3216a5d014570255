"""token add, list and revoke."""

import click

from graphfnd.cli import common
from graphfnd.cli.common import open_project, say
from graphfnd.cli.output import show


@click.group()
def token() -> None:
    """Give people tokens for the review desk, and take them away."""


@token.command()
@click.argument("name")
@common.project_options
def add(name: str) -> None:
    """Print a new token. Verdicts given with it are recorded under NAME."""
    click.echo(open_project().add_token(name))
    say("It is shown only this once. The desk now asks everyone to sign in.")


@token.command("list")
@common.format_option
@common.project_options
def listing(form: str) -> None:
    """List who has a token."""
    show(open_project().tokens(), form, cap=None)


@token.command()
@click.argument("name")
@common.project_options
def revoke(name: str) -> None:
    """End the token and sessions of NAME at once. Their verdicts stay."""
    open_project().revoke_token(name)


COMMANDS = (token,)
